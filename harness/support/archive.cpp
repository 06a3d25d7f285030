#include "harness/support/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <ctime>
#include <fstream>
#include <memory>

#include "harness/support/errors.hpp"

namespace warpsmith {

namespace {

std::string gzipped(int (*set_format)(archive*), const std::string& folder, const FileSet& files) {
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
  check(set_format(out.get()));
  check(archive_write_add_filter_gzip(out.get()));
  check(archive_write_set_filter_option(out.get(), "gzip", "timestamp", nullptr));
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

}  // namespace

std::string tar_gz(const std::string& folder, const FileSet& files) {
  return gzipped(archive_write_set_format_pax_restricted, folder, files);
}

std::string gzip(const std::string& bytes) { return gzipped(archive_write_set_format_raw, "", {{"data", bytes}}); }

std::string gunzip_if_packed(std::string_view bytes, size_t limit, const std::string& origin) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> in(archive_read_new(), archive_read_free);
  auto check = [&](la_ssize_t status) {
    const char* why = archive_error_string(in.get());
    if (status < ARCHIVE_WARN)
      throw UsageError(fmt::format("{} is damaged: {}", origin, why != nullptr ? why : "it ends early"));
    return status;
  };
  archive_read_support_filter_gzip(in.get());
  archive_read_support_format_raw(in.get());
  archive_read_support_format_empty(in.get());
  check(archive_read_open_memory(in.get(), bytes.data(), bytes.size()));
  archive_entry* entry = nullptr;
  std::string plain;
  if (check(archive_read_next_header(in.get(), &entry)) == ARCHIVE_EOF) return plain;
  std::array<char, 1 << 16> chunk{};
  for (la_ssize_t got = 0; (got = check(archive_read_data(in.get(), chunk.data(), chunk.size()))) > 0;) {
    plain.append(chunk.data(), static_cast<size_t>(got));
    if (plain.size() > limit) throw UsageError(fmt::format("{} is over the limit of {} MiB", origin, limit >> 20));
  }
  return plain;
}

std::uint64_t checksum_of_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> chunk(size_t{1} << 18);
  uLong crc = 0;
  std::uint64_t size = 0;
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    crc = crc32(crc, reinterpret_cast<const Bytef*>(chunk.data()), static_cast<uInt>(file.gcount()));
    size += static_cast<std::uint64_t>(file.gcount());
  }
  if (!file.eof()) throw MachineError("cannot read " + path.string() + "; check its permissions");
  return (size << 32) | crc;
}

}  // namespace warpsmith
