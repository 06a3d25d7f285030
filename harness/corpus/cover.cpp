#include "harness/corpus/cover.hpp"

#include <map>
#include <numeric>
#include <queue>

#include "harness/corpus/observe.hpp"

namespace warpsmith {
namespace {

constexpr unsigned kExchangeRounds = 8;

class Cover {
 public:
  explicit Cover(std::span<const CoverItem> items) : items_(items), chosen_(items.size()), sole_(items.size()) {}

  /// Takes the item whose missing features weigh most, until none is missing. Weights only fall, so an item's old
  /// weight bounds its new one.
  /// Returns them in that order.
  std::vector<size_t> fill(const std::function<double(OutputFeature)>& weight) {
    std::vector<size_t> order;
    using Offer = std::tuple<double, size_t, size_t>;
    auto offer = [&](size_t i) {
      double gain = 0;
      for (const OutputFeature f : items_[i].features) gain += holders_[f] == 0 ? weight(f) : 0;
      return Offer{gain, ~items_[i].bytes, ~i};
    };
    std::priority_queue<Offer> offers;
    for (size_t i = 0; i < items_.size(); ++i) offers.push(offer(i));
    while (!offers.empty()) {
      const size_t i = ~std::get<2>(offers.top());
      offers.pop();
      const Offer now = offer(i);
      if (std::get<0>(now) == 0) continue;
      if (offers.empty() || now >= offers.top()) {
        add(i);
        order.push_back(i);
      } else {
        offers.push(now);
      }
    }
    std::vector<size_t> all = chosen();
    prune(all);
    return order;
  }

  /// Takes in each item that lets two others go, or a larger one. False if there is none.
  bool exchange() {
    bool changed = false;
    for (size_t i = 0; i < items_.size(); ++i) {
      if (chosen_[i]) continue;
      std::map<size_t, size_t> relieved;
      for (const OutputFeature f : items_[i].features) {
        if (holders_[f] == 1) ++relieved[holder_sum_[f]];
      }
      std::vector<size_t> spare;
      for (const auto& [item, count] : relieved) {
        if (count == sole_[item]) spare.push_back(item);
      }
      if (spare.empty()) continue;
      add(i);
      const std::vector<size_t> gone = prune(spare);
      if (gone.size() > 1 || items_[gone[0]].bytes > items_[i].bytes) {
        changed = true;
      } else {
        add(gone[0]);
        remove(i);
      }
    }
    return changed;
  }

  [[nodiscard]] std::vector<size_t> chosen() const {
    std::vector<size_t> list;
    for (size_t i = 0; i < items_.size(); ++i) {
      if (chosen_[i]) list.push_back(i);
    }
    return list;
  }

  /// Removes those of the items that no feature needs, the largest first, and returns them.
  std::vector<size_t> prune(std::vector<size_t>& candidates) {
    std::ranges::stable_sort(candidates, std::greater{}, [&](size_t i) { return items_[i].bytes; });
    std::vector<size_t> gone;
    for (const size_t i : candidates) {
      if (sole_[i] != 0) continue;
      remove(i);
      gone.push_back(i);
    }
    return gone;
  }

 private:
  void add(size_t i) {
    chosen_[i] = true;
    for (const OutputFeature f : items_[i].features) {
      if (holders_[f] == 1) --sole_[holder_sum_[f]];
      holder_sum_[f] += i;
      if (++holders_[f] == 1) ++sole_[i];
    }
  }

  void remove(size_t i) {
    chosen_[i] = false;
    for (const OutputFeature f : items_[i].features) {
      holder_sum_[f] -= i;
      if (--holders_[f] == 1) ++sole_[holder_sum_[f]];
    }
  }

  std::span<const CoverItem> items_;
  std::vector<bool> chosen_;
  std::vector<size_t> sole_;  ///< By item: the features that no other chosen item has.
  std::vector<u32> holders_ = std::vector<u32>(kOutputFeatureSpace);
  /// The sum of the holders' indices, which names the holder where there is one.
  std::vector<size_t> holder_sum_ = std::vector<size_t>(kOutputFeatureSpace);
};

}  // namespace

std::vector<CoverStep> most_valuable_first(std::span<const CoverItem> items) {
  std::vector<CoverStep> steps;
  FeatureSet covered;
  for (const size_t i : Cover(items).fill([](OutputFeature) { return 1.0; })) {
    covered.insert(items[i].features);
    steps.push_back({i, covered.size()});
  }
  return steps;
}

std::vector<size_t> smallest_cover(std::span<const CoverItem> items) {
  std::vector<u32> frequency(kOutputFeatureSpace);
  for (const CoverItem& item : items) {
    for (const OutputFeature f : item.features) ++frequency[f];
  }
  auto cost = [&](const std::vector<size_t>& cover) {
    size_t bytes = 0;
    for (const size_t i : cover) bytes += items[i].bytes;
    return std::pair(cover.size(), bytes);
  };
  std::optional<std::vector<size_t>> best;
  // Rare features decide which items are needed, so weighing them more mostly wins. Not always: try both.
  for (const bool by_rarity : {true, false}) {
    Cover cover(items);
    cover.fill([&](OutputFeature f) { return by_rarity ? 1.0 / frequency[f] : 1.0; });
    for (unsigned round = 0; round < kExchangeRounds && cover.exchange();) ++round;
    std::vector<size_t> chosen = cover.chosen();
    cover.prune(chosen);
    if (!best || cost(cover.chosen()) < cost(*best)) best = cover.chosen();
  }
  std::vector<size_t> cover = best.value_or(std::vector<size_t>{});
  std::ranges::stable_sort(cover, std::greater{}, [&](size_t i) { return items[i].features.size(); });
  return cover;
}

}  // namespace warpsmith
