// The tensor cores' instructions, on words. The ISA leaves the rounding and the order of a sum of floats open, so
// factors are confined to ±2, ±3, ±4 and ±6, and addends to the odd halves from ±8.5 to ±15.5. Every partial sum is
// then exact in each format, and no result is a zero, whose sign could vary.
#include "generator/cuda/program/operations/accesses.hpp"
#include "generator/cuda/program/operations/formats.hpp"

namespace warpsmith {
namespace {

/// The elements of a matrix. A word holds as many as fit.
struct Element {
  std::string name;
  u32 bits;
  std::optional<FloatFormat> format{};
  u32 free = ~0U;
  u32 set = 0;

  [[nodiscard]] double value(Bits word, u32 index) const {
    const Bits own = low_bits(((word & free) | set) >> (bits * index), bits);
    if (format) return widen(*format, u32(own));
    return double(name[0] == 's' ? sign_extend(own, bits) : i128(own));
  }
  [[nodiscard]] u32 bits_of(double sum) const { return format ? narrow(*format, sum) : u32(i64(sum)); }
};

/// D = A * B + C. Its operands are D, A, B and C, and each is so many words in every lane.
struct Product {
  Element a;
  Element b;
  Element c;
  u32 rows;   ///< For one warp.
  u32 depth;  ///< The columns of A.
  u32 columns = 8;

  [[nodiscard]] u32 a_words() const { return rows * depth * a.bits / 1024; }
  [[nodiscard]] u32 b_words() const { return depth * columns * b.bits / 1024; }
  [[nodiscard]] u32 c_words() const { return rows * columns * c.bits / 1024; }

  /// Four lanes share a row of A or a column of B, and each word of theirs holds neighbours in it.
  std::optional<Bits> operator()(const Participants& warp, u32 self) const {
    const u32 first_a = c_words();
    const u32 first_b = first_a + a_words();
    const u32 first_c = first_b + b_words();
    const u32 steps = depth * a.bits / 128;
    const u32 sums_in_word = 32 / c.bits;
    for (u32 i = 0; i < c_words() * sums_in_word; ++i) {
      const u32 lower = rows == 16 ? i / 2 % 2 : 0;
      const u32 column = (2 * (self % 4)) + (i % 2);
      double sum = c.value(warp.threads[self][first_c + (i / sums_in_word)], i % sums_in_word);
      for (u32 part = 0; part < 4 * steps; ++part) {
        const Bits left = warp.threads[(self / 4 * 4) + (part % 4)][first_a + (part / 4 * rows / 8) + lower];
        const Bits right = warp.threads[(4 * column) + (part % 4)][first_b + (i / 4 * steps) + (part / 4)];
        for (u32 k = 0; k < 32 / a.bits; ++k) sum += a.value(left, k) * b.value(right, k);
      }
      Bits& word = (*warp.results)[i / sums_in_word];
      word = (i % sums_in_word == 0 ? 0 : word) | Bits{c.bits_of(sum)} << (c.bits * (i % sums_in_word));
    }
    return 0;
  }

  [[nodiscard]] Operation row(const std::string& stem, const std::string& shape, u32 arch, u32 toolkit) const {
    using enum Passing::Mode;
    return {.name = stem + "_" + shape + "_" + c.name + "_" + a.name + "_" + b.name,
            .feature = Feature::Matrix,
            .family = stem + (a.format ? "_float" : "_integer"),
            .arch = arch,
            .toolkit = toolkit,
            .effect = Effect::Warp,
            .params = std::vector(4, Scalar::U32),
            .passing = {{Write, c_words()}, {Read, a_words()}, {Read, b_words()}, {Read, c_words()}},
            .gather = *this,
            .aligned = kWarpSize};
  }
};

/// Appends to `ptx` what confines the operand, and gives its registers.
std::string fragment(std::string& ptx, const Element& element, const std::string& stem, u32 first, u32 words) {
  if (!element.format) return registers(first, words, "%", true);
  ptx += confined(stem, first, words, element.free, element.set);
  return registers(0, words, stem, true);
}

void add_mma(Rows& rows, const Product& p, u32 arch = 80, u32 toolkit = 0) {
  const std::string shape = "m" + std::to_string(p.rows) + "n8k" + std::to_string(p.depth);
  Operation row = p.row("mma", shape, arch, toolkit);
  std::string ptx;
  std::string operands = registers(0, p.c_words());
  operands += ", " + fragment(ptx, p.a, "x", p.c_words(), p.a_words());
  operands += ", " + fragment(ptx, p.b, "y", p.c_words() + p.a_words(), p.b_words());
  operands += ", " + fragment(ptx, p.c, "z", p.c_words() + p.a_words() + p.b_words(), p.c_words());
  row.ptx = "{ " + ptx + "mma.sync.aligned." + shape + ".row.col." + p.c.name + "." + p.a.name + "." + p.b.name + "." +
            p.c.name + " " + operands + "; }";
  rows.push_back(std::move(row));
}

/// B lies in shared memory in blocks of 8 rows of 16 bytes, first along its depth. A lane then finds the words
/// that it would hold for `mma` at every 32nd place.
void add_wgmma(Rows& rows, const Product& p) {
  const std::string shape = "m64n" + std::to_string(p.columns) + "k" + std::to_string(p.depth);
  const bool mixes_signs = !p.a.format && p.a.name != p.b.name;
  Operation row = p.row("wgmma", shape, 90, mixes_signs ? 1204 : 1200);
  row.specific = row.async_proxy = true;
  row.last_arch = 90;
  row.aligned = 4 * kWarpSize;
  row.passing[2] = {Passing::Mode::Read, p.b_words(), true, Region::Shared, 128, kWarpSize, true, p.b.set, p.b.free};
  const u32 tile = p.c_words() + p.a_words();
  std::string ptx = ".reg .pred p; .reg .b32 low, high; .reg .b64 tile; setp.eq.u32 p, 0, 0; bfe.u32 low, " +
                    registers(tile, 1) +
                    ", 4, 14; or.b32 low, low, 0x80000; mov.b32 high, 16; mov.b64 tile, {low, high}; ";
  ptx += confined("x", p.c_words(), p.a_words(), p.a.free, p.a.set);
  ptx += confined("z", tile + 1, p.c_words(), p.c.free, p.c.set);
  ptx += "wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned." + shape + "." + p.c.name + "." + p.a.name + "." +
         p.b.name + " " + registers(0, p.c_words(), "z") + ", " + registers(0, p.a_words(), "x") + ", tile, p" +
         (p.a.format ? ", 1, 1" : "") + (p.a.bits == 16 ? ", 0" : "") +
         "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; ";
  for (u32 i = 0; i < p.c_words(); ++i) ptx.append("mov.b32 " + registers(i, 1) + ", " + registers(i, 1, "z") + "; ");
  row.ptx = "{ " + ptx + "}";
  rows.push_back(std::move(row));
}

/// A lane's word of an 8 x 8 matrix of halves. `word(row, n)` is the n-th word of a row.
Bits fragment_word(u32 lane, bool transposed, const auto& word) {
  if (!transposed) return word(lane / 4, lane % 4);
  auto half = [&](u32 row) { return word(row, lane / 8) >> (16 * (lane / 4 % 2)) & 0xffff; };
  return half(2 * (lane % 4)) | half((2 * (lane % 4)) + 1) << 16;
}

/// Each of the first 8 lanes for a matrix names one of its rows.
void add_moves(Rows& rows, u32 count, bool transposed) {
  using enum Passing::Mode;
  const std::string form = "x" + std::to_string(count) + (transposed ? ".trans" : "");
  Operation row{.name = {},
                .feature = Feature::Matrix,
                .effect = Effect::Warp,
                .params = {Scalar::U32, Scalar::U32},
                .aligned = kWarpSize};
  auto add = [&](const std::string& family, u32 arch, const std::string& operands) {
    row.name = family + "_x" + std::to_string(count) + (transposed ? "_trans" : "");
    row.ptx = family + ".sync.aligned.m8n8." + form + ".shared.b16 " + operands + ";";
    row.family = family;
    row.arch = arch;
    rows.push_back(row);
  };
  row.passing = {{Write, count}, {Read, 4, true, Region::Shared, 16}};
  row.gather = [=](const Participants& warp, u32 self) {
    for (u32 m = 0; m < count; ++m)
      (*warp.results)[m] =
          fragment_word(self, transposed, [&](u32 r, u32 n) { return warp.threads[(8 * m) + r][count + n]; });
    return Bits{0};
  };
  add("ldmatrix", 75, registers(0, count, "%", true) + ", [" + registers(count, 1) + "]");
  row.passing = {{Write, 4, true, Region::Shared, 16, 8 * count}, {Read, count}};
  row.gather = [=](const Participants& warp, u32 self) {
    for (u32 word = 0; word < 4 && self / 8 < count; ++word) {
      (*warp.results)[word] = fragment_word((4 * (self % 8)) + word, transposed,
                                            [&](u32 r, u32 n) { return warp.threads[(4 * r) + n][4 + (self / 8)]; });
    }
    return Bits{0};
  };
  add("stmatrix", 90, "[%0], " + registers(1, count, "%", true));
}

}  // namespace

void add_matrix_rows(Rows& rows) {
  const Element s4{"s4", 4};
  const Element u4{"u4", 4};
  const Element s8{"s8", 8};
  const Element u8{"u8", 8};
  const Element s32{"s32", 32};
  const Element e4m3{"e4m3", 8, kE4m3, 0x8c8c8c8c, 0x40404040};
  const Element e5m2{"e5m2", 8, kE5m2, 0x86868686, 0x40404040};
  const Element f16{"f16", 16, kF16, 0x86008600, 0x40004000};
  const Element bf16{"bf16", 16, kBf16, 0x80c080c0, 0x40004000};
  const Element tf32{"tf32", 32, kF32, 0x80c00000, 0x40000000};
  const Element sum16{"f16", 16, kF16, 0x83808380, 0x48404840};
  const Element sum32{"f32", 32, kF32, 0x80700000, 0x41080000};
  for (const auto& [a, b] : {std::pair{s8, s8}, {u8, s8}, {u8, u8}}) {
    add_mma(rows, {a, b, s32, 8, 16}, 75);
    add_mma(rows, {b, a, s32, 16, 16});
    add_mma(rows, {a, b, s32, 16, 32});
  }
  add_mma(rows, {s4, u4, s32, 16, 32});
  add_mma(rows, {s4, s4, s32, 16, 64});
  for (u32 depth : {8, 16}) {
    add_mma(rows, {f16, f16, sum16, 16, depth}, depth == 8 ? 75 : 80);
    add_mma(rows, {f16, f16, sum32, 16, depth}, depth == 8 ? 75 : 80);
    add_mma(rows, {bf16, bf16, sum32, 16, depth});
    add_mma(rows, {tf32, tf32, sum32, 16, depth / 2});
    add_wgmma(rows, {s8, depth == 8 ? s8 : u8, s32, 16, 32, depth});
    add_wgmma(rows, {f16, f16, depth == 8 ? sum32 : sum16, 16, 16, depth});
  }
  add_mma(rows, {e4m3, e4m3, sum32, 16, 32}, 89, 1204);
  add_mma(rows, {e5m2, e4m3, sum32, 16, 32}, 89, 1204);
  add_wgmma(rows, {bf16, bf16, sum32, 16, 16, 16});
  add_wgmma(rows, {tf32, tf32, sum32, 16, 8});
  add_wgmma(rows, {e4m3, e5m2, sum32, 16, 32});
  for (u32 count : {1, 2, 4}) {
    for (bool transposed : {false, true}) add_moves(rows, count, transposed);
  }
  rows.push_back({.name = "movmatrix",
                  .ptx = "movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;",
                  .feature = Feature::Matrix,
                  .arch = 75,
                  .effect = Effect::Warp,
                  .result = Scalar::U32,
                  .params = {Scalar::U32},
                  .gather =
                      [](const Participants& warp, u32 self) {
                        return fragment_word(self, true, [&](u32 r, u32 n) { return warp.threads[(4 * r) + n][0]; });
                      },
                  .aligned = kWarpSize});
}

}  // namespace warpsmith
