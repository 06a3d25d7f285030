#include "harness/corpus/corpus_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/languages/languages.hpp"
#include "harness/model/unit.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

namespace {

void gather_programs(const fs::path& folder, std::vector<fs::path>& files) {
  std::error_code error;
  const bool has_corpus = fs::exists(folder / "campaign.db", error) || fs::exists(folder / "history.db", error);
  const bool is_finding = fs::exists(folder / "finding.json", error);
  const fs::path root = has_corpus ? folder / "corpus" : folder;
  for (auto entry = fs::directory_iterator(root, error); !error && entry != end(entry); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name.starts_with("README") || (is_finding && !name.ends_with(".wsp"))) continue;
    std::error_code broken;
    if (entry->is_regular_file(broken) || broken) {
      files.push_back(entry->path());
    } else if (entry->is_directory() && !entry->is_symlink()) {
      gather_programs(entry->path(), files);
    }
  }
  if (error) throw UsageError(fmt::format("cannot read {}: {}", root.string(), error.message()));
}

}  // namespace

std::string corpus_name(std::string_view text) { return fmt::format("{:016x}.wsp", stable_hash(text)); }

bool remove_if_unchanged(const fs::path& file) {
  try {
    if (corpus_name(read_program_text(file)) != file.filename()) return false;
  } catch (const UsageError&) {
    return !fs::exists(file);
  }
  return fs::remove(file);
}

std::vector<fs::path> corpus_files(const fs::path& folder) {
  if (!fs::is_directory(folder)) throw UsageError(folder.string() + " is no folder of programs");
  std::vector<fs::path> files;
  gather_programs(folder, files);
  std::ranges::sort(files, {}, &fs::path::native);
  return files;
}

void add_files(const fs::path& folder, const std::function<void(const FileSink&)>& each) {
  make_folder(folder);
  const TemporaryFolder staging(folder, kPartialPrefix);
  std::set<std::string> names;
  each([&](const std::string& name, std::string_view contents) {
    if (names.insert(name).second) write_scratch_file(staging.path() / name, contents);
  });
  if (names.empty()) return;
  const FileDescriptor handle(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (::syncfs(handle.get()) != 0)
    throw MachineError(fmt::format("cannot write to {}: {}; check the disk", folder.string(), error_text(errno)));
  for (const std::string& name : names) fs::rename(staging.path() / name, folder / name);
  ::fsync(handle.get());
}

}  // namespace warpsmith
