#include "harness/targets/host.hpp"

#include "harness/model/message.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/targets/host_source.hpp"

namespace warpsmith {
namespace {

std::vector<std::string> mode_options(HostTarget::Mode mode, const Level& level) {
  switch (mode) {
    case HostTarget::Mode::Sanitizers:
      return {"-O0", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"};
    case HostTarget::Mode::Races: return {"-O0", "-fsanitize=thread"};
    default: return {fmt::format("-O{}", level.effort.value_or(3))};
  }
}

Outcome died(const Exit& exit) {
  const std::string report = line_with(exit.errors, {"runtime error:", "ERROR: AddressSanitizer:"});
  if (!report.empty()) {
    const size_t start = std::min(report.find("runtime error:"), report.find("AddressSanitizer:"));
    return failed(Kind::DeviceFault, normalize_message(report.substr(start, report.find(" on address") - start)),
                  exit.errors);
  }
  if (exit.ending == Ending::Signalled)
    return failed(Kind::DeviceFault, "the host build " + exit.describe(), exit.errors);
  return inconclusive("the host build " + exit.describe() + ": " + printable(exit.errors), exit.errors);
}

}  // namespace

HostTarget::HostTarget(Sandbox& sandbox, Mode mode, const std::string& compiler)
    : Target(kHostTarget), sandbox_(sandbox), mode_(mode), runtime_(program_folder() / "libwarpsmith-host.so") {
  std::vector<std::string> names{compiler};
  if (compiler.empty())
    names = {environment("WARPSMITH_HOST_CXX"), build_prefix() / "bin/clang++", "c++", "g++", "clang++"};
  for (const std::string& name : names) {
    if (compiler_.empty()) compiler_ = find_program(name).value_or("");
  }
  if (compiler_.empty() && !compiler.empty())
    throw UsageError("--host-compiler " + compiler + " is no program that can be run");
  if (compiler_.empty()) throw MachineError("the host target needs a C++ compiler; install g++ or clang++");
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
  const TemporaryFolder scratch;
  write_scratch_file(scratch.path() / "kernel.cpp", host_source(execution.unit));
  const std::vector<std::string> options = mode_options(mode_, execution.level);
  std::vector<std::string> build{compiler_, "-std=gnu++17", "-w",         "-fno-builtin", "-ffp-contract=off",
                                 "-pipe",   "-c",           "kernel.cpp", "-o",           "kernel.o"};
  std::vector<std::string> link{compiler_, "kernel.o", runtime_, "-Wl,-rpath," + runtime_.parent_path().string(),
                                "-o",      "kernel"};
  build.insert(build.end(), options.begin(), options.end());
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
    return {execution.unit.cases.size(),
            inconclusive("the host compiler cannot build it: " + printable(why.empty() ? exit.describe() : why),
                         exit.errors)};
  }
  const Command command{.arguments = tool({scratch.path() / "kernel"}),
                        .limits = {.seconds = 300},
                        .scratch = scratch.path(),
                        .environment = {"ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0:symbolize=0",
                                        zeroed ? "WARPSMITH_FILL=0" : "WARPSMITH_FILL=pattern"}};
  std::optional<Process> running;
  auto process = [&]() -> Process& { return running ? *running : running.emplace(sandbox_, command); };
  return run_launches(execution, "", process, [&](const Exit& exit) {
    running.reset();
    return died(exit);
  });
}

}  // namespace warpsmith
