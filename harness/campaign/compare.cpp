#include "harness/campaign/compare.hpp"

#include "harness/model/oracle.hpp"
#include "harness/support/errors.hpp"
#include "harness/triage/confirm.hpp"
#include "harness/triage/replay.hpp"

namespace warpsmith {
namespace {

/// Before a program that has failed with one toolkit is said to pass with the other.
constexpr unsigned kTriesToPass = 3;

Change change_of(const Cell& before, const Cell& after) {
  for (const Cell* cell : {&before, &after}) {
    if (cell->state == Cell::State::NotTried) return {Change::Result::NotTried, cell->detail};
  }
  if (after.ok()) return before.ok() ? Change{Change::Result::Absent} : Change{Change::Result::Fixed, before.detail};
  return {before.ok() ? Change::Result::Regressed : Change::Result::Remains, after.detail};
}

Cell replayed(const Lab& lab, LabOptions given, const Bug& bug) {
  given.toolkit = lab.toolkit().version;
  const Arch own = bug.report.setup.arch;
  // The emulator and the compiler can try what was found for another architecture.
  const bool elsewhere =
      given.arch.empty() && own != lab.arch() && lab.toolkit().builds_for(own) &&
      (!lab.can().sees_back_end || is_compile_time(bug.report.failure.kind) || bug.report.emulated());
  const Replay replay = replay_as_found(
      !elsewhere ? lab : (lab.can().sees_back_end ? lab.elsewhere(own) : lab.with_arch(own)), given, bug);
  switch (replay.result) {
    case Replay::Result::Fixed:
    case Replay::Result::Absent: return Cell::passed();
    case Replay::Result::NotTried: return Cell::not_tried(replay.detail);
    case Replay::Result::FailsOtherwise:
      return Cell::failing(bug.report.failure.kind, "it fails in another way: " + replay.detail);
    case Replay::Result::Remains: break;
  }
  return Cell::failing(bug.report.failure.kind, replay.only_in_samples ? replay.detail : "");
}

/// The program alone, at each level that has failed with either toolkit. A regression at one level outweighs the rest.
Change settle(const Lab& from, const Lab& to, const Case& subject, const Levels& levels,
              std::span<const Outcome> before, std::span<const Outcome> after) {
  Change worst{Change::Result::Absent};
  for (size_t i = 0; i < levels.size(); ++i) {
    auto passes = [&](const Outcome& outcome) {
      const Verdict verdict = judge(subject.expected, {&outcome, 1});
      return !verdict.kind && !verdict.incomplete;
    };
    if (passes(before[i]) && passes(after[i])) continue;
    auto alone = [&](const Lab& lab) {
      Cell cell = try_cell(lab, subject, levels[i], {.queue = Queue::Triage}, kTriesToPass);
      if (cell.state == Cell::State::Fails) cell.detail = fmt::format("{} at {}", cell.text(), levels[i].name);
      return cell;
    };
    const Change change = change_of(alone(from), alone(to));
    auto gravity = [](const Change& c) { return std::array{4, 2, 1, 0, 3}.at(static_cast<size_t>(c.result)); };
    if (gravity(change) > gravity(worst)) worst = change;
  }
  return worst;
}

}  // namespace

Change compare_bug(const Lab& from, const Lab& to, const LabOptions& given, const Bug& bug) {
  return change_of(replayed(from, given, bug), replayed(to, given, bug));
}

std::vector<Change> compare_programs(const Lab& from, const Lab& to, std::span<const fs::path> files,
                                     const Levels& levels, const Announce& progress) {
  constexpr size_t kBatchesALine = 50;
  std::vector<Change> changes(files.size());
  const size_t size = from.compiler().info().unit_size;
  std::atomic<size_t> done = 0;
  parallel_for((files.size() + size - 1) / size, from.cores().count(), [&](size_t batch) {
    std::vector<Case> cases;
    std::vector<size_t> places;
    for (size_t i = batch * size; i < std::min(files.size(), (batch + 1) * size); ++i) {
      try {
        Case loaded = load_program(files[i]);
        if (const auto lack = from.lacks(loaded) ? from.lacks(loaded) : to.lacks(loaded)) throw UsageError(*lack);
        cases.push_back(std::move(loaded));
        places.push_back(i);
      } catch (const UsageError& error) {
        changes[i] = {Change::Result::NotTried, error.what()};
      }
    }
    const Outcomes before = from.run(pointers_to(cases), levels, kCampaignTrial);
    const Outcomes after = to.run(pointers_to(cases), levels, kCampaignTrial);
    for (size_t i = 0; i < cases.size(); ++i)
      changes[places[i]] = settle(from, to, cases[i], levels, before[i], after[i]);
    if (const size_t now = ++done; now % kBatchesALine == 0)
      progress(fmt::format("compared {} of {} programs", std::min(now * size, files.size()), files.size()));
  });
  return changes;
}

}  // namespace warpsmith
