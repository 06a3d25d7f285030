#include "generator/cuda/grammar/spell.hpp"

#include <set>

namespace warpsmith {
namespace {

/// Where the spellings of the nodes lie that this one fits. Nothing inside a function that the compiler evaluates is
/// among them.
std::vector<const Spelling**> homes_for(Program& program, const Spelling& spelling, bool only_plain) {
  std::vector<const Spelling**> homes;
  const Function* evaluated = nullptr;
  each_node(program, [&](const Node& node, const Spelling*& own) {
    if (node.kind == Node::Kind::Function && own != nullptr && own->feature == Feature::Constexpr)
      evaluated = node.function;
    if ((evaluated != nullptr && node.function == evaluated) || own == &spelling || (only_plain && own != nullptr))
      return;
    if (form_of(node, &spelling)) homes.push_back(&own);
  });
  return homes;
}

}  // namespace

void spell(Program& program, const Policy& policy, const Platform& platform, Random& random) {
  std::vector<const Spelling*> drawn;
  for (const Spelling& spelling : spellings()) {
    if (!policy.has(spelling.feature) || !offers(platform, spelling)) continue;
    // Few rows fit a record, a function or a library, so these are drawn more often.
    const bool rare = spelling.kind == Node::Kind::Record || spelling.kind == Node::Kind::Function;
    if (is_one_of(spelling.feature, {Feature::Constexpr, Feature::Heap}) ||
        random.percent(is_from_library(spelling) || !is_cpp(spelling.feature) ? 50 : (rare ? 30 : 20)))
      drawn.insert(drawn.begin() + random.below(drawn.size() + 1), &spelling);
  }
  std::ranges::stable_partition(drawn, [](const Spelling* s) { return s->feature == Feature::Constexpr; });
  for (const Spelling* spelling : drawn) {
    std::vector<const Spelling**> homes = homes_for(program, *spelling, true);
    for (u32 n = random.between(1, 1 + policy[spelling->feature]); n > 0 && !homes.empty(); --n) {
      const auto home = homes.begin() + random.below(homes.size());
      **home = spelling;
      homes.erase(home);
    }
  }
}

bool respell(Program& program, const Platform& platform, Random& random) {
  std::set<Feature> features;
  each_node(program, [&](const Node&, const Spelling* own) {
    if (own != nullptr) features.insert(own->feature);
  });
  if (features.empty()) return false;
  std::vector<const Spelling*> rows;
  for (const Spelling& spelling : spellings()) {
    if (features.contains(spelling.feature) && offers(platform, spelling)) rows.push_back(&spelling);
  }
  if (rows.empty()) return false;
  const Spelling* spelling = random.pick(rows);
  const std::vector<const Spelling**> homes = homes_for(program, *spelling, false);
  if (!homes.empty()) *random.pick(homes) = spelling;
  return !homes.empty();
}

}  // namespace warpsmith
