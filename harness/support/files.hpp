// Files and folders. What is written appears whole or not at all.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace warpsmith {

namespace fs = std::filesystem;

class FileDescriptor {
 public:
  explicit FileDescriptor(int fd = -1) : fd_(fd) {}
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~FileDescriptor() { close(); }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void close();

 private:
  int fd_;
};

/// A new folder that is removed with all in it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = system_temporary_folder(), std::string_view prefix = "warpsmith-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }
  static fs::path system_temporary_folder();

 private:
  fs::path path_;
};

/// Contents by relative path.
using FileSet = std::map<std::string, std::string>;

/// What unfinished writes are called. Readers skip such entries.
inline constexpr std::string_view kPartialPrefix = ".partial-";

/// Throws UsageError if the file cannot be read or is over `limit` bytes.
std::string read_file(const fs::path& path, size_t limit = size_t{64} << 20);
/// Throws MachineError, as on a full disk. A text that starts with #! becomes executable.
void write_file(const fs::path& path, std::string_view contents);
/// The same for a file that need not survive a crash.
void write_scratch_file(const fs::path& path, std::string_view contents);
/// Makes the folders that they lie in.
void write_scratch_files(const fs::path& folder, const FileSet& files);
/// Creates or replaces a whole folder in one step. The entries in `kept` stay as they are; a folder comes before
/// those in it.
void write_folder(const fs::path& path, const FileSet& files, std::span<const fs::path> kept = {});
void make_folder(const fs::path& path);

/// Where the caller has closed standard input, output or error, the next file or pipe would take its number. This puts
/// something there that can only be read.
void occupy_standard_descriptors();

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);
std::optional<fs::path> find_program(const std::string& name);
/// Where this program and its helpers are.
fs::path program_folder();
fs::path cache_folder();
/// The environment that warpsmith was built in. For an installed program, a folder that has no such tools.
fs::path build_prefix();

/// The paths under `folder` that match a glob pattern. The folder's own name is taken literally.
std::vector<fs::path> matching_paths(const fs::path& folder, const std::string& pattern);

}  // namespace warpsmith
