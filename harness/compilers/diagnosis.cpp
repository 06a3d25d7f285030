#include "harness/compilers/diagnosis.hpp"

#include "harness/model/message.hpp"
#include "harness/sandbox/compile_protocol.hpp"
#include "harness/sandbox/confine.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

Outcome hang(const Exit& exit) { return failed(Kind::CompilerHang, "the compiler does not end", exit.errors); }

/// The log without what only quotes the source: its lines, and the front end's ordinary complaints about them.
std::string own_words(std::string_view log) {
  std::string kept;
  for (const std::string& line : split(log, '\n')) {
    const bool complaint = contains(line, "): error") || contains(line, "): warning") || contains(line, "#error");
    if (!line.starts_with(' ') && (!complaint || contains(line, "error: Internal Compiler Error"))) kept += line + "\n";
  }
  return kept;
}

std::string machine_trouble(std::string_view log) {
  return line_with(log,
                   {"No space left", "Disk quota exceeded", "out of memory", "Out of memory", "bad_alloc",
                    "Cannot allocate memory", "Memory allocation failure", "Too many open files", "due to signal 9"});
}

}  // namespace

Outcome diagnose_refusal(const std::string& log, bool internal) {
  const std::string said = own_words(log);
  if (const std::string trouble = machine_trouble(said); !trouble.empty()) return inconclusive(printable(trouble), log);
  const std::string crash =
      line_with(said, {"nternal compiler error", "nternal Compiler Error", "nternal error", "Assertion",
                       "assertion failed", "LLVM ERROR", "due to signal", "Segmentation fault"});
  if (!crash.empty()) return failed(Kind::CompilerCrash, normalize_message(crash), log);
  const std::string error = error_line(log);
  return failed(internal ? Kind::CompilerCrash : Kind::CompilerReject,
                normalize_message(error.empty() ? "no message" : error), log);
}

Outcome diagnose_death(const Exit& exit) {
  const std::string trouble = machine_trouble(exit.errors);
  if (!trouble.empty()) return inconclusive(printable(trouble), exit.errors);
  switch (exit.ending) {
    case Ending::CpuLimit:
    case Ending::TimeLimit: return hang(exit);
    case Ending::Exited:
      if (exit.code == kChildCannotRun) throw MachineError("cannot run the compiler: " + printable(exit.errors));
      return diagnose_refusal(exit.errors + "\nerror: the compiler " + exit.describe(), true);
    case Ending::Signalled: {
      // An assertion's text names the bug in every version. An address does so only in one.
      const std::string assertion = line_with(exit.errors, {"Assertion", "LLVM ERROR", "UNREACHABLE"});
      const std::string place = replace_all(line_with(exit.errors, {kFaultMarker}), kFaultMarker, "at ");
      const std::string signal = replace_all(exit.describe(), "was killed by ", "");
      return failed(Kind::CompilerCrash,
                    assertion.empty() ? printable(signal + " " + place) : normalize_message(assertion), exit.errors);
    }
    default: return inconclusive("the compiler " + exit.describe(), exit.errors);
  }
}

Outcome diagnose_program(const Exit& exit) {
  if (exit.ok()) return {.state = Outcome::State::Built, .log = exit.errors};
  if (contains(exit.errors, "due to signal 24")) return hang(exit);
  return exit.ending == Ending::Exited && exit.code != kChildCannotRun ? diagnose_refusal(exit.errors)
                                                                       : diagnose_death(exit);
}

}  // namespace warpsmith
