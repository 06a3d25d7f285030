#include "harness/support/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <ctime>
#include <memory>

#include "harness/support/errors.hpp"

namespace warpsmith {

std::string tar_gz(const std::string& folder, const FileSet& files) {
  std::string packed;
  const std::unique_ptr<archive, decltype(&archive_write_free)> out(archive_write_new(), archive_write_free);
  auto check = [&](la_ssize_t status) {
    if (status < ARCHIVE_WARN)
      throw MachineError(std::string("cannot make the archive: ") + archive_error_string(out.get()));
  };
  auto append = [](archive*, void* to, const void* bytes, size_t size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
    return static_cast<la_ssize_t>(size);
  };
  check(archive_write_set_format_pax_restricted(out.get()));
  check(archive_write_add_filter_gzip(out.get()));
  check(archive_write_set_bytes_in_last_block(out.get(), 1));
  check(archive_write_open(out.get(), &packed, nullptr, append, nullptr));
  for (const auto& [name, contents] : files) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), (fs::path(folder) / name).c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | (contents.starts_with("#!") ? 0755 : 0644));
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(contents.size()));
    archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
    check(archive_write_header(out.get(), entry.get()));
    check(archive_write_data(out.get(), contents.data(), contents.size()));
  }
  check(archive_write_close(out.get()));
  return packed;
}

}  // namespace warpsmith
