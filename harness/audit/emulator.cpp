#include "harness/audit/emulator.hpp"

#include "generator/cuda/program/text.hpp"
#include "harness/campaign/campaign.hpp"
#include "harness/lab/offer.hpp"
#include "harness/support/errors.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {
namespace {

Levels levels_for(const Lab& lab, u64 round) {
  const Level& usual = lab.compiler().main_level();
  Levels others = all_levels(lab);
  std::erase_if(others, [&](const Level& level) { return level.front_end == usual.front_end; });
  return others.empty() ? Levels{usual} : Levels{usual, others.at(round % others.size())};
}

bool fails_running(const Cell& cell) { return cell.state == Cell::State::Fails && !is_compile_time(cell.kind); }

EmulatorAudit::Difference examine(const Lab& lab, const Case& subject, const std::string& name, const Outcome& emulated,
                                  const fs::path& folder) {
  EmulatorAudit::Difference d{name, emulated.level, cell_of(subject.expected, emulated)};
  if (lab.can().sees_back_end) {
    const Outcome real =
        lab.run(subject, lab.compiler().level(d.level), {.queue = Queue::Hazard, .build = {.minimal = true}});
    d.on_gpu = cell_of(subject.expected, real);
    d.confirmed = fails_running(d.on_gpu);
    d.same = fail_alike(subject, emulated, real);
  }
  if (!folder.empty()) {
    d.file = folder / fmt::format("{}-{}.wsp", replace_all(replace_all(name, " ", "-"), "/", "-"), d.level);
    write_file(d.file, subject.program()->text());
  }
  return d;
}

}  // namespace

EmulatorAudit audit_emulator(const Lab& lab, const AuditedPrograms& programs, const fs::path& folder, bool rotate) {
  if (!folder.empty()) make_folder(folder);
  Trial trial = kCampaignTrial;
  trial.build.product = Product::Ptx;
  trial.build.share_front_end = false;
  EmulatorAudit result;
  std::mutex mutex;
  auto record = [&](const Lab& own, const Case& subject, const std::string& name, std::span<const Outcome> outcomes) {
    const Outcome* not_run = nullptr;
    for (const Outcome& outcome : outcomes) {
      if (fails_running(cell_of(subject.expected, outcome))) {
        EmulatorAudit::Difference difference = examine(own, subject, name, outcome, folder);
        const std::scoped_lock lock(mutex);
        return result.differences.push_back(std::move(difference));
      }
      if (outcome.state != Outcome::State::Ran && (not_run == nullptr || is_unsupported(outcome))) not_run = &outcome;
    }
    const std::scoped_lock lock(mutex);
    if (not_run == nullptr) {
      ++result.agreed;
    } else if (is_unsupported(*not_run)) {
      ++result.unsupported[not_run->detail];
    } else {
      result.not_run.push_back({name + " at " + not_run->level, cell_of(subject.expected, *not_run)});
    }
  };
  const u64 invalid = programs.each_batch(
      lab, lab.compiler().info().unit_size, [&](const Lab& own, const NamedCases& batch, u64 round) {
        if (batch.cases.empty()) return;
        if (batch.cases[0].is_ptx())
          throw UsageError(
              "the emulator is the reference of PTX programs, so --ptx would compare it with itself; `warpsmith doctor "
              "--operations` compares it with a GPU");
        const Outcomes outcomes =
            own.emulated().run(pointers_to(batch.cases), rotate ? levels_for(own, round) : all_levels(own), trial);
        for (size_t i = 0; i < batch.cases.size(); ++i) record(own, batch.cases[i], batch.names[i], outcomes[i]);
      });
  result.invalid = invalid;
  return result;
}

}  // namespace warpsmith
