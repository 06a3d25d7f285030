// Operations with several results, or with operands in memory.
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

/// Returns the carry.
template <class Sum, class Addend>
u32 add128(const Sum& sum, const std::array<u32, 4>& a, const Addend& b) {
  u64 carry = 0;
  for (size_t i = 0; i < a.size(); ++i, carry >>= 32) sum.set(i, u32(carry += u64{a[i]} + b[i]));
  return u32(carry);
}

std::optional<Bits> match_all(const Participants& group, u32 self) {
  bool same = true;
  for (u32 lane = 0; lane < group.threads.size(); ++lane)
    same = same && ((group.mask >> lane & 1) == 0 || group.threads[lane][1] == group.threads[self][1]);
  (*group.results)[2] = same ? 1 : 0;
  return same ? group.mask : 0;
}

/// A DPX minimum or maximum that also says, for each part of the words, whether the first operand was the one.
template <class T, bool Greatest>
Operation extreme_and_choice() {
  Operation row{.name = std::string(Greatest ? "vibmax_" : "vibmin_") + (std::is_signed_v<T> ? "s" : "u") +
                        (sizeof(T) == 2 ? "16x2" : "32"),
                .feature = Feature::ThreeInput,
                .family = "min_max_choice",
                .toolkit = 1200,
                .effect = Effect::Memory};
  static constexpr auto choose = [](T a, T b, Out<bool, 1> first) {
    first.set(0, Greatest ? a >= b : a <= b);
    return Greatest ? std::max(a, b) : std::min(a, b);
  };
  if constexpr (sizeof(T) == 2) {
    row.cuda = "__" + row.name + "({0}, {1}, {2}, {3})";
    row.eval = [](u32 a, u32 b, Out<bool, 1> high, Out<bool, 1> low) {
      return u32{u16(choose(T(a >> 16), T(b >> 16), high))} << 16 | u16(choose(T(a), T(b), low));
    };
  } else {
    row.cuda = "__" + row.name + "({0}, {1}, {2})";
    row.eval = choose;
  }
  return row;
}

template <class... T>
void add_extremes(Rows& rows) {
  append(rows, {extreme_and_choice<T, false>()..., extreme_and_choice<T, true>()...});
}

}  // namespace

void add_array_rows(Rows& rows) {
  add_extremes<i32, u32, i16, u16>(rows);
  // clang-format off
  append(rows, {
    {.name = "ptx_add128",
     .ptx = "add.cc.u32 %1, %5, %9; addc.cc.u32 %2, %6, %10; addc.cc.u32 %3, %7, %11; addc.cc.u32 %4, %8, %12; addc.u32 %0, 0, 0;",
     .feature = Feature::InlinePtx, .family = "carry",
     .eval = [](Out<u32, 4> sum, u32 a0, u32 a1, u32 a2, u32 a3, In<u32, 4> b) { return add128(sum, {a0, a1, a2, a3}, b); },
     .effect = Effect::Memory},
    {.name = "ptx_add64_in_memory",
     .ptx = "{ .reg .u32 lo, hi; ld.u32 lo, [%2]; ld.u32 hi, [%2+4]; add.cc.u32 lo, lo, %3; addc.cc.u32 hi, hi, 0; addc.u32 %0, 0, 0; st.u32 [%1], lo; st.u32 [%1+4], hi; }",
     .feature = Feature::InlinePtx, .family = "carry",
     .eval = [](Stored<u32, 2> sum, Loaded<u32, 2> a, u32 b) {
       const u128 total = u128{(u64{a[1]} << 32) | a[0]} + b;
       sum.set(0, u32(total));
       sum.set(1, u32(total >> 32));
       return u32(total >> 64);
     },
     .effect = Effect::Memory},
    {.name = "match_all_sync", .cuda = "__match_all_sync({0}, {1}, {2})", .feature = Feature::Vote, .family = "match", .arch = 70,
     .effect = Effect::Warp, .result = Scalar::U32, .params = {Scalar::U32, Scalar::U32, Scalar::I32},
     .passing = {{}, {}, Out<i32, 1>::kPassing}, .gather = match_all},
  });
  // clang-format on
}

}  // namespace warpsmith
