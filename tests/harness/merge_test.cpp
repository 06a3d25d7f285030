// Joining campaigns.
#include "harness/campaign/store.hpp"
#include "tests/support/campaigns.hpp"

namespace warpsmith::test {
namespace {

class Merge : public LearningCampaign {
 protected:
  Json campaign(const std::string& name, const char* seed, const char* count) {
    return run(command({"--seed", seed, "--count", count}, name)).json();
  }

  Json merge(std::initializer_list<const char*> sources, const std::string& into = "all") {
    std::vector<std::string> arguments{"merge", "--dir", at(into), "--json"};
    for (const char* source : sources) arguments.push_back(at(source));
    const Ran ran = warpsmith(arguments);
    EXPECT_EQ(ran.status, 0) << ran.err;
    return ran.json();
  }

  static int sum(const Json& a, const Json& b, const char* key) { return a[key].get<int>() + b[key].get<int>(); }
};

TEST_F(Merge, AddsUpGroupsBugsAndCanBeRepeated) {
  const Json a = campaign("a", "1", "60");
  const Json b = campaign("b", "1000", "40");
  // One bug under two names, as two reductions of a wrong result have.
  const fs::path folder = b["findings"][0]["path"];
  write_file(folder / "finding.json",
             replace_all(read_file(folder / "finding.json"), folder.filename().string(), "other"));
  fs::rename(folder, at("b/crashes/other"));
  open_for_writing(at("b")).query("UPDATE failures SET bug = 'other'");
  const FileSet crashes = files_under(at("b/crashes"));

  const Json all = merge({"a", "b"});
  EXPECT_EQ(all["programs"], 100);
  ASSERT_EQ(all["findings"].size(), 1);
  EXPECT_EQ(all["findings"][0]["count"], sum(a, b, "failures"));
  EXPECT_EQ(load_bug(all["findings"][0]["path"]).tally.count, sum(a, b, "failures"));
  EXPECT_EQ(all["corpus_programs"], sum(a, b, "corpus_programs"));
  EXPECT_EQ(files_under(at("all/corpus")).size(), all["corpus_programs"]);
  EXPECT_GT(all["features"], a["features"]);
  EXPECT_LT(all["features"], sum(a, b, "features"));
  EXPECT_EQ(files_under(at("b/crashes")), crashes);

  const FileSet merged = files_under(at("all/crashes"));
  EXPECT_EQ(merge({"b", "a", "a", "all"}), all);
  EXPECT_EQ(files_under(at("all/crashes")), merged);
  fs::remove_all(at("all/crashes"));
  fs::remove_all(at("all/corpus"));
  EXPECT_EQ(merge({"b", "a"})["findings"][0]["count"], all["findings"][0]["count"]);
  EXPECT_EQ(files_under(at("all/corpus")).size(), all["corpus_programs"]);
  EXPECT_EQ(merge({"b", "all", "a"}, "again")["findings"][0]["count"], all["findings"][0]["count"]);
}

TEST_F(Merge, AddsOnlyWhatACampaignOrItsCopyHasGained) {
  campaign("a", "1", "30");
  fs::copy(at("a"), at("copy"), fs::copy_options::recursive);
  EXPECT_EQ(merge({"a", "copy"})["programs"], 30);
  campaign("a", "1", "50");
  campaign("copy", "1000", "40");
  EXPECT_EQ(merge({"a", "copy"})["programs"], 60);
  EXPECT_EQ(campaign("all", "1", "70")["programs"], 70);
}

TEST_F(Merge, AFailureThatWaitsIsTriagedLaterAndCountedOnce) {
  const int failures = campaign("a", "1", "60")["failures"];
  const Bug bug = load_bug(finding_folders(at("a/crashes"))[0]);
  Store(at("a")).finish(
      {.seeds = {61, 1},
       .failures = {{.failure = bug.report.failure, .unit = {bug.report.original.at(kOriginalFile)}}}});
  EXPECT_EQ(merge({"a"})["untriaged"], 1);
  merge({"a"}, "waits");
  EXPECT_EQ(campaign("all", "1", "0")["findings"][0]["count"], failures + 1);
  campaign("a", "1", "0");
  for (const char* into : {"all", "waits"}) {
    const Json result = merge({"a"}, into);
    EXPECT_EQ(result["untriaged"], 0);
    EXPECT_EQ(result["findings"][0]["count"], failures + 1);
  }
}

TEST_F(Merge, SaysWhenTwoCampaignsRanTheSameSeeds) {
  campaign("a", "1", "4");
  campaign("b", "3", "4");
  const std::vector<std::string> arguments{"merge", at("a"), at("b"), "--dir", at("all")};
  EXPECT_THAT(warpsmith(arguments).err, HasSubstr("in another campaign too"));
  EXPECT_THAT(warpsmith(arguments).err, IsEmpty());
}

TEST_F(Merge, RefusesAnotherSetUpAndWhatIsNoCampaign) {
  campaign("a", "1", "0");
  ASSERT_EQ(run(command({"--count", "0", "--arch", "sm_80"}, "b")).status, 0);
  const Ran mixed = warpsmith({"merge", at("a"), at("b"), "--dir", at("all")});
  EXPECT_EQ(mixed.status, 2);
  EXPECT_THAT(mixed.err, HasSubstr("has arch sm_90"));
  EXPECT_EQ(warpsmith({"merge", at("a"), at("nothing"), "--dir", at("all")}).status, 2);
  EXPECT_FALSE(fs::exists(at("all")));
  EXPECT_EQ(warpsmith({"merge", at("a"), "--dir", at("b")}).status, 2);
}

}  // namespace
}  // namespace warpsmith::test
