#include "harness/report/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/markup.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/support/toml.hpp"

namespace warpsmith {
namespace {

/// Free text as a cell. A bar ends a cell even inside code.
std::string table_text(std::string_view text) {
  return replace_all(replace_all(Markup(Tracker::GitHub).with_code(text), "\\|", "|"), "|", "\\|");
}

std::string link(std::string_view text, std::string_view address) {
  std::string escaped;
  for (const char c : address) {
    const bool plain = std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(":/.-_?=#%", {&c, 1});
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return fmt::format("[{}]({})", table_text(text), escaped);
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

void check_note(const fs::path& path, std::string_view id, const toml::node& note, bool has_finding) {
  const auto* table = note.as_table();
  const bool sound =
      table != nullptr && std::ranges::all_of(*table, [](const auto& member) {
        const std::string text = member.second.value_or(std::string());
        return member.first == "title" ? !text.empty() : member.first == "public" && text.starts_with("https://");
      });
  if (!sound || !has_finding) {
    throw UsageError(fmt::format("{}, line {}: {:?} {}", path.string(), note.source().begin.line, id,
                                 has_finding ? "may hold only `title`, a text, and `public`, an https address"
                                             : "is no finding of this folder"));
  }
}

}  // namespace

std::string catalogue_page(const fs::path& folder) {
  std::vector<std::pair<Bug, fs::path>> entries;
  for (const fs::path& one : finding_folders(folder))
    entries.emplace_back(load_bug(one), one.lexically_relative(folder));
  if (entries.empty()) throw UsageError("there is no finding under " + folder.string());
  const fs::path notes_path = folder / "notes.toml";
  const toml::table notes = fs::exists(notes_path) ? parse_toml(read_file(notes_path), notes_path) : toml::table{};
  for (const auto& [id, note] : notes) {
    check_note(notes_path, id.str(), note,
               std::ranges::any_of(entries, [&](const auto& entry) { return entry.first.id == id.str(); }));
  }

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
  for (const auto& [bug, path] : entries) {
    const Sample& sample = bug.report;
    const std::string_view kind = name_of(sample.failure.kind);
    const std::string title = link(notes[bug.id]["title"].value_or(title_of(bug)), (path / "report.md").string());
    const Setup& setup = sample.setup;
    const std::string compiler =
        setup.compiler == kDefaultCompiler ? "" : find_compiler(setup.compiler).label(setup.compiler_version, "");
    const std::string address = notes[bug.id]["public"].value_or(std::string());
    page +=
        fmt::format("| {} | {} | {} | {} | {} | {} | {} |\n", title, kind, table_text(stage_of(sample)),
                    table_text(compiler + (sample.blame.toolkits.empty() ? sample.setup.toolkit
                                                                         : names_with(sample.blame.toolkits, &sample))),
                    table_text(names_with(sample.blame.toolkits, nullptr)),
                    table_text(sample.blame.workarounds.empty() ? "none found" : sample.blame.workarounds[0]),
                    address.empty() ? "" : link("matches", address));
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
