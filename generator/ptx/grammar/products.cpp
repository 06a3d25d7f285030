// Products of matrices: `mma` in one warp, dense or sparse, and chains of `wgmma`.
#include <fmt/ranges.h>

#include "generator/ptx/grammar/pipeline.hpp"

namespace warpsmith::ptx {
namespace {

constexpr Element kHalves{"f16", 16, 0x82008200, 0x40004000};
constexpr Element kBrainFloats{"bf16", 16, 0x80408040, 0x40004000};
constexpr Element kTensorFloats{"tf32", 32, 0x80400000, 0x40000000};
// The two of each pair have the same words, so that one tile serves as either.
constexpr std::array<Element, 2> kByteFloats{
    {{"e4m3", 8, 0x84848484, 0x40404040}, {"e5m2", 8, 0x84848484, 0x40404040}}};
constexpr std::array<Element, 2> kByteIntegers{{{"s8", 8, ~0U, 0}, {"u8", 8, ~0U, 0}}};
constexpr Element kSingleSums{"f32", 32, 0x80700000, 0x41000000};
constexpr Element kHalfSums{"f16", 16, 0x83808380, 0x48004800};
/// Far from where a sum saturates.
constexpr Element kIntegerSums{"s32", 32, 0x00ffffff, 0};

const char* saturation(Maker& m, const Product& p) {
  return !p.a.is_float() && m.random.percent(50) ? ".satfinite" : "";
}

/// Each four bits name two elements of four, or the two halves of one tf32.
void draw_metadata(Maker& m, const Element& a) {
  if (a.bits == 32)
    return m.emit("and.b32 %metadata, {}, 0x11111111; mad.lo.u32 %metadata, %metadata, 10, 0x44444444;",
                  read_register(m, Pool::B32));
  if (m.random.percent(60)) return confine(m, "%metadata", {"", 4, 0x55555555, 0x88888888});
  u32 word = 0;
  for (u32 i = 0; i < 8; ++i) word = word << 4 | m.random.one_of({4U, 8U, 12U, 9U, 13U, 14U});
  m.emit("mov.b32 %metadata, {:#x};", word);
}

void fill(Maker& m, std::string_view stem, u32 first, u32 count, const Element& element) {
  for (u32 i = first; i < first + count; ++i) confine(m, fmt::format("{}{}", stem, i), element);
}

void add_wgmma(Maker& m, const Pipeline& p, const Chain& c, const std::string& word, bool may_restart) {
  Random& random = m.random;
  const bool turns = c.product.a.bits == 16;
  const bool turns_a = turns && !c.holds_a && random.percent(40);
  const bool turns_b = turns && random.percent(40);
  if (!c.holds_a) describe(m, p, "%left", 64, turns_a);
  describe(m, p, "%right", c.columns, turns_b);
  std::string rest = "1";
  if (may_restart && random.percent(40)) {
    m.emit("setp.ne.u32 %go, %trip, {};", random.below(2));
    rest = "%go";
  }
  for (u32 i = 0; c.product.a.is_float() && i < 2; ++i) rest += random.percent(20) ? ", -1" : ", 1";
  if (turns && !c.holds_a) rest += turns_a ? ", 1" : ", 0";
  if (turns) rest += turns_b ? ", 1" : ", 0";
  const std::string skip = random.percent(12) ? new_label(m) : "";
  if (!skip.empty()) m.emit("@{} bra {};", uniform_predicate(m), skip);
  m.emit("{} {}, {}, %right, {};", word, vector_of(c.name, c.sums()), c.holds_a ? vector_of(c.name + "a", 4) : "%left",
         rest);
  if (!skip.empty()) m.emit("{}:", skip);
}

}  // namespace

Product draw_product(Random& random) {
  const Element& either = random.percent(30) ? kHalfSums : kSingleSums;
  switch (random.weighted({4, 3, 2, 4, 2})) {
    case 0: return {kHalves, kHalves, either};
    case 1: return {kBrainFloats, kBrainFloats, kSingleSums};
    case 2: return {kTensorFloats, kTensorFloats, kSingleSums};
    case 3: return {kByteFloats.at(random.weighted({4, 1})), kByteFloats.at(random.weighted({4, 1})), either};
    default: return {random.pick(kByteIntegers), random.pick(kByteIntegers), kIntegerSums};
  }
}

void confine(Maker& m, const std::string& name, const Element& element) {
  const std::string from = read_register(m, Pool::B32);
  if (element.free == ~0U) return m.emit("mov.b32 {}, {};", name, from);
  m.emit("lop3.b32 {}, {}, {:#x}, {:#x}, 0xea;", name, from, element.free, element.set);
}

std::string vector_of(std::string_view stem, u32 count, u32 first) {
  std::vector<std::string> names;
  for (u32 i = first; i < first + count; ++i) names.push_back(fmt::format("{}{}", stem, i));
  return fmt::format("{{{}}}", fmt::join(names, ", "));
}

void take_results(Maker& m, std::string_view stem, u32 count) {
  if (!m.f.prepared.contains("%mixed")) store_output(m, Pool::B32, "%mixed");
  m.prepare("%mixed", ".reg .b32 %mixed; mov.b32 %mixed, 0;");
  for (u32 i = 0; i < count; ++i) m.emit("mad.lo.u32 %mixed, %mixed, 37, {}{};", stem, i);
  for (u32 i = m.random.below(3); i > 0; --i) {
    const std::string to = write_register(m, m.has(Pool::F32) && m.random.percent(50) ? Pool::F32 : Pool::B32);
    m.emit("mov.b32 {}, {}{};", to, stem, m.random.below(count));
  }
}

void add_warp_product(Maker& m) {
  Random& random = m.random;
  require_recent_header(m, false);
  m.prepare("%factor", ".reg .b32 %factor<8>, %partial<4>, %metadata;");
  Product p = draw_product(random);
  const bool sparse = random.percent(60);
  const bool is_fp8 = p.a.bits == 8 && p.a.is_float();
  if (is_fp8) p.sum = kSingleSums;
  // Of each lane, in words.
  const u32 of_a = is_fp8 || random.percent(60) ? 4 : 2;
  const u32 of_b = sparse ? of_a : of_a / 2;
  const u32 sums = p.sum.bits / 8;
  const char* kind = sparse ? random.one_of({".sp", ".sp::ordered_metadata"}) : "";
  const std::string word = fmt::format("mma{}.sync.aligned.m16n8k{}.row.col{}.{}.{}", kind, 128 * of_b / p.a.bits,
                                       saturation(m, p), p.types(), p.sum.name);
  fill(m, "%partial", 0, sums, p.sum);
  fill(m, "%factor", 0, of_a, p.a);
  for (u32 i = random.between(1, 3); i > 0; --i) {
    fill(m, "%factor", 4, of_b, p.b);
    std::string rest;
    if (sparse) {
      draw_metadata(m, p.a);
      rest = fmt::format(", %metadata, {}", random.below((p.a.bits == 8 ? 4 : 8) / of_a));
    }
    m.emit("{0} {1}, {2}, {3}, {1}{4};", word, vector_of("%partial", sums), vector_of("%factor", of_a),
           vector_of("%factor", of_b, 4), rest);
    for (u32 n = random.below(3); n > 0; --n) add_instruction(m, true);
  }
  take_results(m, "%partial", sums);
}

void describe(Maker& m, const Pipeline& p, std::string_view name, u32 lines, bool transposed) {
  Random& random = m.random;
  // A matrix is made of atoms: eight rows of `span` bytes. They lie side by side along its lines, and along its depth.
  u32 span = 16U << random.below(4);
  auto along = [&] { return transposed ? ((2 * lines) + span - 1) / span : lines / 8; };
  auto deep = [&] { return transposed || span == 16 ? 2U : 1U; };
  auto size = [&] { return 8 * span * along() * deep(); };
  while (size() > p.tile_bytes) span /= 2;
  const bool depth_first = random.percent(50);
  u32 stride = 8 * span * (depth_first ? deep() : 1);
  u32 leading = deep() == 1 ? 16 : 8 * span * (depth_first ? 1 : along());
  if (transposed && span != 16) std::swap(stride, leading);
  u32 offset = 1024 * random.below(((p.tile_bytes - size()) / 1024) + 1);
  if (deep() == 1) offset += 32 * random.below(span / 32);
  const u64 swizzle = span == 16 ? 0 : static_cast<u64>(8 - std::countr_zero(span));
  const u64 version = p.reader == Pipeline::Reader::TensorMemory ? 1 : 0;
  const u64 fields = swizzle << 62 | version << 46 | u64{stride / 16} << 32 | u64{leading / 16} << 16;
  const bool adds_first = random.percent(50);
  if (adds_first) m.emit("add.u32 %at, %tile, {};", offset);
  m.emit("bfe.u32 %at, {0}, 4, 14; cvt.u64.u32 {1}, %at; {2} {1}, {1}, {3:#x};", adds_first ? "%at" : "%tile", name,
         adds_first ? "or.b64" : "add.s64", fields + (adds_first ? 0 : offset / 16));
}

void start_chains(Maker& m, const Pipeline& p) {
  for (const Chain& c : p.chains) {
    m.prepare(c.name, fmt::format(".reg .b32 {0}<{1}>, {0}a<4>;", c.name, c.sums()));
    const u32 drawn = m.random.percent(50) ? std::min(c.sums(), 8U) : 0;
    fill(m, c.name, 0, drawn, c.product.sum);
    for (u32 i = drawn; i < c.sums(); ++i) m.emit("mov.b32 {}{}, 0;", c.name, i);
    if (c.holds_a) fill(m, c.name + "a", 0, 4, c.product.a);
  }
}

void extend_chains(Maker& m, const Pipeline& p) {
  Random& random = m.random;
  for (const Chain& c : p.chains) {
    if (&c == p.chains.data() || random.percent(50)) m.emit("wgmma.fence.sync.aligned;");
    const std::string word = fmt::format("wgmma.mma_async.sync.aligned.m64n{}k{}{}.{}", c.columns,
                                         256 / c.product.a.bits, saturation(m, c.product), c.product.types());
    const u32 count = random.between(1, c.columns > 32 ? 2 : 3);
    for (u32 i = 0; i < count; ++i) {
      add_wgmma(m, p, c, word, i == 0);
      if (random.percent(20)) add_some_steps(m, 2);
    }
    m.emit("wgmma.commit_group.sync.aligned;");
    add_some_steps(m, 4);
  }
  m.emit("wgmma.wait_group.sync.aligned {};", p.pending);
  for (const Chain& c : std::span(p.chains).first(p.chains.size() - p.pending)) {
    if (random.percent(60)) take_results(m, c.name, std::min(c.sums(), 4U));
    if (c.holds_a && random.percent(60)) fill(m, c.name + "a", random.below(3), 2, c.product.a);
    // A float only changes its sign.
    const u32 flipped = c.product.sum.free & 0x80008000;
    for (u32 i = random.below(3); i > 0; --i)
      m.emit("xor.b32 {0}{1}, {0}{1}, {2:#x};", c.name, random.below(c.sums()), flipped);
  }
}

void end_chains(Maker& m, const Pipeline& p) {
  if (p.pending != 0) m.emit("wgmma.wait_group.sync.aligned 0;");
  for (const Chain& c : p.chains) take_results(m, c.name, c.sums());
}

}  // namespace warpsmith::ptx
