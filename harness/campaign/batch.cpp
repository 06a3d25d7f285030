#include "harness/campaign/batch.hpp"

#include "harness/campaign/coverage_counts.hpp"
#include "harness/lab/offer.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {
namespace {

/// The texts of a unit's programs, each made when it is first needed.
class Texts {
 public:
  explicit Texts(std::vector<const Case*> cases) : cases_(std::move(cases)), texts_(cases_.size()) {}

  /// With the programs around it that the failure may need.
  RawFailure raw_failure(const Compiler& compiler, const Verdict& verdict, std::span<const Outcome> outcomes,
                         size_t failing) {
    RawFailure raw{.failure = failure_of(compiler, verdict, outcomes), .unit = {}};
    const std::vector<size_t>& part = std::ranges::find(outcomes, raw.failure.level, &Outcome::level)->needs_unit;
    for (size_t i = 0; i < texts_.size(); ++i) {
      if (i == failing) raw.focus = raw.unit.size();
      if (part.empty() ? i != failing && !compiler.info().kernels_interact : std::ranges::count(part, i) == 0) continue;
      if (texts_[i].empty()) texts_[i] = cases_[i]->program()->text();
      raw.unit.push_back(texts_[i]);
    }
    return raw;
  }

 private:
  std::vector<const Case*> cases_;
  std::vector<std::string> texts_;
};

/// Builds the programs that have passed for another architecture, and emulates them. What the emulator lacks there
/// counts as only compiled.
void test_elsewhere(const Lab& other, const ProfileMix& profiles, std::span<const Case> all,
                    std::span<const Origin> origins, const Outcomes& at_home, Trial trial, Batch& batch) {
  std::vector<const Case*> cases;
  std::vector<std::string> sources;
  std::deque<Case> own;
  for (size_t i = 0; i < all.size(); ++i) {
    if (judge(all[i].expected, at_home[i]).kind) continue;
    const Case* one = &all[i];
    // Where nothing is run, a program for one chip gives its place to what its grammar makes for the other.
    const auto grammar = std::ranges::find(profiles.grammars(), origins[i].source, &Grammar::name);
    if (lacks(other, *one) && !other.can().runs_kernels && grammar != profiles.grammars().end()) {
      if (const ProgramPtr made = grammar->generate(batch.seeds.first + i, other.platform(), {}))
        one = &own.emplace_back(make_case(made));
    }
    if (lacks(other, *one)) continue;
    cases.push_back(one);
    sources.push_back(origins[i].source);
  }
  trial.run.meter = trial.meter;
  const Outcomes outcomes = other.run(cases, {&other.compiler().main_level(), 1}, trial);
  Texts texts(cases);
  for (size_t i = 0; i < cases.size(); ++i) {
    const Verdict verdict = judge(cases[i]->expected, outcomes[i]);
    if (!verdict.kind) continue;

    RawFailure& raw = batch.failures.emplace_back(texts.raw_failure(other.compiler(), verdict, outcomes[i], i));
    raw.source = sources[i];
    raw.elsewhere = other.arch();
  }
}

}  // namespace

std::string test_batch(Track& track, Supply& supply, std::span<const KnownBug> known, u64 round, const Levels& levels,
                       Trial trial, Batch& batch) {
  const Lab& lab = track.lab;
  std::vector<Case> cases;
  std::vector<Origin> origins;
  Meter making = 0;
  for (const MeteredCore core(lab.cores(), Queue::Campaign, &making);
       cases.size() + batch.invalid < batch.seeds.count;) {
    Origin origin;
    std::optional<Case> made = supply.make(track, batch.seeds.first + cases.size() + batch.invalid, known, origin);
    ++batch.amounts[{kSourcePrograms, origin.source}];
    if (made) {
      cases.push_back(std::move(*made));
      origins.push_back(std::move(origin));
    } else {
      ++batch.invalid;
    }
  }

  Meter compiling = 0;
  Meter running = 0;
  trial.meter = &compiling;
  trial.run.meter = &running;
  const Observation observed = observe(lab, pointers_to(cases), levels, trial);
  if (const auto arch = other_arch(lab, round))
    test_elsewhere(lab.elsewhere(arch), track.profiles, cases, origins, observed.outcomes, trial, batch);
  batch.amounts[{kCoreSeconds, "generating and the reference"}] = making;
  batch.amounts[{kCoreSeconds, kCompiling}] = compiling;
  if (running > 0)
    batch.amounts[{kCoreSeconds, lab.target().devices().empty() ? "running kernels" : kWaitingForGpu}] = running;
  batch.amounts[{kCoreSeconds, "output features"}] = observed.scan_seconds;

  std::string trouble;
  Texts texts(pointers_to(cases));
  for (size_t i = 0; i < cases.size(); ++i) {
    const std::vector<Outcome>& outcomes = observed.outcomes[i];
    const Verdict verdict = judge(cases[i].expected, outcomes);
    count_coverage(*cases[i].program(), outcomes, batch.coverage);
    supply.learn(track, cases[i], origins[i], !verdict.kind, observed.features[i], observed.cpu_seconds[i], batch);
    if (verdict.incomplete) {
      ++batch.incomplete;
      const Outcome& spoiled = *std::ranges::find(outcomes, Outcome::State::Inconclusive, &Outcome::state);
      if (is_unsupported(spoiled)) {
        ++batch.amounts[{kUnsupportedPrograms, spoiled.detail}];
      } else if (!spoiled.stopped_by(Obstacle::Registers)) {
        trouble = spoiled.reason();
      }
    } else {
      batch.statements += cases[i].program()->statements();
    }
    if (!verdict.kind) continue;

    batch.failures.push_back(texts.raw_failure(lab.compiler(), verdict, outcomes, i));
    batch.failures.back().source = origins[i].source;
  }
  supply.keep(batch);
  return trouble;
}

}  // namespace warpsmith
