#include "harness/targets/target.hpp"

#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

std::optional<RunReply> next_reply(Process& process) {
  if (!process.await(wire::has_message)) return std::nullopt;
  std::string_view rest = process.output();
  auto reply = wire::unpack<RunReply>(rest);
  process.output().erase(0, process.output().size() - rest.size());
  return reply;
}

/// Reads the replies to one case's launches. False if the process has ended or is about to.
bool collect(Process& process, const Case& one, Outcome& outcome, const std::function<Outcome(const Exit&)>& lost) {
  outcome = {.state = Outcome::State::Ran};
  for (size_t launch = 0; launch < one.launches.size(); ++launch) {
    std::optional<RunReply> reply = next_reply(process);
    if (!reply || reply->result > RunReply::Result::Skipped) {
      const Outcome silent = lost(process.finish());
      outcome = reply ? outcome_of(*reply) : silent;
      return false;
    }
    if (reply->result != RunReply::Result::Done) outcome = outcome_of(*reply);
    outcome.outputs.push_back(std::move(reply->output));
  }
  return true;
}

}  // namespace

Outcome outcome_of(const RunReply& reply) {
  using Result = RunReply::Result;
  switch (reply.result) {
    case Result::IllegalInstruction: return failed(Kind::IllegalInstruction, reply.message);
    case Result::Fault:
    case Result::SourceFault: return failed(Kind::DeviceFault, reply.message);
    case Result::Trap:
    case Result::DataRace:
      return {.state = Outcome::State::Failed,
              .failure = Kind::DeviceFault,
              .detail = reply.message,
              .cause = reply.result == Result::Trap ? Cause::Trap : Cause::DataRace,
              .place = reply.place};
    case Result::Hang: return failed(Kind::KernelHang, reply.message);
    case Result::NotLoaded: return failed(Kind::LoadFailure, reply.message);
    case Result::Skipped: return {.detail = reply.message, .obstacle = Obstacle::NotLaunched};
    case Result::Unsupported: return {.detail = reply.message, .obstacle = Obstacle::Unsupported};
    default: return inconclusive(reply.message);
  }
}

std::string Target::sanitize(const Execution& /*execution*/, const fs::path& /*sanitizer*/,
                             const std::string& /*check*/) {
  throw MachineError("it needs a GPU");
}

std::vector<Outcome> run_launches(const Execution& execution, const std::string& image,
                                  const std::function<Process&()>& process,
                                  const std::function<Outcome(const Exit&)>& lost) {
  const Unit& unit = execution.unit;
  std::vector<Outcome> outcomes(unit.cases.size(), inconclusive("not tried"));
  // Each pass settles at least one case, so it starts at most one process for each.
  for (size_t next = 0; next < unit.cases.size();) {
    RunRequest request{.code = image,
                       .watchdog_seconds = execution.watchdog_seconds,
                       .launches = {},
                       .sanitizer = execution.sanitizer};
    for (size_t i = next; i < unit.cases.size(); ++i) {
      for (const Launch& launch : unit.cases[i]->launches) request.launches.push_back({unit.kernels[i], launch});
    }
    Process& running = process();
    running.send(wire::pack(request));
    bool alive = true;
    for (; alive && next < unit.cases.size(); ++next) alive = collect(running, *unit.cases[next], outcomes[next], lost);
    if (!alive && execution.stop_at_fault) break;
  }
  return outcomes;
}

}  // namespace warpsmith
