#include "generator/ptx/machine/effect.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <vector>

#include "generator/core/text.hpp"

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

  [[nodiscard]] std::string_view last() const { return all_.back(); }

  /// That of the result, whose type comes first.
  [[nodiscard]] Taint format() const {
    for (const std::string_view part : all_) {
      if (part.starts_with("f16")) return kTaintHalf;
      if (part.starts_with("bf16")) return kTaintBrainFloat;
      if (part.starts_with("f32") || part == "tf32") return kTaintSingle;
      if (part == "f64") return kTaintDouble;
      if (part.size() > 1 && contains("suebn", part.substr(0, 1)) && std::isdigit(static_cast<u8>(part[1])) != 0) break;
    }
    return 0;
  }

 private:
  std::vector<std::string_view> all_;
};

Sort sort_of(const Parts& parts, bool floats) {
  if (parts.has({"cp_fenceproxy"})) return Sort::Matrix;
  if (parts.is({"cp", "mbarrier", "tensormap", "setmaxnreg"}) || parts.has({"noftz", "proxy", "mbarrier_init"}))
    return Sort::Transfer;
  if (parts.is({"mma", "wmma", "wgmma", "ldmatrix", "stmatrix", "movmatrix"})) return Sort::Matrix;
  if (parts.is({"ld", "ldu"})) return Sort::Load;
  if (parts.is({"st"})) return Sort::Store;
  if (parts.is({"atom", "red"})) return Sort::Atomic;
  if (parts.is({"bra", "brx", "call", "ret", "exit"})) return Sort::Branch;
  if (parts.is({"shfl", "vote", "match", "redux", "elect", "bar", "barrier"})) return Sort::Meet;
  if (parts.is({"membar", "fence"})) return Sort::Fence;
  if (parts.is({"selp"})) return Sort::Select;
  if (parts.is({"setp", "set", "isspacep"})) return Sort::Compare;
  if (parts.is({"mov", "cvta", "mapa", "and", "or", "shl", "shr", "prmt", "bfi", "bfe"})) return Sort::Copy;
  if (floats) return Sort::Compute;
  if (parts.is({"cvt"}) && !parts.has({"pack"})) return Sort::Copy;
  if (parts.is({"div", "rem"})) return Sort::Divide;
  return parts.is({"sub"}) ? Sort::Subtract : Sort::Compute;
}

Strength strength_of(const Parts& parts, Sort sort) {
  using enum Strength;
  if (sort != Sort::Atomic && sort != Sort::Transfer)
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

Rules rules_of(const Parts& parts, std::string_view word) {
  Rules r;
  if (parts.is({"div", "rem"}) && parts.format() == 0) r.limit = Limit::Divisor;
  if (parts.is({"bfe", "bfi"})) r.limit = parts.is({"bfe"}) ? Limit::Field : Limit::InsertedField;
  if (parts.is({"fns"})) r.limit = Limit::Base;
  r.reads_carry = parts.is({"addc", "subc", "madc"});
  r.writes_carry = parts.has({"cc"});
  if (r.reads_carry || r.writes_carry)
    r.carry = parts.is({"sub", "subc"}) ? Rules::Carry::Difference : Rules::Carry::Sum;
  r.keeps_taint = parts.is({"mov", "selp"});
  if (!r.keeps_taint && !parts.is({"copysign", "slct"}) && !parts.has({"xorsign"}))
    r.takes_nan = Parts(parts.last()).format();
  // A matrix descriptor is made of the bits of an address.
  r.keeps_address =
      parts.is({"add", "mad", "cvta", "cvt", "mapa", "bfe", "or"}) && parts.format() == 0 && !parts.has({"hi", "sat"});
  r.tests_address = parts.is({"isspacep"});
  r.widens = word == "cvt.f64.f32";
  r.pair = parts.has({"f16x2", "bf16x2", "f32x2"});
  r.wide_pair = parts.has({"f32x2"});
  r.tiny = parts.is({"cvt"}) && parts.has({"satfinite"}) && parts.has({"e4m3x2", "e5m2x2"});
  r.uniform = parts.has({"uni"}) && !parts.is({"vote"});
  r.periodic = parts.is({"sin", "cos"});
  r.may_suspend = parts.has({"try_wait"});
  // Twice the widest bound that the ISA gives.
  if (parts.has({"approx", "full"})) r.relative_error = parts.is({"tanh"}) ? 0x1p-10F : 0x1p-20F;
  return r;
}

}  // namespace

Effect effect_of(std::string_view word) {
  const Parts parts(word);
  const bool floats = parts.has({"f16", "f16x2", "bf16", "bf16x2", "f32", "f32x2", "f64"});
  Effect effect{.sort = sort_of(parts, floats),
                .bytes = parts.bytes(),
                .converts = parts.is({"cvt"}),
                .accumulates = parts.has({"mma_async"}),
                .rules = rules_of(parts, word)};
  if (effect.sort != Sort::Compare) effect.format = parts.format();
  effect.strength = strength_of(parts, effect.sort);
  effect.absolute_error = parts.is({"sin", "cos", "lg2", "tanh"});
  // Locks are often made of exchanges alone.
  const bool accesses = effect.sort == Sort::Store || effect.sort == Sort::Atomic;
  effect.releases = effect.sort == Sort::Fence || (accesses && parts.has({"release", "acq_rel", "exch", "cas"}));
  if (floats && effect.sort == Sort::Compute) effect.adds |= kTaintRounded;
  // The order of a sum is open.
  if (floats && (parts.is({"atom", "red"}) || parts.has({"mma", "mma_async"})))
    effect.adds |= kTaintInexact | kTaintRounded;
  // ptxas may fuse a product that names no rounding.
  if (parts.has({"approx", "full"}) || (floats && parts.is({"mul"}) && !parts.has({"rn", "rz", "rm", "rp"})))
    effect.adds |= kTaintInexact;
  if (parts.is({"cvta"})) effect.adds |= kTaintAddress;
  if (parts.is({"activemask"})) effect.adds |= kTaintOrder;
  return effect;
}

}  // namespace warpsmith::ptx
