#include "harness/execute/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

/// The executor keeps the watchdog. This limit is for a driver that no longer answers.
constexpr Limits kExecutorLimits{.seconds = 90, .memory = size_t{8} << 30};

constexpr unsigned kRestartTries = 6;
constexpr unsigned kFailuresInARow = 8;

Command executor_command() { return {.arguments = {"execute"}, .limits = kExecutorLimits}; }

}  // namespace

GpuTarget::GpuTarget(Sandbox& sandbox) : sandbox_(sandbox) {
  executors_[0].process = start(executor_command(), &device_);
}

std::unique_ptr<Process> GpuTarget::start(const Command& command, Device* device) {
  auto process = std::make_unique<Process>(sandbox_, command);
  if (!process->await(wire::has_message)) {
    const Exit exit = process->finish();
    throw MachineError(exit.errors.empty() ? "the executor " + exit.describe() : printable(exit.errors));
  }
  std::string_view greeting = process->output();
  if (device != nullptr) *device = wire::unpack<Device>(greeting).value_or(Device{});
  process->output().clear();
  return process;
}

std::unique_ptr<Process> GpuTarget::restart() {
  for (unsigned attempt = 1;; ++attempt) {
    try {
      return start(executor_command());
    } catch (const MachineError& error) {
      if (attempt == kRestartTries)
        throw MachineError(
            fmt::format("the GPU is gone ({}); check nvidia-smi and run the command again", error.what()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(125U << attempt));
  }
}

std::vector<Outcome> GpuTarget::execute(const Execution& execution) {
  Executor fresh;
  // A GPU in exclusive mode has room for one context, so there all lanes take turns with one executor.
  Executor& own = execution.lane == Lane::Fresh ? fresh : executors_.at(static_cast<size_t>(execution.lane));
  Executor& executor = device_.exclusive ? executors_[0] : own;
  const std::scoped_lock lock(executor.mutex);
  if (execution.lane == Lane::Fresh) executor.process.reset();
  auto process = [&]() -> Process& {
    if (!executor.process) executor.process = restart();
    return *executor.process;
  };
  // A kernel cannot crash its host process. If that dies, the driver or the machine did it.
  auto lost = [&](const Exit& exit) {
    executor.process.reset();
    return inconclusive("the executor " + exit.describe(), exit.errors);
  };
  std::vector<Outcome> outcomes = run_launches(execution, process, lost);
  if (std::ranges::any_of(outcomes, [](const Outcome& o) {
        return o.state != Outcome::State::Inconclusive || o.detail.starts_with(kNotLaunched);
      })) {
    failures_in_a_row_ = 0;
  } else if (++failures_in_a_row_ >= kFailuresInARow) {
    throw MachineError(
        fmt::format("the GPU runs nothing ({}); check nvidia-smi, and that the driver is new enough for the toolkit",
                    outcomes[0].detail));
  }
  return outcomes;
}

std::string GpuTarget::sanitize(const Execution& execution, const fs::path& sanitizer, const std::string& check) {
  const TemporaryFolder scratch;
  const Command command{.arguments = tool({sanitizer, "--tool", check, "--log-file", "report", sandbox_.child_program(),
                                           "execute-watched"},
                                          Reach::Gpu),
                        .limits = {.seconds = 300, .memory = size_t{32} << 30},
                        .scratch = scratch.path()};
  const std::unique_ptr<Process> process = start(command);
  Execution once = execution;
  once.stop_at_fault = true;
  const std::vector<Outcome> outcomes = run_launches(
      once, [&]() -> Process& { return *process; },
      [](const Exit& exit) { return inconclusive("it " + exit.describe()); });
  process->finish();
  std::string report = read_file(scratch.path() / "report");
  const bool all_ran = std::ranges::all_of(outcomes, [](const Outcome& o) { return o.state == Outcome::State::Ran; });
  if (all_ran && (contains(report, "SUMMARY: 0 errors") || contains(report, "SUMMARY: 0 hazards"))) return "";
  if (!contains(report, "SUMMARY") || contains(report, "not supported") || contains(report, "SUMMARY: 0 ")) {
    throw MachineError("compute-sanitizer did not finish: " + printable(report));
  }
  return report;
}

}  // namespace warpsmith
