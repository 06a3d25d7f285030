// What CI and a terminal get: JUnit, summaries, the account of what was tested, and messages.
#include <sys/stat.h>

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "tests/support/campaigns.hpp"
#include "tests/support/junit.hpp"

namespace warpsmith::test {
namespace {

class ForCi : public FakeCampaign {
 protected:
  Ran gated(std::vector<std::string> words) {
    words.insert(words.end(), {"--junit", at("out/junit.xml"), "--summary", at("out/summary.md")});
    return warpsmith(words);
  }
  std::string counts() { return junit_counts(at("out/junit.xml")); }
  std::string summary() { return read_file(at("out/summary.md")); }
  fs::path found() {
    return run(command({"--count", "1", "--corpus", crashing_corpus()}))
        .json()["findings"]
        .at(0)["path"]
        .get<std::string>();
  }
  fs::path version(const std::string& name) {
    make_folder(at(name));
    fs::copy(fake("libnvrtc.so"), at(name));
    return at(name);
  }
};

TEST_F(ForCi, EachGateWritesJunitAndASummaryInWhichTextStaysText) {
  const fs::path finding = found();
  Bug bug = load_bug(finding);
  bug.title = "<b> & \"]]>\" | [x](y) \x01\xef\xbf\xbf";
  save_bug(finding, bug, {});
  EXPECT_EQ(gated({"catalogue", "replay", at("c"), "--toolkit", fake("libnvrtc.so"), "--target", "compile",
                   "--fail-on-remaining"})
                .status,
            1);
  EXPECT_EQ(counts(), "2 tests, 1 failed, 0 errors, 0 skipped");
  EXPECT_THAT(xpath(at("out/junit.xml"), "//failure/@message"), HasSubstr("remains: <b> & \"]]>\" | [x](y)"));
  EXPECT_THAT(summary(), testing::StartsWith("## warpsmith catalogue replay: 1 failed\n"));
  EXPECT_THAT(summary(), HasSubstr(R"(| \<b\> \& "\]\]\>" \| \[x\](y))"));

  EXPECT_EQ(gated({"compare", at("c"), "--from", version("12.0.1"), "--to", fake("libnvrtc.so"), "--target", "compile"})
                .status,
            0);
  EXPECT_EQ(xpath(at("out/junit.xml"), "//testcase[failure/@type='regressed']/@name"), bug.id);

  write_folder(at("suite"), {{"bad.wsp", read_file(finding / kProgramFile)},
                             {"broken.wsp", "("},
                             {"good.wsp", to_text(program_with("(body (set (at g1 thread) thread))"))}});
  const std::vector<std::string> lab{"--toolkit", fake("libnvrtc.so"), "--target", "compile", "--levels", "O0,O3"};
  auto in_lab = [&](std::vector<std::string> words) {
    words.insert(words.end(), lab.begin(), lab.end());
    return gated(words).status;
  };
  EXPECT_EQ(in_lab({"corpus", "replay", at("suite")}), 1);
  EXPECT_EQ(counts(), "4 tests, 1 failed, 0 errors, 1 skipped");
  EXPECT_EQ(in_lab({"check", at("suite/bad.wsp")}), 1);
  EXPECT_EQ(counts(), "3 tests, 1 failed, 0 errors, 0 skipped");
  EXPECT_EQ(in_lab({"run", "--dir", at("c"), "--count", "1", "--fail-on-new"}), 1);
  EXPECT_THAT(summary(), HasSubstr("1 failure, 1 new bug\n"));
  EXPECT_EQ(counts(), "2 tests, 1 failed, 0 errors, 0 skipped");

  // With no verdict, nothing of the earlier run may stay.
  EXPECT_EQ(in_lab({"run", "--dir", at("empty"), "--count", "0", "--fail-on-new"}), 3);
  EXPECT_EQ(counts(), "1 tests, 0 failed, 1 errors, 0 skipped");
  EXPECT_THAT(summary(), testing::AllOf(HasSubstr(": no verdict"), HasSubstr("no program was tested")));
  EXPECT_EQ(warpsmith({"check", at("suite/bad.wsp"), "--junit", at("suite")}).status, 2);
}

TEST_F(ForCi, CompareShowsRecordedResultsAndTrustsNone) {
  const fs::path crashes = fs::path(WARPSMITH_SOURCE_DIR) / "crashes";
  make_folder(at("bugs"));
  for (const char* id : {"wrong-output-abs64-681418", "wrong-output-lop3-9dd0dc", "compiler-crash-lop3-00f203"})
    fs::copy(crashes / id, at("bugs") / id, fs::copy_options::recursive);

  std::vector<std::string> words{"compare",         at("bugs"), "--from",  version("13.0.1"),    "--to",
                                 version("13.4.1"), "--target", "compile", "--fail-on-regressed"};
  const Ran ran = warpsmith(words);
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.out, HasSubstr("regressed (recorded)  wrong-output-abs64-681418"));
  EXPECT_THAT(ran.out, HasSubstr("recorded for 2 of those not tried: 1 regressed, 0 remain, 1 fixed"));
  words.emplace_back("--json");
  const Json json = warpsmith(words).json();
  EXPECT_EQ(std::tuple(json["regressed"], json["not_tried"], json["recorded"]["regressed"]), std::tuple(0, 2, 1));
  EXPECT_EQ(std::pair(json["findings"][0]["result"], json["findings"][0]["recorded"]),
            std::pair(Json("not-tried"), Json("regressed")));
  words[5] = version("13.9.1");
  EXPECT_EQ(warpsmith(words).json()["recorded"]["regressed"], 0);
}

TEST_F(ForCi, TestingDoesNotWaitForTheReplayOfKnownBugs) {
  Bug bug = load_bug(found());
  save_bug(at("known/bug"), bug, {});
  // Reading this finding blocks until something is written to it.
  fs::remove(at("known/bug/log.txt"));
  ASSERT_EQ(::mkfifo(at("known/bug/log.txt").c_str(), 0600), 0);
  Background running(
      command({"--count", "1", "--corpus", crashing_corpus(), "--known", at("known"), "--fail-on-new"}, "d"));
  Json status;
  ASSERT_TRUE(eventually([&] {
    const Ran ran = warpsmith({"status", at("d"), "--json"});
    return ran.status == 0 && (status = ran.json())["programs"] == 1;
  }));
  EXPECT_GT(status["untriaged"], 0);
  EXPECT_THAT(status["findings"], IsEmpty());
  write_scratch_file(at("known/bug/log.txt"), bug.report.log);
  const Ran ran = running.wait();
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.json()["findings"].at(0)["known"], true);
}

TEST_F(ForCi, CoverageCountsWhatRanAndSaysWhyTheRestDidNot) {
  const ScopedVariable no_plan("FAKE_NVRTC_PLAN", "");
  write_folder(at("start"),
               {{"a.wsp", to_text(program_with("(body (set (at g1 thread) (brev (brev (at g0 thread)))))"))},
                {"b.wsp", to_text(program_with("(body (set (at g1 thread) (brev thread)))"))}});
  ASSERT_EQ(warpsmith({"run", "--dir", at("c"), "--count", "2", "--corpus", at("start"), "--toolkit", real_toolkit(),
                       "--target", "ptx", "--arch", "sm_80", "--levels", "O3", "--language", "cuda"})
                .status,
            0);
  ASSERT_EQ(run(command({"--count", "8", "--language", "ptx", "--profile", "mixed"}, "p")).status, 0);
  auto rows_of = [&](const char* campaign, const char* language, const char* of) {
    std::map<std::string, Json> rows;
    const Json json = warpsmith({"status", at(campaign), "--coverage", "--json"}).json();
    for (const Json& table : json["coverage"]) {
      for (const Json& row : table["language"] == language && table["of"] == of ? table["rows"] : Json::array())
        rows[row["name"]] = row;
    }
    return rows;
  };
  auto operations = rows_of("c", "cuda", "operations");
  EXPECT_EQ(operations["brev"]["ran"], 2);
  EXPECT_EQ(operations["popc"]["state"], "not-drawn");
  EXPECT_TRUE(std::ranges::any_of(operations, [](const auto& row) { return row.second["reason"] == "needs sm_90"; }));
  auto levels = rows_of("c", "cuda", "levels");
  EXPECT_EQ(levels["O3"]["ran"], 2);
  EXPECT_EQ(levels["O1"]["reason"], "is not among --levels");
  EXPECT_EQ(rows_of("c", "ptx", "operations")["add.u32"]["reason"], "needs --language ptx");
  const auto forms = rows_of("p", "ptx", "operations");
  EXPECT_TRUE(std::ranges::any_of(forms, [](const auto& row) { return row.second["state"] == "compiled"; }));
  EXPECT_TRUE(std::ranges::none_of(forms, [](const auto& row) { return row.second["state"] == "ran"; }));

  EXPECT_THAT(warpsmith({"status", at("c"), "--coverage"}).out, HasSubstr("brev 2"));
  ASSERT_EQ(warpsmith({"report", at("c")}).status, 0);
  EXPECT_THAT(read_file(at("c/report.html")), HasSubstr("did not run: needs sm_90"));
}

TEST_F(ForCi, ATerminalGetsABarAndColourUnlessNoColorIsSet) {
  const ScopedVariable no_plan("FAKE_NVRTC_PLAN", "");
  const auto script = find_program("script");
  if (!script) GTEST_SKIP() << "script is not installed";
  const ScopedVariable term("TERM", "xterm");
  auto on_terminal = [&](const char* no_color) {
    const ScopedVariable variable("NO_COLOR", no_color);
    return run({*script, "-qec", shell_command(command({"--count", "4", "--time", "1h"})), "/dev/null"}).out;
  };
  EXPECT_THAT(on_terminal(""), testing::ContainsRegex("\033\\[3[12]m\\[[-#]+\\] +[0-9]+%"));
  const std::string plain = on_terminal("1");
  EXPECT_THAT(plain, testing::ContainsRegex("\\[[-#]+\\] +[0-9]+%"));
  EXPECT_THAT(plain, Not(testing::ContainsRegex("\033\\[[0-9]+m")));
  EXPECT_THAT(run(command({"--count", "1"}, "logged")).err,
              testing::AllOf(Not(HasSubstr("\033")), HasSubstr(": 1 program (")));
}

TEST_F(ForCi, ASlipGetsASuggestion) {
  EXPECT_EQ(warpsmith({"stauts", "night"}).err,
            "warpsmith: there is no command \"stauts\"; did you mean `warpsmith status`?\n");
  EXPECT_THAT(warpsmith({"corpus", "minimise", "a", "b"}).err, HasSubstr("`warpsmith corpus minimize`?"));
  EXPECT_THAT(warpsmith({"run", "--histroy=h"}).err, HasSubstr("`warpsmith run --history`?"));
  EXPECT_THAT(warpsmith({"frobnicate"}).err, HasSubstr("see `warpsmith --help`"));
  EXPECT_THAT(warpsmith({"--json", "status", "night"}).err,
              testing::StartsWith("warpsmith: there is no option \"--json\""));
}

TEST_F(ForCi, ARefusalOfAUsersPtxKeepsItsNames) {
  write_file(at("k.ptx"),
             ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry k(.param .u64 a, .param .u64 b) {\n.reg "
             ".b32 %r1;\nadd.u32 %r1, %r1;\nret;\n}\n");
  const Ran ran = warpsmith({"check", at("k.ptx"), "--target", "ptx", "--levels", "O3", "--toolkit", real_toolkit()});
  EXPECT_THAT(ran.out, testing::AllOf(HasSubstr("'add'"), Not(HasSubstr("'_'"))));
}

TEST_F(ForCi, AFolderOfCampaignsIsACorpusAndMergeKeepsUntestedFiles) {
  const fs::path finding = fixture("formats/finding-1");
  ASSERT_EQ(run(command({"--count", "0"})).status, 0);
  fs::copy(finding / kProgramFile, at("c/corpus/untested.wsp"));
  ASSERT_EQ(warpsmith({"merge", at("c"), "--dir", at("all/merged")}).status, 0);
  EXPECT_EQ(read_file(at("all/merged/corpus/untested.wsp")), read_file(finding / kProgramFile));
  fs::copy(finding, at("all/finding"), fs::copy_options::recursive);
  const Ran ran = run(command({"--count", "1", "--corpus", at("all")}, "d"));
  EXPECT_THAT(ran.err, Not(HasSubstr("skipped")));
  EXPECT_THAT(corpus_files(at("all")),
              testing::IsSupersetOf({at("all/merged/corpus/untested.wsp"), at("all/finding") / kProgramFile}));
}

}  // namespace
}  // namespace warpsmith::test
