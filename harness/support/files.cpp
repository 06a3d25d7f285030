#include "harness/support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

[[noreturn]] void cannot_write(const fs::path& path, int error = errno) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  throw MachineError(
      fmt::format("cannot write {}: {}; {}", path.string(), error_text(error),
                  full ? "free some space and run the command again" : "choose a folder that you can write to"));
}

void write_new(const fs::path& path, std::string_view contents, bool durable) {
  const FileDescriptor file(
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, contents.starts_with("#!") ? 0777 : 0666));
  if (!file) cannot_write(path);
  while (!contents.empty()) {
    const ssize_t written = ::write(file.get(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) cannot_write(path);
    contents.remove_prefix(static_cast<size_t>(std::max<ssize_t>(written, 0)));
  }
  if (durable && ::fsync(file.get()) != 0) cannot_write(path);
}

fs::path parent_of(const fs::path& path) { return fs::absolute(path).lexically_normal().parent_path(); }

void sync_folder(const fs::path& path) {
  const FileDescriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) ::fsync(folder.get());
}

}  // namespace

void FileDescriptor::close() {
  if (fd_ >= 0) ::close(std::exchange(fd_, -1));
}

TemporaryFolder::TemporaryFolder(const fs::path& parent, std::string_view prefix) {
  std::string pattern = fs::absolute(parent / fmt::format("{}XXXXXX", prefix)).string();
  if (::mkdtemp(pattern.data()) == nullptr) cannot_write(parent);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::system_temporary_folder() {
  const std::string chosen = environment("TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

std::string read_file(const fs::path& path, size_t limit) {
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string contents;
  std::array<char, 1 << 16> chunk{};
  ssize_t got = -1;
  while (file && (got = ::read(file.get(), chunk.data(), chunk.size())) > 0) {
    contents.append(chunk.data(), static_cast<size_t>(got));
    if (contents.size() > limit)
      throw UsageError(fmt::format("{} is over the limit of {} MiB", path.string(), limit >> 20));
  }
  if (got < 0) throw UsageError(fmt::format("cannot read {}: {}", path.string(), error_text(errno)));
  return contents;
}

void write_scratch_file(const fs::path& path, std::string_view contents) { write_new(path, contents, false); }

void write_file(const fs::path& path, std::string_view contents) {
  const TemporaryFolder staging(parent_of(path), kPartialPrefix);
  write_new(staging.path() / "file", contents, true);
  if (std::rename((staging.path() / "file").c_str(), path.c_str()) != 0) cannot_write(path);
  sync_folder(parent_of(path));
}

void make_folder(const fs::path& path) {
  std::error_code error;
  if (fs::exists(path, error) && !fs::is_directory(path, error))
    throw UsageError(path.string() + " is a file, and a folder is needed");
  fs::create_directories(path, error);
  if (error) cannot_write(path, error.value());
}

void write_scratch_files(const fs::path& folder, const FileSet& files) {
  for (const auto& [name, contents] : files) {
    make_folder((folder / name).parent_path());
    write_scratch_file(folder / name, contents);
  }
}

void write_folder(const fs::path& path, const FileSet& files, std::span<const fs::path> kept) {
  make_folder(parent_of(path));
  const TemporaryFolder staging(parent_of(path), kPartialPrefix);
  const fs::path fresh = staging.path() / "new";
  for (const auto& [name, contents] : files) {
    make_folder((fresh / name).parent_path());
    write_new(fresh / name, contents, true);
  }
  for (const fs::path& name : kept) {
    const fs::file_status status = fs::symlink_status(path / name);
    if (fs::is_directory(status)) make_folder(fresh / name);
    if (fs::is_symlink(status) && !fs::exists(fresh / name)) fs::copy_symlink(path / name, fresh / name);
    if (!fs::is_regular_file(status)) continue;
    write_new(fresh / name, read_file(path / name, SIZE_MAX), true);
    fs::permissions(fresh / name, status.permissions());
    fs::last_write_time(fresh / name, fs::last_write_time(path / name));
  }
  sync_folder(fresh);
  if (!fs::exists(path)) {
    if (std::rename(fresh.c_str(), path.c_str()) != 0) cannot_write(path);
  } else if (::renameat2(AT_FDCWD, fresh.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) != 0) {
    // NFS cannot exchange two folders. There each file is replaced by itself.
    for (const auto& [name, contents] : files) {
      make_folder((path / name).parent_path());
      write_file(path / name, contents);
    }
  }
  sync_folder(parent_of(path));
}

void occupy_standard_descriptors() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<fs::path> find_program(const std::string& name) {
  auto runnable = [](const fs::path& path) { return ::access(path.c_str(), X_OK) == 0 && !fs::is_directory(path); };
  if (name.find('/') != std::string::npos) return runnable(name) ? std::optional(fs::absolute(name)) : std::nullopt;
  for (const std::string& folder : split(environment("PATH"), ':')) {
    if (!folder.empty() && runnable(fs::path(folder) / name)) return fs::absolute(fs::path(folder) / name);
  }
  return std::nullopt;
}

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

fs::path build_prefix() {
  // An installed program must not depend on what its builder happens to have, or others may not read.
  return fs::exists(program_folder() / "CMakeCache.txt") ? fs::path(WARPSMITH_BUILD_PREFIX) : program_folder();
}

std::vector<fs::path> matching_paths(const fs::path& folder, const std::string& pattern) {
  std::string escaped;
  for (char c : folder.string())
    escaped += contains("*?[]{}\\", std::string_view(&c, 1)) ? std::string{'\\', c} : std::string{c};
  glob_t found{};
  std::vector<fs::path> paths;
  if (!folder.empty() && ::glob((escaped + "/" + pattern).c_str(), GLOB_BRACE, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  return paths;
}

fs::path cache_folder() {
  if (const std::string own = environment("WARPSMITH_CACHE"); !own.empty()) return fs::absolute(own);
  const std::string common = environment("XDG_CACHE_HOME");
  return (common.empty() ? fs::path(environment("HOME")) / ".cache" : fs::path(common)) / "warpsmith";
}

}  // namespace warpsmith
