#include "harness/compile/compiler.hpp"

#include <regex>

#include "harness/compile/protocol.hpp"
#include "harness/sandbox/confine.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

/// Compiling is bounded by CPU time, which a busy machine does not use up. The clock catches only a deadlock.
Limits limits_for(const CompileJob& job) {
  return {.seconds = 30 + (4.0 * job.cpu_seconds), .cpu_seconds = job.cpu_seconds};
}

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

/// For a compiler that ended by itself with an error.
Outcome refusal(const std::string& log, bool internal) {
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

/// For a compiler that gave no answer.
Outcome death(const Exit& exit) {
  const std::string trouble = machine_trouble(exit.errors);
  if (!trouble.empty()) return inconclusive(printable(trouble), exit.errors);
  switch (exit.ending) {
    case Ending::CpuLimit:
    case Ending::TimeLimit: return failed(Kind::CompilerHang, "the compiler does not end", exit.errors);
    case Ending::Exited:
      if (exit.code == kChildCannotRun) throw MachineError("cannot run the compiler: " + printable(exit.errors));
      return refusal(exit.errors + "\nerror: the compiler " + exit.describe(), true);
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

/// Where headers such as cuda_fp16.h are. An NVRTC that was installed by itself has none.
fs::path header_folder(const Toolkit& toolkit) {
  fs::path own = toolkit.path.parent_path().parent_path() / "include";
  if (fs::exists(own / "cuda_fp16.h")) return own;
  for (fs::path other :
       {build_prefix() / "targets/x86_64-linux/include", fs::path(environment("CUDA_HOME")) / "include"}) {
    if (other.is_absolute() && fs::exists(other / "cuda_fp16.h")) return other;
  }
  return "/usr/local/cuda/include";
}

Build with_nvrtc(Sandbox& sandbox, const Toolkit& toolkit, const CompileJob& job) {
  CompileRequest request{std::string(job.source), job.options};
  if (contains(job.source, "#include")) request.options.push_back("-I" + header_folder(toolkit).string());
  if (toolkit.accepts("--no-cache")) request.options.emplace_back("--no-cache");
  const Exit exit =
      sandbox.run({.arguments = {"compile", toolkit.path}, .limits = limits_for(job)}, wire::pack(request));
  std::string_view output = exit.output;
  auto reply = wire::unpack<CompileReply>(output);
  Build build{.outcome = {}, .cpu_seconds = exit.cpu_seconds};
  if (!reply) {
    build.outcome = death(exit);
    return build;
  }
  const std::string log = reply->log + exit.errors;
  using enum CompileReply::Result;
  switch (reply->result) {
    case Built: build.outcome = {.state = Outcome::State::Built, .log = log}; break;
    case Refused: build.outcome = refusal(log, false); break;
    case InternalError: build.outcome = refusal(log, true); break;
    case BadOption:
      build.outcome = inconclusive("NVRTC " + toolkit.version + " refuses an option: " + printable(log), log);
      break;
    case OutOfMemory: build.outcome = inconclusive("NVRTC ran out of memory", log); break;
    case NoBuiltins:
      throw MachineError("NVRTC " + toolkit.version + " cannot load libnvrtc-builtins; install it again");
  }
  build.cubin = std::move(reply->cubin);
  build.ptx = std::move(reply->ptx);
  return build;
}

Build with_nvcc(Sandbox& sandbox, const Toolkit& toolkit, const CompileJob& job) {
  const TemporaryFolder scratch;
  write_scratch_file(scratch.path() / "kernel.cu", job.source);
  std::vector<std::string> argv = nvcc_options(job.options);
  argv.insert(argv.begin(), toolkit.path);
  argv.insert(argv.end(), {"-cubin", "-o", "kernel.cubin", "kernel.cu"});
  const Exit exit = sandbox.run({.arguments = tool(argv), .limits = limits_for(job), .scratch = scratch.path()});
  Build build{.outcome = {.state = Outcome::State::Built, .log = exit.errors}, .cpu_seconds = exit.cpu_seconds};
  if (exit.ok()) {
    build.cubin = read_file(scratch.path() / "kernel.cubin");
  } else if (contains(exit.errors, "due to signal 24")) {
    build.outcome = failed(Kind::CompilerHang, "the compiler does not end", exit.errors);
  } else {
    build.outcome = exit.ending == Ending::Exited ? refusal(exit.errors, false) : death(exit);
  }
  return build;
}

}  // namespace

Build compile(Sandbox& sandbox, const Toolkit& toolkit, const CompileJob& job) {
  return toolkit.kind == Toolkit::Kind::Nvrtc ? with_nvrtc(sandbox, toolkit, job) : with_nvcc(sandbox, toolkit, job);
}

std::optional<std::string> source_for_ptx(std::string_view ptx) {
  const size_t header_end = ptx.find('\n', ptx.find("\n.address_size") + 1);
  if (!contains(ptx, "\n.address_size") || header_end == std::string_view::npos) return std::nullopt;
  // Inline assembly is passed on unread. It closes the kernel around it, and at its end opens another.
  return std::string(R"(extern "C" __global__ void before_ptx() { asm(R"ptx(ret; })")
      .append(ptx.substr(header_end))
      .append("\n.entry after_ptx() {)ptx\"); }\n");
}

std::vector<std::string> nvcc_options(std::span<const std::string> options) {
  std::vector<std::string> shared;
  for (const std::string& option : options) {
    if (option != "-minimal" && option != "--device-int128") shared.push_back(option);
  }
  return shared;
}

std::string error_line(std::string_view log) { return line_with(log, {"error", "Error", "fatal"}); }

std::string normalize_message(std::string_view line) {
  static const std::array<std::pair<std::regex, const char*>, 7> rules{{
      {std::regex(R"(\S*kernel\.cu\(\d+\):? *)"), ""},
      {std::regex(R"( (application ptx input|\S+\.ptx), line \d+;)"), ""},
      {std::regex(R"((/[\w.+-]+)+/)"), ""},
      // Quoted names of the program, but not a quoted sentence.
      {std::regex(R"('[\w$%.]*'|"[\w$%.]*")"), "'_'"},
      {std::regex(R"(%\w+)"), "%_"},
      // An error code such as C7907 is no word of digits, and stays.
      {std::regex(R"(\b(0x[0-9a-fA-F]+|\d+)\b)"), "N"},
      {std::regex(R"( +)"), " "},
  }};
  std::string text = printable(line, 400);
  for (const auto& [pattern, replacement] : rules) text = std::regex_replace(text, pattern, replacement);
  return printable(text);
}

}  // namespace warpsmith
