// What a command that CI relies on has found, as JUnit and as a summary in Markdown.
#pragma once

#include "harness/cli/arguments.hpp"

namespace warpsmith::cli {

struct GateCase {
  enum class Result : u8 { Failed, Passed, Skipped };

  std::string name;  ///< The same in every run, so that CI can follow it.
  Result result = Result::Passed;
  std::string word{};  ///< The command's own, such as "back" or "regressed".
  std::string title{};
  std::string detail{};
};

struct Gate {
  std::string subject{};  ///< What was tested with what, in a line.
  std::string summary{};
  std::vector<GateCase> cases{};
};

struct GateFiles {
  std::string junit;
  std::string summary;

  void declare(Arguments& arguments);
};

/// Runs the command, which fills the gate in, and writes the files even if it throws. Until then they say that the
/// command has not finished, so that no earlier result can stand in for one that was killed.
int run_gate(const GateFiles& files, const std::string& command, const std::function<int(Gate&)>& work);

}  // namespace warpsmith::cli
