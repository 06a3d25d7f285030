// Which findings are proven to be one bug: each rule, on made-up findings.
#include "harness/bugs/reading_order.hpp"
#include "harness/model/message.hpp"
#include "harness/triage/evidence.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// Each has a source and an id of its own.
Bug with_trigger(const std::string& trigger, Traits more_cures = {}) {
  static unsigned made = 0;
  const Cell wrong = Cell::failing(Kind::WrongOutput);
  more_cures.insert(trigger);
  Sample sample{.failure = {Kind::WrongOutput, "O3"},
                .signature = {.triggers = {Trigger::from_text(trigger)}},
                .blame = {.stage = Stage::BackEnd, .toolkits = {{"12.6", wrong}, {"13.0", wrong}}}};
  sample.subject = case_with(fmt::format("(body (set (at g1 thread) {}:u32))", ++made));
  for (const std::string& text : more_cures) {
    const Trigger cure = *sample.signature.cures.insert(Trigger::from_text(text)).first;
    sample.signature.traits.insert({cure.first, cure.is_pair() ? cure.second : cure.first});
  }
  return make_bug(sample);
}

Bug crash(const char* trigger, const char* message, Traits more_cures = {}) {
  Bug bug = with_trigger(trigger, std::move(more_cures));
  bug.report.failure = {Kind::CompilerCrash, "O3", message};
  return bug;
}

TEST(Grouping, AMessageIsTheSameWithAndWithoutItsPlace) {
  for (const char* place : {"", "kernel.cu(3) ", "kernel.cu(12): "})
    EXPECT_EQ(normalize_message(std::string(place) + "Error: unsupported operation"), "Error: unsupported operation");
}

TEST(Grouping, TriggersMustCureEachOther) {
  EXPECT_TRUE(same_bug(with_trigger("neg>narrow"), with_trigger("neg>narrow")));
  EXPECT_TRUE(same_bug(with_trigger("neg>narrow", {"abs>neg"}), with_trigger("abs>neg", {"neg>narrow"})));
  EXPECT_FALSE(same_bug(with_trigger("neg>narrow"), with_trigger("abs>neg", {"neg>narrow"})));
  EXPECT_FALSE(same_bug(with_trigger("neg>narrow"), with_trigger("neg>min_max")));
  EXPECT_FALSE(same_bug(with_trigger("neg>narrow"), with_trigger("neg>narrow", {"neg>ptx-guard"})));
}

TEST(Grouping, KindStageVersionsAndExplanationMustFit) {
  const Bug one = with_trigger("neg>narrow");
  auto same_after = [&](const auto& change) {
    Bug other = with_trigger("neg>narrow");
    change(other.report);
    return same_bug(one, other);
  };
  EXPECT_FALSE(same_after([](Sample& s) { s.failure.kind = Kind::KernelHang; }));
  EXPECT_FALSE(same_after([](Sample& s) { s.blame.stage = Stage::Optimizer; }));
  EXPECT_FALSE(same_after([](Sample& s) { s.signature.fails_unoptimized = true; }));
  EXPECT_FALSE(same_after([](Sample& s) { s.blame.toolkits[0].cell = Cell::passed(); }));
  EXPECT_TRUE(same_after([](Sample& s) { s.blame.toolkits[0].cell = Cell::not_tried("no"); }));
  EXPECT_FALSE(same_after([](Sample& s) { s.explanations = {{"no-wrap", ""}}; }));
  EXPECT_TRUE(same_after([](Sample& s) { s.explanations = {{"missed:store", ""}}; })) << "many causes look like that";
}

TEST(Grouping, AProgramWithTwoCuresDoesNotJoinTwoBugs) {
  Bug first = with_trigger("neg>narrow", {"abs>neg"});
  const Bug second = with_trigger("abs>neg", {"neg>narrow", "recursion"});
  ASSERT_TRUE(same_bug(first, second));
  first.take_in(second);
  EXPECT_THAT(first.signature.triggers, ElementsAre(Trigger("neg", "narrow"), Trigger("abs", "neg")));
  EXPECT_FALSE(same_bug(first, with_trigger("recursion", {"abs>neg", "narrow"})));
}

TEST(Grouping, OneProgramIsOneBug) {
  const Bug one = with_trigger("neg>narrow");
  Bug other = with_trigger("recursion");
  other.report.subject = one.report.subject;
  EXPECT_TRUE(same_bug(one, other));
}

TEST(Grouping, SpellingsInCudaMeetInTheirPtx) {
  std::array bugs{with_trigger("abs>int_to_float"), with_trigger("min_max>int_to_float"),
                  with_trigger("abs.i32>cvt.f32.int")};
  EXPECT_FALSE(same_bug(bugs[0], bugs[1]));
  for (Bug& bug : std::span(bugs).first(2))
    bug.report.in_ptx = std::make_shared<const Sample>(with_trigger("abs.i32>cvt.f32.int").report);
  EXPECT_TRUE(same_bug(bugs[0], bugs[1]));
  EXPECT_TRUE(same_bug(bugs[0], bugs[2]));
}

TEST(Grouping, ACrashInOnePlaceNeedsACure) {
  const Bug one = crash("lop3", "SIGSEGV at libnvrtc+0x10");
  EXPECT_TRUE(same_bug(one, crash("bfe", "SIGSEGV at libnvrtc+0x10", {"lop3"})));
  EXPECT_FALSE(same_bug(one, crash("bfe", "SIGSEGV at libnvrtc+0x10")));
  EXPECT_FALSE(same_bug(crash("lop3", "Assertion a failed"), crash("lop3", "Assertion b failed")));
}

TEST(Grouping, OneCrashAtTwoAddressesOrInTwoToolkitsIsOneBug) {
  Bug one = crash("lop3", "SIGSEGV at libnvrtc+0x10");
  const Bug second = crash("lop3", "SIGSEGV at libnvrtc+0x20");
  ASSERT_TRUE(same_bug(one, second));
  one.take_in(second);
  EXPECT_TRUE(same_bug(one, crash("bfe", "SIGSEGV at libnvrtc+0x20", {"lop3"})));
  const Bug later = crash("bfe", "SIGSEGV at libnvrtc+0x30", {"lop3"});
  EXPECT_FALSE(same_bug(one, later));
  one.report.blame.toolkits = {{"13.4.92", Cell::failing(Kind::CompilerCrash, later.report.failure.detail)}};
  EXPECT_TRUE(same_bug(one, later));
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

TEST(Ranking, ARepeatComesAfterWhatIsUnlikeAllAndSaysWhatItShares) {
  std::vector bugs{with_trigger("brev>popc", {"brev"}), with_trigger("brev>clz", {"brev"}), with_trigger("dot>sad"),
                   with_trigger("fns>funnel")};
  bugs[3].known = true;
  bugs[1].tally.count = 9;
  const std::vector<Bug> given = bugs;
  put_in_reading_order(bugs, {});
  EXPECT_EQ(bugs[3].id, given[3].id);
  const Novelty& repeat = bugs[2].novelty;
  EXPECT_THAT(bugs[2].signature.triggers[0].first, "brev");
  EXPECT_THAT(repeat.probable_repeat_of, testing::AnyOf(given[0].id, given[1].id));
  ASSERT_EQ(repeat.nearest.size(), 3);
  EXPECT_EQ(repeat.nearest[0].id, repeat.probable_repeat_of);
  EXPECT_THAT(repeat.nearest[0].shared, HasSubstr("Both fail with `__brev"));
  EXPECT_THAT(repeat.nearest[0].differs, AllOf(HasSubstr("__popc"), HasSubstr("__clz")));
  EXPECT_EQ(bugs[0].novelty.probable_repeat_of + bugs[1].novelty.probable_repeat_of, "");

  bugs[2].mark = {.as = Mark::As::Distinct, .time = 1};
  const std::string distinct = bugs[2].id;
  put_in_reading_order(bugs, {});
  EXPECT_EQ(std::ranges::find(bugs, distinct, &Bug::id)->novelty.probable_repeat_of, "");
}

TEST(Ranking, TheCatalogueIsANeighbourWithNoFlagAndMarkOffersIt) {
  const fs::path catalogue = fs::path(WARPSMITH_SOURCE_DIR) / "crashes";
  EXPECT_EQ(index_text(shipped_index()), index_text(index_under(std::array{catalogue})))
      << "run: warpsmith catalogue index crashes > crashes/index.json";
  const TemporaryFolder folder;
  Bug bug = load_bug(catalogue / "wrong-output-mul-hi-3ee6b4");
  bug.id = "mine";
  bug.known = false;
  save_bug(folder.path() / "crashes/mine", bug, {});
  const Json found = warpsmith({"group", folder.path(), "--json"}).json()["findings"][0];
  EXPECT_EQ(found["probable_repeat_of"], "wrong-output-mul-hi-3ee6b4");
  EXPECT_EQ(found["nearest"].size(), 3);
  EXPECT_EQ(found["nearest"][0]["similarity"], 1);
  const auto refused = warpsmith({"mark", folder.path() / "crashes/mine", "--as", "duplicate"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--of wrong-output-mul-hi-3ee6b4 of the catalogue (100%)"));
}

}  // namespace
}  // namespace warpsmith::test
