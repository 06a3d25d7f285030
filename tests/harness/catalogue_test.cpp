// The catalogue's table, and its replay on a toolkit.
#include "harness/report/catalogue.hpp"

#include "tests/support/campaigns.hpp"

namespace warpsmith::test {
namespace {

fs::path committed() { return fs::path(WARPSMITH_SOURCE_DIR) / "crashes"; }

class Catalogue : public FakeCampaign {
 protected:
  /// A crash of the fake NVRTC 13.0.1, and a wrong result from a GPU.
  void SetUp() override {
    const Json found = run(command({"--count", "40"})).json()["findings"][0];
    id_ = found["id"];
    ASSERT_EQ(warpsmith({"export", found["path"], "--out", at("bugs/" + id_)}).status, 0);
    fs::copy(fixture("formats/finding-1"), at("bugs/wrong"));
  }

  Ran replay(const std::string& version) {
    make_folder(at(version));
    fs::copy(fake("libnvrtc.so"), at(version));
    return warpsmith({"catalogue", "replay", at("bugs"), "--toolkit", at(version), "--target", "compile",
                      "--fail-on-remaining", "--json"});
  }

  std::string id_;
};

TEST_F(Catalogue, ReplaySaysWhatRemainsWhatIsFixedAndWhatItCannotTell) {
  for (const auto& [version, result] : {std::pair{"13.1.1", "remains"}, {"14.0.1", "fixed"}, {"12.0.1", "absent"}}) {
    const Ran ran = replay(version);
    EXPECT_EQ(ran.status, std::string(result) == "remains" ? 1 : 3) << ran.err;
    EXPECT_EQ(ran.json()["findings"][0]["result"], result);
    EXPECT_EQ(ran.json()["findings"][1]["result"], "not-tried");
    EXPECT_EQ(ran.json()[result], 1);
  }
}

TEST_F(Catalogue, AnotherCrashOnTheSameKernelIsAnotherBug) {
  const ScopedVariable other("FAKE_NVRTC_PLAN", "FAKE_SEGV=__brev(");
  EXPECT_EQ(replay("13.1.1").json()["findings"][0]["result"], "fails-otherwise");
  EXPECT_EQ(warpsmith({"run", "--dir", at("d"), "--toolkit", at("13.1.1"), "--target", "compile", "--profile",
                       "integer", "--seed", "1", "--count", "40", "--known", at("bugs"), "--fail-on-new"})
                .status,
            1);
}

TEST_F(Catalogue, TheTableTakesNotesAsText) {
  write_file(at("bugs/notes.toml"),
             "[" + id_ + "]\ntitle = \"a `b | c` <d> | e\"\npublic = \"https://example.org/a b)\"\n");
  EXPECT_THAT(warpsmith({"catalogue", "table", at("bugs")}).out,
              testing::AllOf(HasSubstr("| [a `b \\| c` \\<d\\> \\| e](" + id_ + "/report.md) | compiler-crash | "),
                             HasSubstr("[matches](https://example.org/a%20b%29)"), HasSubstr("| sm\\_90 | sm\\_80 |")));
  for (const std::string& note : {"[" + id_ + "]\npublic = \"javascript:x\"", "[" + id_ + "]\ntitel = \"x\"",
                                  std::string("\n[other]"), std::string("\n["), std::string(300, '.')}) {
    write_file(at("bugs/notes.toml"), note);
    EXPECT_THAT([&] { catalogue_page(at("bugs")); }, ThrowsMessage<UsageError>(HasSubstr("notes.toml, line"))) << note;
  }
}

TEST_F(Catalogue, TheTableLeadsWithTheNewestVersionAndCountsNoDuplicate) {
  const std::string page = catalogue_page(at("bugs"));
  EXPECT_THAT(page, HasSubstr("Distinct bugs: 2. In the newest version of their compiler that was tried: 1."));
  EXPECT_LT(page.find("(wrong/report.md)"), page.find("## In older versions"));
  EXPECT_GT(page.find(id_), page.find("## In older versions"));
  EXPECT_THAT(page, testing::AllOf(HasSubstr("| NVRTC |"), HasSubstr("| compiling |"), HasSubstr("| GPU |")));
  ASSERT_EQ(warpsmith({"mark", at("bugs/wrong"), "--as", "duplicate", "--of", id_}).status, 0);
  EXPECT_THAT(catalogue_page(at("bugs")),
              testing::AllOf(HasSubstr("Distinct bugs: 1."), HasSubstr("| a duplicate of [")));
}

TEST_F(Catalogue, RefreshBringsANewTitleIntoTheReportAndKeepsWhatWasVerified) {
  const Verification before = load_bug(at("bugs/wrong")).report.verification;
  write_file(at("bugs/notes.toml"), "[" + load_bug(at("bugs/wrong")).id + "]\ntitle = \"a title of mine\"\n");
  ASSERT_EQ(warpsmith({"catalogue", "refresh", at("bugs")}).status, 0);
  EXPECT_THAT(read_file(at("bugs/wrong/report.md")), HasSubstr("a title of mine"));
  EXPECT_EQ(load_bug(at("bugs/wrong")).report.verification.state, before.state);
}

TEST(CommittedCatalogue, HasItsTableAndOnlyVerifiedBugs) {
  EXPECT_EQ(read_file(committed() / "README.md"), catalogue_page(committed()));
  for (const fs::path& folder : finding_folders(committed())) {
    const Bug bug = load_bug(folder);
    // The GPUs at hand cannot run what is built for a later architecture.
    EXPECT_TRUE(bug.report.verification.ever_shown() || (bug.report.emulated() && bug.report.setup.arch.number > 90))
        << folder;
    EXPECT_FALSE(bug.report.suspect_reference) << folder;
  }
}

TEST(CommittedCatalogue, ShowsWithoutAGpuWhatLiesBeforePtxas) {
  const Json result = warpsmith({"catalogue", "replay", committed(), "--toolkit", real_toolkit(), "--target", "ptx",
                                 "--compile-limit", "3s", "--json"})
                          .json();
  EXPECT_GE(result["remains"], 2);
  EXPECT_GE(result["not_tried"], 5);
  for (const Json& entry : result["findings"]) {
    if (entry["result"] == "not-tried") continue;
    const Bug bug = load_bug(entry["path"]);
    const bool same_arch = bug.report.setup.arch.number == 90;
    const std::vector<Row>& rows = same_arch ? bug.report.blame.toolkits : bug.report.blame.architectures;
    const auto own = std::ranges::find(rows, same_arch ? result["toolkit"].get<std::string>() : "sm_90", &Row::name);
    ASSERT_NE(own, rows.end());
    EXPECT_EQ(entry["result"] == "remains", own->cell.text().starts_with(entry["kind"].get<std::string>())) << entry;
  }
}

}  // namespace
}  // namespace warpsmith::test
