// Night after night. The fake NVRTC has its bugs only in versions 13.
#include "harness/history/history.hpp"

#include <csignal>
#include <fstream>

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/campaign/store.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/history/nights.hpp"
#include "harness/languages/languages.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/campaigns.hpp"
#include "tests/support/junit.hpp"

namespace warpsmith::test {
namespace {

class NightAfterNight : public FakeCampaign {
 protected:
  void SetUp() override {
    for (const char* version : {"13.0.1", "13.1.1", "14.0.1"}) {
      make_folder(at(version));
      fs::copy(fake("libnvrtc.so"), at(version));
    }
  }

  std::vector<std::string> night_command(const std::string& version, std::vector<std::string> more) {
    for (const auto& [option, usual] : {std::pair<std::string, std::string>{"--count", "2"},
                                        {"--corpus", crashing_corpus()},
                                        {"--target", "compile"},
                                        {"--seed", "1"},
                                        {"--profile", "integer"}}) {
      if (std::ranges::count(more, option) == 0) more.insert(more.end(), {option, usual});
    }
    more.insert(more.begin(), {"run", "--history", at("h"), "--toolkit", at(version), "--levels", "O0,O3",
                               "--fail-on-new", "--junit", at("junit.xml"), "--json"});
    return warpsmith_command(more);
  }
  Ran night(const std::string& version, const std::vector<std::string>& more = {}) {
    return run(night_command(version, more));
  }
  Json status() { return warpsmith({"status", at("h"), "--json"}).json(); }

  /// As in "1: new back", with the exit status first.
  static std::string outcome(const Ran& ran) {
    if (ran.out.empty()) return ran.err;
    std::string text = fmt::format("{}:", ran.status);
    const Json json = ran.json();
    for (const Json& finding : json["findings"]) text += " " + finding["history"].get<std::string>();
    return text;
  }
};

/// NVRTC 12.6, which .ci/run installs. Empty if this machine lacks it.
std::string nvrtc_12_6() {
  if (!environment("WARPSMITH_TEST_NVRTC_12_6").empty()) return environment("WARPSMITH_TEST_NVRTC_12_6");
  const Json listed = warpsmith({"toolkits", "list", "--json"}).json();
  for (const Json& toolkit : listed["toolkits"]) {
    if (toolkit["version"].get<std::string>().starts_with("12.6.")) return toolkit["path"];
  }
  return "";
}

TEST_F(NightAfterNight, ARealCrashIsNewAndFixedAndBack) {
  std::string older;
  {
    const ScopedVariable everywhere("WARPSMITH_TOOLKITS", "");
    older = nvrtc_12_6();
  }
  if (older.empty()) GTEST_SKIP() << "run `warpsmith toolkits add 12.6`";
  const ScopedVariable only("WARPSMITH_TOOLKITS", real_toolkit());
  const ScopedVariable no_driver("WARPSMITH_DRIVER", "/no/driver");
  make_folder(at("start"));
  fs::copy(fs::path(WARPSMITH_SOURCE_DIR) / "crashes/compiler-crash-pair-min-max-e042bb/program.wsp", at("start"));

  const std::vector<std::string> on_emulator{"--target", "ptx", "--count", "1", "--corpus", at("start")};
  const Ran first = night(older, on_emulator);
  ASSERT_EQ(outcome(first), "1: new") << first.err;
  const std::string id = first.json()["findings"][0]["id"];
  EXPECT_EQ(xpath(at("junit.xml"), "//testcase[failure/@type='new']/@name"), id);

  const Ran second = night(real_toolkit(), on_emulator);
  ASSERT_EQ(outcome(second), "0: fixed") << second.err;
  EXPECT_EQ(second.json()["findings"][0]["first_good"]["label"], "NVRTC 13.0.88");
  EXPECT_EQ(junit_counts(at("junit.xml")), "2 tests, 0 failed, 0 errors, 0 skipped");

  // Only the replay can meet it now.
  const Ran third = night(older, {"--target", "ptx", "--count", "0"});
  ASSERT_EQ(outcome(third), "1: back") << third.err;
  EXPECT_EQ(junit_counts(at("junit.xml")), "2 tests, 1 failed, 0 errors, 0 skipped");
  EXPECT_EQ(xpath(at("junit.xml"), "//testcase[failure/@type='back']/@name"), id);
  const Json bug = status()["findings"].at(0);
  EXPECT_EQ(bug["builds"], Json({"shows", "gone", "shows"}));
  EXPECT_EQ(bug["first_bad"]["night"], 3);
  EXPECT_EQ(bug["first_good"], nullptr);
}

TEST_F(NightAfterNight, BuildsWithOneVersionAreToldApartByTheirContents) {
  auto rebuild = [&] { std::ofstream(at("13.0.1/libnvrtc.so"), std::ios::app) << "another night"; };
  EXPECT_EQ(outcome(night("13.0.1")), "1: new");
  EXPECT_EQ(outcome(night("13.0.1")), "0: still");
  EXPECT_EQ(junit_counts(at("junit.xml")), "2 tests, 0 failed, 0 errors, 1 skipped");
  rebuild();
  {
    const ScopedVariable mended("FAKE_NVRTC_PLAN", "");
    EXPECT_EQ(outcome(night("13.0.1")), "0: fixed");
    EXPECT_THAT(warpsmith({"status", at("h")}).out, testing::StartsWith("1 fixed in night 3"));
    EXPECT_THAT(warpsmith({"run", "--dir", at("task"), "--known", at("h/crashes"), "--toolkit", at("13.0.1"),
                           "--target", "compile", "--count", "1"})
                    .err,
                HasSubstr("do not show with this toolkit and target: 1 of 1"));
  }
  // The result for this build is remembered, so nothing is compiled that could crash.
  EXPECT_EQ(outcome(night("13.0.1", {"--count", "0"})), "3: fixed");
  EXPECT_THAT(warpsmith({"status", at("h")}).out, testing::StartsWith("Nothing has changed in night 4"));
  rebuild();
  EXPECT_EQ(outcome(night("13.0.1", {"--count", "0"})), "1: back");
  EXPECT_EQ(status()["builds"].size(), 3);
}

TEST_F(NightAfterNight, MarksHoldAndOnlyNotABugExcusesAReturn) {
  const std::string bug = night("13.0.1").json()["findings"].at(0)["path"];
  ASSERT_EQ(warpsmith({"mark", bug, "--as", "reported", "--url", "https://example.org/7"}).status, 0);
  EXPECT_EQ(outcome(night("14.0.1")), "0: fixed");
  const Ran back = night("13.1.1");
  EXPECT_EQ(outcome(back), "1: back");
  EXPECT_EQ(back.json()["findings"][0]["mark"]["url"], "https://example.org/7");

  // A mark in a night's own folder counts too.
  ASSERT_EQ(warpsmith({"mark", at("h/nights/0001/crashes") / fs::path(bug).filename(), "--as", "not-a-bug"}).status, 0);
  EXPECT_EQ(outcome(night("14.0.1")), "0: fixed");
  EXPECT_EQ(outcome(night("13.1.1")), "0: back");
}

TEST_F(NightAfterNight, ABugWhoseFolderIsDeletedIsNewAgain) {
  fs::remove_all(night("13.0.1").json()["findings"][0]["path"].get<std::string>());
  EXPECT_EQ(outcome(night("13.0.1", {"--count", "4"})), "1: new");
}

TEST_F(NightAfterNight, AFailureThatWaitsForTriageIsTakenUpByTheNextNight) {
  make_folder(at("none"));
  fs::copy(fixture("formats/program-2.wsp"), at("none"));
  const std::vector<std::string> quiet{"--corpus", at("none"), "--count", "0"};
  ASSERT_THAT(night("13.0.1", quiet).json()["findings"], IsEmpty());
  const std::string program = read_program_text(matching_paths(crashing_corpus(), "*.wsp").at(0));
  Store(night_folder(at("h"), 1))
      .finish({.failures = {{.failure = {Kind::CompilerCrash, "O3", "as it was then"}, .unit = {program}}}});
  EXPECT_EQ(outcome(night("13.0.1", quiet)), "1: new");
}

TEST_F(NightAfterNight, WhatTonightCannotShowIsNeverFixed) {
  ASSERT_EQ(outcome(night("13.0.1")), "1: new");
  fs::copy(fixture("formats/finding-1"), at("h/crashes/needs-a-gpu"));
  // The fake crashes only for sm_90, so the replay must keep to the bug's own architecture.
  const Ran ran = night("13.1.1", {"--arch", "sm_80"});
  EXPECT_EQ(outcome(ran), "0: still not-tried") << ran.err;
  EXPECT_EQ(ran.json()["findings"].at(1)["detail"], "it needs the gpu target");
}

TEST_F(NightAfterNight, AKillAtAnyPointLosesNothing) {
  const ScopedVariable features("FAKE_NVRTC_FEATURES", "no pairs");
  auto expect_whole = [](const Ran& ran) {
    const Json json = ran.json();
    ASSERT_EQ(json["findings"].size(), 1) << ran.err;
    EXPECT_EQ(std::tuple(json["night"], json["programs"], json["findings"][0]["count"]),
              std::tuple(1, 2, json["failures"]));
    EXPECT_EQ(json["findings"][0]["history"], "new");
  };
  // Each run is killed when this file appears, and so one step later than the run before.
  for (const char* step : {"history.db", "nights/0001/campaign.db", "nights/0001/crashes/*/finding.json",
                           "corpus/failed-*", "crashes/*/finding.json", "corpus/.partial-*/tested"}) {
    SCOPED_TRACE(step);
    Background running(night_command("13.0.1", {}));
    while (matching_paths(at("h"), step).empty() && is_running(running.pid()))
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ::kill(running.pid(), SIGKILL);
    const Ran killed = running.wait();
    // On a busy machine the kill may come after the verdict.
    if (!killed.out.empty()) return expect_whole(killed);
    EXPECT_EQ(junit_counts(at("junit.xml")), "1 tests, 0 failed, 1 errors, 0 skipped");
  }
  const Ran last = night("13.0.1");
  expect_whole(last);
  EXPECT_EQ(last.status, kExitBug);
  EXPECT_THAT(matching_paths(at("h"), "{crashes,corpus}/.partial-*"), IsEmpty());
  EXPECT_EQ(outcome(night("13.0.1")), "0: still");
}

TEST_F(NightAfterNight, ANightThatCannotBeResumedHandsItsNewsToTheNext) {
  Background running(night_command("13.0.1", {"--count", "1000000", "--batch", "1", "--jobs", "1"}));
  ASSERT_TRUE(eventually([&] { return contains(running.errors(), "new bug compiler-crash"); }));
  EXPECT_THAT(night("13.0.1").err, HasSubstr("another warpsmith is running"));
  const Json meanwhile = status();
  EXPECT_EQ(meanwhile["running"], true);
  EXPECT_EQ(meanwhile["findings"].at(0)["history"], "new");
  ::kill(running.pid(), SIGKILL);
  running.wait();
  const Ran next = night("13.1.1", {"--count", "0"});
  EXPECT_EQ(outcome(next), "1: new") << next.err;
  EXPECT_EQ(next.json()["nights"][0]["state"], "cut");
  EXPECT_EQ(next.json()["findings"][0]["first_bad"]["night"], 1);
}

TEST_F(NightAfterNight, TheCorpusIsHandedOnMinimizedAndOldCampaignsGo) {
  const ScopedVariable features("FAKE_NVRTC_FEATURES", "no pairs");
  const Json first = night("13.0.1", {"--count", "30"}).json();
  const std::string failed = fmt::format("failed-{}.wsp", first["findings"].at(0)["id"].get<std::string>());
  const std::vector<fs::path> kept = corpus_files(at("h"));
  EXPECT_THAT(kept, Contains(at("h/corpus") / failed));
  EXPECT_GT(kept.size(), 1);
  EXPECT_LT(kept.size() - 1, first["corpus_programs"]);

  ASSERT_EQ(outcome(night("14.0.1", {"--seed", "5000", "--count", "30"})), "0: fixed");
  for (const fs::path& file : kept) EXPECT_TRUE(fs::exists(at("h/nights/0002/corpus") / file.filename())) << file;
  const Json sources = status()["sources"];
  EXPECT_EQ(std::ranges::find(sources, "corpus", [](const Json& one) { return one["name"]; })->at("programs"),
            kept.size() + 1);

  for (size_t i = 0; i < kCampaignsKept; ++i) night("14.0.1", {"--count", "0"});
  EXPECT_EQ(matching_paths(at("h/nights"), "*").size(), kCampaignsKept);
  EXPECT_EQ(status()["nights"].size(), kCampaignsKept + 2);
  EXPECT_EQ(status()["findings"].at(0)["count"], first["findings"][0]["count"]);
}

TEST_F(NightAfterNight, CampaignsJoinAsOneNightAndOnlyOnce) {
  u64 count = 0;
  for (const char* seed : {"1", "1000"})
    count += run(command({"--count", "2", "--corpus", crashing_corpus(), "--seed", seed}, seed))
                 .json()["findings"]
                 .at(0)["count"]
                 .get<u64>();
  for (int turn = 0; turn < 2; ++turn) {
    const Ran joined = warpsmith({"merge", at("1"), at("1000"), "--history", at("h"), "--json"});
    ASSERT_EQ(outcome(joined), "0: new") << joined.err;
    EXPECT_EQ(joined.json()["findings"][0]["count"], count);
    EXPECT_EQ(joined.json()["nights"].size(), 1);
    EXPECT_EQ(joined.json()["programs"], 4);
  }
  EXPECT_EQ(outcome(night("13.1.1")), "0: still");

  // A released campaign is older than both, and its bugs need a GPU.
  ASSERT_EQ(run({"tar", "-xf", fixture("release-0.1/campaign.tar.xz"), "-C", at("")}).status, 0);
  const fs::path released = matching_paths(at(""), "[a-z]*/campaign.db").at(0).parent_path();
  const size_t bugs = warpsmith({"status", released, "--json"}).json()["findings"].size();
  const Json all = warpsmith({"merge", released, "--history", at("h"), "--json"}).json();
  EXPECT_EQ(all["nights"].size(), 3);
  EXPECT_EQ(all["findings"].size(), bugs + 1);
}

TEST_F(NightAfterNight, AFolderThatHoldsSomethingElseIsRefused) {
  auto expect_refusal = [](const Ran& ran, const char* words) {
    EXPECT_EQ(ran.status, kExitUsage);
    EXPECT_THAT(ran.err, HasSubstr(words));
  };
  write_folder(at("h"), {{"corpus/mine.wsp", ""}});
  expect_refusal(night("13.0.1"), "is no history");
  fs::remove_all(at("h"));
  expect_refusal(night("13.0.1", {"--dir", at("d")}), "leave --dir out");
  ASSERT_EQ(run(command({"--count", "1"}, "h")).status, 0);
  expect_refusal(night("13.0.1"), "--history DIR");
  fs::remove_all(at("h"));
  night("13.0.1", {"--count", "0"});
  expect_refusal(run(command({"--count", "1"}, "h")), "is a history");
  EXPECT_FALSE(fs::exists(at("h/campaign.db")));

  Database(at("h/history.db"), Database::Access::Write).query("PRAGMA user_version = 99");
  expect_refusal(night("13.0.1"), "history format 99");
  write_file(at("h/history.db"), "not a database, whatever its name says");
  expect_refusal(warpsmith({"status", at("h")}), "damaged");
}

TEST_F(NightAfterNight, TheFirstFormatOpensAndItsPageFitsEachScreen) {
  write_folder(at("h"), {{"history.db", read_file(fixture("formats/history-1.db"))}});
  const std::string id = Ledger::for_reading(at("h")).read().bugs.begin()->first;
  Bug bug = load_bug(fixture("formats/finding-1"));
  bug.title = "<img src=x> & `a|b`";
  save_bug(at("h/crashes") / id, bug, {});
  EXPECT_EQ(status()["findings"].at(0)["history"], "back");
  EXPECT_EQ(status()["findings"].at(0)["builds"], Json({"shows", "gone", "shows"}));

  ASSERT_EQ(warpsmith({"report", at("h")}).status, 0);
  const auto chromium = find_program("chromium");
  if (!chromium) GTEST_SKIP() << "chromium is not installed";
  Browser browser(*chromium);
  browser.open(at("h/report.html"));
  EXPECT_EQ(browser.ask("document.querySelector('h1').textContent"), "1 back in night 3");
  EXPECT_EQ(browser.ask("document.querySelector('.across a').textContent"), "<img src=x> & a|b");
  EXPECT_EQ(browser.ask("[...document.querySelectorAll('.strip i')].map(e => e.className).join()"), "shows,gone,shows");
  EXPECT_THAT(browser.ask("[...document.links].map(a => a.hash).filter(h => !document.getElementById(h.slice(1)))"),
              IsEmpty());
  for (const unsigned width : {360U, 870U, 1280U}) {
    browser.resize(width, 640);
    EXPECT_EQ(browser.ask("document.documentElement.scrollWidth - document.documentElement.clientWidth"), 0) << width;
  }
}

/// One letter a night. Presences: x shows, - gone, . not tried. States: d done, c cut, j joined.
std::string trend_after(std::string_view presences, std::string_view states, bool given_as_known = false) {
  BugRecord bug{given_as_known};
  std::vector<NightRecord> nights;
  for (size_t i = 0; i < presences.size(); ++i) {
    bug.nights.push_back(static_cast<Presence>(std::string_view(".x-").find(presences[i])));
    nights.push_back({.state = static_cast<NightRecord::State>(std::string_view("ocdj").find(states[i]))});
  }
  const Course course = course_of(bug, nights);
  return fmt::format("{}{}", name_of(course.trend), course.changed ? "!" : "");
}

TEST(CourseOfABug, NightsThatDidNotTryItOrToldNobodyChangeNothing) {
  EXPECT_EQ(trend_after("x-..x", "ddddd"), "back!");
  EXPECT_EQ(trend_after("x..x", "dddd"), "still");
  EXPECT_EQ(trend_after("x-.", "ddd"), "not-tried");
  EXPECT_EQ(trend_after("x--", "ddd"), "fixed");
  EXPECT_EQ(trend_after("x--", "dcd"), "fixed!");
  EXPECT_EQ(trend_after("x-x.", "ddcd"), "back!");
  EXPECT_EQ(trend_after("x.x", "cjd"), "new!");
  EXPECT_EQ(trend_after("xx", "jd"), "still");
  EXPECT_EQ(trend_after(".x", "dd", true), "still");
  EXPECT_EQ(trend_after("x-x", "ddd", true), "back!");
}

}  // namespace
}  // namespace warpsmith::test
