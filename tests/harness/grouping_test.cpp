// Which findings are one bug: each rule on made-up ones, and all of them on the labelled set.
#include "harness/bugs/bug_set.hpp"
#include "harness/grouping/widen.hpp"
#include "harness/model/message.hpp"
#include "harness/triage/evidence.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

Bug with_trigger(const std::string& trigger, Traits more_cures = {}) {
  more_cures.insert(trigger);
  Triggers cures;
  for (const std::string& cure : more_cures) cures.insert(Trigger::from_text(cure));
  return {.signature = {.traits = in_both(more_cures, {"loop"}),
                        .cures = cures,
                        .anchor = split(trigger, '>')[0],
                        .triggers = {Trigger::from_text(trigger)}},
          .report = {.failure = {Kind::WrongOutput, "O3"}}};
}

TEST(Grouping, AMessageIsTheSameWithAndWithoutItsPlace) {
  for (const char* place : {"", "kernel.cu(3) ", "kernel.cu(12): "})
    EXPECT_EQ(normalize_message(std::string(place) + "Error: unsupported operation"), "Error: unsupported operation");
}

TEST(Grouping, OnlyBentControlFlowJoinsKindsOfFailure) {
  auto joined = [](Kind kind, const std::string& trigger) {
    Bug other = with_trigger(trigger);
    other.report.failure.kind = kind;
    return same_bug(with_trigger(trigger), other);
  };
  EXPECT_TRUE(joined(Kind::KernelHang, "goto-into-loop"));
  EXPECT_TRUE(joined(Kind::DeviceFault, "recursion"));
  EXPECT_FALSE(joined(Kind::CompilerHang, "goto-into-loop"));
  EXPECT_FALSE(joined(Kind::KernelHang, "neg>narrow"));
}

TEST(Grouping, AProgramWithTwoCuresDoesNotJoinTwoBugs) {
  const Bug negation = with_trigger("neg>narrow");
  const Bug recursion = with_trigger("recursion");
  for (const auto& [second, third] : {std::pair{negation, recursion}, {recursion, negation}}) {
    Bug group = with_trigger("neg>narrow", {"recursion"});
    ASSERT_TRUE(same_bug(group, second));
    widen(group, second);
    EXPECT_TRUE(same_bug(group, second));
    EXPECT_FALSE(same_bug(group, third));
  }
}

TEST(Grouping, ACureThatMostProgramsHaveJoinsOnlyCoresOfTheSameMake) {
  Bug one = with_trigger("add>compare");
  one.signature.traits = {"add", "compare", "local-array", "loop"};
  Bug other = one;
  EXPECT_TRUE(same_bug(one, other));
  other.signature.traits.insert("logic");
  EXPECT_FALSE(same_bug(one, other));
}

TEST(Grouping, AFurtherReductionKeepsTheTriggersOfTheOtherSamples) {
  Signature signature{.triggers = {Trigger("neg", "narrow"), Trigger("neg64", "narrow")}};
  renew(signature, with_trigger("neg>saturate").signature);
  EXPECT_THAT(signature.triggers,
              ElementsAre(Trigger("neg", "saturate"), Trigger("neg", "narrow"), Trigger("neg64", "narrow")));
  renew(signature, {});
  EXPECT_EQ(signature.triggers.size(), 3);
}

TEST(Grouping, KeepsApartOtherUsesOfTheSameOperation) {
  EXPECT_FALSE(same_bug(with_trigger("neg>narrow"), with_trigger("neg>min_max")));
  EXPECT_FALSE(same_bug(with_trigger("mul_hi>add64"), with_trigger("neg>mul_hi")));
  EXPECT_FALSE(same_bug(with_trigger("neg>narrow"), with_trigger("packed_add2>neg", {"neg>narrow"})));
  EXPECT_FALSE(same_bug(with_trigger("mul_hi>add64"), with_trigger("mul_hi>add", {"loop"})));
  Bug unoptimized = with_trigger("mul_hi>add64");
  unoptimized.signature.fails_unoptimized = true;
  EXPECT_FALSE(same_bug(with_trigger("mul_hi>add64"), unoptimized));
}

TEST(Grouping, ACureInOneDirectionCountsOnlyForAPairAndOutsideLoops) {
  EXPECT_TRUE(same_bug(with_trigger("neg>narrow"), with_trigger("narrow>mul_wide", {"neg>narrow"})));
  EXPECT_FALSE(same_bug(with_trigger("neg>narrow"), with_trigger("narrow>mul_wide", {"neg>narrow", "loop"})));
  EXPECT_FALSE(same_bug(with_trigger("mul24"), with_trigger("neg>mul24", {"mul24"})));
}

TEST(Grouping, OnlyTheBestExplanationJoinsOrParts) {
  auto explained = [](const char* trigger, const std::vector<std::string>& names) {
    Bug bug = with_trigger(trigger);
    bug.report.blame.stage = Stage::Optimizer;
    for (const std::string& name : names) bug.report.explanations.push_back({name, ""});
    return bug;
  };
  EXPECT_TRUE(same_bug(explained("shl>add64", {"no-wrap"}), explained("mul>add64", {"no-wrap", "carry"})));
  EXPECT_FALSE(same_bug(explained("shl>add64", {"carry"}), explained("shl>add64", {"no-wrap", "carry"})));
  EXPECT_FALSE(same_bug(explained("shl>add64", {"missed:store"}), explained("mul>add64", {"missed:store"})));
  Bug in_loop = explained("mul>add64", {"no-wrap"});
  in_loop.signature = with_trigger("mul>add64", {"loop"}).signature;
  EXPECT_TRUE(same_bug(explained("shl>add64", {"no-wrap"}), in_loop));
}

TEST(Grouping, StageVersionsLevelsAndArchitecturesMustFit) {
  Bug one = with_trigger("neg>narrow");
  const std::vector<Row> bad{{"a", Cell::failing(Kind::WrongOutput)}, {"b", Cell::failing(Kind::WrongOutput)}};
  one.report.blame = {.stage = Stage::BackEnd, .levels = bad, .toolkits = bad, .architectures = bad};
  EXPECT_TRUE(same_bug(one, one));
  for (const auto table : {&Blame::levels, &Blame::toolkits, &Blame::architectures}) {
    Bug other = one;
    (other.report.blame.*table)[0].cell = Cell::not_tried("no");
    EXPECT_TRUE(same_bug(one, other));
    (other.report.blame.*table)[0].cell = Cell::passed();
    EXPECT_FALSE(same_bug(one, other));
  }
  Bug other = one;
  other.report.blame.stage = Stage::Optimizer;
  EXPECT_FALSE(same_bug(one, other));
}

TEST(Grouping, ABugOfPtxasThatAnotherLevelsPtxReachesNeedNotShowAtTheSameLevels) {
  Bug one = with_trigger("neg>narrow");
  one.report.blame = {.stage = Stage::BackEnd, .levels = {{"O3", Cell::failing(Kind::WrongOutput)}}};
  Bug other = one;
  other.report.blame.levels[0].cell = Cell::passed();
  other.report.failure.level = "raw-ptx";
  EXPECT_TRUE(same_bug(one, other));
  other.report.failure.level = "O1";
  EXPECT_FALSE(same_bug(one, other));
}

TEST(Grouping, ForBentControlFlowOnlyTheStageMustFit) {
  Bug one = with_trigger("recursion");
  one.report.blame = {.stage = Stage::BackEnd, .toolkits = {{"13.0", Cell::failing(Kind::WrongOutput)}}};
  Bug other = one;
  other.report.blame.toolkits[0].cell = Cell::passed();
  other.report.explanations = {{"negation-lost", ""}};
  EXPECT_TRUE(same_bug(one, other));
  other.report.blame.stage = Stage::Optimizer;
  EXPECT_FALSE(same_bug(one, other));
}

/// A bug of ptxas that 13.0 has, and 12.6 unless it is a regression.
Bug in_ptxas(const std::string& trigger, Traits more_cures, bool regression = false) {
  Bug bug = with_trigger(trigger, std::move(more_cures));
  const Cell fails = Cell::failing(Kind::WrongOutput);
  bug.report.blame = {.stage = Stage::BackEnd,
                      .toolkits = {{"12.6", regression ? Cell::passed() : fails}, {"13.0", fails}},
                      .first_bad = regression ? "13.0" : "12.6"};
  return bug;
}

TEST(Grouping, BugsOfPtxasAreOneIfTheyStartAtOneInstructionAndNotIfTheyEndThere) {
  const Bug one = in_ptxas("mul_hi>add64", {"mul_hi"});
  Bug other = in_ptxas("mul_hi>carry", {"mul_hi"});
  EXPECT_TRUE(same_bug(one, other));
  EXPECT_TRUE(same_bug(in_ptxas("unpack", {}), in_ptxas("narrow>unpack", {"unpack"})));
  EXPECT_FALSE(same_bug(in_ptxas("add>saturate", {"saturate"}), in_ptxas("neg>saturate", {"saturate"})));
  EXPECT_FALSE(same_bug(in_ptxas("neg>narrow", {"neg"}), in_ptxas("neg>min_max", {"neg"})));
  EXPECT_FALSE(same_bug(in_ptxas("shl64>shl", {"shl64"}), in_ptxas("shl64>add64", {"shl64"})));
  other.report.blame.toolkits.pop_back();
  EXPECT_FALSE(same_bug(one, other)) << "one version says too little";
}

TEST(Grouping, TheExplanationOfBentControlFlowJoinsNothing) {
  auto explained = [](const char* trigger) {
    Bug bug = in_ptxas(trigger, {"neg>compare"});
    bug.report.explanations = {{"negation-lost", ""}};
    return bug;
  };
  EXPECT_TRUE(same_bug(explained("abs>neg"), explained("neg>add")));
  EXPECT_FALSE(same_bug(explained("abs>neg"), explained("goto-into-loop")));
  EXPECT_FALSE(same_bug(explained("recursion"), explained("abs>neg")));
}

TEST(Grouping, OneInstructionThatIsIllegalOrWrongIsOneBug) {
  Bug illegal = in_ptxas("bulk_reduce", {"call"});
  illegal.report.failure.kind = Kind::IllegalInstruction;
  EXPECT_TRUE(same_bug(illegal, in_ptxas("bulk_reduce", {"call", "barrier"})));
  EXPECT_FALSE(same_bug(illegal, in_ptxas("bulk_reduce", {"call"}, true)));
}

TEST(Grouping, BugsOfPtxasThatNeedOneRarePairOrOneInstructionInALoopAreOne) {
  Bug fault = in_ptxas("fp8>pack", {"narrow>pack"});
  fault.report.failure.kind = Kind::DeviceFault;
  EXPECT_TRUE(same_bug(fault, in_ptxas("logic64>pack", {"narrow>pack"})));
  EXPECT_FALSE(same_bug(in_ptxas("fp8>pack", {"div>add"}), in_ptxas("logic64>pack", {"div>add", "loop"})));
  EXPECT_TRUE(same_bug(in_ptxas("bfe", {"loop"}), in_ptxas("bfi", {"bfe", "loop"})));
  EXPECT_FALSE(same_bug(in_ptxas("bfe", {"branch"}), in_ptxas("bfi", {"bfe", "loop"})));
}

TEST(Grouping, SteadyKernelsOfPtxasWithOneHistoryAreOneBugEvenByACommonPair) {
  const Bug one = in_ptxas("fp8>pack", {"div>add"});
  Bug other = in_ptxas("logic64>pack", {"div>add"});
  EXPECT_TRUE(same_bug(one, other));
  other.report.explanations = {{"negation-lost", ""}};
  EXPECT_FALSE(same_bug(one, other));
  EXPECT_FALSE(same_bug(one, in_ptxas("logic64>pack", {"div>add"}, true)));
}

TEST(Grouping, WhatIsLeftInAKernelThatWasHardlyReducedJoinsNothing) {
  auto with_remnant = [](const char* trigger, size_t statements) {
    Bug bug = in_ptxas(trigger, {});
    bug.report.subject = case_with("(body (set (at g1 thread) (cast u32 (ptx_shr_s64 (cast i64 thread) 1:u32))))");
    Program program = tree_of(bug.report.subject);
    program.kernel().body.resize(statements, Stmt(program.kernel().body[0]));
    bug.report.subject = try_case(program).value();
    return bug;
  };
  EXPECT_TRUE(same_bug(with_remnant("fns", 1), with_remnant("bfe", 5)));
  EXPECT_FALSE(same_bug(with_remnant("fns", 1), with_remnant("bfe", 60)));
}

TEST(Grouping, KernelsThatNeedSeveralMasksInAWarpAreOneBugWhereverTheyShow) {
  auto with_mask = [](const char* trigger, const std::string& mask, bool regression) {
    Bug bug = in_ptxas(trigger, {}, regression);
    bug.report.subject = case_with("(body (do (syncwarp " + mask + ")))");
    return bug;
  };
  const std::string halves = "(shl 0xffff:u32 (and thread 16:u32))";
  Bug hang = with_mask("bulk_load", halves, true);
  hang.report.failure.kind = Kind::KernelHang;
  EXPECT_TRUE(same_bug(with_mask("vote", halves, false), hang));
  EXPECT_FALSE(same_bug(with_mask("vote", "0xffffffff:u32", false), hang));
  EXPECT_FALSE(same_bug(with_mask("recursion", halves, false), hang));
}

TEST(Grouping, ARareInstructionJoinsKernelsThatAreBothSteadyOrBothFragile) {
  EXPECT_TRUE(same_bug(in_ptxas("narrow>unpack", {"unpack"}), in_ptxas("float_clamp>unpack", {"unpack"})));
  EXPECT_FALSE(same_bug(in_ptxas("popc>brev", {"popc"}), in_ptxas("brev>popc", {"popc"})));
  EXPECT_FALSE(same_bug(in_ptxas("carry", {}), in_ptxas("movmatrix", {"carry", "loop"})));
  EXPECT_FALSE(same_bug(in_ptxas("fns", {"carry", "loop"}), in_ptxas("movmatrix", {"carry", "loop"})))
      << "it is the trigger of neither";
}

TEST(Grouping, OnlyFragileKernelsMayDifferInTheirVersions) {
  EXPECT_TRUE(same_bug(in_ptxas("bfe", {"loop"}), in_ptxas("bfi", {"bfe", "loop"}, true)));
  EXPECT_FALSE(same_bug(in_ptxas("bfe", {}), in_ptxas("bfi", {"bfe"}, true)));
  Bug fixed = in_ptxas("bfi", {"bfe", "loop"});
  fixed.report.blame.toolkits.back().cell = Cell::passed();
  EXPECT_FALSE(same_bug(in_ptxas("bfe", {"loop"}), fixed));
}

TEST(Grouping, ABugThatIsFixedTakesNoneThatTheNewestVersionHas) {
  Bug live = in_ptxas("neg>narrow", {});
  for (const char* version : {"13.2", "13.4"})
    live.report.blame.toolkits.push_back({version, Cell::failing(Kind::WrongOutput)});
  for (const size_t passing : {1, 3}) {
    Bug other = live;
    other.report.blame.toolkits[passing].cell = Cell::passed();
    EXPECT_EQ(same_bug(live, other), passing == 1);
  }
}

TEST(Grouping, ALeadStandsInForAnExplanationBeforePtxas) {
  for (const Stage stage : {Stage::Optimizer, Stage::BackEnd}) {
    std::array bugs{with_trigger("shl>add64", {"loop"}), with_trigger("add64>mul_hi64", {"loop"})};
    for (Bug& bug : bugs) bug.report.blame.stage = stage;
    bugs[0].report.explanations = {{"no-wrap", ""}};
    EXPECT_FALSE(same_bug(bugs[0], bugs[1]));
    bugs[1].report.partial_explanations = {"carry", "no-wrap"};
    EXPECT_EQ(same_bug(bugs[0], bugs[1]), stage == Stage::Optimizer);
  }
}

TEST(Grouping, FragileKernelsOfOneBugLeaveTheTriggerThatTheyShare) {
  Bug group = in_ptxas("bfi", {"bfe", "loop"});
  widen(group, in_ptxas("fns", {"bfe", "loop"}));
  EXPECT_THAT(group.signature.triggers, ElementsAre(Trigger("bfe")));
  group = with_trigger("add>compare", {"loop"});
  widen(group, with_trigger("cluster_barrier", {"loop"}));
  EXPECT_THAT(group.signature.triggers, ElementsAre(Trigger("add", "compare")));
}

TEST(Grouping, RegressionsOfOneVersionWithOneExplanationAreOneBug) {
  for (const bool regression : {true, false}) {
    std::array bugs{in_ptxas("saturate", {}, regression), in_ptxas("narrow>select", {}, regression)};
    for (Bug& bug : bugs) bug.report.explanations = {{"sign-extended", ""}};
    EXPECT_EQ(same_bug(bugs[0], bugs[1]), regression);
  }
}

TEST(Grouping, OneCrashAtTwoAddressesOrInTwoToolkitsIsOneBug) {
  auto crash = [](const char* trigger, const char* message) {
    Bug bug = with_trigger(trigger);
    bug.report.failure = {Kind::CompilerCrash, "O3", message};
    return bug;
  };
  Bug one = crash("lop3", "SIGSEGV at libnvrtc+0x10");
  const Bug second = crash("lop3", "SIGSEGV at libnvrtc+0x20");
  ASSERT_TRUE(same_bug(one, second));
  widen(one, second);
  EXPECT_TRUE(same_bug(one, crash("bfe", "SIGSEGV at libnvrtc+0x20")));
  Bug later = crash("bfe", "SIGSEGV at libnvrtc+0x30");
  later.report.setup.toolkit = "13.4.92";
  EXPECT_FALSE(same_bug(one, later));
  one.report.blame.toolkits = {{"13.4.92", Cell::failing(Kind::CompilerCrash, later.report.failure.detail)}};
  EXPECT_TRUE(same_bug(one, later));
  EXPECT_FALSE(same_bug(crash("lop3", "Assertion a failed"), crash("lop3", "Assertion b failed")));
}

TEST(Grouping, AHangThatIsAtTimesCaughtInACalleeIsOneBug) {
  auto hang = [](const char* trigger, const char* place) {
    Bug bug = with_trigger(trigger);
    bug.report.failure.kind = Kind::CompilerHang;
    bug.signature.messages = {place};
    return bug;
  };
  const Bug in_loop = hang("bfe", "at libnvrtc+0x20, called from libnvrtc+0x10");
  const Bug in_callee = hang("fns", "at libnvrtc+0x30, called from libnvrtc+0x20");
  EXPECT_TRUE(same_bug(in_loop, in_callee));
  EXPECT_TRUE(same_bug(in_callee, in_loop));
  EXPECT_TRUE(same_bug(in_loop, hang("fns", "at libnvrtc+0x20")));
  EXPECT_FALSE(same_bug(in_loop, hang("bfe", "at libnvrtc+0x200, called from libnvrtc+0x10")));
}

std::vector<Bug> bugs_under(const fs::path& root) {
  std::vector<Bug> all;
  std::ranges::transform(finding_folders(root), std::back_inserter(all), load_bug);
  return all;
}

/// fixtures/grouping/README.md describes the set.
class LabelledSet : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* archive : {"release-0.1/catalogue.tar.xz", "release-0.1/campaign.tar.xz",
                                "grouping/emulated.tar.xz", "grouping/gpu.tar.xz"})
      ASSERT_EQ(run({"tar", "-xf", fixture(archive), "-C", folder_.path()}).status, 0);
    for (const std::string& line : split(read_file(fixture("grouping/labels.txt")), '\n')) {
      const std::vector<std::string> words = split(line, ' ');
      for (size_t i = 1; i < words.size(); ++i) causes_[words[i]].insert(words[0]);
    }
  }

  /// A finding with no label is a cause of its own.
  bool may_share_cause(const std::string& one, const std::string& other) {
    return one == other ||
           std::ranges::any_of(causes_[one], [&](const std::string& cause) { return causes_[other].contains(cause); });
  }

  struct Score {
    std::vector<std::string> repeats_called_new;
    std::vector<std::string> swallowed;
    size_t called_new = 0;
  };

  /// Takes the findings in turn, with the release's catalogue as known.
  Score score(const char* findings) {
    const std::vector<fs::path> roots{folder_.path() / "crashes", folder_.path() / findings};
    Score result;
    std::vector<std::string> earlier;
    for (const Group& group : group_findings(roots)) {
      for (const fs::path& member : group.members) {
        if (!may_share_cause(group.bug.id, member.filename())) result.swallowed.push_back(member.filename());
      }
      if (group.members[0].parent_path() != roots[0]) {
        ++result.called_new;
        if (std::ranges::any_of(earlier, [&](const std::string& id) { return may_share_cause(id, group.bug.id); }))
          result.repeats_called_new.push_back(group.bug.id);
      }
      earlier.push_back(group.bug.id);
    }
    return result;
  }

  TemporaryFolder folder_;
  std::map<std::string, std::set<std::string>> causes_;
};

TEST_F(LabelledSet, WhicheverBugIsLeftOutNoOtherTakesItsFindings) {
  const std::vector<Bug> all = bugs_under(folder_.path());
  ASSERT_GT(all.size(), 130);
  for (const Bug& one : all) {
    for (const Bug& other : all)
      EXPECT_TRUE(may_share_cause(one.id, other.id) || !same_cause(one, other)) << one.id << " " << other.id;
  }
}

TEST_F(LabelledSet, WhicheverBugIsLeftOutOfTodaysCatalogueFewOfItsFindingsAreTaken) {
  const std::vector<Bug> catalogue = bugs_under(fs::path(WARPSMITH_SOURCE_DIR) / "crashes");
  const std::vector<Bug> all = bugs_under(folder_.path());
  std::vector<std::string> taken;
  for (const Bug& bug : all) {
    auto takes_it = [&](const Bug& known) { return !may_share_cause(known.id, bug.id) && same_cause(known, bug); };
    if (std::ranges::any_of(catalogue, takes_it)) taken.push_back(bug.id);
  }
  RecordProperty("taken", fmt::format("{} of {}", taken.size(), all.size()));
  EXPECT_LE(50 * taken.size(), all.size()) << testing::PrintToString(taken);
}

TEST_F(LabelledSet, TheReleasedCampaignHasOneRepeatAmongItsNewBugs) {
  const Score result = score("campaign/crashes");
  EXPECT_EQ(result.called_new, 8);
  // It was never reduced in full.
  EXPECT_THAT(result.repeats_called_new, ElementsAre("compiler-hang-shuffle-aac31d"));
  EXPECT_THAT(result.swallowed, IsEmpty());
}

TEST_F(LabelledSet, NoBugOfAGpuCampaignIsSwallowedAndNoMoreRepeatsAreCalledNew) {
  for (const auto& [campaign, causes, repeats] : {std::tuple{"gpu/first", 9, 3},
                                                  {"gpu/second", 11, 2},
                                                  {"gpu/third", 5, 3},
                                                  {"gpu/fourth", 9, 1},
                                                  {"gpu/fifth", 4, 0},
                                                  {"gpu/sixth", 10, 2},
                                                  {"gpu/seventh", 10, 2},
                                                  {"gpu/eighth", 10, 4},
                                                  {"gpu/ninth", 8, 1}}) {
    const Score result = score(campaign);
    EXPECT_THAT(result.swallowed, IsEmpty()) << campaign;
    EXPECT_EQ(result.called_new - result.repeats_called_new.size(), causes) << campaign;
    EXPECT_LE(result.repeats_called_new.size(), repeats) << campaign;
  }
}

TEST_F(LabelledSet, NoEmulatedBugIsSwallowedAndNoMoreRepeatsAreCalledNew) {
  const Score result = score("emulated");
  EXPECT_THAT(result.swallowed, IsEmpty());
  EXPECT_EQ(result.called_new - result.repeats_called_new.size(), 6);
  EXPECT_LE(result.repeats_called_new.size(), 1);
}

}  // namespace
}  // namespace warpsmith::test
