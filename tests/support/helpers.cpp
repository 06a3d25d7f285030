#include "tests/support/helpers.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "generator/cuda/program/text.hpp"

namespace warpsmith::test {

fs::path fixture(const std::string& name) { return fs::path(WARPSMITH_SOURCE_DIR) / "tests/fixtures" / name; }
fs::path fake(const std::string& name) { return program_folder() / "fakes" / name; }
std::string real_toolkit() { return build_prefix(); }

Program program_with(const std::string& kernel, const std::string& declarations, u32 blocks) {
  std::string values;
  for (int i = 0; i < 128; ++i) values += fmt::format(" {}", i);
  return parse_program(
      fmt::format("(warpsmith-program 1 (launch (grid {}) (block 64))\n(input g0 u32[128] (data{}))\n"
                  "(output g1 u32[128])\n{}\n(kernel {}))",
                  blocks, values, declarations, kernel));
}

Case case_with(const std::string& kernel, const std::string& declarations, u32 blocks) {
  return try_case(program_with(kernel, declarations, blocks)).value();
}

std::vector<u32> words_of(const std::string& bytes) {
  std::vector<u32> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), 4 * words.size());
  return words;
}

Platform platform_with(const Operation& op) {
  return {.arch = std::max(op.arch, 90U), .toolkit = std::max(op.toolkit, 1300U), .specific = op.specific};
}

Case marked_case(const std::string& marker) {
  const std::string words(128, '\x11');
  return {.source = "// " + marker +
                    "\nextern \"C\" __global__ void k(const unsigned* in, unsigned* out) { out[threadIdx.x] = "
                    "in[threadIdx.x]; }\n",
          .kernel = "k",
          .launches = {{.arguments = {{"in", words}, {"out", std::string(128, kPoison)}}}},
          .expected = {{{words, words}}}};
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  ::setenv(name, value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() { before_ ? ::setenv(name_, before_->c_str(), 1) : ::unsetenv(name_); }

Background::Background(const std::vector<std::string>& argv) {
  std::vector<char*> words;
  words.reserve(argv.size() + 1);
  for (const std::string& word : argv) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, (folder_.path() / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, (folder_.path() / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&pid_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + argv[0]);
}

Background::~Background() {
  if (pid_ != 0 && ::kill(pid_, SIGKILL) == 0) ::waitpid(pid_, nullptr, 0);
}

std::string Background::errors() const { return read_file(folder_.path() / "err"); }

Ran Background::wait() {
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_file(folder_.path() / "out"),
          errors()};
}

Ran run(const std::vector<std::string>& argv) { return Background(argv).wait(); }

std::vector<std::string> warpsmith_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program_folder() / "warpsmith");
  return arguments;
}

bool eventually(const std::function<bool()>& condition) {
  for (int i = 0; i < 12000 && !condition(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

bool is_running(pid_t pid) {
  std::string status;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), status);
  return !status.empty() && !contains(status, ") Z");
}

}  // namespace warpsmith::test
