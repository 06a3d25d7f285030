#include "harness/bugs/bug_set.hpp"

#include "harness/bugs/bug_files.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/triage/evidence.hpp"

namespace warpsmith {
namespace {

bool tells_more(const Sample& fresh, const Sample& standing) {
  // The bug's name has its kind.
  if (!fresh.subject.program() || fresh.flaky() || fresh.failure.kind != standing.failure.kind) return false;
  // A GPU is better proof than the emulator.
  if (fresh.emulated() != standing.emulated()) return standing.emulated();
  if (fresh.subject.language() != standing.subject.language() && standing.subject.language() != nullptr) return false;
  if (!standing.subject.program()) return standing.needs_unit;
  auto is_usual = [](const Sample& s) { return s.failure.level == compiler_of(s).main_level().name; };
  if (is_usual(fresh) != is_usual(standing)) return is_usual(fresh);
  return 3 * fresh.subject.program()->complexity() < 2 * standing.subject.program()->complexity();
}

/// A marked duplicate may have nothing else in common with its original, so it catches its own repeats.
bool catches(const Bug& one, const Bug& other) {
  return one.mark.as == Mark::As::Duplicate && one.id != other.id && same_bug(one, other);
}

/// Each duplicate comes after its original, and what it catches comes last.
void put_in_turn(std::vector<std::pair<fs::path, Bug>>& all) {
  std::map<std::string, Mark> marks;
  for (const auto& [folder, bug] : all) marks[bug.id].update(bug.mark);
  std::map<std::string, size_t> turns;
  for (const auto& [folder, bug] : all) {
    const bool has_own_turn = marks[bug.id].as == Mark::As::Duplicate ||
                              std::ranges::any_of(marks, [&](const auto& one) { return one.second.of == bug.id; });
    const bool is_caught =
        !has_own_turn && std::ranges::any_of(all, [&](const auto& one) { return catches(one.second, bug); });
    turns[bug.id] = is_caught ? marks.size() + 1 : steps_to_original(bug.id, marks);
  }
  std::ranges::stable_sort(all, {}, [&](const auto& one) { return turns.at(one.second.id); });
}

}  // namespace

Bug* BugSet::with_id(const std::string& id) {
  const auto found = std::ranges::find(bugs_, id, &Bug::id);
  return found == bugs_.end() ? nullptr : &*found;
}

Bug* BugSet::match(const Bug& other) { return cover(other, same_bug); }
Bug* BugSet::match_fresh(const Bug& fresh) { return cover(fresh, same_cause); }

std::optional<size_t> BugSet::take_as_repeat(const Bug& draft) {
  Bug* same = match_fresh(draft);
  if (same == nullptr || (!same->is_settled() && tells_more(draft.report, same->report))) return std::nullopt;
  add_reduction(*same, draft.report);
  return std::ranges::find(bugs_, same, [](Bug& bug) { return &bug; }) - bugs_.begin();
}

Bug* BugSet::cover(const Bug& other, bool (*same)(const Bug&, const Bug&)) {
  auto found = std::ranges::find(bugs_, other.id, &Bug::id);
  if (found == bugs_.end()) found = std::ranges::find_if(bugs_, [&](const Bug& bug) { return same(bug, other); });
  if (found == bugs_.end()) return nullptr;
  found->take_in(other);
  return &*found;
}

bool add_reduction(Bug& bug, Sample fresh) {
  const bool takes_over = !bug.is_settled() && tells_more(fresh, bug.report);
  if (takes_over) std::swap(bug.report, fresh);
  if (fresh.subject.program()) bug.keep_sample("reduced", fresh.subject.program()->text());
  if (bug.evidence.size() < kSamplesKept) bug.evidence.push_back(evidence_of(fresh));
  return takes_over;
}

size_t steps_to_original(std::string id, const std::map<std::string, Mark>& marks) {
  size_t steps = 0;
  // Marks may form a circle.
  for (; steps < marks.size() && marks.contains(id) && marks.at(id).as == Mark::As::Duplicate; ++steps)
    id = marks.at(id).of;
  return steps;
}

std::vector<Group> group_findings(std::span<const fs::path> roots) {
  std::vector<std::pair<fs::path, Bug>> all;
  std::set<fs::path> seen;
  for (const fs::path& root : roots) {
    for (const fs::path& folder : finding_folders(root)) {
      if (seen.insert(fs::canonical(folder)).second) all.emplace_back(folder, load_bug(folder));
    }
  }
  put_in_turn(all);
  std::vector<Group> groups;
  std::vector<std::vector<const Bug*>> members;
  for (const auto& [folder, bug] : all) {
    auto any_member = [&](size_t i, const auto& test) { return std::ranges::any_of(members[i], test); };
    auto is_original = [&](const Bug* m) { return bug.mark.as == Mark::As::Duplicate && bug.mark.of == m->id; };
    auto is_apart = [&](const Bug* m) {
      return m->id != bug.id && (m->mark.sets_apart_from(bug.id) || bug.mark.sets_apart_from(m->id));
    };
    auto is_its_repeat = [&](const Bug* m) { return same_bug(*m, bug); };
    size_t place = 0;
    while (place < groups.size() && !any_member(place, is_original)) ++place;
    for (size_t i = 0; place == groups.size() && i < groups.size(); ++i) {
      if ((same_bug(groups[i].bug, bug) || any_member(i, is_its_repeat)) && !any_member(i, is_apart)) place = i;
    }
    if (place == groups.size()) {
      groups.push_back({bug, {}});
      members.emplace_back();
    } else {
      Bug& first = groups[place].bug;
      first.take_in(bug);
      first.tally.count += bug.tally.count;
      if (bug.mark.as != Mark::As::Duplicate) first.take_mark_of(bug);
    }
    groups[place].members.push_back(folder);
    members[place].push_back(&bug);
  }
  return groups;
}

}  // namespace warpsmith
