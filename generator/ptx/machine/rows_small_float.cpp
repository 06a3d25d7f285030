// Conversions to and from pairs of fp8, fp6 and fp4.
#include <cmath>

#include "generator/ptx/machine/floats.hpp"
#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

/// The nearest number, by a search among the few that there are. Ties go to the even one.
u64 nearest_tiny(Tiny tiny, Exact value, bool relu) {
  if (std::isnan(value)) return tiny.format.sign() - 1;
  if (relu && std::signbit(value)) return 0;
  u64 bits = 0;
  for (u64 step = tiny.format.sign() / 2; step != 0; step /= 2) {
    const u64 next = bits + step;
    if (next > tiny.greatest) continue;
    const Exact border = (value_of(tiny, next - 1) + value_of(tiny, next)) / 2;
    if (std::fabs(value) > border || (std::fabs(value) == border && next % 2 == 0)) bits = next;
  }
  return bits | (std::signbit(value) ? tiny.format.sign() : 0);
}

template <Tiny F>
constexpr u32 kTinyStep = F.format.bits() == 4 ? 4 : 8;

template <Tiny F>
void set_tiny_pair(Thread& t, const Instruction& i, Exact high, Exact low) {
  t.set(i.slots[0], nearest_tiny(F, high, i.modifiers.relu) << kTinyStep<F> | nearest_tiny(F, low, i.modifiers.relu));
}

template <Tiny F>
void singles_to_tiny(Thread& t, const Instruction& i) {
  set_tiny_pair<F>(t, i, value_of(kSingle, t.get<u32>(i.slots[1])), value_of(kSingle, t.get<u32>(i.slots[2])));
}

template <Tiny F>
void halves_to_tiny(Thread& t, const Instruction& i) {
  set_tiny_pair<F>(t, i, value_of(kHalf, t.get<u32>(i.slots[1]) >> 16), value_of(kHalf, t.get<u16>(i.slots[1])));
}

template <Tiny F>
void tiny_to_halves(Thread& t, const Instruction& i) {
  auto half = [&](u64 bits) {
    return clamped(kHalf, round_to(kHalf, value_of(F, bits), Rounding::Nearest), i.modifiers);
  };
  t.set(i.slots[0], half(t.get<u64>(i.slots[1]) >> kTinyStep<F>) << 16 | half(t.get<u64>(i.slots[1])));
}

template <Tiny F>
void add_tiny(Table& table, const std::string& type) {
  table["cvt" + type + ".f32"] = {"daa", singles_to_tiny<F>, kRounding | kClamp};
  table["cvt" + type + ".f16x2"] = {"da", halves_to_tiny<F>, kRounding | kClamp};
  table["cvt.f16x2" + type] = {"da", tiny_to_halves<F>, kRounding | kClamp};
}

}  // namespace

void add_small_float_rows(Table& table) {
  add_tiny<kE4m3>(table, ".e4m3x2");
  add_tiny<kE5m2>(table, ".e5m2x2");
  add_tiny<Tiny{{3, 2}, 0x1f}>(table, ".e3m2x2");
  add_tiny<Tiny{{2, 3}, 0x1f}>(table, ".e2m3x2");
  add_tiny<Tiny{{2, 1}, 0x7}>(table, ".e2m1x2");
}

}  // namespace warpsmith::ptx
