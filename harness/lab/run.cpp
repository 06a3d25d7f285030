// Lab::run: takes a batch through its levels, and does once what several levels have in common.
#include <map>
#include <mutex>

#include "generator/core/text.hpp"
#include "harness/compilers/refusal.hpp"
#include "harness/lab/bisect.hpp"
#include "harness/lab/lab.hpp"
#include "harness/lab/shared.hpp"

namespace warpsmith {
namespace {

/// More processes on one GPU starve each other.
constexpr unsigned kProgramsOnGpu = 4;

/// It lasts for one call, so that a second try is always a real one.
class BatchRun {
 public:
  BatchRun(const Lab& lab, std::span<const Case* const> cases, const Trial& trial, const BuildObserver& observer)
      : lab_(lab), cases_(cases), trial_(trial), observer_(observer) {}

  PartResult attempt(const Part& part, const Level& level, bool runs) {
    std::vector<const Case*> cases;
    cases.reserve(part.size());
    for (size_t i : part) cases.push_back(cases_[i]);
    const Unit unit = make_unit(std::move(cases));
    const Build made = build(part, unit, level);
    if (!made.ok()) return {{made.outcome}, true};
    if (observer_) observer_(unit, level, made);
    if (!runs) return {std::vector(part.size(), made.outcome)};
    std::vector<Outcome> outcomes = execute(part, unit, level, made);
    // One kernel that the driver refuses can take the whole module along.
    if (std::ranges::all_of(outcomes, [](const Outcome& o) { return o.failed_as(Kind::LoadFailure); }))
      return {{outcomes[0]}, true};
    if (part.size() == 1) outcomes[0].log.insert(0, made.outcome.log);
    return {std::move(outcomes)};
  }

 private:
  struct SharedRun {
    std::mutex mutex;
    std::vector<Outcome> outcomes;
  };

  Build build(const Part& part, const Unit& unit, const Level& level) {
    if (!trial_.build.share_front_end || !level.shares_ptx()) return lab_.build(unit, level, trial_);
    std::unique_lock lock(mutex_);
    std::string& known = ptx_[{part, level.front_end}];
    const std::string ptx = known;
    lock.unlock();
    if (!ptx.empty()) {
      if (Build made = lab_.build(unit, level, trial_, ptx); made.ok()) return made;
    }
    Build made = lab_.build(unit, level, trial_);
    lock.lock();
    if (made.ok()) known = made.code.ptx;
    return made;
  }

  /// Most levels differ only in what the back end does, so each PTX is emulated once. A whole program is slow to start,
  /// so each machine code of one is run once.
  std::vector<Outcome> execute(const Part& part, const Unit& unit, const Level& level, const Build& made) {
    const bool by_machine_code = trial_.build.share_host_pass && !made.machine_code.empty() && !level.needs_driver();
    if (!lab_.can().stops_at_ptx() && !by_machine_code) return run_code(unit, level, made.code);
    std::unique_lock all(mutex_);
    SharedRun& shared = runs_[{part, lab_.can().stops_at_ptx() ? made.code.ptx : made.machine_code}];
    all.unlock();
    const std::scoped_lock lock(shared.mutex);
    if (shared.outcomes.empty()) shared.outcomes = run_code(unit, level, made.code);
    return shared.outcomes;
  }

  std::vector<Outcome> run_code(const Unit& unit, const Level& level, const Compiled& code) {
    std::optional<Cores::Lease> place;
    if (trial_.run.shares_gpu) place.emplace(places_on_gpu_, false);
    return lab_.execute(unit, level, code, trial_);
  }

  const Lab& lab_;
  std::span<const Case* const> cases_;
  const Trial& trial_;
  const BuildObserver& observer_;
  std::mutex mutex_;
  std::map<std::pair<Part, std::vector<std::string>>, std::string> ptx_;  ///< By the front end's flags.
  std::map<std::pair<Part, std::string>, SharedRun> runs_;                ///< By the code that runs.
  Cores places_on_gpu_{kProgramsOnGpu};
};

/// A matrix instruction holds all its operands in registers at once, so ptxas is right to refuse it under a low limit.
void excuse_register_limit(const Case& subject, Outcome& outcome) {
  if (!lacks_registers(outcome)) return;
  if (subject.program() == nullptr || !subject.program()->holds_many_registers()) return;
  outcome = inconclusive("an instruction needs more registers than are allowed", outcome.log);
  outcome.obstacle = Obstacle::Registers;
}

/// Cases share a unit only if they have one standard, and if all or none of them wait for headers.
std::map<std::pair<bool, bool>, Part> by_dialect(std::span<const Case* const> cases) {
  std::map<std::pair<bool, bool>, Part> parts;
  for (size_t i = 0; i < cases.size(); ++i) parts[{cases[i]->needs.cpp20, cases[i]->has_libraries()}].push_back(i);
  return parts;
}

}  // namespace

Outcomes Lab::run(std::span<const Case* const> cases, std::span<const Level> levels, const Trial& trial,
                  const BuildObserver& observer) const {
  auto dialects = by_dialect(cases);
  std::vector<std::vector<Outcome>> columns(levels.size(), std::vector(cases.size(), inconclusive("not tried")));
  Trial own = trial;
  own.build.for_emulator = trial.run.enabled && can().stops_at_ptx();
  BatchRun batch(*this, cases, own, observer);
  // The campaign has a thread for each core already. Other callers wait for the answer, and get it sooner so.
  const bool in_turn = trial.queue == Queue::Campaign;
  std::atomic<size_t> done = 0;
  parallel_for(levels.size(), in_turn ? 1 : std::max(cores().count(), 4U), [&](size_t turn) {
    // The higher levels fail more often, and a failure from shared PTX is built a second time.
    const size_t i = trial.build.share_front_end ? levels.size() - 1 - turn : turn;
    const bool runs = trial.run.enabled && can().runs_kernels && (i == 0 || target().runs_each_level());
    for (auto& [dialect, all] : dialects) {
      if (all.empty()) continue;
      bisect(all, [&](const Part& part) { return batch.attempt(part, levels[i], runs); }, columns[i]);
      // A compiler that hangs at one level mostly does so at the next, and each wait costs as much as many batches.
      if (in_turn && trial.build.share_front_end)
        std::erase_if(all, [&](size_t one) { return columns[i][one].failed_as(Kind::CompilerHang); });
    }
    if (trial.build.share_host_pass) shared_->tell(fmt::format("tried {} of {} levels", ++done, levels.size()));
  });
  Outcomes outcomes(cases.size());
  for (size_t level = 0; level < levels.size(); ++level) {
    for (size_t i = 0; i < cases.size(); ++i) {
      excuse_register_limit(*cases[i], columns[level][i]);
      outcomes[i].push_back(std::move(columns[level][i]));
      outcomes[i].back().level = levels[level].name;
    }
  }
  return outcomes;
}

std::vector<Outcome> Lab::run(const Case& one, std::span<const Level> levels, const Trial& trial) const {
  return std::move(run(std::array{&one}, levels, trial)[0]);
}

Outcome Lab::run(const Case& one, const Level& level, const Trial& trial) const {
  return std::move(run(one, {&level, 1}, trial)[0]);
}

}  // namespace warpsmith
