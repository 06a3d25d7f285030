#include "generator/ptx/launches/plans.hpp"

#include <cmath>

namespace warpsmith::ptx {
namespace {

using Extents = std::array<u32, 3>;

constexpr double kUsualInteger = 64;
/// For an integer that is no size: a flag, a mode, a shift or an addend.
constexpr double kUsualOption = 1;
constexpr double kUsualFloat = 0.75;
constexpr double kLargestInteger = 0x1p30;

u64 threads_in(const Extents& block) { return u64{block[0]} * block[1] * block[2]; }

/// A byte may be a bool.
bool may_be_size(const Field& field) { return field.format == 0 && field.bytes > 1 && (field.indexes || field.bounds); }

/// For a parameter that only goes into results.
double value_like(const Field& field, Filling filling) {
  const bool real = field.format != 0;
  switch (filling) {
    case Filling::Signed: return real ? -1.7 : -37;
    case Filling::Bits: return real ? 1234.567 : 0x2545f491;
    case Filling::Boundary: return -1;
    case Filling::Special: return real ? 0 : -0x1p31;
    default: return real ? 0.3 : 5;
  }
}

std::vector<Extents> likely_blocks(const KernelFacts& facts, const LaunchHints& hints) {
  if (hints.block || facts.required_block) return {hints.block ? *hints.block : *facts.required_block};
  std::vector<Extents> all{{128, 1, 1}, {256, 1, 1},  {32, 1, 1}, {64, 1, 1},
                           {512, 1, 1}, {1024, 1, 1}, {16, 1, 1}, {1, 1, 1}};
  if (facts.thread_axes[1])
    all = {{16, 16, 1}, {32, 8, 1}, {32, 32, 1}, {8, 8, 1},   {32, 4, 1}, {64, 4, 1},
           {16, 8, 1},  {32, 1, 1}, {4, 4, 1},   {128, 1, 1}, {256, 1, 1}};
  if (facts.thread_axes[2]) all.insert(all.begin(), {{8, 4, 4}, {8, 8, 4}, {8, 8, 8}, {4, 4, 4}});
  if (!facts.largest_block) return all;
  // A kernel is mostly written for the limit that it names.
  const u64 most = threads_in(*facts.largest_block);
  std::erase_if(all, [&](const Extents& block) { return threads_in(block) > most; });
  all.push_back(*facts.largest_block);
  std::ranges::stable_partition(all, [&](const Extents& block) { return threads_in(block) == most; });
  return all;
}

}  // namespace

Planner::Planner(const KernelFacts& facts, const LaunchHints& hints, u32 cluster_blocks)
    : facts_(facts), hints_(hints), cluster_blocks_(cluster_blocks), blocks_(likely_blocks(facts, hints)) {
  for (size_t i = 0; i < facts.fields.size(); ++i) {
    const Field& field = facts.fields[i];
    if (!field.pointer || field.read) knobs_.push_back(i);
  }
}

Plan Planner::usual() const {
  Plan plan{.block = blocks_[0]};
  for (const Field& field : facts_.fields)
    plan.choices.push_back({field.pointer, field.format != 0 ? kUsualFloat : kUsualOption,
                            field.updated ? Filling::Zeros : Filling::Small});
  return with_blocks(with_integers(std::move(plan), kUsualInteger), 1);
}

Plan Planner::with_integers(Plan plan, double value) const {
  for (size_t i = 0; i < plan.choices.size(); ++i) {
    if (!plan.choices[i].pointer && may_be_size(facts_.fields[i])) plan.choices[i].value = value;
  }
  return plan;
}

Plan Planner::with_blocks(Plan plan, u32 count) const {
  for (size_t axis = 0; axis < plan.grid.size(); ++axis) plan.grid.at(axis) = facts_.block_axes.at(axis) ? count : 1;
  plan.grid[0] *= cluster_blocks_;
  plan.grid = hints_.grid.value_or(plan.grid);
  return plan;
}

Plan Planner::with_more_pointers(Plan plan) const {
  for (size_t i = 0; i < plan.choices.size(); ++i)
    plan.choices[i].pointer = plan.choices[i].pointer || facts_.fields[i].may_be_pointer;
  return plan;
}

Plan Planner::with_data(Plan plan, Filling filling, u32 caution) const {
  for (const size_t i : knobs_) {
    const Field& field = facts_.fields[i];
    const bool integers = field.format == 0;
    const std::array<bool, kMostCaution + 1> left_out{false, integers && field.indexes,
                                                      integers && (field.indexes || field.compared || field.updated),
                                                      integers || field.indexes};
    if (plan.choices[i].pointer && !left_out.at(caution)) plan.choices[i].filling = filling;
    if (!plan.choices[i].pointer && field.bytes > 1 && !field.indexes && !field.compared && caution < kMostCaution)
      plan.choices[i].value = value_like(field, filling);
  }
  return plan;
}

double Planner::other_value(const Plan& plan, size_t field, Random& random) const {
  const Field& facts = facts_.fields[field];
  const double now = plan.choices[field].value;
  if (facts.format != 0) return random.one_of({0.0, 1.0, -1.5, 0.125, 3.0, 100.0});
  if (facts.bytes == 1) return now == 0 ? 1 : 0;
  if (!facts.constants.empty() && random.percent(35))
    return static_cast<double>(random.pick(facts.constants)) + random.one_of({0, 0, 1});
  const auto threads = static_cast<double>(threads_in(plan.block));
  // A stride is one, or the product of other sizes.
  const double other = plan.choices[random.pick(knobs_)].value;
  return random.one_of({-1.0, 0.0, 1.0, 1.0, 1.0, 2.0, 3.0, 7.0, 16.0, 32.0, threads, 4096.0, now + 3, 2 * now, 4 * now,
                        16 * now, std::floor(now / 2), std::floor(now * other)});
}

Plan Planner::changed(Plan plan, Random& random) const {
  const size_t knob = random.below(knobs());
  if (knob == knobs_.size()) {
    plan.block = random.pick(blocks_);
  } else if (knob > knobs_.size()) {
    const size_t axis = random.below(plan.grid.size());
    plan = with_blocks(std::move(plan), 1);
    plan.grid.at(axis) = with_blocks(plan, random.one_of({1U, 2U, 3U, 4U, 8U, 32U})).grid.at(axis);
  } else if (Plan::Choice& choice = plan.choices[knobs_[knob]]; choice.pointer) {
    choice.filling = static_cast<Filling>(random.below(static_cast<size_t>(Filling::Bits)));
  } else {
    choice.value = std::clamp(other_value(plan, knobs_[knob], random), -kLargestInteger, kLargestInteger);
  }
  return plan;
}

}  // namespace warpsmith::ptx
