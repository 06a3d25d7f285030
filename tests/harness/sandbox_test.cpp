#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class SandboxTest : public testing::Test {
 protected:
  Command command(std::vector<std::string> arguments, Limits limits = {}) {
    arguments.insert(arguments.begin(), fake("misbehave"));
    return {.arguments = tool(arguments), .limits = limits, .scratch = scratch_.path()};
  }
  Exit attempt(std::vector<std::string> arguments, Limits limits = {}) {
    return sandbox_.run(command(std::move(arguments), limits));
  }
  bool lacks(const char* protection) {
    return std::ranges::any_of(sandbox_.gaps(), [&](const std::string& gap) { return contains(gap, protection); });
  }

  Sandbox sandbox_;
  TemporaryFolder scratch_;
  TemporaryFolder outside_;
};

TEST_F(SandboxTest, LimitsTheClock) { EXPECT_EQ(attempt({"sleep"}, {.seconds = 0.2}).ending, Ending::TimeLimit); }
TEST_F(SandboxTest, LimitsCpuTime) { EXPECT_EQ(attempt({"spin"}, {.cpu_seconds = 1}).ending, Ending::CpuLimit); }
TEST_F(SandboxTest, LimitsMemory) {
  EXPECT_EQ(attempt({"hoard"}, {.memory = size_t{64} << 20}).ending, Ending::MemoryLimit);
}
TEST_F(SandboxTest, LimitsOutput) { EXPECT_EQ(attempt({"flood"}, {.output = 1 << 20}).ending, Ending::OutputLimit); }
TEST_F(SandboxTest, LimitsFileSize) { EXPECT_EQ(attempt({"huge-file"}).ending, Ending::OutputLimit); }

TEST_F(SandboxTest, DumpsNoCore) {
  EXPECT_EQ(attempt({"core"}).code, 1);
  EXPECT_EQ(attempt({"crash"}).describe(), "was killed by SIGSEGV");
  EXPECT_TRUE(fs::is_empty(scratch_.path()));
}

TEST_F(SandboxTest, TellsAStatusFromASignal) { EXPECT_EQ(attempt({"exit-11"}).describe(), "exited with status 11"); }

TEST_F(SandboxTest, HasNoNetwork) {
  if (lacks("seccomp")) GTEST_SKIP() << "this kernel has no seccomp";
  EXPECT_EQ(run({fake("misbehave"), "socket"}).status, 0);
  EXPECT_EQ(attempt({"socket"}).code, 1);
}

TEST_F(SandboxTest, WritesOnlyToScratch) {
  if (lacks("Landlock")) GTEST_SKIP() << "this kernel has no Landlock";
  write_file(outside_.path() / "precious", "text");
  EXPECT_TRUE(attempt({"write", scratch_.path() / "new"}).ok());
  EXPECT_EQ(attempt({"write", outside_.path() / "new"}).code, 1);
  EXPECT_EQ(attempt({"write", outside_.path() / "precious"}).code, 1);
  EXPECT_EQ(attempt({"remove", outside_.path() / "precious"}).code, 1);
}

TEST_F(SandboxTest, SealsTheCompiler) {
  if (lacks("Landlock") || lacks("seccomp")) GTEST_SKIP() << "this kernel lacks a protection";
  const ScopedVariable target("FAKE_NVRTC_ESCAPE", outside_.path() / "new");
  const Build build = nvrtc().build(sandbox_, nvrtc().choose(sandbox_, fake("libnvrtc.so")),
                                    {.sources = {"FAKE_ESCAPE"}, .level = nvrtc().main_level(), .arch = {90}});
  EXPECT_EQ(build.outcome.log, "error: escaped by nothing else");
}

TEST_F(SandboxTest, SaysWhatAKernelLacksAndGoesOn) {
  const Ran ran = run({fake("misbehave"), "old-kernel", program_folder() / "warpsmith", "run", "--count", "1",
                       "--target", "compile", "--toolkit", fake("libnvrtc.so"), "--dir", scratch_.path()});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("no Landlock"));
}

TEST_F(SandboxTest, KillsGrandchildren) {
  pid_t grandchild = 0;
  {
    Process process(sandbox_, command({"grandchild"}));
    ASSERT_TRUE(process.await([](std::string_view output) { return contains(output, "\n"); }));
    grandchild = std::stoi(process.output());
    EXPECT_TRUE(is_running(grandchild));
  }
  EXPECT_TRUE(eventually([&] { return !is_running(grandchild); }));
}

TEST_F(SandboxTest, ChildrenDieWithTheParent) {
  write_file(outside_.path() / "k.cu", marked_case("FAKE_SPIN").source);
  Background parent(warpsmith_command({"check", outside_.path() / "k.cu", "--target", "compile", "--levels", "O3",
                                       "--toolkit", fake("libnvrtc.so"), "--compile-limit", "10m"}));
  // The compiler that spins is the one child that is still there a little later.
  pid_t child = 0;
  ASSERT_TRUE(eventually([&] {
    for (const auto& task : fs::directory_iterator(fmt::format("/proc/{}/task", parent.pid()))) {
      if (!is_running(child)) std::ifstream(task.path() / "children") >> child;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    return is_running(child);
  }));
  ::kill(parent.pid(), SIGKILL);
  EXPECT_TRUE(eventually([&] { return !is_running(child); }));
}

TEST_F(SandboxTest, CancellingEndsAWait) {
  const std::jthread canceller([&] { sandbox_.cancel(); });
  EXPECT_THROW(attempt({"sleep"}), Cancelled);
}

TEST_F(SandboxTest, SpawnsFromManyThreadsAndLeaksNoDescriptor) {
  auto descriptors = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  const std::string input(300000, 'x');
  sandbox_.run({.arguments = tool({"cat"})});
  const auto before = descriptors();
  parallel_for(100, 16, [&](size_t) { EXPECT_EQ(sandbox_.run({.arguments = tool({"cat"})}, input).output, input); });
  EXPECT_EQ(descriptors(), before);
}

}  // namespace
}  // namespace warpsmith::test
