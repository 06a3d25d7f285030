// What a user says of a bug, and writes in its folder, lasts.
#include <csignal>

#include "harness/bugs/mark_file.hpp"
#include "tests/support/campaigns.hpp"

namespace warpsmith::test {
namespace {

class Marks : public FakeCampaign {
 protected:
  void SetUp() override {
    const Json found = run(command({"--count", "40"})).json()["findings"].at(0);
    id_ = found["id"];
    finding_ = found["path"].get<std::string>();
  }

  static Ran mark(const fs::path& finding, std::vector<std::string> more) {
    more.insert(more.begin(), {"mark", finding, "--as"});
    return warpsmith(more);
  }

  Json first_bug(const std::string& campaign) {
    return warpsmith({"status", at(campaign), "--json"}).json()["findings"].at(0);
  }

  /// The same finding under another id, so that only grouping can join the two.
  fs::path twin(const std::string& id) {
    Bug bug = load_bug(finding_);
    bug.id = id;
    bug.mark = {};
    save_bug(at("twins") / id, bug, {});
    return at("twins") / id;
  }

  static size_t groups(std::vector<std::string> folders) {
    folders.insert(folders.begin(), {"group", "--json"});
    return warpsmith(folders).json()["findings"].size();
  }

  std::string id_;
  fs::path finding_;
};

TEST_F(Marks, LastAcrossResumesMergesKnownBugsAndToolkits) {
  const std::string url = "https://example.org/issues/7?a=1&b=2";
  ASSERT_EQ(mark(finding_, {"reported", "--url", url, "--note", "für <Montag>"}).status, 0);
  const Json expected{{"as", "reported"}, {"url", url}, {"of", nullptr}, {"note", "für <Montag>"}};
  const Ran resumed = run(command({"--count", "120", "--fail-on-new"}));
  EXPECT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(resumed.json()["new_bugs"], 0);
  EXPECT_EQ(first_bug("c")["mark"], expected);
  EXPECT_THAT(warpsmith({"status", at("c")}).out, HasSubstr("reported: " + url + " (für <Montag>)"));
  warpsmith({"report", at("c")});
  EXPECT_THAT(read_file(at("c/report.html")), HasSubstr("href=\"https://example.org/issues/7?a=1&amp;b=2\""));

  ASSERT_EQ(run(command({"--count", "40", "--seed", "500"}, "other")).status, 0);
  ASSERT_EQ(warpsmith({"merge", at("other"), at("c"), "--dir", at("all")}).status, 0);
  EXPECT_EQ(first_bug("all")["mark"], expected);

  make_folder(at("13.1.1"));
  fs::copy(fake("libnvrtc.so"), at("13.1.1"));
  EXPECT_EQ(warpsmith({"run", "--dir", at("later"), "--toolkit", at("13.1.1"), "--target", "compile", "--levels", "O3",
                       "--profile", "integer", "--count", "60", "--seed", "1", "--known", at("c"), "--fail-on-new"})
                .status,
            0);
  EXPECT_EQ(first_bug("later")["mark"], expected);

  // Taking it back lasts too.
  ASSERT_EQ(mark(at("all/crashes") / id_, {"unmarked"}).status, 0);
  ASSERT_EQ(warpsmith({"merge", at("c"), "--dir", at("all")}).status, 0);
  EXPECT_EQ(first_bug("all")["new"], true);
}

TEST_F(Marks, OneMadeWhileTheCampaignRunsCounts) {
  Background campaign(command({"--fail-on-new"}));
  ASSERT_TRUE(eventually([&] { return warpsmith({"status", at("c"), "--json"}).json()["programs"] > 40; }));
  ASSERT_EQ(mark(finding_, {"not-a-bug"}).status, 0);
  ::kill(campaign.pid(), SIGTERM);
  EXPECT_EQ(campaign.wait().json()["new_bugs"], 0);
  EXPECT_EQ(first_bug("c")["mark"]["as"], "not-a-bug");
}

TEST_F(Marks, GroupingObeysThem) {
  const fs::path one = twin("one");
  const fs::path two = twin("two");
  EXPECT_EQ(groups({at("c"), at("twins")}), 1);
  mark(two, {"distinct", "--of", "one"});
  EXPECT_EQ(groups({at("c"), at("twins")}), 2);
  mark(one, {"distinct"});
  EXPECT_EQ(groups({at("c"), one}), 2);

  fs::copy(fixture("formats/finding-1"), at("unlike"));
  EXPECT_EQ(groups({at("unlike"), at("c")}), 2);
  mark(at("unlike"), {"duplicate", "--of", finding_});
  EXPECT_EQ(groups({at("unlike"), at("c")}), 1);
  fs::copy(fixture("formats/finding-2"), at("third"));
  mark(at("third"), {"duplicate", "--of", at("unlike")});
  EXPECT_EQ(groups({at("third"), at("unlike"), at("c")}), 1);
}

TEST_F(Marks, ADistinctOneIsNewAgainAndStillGetsItsRepeats) {
  const fs::path known = twin("known");
  EXPECT_EQ(run(command({"--count", "40", "--known", known, "--fail-on-new"})).status, 0);
  mark(finding_, {"distinct", "--of", "known"});
  const int before = first_bug("c")["count"];
  EXPECT_EQ(run(command({"--count", "400", "--known", known, "--fail-on-new"})).status, 1);
  EXPECT_GT(first_bug("c")["count"], before);
}

TEST_F(Marks, AKnownBugIsNotHiddenByADuplicateThatLooksDifferent) {
  Bug unlike = load_bug(finding_);
  unlike.id = "an-earlier-name";
  unlike.report.failure.detail = "Assertion of another kind";
  save_bug(at("twins") / unlike.id, unlike, {});
  ASSERT_EQ(mark(at("twins") / unlike.id, {"duplicate", "--of", twin("original")}).status, 0);
  const Ran ran = run(command({"--count", "40", "--known", at("twins"), "--fail-on-new"}, "d"));
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(first_bug("d")["id"], "original");

  unlike.id = "a-repeat-of-it";
  save_bug(at("twins") / unlike.id, unlike, {});
  EXPECT_EQ(groups({at("twins")}), 1);
}

TEST_F(Marks, BadOnesAreRefusedAndChangeNothing) {
  for (const auto& [arguments, why] : std::vector<std::pair<std::vector<std::string>, const char*>>{
           {{"fine"}, "not-a-bug"},
           {{"duplicate"}, "--of"},
           {{"duplicate", "--of", id_}, "this very"},
           {{"duplicate", "--of", "../x"}, "no name"},
           {{"reported", "--url", "javascript:x"}, "https://"},
           {{"not-a-bug", "--of", "x"}, "goes only with"}}) {
    const Ran ran = mark(finding_, arguments);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr(why));
  }
  EXPECT_FALSE(fs::exists(finding_ / kMarkFile));
  EXPECT_EQ(mark(at("c"), {"reported"}).status, 2);
}

TEST_F(Marks, OpenFormat1) {
  fs::copy(fixture("formats/mark-1.json"), finding_ / kMarkFile);
  EXPECT_EQ(text_of(load_bug(finding_).mark), "duplicate of wrong-output-9725af: https://example.org/issues/7");
}

TEST_F(Marks, ShowPrintsTheBugWithItsMark) {
  mark(finding_, {"not-a-bug", "--note", "ours\x1b[2J"});
  const Ran ran = warpsmith({"show", finding_});
  for (const char* part :
       {"the compiler crashes with `__brev", "not a bug (ours", "__global__", "Assertion", "Workarounds"})
    EXPECT_THAT(ran.out, HasSubstr(part));
  EXPECT_THAT(ran.out, Not(HasSubstr("\x1b")));
  const Json json = warpsmith({"show", fixture("formats/finding-1"), "--json"}).json();
  EXPECT_EQ(json["stage"], "ptxas");
  EXPECT_THAT(json["wrong"].at(0)["element"].get<std::string>(), HasSubstr("out["));
  EXPECT_EQ(warpsmith({"show", at("nothing")}).status, 2);
}

TEST_F(Marks, WhatAUserWroteInTheFolderIsNeverLost) {
  const std::string report = read_file(finding_ / "report.md") + "\nMy own words.\n";
  write_file(finding_ / "report.md", report);
  write_file(finding_ / "log.txt", "my log");
  write_file(finding_ / "mine.sass", "mine");
  fs::create_symlink("report.md", finding_ / "link");
  Json summary = Json::parse(read_file(finding_ / "finding.json"));
  summary["ticket"] = "ABC-1";
  write_file(finding_ / "finding.json", summary.dump());

  EXPECT_GT(run(command({"--count", "400"})).json()["findings"][0]["count"], summary["count"]);
  EXPECT_EQ(read_file(finding_ / "report.md"), report);
  EXPECT_EQ(read_file(finding_ / "log.txt"), "my log");
  ASSERT_EQ(warpsmith({"reduce", finding_}).status, 0);
  EXPECT_EQ(read_file(finding_ / "report.md"), report);
  EXPECT_THAT(read_file(finding_ / "report.md.new"), HasSubstr("Steps to reproduce"));
  EXPECT_EQ(read_file(finding_ / "replaced/log.txt"), "my log");
  write_file(finding_ / "report.md.new", "mine too");
  ASSERT_EQ(warpsmith({"blame", finding_}).status, 0);
  EXPECT_EQ(read_file(finding_ / "replaced/report.md.new"), "mine too");
  EXPECT_EQ(read_file(finding_ / "mine.sass"), "mine");
  EXPECT_TRUE(fs::is_symlink(finding_ / "link"));
  EXPECT_EQ(Json::parse(read_file(finding_ / "finding.json"))["ticket"], "ABC-1");

  ASSERT_EQ(warpsmith({"export", finding_, "--out", at("out")}).status, 0);
  write_file(at("out/report.md"), report);
  EXPECT_THAT(warpsmith({"export", finding_, "--out", at("out")}).err, HasSubstr("report.md.new"));
  EXPECT_EQ(read_file(at("out/report.md")), report);
}

TEST_F(Marks, AFindingOfANewerFormatStaysAsItIs) {
  write_file(finding_ / "finding.json",
             replace_all(read_file(finding_ / "finding.json"), "\"format\": 4", "\"format\": 99"));
  const FileSet before = files_under(finding_);
  EXPECT_EQ(run(command({"--count", "40", "--fail-on-new"})).status, 3);
  const Ran ran = run(command({"--count", "200"}));
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.json()["findings"].at(0)["id"], id_);
  run(command({"--count", "40", "--seed", "500"}, "other"));
  EXPECT_EQ(warpsmith({"merge", at("other"), "--dir", at("c")}).status, 0);
  EXPECT_EQ(mark(finding_, {"not-a-bug"}).status, 2);
  EXPECT_EQ(files_under(finding_), before);
}

TEST(MarksInAMerge, NoBugAndNoVerdictIsLost) {
  const TemporaryFolder folder;
  ASSERT_EQ(run({"tar", "-xf", fixture("release-0.1/campaign.tar.xz"), "-C", folder.path()}).status, 0);
  // With the evidence of the other finding that has a `short` in an array, this one is proven to repeat it.
  const fs::path twin = folder.path() / "campaign/crashes/wrong-output-mul24-ca4e03";
  const Bug original = load_bug(folder.path() / "campaign/crashes/wrong-output-local-array-fbb641");
  Bug repeat = load_bug(twin);
  repeat.signature = original.signature;
  repeat.report.blame = original.report.blame;
  repeat.report.explanations = original.report.explanations;
  save_bug(twin, repeat, {});
  auto mark = [&](const std::string& id, std::vector<std::string> more) {
    more.insert(more.begin(), {"mark", folder.path() / "campaign/crashes" / ("wrong-output-" + id), "--json", "--as"});
    return warpsmith(more).json();
  };
  auto merged = [&] {
    std::map<std::string, Json> by_id;
    const Json result =
        warpsmith({"merge", folder.path() / "campaign", "--dir", folder.path() / "all", "--json"}).json();
    for (const Json& bug : result["findings"]) by_id[replace_all(bug["id"], "wrong-output-", "")] = bug;
    return by_id;
  };
  EXPECT_EQ(mark("9725af", {"distinct", "--of", "wrong-output-narrow-c206a0"})["new"], true);
  mark("add64-54a799", {"duplicate", "--of", "wrong-output-div-07338c"});
  mark("local-array-fbb641", {"reported", "--url", "https://example.org/7"});
  mark("mul24-ca4e03", {"distinct", "--of", "wrong-output-mul-ce8265"});
  auto bugs = merged();
  EXPECT_FALSE(bugs.contains("add64-54a799") || bugs.contains("mul24-ca4e03"));
  EXPECT_EQ(std::tuple(bugs.at("div-07338c")["new"], bugs.at("div-07338c")["count"]), std::tuple(true, 2));
  EXPECT_EQ(bugs.at("local-array-fbb641")["mark"]["url"], "https://example.org/7");

  mark("mul24-ca4e03", {"distinct"});
  bugs = merged();
  EXPECT_EQ(std::tuple(bugs.at("mul24-ca4e03")["count"], bugs.at("local-array-fbb641")["count"]), std::tuple(1, 1));
  EXPECT_EQ(bugs.at("local-array-fbb641")["mark"]["url"], "https://example.org/7");
}

}  // namespace
}  // namespace warpsmith::test
