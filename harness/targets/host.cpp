#include "harness/targets/host.hpp"

#include "generator/core/text.hpp"
#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/language/cuda_language.hpp"
#include "generator/cuda/program/spelling.hpp"
#include "harness/model/message.hpp"
#include "harness/support/errors.hpp"
#include "harness/targets/host_source.hpp"

namespace warpsmith {
namespace {

std::vector<std::string> mode_options(HostTarget::Mode mode, const Level& level) {
  // Without it, GCC takes `0.0 - (double)n` for a negation even at -O0, and gives -0 where n is 0.
  const char* keeps_zeros = "-frounding-math";
  switch (mode) {
    case HostTarget::Mode::Sanitizers:
      return {"-O0", keeps_zeros, "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"};
    case HostTarget::Mode::Races: return {"-O0", keeps_zeros, "-fsanitize=thread"};
    default: return {fmt::format("-O{}", level.effort.value_or(3))};
  }
}

Outcome cannot_build(const std::string& why, const std::string& log = "") {
  return {.detail = "the host compiler cannot build it: " + why, .log = log, .obstacle = Obstacle::Unsupported};
}

/// The cases with plain code in place of CUDA's libraries, which the host cannot build. Empty if none has any.
std::vector<Case> without_libraries(std::span<const Case* const> cases) {
  std::vector<Case> plain;
  if (std::ranges::none_of(cases, &Case::has_libraries)) return plain;
  for (const Case* one : cases) {
    Case& copy = plain.emplace_back(*one);
    if (as_cuda(copy.program()) == nullptr) continue;
    Program program = *as_cuda(copy.program());
    drop_spellings(program, is_from_library);
    copy.source = to_cuda(program);
  }
  return plain;
}

Outcome died(const Exit& exit) {
  if (auto complaint = sanitizer_outcome(exit.errors)) return *complaint;
  if (exit.ending == Ending::Signalled)
    return {.state = Outcome::State::Failed,
            .failure = Kind::DeviceFault,
            .detail = "the host build " + exit.describe(),
            .log = exit.errors,
            .cause = Cause::Unexplained};
  return inconclusive("the host build " + exit.describe() + ": " + printable(exit.errors), exit.errors);
}

}  // namespace

std::optional<Outcome> sanitizer_outcome(const std::string& errors) {
  const std::string trouble =
      line_with(errors, {"failed to allocate", "ReserveShadowMemoryRange", "Shadow memory range", "CHECK failed",
                         "out of memory", "out-of-memory"});
  if (!trouble.empty())
    return inconclusive("the sanitizer cannot run here, as under `ulimit -v`: " + printable(trouble), errors);
  const std::string report = line_with(errors, {"runtime error:", "ERROR: AddressSanitizer:"});
  if (report.empty()) return std::nullopt;
  if (contains(report, "stack-overflow"))
    return Outcome{.detail = "so deep a stack on the host", .log = errors, .obstacle = Obstacle::Unsupported};
  const size_t start = std::min(report.find("runtime error:"), report.find("AddressSanitizer:"));
  return failed(Kind::DeviceFault, normalize_message(report.substr(start, report.find(" on address") - start)), errors);
}

fs::path usual_host_compiler() {
  for (const std::string& name : std::vector<std::string>{environment("WARPSMITH_HOST_CXX"),
                                                          build_prefix() / "bin/clang++", "c++", "g++", "clang++"}) {
    if (const auto found = find_program(name)) return *found;
  }
  throw MachineError("the host target needs a C++ compiler; install g++ or clang++");
}

HostTarget::HostTarget(Sandbox& sandbox, Mode mode, const std::string& compiler)
    : Target(kHostTarget), sandbox_(sandbox), mode_(mode), runtime_(program_folder() / "libwarpsmith-host.so") {
  compiler_ = compiler.empty() ? usual_host_compiler() : find_program(compiler).value_or("");
  if (compiler_.empty()) throw UsageError("--host-compiler " + compiler + " is no program that can be run");
  if (!fs::exists(runtime_))
    throw MachineError(runtime_.string() + " is missing; keep it beside warpsmith, or run scripts/build");
}

bool HostTarget::fills_locals() {
  std::call_once(probed_, [&] {
    fills_locals_ =
        sandbox_
            .run(
                {.arguments = tool({compiler_, "-ftrivial-auto-var-init=zero", "-fsyntax-only", "-xc++", "/dev/null"})})
            .ok();
  });
  return fills_locals_;
}

std::vector<Outcome> HostTarget::execute(const Execution& execution) {
  const Case& first = *execution.unit.cases[0];
  if (const auto why = beyond_host(first)) return {execution.unit.cases.size(), cannot_build(*why)};
  const TemporaryFolder scratch;
  const std::vector<Case> cases = without_libraries(execution.unit.cases);
  const Unit& unit = cases.empty() ? execution.unit : make_unit(pointers_to(cases));
  write_scratch_file(scratch.path() / "kernel.cpp", host_source(unit, mode_ == Mode::Races));
  const std::vector<std::string> options = mode_options(mode_, execution.level);
  std::vector<std::string> build{compiler_,
                                 unit.needs.cpp20 ? "-std=gnu++20" : "-std=gnu++17",
                                 "-w",
                                 "-fno-builtin",
                                 "-ffp-contract=off",
                                 "-pipe",
                                 "-c",
                                 "kernel.cpp",
                                 "-o",
                                 "kernel.o"};
  std::vector<std::string> link{compiler_, "kernel.o", runtime_, "-Wl,-rpath," + runtime_.parent_path().string(),
                                "-o",      "kernel"};
  build.insert(build.end(), options.begin(), options.end());
  if (first.from_user()) {
    // The file's own host code is left out, with all that it would need.
    build.insert(build.end(), {"-ffunction-sections", "-fdata-sections"});
    build.insert(build.end(), execution.host_flags.begin(), execution.host_flags.end());
    link.insert(link.end(), {"-Wl,--gc-sections"});
  }
  // The two checked builds start unset memory differently, so that a read of it shows as a difference.
  const bool zeroed = mode_ == Mode::Races;
  if (mode_ != Mode::UnderTest && fills_locals())
    build.emplace_back(zeroed ? "-ftrivial-auto-var-init=zero" : "-ftrivial-auto-var-init=pattern");
  // The race detector's hooks are our own, so ThreadSanitizer's runtime stays out.
  if (mode_ == Mode::Sanitizers) link.insert(link.end(), options.begin(), options.end());
  for (const auto& argv : {build, link}) {
    const Exit exit = sandbox_.run({.arguments = tool(argv), .limits = {.seconds = 600}, .scratch = scratch.path()});
    if (exit.ok()) continue;
    const std::string why = line_with(exit.errors, {"error", "Error", "cannot"});
    return {execution.unit.cases.size(), cannot_build(printable(why.empty() ? exit.describe() : why), exit.errors)};
  }
  const Command command{
      .arguments = tool({scratch.path() / "kernel"}),
      .limits = {.seconds = 300},
      .scratch = scratch.path(),
      .environment = {kAsanOptions, fmt::format("{}={}", kRulesVariable, static_cast<int>(rules_for(first))),
                      zeroed ? "WARPSMITH_FILL=0" : "WARPSMITH_FILL=pattern"}};
  std::optional<Process> running;
  auto process = [&]() -> Process& { return running ? *running : running.emplace(sandbox_, command); };
  return run_launches(execution, "", process, [&](const Exit& exit) {
    running.reset();
    return died(exit);
  });
}

}  // namespace warpsmith
