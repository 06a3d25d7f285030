#include "harness/triage/steer.hpp"

#include "generator/cuda/grammar/generate.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/triggers/triggers.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

struct Steered {
  int had_it = 0;
  int still_has_it = 0;
  int valid = 0;
};

Steered steer_from(const std::string& trigger, const char* profile, Kind kind, u64 count, bool settled = false) {
  const KnownBug bug{{{.failure = {kind, "O3"}, .signature = {.triggers = {trigger}}}}, count, settled};
  Random random(1);
  Steered steered;
  for (u64 seed = 0; seed < 300 && steered.had_it < 20; ++seed) {
    Program program = generate(seed, *find_profile(profile), {});
    if (!traits_of(program).contains(trigger)) continue;
    ++steered.had_it;
    for (const Trigger& avoided : triggers_to_avoid({&bug, 1}, random)) hide(program, avoided);
    steered.still_has_it += traits_of(program).contains(trigger) ? 1 : 0;
    steered.valid += guard_and_run(program) ? 1 : 0;
  }
  return steered;
}

TEST(Steering, TakesHoldSoonerWhereABugEndsTheExecutor) {
  EXPECT_EQ(steer_from("brev", "integer", Kind::WrongOutput, 3).still_has_it, 20);
  EXPECT_LT(steer_from("brev", "integer", Kind::IllegalInstruction, 3).still_has_it, 7);
}

TEST(Steering, TakesHoldSoonerWhereTheUserKnowsTheBug) {
  EXPECT_LT(steer_from("brev", "integer", Kind::WrongOutput, 3, true).still_has_it, 14);
}

size_t times_avoided(const Trigger& trigger, std::span<const KnownBug> bugs) {
  Random random(1);
  size_t times = 0;
  for (int i = 0; i < 100; ++i) times += std::ranges::count(triggers_to_avoid(bugs, random), trigger);
  return times;
}

KnownBug wrong_with(const Trigger& trigger, u64 count) {
  return {{{.failure = {Kind::WrongOutput, "O3"}, .signature = {.triggers = {trigger}}}}, count};
}

TEST(Steering, StartsFromTheCountThatWasStored) {
  const Trigger pair{"ptx-testp", "ptx-guard"};
  KnownBug bug = wrong_with(pair, 0);
  EXPECT_EQ(times_avoided(pair, {&bug, 1}), 0);
  bug.earlier = 70;
  EXPECT_THAT(times_avoided(pair, {&bug, 1}), testing::AllOf(testing::Gt(85), testing::Lt(100)));
}

TEST(Steering, AnOperationThatManyFindingsShareBecomesRare) {
  std::vector<KnownBug> bugs;
  for (const char* consumer : {"ptx-mov", "ptx-set", "shr.narrow"})
    bugs.push_back(wrong_with({"sad.narrow", consumer}, 1));
  EXPECT_EQ(times_avoided({"sad.narrow"}, bugs), 0);
  for (const char* consumer : {"ptx-setp", "mul.narrow", "add.narrow"})
    bugs.push_back(wrong_with({"sad.narrow", consumer}, 1));
  EXPECT_THAT(times_avoided({"sad.narrow"}, bugs), testing::AllOf(testing::Gt(60), testing::Lt(90)));
  EXPECT_EQ(times_avoided({"ptx-mov"}, bugs), 0);
}

TEST(Steering, TakesEachRecentInstructionOutAndMostlyLeavesAValidProgram) {
  std::set<std::string> families;
  for (const Operation& op : operations()) {
    if (op.plain.empty() || !offers({}, op) || !families.insert(op.family).second) continue;
    for (const char* profile : {"copies", "scopes"}) {
      const Steered steered = steer_from(op.family, profile, Kind::IllegalInstruction, 1000);
      EXPECT_LE(10 * steered.still_has_it, steered.had_it) << op.family;
      EXPECT_GE(10 * steered.valid, 9 * steered.had_it) << op.family;
    }
  }
  EXPECT_GT(families.size(), 3);
}

}  // namespace
}  // namespace warpsmith::test
