#include "harness/bugs/finding_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "generator/core/text.hpp"
#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/stored_json.hpp"
#include "harness/model/whole_program.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr const char* kSummary = "finding.json";
/// The member of the summary that has the hash of each file as warpsmith wrote it.
constexpr const char* kWritten = "written";

/// Empty if there is none, or a damaged one.
nlohmann::json object_in(const fs::path& path) {
  try {
    if (nlohmann::json json = read_json(path); json.is_object()) return json;
  } catch (const std::exception&) {
    return nlohmann::json::object();
  }
  return nlohmann::json::object();
}

void refuse_newer(const fs::path& folder) {
  if (is_of_newer_format(folder))
    throw UsageError(folder.string() + " was written by a newer warpsmith, and is left as it is");
}

/// Keeps a mark from being written into a folder that is just being replaced. Where there are no such locks, as on
/// NFS, folders are not replaced as a whole either.
FileDescriptor lock_around(const fs::path& folder) {
  FileDescriptor parent(::open((folder / "..").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (parent) ::flock(parent.get(), LOCK_EX);
  return parent;
}

std::string hash_of(std::string_view contents) { return fmt::format("{:016x}", stable_hash(contents)); }

/// Which of these a reproducer has depends on the sample's level.
bool is_part_of_reproducer(const std::string& name) {
  static const std::set<std::string> names{"repro.cu", "repro_nvrtc.cpp", "run.cpp",    "nvrtc.cpp",
                                           "link.cpp", "jit.cpp",         part_file(0), part_file(1)};
  return names.contains(name);
}

/// Whether warpsmith never reads it back, so that an old one does no harm.
bool is_for_readers(const fs::path& file) {
  const std::string name = file.filename();
  return *file.begin() != kDataFolder && (name.starts_with("report.") || name.starts_with("repro"));
}

std::string place_for_replaced(const fs::path& folder, const std::string& name) {
  std::string place = "replaced/" + name;
  for (unsigned n = 2; fs::exists(folder / place); ++n) place = fmt::format("replaced/{}.{}", name, n);
  return place;
}

}  // namespace

bool is_of_newer_format(const fs::path& folder) {
  return object_in(folder / kSummary)["format"] > kFindingFormat ||
         object_in(folder / kMarkFile)["format"] > kMarkFormat;
}

std::string stored_id(const fs::path& folder) {
  const nlohmann::json id = object_in(folder / kSummary)["id"];
  return id.is_string() ? id.get<std::string>() : "";
}

FileSet sparing_edits(const fs::path& folder, FileSet files, const Mark& mark) {
  refuse_newer(folder);
  nlohmann::json summary = object_in(folder / kSummary);
  FileSet result;
  if (summary.empty() && fs::is_regular_file(folder / kSummary))
    result[place_for_replaced(folder, kSummary)] = read_file(folder / kSummary, SIZE_MAX);
  summary.update(nlohmann::json::parse(files.extract(kSummary).mapped()));
  nlohmann::json& written = summary[kWritten];
  if (!written.is_object()) written = nlohmann::json::object();
  auto foreign_text = [&](const std::string& name, const std::string& contents) -> std::optional<std::string> {
    std::string there = fs::is_regular_file(folder / name) ? read_file(folder / name, SIZE_MAX) : contents;
    if (there == contents || (written.contains(name) && written[name] == hash_of(there))) return std::nullopt;
    return there;
  };
  for (auto& [wanted, contents] : files) {
    const bool stays = is_for_readers(wanted) && written.contains(wanted) && foreign_text(wanted, contents);
    const std::string name = stays ? wanted + ".new" : wanted;
    if (auto there = foreign_text(name, contents)) result[place_for_replaced(folder, name)] = std::move(*there);
    written[name] = hash_of(contents);
    result[name] = std::move(contents);
  }
  result[kSummary] = dump(summary);
  if (read_mark(folder).update(mark)) result[kMarkFile] = mark_file_text(mark);
  return result;
}

void save_bug(const fs::path& folder, const Bug& bug, FileSet report) {
  const FileDescriptor lock = lock_around(folder);
  const bool new_reproducer = report.contains("repro.sh");
  FileSet own = bug_files(bug);
  own.merge(report);
  const nlohmann::json written = object_in(folder / kSummary)[kWritten];
  FileSet files = sparing_edits(folder, own, bug.mark);
  std::vector<fs::path> kept;
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(folder, absent)) {
    const std::string name = entry.path().lexically_relative(folder);
    if (files.contains(name)) continue;
    const bool outdated =
        !own.contains(name) && entry.is_regular_file() &&
        (is_listing(name) || (name.starts_with(kPtxFolder) && written.contains(name) && new_reproducer) ||
         (new_reproducer && is_part_of_reproducer(name)));
    if (!outdated) {
      kept.emplace_back(name);
    } else if (std::string there = read_file(entry.path(), SIZE_MAX);
               !written.contains(name) || written[name] != hash_of(there)) {
      files[place_for_replaced(folder, name)] = std::move(there);
    }
  }
  write_folder(folder, files, kept);
}

bool save_tally(const fs::path& folder, const Bug& bug) {
  const FileDescriptor lock = lock_around(folder);
  refuse_newer(folder);
  nlohmann::json summary = object_in(folder / kSummary);
  if (summary.empty()) return false;
  FileSet files = bug_files(bug);
  const nlohmann::json now = nlohmann::json::parse(files.at(kSummary));
  if (summary["format"] != kFindingFormat) return false;
  for (const char* member : {"count", "repeat_seconds", "signature", "other_samples", "known", "known_as", "title",
                             "own_title", "public_report"})
    summary[member] = now.at(member);
  for (const auto& [name, contents] : files) {
    if (!fs::path(name).has_parent_path() || name.starts_with(kPtxFolder) || fs::exists(folder / name)) continue;
    make_folder((folder / name).parent_path());
    write_file(folder / name, contents);
  }
  write_file(folder / kSummary, dump(summary));
  if (read_mark(folder).update(bug.mark)) write_file(folder / kMarkFile, mark_file_text(bug.mark));
  return true;
}

void save_mark(const fs::path& folder, const Mark& mark) {
  const FileDescriptor lock = lock_around(folder);
  refuse_newer(folder);
  if (read_mark(folder).update(mark)) write_file(folder / kMarkFile, mark_file_text(mark));
}

}  // namespace warpsmith
