// The scalar video instructions. Their row's variant and their selectors are in the instruction's immediate.
#include <algorithm>

#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

/// The low three bits of a variant say which of the result and the two operands are signed.
constexpr u32 kSecondShift = 3;
constexpr std::array kSecondSteps{"", ".add", ".min", ".max"};

struct Field {
  u32 at = 0;
  u32 bits = 32;
  bool is_signed = false;

  Field(const Instruction& i, u32 operand) : is_signed((i.immediate >> (kVariantShift + operand) & 1) != 0) {
    const u64 selector = i.immediate >> (kSelectorBits * operand) & ((1U << kSelectorBits) - 1);
    if (selector == 0) return;
    const std::string_view name = kSelectors.at(selector - 1);
    bits = name[1] == 'b' ? 8 : 16;
    at = bits * u32(name[2] - '0');
  }
  [[nodiscard]] i128 read(u32 word) const {
    const u32 top = word << (32 - bits - at);
    return is_signed ? i128{i32(top) >> (32 - bits)} : i128{top >> (32 - bits)};
  }
  [[nodiscard]] i128 clamp(i128 value) const {
    const i128 most = (i128{1} << (bits - (is_signed ? 1 : 0))) - 1;
    return std::clamp(value, is_signed ? ~most : 0, most);
  }
  [[nodiscard]] u32 merge(i128 value, u32 word) const {
    const u32 mask = ~0U >> (32 - bits) << at;
    return word ^ ((word ^ (u32(value) << at)) & mask);
  }
};

template <class Meaning>
void scalar_video(Thread& t, const Instruction& i) {
  Field result(i, 0);
  const Field left(i, 1);
  const Field right(i, 2);
  const u32 word = i.operands > 3 ? t.get<u32>(i.slots[3]) : 0;
  const i128 a = left.read(t.get<u32>(i.slots[1]));
  const i128 b = right.read(t.get<u32>(i.slots[2]));
  // A product's sign comes from its factors alone.
  constexpr bool multiplies = std::is_same_v<Meaning, std::multiplies<>>;
  if (multiplies) result.is_signed = left.is_signed || right.is_signed;
  const i128 c = result.is_signed ? i128{i32(word)} : i128{word};
  i128 value = i128{Meaning{}(a, b)} + (multiplies ? c : 0);
  if (i.modifiers.saturate) value = result.clamp(value);
  const std::array steps{value, value + c, std::min(value, c), std::max(value, c)};
  t.set(i.slots[0], result.merge(steps.at(i.immediate >> (kVariantShift + kSecondShift)), word));
}

template <class Meaning>
void add_scalar_video(Table& table, const std::string& stem, const std::string& mode, Meaning /*stateless*/) {
  // A comparison's result has no type.
  const u32 first_typed = stem == "vset" ? 1 : 0;
  for (u32 variant = 0; variant < kSecondSteps.size() << kSecondShift; variant += 1 + first_typed) {
    std::string name = stem;
    for (u32 operand = first_typed; operand < 3; ++operand) name += (variant >> operand & 1) != 0 ? ".s32" : ".u32";
    table[name + mode + kSecondSteps.at(variant >> kSecondShift)] = {"Ssso", scalar_video<Meaning>, kSaturate, variant};
  }
}

}  // namespace

// clang-format off
void add_video_rows(Table& table) {
  add_scalar_video(table, "vadd", "", std::plus{});
  add_scalar_video(table, "vsub", "", std::minus{});
  add_scalar_video(table, "vmad", "", std::multiplies{});
  add_scalar_video(table, "vabsdiff", "", [](i128 a, i128 b) { return std::max(a, b) - std::min(a, b); });
  add_scalar_video(table, "vmin", "", [](i128 a, i128 b) { return std::min(a, b); });
  add_scalar_video(table, "vmax", "", [](i128 a, i128 b) { return std::max(a, b); });
  add_scalar_video(table, "vshl", ".wrap", [](i128 a, i128 n) { return a << (n & 31); });
  add_scalar_video(table, "vshr", ".wrap", [](i128 a, i128 n) { return a >> (n & 31); });
  add_scalar_video(table, "vshl", ".clamp", [](i128 a, i128 n) { return a << std::min(u32(n), 32U); });
  add_scalar_video(table, "vshr", ".clamp", [](i128 a, i128 n) { return a >> std::min(u32(n), 32U); });
  add_scalar_video(table, "vset", ".eq", std::equal_to{});
  add_scalar_video(table, "vset", ".ne", std::not_equal_to{});
  add_scalar_video(table, "vset", ".lt", std::less{});
  add_scalar_video(table, "vset", ".le", std::less_equal{});
  add_scalar_video(table, "vset", ".gt", std::greater{});
  add_scalar_video(table, "vset", ".ge", std::greater_equal{});
}
// clang-format on

}  // namespace warpsmith::ptx
