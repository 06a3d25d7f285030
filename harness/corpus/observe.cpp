#include "harness/corpus/observe.hpp"

#include <fmt/format.h>

#include "generator/core/random.hpp"
#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

OutputFeature feature_of(const Fact& fact, u64 salt) {
  u64 hash = salt;
  for (const u64 part : {static_cast<u64>(fact.aspect), fact.first, fact.second}) hash = Random(hash ^ part).next();
  return static_cast<OutputFeature>(hash >> (64 - kOutputFeatureBits));
}

/// The case whose kernel or function this is.
std::optional<size_t> owner_of(std::string_view function, const Unit& unit) {
  for (size_t i = 0; i < unit.cases.size(); ++i) {
    const auto member = unit.cases.size() == 1 ? std::nullopt : std::optional(i);
    if (function == unit.kernels[i] || unit.cases[i]->format->owns(function, member)) return i;
  }
  return std::nullopt;
}

}  // namespace

std::vector<OutputFeatures> features_of(const Unit& unit, const Level& level, const Build& build) {
  std::vector<OutputFeatures> features(unit.cases.size());
  auto add = [&](const FunctionFacts& function, u64 salt) {
    const auto owner = owner_of(function.name, unit);
    if (!owner) return;
    for (const Fact& fact : function.facts) {
      // Pairs are most of all features. At the other levels they would fill the corpus, and few bugs need those.
      const bool pair = fact.aspect == Aspect::PtxPair || fact.aspect == Aspect::SassPair;
      if (!pair || level.role == Level::Role::Main) features[*owner].push_back(feature_of(fact, salt));
    }
  };
  const u64 front_end = stable_hash(shell_command(level.front_end));
  std::map<std::string, u32> declared;
  // PTX that is the source itself says nothing of a compiler.
  for (const FunctionFacts& function : scan_ptx(!unit.cases.empty() && unit.cases[0]->is_ptx() ? "" : build.code.ptx)) {
    add(function, front_end);
    declared[function.name] = function.local_bytes;
  }
  for (FunctionFacts& function : scan_cubin(build.code.cubin)) {
    const u32 spilled = function.local_bytes - std::min(function.local_bytes, declared[function.name]);
    function.facts.push_back({Aspect::Spills, bucket(spilled)});
    add(function, stable_hash(level.name));
  }
  std::ranges::for_each(features, sort_unique);
  return features;
}

Observation observe(const Lab& lab, std::span<const Case* const> cases, std::span<const Level> levels,
                    const Trial& trial) {
  Observation observed{.outcomes = {},
                       .features = std::vector<OutputFeatures>(cases.size()),
                       .cpu_seconds = std::vector<double>(cases.size())};
  std::mutex mutex;
  const BuildObserver on_built = [&](const Unit& unit, const Level& level, const Build& build) {
    const Stopwatch clock;
    const std::vector<OutputFeatures> found = features_of(unit, level, build);
    const std::scoped_lock lock(mutex);
    for (size_t i = 0; i < found.size(); ++i) {
      const auto place = static_cast<size_t>(std::ranges::find(cases, unit.cases[i]) - cases.begin());
      observed.cpu_seconds[place] += build.cpu_seconds * static_cast<double>(unit.cases[i]->source.size()) /
                                     static_cast<double>(unit.source.size());
      OutputFeatures& all = observed.features[place];
      all.insert(all.end(), found[i].begin(), found[i].end());
    }
    observed.scan_seconds += clock.seconds();
  };
  observed.outcomes = lab.run(cases, levels, trial, on_built);
  std::ranges::for_each(observed.features, sort_unique);
  return observed;
}

Observation observe_built(const Lab& lab, std::span<const Case* const> cases, std::span<const Level> levels) {
  Observation observed =
      observe(lab, cases, levels,
              {.build = {.minimal = true, .share_front_end = true, .time_share = kCampaignTrial.build.time_share},
               .run = {.enabled = false}});
  for (const std::vector<Outcome>& outcomes : observed.outcomes) {
    const auto spoiled =
        std::ranges::find_if(outcomes, [](const Outcome& o) { return o.stopped_by(Obstacle::Machine); });
    // A program on which the compiler hangs is not built at the remaining levels.
    const bool hangs = std::ranges::any_of(outcomes, [](const Outcome& o) { return o.failed_as(Kind::CompilerHang); });
    if (spoiled != outcomes.end() && !hangs)
      throw MachineError("a program could not be built, so its features would be lost: " + spoiled->detail);
  }
  return observed;
}

}  // namespace warpsmith
