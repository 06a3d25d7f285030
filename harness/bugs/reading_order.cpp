#include "harness/bugs/reading_order.hpp"

#include <numeric>

#include "harness/bugs/likeness_words.hpp"
#include "harness/grouping/proof.hpp"
#include "harness/grouping/ranking.hpp"

namespace warpsmith {
namespace {

/// The bugs that take part in a ranking, each id once, with their samples in one row.
struct Field {
  struct Entry {
    const IndexedBug* bug;
    Neighbour::From from;
  };
  std::vector<Entry> entries;
  std::vector<std::vector<size_t>> samples_of;
  std::vector<const Evidence*> samples;

  void add(const IndexedBug& bug, Neighbour::From from) {
    entries.push_back({&bug, from});
    std::vector<size_t>& own = samples_of.emplace_back();
    for (const Evidence& sample : bug.samples) {
      own.push_back(samples.size());
      samples.push_back(&sample);
    }
  }
};

Novelty novelty_of(const Bug& bug, const Ranked& ranked, const Field& field, const Likeness& likeness) {
  Novelty novelty;
  for (const Near& near : ranked.nearest) {
    const auto& [other, from] = field.entries[near.bug];
    const Evidence& own = *field.samples[near.own_sample];
    const Evidence& its = *field.samples[near.its_sample];
    novelty.nearest.push_back({other->id, other->title, from, near.similarity,
                               what_they_share(likeness.clues(near.own_sample, near.its_sample, true), own),
                               what_differs(likeness.clues(near.own_sample, near.its_sample, false), own,
                                            likeness.clues(near.its_sample, near.own_sample, false), its),
                               other->workarounds, other->right_with});
    if (novelty.probable_repeat_of.empty() && !bug.mark.sets_apart_from(other->id) &&
        (near.similarity >= kProbableRepeat || same_cause(own, its)))
      novelty.probable_repeat_of = other->id;
  }
  return novelty;
}

}  // namespace

std::vector<size_t> reading_order(std::span<Bug* const> bugs, const BugIndex& known) {
  std::vector<size_t> order(bugs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return bugs[i]->rank(); });
  const auto fresh = static_cast<size_t>(std::ranges::count_if(bugs, &Bug::is_new));
  if (fresh == 0) return order;

  BugIndex listed;
  listed.reserve(bugs.size());
  Field field;
  std::set<std::string> taken;
  for (const size_t i : order) {
    if (!bugs[i]->is_new() && !bugs[i]->is_settled()) continue;
    field.add(listed.emplace_back(indexed(*bugs[i])), Neighbour::From::ThisList);
    // A new bug that has the id of a catalogued one is its repeat.
    if (!bugs[i]->is_new()) taken.insert(bugs[i]->id);
  }
  for (const auto& [index, from] :
       {std::pair{&shipped_index(), Neighbour::From::Catalogue}, {&known, Neighbour::From::Known}}) {
    for (const IndexedBug& bug : *index) {
      if (taken.insert(bug.id).second) field.add(bug, from);
    }
  }
  const Likeness likeness(field.samples);
  std::vector<size_t> ranked_order;
  for (const Ranked& ranked : rank_by_novelty(likeness, field.samples_of, fresh)) {
    Bug& bug = *bugs[ranked_order.emplace_back(order[ranked.bug])];
    bug.novelty = novelty_of(bug, ranked, field, likeness);
  }
  std::ranges::stable_partition(ranked_order, [&](size_t i) { return bugs[i]->novelty.probable_repeat_of.empty(); });
  std::ranges::copy(ranked_order, order.begin());
  return order;
}

std::vector<Neighbour> nearest_to(Bug bug, const BugIndex& known) {
  bug.known = bug.report.suspect_reference = false;
  bug.mark = {};
  reading_order(std::array{&bug}, known);
  std::erase_if(bug.novelty.nearest, [&](const Neighbour& near) { return near.id == bug.id; });
  return bug.novelty.nearest;
}

}  // namespace warpsmith
