#include "harness/grouping/ranking.hpp"

namespace warpsmith {

std::vector<Ranked> rank_by_novelty(const Likeness& likeness, std::span<const std::vector<size_t>> bugs, size_t fresh) {
  auto meet = [&](Ranked& ranked, size_t other) {
    std::vector<Near>& nearest = ranked.nearest;
    Near best{other, nearest.size() < kNeighbours ? 0 : nearest.back().similarity};
    const double to_beat = best.similarity;
    for (const size_t own : bugs[ranked.bug]) {
      for (const size_t its : bugs[other]) {
        if (const double similarity = likeness.between(own, its, best.similarity); similarity > best.similarity)
          best = {other, similarity, own, its};
      }
    }
    if (best.similarity <= to_beat) return;
    nearest.insert(std::ranges::upper_bound(nearest, best.similarity, std::greater{}, &Near::similarity), best);
    nearest.resize(std::min(nearest.size(), kNeighbours));
  };
  std::vector<Ranked> order(fresh);
  for (size_t i = 0; i < fresh; ++i) {
    order[i].bug = i;
    for (size_t known = fresh; known < bugs.size(); ++known) meet(order[i], known);
  }
  for (auto next = order.begin(); next != order.end(); ++next) {
    std::iter_swap(next, std::ranges::min_element(next, order.end(), {}, [](const Ranked& ranked) {
                     return std::pair(ranked.nearest.empty() ? 0 : ranked.nearest[0].similarity, ranked.bug);
                   }));
    std::for_each(next + 1, order.end(), [&](Ranked& later) { meet(later, next->bug); });
  }
  return order;
}

}  // namespace warpsmith
