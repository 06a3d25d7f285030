// Trouble of the machine is never a verdict.
#include <sys/wait.h>
#include <unistd.h>

#include "generator/cuda/program/text.hpp"
#include "harness/campaign/folder.hpp"
#include "tests/support/campaigns.hpp"

namespace warpsmith::test {
namespace {

class MachineTrouble : public FakeCampaign {
 protected:
  /// "$@" in the script is the command.
  static Ran under(const std::string& script, std::vector<std::string> argv) {
    argv.insert(argv.begin(), {"bash", "-c", script, "bash"});
    return run(argv);
  }
};

TEST_F(MachineTrouble, AFailureThatIsNotTriagedIsNoPass) {
  ASSERT_EQ(run(command({"--count", "0"})).status, 0);
  open_for_writing(at("c")).query(
      "INSERT INTO failures (run, number, kind, level, detail, focus, unit) VALUES (1, 1, 'compiler-crash', 'O3', "
      "'SIGSEGV', 0, ?)",
      {to_text(program_with("(body (set (at g1 thread) (brev thread)))"))});
  {
    const ScopedVariable killed("FAKE_NVRTC_PLAN", "FAKE_KILLED=__brev(");
    const Ran ran = run(command({"--count", "0", "--fail-on-new"}));
    EXPECT_EQ(ran.status, 3) << ran.err;
    EXPECT_EQ(ran.json()["untriaged"], 1);
  }
  EXPECT_EQ(run(command({"--count", "0", "--fail-on-new"})).json()["untriaged"], 0);
}

TEST_F(MachineTrouble, ABugThatNoSanitizerCouldClearIsNoPassAndAResumeClearsIt) {
  Sandbox sandbox;
  const ScopedVariable no_crash("FAKE_NVRTC_PLAN", "");
  const ScopedVariable real("FAKE_NVRTC_REAL", nvrtc().choose(sandbox, real_toolkit()).path);
  // All levels then agree against the reference.
  const ScopedVariable plant("FAKE_NVRTC_PLANT_ALWAYS", "12345=54321");
  make_folder(at("start"));
  write_file(at("start/one.wsp"), to_text(program_with("(body (set (at g1 thread) 12345:u32))")));
  const std::vector<std::string> campaign =
      warpsmith_command({"run", "--dir", at("c"), "--target", "ptx", "--toolkit", fake("libnvrtc.so"), "--levels", "O3",
                         "--corpus", at("start"), "--count", "1", "--fail-on-new", "--json",
                         // It keeps clang from vouching for the reference.
                         "--flag=-D__nvvm_read_ptx_sreg_tid_x=nothing"});
  const Ran limited = under("ulimit -v 16000000; exec \"$@\"", campaign);
  EXPECT_EQ(limited.status, 3) << limited.err;
  EXPECT_EQ(limited.json()["findings"].at(0)["suspect_reference"], true);
  const Ran resumed = run(campaign);
  EXPECT_EQ(resumed.status, 1) << resumed.err;
  EXPECT_EQ(resumed.json()["findings"].at(0)["suspect_reference"], false);
}

TEST_F(MachineTrouble, TimeInWhichItIsStoppedCountsAgainstNoChild) {
  // The child stops its parent for longer than its limit, and ends a moment after that.
  const pid_t parent = ::fork();
  if (parent == 0) {
    Sandbox sandbox;
    const Exit exit = sandbox.run(
        {.arguments = tool({"sh", "-c", "kill -STOP $PPID; sleep 5; kill -CONT $PPID; sleep 0.2"}, Reach::Everything),
         .limits = {.seconds = 4}});
    ::_exit(exit.ok() ? 0 : 1);
  }
  int status = -1;
  ::waitpid(parent, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(MachineTrouble, AFullDiskBehindStandardOutputIsStatus3) {
  ASSERT_EQ(run(command({"--count", "40"})).status, 0);
  for (const auto& arguments : std::vector<std::vector<std::string>>{
           {"generate", "--seed", "1"}, {"status", at("c"), "--json"}, {"catalogue", "table", at("c/crashes")}}) {
    const Ran ran = under("exec \"$@\" >/dev/full", warpsmith_command(arguments));
    EXPECT_EQ(ran.status, 3) << arguments[0];
    EXPECT_THAT(ran.err, HasSubstr("No space left"));
  }
}

TEST_F(MachineTrouble, ItDoesNotSayThatNvrtcIsMissingWhenItIsThere) {
  const auto campaign =
      warpsmith_command({"run", "--dir", at("c"), "--target", "compile", "--levels", "O0", "--count", "1"});
  EXPECT_EQ(under("exec \"$@\" <&-", campaign).status, 0);
  // No child can be started, as under `ulimit -u`, which does not hold for root.
  const Ran ran = under("ulimit -n 9; exec \"$@\"", campaign);
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("Too many open files"), Not(HasSubstr("not installed"))));
}

TEST_F(MachineTrouble, TheDatabaseNeedsNoSharedMemory) {
  make_folder(at("old"));
  fs::copy(fixture("formats/campaign-1.db"), at("old/campaign.db"));
  auto mode = [](const fs::path& folder) { return open_for_reading(folder).query("PRAGMA journal_mode")[0].text(0); };
  ASSERT_EQ(mode(at("old")), "wal");
  open_for_writing(at("old"));
  EXPECT_EQ(mode(at("old")), "delete");
  ASSERT_EQ(run(command({"--count", "4"})).status, 0);
  EXPECT_EQ(mode(at("c")), "delete");
}

TEST_F(MachineTrouble, AFileInUtf16IsRefusedAsSuch) {
  for (const auto& [name, text] : {std::pair<std::string, std::string>{"p.toml", "statements = 5\n"},
                                   {"p.wsp", to_text(program_with("(body)"))}}) {
    for (const char* mark : {"\xff\xfe", ""}) {
      std::string wide = mark;
      for (const char c : text) wide += {c, '\0'};
      write_file(at(name), wide);
      const Ran ran = name == "p.toml" ? warpsmith({"generate", "--seed", "1", "--profile", at(name)})
                                       : warpsmith({"check", at(name)});
      EXPECT_EQ(ran.status, 2);
      EXPECT_THAT(ran.err, HasSubstr("is not UTF-8"));
    }
  }
}

}  // namespace
}  // namespace warpsmith::test
