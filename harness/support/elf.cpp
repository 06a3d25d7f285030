#include "harness/support/elf.hpp"

#include <elf.h>

namespace warpsmith {

std::vector<ElfSection> elf_sections(std::string_view file) {
  constexpr size_t kLongestSectionName = 1024;
  constexpr size_t kMostOverlap = 4;
  auto slice = [](std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
    return offset <= bytes.size() ? bytes.substr(offset, size) : "";
  };
  std::vector<ElfSection> sections;
  const auto header = value_at<Elf64_Ehdr>(file, 0);
  if (!header || !file.starts_with(ELFMAG)) return sections;
  auto section = [&](std::uint64_t index) {
    return value_at<Elf64_Shdr>(slice(file, header->e_shoff, UINT64_MAX), index * sizeof(Elf64_Shdr));
  };
  auto contents = [&](const Elf64_Shdr& s) {
    return s.sh_type == SHT_NOBITS ? "" : slice(file, s.sh_offset, s.sh_size);
  };
  const std::string_view names = contents(section(header->e_shstrndx).value_or(Elf64_Shdr{}));
  size_t bytes = 0;
  for (std::uint64_t i = 0; i < header->e_shnum; ++i) {
    const auto one = section(i);
    if (!one) break;
    // Sections that overlap could make a reader's work grow with the square of the size.
    bytes += contents(*one).size();
    if (bytes > kMostOverlap * file.size()) break;
    const std::string_view name = slice(names, one->sh_name, kLongestSectionName);
    sections.push_back({name.substr(0, name.find('\0')), contents(*one), one->sh_size, one->sh_info});
  }
  return sections;
}

}  // namespace warpsmith
