#include "harness/bugs/known.hpp"

#include "harness/triage/recognize.hpp"
#include "harness/triage/replay.hpp"

namespace warpsmith {
namespace {

/// Wrong code that gives a wrong value on a GPU may be a fault in the emulator, or with another version.
bool fails_at_run_time(const Lab& lab, const Sample& sample, const Trial& trial) {
  const Level* level = lab.compiler().find_level(sample.failure.level);
  if (level == nullptr || is_compile_time(sample.failure.kind) || !lab.can().sees_front_end) return false;
  const Cell cell = try_cell(lab, sample.subject, *level, trial, 1);
  return cell.state == Cell::State::Fails && !is_compile_time(cell.kind);
}

}  // namespace

bool found_with_these_versions(const Lab& lab, const Bug& bug) {
  const Sample& sample = bug.report;
  const Setup here = lab.setup();
  const Setup& then = sample.setup;
  // A bug of ptxas is there whichever front end leads to it. Only its message may differ.
  const bool in_back_end = sample.blame.stage == Stage::BackEnd && !goes_by_message(sample.failure.kind);
  const bool same_front_end = then.compiler == here.compiler && then.front_end_version() == here.front_end_version();
  return then.back_end_version() == here.back_end_version() && then.target == here.target &&
         (same_front_end || in_back_end);
}

bool still_fails(const Lab& lab, Bug& bug, const Replayer& replayer) {
  Sample& sample = bug.report;
  const Arch own_arch = sample.setup.arch;
  const Trial trial = quick_trial(sample.failure, nullptr);
  const Replay replayed = replayer(lab, bug);
  const bool is_open = replayed.result == Replay::Result::FailsOtherwise || replayed.result == Replay::Result::NotTried;
  if (is_open && fails_at_run_time(lab, sample, trial)) return true;
  // A campaign on a GPU gives turns to other architectures, and may meet it there.
  if (replayed.result != Replay::Result::Remains && lab.can().sees_back_end && own_arch != lab.arch())
    return replayer(lab.elsewhere(own_arch), bug).result == Replay::Result::Remains;
  if (replayed.result != Replay::Result::Remains) return false;
  if (!goes_by_message(sample.failure.kind) || replayed.only_in_samples || replayed.detail == sample.failure.detail)
    return true;
  // It crashes at another address here. That is what repeats are known by, and it is this toolkit's.
  std::optional<Sample> fresh =
      confirm(lab, sample.subject, {sample.failure.kind, sample.failure.level, replayed.detail});
  if (!fresh) return false;
  sample.failure = fresh->failure;
  sample.setup = fresh->setup;
  sample.options = fresh->options;
  sample.log = fresh->log;
  return true;
}

void learn_place_of_hang(const Lab& lab, Bug& bug) {
  bug.signature.add_message(where_it_hangs(lab, bug.report.subject, bug.report.failure, nullptr));
}

}  // namespace warpsmith
