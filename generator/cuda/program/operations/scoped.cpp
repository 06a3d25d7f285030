// The memory model: accesses, atomics and fences with an order and a scope, flags that pass messages, and the
// atomics on 16 and 128 bits, on vectors and on floats.
#include <fmt/format.h>

#include <cmath>

#include "generator/cuda/program/operations/accesses.hpp"
#include "generator/cuda/program/operations/formats.hpp"
#include "generator/cuda/program/operations/synced.hpp"

namespace warpsmith {
namespace {

SyncScope scope_named(const std::string& scope) {
  return scope == "cta" ? SyncScope::Block : (scope == "cluster" ? SyncScope::Cluster : SyncScope::Device);
}

void add_flags(Rows& rows, const std::string& scope) {
  const bool cluster = scope == "cluster";
  const SyncFamily send{Feature::Message, "release", cluster ? 90U : 70U, cluster ? 1200U : 0U, scope_named(scope)};
  SyncFamily receive = send;
  receive.family = "acquire";
  const std::vector<SyncOperand> written{target_in(Region::Global, 4), {}};
  const std::vector<SyncOperand> polled{source_in(Region::Global, 4), {}};
  auto poll = [&](const std::string& load, const std::string& after) {
    return "{ .reg .pred p; .reg .b32 x; again: " + load + "; setp.lt.u32 p, x, %1; @p bra again; " + after + "}";
  };
  const std::string fence = "fence.acq_rel." + scope + "; ";
  // clang-format off
  append(rows, {
    send(Sync::Post, "st_release_" + scope, "st.release." + scope + ".u32 [%0], %1;", written),
    send(Sync::Post, "fence_and_st_" + scope, fence + "st.relaxed." + scope + ".global.u32 [%0], %1;", written),
    send(Sync::Post, "exch_release_" + scope, "{ .reg .b32 x; atom.release." + scope + ".exch.b32 x, [%0], %1; }", written),
    send(Sync::Add, "red_release_" + scope, "red.release." + scope + ".global.add.u32 [%0], %1;", written),
    send(Sync::Add, "fence_and_add_" + scope, "{ .reg .b32 x; fence.sc." + scope + "; atom.relaxed." + scope + ".add.u32 x, [%0], %1; }", written),
    receive(Sync::Await, "ld_acquire_" + scope, poll("ld.acquire." + scope + ".u32 x, [%0]", ""), polled),
    receive(Sync::Await, "ld_and_fence_" + scope, poll("ld.relaxed." + scope + ".global.u32 x, [%0]", fence), polled),
  });
  // clang-format on
}

/// The atomics of the table once more, as `atom` or `red`. The orders and scopes are taken in turn.
void add_scoped_atomics(Rows& rows) {
  size_t turn = 0;
  Rows atomics;
  add_atomic_rows(atomics);
  for (const Operation& plain : atomics) {
    const bool native =
        plain.effect == Effect::Atomic && plain.name == "atomic_" + plain.algebra && !plain.cuda.empty();
    if (!native) continue;
    const Scalar cell = plain.eval.result;
    const bool bitwise = plain.family == "atomic_logic" || plain.algebra == "exch" || plain.algebra == "cas";
    if (is_signed(cell) && plain.family != "atomic_min_max") continue;
    const std::string type = (bitwise ? ".b" : (is_signed(cell) ? ".s" : ".u")) + std::to_string(width(cell));
    auto add = [&](const std::string& stem, const std::string& order, const std::string& operands) {
      const std::string scope = std::array{"cta", "gpu", "sys"}.at(turn++ % 3);
      Operation row = plain;
      derive_types(row);
      row.name = fmt::format("{}_{}_{}_{}", stem, order, scope, plain.algebra);
      row.cuda.clear();
      row.ptx = fmt::format("{}.{}.{}.{}{} {};", stem, order, scope, plain.algebra, type, operands);
      row.feature = Feature::ScopedAtomic;
      row.family = stem + "_scoped";
      row.arch = 70;
      row.scope = scope_named(scope);
      row.plain = plain.name;
      if (stem == "red") row.result = Scalar::Void;
      rows.push_back(std::move(row));
    };
    for (size_t n = 0; n < 2; ++n) {
      add("atom", std::array{"relaxed", "acquire", "release", "acq_rel"}.at(turn % 4),
          plain.algebra == "cas" ? "%0, [%1], %2, %3" : "%0, [%1], %2");
    }
    if (plain.algebra != "exch" && plain.algebra != "cas")
      add("red", turn % 2 == 0 ? "relaxed" : "release", "[%0], %1");
    ++turn;
  }
}

/// Threads add whole numbers to a float that the program sees as bits. While it holds every one, no order matters.
template <class F, class U>
void add_float_sums(Rows& rows, const std::string& type) {
  const std::string addend = "{ .reg .b32 n; .reg ." + type + " x, old; and.b32 n, ";
  const std::string convert = ", 7; cvt.rn." + type + ".u32 x, n; ";
  Operation row{
      .name = "atomic_add_" + type,
      .ptx = addend + "%2" + convert + "atom.add." + type + " old, [%1], x; mov.b" + type.substr(1) + " %0, old; }",
      .feature = Feature::ScopedAtomic,
      .family = "atomic_float",
      .arch = 70,
      .eval = [](U old, u32 b) { return std::bit_cast<U>(std::bit_cast<F>(old) + F(b & 7)); },
      .effect = Effect::Atomic,
      .commutes = Commutes::Always,
      .algebra = "float_add",
      .exact =
          [](U bits) {
            const F old = std::bit_cast<F>(bits);
            return old >= 1 && old < 0x1p23 && old == std::floor(old);
          },
      .start = to_bits(F{3})};
  derive_types(row);
  rows.push_back(row);
  row.name = "red_add_" + type;
  row.ptx = addend + "%1" + convert + "red.add." + type + " [%0], x; }";
  row.result = Scalar::Void;
  rows.push_back(row);
}

Operation own_access(const std::string& name, const std::string& family, const std::string& ptx, u32 arch = 70,
                     u32 toolkit = 0, const Meaning& eval = {}) {
  return {.name = name,
          .ptx = ptx,
          .feature = Feature::ScopedAtomic,
          .family = family,
          .arch = arch,
          .toolkit = toolkit,
          .eval = eval,
          .effect = Effect::Memory};
}

/// Stores words of floats, and adds others to them. Both are confined, so that no sum is a NaN or a subnormal single.
template <FloatFormat F, u32 N>
void add_float_vector(Rows& rows, const std::string& type, u32 arch) {
  static constexpr bool single = F.fraction == kF32.fraction;
  static constexpr u32 free = single ? 0x83ffffff : 0xbfffbfff;
  static constexpr u32 set = single ? 0x3c000000 : 0;
  const std::string at = "[" + registers(N, 1) + "]";
  const std::string ptx = "{ " + confined("x", N + 1, N, free, set) + confined("y", (2 * N) + 1, N, free, set) + "st" +
                          vector_type(N) + " " + at + ", " + registers(0, N, "x") + "; atom.add" +
                          (single ? "" : ".noftz") + vector_type(N, "." + type) + " " + registers(0, N) + ", " + at +
                          ", " + registers(0, N, "y") + "; }";
  const Meaning eval = [](Out<u32, N> old, Stored<u32, N> cell, In<u32, N> a, In<u32, N> b) {
    for (u32 i = 0; i < N; ++i) {
      const u32 x = (a[i] & free) | set;
      auto sum = [&](u32 shift) {
        return fused(F, widen(F, x >> shift), 1, widen(F, ((b[i] & free) | set) >> shift)) << shift;
      };
      old.set(i, x);
      cell.set(i, single ? sum(0) : sum(0) | sum(16));
    }
  };
  rows.push_back(placed(own_access("atom_add_" + type + "_v" + std::to_string(N),
                                   N == 1 ? "atomic_half" : "atomic_vector", ptx, arch, N == 1 ? 0 : 1201, eval),
                        N == 1 ? Region::Common : Region::Global));
}

void add_odd_widths(Rows& rows) {
  using Word = Updated<u32, 1>;
  using Wide = Updated<u32, 4>;
  auto add = [&](const char* name, const char* family, const std::string& ptx, u32 arch, const Meaning& eval) {
    rows.push_back(placed(own_access(name, family, ptx, arch, arch == 90 ? 1203 : 0, eval), Region::Common));
  };
  const std::string wide =
      "{ .reg .b64 lo, hi; .reg .b128 old, seen, now; mov.b64 lo, {%5, %6}; mov.b64 hi, {%7, %8}; mov.b128 now, {lo, "
      "hi}; ";
  const std::string unpack = "mov.b128 {lo, hi}, old; mov.b64 {%0, %1}, lo; mov.b64 {%2, %3}, hi; }";
  // clang-format off
  // The compare-and-swaps find what they look for unless the lowest bit of their last operand is set.
  add("atom_cas16", "atomic_16", "{ .reg .b16 x, y; ld.u16 x, [%1+2]; and.b16 y, %3, 1; xor.b16 x, x, y; atom.cas.b16 %0, [%1+2], x, %2; }", 70,
      [](Word c, u16 now, u16 miss) { c.after.set(0, miss % 2 != 0 ? c.before[0] : u32{now} << 16 | u16(c.before[0])); return u16(c.before[0] >> 16); });
  add("atom_add_f16", "atomic_half", "{ .reg .b16 x; ld.u16 x, [%1]; and.b16 x, x, 0xbfff; st.u16 [%1], x; and.b16 x, %2, 0xbfff; atom.add.noftz.f16 %0, [%1], x; }", 70,
      [](Word c, u16 b) { c.after.set(0, (c.before[0] & 0xffff0000) | fused(kF16, widen(kF16, c.before[0] & 0xbfff), 1, widen(kF16, b & 0xbfff))); return u16(c.before[0] & 0xbfff); });
  add("atom_exch128", "atomic_128", wide + "atom.exch.b128 old, [%4], now; " + unpack, 90,
      [](Out<u32, 4> old, Wide c, In<u32, 4> now) { copy_words<4>(old, c.before); copy_words<4>(c.after, now); });
  add("atom_cas128", "atomic_128", wide + ".reg .b64 miss; ld.v2.u64 {lo, hi}, [%4]; cvt.u64.u32 miss, %9; and.b64 miss, miss, 1; xor.b64 hi, hi, miss; mov.b128 seen, {lo, hi}; atom.cas.b128 old, [%4], seen, now; " + unpack, 90,
      [](Out<u32, 4> old, Wide c, In<u32, 4> now, u32 miss) { copy_words<4>(old, c.before); copy_words<4>(c.after, miss % 2 != 0 ? c.before : now); });
  // clang-format on
}

template <u32 N>
void add_strong_accesses(Rows& rows, const std::string& scope) {
  const std::string name = "_" + scope + "_v" + std::to_string(N);
  auto row = [&](const std::string& stem, const std::string& order, const std::string& operands) {
    return own_access(stem + "_" + order + name, stem + "_scoped",
                      stem + "." + order + "." + scope + vector_type(N) + " " + operands + ";");
  };
  for (const char* order : {"relaxed", "acquire"})
    rows.push_back(load_of<N>(row("ld", order, load_operands(N)), Region::Common));
  for (const char* order : {"relaxed", "release"})
    rows.push_back(store_of<N>(row("st", order, store_operands(N)), Region::Common));
  for (const std::string order : {"acq_rel", "sc"}) {
    rows.push_back(own_access(std::string("fence_").append(order).append("_").append(scope), "fence_scoped",
                              std::string("fence.").append(order).append(".").append(scope).append(";"), 70, 0, [] {}));
    rows.back().effect = Effect::Fence;
  }
}

}  // namespace

void add_scoped_rows(Rows& rows) {
  for (const char* scope : {"cta", "cluster", "gpu", "sys"}) add_flags(rows, scope);
  add_scoped_atomics(rows);
  add_float_sums<float, u32>(rows, "f32");
  add_float_sums<double, u64>(rows, "f64");
  add_float_vector<kF16, 1>(rows, "f16x2", 70);
  add_float_vector<kBf16, 1>(rows, "bf16x2", 90);
  add_float_vector<kF16, 2>(rows, "f16x2", 90);
  add_float_vector<kBf16, 4>(rows, "bf16x2", 90);
  add_float_vector<kF32, 2>(rows, "f32", 90);
  add_float_vector<kF32, 4>(rows, "f32", 90);
  add_odd_widths(rows);
  add_strong_accesses<1>(rows, "gpu");
  add_strong_accesses<2>(rows, "sys");
  add_strong_accesses<4>(rows, "cta");
}

}  // namespace warpsmith
