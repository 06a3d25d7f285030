#include "harness/bugs/bug_set.hpp"

#include "generator/edit/complexity.hpp"
#include "generator/program/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/triage/same_bug.hpp"

namespace warpsmith {
namespace {

bool tells_more(const Sample& fresh, const Sample& standing) {
  // The bug's name has its kind.
  if (!fresh.subject.program || fresh.flaky() || fresh.failure.kind != standing.failure.kind) return false;
  // A GPU is better proof than the emulator.
  if (fresh.emulated() != standing.emulated()) return standing.emulated();
  if (!standing.subject.program) return standing.needs_unit;
  auto is_usual = [](const Sample& s) { return s.failure.level == compiler_of(s).main_level().name; };
  if (is_usual(fresh) != is_usual(standing)) return is_usual(fresh);
  return 3 * complexity(*fresh.subject.program).code < 2 * complexity(*standing.subject.program).code;
}

}  // namespace

Bug* BugSet::with_id(const std::string& id) {
  const auto found = std::ranges::find(bugs_, id, &Bug::id);
  return found == bugs_.end() ? nullptr : &*found;
}

Bug* BugSet::match(const Bug& other, bool by_id) {
  auto found = by_id ? std::ranges::find(bugs_, other.id, &Bug::id) : bugs_.end();
  if (found == bugs_.end()) found = std::ranges::find_if(bugs_, [&](const Bug& bug) { return same_bug(bug, other); });
  if (found == bugs_.end()) return nullptr;
  widen(found->signature, other.signature);
  return &*found;
}

bool add_reduction(Bug& bug, Sample fresh) {
  const bool takes_over = !bug.known && tells_more(fresh, bug.report);
  if (takes_over) std::swap(bug.report, fresh);
  if (fresh.subject.program) bug.keep_sample("reduced", to_text(*fresh.subject.program));
  return takes_over;
}

std::vector<Group> group_findings(std::span<const fs::path> roots) {
  BugSet bugs;
  std::map<const Bug*, std::vector<fs::path>> members;
  std::set<fs::path> seen;
  for (const fs::path& root : roots) {
    for (const fs::path& folder : finding_folders(root)) {
      if (!seen.insert(fs::canonical(folder)).second) continue;
      Bug bug = load_bug(folder);
      Bug* same = bugs.match(bug, false);
      if (same != nullptr) same->tally.count += bug.tally.count;
      members[same != nullptr ? same : &bugs.add(std::move(bug))].push_back(folder);
    }
  }
  std::vector<Group> groups;
  for (const Bug& bug : bugs) groups.push_back({bug, members[&bug]});
  return groups;
}

}  // namespace warpsmith
