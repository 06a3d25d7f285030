// What Blackwell adds: tensor memory, which the emulator lacks, and pairs of singles.
#include "generator/ptx/grammar/pipeline.hpp"

namespace warpsmith::ptx {
namespace {

/// Of tensor memory. The sums start at column 0.
constexpr u32 kColumns = 256;
constexpr u32 kColumnOfA = 128;
constexpr u32 kColumnOfScales = 192;
constexpr u32 kColumnOfMetadata = 224;
constexpr u32 kSumColumns = 64;

/// Whether the two blocks of the cluster share each product.
bool is_paired(const Pipeline& p) { return p.blocks == 2 && !p.has_roles; }
std::string group_of(const Pipeline& p) { return is_paired(p) ? "cta_group::2" : "cta_group::1"; }

void join_users(Maker& m, const Pipeline& p) {
  m.emit("tcgen05.fence::before_thread_sync;");
  is_paired(p) ? join_cluster(m) : join_readers(m, p);
  m.emit("tcgen05.fence::after_thread_sync;");
}

/// Of one thread.
void copy_to_tensor_memory(Maker& m, const Pipeline& p, u32 column) {
  describe(m, p, "%left", 128, false);
  const char* shape = m.random.one_of(
      {"128x256b", "128x128b", "4x256b", "64x128b.warpx2::02_13", "64x128b.warpx2::01_23", "32x128b.warpx4"});
  m.emit("tcgen05.cp.{}.{}{} [%columns+{}], %left;", group_of(p), shape,
         m.random.one_of({"", "", "", ".b8x16.b6x16_p32", ".b8x16.b4x16_p64"}), column);
}

void multiply_in_tensor_memory(Maker& m, const Pipeline& p) {
  Random& random = m.random;
  const Element& a = p.product.a;
  const bool is_integer = !a.is_float() && m.platform.arch != 103 && m.platform.arch != 107;
  const bool scales = a.bits == 8 && !is_integer && random.percent(40);
  const bool stationary = !scales && !is_paired(p) && random.percent(25);
  const bool sparse = p.tile_bytes >= 8192 && random.percent(30);
  const bool holds_a = random.percent(30);
  if (holds_a) copy_to_tensor_memory(m, p, kColumnOfA);
  if (scales) copy_to_tensor_memory(m, p, kColumnOfScales);
  if (sparse) copy_to_tensor_memory(m, p, kColumnOfMetadata);
  describe(m, p, "%left", 128, false);
  describe(m, p, "%right", kSumColumns, false);

  const char* kind = a.bits == 8 ? (is_integer ? "i8" : "f8f6f4") : (a.bits == 16 ? "f16" : "tf32");
  const u32 type = a.bits == 32 ? 2 : (a.name == "bf16" || a.name == "e5m2" || a.name == "s8" ? 1 : 0);
  const u32 rows = is_paired(p) ? 256 : 128;
  const u32 sum_or_scale = scales ? 1U << 23 : (is_integer ? 2U : 1U) << 4;
  m.emit("mov.b32 %at, {:#x}; setp.ne.u32 %go, %trip, 0;",
         (sparse ? 4U : 0U) | sum_or_scale | type << 7 | type << 10 | kSumColumns / 8 << 17 | rows / 16 << 24);
  m.emit("tcgen05.mma{}{}.{}.kind::{}", stationary ? ".ws" : "", sparse ? ".sp" : "", group_of(p),
         scales ? "mxf8f6f4.block_scale" : kind);
  if (random.percent(30)) m.emit(".collector::{}::{}", stationary ? "b1" : "a", random.one_of({"fill", "discard"}));
  m.emit(" [%columns], {}, %right, ", holds_a ? fmt::format("[%columns+{}]", kColumnOfA) : "%left");
  if (sparse) m.emit("[%columns+{}], ", kColumnOfMetadata);
  m.emit("%at, ");
  if (scales) m.emit("[%columns+{0}], [%columns+{0}], ", kColumnOfScales);
  if (!scales && !stationary && random.percent(40)) {
    const std::string masks = read_register(m, Pool::B32) + ", %trip, %slot, %phase";
    m.emit("{{{}}}, ", is_paired(p) ? masks + ", " + masks : masks);
  }
  m.emit("%go;");
}

/// Each warp has its own 32 lanes of tensor memory.
void move_registers(Maker& m, bool loads) {
  Random& random = m.random;
  const auto [shape, words] = random.one_of<std::pair<std::string_view, u32>>(
      {{"32x32b", 1}, {"32x32b", 1}, {"16x64b", 1}, {"16x128b", 2}, {"16x256b", 4}, {"16x32bx2", 1}});
  const u32 times = 1U << random.below(words == 1 ? 6 : 4);
  const std::string registers = vector_of("%cell", words * times);
  const char* split = shape == "16x32bx2" ? ", 32" : "";
  const bool packs = random.percent(25);
  m.emit("and.b32 %at, %own, 96; mad.lo.u32 %at, %at, 0x10000, %columns;");
  if (loads) {
    m.emit("tcgen05.ld.sync.aligned.{}.x{}{}.b32 {}, [%at]{};", shape, times, packs ? ".pack::16b" : "", registers,
           split);
  } else {
    for (u32 i = 0; i < words * times; ++i) m.emit("mov.b32 %cell{}, {};", i, source(m, Pool::B32));
    m.emit("tcgen05.st.sync.aligned.{}.x{}{}.b32 [%at]{}, {};", shape, times, packs ? ".unpack::16b" : "", split,
           registers);
  }
  add_some_steps(m, 3);
  m.emit("tcgen05.wait::{}.sync.aligned;", loads ? "ld" : "st");
  if (loads) take_results(m, "%cell", words * times);
}

}  // namespace

void allocate_tensor_memory(Maker& m, const Pipeline& p) {
  declare(m, ".shared .align 4 .b32 k_columns; .shared .align 8 .b64 k_done;");
  m.prepare("%columns", ".reg .b32 %columns, %cell<32>;");
  const std::string done = new_label(m);
  m.emit(
      "@!%first_readers bra {0}; tcgen05.alloc.{1}.sync.aligned.shared::cta.b32 [k_columns], {2}; "
      "tcgen05.relinquish_alloc_permit.{1}.sync.aligned; {0}:",
      done, group_of(p), kColumns);
  choose_leader(m, "%first_readers");
  m.emit("@%leads mbarrier.init.shared::cta.b64 [k_done], 1; fence.proxy.async;");
  join_users(m, p);
  m.emit("ld.shared.b32 %columns, [k_columns];");
}

void use_tensor_memory(Maker& m, const Pipeline& p) {
  Random& random = m.random;
  if (random.percent(40)) move_registers(m, false);
  join_users(m, p);
  choose_leader(m, "%first_readers");
  if (is_paired(p)) m.emit("mov.u32 %at, %cluster_ctarank; setp.eq.and.u32 %leads, %at, 0, %leads;");
  const std::string done = new_label(m);
  m.emit("@!%leads bra {};", done);
  for (u32 i = random.between(1, 4); i > 0; --i) multiply_in_tensor_memory(m, p);
  if (random.percent(15)) m.emit("tcgen05.shift.{}.down [%columns+{}];", group_of(p), kColumnOfA);
  m.emit("mov.b16 %blocks, 3; tcgen05.commit.{}.mbarrier::arrive::one.shared::cluster{}; {}:", group_of(p),
         is_paired(p) ? ".multicast::cluster.b64 [k_done], %blocks" : ".b64 [k_done]", done);
  add_some_steps(m, 4);
  m.emit("and.b32 %at, %trip, 1;");
  wait_at(m, p, "k_done", "%at");
  m.emit("tcgen05.fence::after_thread_sync;");
  for (u32 i = random.below(3); i > 0; --i) move_registers(m, true);
}

void free_tensor_memory(Maker& m, const Pipeline& p) {
  move_registers(m, true);
  join_users(m, p);
  m.emit("@!%first_readers bra {0}; tcgen05.dealloc.{1}.sync.aligned.b32 %columns, {2}; {0}:", new_label(m),
         group_of(p), kColumns);
}

void add_paired_singles(Maker& m) {
  Random& random = m.random;
  require_recent_header(m, false);
  m.prepare("%pair", ".reg .b64 %pair<3>;");
  for (u32 i = 0; i < 3; ++i) {
    const std::string low = read_register(m, Pool::F32);
    m.emit("mov.b64 %pair{}, {{{}, {}}};", i, low, random.percent(25) ? low : source(m, Pool::F32));
  }
  for (u32 i = random.between(1, 3); i > 0; --i) {
    const std::string start = guard(m);
    const std::string_view name = random.one_of({"add", "sub", "mul", "fma", "fma"});
    const char* rounding = random.one_of({"rn", "rn", "rz", "rm", "rp"});
    m.emit("{}{}.{}{}.f32x2 %pair0", start, name, rounding, random.percent(30) ? ".ftz" : "");
    for (u32 n = name == "fma" ? 3 : 2; n > 0; --n) m.emit(", %pair{}", random.below(3));
    m.emit(";");
  }
  const std::string low = write_register(m, Pool::F32);
  const std::string high = write_register(m, Pool::F32);
  m.emit("mov.b64 {{{}, {}}}, %pair0;", low == high ? "_" : low, high);
}

}  // namespace warpsmith::ptx
