#include "harness/targets/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"
#include "harness/targets/whole_program.hpp"

namespace warpsmith {
namespace {

/// The executor keeps the watchdog. This limit is for a driver that no longer answers.
constexpr Limits kExecutorLimits{.seconds = 90, .memory = size_t{8} << 30};

constexpr u32 kMaxDevices = 64;
constexpr unsigned kRestartTries = 6;
constexpr unsigned kFailuresInARow = 8;

Command executor_command() { return {.arguments = {"execute"}, .limits = kExecutorLimits}; }

}  // namespace

GpuTarget::GpuTarget(Sandbox& sandbox) : Target(kGpuTarget), sandbox_(sandbox) {
  std::string first_trouble;
  for (u32 ordinal = 0, devices = 1; ordinal < std::min(devices, kMaxDevices); ++ordinal) {
    Handshake handshake;
    try {
      std::unique_ptr<Process> process = start(executor_command(), ordinal, handshake);
      if (!cards_.empty() && handshake.device.arch != cards_.front().device.arch) {
        throw MachineError(fmt::format("it is sm_{}; give it a campaign of its own, with CUDA_VISIBLE_DEVICES",
                                       handshake.device.arch));
      }
      Card& card = cards_.emplace_back();
      card.ordinal = ordinal;
      card.device = handshake.device;
      card.executors[0].process = std::move(process);
      if (card.device.mps)
        notes_.push_back(
            fmt::format("GPU {} is shared through MPS, where a kernel that faults or is killed can harm "
                        "other jobs; use a GPU without MPS, or one that nobody else uses",
                        ordinal));
    } catch (const MachineError& error) {
      notes_.push_back(fmt::format("GPU {} is left out: {}", ordinal, error.what()));
      if (ordinal == 0) first_trouble = error.what();
    }
    devices = std::max(devices, handshake.devices);
  }
  if (cards_.empty()) throw MachineError(first_trouble);
}

std::vector<Device> GpuTarget::devices() const {
  std::vector<Device> all;
  all.reserve(cards_.size());
  for (const Card& card : cards_) all.push_back(card.device);
  return all;
}

std::vector<std::string> GpuTarget::take_notes() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(notes_, {});
}

std::unique_ptr<Process> GpuTarget::start(Command command, u32 ordinal, Handshake& handshake) {
  command.environment.push_back(fmt::format("{}={}", kDeviceVariable, ordinal));
  auto process = std::make_unique<Process>(sandbox_, command);
  if (!process->await(wire::has_message)) {
    const Exit exit = process->finish();
    throw MachineError(exit.errors.empty() ? "the executor " + exit.describe() : printable(exit.errors));
  }
  std::string_view message = process->output();
  handshake = wire::unpack<Handshake>(message).value_or(Handshake{.trouble = "the executor's answer makes no sense"});
  if (!handshake.trouble.empty()) throw MachineError(handshake.trouble);
  process->output().clear();
  return process;
}

std::unique_ptr<Process> GpuTarget::restart(const Card& card) {
  for (unsigned attempt = 1;; ++attempt) {
    try {
      Handshake handshake;
      std::unique_ptr<Process> process = start(executor_command(), card.ordinal, handshake);
      // When a GPU falls off the bus, those after it get new numbers.
      if (handshake.device.arch != card.device.arch) throw MachineError("another GPU has taken its number");
      return process;
    } catch (const MachineError& error) {
      if (attempt == kRestartTries || card.lost)
        throw MachineError(
            fmt::format("the GPU is gone ({}); check nvidia-smi and run the command again", error.what()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(125U << attempt));
  }
}

GpuTarget::Card& GpuTarget::least_busy() {
  const std::scoped_lock lock(mutex_);
  Card* best = nullptr;
  ++turn_;
  for (size_t i = 0; i < cards_.size(); ++i) {
    Card& card = cards_[(turn_ + i) % cards_.size()];
    if (!card.lost && (best == nullptr || card.users < best->users)) best = &card;
  }
  if (best == nullptr) throw MachineError(last_loss_);
  ++best->users;
  return *best;
}

std::vector<Outcome> GpuTarget::execute(const Execution& execution) {
  // Each pass that does not return loses a GPU.
  while (true) {
    Card& card = least_busy();
    try {
      std::vector<Outcome> outcomes = execute_on(card, execution);
      --card.users;
      return outcomes;
    } catch (const MachineError& error) {
      const std::scoped_lock lock(mutex_);
      if (card.lost.exchange(true)) continue;
      last_loss_ = error.what();
      if (cards_.size() > 1) notes_.push_back(fmt::format("GPU {} is left out: {}", card.ordinal, error.what()));
    }
  }
}

Outcome GpuTarget::run_program(Card& card, const Execution& execution) {
  // A program that ignores CUDA's errors would seem to run.
  if (card.device.cuda / 100 < execution.code.cuda / 100)
    return inconclusive("the driver is too old for this toolkit's runtime");
  if (execution.shares_gpu && !card.device.exclusive) return run_on_gpu(sandbox_, execution, TemporaryFolder().path());
  // One at a time, since a program may need much of the GPU's memory, or its one context.
  Executor& executor = card.executors[0];
  const std::scoped_lock lock(executor.mutex);
  if (card.device.exclusive) executor.process.reset();
  return run_on_gpu(sandbox_, execution, TemporaryFolder().path());
}

std::vector<Outcome> GpuTarget::execute_on(Card& card, const Execution& execution) {
  if (execution.unit.cases[0]->is<UserProgram>()) return {run_program(card, execution)};
  Executor fresh;
  // A GPU in exclusive mode has room for one context, so there all queues take turns with one executor.
  Executor& own = execution.queue == Queue::Fresh ? fresh : card.executors.at(static_cast<size_t>(execution.queue));
  Executor& executor = card.device.exclusive ? card.executors[0] : own;
  const std::scoped_lock lock(executor.mutex);
  if (execution.queue == Queue::Fresh) executor.process.reset();
  auto process = [&]() -> Process& {
    if (!executor.process) executor.process = restart(card);
    return *executor.process;
  };
  // A kernel cannot crash its host process. If that dies, the driver or the machine did it.
  auto lost = [&](const Exit& exit) {
    executor.process.reset();
    return inconclusive("the executor " + exit.describe(), exit.errors);
  };
  std::vector<Outcome> outcomes = run_launches(execution, execution.code.cubin, process, lost);
  for (Outcome& outcome : outcomes) {
    if (outcome.failed_as(Kind::LoadFailure) && card.device.cuda < execution.code.cuda)
      outcome = inconclusive("the driver is older than the compiler, and does not load its code: " + outcome.detail);
  }
  if (std::ranges::any_of(outcomes, [](const Outcome& o) { return !o.stopped_by(Obstacle::Machine); })) {
    card.failures_in_a_row = 0;
  } else if (++card.failures_in_a_row >= kFailuresInARow) {
    throw MachineError(
        fmt::format("the GPU runs nothing ({}); check nvidia-smi, and that the driver is new enough for the toolkit",
                    outcomes[0].detail));
  }
  return outcomes;
}

std::vector<Outcome> GpuTarget::run_watched(const Command& command, Execution execution) {
  const auto working = std::ranges::find_if(cards_, [](const Card& card) { return !card.lost; });
  Handshake handshake;
  const std::unique_ptr<Process> process = start(command, working != cards_.end() ? working->ordinal : 0, handshake);
  execution.stop_at_fault = true;
  std::vector<Outcome> outcomes = run_launches(
      execution, execution.code.cubin, [&]() -> Process& { return *process; },
      [](const Exit& exit) { return inconclusive("it " + exit.describe()); });
  process->finish();
  return outcomes;
}

std::string GpuTarget::sanitize(const Execution& execution, const fs::path& sanitizer, const std::string& check) {
  const TemporaryFolder scratch;
  std::vector<std::string> watcher{sanitizer, "--tool", check, "--log-file",
                                   execution.unit.cases[0]->is<UserProgram>() ? "../report" : "report"};
  std::vector<Outcome> outcomes;
  if (execution.unit.cases[0]->is<UserProgram>()) {
    // A program may expect a call to fail, and may copy padding that is not set.
    watcher.insert(watcher.end(), {"--report-api-errors", "no", "--check-api-memory-access", "no"});
    outcomes = {run_on_gpu(sandbox_, execution, scratch.path(), watcher)};
  } else {
    watcher.insert(watcher.end(), {sandbox_.child_program(), "execute-watched"});
    outcomes = run_watched({.arguments = tool(watcher, Reach::Gpu),
                            .limits = {.seconds = 300, .memory = size_t{32} << 30},
                            .scratch = scratch.path()},
                           execution);
  }
  if (!fs::exists(scratch.path() / "report"))
    throw MachineError("compute-sanitizer did not start: " + printable(outcomes[0].log));
  std::string report = read_file(scratch.path() / "report");
  const bool all_ran = std::ranges::all_of(outcomes, [](const Outcome& o) { return o.state == Outcome::State::Ran; });
  if (all_ran && (contains(report, "SUMMARY: 0 errors") || contains(report, "SUMMARY: 0 hazards"))) return "";
  if (!contains(report, "SUMMARY") || contains(report, "not supported") || contains(report, "SUMMARY: 0 ")) {
    throw MachineError("compute-sanitizer did not finish: " + printable(report));
  }
  return report;
}

}  // namespace warpsmith
