#include "generator/ptx/form/module.hpp"

#include <algorithm>
#include <charconv>

#include "generator/core/text.hpp"

namespace warpsmith::ptx {

u32 Declaration::element_bytes() const {
  u32 bits = 0;
  std::from_chars(type.data() + std::min(type.find_first_of("123456789"), type.size()), type.data() + type.size(),
                  bits);
  return bits > 128 ? 0 : bits / 8 * (type.ends_with("x2") ? 2 : 1);
}

std::optional<u64> Declaration::bytes() const {
  u128 size = u128{element_bytes()} * (vector.empty() ? 1 : static_cast<u32>(vector.back() - '0'));
  for (const u64 count : dimensions) {
    if (count == 0) return std::nullopt;
    size = std::min(size * count, u128{1} << 40);
  }
  return static_cast<u64>(size);
}

bool writes_first_operand(const Statement& instruction) {
  using enum Operand::Kind;
  if (!instruction.is_instruction() || instruction.operands.empty()) return false;
  const Operand::Kind first = instruction.operands[0].kind;
  const std::string_view mnemonic = instruction.mnemonic();
  if (mnemonic == "bar" || mnemonic == "barrier") return contains(instruction.word, ".red");
  if (mnemonic == "tcgen05") return instruction.word.starts_with("tcgen05.ld");
  constexpr std::array<std::string_view, 5> kOnlyRead{"bra", "brx", "call", "nanosleep", "stackrestore"};
  return (first == Name || first == Vector || first == Pair) && std::ranges::count(kOnlyRead, mnemonic) == 0;
}

}  // namespace warpsmith::ptx
