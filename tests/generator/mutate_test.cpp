#include "generator/cuda/mutate/mutate.hpp"

#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/grammar/generate.hpp"
#include "generator/cuda/mutate/liveness.hpp"
#include "generator/cuda/mutate/mutant.hpp"
#include "generator/cuda/mutate/size.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/program/validate.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/triggers/triggers.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

std::vector<Program> parents(u64 count, const std::string& profile = "", const Platform& platform = {}) {
  std::vector<Program> programs;
  for (u64 seed = 0; programs.size() < count; ++seed) {
    const Profile& chosen = profile.empty() ? named_profiles()[seed % named_profiles().size()] : *find_profile(profile);
    Program program = generate(seed, chosen, platform);
    if (guard_and_run(program)) programs.push_back(std::move(program));
  }
  return programs;
}

size_t count_guards(const Program& program) {
  size_t guards = 0;
  each_expr(program, [&](const Expr& e) { guards += e.guarded ? 1 : 0; });
  return guards;
}

TEST(Mutate, GivesNewProgramsThatTheReferenceMostlyAccepts) {
  const std::vector<Program> programs = parents(150);
  Random random(1);
  std::array<size_t, 2> accepted{};
  for (const Program& parent : programs) {
    std::array children{mutate(parent, {}, random), splice(parent, random.pick(programs), {}, random)};
    for (size_t kind = 0; kind < children.size(); ++kind) {
      if (!children[kind]) continue;
      Program& child = *children[kind];
      ASSERT_EQ(count_guards(child), 0);
      ASSERT_EQ(parse_program(to_text(child)), child);
      accepted[kind] += guard_and_run(child) && to_cuda(child) != to_cuda(parent) ? 1 : 0;
    }
  }
  EXPECT_THAT(accepted, testing::Each(testing::Gt(programs.size() * 9 / 10)));
}

TEST(Mutate, EachMutationAppliesAndMostlyKeepsAProgramDefined) {
  using namespace mutation;
  const std::vector<Program> programs = parents(40);
  size_t position = 0;
  for (bool (*change)(Mutant&) :
       {swap_operation,  wrap_value,          wrap_in_casts,    unwrap_value,       shuffle_operands,
        change_leaf,     replace_value,       copy_value,       insert_statements,  delete_statement,
        keep_old_value,  duplicate_statement, swap_statements,  enclose_statements, unwrap_statement,
        jump_into_loop,  change_loop_bounds,  change_unrolling, add_variable,       forget_variable,
        change_inlining, change_qualifier,    change_inputs,    change_launch}) {
    size_t applied = 0;
    size_t defined = 0;
    for (const Program& parent : programs) {
      Mutant m(parent, {}, &parent - programs.data());
      if (!m.apply(change) || m.g.program == parent) continue;
      ++applied;
      defined += guard_and_run(m.g.program) ? 1 : 0;
    }
    EXPECT_GT(2 * defined, applied) << "mutation " << position;
    ++position;
  }
}

// A change to the grammar or the mutations changes this number. A change of machine or compiler must not.
TEST(Mutate, AStateGivesTheSameMutantEverywhere) {
  const std::vector<Program> programs = parents(60);
  Random random(2);
  std::string all;
  for (const Program& parent : programs) {
    all += to_text(mutate(parent, {}, random).value_or(parent));
    all += to_text(splice(parent, random.pick(programs), {}, random).value_or(parent));
  }
  EXPECT_EQ(stable_hash(all), 18419404621715513628U);
}

TEST(Mutate, AThousandGenerationsKeepTheUsualSizeAndStayAlive) {
  const std::vector<Program> donors = parents(20);
  Random random(3);
  Program program = donors[0];
  std::vector<u64> sizes;
  std::array<int, 2> shows{};
  for (int generation = 0; generation < 1000; ++generation) {
    auto child = generation % 5 == 0 ? splice(program, random.pick(donors), {}, random) : mutate(program, {}, random);
    if (child && guard_and_run(*child)) program = std::move(*child);
    sizes.push_back(mutation::size_of(program).nodes);
    if (const auto shown = generation % 5 == 0 ? change_shows(program, random) : std::nullopt) ++shows[*shown ? 1 : 0];
  }
  std::ranges::sort(sizes);
  // One deletion can take most of a program, so what counts is that it grows back at once.
  EXPECT_GT(sizes[sizes.size() / 100], 180);
  EXPECT_LT(sizes[sizes.size() / 2], 550);
  EXPECT_LE(sizes.back(), 1000);
  EXPECT_GT(shows[1], shows[0]);
}

TEST(Mutate, GrowsAProgramOfOneStatement) {
  Program program = program_with("(body (set (at g1 thread) (brev (at g0 thread))))");
  Random random(4);
  for (int generation = 0; generation < 30; ++generation) {
    auto child = mutate(program, {}, random);
    if (child && guard_and_run(*child)) program = std::move(*child);
  }
  EXPECT_GT(count_statements(program), 15);
}

TEST(Mutate, UsesNothingThatThePlatformLacks) {
  const Platform old{.arch = 70, .toolkit = 1180};
  const Program three_input = program_with("(body (set (at g1 thread) (vimax3_u32 thread lane (at g0 thread))))");
  EXPECT_TRUE(fits(three_input, {}));
  EXPECT_FALSE(fits(three_input, old));
  auto too_new = [&](const Expr& e) { return e.op != nullptr && (e.op->arch > 70 || e.op->toolkit > 1180); };
  const std::vector<Program> donors = parents(30, "integer");
  ASSERT_TRUE(std::ranges::any_of(donors, [&](const Program& donor) { return any_expr(donor, too_new); }));
  Random random(5);
  for (const Program& parent : parents(60, "", old)) {
    EXPECT_FALSE(any_expr(mutate(parent, old, random).value_or(parent), too_new));
    EXPECT_FALSE(any_expr(splice(parent, random.pick(donors), old, random).value_or(parent), too_new));
  }
}

TEST(Splice, BringsConstructsOverWithWhatTheyNeed) {
  std::vector<Program> donors = parents(400);
  std::ranges::move(parents(200, "functions"), std::back_inserter(donors));
  const Program into = program_with(R"((local v0 u32) (local v1 u32) (body (set v0 (at g0 thread)) (set v1 lane)
      (set v0 (add v0 v1)) (set (at g1 thread) (xor v0 v1))))");
  // The productions that mutations use cannot make these, so they have come from a donor.
  for (const char* trait : {"atomic_add", "recursion", "function-pointer", "union", "bit-field", "syncwarp"}) {
    Random random(6);
    const bool brought = std::ranges::any_of(donors, [&](const Program& from) {
      for (int attempt = traits_of(from).contains(trait) ? 0 : 32; attempt < 32; ++attempt) {
        auto child = splice(into, from, {}, random);
        if (child && guard_and_run(*child) && traits_of(*child).contains(trait)) return true;
      }
      return false;
    });
    EXPECT_TRUE(brought) << trait;
  }
}

}  // namespace
}  // namespace warpsmith::test
