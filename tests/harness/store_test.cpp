// A campaign's database, and the overview that is read from it.
#include "harness/campaign/store.hpp"

#include "harness/campaign/read_overview.hpp"
#include "harness/campaign/schedule.hpp"
#include "harness/languages/profiles.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

TEST(CampaignStore, HandsOutEachSeedOnceAcrossRuns) {
  const TemporaryFolder folder;
  {
    Store store(folder.path());
    const SeedRange lost = store.claim(100, 10);
    store.finish({.seeds = store.claim(100, 10),
                  .failures = {{.failure = {Kind::DeviceFault, "O3", "it's '; DROP TABLE bugs"}, .unit = {"a", "b"}}}});
    EXPECT_EQ(lost.first, 100);
  }
  Store store(folder.path());
  EXPECT_EQ(store.claim(100, 16).count, 10);
  EXPECT_EQ(store.claim(100, 16).first, 120);
  const RawFailure raw = store.take().value();
  EXPECT_EQ(raw.failure.detail, "it's '; DROP TABLE bugs");
  EXPECT_THAT(raw.unit, ElementsAre("a", "b"));
  EXPECT_FALSE(store.take());
  EXPECT_EQ(store.settle(raw.id, "bug", 0).count, 1);
  EXPECT_EQ(store.settle(raw.id, "bug", 0).count, 1);
  EXPECT_EQ(store.totals().waiting, 0);
}

TEST(CampaignStore, RefusesWhatIsNoCampaignAndLeavesItAlone) {
  const TemporaryFolder folder;
  EXPECT_THAT([&] { read_overview(folder.path()); }, ThrowsMessage<UsageError>(HasSubstr("has no campaign.db")));
  EXPECT_TRUE(fs::is_empty(folder.path()));
  const std::string text(4096, 'x');
  write_file(folder.path() / "campaign.db", text);
  EXPECT_THROW(Store{folder.path()}, UsageError);
  EXPECT_THROW(read_overview(folder.path()), UsageError);
  EXPECT_EQ(read_file(folder.path() / "campaign.db"), text);
}

TEST(CampaignStore, RefusesANewerFormat) {
  const TemporaryFolder folder;
  open_for_writing(folder.path()).query("PRAGMA user_version = 99");
  EXPECT_THAT([&] { read_overview(folder.path()); }, ThrowsMessage<UsageError>(HasSubstr("format 99")));
  EXPECT_THROW(Store{folder.path()}, UsageError);
}

TEST(CampaignStore, OpensFormat1) {
  const TemporaryFolder folder;
  fs::copy(fixture("formats/campaign-1.db"), folder.path() / "campaign.db");
  Store store(folder.path());
  EXPECT_EQ(store.totals().programs, 24);
  EXPECT_EQ(store.totals().features, 3);
  EXPECT_THAT(store.corpus_entries(), ElementsAre("0123456789abcdef.wsp"));
  EXPECT_EQ(store.remember("toolkit", ""), "13.0.88");
  EXPECT_EQ(store.claim(1, 8).first, 25);
  EXPECT_EQ(store.tally("wrong-output-brev-89c253").count, 3);
  EXPECT_EQ(store.take()->failure.kind, Kind::KernelHang);
  EXPECT_EQ(read_overview(folder.path()).sources.at(0).programs, 24);
}

TEST(CampaignStore, ACampaignOfFormat1IsNvrtcsWithNoFlags) {
  const TemporaryFolder folder;
  fs::copy(fixture("formats/campaign-1.db"), folder.path() / "campaign.db");
  EXPECT_EQ(read_overview(folder.path()).label, "NVRTC 13.0.88");
  Store store(folder.path());
  EXPECT_EQ(store.remember("compiler", "clang"), "nvrtc");
  EXPECT_EQ(store.remember("flags", "-G"), kNotGiven);
  EXPECT_EQ(open_for_reading(folder.path()).query("PRAGMA user_version")[0].number(0), kCampaignFormat);
}

TEST(CampaignStore, OpensFormat2) {
  const TemporaryFolder folder;
  fs::copy(fixture("formats/campaign-2.db"), folder.path() / "campaign.db");
  EXPECT_EQ(read_overview(folder.path()).label, "clang 22.1.0 with CUDA 13.0.88 (-DMINE)");
  const RawFailure waiting = Store(folder.path()).take().value();
  EXPECT_EQ(waiting.failure.kind, Kind::LoadFailure);
  EXPECT_EQ(waiting.failure.level, "O3");
  EXPECT_EQ(waiting.elsewhere, Arch{100});
}

TEST(CampaignStore, OpensFormat3) {
  const TemporaryFolder folder;
  fs::copy(fixture("formats/campaign-3.db"), folder.path() / "campaign.db");
  EXPECT_EQ(read_overview(folder.path()).totals.corpus, 2);
  EXPECT_THAT(Store(folder.path()).own_entries(),
              testing::AllOf(testing::SizeIs(2), testing::Each(testing::Field(&OwnEntry::features, testing::Gt(0)))));
}

TEST(Survey, WorksInAFolderWithAnyName) {
  const TemporaryFolder parent;
  const fs::path folder = parent.path() / "50% of it?mode=rw#1";
  Store store(folder);
  store.finish({.seeds = {0, 7}});
  EXPECT_EQ(read_overview(folder).totals.programs, 7);
  EXPECT_TRUE(read_overview(folder).running);
}

TEST(Survey, LeavesPausesOutAndSetsTasksSideBySide) {
  const TemporaryFolder folder;
  Database db = open_for_writing(folder.path());
  db.query(
      "INSERT INTO runs VALUES (1, 1, 1000, 1100, 500, 0, 0), (2, 1, 1000, 1100, 500, 0, 0), "
      "(3, 1, 9000, 9100, 100, 0, 0)");
  db.query("INSERT INTO features VALUES (1, 1001), (2, 9099)");
  const Overview overview = read_overview(folder.path());
  EXPECT_FALSE(overview.running);
  EXPECT_EQ(overview.seconds, 200);
  const Moment& middle = overview.timeline.at(overview.timeline.size() / 2);
  EXPECT_EQ(std::tuple(middle.seconds, middle.programs, middle.features), std::tuple(100, 1000, 1));
  EXPECT_EQ(overview.timeline.back().programs, 1100);
  EXPECT_EQ(overview.timeline.back().features, 2);
}

TEST(Schedule, OnlyTheLibrariesGetLargeUnits) {
  EXPECT_TRUE(std::ranges::all_of(ProfileMix("libraries").grammars(), &Grammar::heavy_on_headers));
  for (const char* other : {"mixed", "swarm", "cpp"})
    EXPECT_FALSE(std::ranges::all_of(ProfileMix(other).grammars(), &Grammar::heavy_on_headers)) << other;
}

TEST(Schedule, GivesEqualTimeAndSoFewerProgramsToWhatIsSlowToCompile) {
  Schedule schedule({"plain", "headers"});
  schedule.credit("plain", {.programs = 4000, .seconds = 100});
  schedule.credit("headers", {.programs = 1000, .seconds = 100});
  Random random(1);
  int slow = 0;
  for (int i = 0; i < 2000; ++i) slow += schedule.pick(random) == 1 ? 1 : 0;
  EXPECT_NEAR(slow, 400, 70);
}

TEST(Schedule, ShiftsTowardWhatHasLatelyFoundBugsAndStarvesNothing) {
  Schedule schedule({"a", "b"});
  Random random(1);
  auto share_of_a = [&] {
    int picks = 0;
    for (int i = 0; i < 1000; ++i) picks += schedule.pick(random) == 0 ? 1 : 0;
    return picks;
  };
  auto find_bugs = [&](const std::string& lucky, int rounds) {
    for (int i = 0; i < rounds; ++i) {
      for (const char* name : {"a", "b"})
        schedule.credit(name, {.programs = 1000, .seconds = 50, .bugs = name == lucky ? 5.0 : 0.0});
    }
  };
  EXPECT_NEAR(share_of_a(), 500, 60);
  find_bugs("a", 20);
  EXPECT_THAT(share_of_a(), testing::AllOf(testing::Gt(800), testing::Lt(960)));
  find_bugs("b", 30);
  EXPECT_LT(share_of_a(), 300);
}

}  // namespace
}  // namespace warpsmith::test
