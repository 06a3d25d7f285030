#include "harness/campaign/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace warpsmith {
namespace {

/// What each profile is taken to have found anyway, so that one lucky program moves little.
constexpr double kPriorFeatures = 200;
constexpr double kPriorBugs = 2;
constexpr double kPriorPrograms = 20;
constexpr double kShortestMemory = 20000;  ///< In programs.
constexpr double kMostShift = 4;

}  // namespace

Schedule::Schedule(const std::vector<std::string>& names) : names_(names) {
  for (const std::string& name : names) yields_[name] = {};
}

size_t Schedule::pick(Random& random) {
  const std::scoped_lock lock(mutex_);
  std::vector<u32> weights;
  weights.reserve(names_.size());
  const double usual_cost = std::max(all_.seconds / std::max(all_.programs, 1.0), 1e-6);
  for (const std::string& name : names_) {
    const Yield& own = yields_.at(name);
    const double share = all_.seconds > 0 ? own.seconds / all_.seconds : 0;
    const double cost = (own.seconds / usual_cost + kPriorPrograms) / (own.programs + kPriorPrograms);
    const double features = (own.features + kPriorFeatures) / ((share * all_.features) + kPriorFeatures);
    const double bugs = (own.bugs + kPriorBugs) / ((share * all_.bugs) + kPriorBugs);
    // Features are only a means, so they weigh less.
    weights.push_back(static_cast<u32>(1000 * std::clamp(std::sqrt(features) * bugs, 1 / kMostShift, kMostShift) /
                                       std::max(cost, 1 / kMostShift)) +
                      1);
  }
  return random.weighted(weights);
}

void Schedule::credit(const std::string& name, const Yield& more) {
  const std::scoped_lock lock(mutex_);
  const auto own = yields_.find(name);
  if (own == yields_.end()) return;
  // New things get rare, so "lately" grows with the campaign.
  programs_ever_ += more.programs;
  const double kept = std::exp(-more.programs / std::max(kShortestMemory, programs_ever_ / 3));
  auto update = [&](Yield& yield, double part) {
    for (const auto member : {&Yield::programs, &Yield::seconds, &Yield::features, &Yield::bugs})
      yield.*member = (kept * yield.*member) + (part * more.*member);
  };
  update(all_, 1);
  for (auto& [other, yield] : yields_) update(yield, other == name ? 1 : 0);
}

}  // namespace warpsmith
