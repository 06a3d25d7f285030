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

}  // namespace

std::string catalogue_page(const fs::path& folder) {
  const std::vector<fs::path> folders = finding_folders(folder);
  if (folders.empty()) throw UsageError("there is no finding under " + folder.string());
  std::vector<Bug> bugs;
  std::ranges::transform(folders, std::back_inserter(bugs), load_bug);
  add_notes(folder, bugs);

  std::string page =
      "# Compiler bugs\n\n"
      "Each folder is one bug, as warpsmith exported it but for the archive: `report.md` describes it, and `repro.sh` "
      "shows it. "
      "`warpsmith catalogue table` makes this page from the folders and `notes.toml`; `warpsmith catalogue replay` "
      "tries them on a toolkit.\n\n"
      "Versions are NVRTC's, unless a row names another compiler. A version that is in neither column was not tried, "
      "or fails in another way. An empty last column means that no "
      "public report was matched, not that there is none.\n\n"
      "| bug | kind | stage | fails with | right with | workaround | public report |\n"
      "|---|---|---|---|---|---|---|\n";
  std::string sweep;
  for (size_t i = 0; i < bugs.size(); ++i) {
    const Bug& bug = bugs[i];
    const Sample& sample = bug.report;
    const std::string_view kind = name_of(sample.failure.kind);
    const std::string title = link(title_of(bug), (folders[i].lexically_relative(folder) / "report.md").string());
    const Setup& setup = sample.setup;
    const std::string compiler =
        setup.compiler == kDefaultCompiler ? "" : find_compiler(setup.compiler).label(setup.compiler_version, "");
    const std::vector<std::string> workarounds = workarounds_of(sample);
    page +=
        fmt::format("| {} | {} | {} | {} | {} | {} | {} |\n", title, kind, table_text(stage_of(sample)),
                    table_text(compiler + (sample.blame.toolkits.empty() ? sample.setup.toolkit
                                                                         : names_with(sample.blame.toolkits, &sample))),
                    table_text(names_with(sample.blame.toolkits, nullptr)),
                    table_text(workarounds.empty() ? "none found" : workarounds[0]),
                    bug.public_report.empty() ? "" : link("matches", bug.public_report));
    if (sample.blame.architectures.empty()) continue;
    sweep += fmt::format("| {} | {} | {} | {} |\n", title, table_text(sample.setup.toolkit),
                         table_text(names_with(sample.blame.architectures, &sample)),
                         table_text(names_with(sample.blame.architectures, nullptr)));
  }
  if (!sweep.empty())
    page +=
        "\n## By architecture\n\nBugs that were found without running a kernel on a GPU are tried for every "
        "architecture that their toolkit has.\n\n| bug | toolkit | fails for | right for |\n|---|---|---|---|\n" +
        sweep;
  return page;
}

}  // namespace warpsmith
