#include "harness/bugs/bug_index.hpp"

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/record_json.hpp"
#include "harness/bugs/stored_json.hpp"
#include "harness/bugs/title.hpp"
#include "harness/triage/evidence.hpp"

namespace warpsmith {
namespace {

BugIndex index_in(const Json& json) {
  if (json.at("format") != kIndexFormat) throw UsageError("this warpsmith does not know its format");
  BugIndex index;
  for (const Json& bug : json.at("bugs"))
    index.push_back({name_from(bug.at("id"), "_-."), bug.at("title"), bug.at("samples"),
                     bug.value("workarounds", std::vector<std::string>{}),
                     bug.value("right_with", std::vector<std::string>{})});
  return index;
}

}  // namespace

IndexedBug indexed(const Bug& bug) {
  IndexedBug made{bug.id, title_of(bug), evidence_of_report(bug)};
  std::ranges::copy(bug.evidence, std::back_inserter(made.samples));
  const Blame& blame = bug.report.blame;
  made.workarounds = blame.workarounds;
  for (const Row& row : blame.toolkits) {
    if (blame.shown_again && row.cell.ok() && std::ranges::count(blame.samples_fail_with, row.name) == 0)
      made.right_with.push_back(row.name);
  }
  return made;
}

BugIndex index_of(std::span<const Bug> bugs) {
  BugIndex index;
  std::map<std::string, size_t> places;
  for (const bool duplicates : {false, true}) {
    for (const Bug& bug : bugs) {
      if ((bug.mark.as == Mark::As::Duplicate) != duplicates) continue;
      const auto original = places.find(duplicates ? bug.mark.of : bug.id);
      if (original != places.end()) {
        std::ranges::move(indexed(bug).samples, std::back_inserter(index[original->second].samples));
      } else {
        places[bug.id] = index.size();
        index.push_back(indexed(bug));
      }
    }
  }
  return index;
}

BugIndex index_under(std::span<const fs::path> roots) {
  std::vector<Bug> bugs;
  for (const fs::path& root : roots) std::ranges::transform(finding_folders(root), std::back_inserter(bugs), load_bug);
  return index_of(bugs);
}

std::string index_text(const BugIndex& index) {
  // A line for each bug keeps the file small, and its changes readable.
  std::vector<std::string> lines;
  std::ranges::transform(index, std::back_inserter(lines), [](const IndexedBug& bug) {
    return Json{{"id", bug.id},
                {"title", bug.title},
                {"samples", bug.samples},
                {"workarounds", bug.workarounds},
                {"right_with", bug.right_with}}
        .dump(-1, ' ', false, Json::error_handler_t::replace);
  });
  return fmt::format("{{\"format\": {}, \"bugs\": [\n{}\n]}}\n", kIndexFormat, fmt::join(lines, ",\n"));
}

BugIndex read_index(const fs::path& path) {
  try {
    return index_in(read_json(path));
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{} cannot be read: {}", path.string(), printable(error.what())));
  }
}

const BugIndex& shipped_index() {
  static const BugIndex index = index_in(Json::parse(
#include "catalogue_index.inc"
      ));
  return index;
}

}  // namespace warpsmith
