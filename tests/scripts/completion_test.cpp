// Completion, in the real shells.
#include <fmt/format.h>

#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class Completion : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!find_program(GetParam())) GTEST_SKIP() << GetParam() << " is not installed, so its completion is not tested";
    make_folder(folder_.path() / "night");
    write_file(folder_.path() / "nightly.txt", "");
    write_file(folder_.path() / "kernel.cu", "");
  }

  /// The last word of each line after a press of the tab key.
  std::vector<std::string> completed(const std::vector<std::string>& lines) {
    const std::string& shell = GetParam();
    std::string keys = shell == "zsh" ? "bindkey -e; autoload compinit; compinit -u -D\n" : "";
    keys += shell == "fish"
                ? "warpsmith completion fish | source\n"
                : fmt::format("source <(warpsmith completion {0})\nlast() {{ echo \"${{@: -1}}\" >>out; }}\n", shell);
    for (const std::string& line : lines) {
      // fish can be asked without a terminal. In the others, Ctrl-A goes to the start of the line.
      keys += shell == "fish" ? fmt::format("complete --do-complete 'warpsmith {}' | cut -f1 >>out\n", line)
                              : fmt::format("warpsmith {}\t\001last \n", line);
    }
    write_file(folder_.path() / "typed", keys + "exit\n");
    const std::string start = shell == "fish" ? "fish typed" : (shell == "zsh" ? "zsh -f -i" : "bash --norc -i");
    const Ran ran = run({"env", "-C", folder_.path(), "HOME=" + folder_.path().string(), "TERM=xterm", "SHELL=/bin/sh",
                         "PATH=" + program_folder().string() + ":" + environment("PATH"), "sh", "-c",
                         "timeout 120 script --quiet --command \"$0\" /dev/null <typed", start});
    EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
    return split(read_file(folder_.path() / "out"), '\n');
  }

  TemporaryFolder folder_;
};

TEST_P(Completion, KnowsCommandsOptionsChoicesAndPaths) {
  EXPECT_THAT(completed({"expo", "toolkits li", "compl", "run --json --fail", "export x --format j",
                         "export --format=nv", "run --levels O0,fc-ma", "run --profile atom", "run --target g",
                         "run --target a", "check --json ker", "run --dir nig"}),
              ElementsAre("export", "list", "completion", "--fail-on-new", "jira", "--format=nvidia", "O0,fc-max",
                          "atomics", "gpu", "auto", "kernel.cu", testing::AnyOf("night/", "night")));
}

INSTANTIATE_TEST_SUITE_P(Shell, Completion, testing::Values("bash", "zsh", "fish"),
                         [](const auto& shell) { return shell.param; });

TEST(CompletionCommand, NeedsAShellThatItKnows) {
  EXPECT_EQ(warpsmith({"completion"}).status, 2);
  EXPECT_THAT(warpsmith({"completion", "csh"}).err, HasSubstr("bash,zsh,fish"));
}

}  // namespace
}  // namespace warpsmith::test
