#include "harness/campaign/compare.hpp"

#include "harness/corpus/batches.hpp"
#include "harness/model/oracle.hpp"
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

/// What blame has once found with this release of CUDA, at whichever patch level.
Cell recorded_cell(const Lab& lab, const Sample& sample) {
  const std::string& version = lab.toolkit().version;
  const std::vector<Row>& rows = sample.blame.toolkits;
  auto row = std::ranges::find(rows, version, &Row::name);
  if (row == rows.end())
    row = std::ranges::find(rows, cuda_number(version), [](const Row& one) { return cuda_number(one.name); });
  if (row == rows.end()) return {};
  if (sample.shows_in(row->cell) || std::ranges::count(sample.blame.samples_fail_with, row->name) != 0)
    return Cell::failing(sample.failure.kind);
  return row->cell.ok() && sample.blame.shown_again ? Cell::passed() : Cell{};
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
  Change change = change_of(replayed(from, given, bug), replayed(to, given, bug));
  if (change.result != Change::Result::NotTried) return change;
  const Change::Result recorded = change_of(recorded_cell(from, bug.report), recorded_cell(to, bug.report)).result;
  if (recorded != Change::Result::NotTried) change.recorded = recorded;
  return change;
}

std::vector<Change> compare_programs(const Lab& from, const Lab& to, std::span<const fs::path> files,
                                     const Announce& progress) {
  std::vector<Change> changes(files.size());
  const auto left_out = in_batches(std::array{from, to}, files, "compared", progress, [&](const LoadedBatch& batch) {
    const Lab old = from.for_source(*batch.format);
    const Lab next = to.for_source(*batch.format);
    const Levels levels = basic_levels(old);
    const Outcomes before = old.run(pointers_to(batch.cases), levels, kCampaignTrial);
    const Outcomes after = next.run(pointers_to(batch.cases), levels, kCampaignTrial);
    for (size_t i = 0; i < batch.cases.size(); ++i)
      changes[batch.places[i]] = settle(old, next, batch.cases[i], levels, before[i], after[i]);
  });
  for (size_t i = 0; i < files.size(); ++i) {
    if (!left_out[i].empty()) changes[i].detail = left_out[i];
  }
  return changes;
}

}  // namespace warpsmith
