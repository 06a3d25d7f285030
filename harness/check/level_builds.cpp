#include "harness/check/level_builds.hpp"

namespace warpsmith {

LevelBuilds::LevelBuilds(const Lab& lab, const Case& source, Levels levels)
    : lab_(lab), levels_(std::move(levels)), builds_(levels_.size()) {
  const Trial trial{.queue = Queue::Triage, .build = {.for_emulator = lab.can().stops_at_ptx()}};
  parallel_for(levels_.size(), lab.cores().count(),
               [&](size_t i) { builds_[i] = lab.build(make_unit({&source}), levels_[i], trial); });
}

std::vector<Outcome> LevelBuilds::run(const Case& subject) const {
  const Unit unit = make_unit({&subject});
  std::map<std::string_view, size_t> first_with_code;
  std::vector<Outcome> outcomes;
  for (size_t i = 0; i < levels_.size(); ++i) {
    const Compiled& code = builds_[i].code;
    Outcome outcome = builds_[i].outcome;
    if (builds_[i].ok() && !subject.launches.empty()) {
      const auto [first, is_new] = first_with_code.try_emplace(lab_.can().stops_at_ptx() ? code.ptx : code.cubin, i);
      outcome = is_new ? lab_.execute(unit, levels_[i], code, {.queue = Queue::Triage})[0] : outcomes[first->second];
    }
    outcome.level = levels_[i].name;
    outcomes.push_back(std::move(outcome));
  }
  return outcomes;
}

}  // namespace warpsmith
