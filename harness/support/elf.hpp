// The sections of a 64-bit ELF file, such as a cubin.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace warpsmith {

/// The value at that offset. Nothing if the bytes end too soon.
template <class T>
std::optional<T> value_at(std::string_view bytes, std::uint64_t offset) {
  T value{};
  if (offset > bytes.size() || bytes.size() - offset < sizeof value) return std::nullopt;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

struct ElfSection {
  std::string_view name;
  std::string_view contents;  ///< Empty for one that takes no room in the file.
  std::uint64_t size = 0;
  std::uint32_t info = 0;
};

/// Views into the file, as far as it can be read. Their contents together are at most a few times its size.
std::vector<ElfSection> elf_sections(std::string_view file);

}  // namespace warpsmith
