#include "harness/grouping/similarity.hpp"

#include <cmath>
#include <map>

#include "harness/grouping/proof.hpp"

namespace warpsmith {
namespace {

using Clues = std::map<Clue, double>;

/// The weights were tuned once, on tests/fixtures/grouping.
Clues clues_of(const Evidence& e) {
  using enum Clue::Sort;
  Clues all;
  auto add = [&](Clue::Sort sort, const Trigger& what, double weight) {
    if (!what.first.empty()) all[{sort, what}] = std::max(all[{sort, what}], weight);
  };
  add(Part, {e.stage == Stage::BackEnd ? "ptxas" : e.optimizer}, 2);
  for (const std::string& trait : e.signature.traits) add(Operation, trait, 0.5);
  for (const Trigger& cure : e.signature.cures) {
    add(Operation, cure, cure.is_pair() ? 1 : 2);
    add(Operation, cure.first, 1);
    add(Operation, cure.second, 0.5);
  }
  for (const auto& explanation : e.explanations)
    add(Explanation, explanation.name, explanation.name == firm_name(e.explanations) ? 3 : 1);
  for (const std::string& name : e.partial_explanations) add(Explanation, name, 1);
  for (const std::string& message : e.signature.messages) add(Place, message, 2);
  add(Place, known_by_message(e.failure) ? e.failure.detail : e.header, 2);

  auto fails = [](const Row& row) { return row.cell.state == Cell::State::Fails; };
  bool was_right = false;
  std::string last_wrong;
  for (const Row& row : e.toolkits) {
    if (fails(row) && was_right && last_wrong.empty()) add(WrongSince, row.name, 1);
    if (fails(row)) last_wrong = row.name;
    if (row.cell.has_verdict()) was_right = row.cell.ok();
  }
  if (was_right) add(WrongUntil, last_wrong, 1);
  if (const auto lowest = std::ranges::find_if(e.levels, fails); lowest != e.levels.end())
    add(LowestLevel, lowest->name, 1);
  return all;
}

/// Visits each name that has a verdict in both tables, and says whether the two agree.
void each_shared_row(std::span<const Row> one, std::span<const Row> other, const auto& visit) {
  for (const Row& row : one) {
    const auto same = std::ranges::find(other, row.name, &Row::name);
    if (same != other.end() && row.cell.has_verdict() && same->cell.has_verdict())
      visit(row.name, row.cell.ok() == same->cell.ok());
  }
}

double agreement(std::span<const Row> one, std::span<const Row> other) {
  double shared = 0;
  double agreeing = 0;
  each_shared_row(one, other, [&](const std::string&, bool agree) {
    shared += 1;
    agreeing += agree ? 1 : 0;
  });
  return shared == 0 ? 1 : agreeing / shared;
}

}  // namespace

Likeness::Likeness(std::vector<const Evidence*> samples) : samples_(std::move(samples)) {
  struct Use {
    u32 place = 0;
    double samples = 0;
  };
  std::map<Clue, Use> uses;
  std::vector<Clues> all;
  for (const Evidence* sample : samples_) {
    for (const auto& [clue, weight] : all.emplace_back(clues_of(*sample))) uses[clue].samples += 1;
  }
  for (auto& [clue, use] : uses) {
    use.place = static_cast<u32>(clues_.size());
    clues_.push_back(clue);
  }
  for (Clues& own : all) {
    double squares = 0;
    for (auto& [clue, weight] : own) {
      weight *= std::log(static_cast<double>(all.size() + 1) / uses[clue].samples);
      squares += weight * weight;
    }
    std::vector<Weight>& weights = weights_.emplace_back();
    for (const auto& [clue, weight] : own)
      weights.push_back({uses[clue].place, static_cast<float>(weight / std::sqrt(squares))});
  }
}

double Likeness::between(size_t one, size_t other, double to_beat) const {
  double cosine = 0;
  auto theirs = weights_[other].begin();
  const auto end = weights_[other].end();
  for (const Weight& own : weights_[one]) {
    while (theirs != end && theirs->clue < own.clue) ++theirs;
    if (theirs != end && theirs->clue == own.clue) cosine += own.value * theirs->value;
  }
  if (cosine <= to_beat) return 0;
  const Evidence& a = *samples_[one];
  const Evidence& b = *samples_[other];
  if (is_compile_time(a.failure.kind) != is_compile_time(b.failure.kind) || !may_lie_in_one_part(a, b)) return 0;
  return std::min(cosine, 1.0) * agreement(a.toolkits, b.toolkits) * agreement(a.levels, b.levels);
}

std::vector<Clue> Likeness::clues(size_t one, size_t other, bool shared) const {
  std::vector<Weight> weights = weights_[one];
  std::erase_if(weights, [&](const Weight& own) {
    return std::ranges::binary_search(weights_[other], own.clue, {}, &Weight::clue) != shared;
  });
  std::ranges::stable_sort(weights, std::greater{}, &Weight::value);
  std::vector<Clue> found;
  std::ranges::transform(weights, std::back_inserter(found), [&](const Weight& own) { return clues_[own.clue]; });
  return found;
}

std::vector<std::string> differing_rows(std::span<const Row> one, std::span<const Row> other) {
  std::vector<std::string> names;
  each_shared_row(one, other, [&](const std::string& name, bool agree) {
    if (!agree) names.push_back(name);
  });
  return names;
}

}  // namespace warpsmith
