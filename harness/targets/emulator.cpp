#include "harness/targets/emulator.hpp"

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/targets/whole_program.hpp"

namespace warpsmith {
namespace {

/// The emulator finds a hang by counting steps. This limit is for a launch that is too large to emulate.
constexpr Limits kEmulatorLimits{.seconds = 120};

/// The reference holds a generated program to 20,000 steps a thread. A tenth of the watchdog's second still leaves
/// 5,000 instructions for each, and makes its hangs that much cheaper.
constexpr double kGeneratedShare = 0.1;

}  // namespace

std::vector<Outcome> EmulatorTarget::execute(const Execution& execution) {
  if (execution.unit.cases[0]->is<UserProgram>()) return {run_emulated(sandbox_, execution)};
  Execution own = execution;
  if (std::ranges::all_of(execution.unit.cases, [](const Case* one) { return one->program() != nullptr; }))
    own.watchdog_seconds *= kGeneratedShare;
  std::optional<Process> running;
  auto process = [&]() -> Process& {
    return running ? *running : running.emplace(sandbox_, Command{.arguments = {"emulate"}, .limits = kEmulatorLimits});
  };
  // No kernel can crash the emulator. If it dies, that says nothing about the compiler.
  auto lost = [&](const Exit& exit) {
    running.reset();
    cpu_seconds_ += exit.cpu_seconds;
    return inconclusive("the emulator " + exit.describe() + (exit.errors.empty() ? "" : ": " + printable(exit.errors)),
                        exit.errors);
  };
  std::vector<Outcome> outcomes = run_launches(own, own.code.ptx, process, lost);
  if (running) cpu_seconds_ += running->finish().cpu_seconds;
  return outcomes;
}

}  // namespace warpsmith
