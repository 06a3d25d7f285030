// Status 0 at a gate means that what was asked for was run and compared.
#include <csignal>

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "tests/support/campaigns.hpp"

namespace warpsmith::test {
namespace {

class Gates : public FakeCampaign {
 protected:
  /// A campaign in which nothing fails.
  Ran quiet_run(std::vector<std::string> more) {
    const ScopedVariable plan("FAKE_NVRTC_PLAN", "");
    more.emplace_back("--fail-on-new");
    return run(command(more));
  }

  static void expect_no_pass(const Ran& ran, const std::string& why) {
    EXPECT_EQ(ran.status, kExitMachine) << ran.err;
    EXPECT_THAT(ran.err, HasSubstr(why));
  }
};

TEST_F(Gates, WithNoGpuNoneOfThemPassesUnlessTheEmulatorIsChosen) {
  const ScopedVariable no_driver("WARPSMITH_DRIVER", "/no/driver");
  make_folder(at("corpus"));
  write_file(at("corpus/p.wsp"), to_text(program_with("(body (set (at g1 thread) thread))")));
  const std::string bug = fixture("known-bugs/mulhi_borrow");
  for (std::vector<std::string> words : std::vector<std::vector<std::string>>{
           {"check", bug + ".cu", "--input", bug + ".in", "--expect", bug + ".expect", "--toolkit", real_toolkit()},
           {"compare", at("corpus"), "--fail-on-regressed", "--from", real_toolkit(), "--to", real_toolkit()},
           {"corpus", "replay", at("corpus"), "--toolkit", real_toolkit()},
           {"run", "--dir", at("night"), "--count", "2", "--seed", "1", "--fail-on-new", "--toolkit",
            real_toolkit()}}) {
    words.insert(words.end(), {"--levels", "O3"});
    expect_no_pass(warpsmith(words), "`--target ptx` accepts the emulator");
    words.insert(words.end(), {"--target", "ptx"});
    EXPECT_EQ(warpsmith(words).status, 0) << words[0];
  }
}

TEST_F(Gates, ARunThatIsStoppedShortIsNoPass) {
  const ScopedVariable plan("FAKE_NVRTC_PLAN", "");
  Background running(command({"--count", "1000000", "--fail-on-new"}));
  ASSERT_TRUE(eventually([&] { return warpsmith({"status", at("c")}).status == 0; }));
  ::kill(running.pid(), SIGTERM);
  expect_no_pass(running.wait(), "before its --count");
}

TEST_F(Gates, ACorpusOfWhichEveryFileIsSkippedIsNoPass) {
  make_folder(at("corpus"));
  write_file(at("corpus/p.wsp"), "(warpsmith-program");
  expect_no_pass(quiet_run({"--count", "4", "--corpus", at("corpus")}), "has no program that can be tested");
  EXPECT_EQ(quiet_run({"--count", "4"}).status, 0);
}

TEST_F(Gates, ARunThatTestsNothingIsNoPass) { expect_no_pass(quiet_run({"--count", "0"}), "no program was tested"); }

TEST_F(Gates, FindingsBesideAnEmptyDatabaseAreTakenUpAgain) {
  const Json before = run(command({"--count", "60"})).json()["findings"];
  ASSERT_EQ(before.size(), 1);
  write_file(at("c/campaign.db"), "");
  for (int turn = 0; turn < 2; ++turn) {
    const Ran ran = quiet_run({"--count", "4"});
    EXPECT_EQ(ran.status, kExitBug) << ran.err;
    EXPECT_EQ(ran.json()["findings"], before);
  }
}

TEST_F(Gates, ASuspectFindingIsNoPassUntilItIsMarked) {
  const fs::path folder = run(command({"--count", "60"})).json()["findings"][0]["path"];
  Bug bug = load_bug(folder);
  bug.report.suspect_reference = true;
  save_bug(folder, bug, {});
  expect_no_pass(quiet_run({"--count", "4"}), "is suspect-reference");
  ASSERT_EQ(warpsmith({"mark", folder, "--as", "not-a-bug"}).status, 0);
  EXPECT_EQ(quiet_run({"--count", "4"}).status, 0);
}

TEST_F(Gates, AComparisonOfNothingIsNoPass) {
  const fs::path needs_gpu = fs::path(WARPSMITH_SOURCE_DIR) / "crashes/wrong-output-packed-add2-5b63a6";
  expect_no_pass(warpsmith({"compare", needs_gpu, "--target", "ptx", "--from", real_toolkit(), "--to", real_toolkit()}),
                 "nothing could be tried");
}

TEST_F(Gates, ACampaignRefusesMpsUnlessItIsAllowed) {
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
  const ScopedVariable mps("FAKE_DRIVER_MPS", "1");
  std::vector<std::string> words{"run", "--dir", at("c"), "--count", "0", "--toolkit", fake("libnvrtc.so")};
  expect_no_pass(warpsmith(words), "--allow-mps");
  EXPECT_FALSE(fs::exists(at("c")));
  words.emplace_back("--allow-mps");
  EXPECT_EQ(warpsmith(words).status, 0);
}

TEST_F(Gates, ACrashWithAKnownMessageAndAnotherTriggerIsNew) {
  ASSERT_EQ(run(command({"--count", "60"}, "first")).json()["findings"].size(), 1);
  const ScopedVariable plan("FAKE_NVRTC_PLAN", "FAKE_ASSERT=__popc(");
  const Ran ran = run(command({"--count", "60", "--known", at("first"), "--fail-on-new"}));
  EXPECT_EQ(ran.status, kExitBug) << ran.err;
  EXPECT_THAT(ran.json()["findings"][0]["id"].get<std::string>(), HasSubstr("popc"));
}

TEST_F(Gates, LibFuzzerSavesWhatItCountsAsKnownAndStopsAtAnotherCause) {
  ASSERT_EQ(run(command({"--count", "60"}, "first")).json()["findings"].size(), 1);
  auto replay = [&](const char* operation) {
    write_file(
        at("input"),
        to_text(program_with(fmt::format("(body (set (at g1 thread) (cast u32 ({} (at g0 thread)))))", operation))));
    return run({program_folder() / "warpsmith-libfuzzer", "--target=compile",
                "--toolkit=" + fake("libnvrtc.so").string(), "--known=" + at("first").string(),
                "-artifact_prefix=" + at("").string(), at("input")});
  };
  EXPECT_EQ(replay("brev").status, 0);
  EXPECT_EQ(matching_paths(at(""), "known-*.wsp").size(), 1);
  const ScopedVariable plan("FAKE_NVRTC_PLAN", "FAKE_ASSERT=__popc(");
  EXPECT_THAT(replay("popc").err, HasSubstr("makes a finding of it"));
}

}  // namespace
}  // namespace warpsmith::test
