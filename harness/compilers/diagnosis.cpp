#include "harness/compilers/diagnosis.hpp"

#include <csignal>
#include <regex>

#include "generator/core/text.hpp"
#include "harness/compilers/refusal.hpp"
#include "harness/model/message.hpp"
#include "harness/sandbox/compile_protocol.hpp"
#include "harness/sandbox/confine.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

Outcome hang(const Exit& exit) { return failed(Kind::CompilerHang, "the compiler does not end", exit.errors); }

/// The log without what only quotes the source: its lines, and the front end's ordinary complaints about them.
std::string own_words(std::string_view log) {
  std::string kept;
  for (const std::string& line : split(log, '\n')) {
    const bool complaint = contains(line, "): error") || contains(line, "): warning") || contains(line, "#error") ||
                           contains(line, ".cu:");
    if (!line.starts_with(' ') && (!complaint || contains(line, "error: Internal Compiler Error"))) kept += line + "\n";
  }
  return kept;
}

std::string machine_trouble(std::string_view log) {
  return line_with(log,
                   {"No space left", "Disk quota exceeded", "out of memory", "Out of memory", "bad_alloc",
                    "Cannot allocate memory", "Memory allocation failure", "Too many open files", "due to signal 9",
                    // The parts of the toolkit do not fit together.
                    "Unsupported .version", "unsupported GNU version", "Failed to preprocess host compiler"});
}

/// The signal that a compiler's driver, or its shell, reports of the program that it ran. Empty if there is none.
std::string fatal_signal(std::string_view log) {
  struct Report {
    const char* name;
    int number;
    const char* words;
  };
  for (const auto& [name, number, words] : {Report{"SIGSEGV", SIGSEGV, "Segmentation fault"},
                                            {"SIGABRT", SIGABRT, "Aborted"},
                                            {"SIGBUS", SIGBUS, "Bus error"},
                                            {"SIGFPE", SIGFPE, "Floating point exception"},
                                            {"SIGILL", SIGILL, "Illegal instruction"}}) {
    if (!line_with(log, {words, fmt::format("due to signal {} ", number), fmt::format("exit code {} ", 128 + number)})
             .empty())
      return name;
  }
  return contains(log, "due to signal") ? "SIGNAL" : "";
}

}  // namespace

std::string place_in(std::string_view log) {
  return printable(replace_all(line_with(log, {kFaultMarker}), kFaultMarker, "at ") +
                   replace_all(line_with(log, {kCallerMarker}), kCallerMarker, kCalledFrom));
}

Outcome diagnose_refusal(const std::string& log, bool internal) {
  const std::string said = own_words(log);
  if (const std::string trouble = machine_trouble(said); !trouble.empty()) return inconclusive(printable(trouble), log);
  const std::string crash =
      line_with(said, {"nternal compiler error", "nternal Compiler Error", "nternal error", "Assertion",
                       "assertion failed", "LLVM ERROR", "error in backend", "UNREACHABLE"});
  if (!crash.empty()) return failed(Kind::CompilerCrash, normalize_message(crash), log);
  if (const std::string signal = fatal_signal(said); !signal.empty()) {
    // LLVM's last line of a stack dump says what it was doing.
    static const std::regex running(R"re(Running pass ["']([^"'<]{1,80})[^\n]{0,200}["'] on function)re");
    std::smatch pass;
    const bool named = std::regex_search(said, pass, running);
    return failed(Kind::CompilerCrash, signal + (named ? " in the pass " + printable(pass[1].str()) : ""), log);
  }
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
      const std::string signal = replace_all(exit.describe(), "was killed by ", "");
      return failed(Kind::CompilerCrash,
                    assertion.empty() ? printable(signal + " " + place_in(exit.errors)) : normalize_message(assertion),
                    exit.errors);
    }
    default: return inconclusive("the compiler " + exit.describe(), exit.errors);
  }
}

Outcome diagnose_program(const Exit& exit) {
  if (exit.ok()) return {.state = Outcome::State::Built, .log = exit.errors};
  // nvcc runs its parts through a shell, which gives a signal as a status.
  const int signal = exit.ending == Ending::Exited ? exit.code - 128 : 0;
  if (signal == SIGXCPU || !line_with(own_words(exit.errors), {"due to signal 24", "CPU time limit exceeded"}).empty())
    return hang(exit);
  if (signal == SIGKILL) return inconclusive("a part of the compiler was killed", exit.errors);
  return exit.ending == Ending::Exited && exit.code != kChildCannotRun ? diagnose_refusal(exit.errors)
                                                                       : diagnose_death(exit);
}

Build diagnose_child(const Exit& exit, const std::string& name) {
  std::string_view output = exit.output;
  auto reply = wire::unpack<CompileReply>(output);
  Build build{.outcome = {}, .cpu_seconds = exit.cpu_seconds};
  if (!reply) {
    build.outcome = diagnose_death(exit);
    return build;
  }
  const std::string log = reply->log + exit.errors;
  using enum CompileReply::Result;
  switch (reply->result) {
    case Built: build.outcome = {.state = Outcome::State::Built, .log = log}; break;
    case Refused:
      build.outcome = diagnose_refusal(log);
      break;
      // nvJitLink gives that status to an ordinary link error too.
    case InternalError: build.outcome = diagnose_refusal(log, refusal_in(log) != RefusedFor::Missing); break;
    case BadOption: build.outcome = inconclusive(name + " refuses an option: " + printable(log), log); break;
    case OutOfMemory: build.outcome = inconclusive(name + " ran out of memory", log); break;
    case Unable: build.outcome = inconclusive(name + " cannot compile: " + printable(log), log); break;
    case NoBuiltins: throw MachineError(name + " cannot load libnvrtc-builtins; install it again");
  }
  build.code = {.ptx = std::move(reply->ptx), .cubin = std::move(reply->cubin)};
  return build;
}

void collect(Build& build, const fs::path& file, std::string& contents) {
  if (!build.ok()) return;
  if (fs::exists(file)) {
    contents = read_file(file, size_t{1} << 30);
  } else {
    build.outcome = inconclusive("the compiler has made no " + file.extension().string() + " file");
  }
}

}  // namespace warpsmith
