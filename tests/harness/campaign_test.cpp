// Whole campaigns, through the real program.
#include <csignal>

#include "generator/cuda/program/text.hpp"
#include "harness/model/bug.hpp"
#include "tests/support/campaigns.hpp"

namespace warpsmith::test {
namespace {

using Campaign = FakeCampaign;

TEST_F(Campaign, ManyFailuresBecomeOneReducedBug) {
  const Ran ran = run(command({"--count", "150", "--fail-on-new"}));
  EXPECT_EQ(ran.status, 1) << ran.err;
  const Json result = ran.json();
  EXPECT_EQ(result["target"], "compile");
  EXPECT_EQ(result["programs"], 150);
  EXPECT_EQ(result["invalid_programs"], 0);
  EXPECT_GT(result["programs_per_second"], 0);
  ASSERT_EQ(result["findings"].size(), 1);
  EXPECT_GT(result["failures"], 5);
  EXPECT_EQ(result["findings"][0]["count"], result["failures"]);

  const Bug bug = load_bug(result["findings"][0]["path"]);
  EXPECT_EQ(bug.tally.count, result["failures"]);
  EXPECT_LE(bug.report.reduction.to_statements, 2);
  EXPECT_THAT(bug.signature.triggers, ElementsAre(Trigger("brev")));
  EXPECT_TRUE(bug.samples.contains("repeat4.wsp"));
  EXPECT_FALSE(bug.samples.contains("repeat5.wsp"));
  EXPECT_THAT(text_of(bug.report.verification), testing::StartsWith("verified"));
}

TEST_F(Campaign, CrashesWithOneMessageThatComeTogetherAreReducedOnce) {
  const Json result = run(command({"--count", "150", "--jobs", "6", "--triage-share", "100"})).json();
  EXPECT_GT(result["failures"], 5);
  EXPECT_FALSE(load_bug(result["findings"].at(0)["path"]).samples.contains("reduced1.wsp"));
}

TEST_F(Campaign, SteersAwayFromABugThatKeepsComingBack) {
  const int early = run(command({"--count", "150"})).json()["failures"];
  const int late = run(command({"--count", "450"})).json()["failures"].get<int>() - early;
  const Ran all = warpsmith({"generate", "--seed", "151", "--count", "300", "--profile", "integer", "--json"});
  const auto unsteered = std::ranges::count_if(
      all.json()["generated"], [](const Json& p) { return contains(p["text"].get<std::string>(), "__brev("); });
  EXPECT_GT(late, 0) << "a share of programs must stay exposed";
  EXPECT_LT(2 * late, unsteered);
}

TEST_F(Campaign, KnownBugsDoNotStandOut) {
  ASSERT_EQ(run(command({"--count", "40", "--fail-on-new"}, "first")).status, 1);
  const Ran again = run(command({"--count", "40", "--fail-on-new", "--known", folder_.path() / "first"}, "second"));
  EXPECT_EQ(again.status, 0) << again.err;
  EXPECT_EQ(again.json()["findings"][0]["known"], true);
  const ScopedVariable other("FAKE_NVRTC_PLAN", "FAKE_ICE=__brev(");
  EXPECT_EQ(run(command({"--count", "40", "--fail-on-new", "--known", folder_.path() / "first"}, "third")).status, 1);

  const Json groups = warpsmith({"group", folder_.path(), "--json"}).json()["findings"];
  ASSERT_EQ(groups.size(), 2);
  EXPECT_EQ(groups[0]["members"].size(), 2);
}

TEST_F(Campaign, ABugWhoseFolderLagsBehindCanBeGivenAsKnown) {
  const fs::path path = run(command({"--count", "40"})).json()["findings"][0]["path"];
  // As after a kill between the database's count and the folder's.
  write_file(path / "finding.json", replace_all(read_file(path / "finding.json"), "\"count\": ", "\"count\": 9"));
  EXPECT_EQ(run(command({"--count", "40", "--fail-on-new", "--known", path})).status, 0);
}

TEST_F(Campaign, CtrlCStopsWithASummaryAndTheNextRunGoesOn) {
  Background first(command({}));
  ASSERT_TRUE(eventually([&] { return contains(first.errors(), "new bug"); }));
  EXPECT_THAT(run(command({"--count", "1"})).err, HasSubstr("another warpsmith is running"));
  ::kill(first.pid(), SIGINT);
  const Ran stopped = first.wait();
  EXPECT_EQ(stopped.status, 0);
  EXPECT_THAT(stopped.err, HasSubstr("Stopped after"));
  EXPECT_THAT(stopped.err, Not(HasSubstr("\033")));

  const int total = stopped.json()["programs"].get<int>() + 100;
  const Json result = run(command({"--count", std::to_string(total)})).json();
  EXPECT_EQ(result["programs"], total);
  EXPECT_EQ(result["untriaged"], 0);
  EXPECT_EQ(result["findings"][0]["count"], result["failures"]);
}

TEST_F(Campaign, OnATerminalProgressIsOneLiveLine) {
  if (!find_program("script")) GTEST_SKIP() << "util-linux's script is not installed";
  const Ran ran = run(
      {"env", "TERM=xterm", "script", "--quiet", "--command", shell_command(command({"--count", "24"})), "/dev/null"});
  EXPECT_THAT(ran.out, HasSubstr("\r\033[K0s  "));
}

TEST_F(Campaign, ATimeLimitEndsIt) {
  const ScopedVariable no_bugs("FAKE_NVRTC_PLAN", "");
  EXPECT_EQ(run(command({"--time", "0.5s"})).json()["interrupted"], false);
}

TEST_F(Campaign, AnotherToolkitInTheSameFolderIsRefused) {
  ASSERT_EQ(run(command({"--count", "0"})).status, 0);
  const Ran ran = warpsmith(
      {"run", "--dir", folder_.path() / "c", "--target", "compile", "--toolkit", real_toolkit(), "--count", "1"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("has toolkit 13.0.1"));
}

TEST_F(Campaign, ReduceWorksOnAFindingsFolder) {
  const fs::path path = run(command({"--count", "24"})).json()["findings"][0]["path"];
  fs::copy(path / kOriginalFile, path / kProgramFile, fs::copy_options::overwrite_existing);
  write_file(path / "notes.txt", "mine");
  const Json reduced = warpsmith({"reduce", path, "--json"}).json();
  EXPECT_GT(reduced["statements_before"], 10);
  EXPECT_LE(reduced["statements_after"], 2);
  EXPECT_EQ(read_file(path / "notes.txt"), "mine");

  const ScopedVariable fixed("FAKE_NVRTC_PLAN", "");
  EXPECT_THAT(warpsmith({"reduce", path}).err, HasSubstr("does not show here"));
  EXPECT_EQ(warpsmith({"export", path, "--out", folder_.path() / "out", "--json"}).json()["verified"], false);
}

TEST_F(Campaign, ACompilerHangIsReduced) {
  const ScopedVariable hang("FAKE_NVRTC_PLAN", "FAKE_SPIN=__brev(");
  // Each candidate that still hangs takes a second, so the program is a short one.
  const TemporaryFolder corpus;
  write_file(corpus.path() / "brev.wsp",
             to_text(program_with("(local v0 u32) (body (set v0 (add (at g0 thread) 7:u32)) (if (gt v0 9:u32) (then "
                                  "(set v0 (brev v0)))) (set (at g1 thread) (xor v0 thread)))")));
  const Json result = run(command({"--corpus", corpus.path(), "--count", "1", "--compile-limit", "1s"})).json();
  ASSERT_EQ(result["findings"].size(), 1);
  EXPECT_EQ(result["findings"][0]["kind"], "compiler-hang");
  EXPECT_LE(load_bug(result["findings"][0]["path"]).report.reduction.to_statements, 2);
}

TEST(PlantedMiscompiles, AreEachFoundReducedGroupedApartAndExported) {
  const TemporaryFolder folder;
  const ScopedVariable real("REAL_CXX", build_prefix() / "bin/clang++");
  // Each step of a reduction is a build, so short programs save most of the time.
  const fs::path profile = folder.path() / "short.toml";
  write_file(profile, replace_all(read_file(fixture("planted.toml")), "statements = 24", "statements = 10"));
  // NVRTC has no part in this, so the fake one saves its time.
  const Ran ran = warpsmith({"run", "--dir", folder.path() / "night", "--target", "host", "--host-compiler",
                             fixture("../fakes/miscompile"), "--toolkit", fake("libnvrtc.so"), "--levels", "O0,O3",
                             "--profile", profile, "--seed", "621", "--count", "128", "--json"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  const Json result = ran.json();
  std::vector<std::string> causes;
  for (const Json& entry : result["findings"]) {
    const Bug bug = load_bug(entry["path"]);
    EXPECT_LE(bug.report.reduction.to_statements, 8) << bug.report.subject.source;
    EXPECT_FALSE(bug.report.suspect_reference);
    for (const char* cause : {"__brev((unsigned)__popc(", "__popc(__brev(", "continue;", "atomicAdd("}) {
      if (contains(bug.report.subject.source, cause)) causes.emplace_back(cause);
    }
    const fs::path out = folder.path() / "out" / bug.id;
    const Json exported = warpsmith({"export", entry["path"], "--out", out, "--json"}).json();
    EXPECT_EQ(exported["verified"], false) << "it cannot be without a GPU";
    EXPECT_THAT(read_file(out / "report.md"), HasSubstr(bug.report.subject.source));
    EXPECT_THAT(read_file(out / "repro.cu"), HasSubstr(bug.report.subject.source));
  }
  EXPECT_THAT(causes,
              testing::UnorderedElementsAre("__brev((unsigned)__popc(", "__popc(__brev(", "continue;", "atomicAdd("));
  EXPECT_EQ(result["findings"].size(), 4);
  EXPECT_GT(result["failures"], 8);
}

}  // namespace
}  // namespace warpsmith::test
