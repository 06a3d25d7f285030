#include "harness/ptx/nature.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <vector>

namespace warpsmith::ptx {
namespace {

class Parts {
 public:
  explicit Parts(std::string_view word) {
    for (const auto piece : std::views::split(word, '.')) all_.emplace_back(piece.begin(), piece.end());
  }
  [[nodiscard]] bool is(std::initializer_list<std::string_view> stems) const {
    return std::ranges::count(stems, all_[0]) != 0;
  }
  [[nodiscard]] bool has(std::initializer_list<std::string_view> parts) const {
    return std::ranges::find_first_of(all_, parts) != all_.end();
  }
  [[nodiscard]] u8 bytes() const {
    const std::string_view type = all_.back();
    unsigned bits = 0;
    std::from_chars(type.data() + std::min(type.find_first_of("123456789"), type.size()), type.data() + type.size(),
                    bits);
    return static_cast<u8>(bits / 8);
  }

 private:
  std::vector<std::string_view> all_;
};

Sort sort_of(const Parts& parts, bool floats) {
  if (parts.is({"ld", "ldu"})) return Sort::Load;
  if (parts.is({"st"})) return Sort::Store;
  if (parts.is({"atom", "red"})) return Sort::Atomic;
  if (parts.is({"bra", "brx", "call", "ret", "exit"})) return Sort::Branch;
  if (parts.is({"shfl", "vote", "match", "redux", "bar", "barrier"})) return Sort::Meet;
  if (parts.is({"membar", "fence"})) return Sort::Fence;
  if (parts.is({"selp"})) return Sort::Select;
  if (parts.is({"setp", "set", "isspacep"})) return Sort::Compare;
  if (parts.is({"mov", "cvta", "and", "or", "shl", "shr", "prmt", "bfi", "bfe"})) return Sort::Copy;
  if (floats) return Sort::Compute;
  if (parts.is({"cvt"}) && !parts.has({"pack"})) return Sort::Copy;
  if (parts.is({"div", "rem"})) return Sort::Divide;
  return parts.is({"sub"}) ? Sort::Subtract : Sort::Compute;
}

Strength strength_of(const Parts& parts, Sort sort) {
  using enum Strength;
  if (sort != Sort::Atomic)
    return parts.has({"volatile"}) ? Volatile : (parts.has({"relaxed", "acquire", "release"}) ? Strong : Plain);
  for (const auto& [name, strength] : {std::pair{"add", Add},
                                       {"and", And},
                                       {"or", Or},
                                       {"xor", Xor},
                                       {"min", Min},
                                       {"max", Max},
                                       {"inc", Increment},
                                       {"dec", Decrement},
                                       {"cas", CompareAndSwap}}) {
    if (parts.has({name})) return strength;
  }
  return Strong;
}

}  // namespace

Nature nature_of(std::string_view word) {
  const Parts parts(word);
  const bool floats = parts.has({"f16", "f16x2", "bf16", "bf16x2", "f32", "f32x2", "f64"});
  Nature nature{.sort = sort_of(parts, floats), .bytes = parts.bytes()};
  if (floats && nature.sort != Sort::Compare) nature.float_bytes = nature.bytes;
  // A conversion's last type is that of its operand.
  if (parts.is({"cvt"})) nature.float_bytes = 0;
  nature.strength = strength_of(parts, nature.sort);
  // Locks are often made of exchanges alone.
  nature.releases = nature.sort == Sort::Fence || parts.has({"release", "acq_rel", "exch", "cas"});
  if (floats && nature.sort == Sort::Compute) nature.adds |= kMarkRounded;
  if (floats && nature.sort == Sort::Atomic) nature.adds |= kMarkInexact;
  // ptxas may fuse a product that names no rounding.
  if (parts.has({"approx", "full"}) || (floats && parts.is({"mul"}) && !parts.has({"rn", "rz", "rm", "rp"})))
    nature.adds |= kMarkInexact;
  if (parts.is({"cvta"})) nature.adds |= kMarkAddress;
  if (parts.is({"activemask"})) nature.adds |= kMarkOrder;
  return nature;
}

}  // namespace warpsmith::ptx
