#include "harness/bugs/notes.hpp"

#include "harness/support/errors.hpp"
#include "harness/support/toml.hpp"

namespace warpsmith {
namespace {

constexpr const char* kNotesFile = "notes.toml";

toml::table read_notes(const fs::path& path) {
  return fs::exists(path) ? parse_toml(read_file(path), path) : toml::table{};
}

/// False if it is malformed.
bool take_note(const toml::node& note, Bug& bug) {
  const auto* table = note.as_table();
  const bool sound =
      table != nullptr && std::ranges::all_of(*table, [](const auto& member) {
        const std::string text = member.second.value_or(std::string());
        return member.first == "title" ? !text.empty() : member.first == "public" && text.starts_with("https://");
      });
  if (!sound) return false;
  bug.title = (*table)["title"].value_or(bug.title);
  bug.public_report = (*table)["public"].value_or(bug.public_report);
  return true;
}

}  // namespace

void add_note(const fs::path& finding, Bug& bug) {
  try {
    const toml::table notes = read_notes(finding / ".." / kNotesFile);
    if (const toml::node* note = notes.get(bug.id)) take_note(*note, bug);
  } catch (const UsageError&) {
    return;
  }
}

void add_notes(const fs::path& folder, std::span<Bug> bugs) {
  const fs::path path = folder / kNotesFile;
  const toml::table notes = read_notes(path);
  for (const auto& [id, note] : notes) {
    const auto bug = std::ranges::find(bugs, id.str(), &Bug::id);
    if (bug != bugs.end() && take_note(note, *bug)) continue;
    throw UsageError(fmt::format("{}, line {}: {:?} {}", path.string(), note.source().begin.line, id.str(),
                                 bug != bugs.end() ? "may hold only `title`, a text, and `public`, an https address"
                                                   : "is no finding of this folder"));
  }
}

}  // namespace warpsmith
