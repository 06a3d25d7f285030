#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/grammar/generate.hpp"
#include "generator/cuda/grammar/variants.hpp"
#include "generator/cuda/mutate/liveness.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/triggers/triggers.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/support/errors.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

TEST(Grammar, UnderOnePercentAreInvalidInEachProfile) {
  for (const Profile& profile : named_profiles()) {
    EXPECT_GE(ProfileMix(profile.name).cases(0, 200, {}).size(), 199) << profile.name;
  }
}

TEST(Grammar, IsValidAtTheLimitsOfAProfile) {
  Profile everything;
  everything.features.fill(100 * kUsualWeight);
  Profile nothing;
  nothing.features.fill(0);
  for (Profile profile : {everything, nothing}) {
    for (u32 statements : {1U, 200U}) {
      profile.statements = statements;
      for (u64 seed = 0; seed < 15; ++seed) {
        Program program = generate(seed, profile, {});
        const ReferenceResult result = guard_and_run(program);
        EXPECT_TRUE(result) << seed << ": " << result.refusal->message;
      }
    }
  }
}

// A change to the grammar changes this number, and that is fine. A change of machine or compiler must not.
TEST(Grammar, ASeedGivesTheSameProgramEverywhere) {
  std::string all;
  for (const Case& c : ProfileMix().cases(0, 200, {})) all += to_text(tree_of(c));
  EXPECT_EQ(stable_hash(all), 17349735676328913882U);
}

TEST(Grammar, ReachesEveryConstruct) {
  std::string all;
  Traits traits;
  const Platform hopper{.specific = true};
  const Platform blackwell{.arch = 100, .specific = true};
  for (const std::vector<Case>& cases :
       {ProfileMix().cases(0, 1500, hopper), ProfileMix("float").cases(0, 300, blackwell),
        ProfileMix("copies").cases(0, 200, blackwell), ProfileMix("libraries").cases(0, 300, hopper),
        ProfileMix("math").cases(0, 150, hopper), ProfileMix("ptx").cases(0, 300, hopper),
        ProfileMix("float-ptx").cases(0, 400, blackwell)}) {
    for (const Case& c : cases) {
      all += c.source;
      traits.merge(traits_of(tree_of(c)));
    }
  }
  for (const char* text : {"switch (",
                           "do {",
                           "return;",
                           "continue;",
                           "#pragma unroll 1",
                           "__int128",
                           "union Record",
                           " : 1;",
                           "uint4",
                           "__constant__",
                           "extern __shared__",
                           "volatile",
                           "__restrict__",
                           "__ldg(",
                           "memcpy(",
                           "* ptr[",
                           "__noinline__",
                           "(*func",
                           "(&arr)[",
                           "__launch_bounds__",
                           "threadIdx.z",
                           "__syncwarp(",
                           "__syncthreads_count(",
                           "is_last",
                           "atomicCAS(a, old",
                           "atomicInc(",
                           "atomicDec(",
                           "atomicExch(",
                           "sin(",
                           "__expf(",
                           "printf(",
                           "assert(",
                           "__trap()",
                           "malloc(",
                           "static const __device__ Record",
                           "__shared__ Record",
                           "bf16"}) {
    EXPECT_TRUE(contains(all, text)) << text;
  }
  for (const Operation& op : operations()) {
    if (op.effect != Effect::Fence)
      EXPECT_TRUE(traits.contains(op.family) || traits.contains(op.family + "64")) << op.family;
  }
  for (const char* trait : {"goto", "goto-into-loop", "recursion", "function-pointer", "bit-field", "record-copy"})
    EXPECT_TRUE(traits.contains(trait)) << trait;
}

TEST(Grammar, SeveralProfilesTakeTurnsInTheirOwnLanguages) {
  const std::vector<ProfileMix> mixes = choose_mixes("", "ptx-flow,math,arrays");
  ASSERT_EQ(mixes.size(), 2);
  EXPECT_THAT(mixes[0].names(), ElementsAre("arrays", "math"));
  EXPECT_THAT(mixes[1].names(), ElementsAre("ptx-flow"));
  EXPECT_THROW(choose_mixes("", "math,nonsense"), UsageError);
  EXPECT_THROW(choose_mixes("cuda", "math,ptx-flow"), UsageError);
}

TEST(Grammar, FocusedProfilesHoldTheirFeature) {
  for (const auto& [profile, text] :
       {std::pair{"arrays", "arr["}, {"atomics", "atomic"}, {"barriers", "__syncthreads"}}) {
    const std::vector<Case> cases = ProfileMix(profile).cases(0, 100, {});
    EXPECT_GE(std::ranges::count_if(cases, [&](const Case& c) { return contains(c.source, text); }), 80) << profile;
  }
}

TEST(Grammar, LeavesOutWhatThePlatformLacks) {
  for (const Case& c : ProfileMix().cases(0, 500, {.arch = 75, .toolkit = 1108})) {
    EXPECT_FALSE(any_expr(tree_of(c), [](const Expr& e) {
      return e.op != nullptr && (e.op->arch > 75 || e.op->toolkit > 1108);
    })) << c.source;
  }
}

TEST(Grammar, KeepsValuesAlive) {
  Random random(1);
  std::array<int, 2> answers{};
  for (const Case& c : ProfileMix().cases(0, 500, {})) {
    if (const auto shows = change_shows(tree_of(c), random)) ++answers[*shows ? 1 : 0];
  }
  EXPECT_GT(answers[1], 0.7 * (answers[0] + answers[1]));
  EXPECT_GT(answers[1], 250);
}

TEST(Variants, KeepTheOutput) {
  Random random(2);
  const std::vector<Case> cases = ProfileMix().cases(0, 100, {});
  for (auto* rewrite : {add_dead_block, add_true_guard, hide_constant, reveal_parameter}) {
    int changed = 0;
    for (const Case& c : cases) {
      Program variant = tree_of(c);
      if (rewrite == reveal_parameter) hide_constant(variant, random);
      const Program before = variant;
      rewrite(variant, random);
      changed += variant != before ? 1 : 0;
      ReferenceResult result = run_reference(variant);
      ASSERT_TRUE(result) << result.refusal->message << to_cuda(variant);
      // New parameters add entries that are no buffers.
      std::vector<std::string> expected = c.expected[0].buffers;
      std::erase(expected, "");
      std::erase(result.outputs[0].buffers, "");
      EXPECT_EQ(result.outputs[0].buffers, expected);
    }
    EXPECT_GT(changed, 80);
  }
}

TEST(Printer, WritesAsAPersonWould) {
  const Case c = case_with(R"((local v0 i32) (local v1 i32) (body (set v0 (cast i32 (at g0 thread)))
      (for (unroll 1) v1 0:i32 (lt v1 3:i32) (add v1 1:i32) (body (set v0 (sub v0 (neg (neg v1))))))
      (set (at g1 thread) (cast u32 (max (max v0 (neg v0)) -1:i32)))))");
  EXPECT_EQ(c.source, R"(extern "C" __global__ void k(const unsigned* in, unsigned* out) {
  unsigned t = threadIdx.x;
  int a = in[t];
  #pragma unroll 1
  for (int i = 0; i < 3; i++) {
    a -= -(-i);
  }
  out[t] = max(max(a, -a), -1);
}
)");
}

TEST(Printer, DeclaresBeforeAGotoWhatItWouldSkip) {
  const Case c = case_with(
      "(local v0 u32) (body (if (eq thread 0:u32) (then (goto 1))) (set v0 1:u32) (set (at g1 thread) v0) (label 1))");
  EXPECT_THAT(c.source, HasSubstr("  unsigned a;\n  if"));
}

}  // namespace
}  // namespace warpsmith::test
