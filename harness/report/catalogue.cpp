#include "harness/report/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/notes.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/markup.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {
namespace {

/// Free text as a cell. A bar ends a cell even inside code.
std::string table_text(std::string_view text) {
  return replace_all(replace_all(Markup(Tracker::GitHub).with_code(text), "\\|", "|"), "|", "\\|");
}

std::string link(std::string_view text, std::string_view address) {
  return fmt::format("[{}]({})", table_text(text), safe_address(address));
}

/// "13.0" or "sm_90" of each row that shows the bug; with no bug, of each that is right.
std::string names_with(std::span<const Row> rows, const Sample* bug) {
  std::vector<std::string> names;
  for (const Row& row : rows) {
    if (bug != nullptr ? bug->shows_in(row.cell) : row.cell.ok())
      names.push_back(row.name.substr(0, row.name.rfind('.')));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

struct Entry {
  Bug bug;
  std::string link;  ///< To its report, under its title.
};

/// Whether it fails with the newest version of its compiler that any of the bugs has been tried with.
bool is_in_newest(const Sample& sample, std::span<const Entry> all) {
  auto versions = [](const Sample& one, const std::string& toolkit) {
    // clang has versions of its own, and NVIDIA's compilers have CUDA's.
    return version_parts(one.setup.compiler_version.empty() ? toolkit : one.setup.compiler_version);
  };
  auto last_failing = versions(sample, sample.setup.toolkit);
  for (const Row& row : sample.blame.toolkits) {
    if (sample.shows_in(row.cell)) last_failing = std::max(last_failing, versions(sample, row.name));
  }
  return std::ranges::none_of(all, [&](const Entry& entry) {
    const Sample& other = entry.bug.report;
    auto is_newer = [&](const Row& row) { return versions(other, row.name) > last_failing; };
    return other.setup.compiler == sample.setup.compiler &&
           (versions(other, other.setup.toolkit) > last_failing || std::ranges::any_of(other.blame.toolkits, is_newer));
  });
}

const char* shown_by(const Sample& sample) {
  if (is_compile_time(sample.failure.kind)) return "compiling";
  if (sample.emulated() && !sample.verification.ever_shown()) return "emulator only";
  return abilities_of(sample.setup.target).sees_front_end ? "GPU" : "host";
}

std::string bug_row(const Entry& entry) {
  const Sample& sample = entry.bug.report;
  const std::vector<Row>& toolkits = sample.blame.toolkits;
  const std::vector<std::string> workarounds = workarounds_of(sample);
  return fmt::format("| {} | {} | {} | {} | {} | {} | {} | {} | {} |\n", entry.link, name_of(sample.failure.kind),
                     table_text(trim(compiler_of(sample).info().title + " " + sample.setup.compiler_version)),
                     table_text(stage_of(sample)),
                     table_text(toolkits.empty() ? sample.setup.toolkit : names_with(toolkits, &sample)),
                     table_text(names_with(toolkits, nullptr)), shown_by(sample),
                     table_text(workarounds.empty() ? "none found" : workarounds[0]),
                     entry.bug.public_report.empty() ? "" : link("matches", entry.bug.public_report));
}

std::string architecture_row(const Entry& entry) {
  const Sample& sample = entry.bug.report;
  if (sample.blame.architectures.empty()) return "";
  return fmt::format("| {} | {} | {} | {} |\n", entry.link, table_text(sample.setup.toolkit),
                     table_text(names_with(sample.blame.architectures, &sample)),
                     table_text(names_with(sample.blame.architectures, nullptr)));
}

std::string uncounted_row(const Entry& entry, std::span<const Entry> all) {
  const Mark& mark = entry.bug.mark;
  if (mark.as == Mark::As::NotABug) return fmt::format("| {} | not a bug |\n", entry.link);
  const auto original = std::ranges::find(all, mark.of, [](const Entry& other) { return other.bug.id; });
  return fmt::format("| {} | a duplicate of {} |\n", entry.link,
                     original != all.end() ? original->link : table_text(mark.of));
}

/// Nothing if there is no row.
std::string section(std::string_view heading, std::string_view columns, const std::string& rows) {
  if (rows.empty()) return "";
  std::string rule = "|";
  for (auto bars = std::ranges::count(columns, '|'); bars > 1; --bars) rule += "---|";
  return fmt::format("\n## {}\n\n{}\n{}\n{}", heading, columns, rule, rows);
}

}  // namespace

std::vector<std::pair<fs::path, Bug>> load_catalogue(const fs::path& folder) {
  const std::vector<fs::path> folders = finding_folders(folder);
  if (folders.empty()) throw UsageError("there is no finding under " + folder.string());
  std::vector<Bug> bugs;
  std::ranges::transform(folders, std::back_inserter(bugs), load_bug);
  add_notes(folder, bugs);
  std::vector<std::pair<fs::path, Bug>> all;
  all.reserve(bugs.size());
  for (size_t i = 0; i < bugs.size(); ++i) all.emplace_back(folders[i], std::move(bugs[i]));
  return all;
}

std::string catalogue_page(const fs::path& folder) {
  std::vector<Entry> all;
  for (auto& [path, bug] : load_catalogue(folder)) {
    std::string to_report = link(title_of(bug), (path.lexically_relative(folder) / "report.md").string());
    all.push_back({std::move(bug), std::move(to_report)});
  }
  std::array<std::string, 2> by_age;
  std::string architectures;
  std::string uncounted;
  for (const Entry& entry : all) {
    if (entry.bug.mark.as == Mark::As::Duplicate || entry.bug.mark.as == Mark::As::NotABug) {
      uncounted += uncounted_row(entry, all);
      continue;
    }
    by_age[is_in_newest(entry.bug.report, all) ? 0 : 1] += bug_row(entry);
    architectures += architecture_row(entry);
  }
  const auto newest = std::ranges::count(by_age[0], '\n');
  constexpr std::string_view kColumns =
      "| bug | kind | compiler | stage | fails with CUDA | right with | shown by | workaround | public report |";
  return fmt::format(
             "# Compiler bugs\n\n"
             "Distinct bugs: {}. In the newest version of their compiler that was tried: {}.\n\n"
             "Each folder is one finding, as warpsmith exported it but for the archive: `report.md` describes it, and "
             "`repro.sh` shows it. `warpsmith catalogue table` makes this page from the folders and `notes.toml`; "
             "`warpsmith catalogue replay` tries them on a toolkit.\n\n"
             "A version that is in neither column was not tried, or fails in another way. An empty last column means "
             "that no public report was matched, not that there is none.\n",
             newest + std::ranges::count(by_age[1], '\n'), newest) +
         section("In the newest version", kColumns, by_age[0]) + section("In older versions", kColumns, by_age[1]) +
         section("Not counted", "| finding | marked as |", uncounted) +
         section(
             "By architecture\n\nBugs that were found without running a kernel on a GPU are tried for every "
             "architecture that their toolkit has.",
             "| bug | toolkit | fails for | right for |", architectures);
}

}  // namespace warpsmith
