#include "harness/campaign/campaign_corpus.hpp"

#include "harness/bugs/bug_files.hpp"
#include "harness/campaign/folder.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

LabOptions options_of_campaign(const fs::path& folder, LabOptions given) {
  Database db = open_for_reading(folder);
  auto fill = [&](std::string& option, const char* name) {
    const std::string stored = read_setting(db, name);
    if (option.empty() && stored != kNotGiven) option = stored;
  };
  fill(given.arch, "arch");
  // Flags and versions are those of one compiler.
  if (!given.compiler.empty() && given.compiler != read_setting(db, "compiler")) return given;
  fill(given.compiler, "compiler");
  fill(given.toolkit, "toolkit");
  fill(given.ptxas, "ptxas");
  std::string flags;
  fill(flags, "flags");
  if (given.flags.empty()) given.flags = split(flags, '\n');
  return given;
}

std::vector<std::string> failed_programs(const fs::path& folder, const Announce& announce) {
  std::multimap<size_t, std::string> by_turn;
  for (const fs::path& finding : finding_folders(folder / "crashes")) {
    try {
      const Bug bug = load_steadily(finding);
      if (bug.mark.as == Mark::As::NotABug || bug.report.suspect_reference) continue;
      size_t turn = 0;
      if (bug.report.subject.program()) by_turn.emplace(turn++, bug.report.subject.program()->text());
      if (bug.report.original.contains(kOriginalFile)) by_turn.emplace(turn++, bug.report.original.at(kOriginalFile));
      for (const auto& [name, text] : bug.samples) by_turn.emplace(turn++, text);
    } catch (const UsageError& error) {
      announce("skipped: " + printable(error.what(), 1000));
    }
  }
  std::vector<std::string> texts;
  for (auto& [turn, text] : by_turn) texts.push_back(std::move(text));
  return texts;
}

}  // namespace warpsmith
