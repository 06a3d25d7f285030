// What the tests share: programs from text, fake libraries, and running the real program.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "generator/core/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/nvrtc.hpp"
#include "harness/lab/lab.hpp"
#include "harness/support/errors.hpp"
#include "tests/support/cuda.hpp"

namespace warpsmith::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::ThrowsMessage;
using Json = nlohmann::json;

fs::path fixture(const std::string& name);
fs::path fake(const std::string& name);
/// The NVRTC of the build environment, whose version the tests know.
std::string real_toolkit();

/// A program of `blocks` x 64 threads. g0 is an input with the values 0, 1, ..., g1 an output, both u32[128].
/// `declarations` come after them.
Program program_with(const std::string& kernel, const std::string& declarations = "", u32 blocks = 1);
Case case_with(const std::string& kernel, const std::string& declarations = "", u32 blocks = 1);
std::vector<u32> words_of(const std::string& bytes);
/// A platform that has the row.
Platform platform_with(const Operation& op);

/// Copies 32 words, with `marker` in a comment for the fakes to see.
Case marked_case(const std::string& marker);

/// Sets an environment variable for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

struct Ran {
  int status = 0;  ///< 128 + the signal, if it died of one.
  std::string out;
  std::string err;
  [[nodiscard]] Json json() const { return Json::parse(out); }
};

/// A program that runs beside the test, outside any sandbox.
class Background {
 public:
  explicit Background(const std::vector<std::string>& argv);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string errors() const;
  Ran wait();

 private:
  TemporaryFolder folder_;
  pid_t pid_ = 0;
};

Ran run(const std::vector<std::string>& argv);
std::vector<std::string> warpsmith_command(std::vector<std::string> arguments);
inline Ran warpsmith(std::vector<std::string> arguments) { return run(warpsmith_command(std::move(arguments))); }

/// Polls for up to two minutes.
bool eventually(const std::function<bool()>& condition);
bool is_running(pid_t pid);

}  // namespace warpsmith::test
