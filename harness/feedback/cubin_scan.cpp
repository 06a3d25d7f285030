// The facts of a cubin: SASS opcodes, which feeds which, registers and frame sizes. NVIDIA does not document the
// encoding. From sm_70 on, an instruction has 128 bits, and its opcode and registers stand in fixed places; an
// instruction that uses those places otherwise gives a fact that is odd, but the same each time.
#include <array>
#include <map>

#include "harness/feedback/features.hpp"
#include "harness/support/elf.hpp"

namespace warpsmith {
namespace {

constexpr std::string_view kCodePrefix = ".text.";
constexpr u8 kZeroRegister = 255;

/// A record of .nv.info is a format, an attribute and, in the sized format, a length and that many bytes.
struct InfoHeader {
  u8 format;
  u8 attribute;
  u16 length;
};
constexpr u8 kSizedFormat = 4;
constexpr u8 kFrameSize = 0x11;
constexpr u8 kRegisterCount = 0x2f;

void scan_code(std::string_view code, std::vector<Fact>& facts) {
  std::array<u16, 256> writers{};
  for (size_t at = 0; const auto words = value_at<std::array<u64, 2>>(code, at); at += 16) {
    const auto [low, high] = *words;
    const auto opcode = static_cast<u16>(low & 0x1ff);
    const u64 form = (low >> 9) & 7;
    const bool second_is_register = form == 1;
    // Negation, absolute value, signedness, comparison and the like. Memory and control instructions, from 0x140
    // on, have offsets there.
    const u64 modifiers = opcode < 0x140 ? ((high >> 8) & 0xff) | (second_is_register ? low >> 62 << 8 : 0) : 0;
    facts.push_back({Aspect::SassOpcode, low & 0xfff, modifiers});
    const std::array sources{static_cast<u8>(low >> 24),
                             second_is_register ? static_cast<u8>(low >> 32) : kZeroRegister,
                             // A place that an instruction does not use holds zero.
                             static_cast<u8>(high) != 0 ? static_cast<u8>(high) : kZeroRegister};
    for (const u8 source : sources) {
      if (source != kZeroRegister && writers[source] != 0) facts.push_back({Aspect::SassPair, writers[source], opcode});
    }
    writers[static_cast<u8>(low >> 16)] = opcode;
  }
}

/// `by_symbol` gives the function of a symbol's index.
void scan_info(std::string_view info, const std::map<u32, size_t>& by_symbol, std::vector<FunctionFacts>& functions) {
  for (size_t at = 0; const auto header = value_at<InfoHeader>(info, at);) {
    const auto pair = value_at<std::array<u32, 2>>(info, at += sizeof *header);
    if (header->format != kSizedFormat) continue;
    at += header->length;
    const auto found = pair ? by_symbol.find((*pair)[0]) : by_symbol.end();
    if (!pair || found == by_symbol.end()) continue;
    FunctionFacts& function = functions[found->second];
    if (header->attribute == kRegisterCount) function.facts.push_back({Aspect::Registers, (*pair)[1] / 8});
    if (header->attribute == kFrameSize) function.local_bytes = (*pair)[1];
  }
}

}  // namespace

std::vector<FunctionFacts> scan_cubin(std::string_view cubin) {
  std::vector<FunctionFacts> functions;
  if (cubin.size() > kMaxScannedBytes) return functions;
  std::map<u32, size_t> by_symbol;
  std::string_view info;
  for (const ElfSection& section : elf_sections(cubin)) {
    if (section.name == ".nv.info") info = section.contents;
    if (!section.name.starts_with(kCodePrefix)) continue;
    by_symbol[section.info & 0xffffff] = functions.size();
    functions.push_back({std::string(section.name.substr(kCodePrefix.size()))});
    scan_code(section.contents, functions.back().facts);
  }
  scan_info(info, by_symbol, functions);
  return functions;
}

}  // namespace warpsmith
