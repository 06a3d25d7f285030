// Pipelines. Either all threads read tiles and one of them also fetches ahead, as Triton has it; or a warpgroup of its
// own fetches, and mbarriers hand each tile back to it, as CUTLASS has it.
#include "generator/ptx/grammar/pipeline.hpp"

#include <algorithm>

#include "generator/ptx/form/text.hpp"

namespace warpsmith::ptx {
namespace {

using Reader = Pipeline::Reader;

constexpr u32 kRingBytes = 16384;
constexpr Element kAnyBytes{"u8", 8, ~0U, 0};

void draw_chains(Pipeline& p, Random& random) {
  const bool wide = random.percent(20);
  for (u32 i = !wide && random.percent(35) ? 2 : 1; i > 0; --i) {
    u32 columns = wide ? random.one_of({128, 256}) : 8 * random.between(1, random.one_of({2, 4, 8}));
    // Wider products of integers come in steps of 16.
    if (!p.product.a.is_float() && columns > 32) columns = std::min(columns & -16U, 224U);
    p.chains.push_back({i == 1 ? "%sum" : "%other", p.product, columns, random.percent(35)});
    p.tile_bytes = std::max(p.tile_bytes, std::bit_ceil(32 * columns));
  }
  p.pending = random.percent(75) ? random.between(1, static_cast<u32>(p.chains.size())) : 0;
}

Pipeline draw_pipeline(const Platform& platform, Random& random) {
  Pipeline p{.product = {kAnyBytes, kAnyBytes, kAnyBytes}};
  if (platform.arch < 120 && random.percent(75)) {
    p.reader = platform.arch == 90 ? Reader::Warpgroup : Reader::TensorMemory;
    p.product = draw_product(random);
  }
  p.tile_bytes = 2048U << random.weighted({p.reader == Reader::TensorMemory ? 0U : 3U, 2, 1});
  if (p.reader == Reader::Warpgroup) draw_chains(p, random);
  p.has_roles = random.percent(45);
  p.blocks = platform.arch < 120 && random.percent(22) ? 2 : 1;
  if (p.blocks == 1 && p.reader != Reader::TensorMemory && random.percent(12)) p.readers *= 2;
  p.stages = random.between(2, std::min(kRingBytes / p.tile_bytes, 3U));
  p.pieces = p.blocks == 2 || random.percent(30) ? 2 : 1;
  p.arrives_by_warp = p.blocks == 2 || random.percent(50);
  if (random.percent(85)) {
    // What lies outside the tensor must be whole elements of the matrix.
    u32 type = random.below(11);
    while (8 * bytes_of_type(type) < p.product.a.bits) type = random.below(11);
    p.source = draw_tensor(random, type, p.tile_bytes / p.pieces);
  }
  return p;
}

void fit_policy(Maker& m, const Pipeline& p) {
  Policy& policy = m.policy;
  policy.shape = {p.blocks, {p.readers + (p.has_roles ? kWarpgroup : 0), 1, 1}};
  policy.may_exit = false;
  // Their cells need a barrier for the whole block.
  for (size_t i = 0; p.has_roles && i < policy.weights.size(); ++i) {
    if (form_groups()[i].forms[0].theme == Theme::Atomics) policy.weights[i] = 0;
  }
  m.f.has_exited = p.has_roles;
  u32 sums = 0;
  for (const Chain& chain : p.chains) sums += chain.sums();
  policy.most_registers = sums > 40 ? 168 : m.random.one_of({80, 128, 168});
  m.completions.emplace_back([registers = policy.most_registers, blocks = p.blocks](Program& program) {
    Body& tuning = program.kernel().tuning;
    tuning = parse_statements(fmt::format(".maxnreg {}", registers));
    if (blocks > 1) insert(tuning, 1, fmt::format(".reqnctapercluster {}", blocks));
  });
  // The emulator has been compared with no other chip.
  if (m.platform.arch != 90) m.completions.emplace_back([](Program& program) { program.launches.clear(); });
}

/// Leaves in `%gate` the mbarrier that says when the tile of this slot is full, or has been read.
void find_gate(Maker& m, std::string_view slot, bool full) {
  m.emit("mov.u32 %gate, k_{}; mad.lo.u32 %gate, {}, 8, %gate;", full ? "full" : "empty", slot);
}

void find_tile(Maker& m, const Pipeline& p, std::string_view slot) {
  m.emit("mov.u32 %tile, k_tiles; mad.lo.u32 %tile, {}, {}, %tile;", slot, p.tile_bytes);
}

/// `stem` starts the names of a trip's number, its slot in the ring, and the parity of that slot's phase.
void advance(Maker& m, const Pipeline& p, std::string_view stem) {
  m.emit(
      "add.u32 {0}trip, {0}trip, 1; add.u32 {0}slot, {0}slot, 1; setp.eq.u32 %go, {0}slot, {1}; "
      "selp.u32 {0}slot, 0, {0}slot, %go; @%go xor.b32 {0}phase, {0}phase, 1;",
      stem, p.stages);
}

/// A loop over all trips, around what `body` writes.
void each_trip(Maker& m, const Pipeline& p, std::string_view stem, const auto& body) {
  const std::string head = new_label(m);
  m.emit("{}: {}", head, m.random.percent(60) ? ".pragma \"nounroll\";" : "");
  body();
  advance(m, p, stem);
  m.emit("setp.lt.u32 %go, {}trip, %trips; @%go bra {};", stem, head);
}

/// One thread starts the copies for the next tile, if there is one.
void fetch(Maker& m, const Pipeline& p) {
  choose_leader(m, "%first_warp");
  m.emit("setp.lt.and.u32 %leads, %next_trip, %trips, %leads;");
  const std::string skip = m.random.percent(50) ? new_label(m) : "";
  const char* start = skip.empty() ? "@%leads " : "";
  if (!skip.empty()) m.emit("@!%leads bra {};", skip);
  find_gate(m, "%next_slot", true);
  find_tile(m, p, "%next_slot");
  m.emit("{}mbarrier.arrive.expect_tx.shared::{}.b64 _, [%gate], {};", start,
         m.random.one_of({"cta", "cta", "cluster"}), p.tile_bytes);
  const u32 bytes = p.tile_bytes / p.pieces;
  if (p.blocks > 1)
    m.emit("mov.u32 %at, %cluster_ctarank; mad.lo.u32 %tile, %at, {}, %tile; mov.b16 %blocks, 3;", bytes);
  for (u32 piece = 0; piece < p.pieces / p.blocks; ++piece) {
    std::string from = fmt::format("[%from+{}], {}", 16 * m.random.below(8), bytes);
    if (p.source) {
      from = place_in(m, *p.source, "source", "%next_trip", false);
    } else {
      m.emit("ld.param.u64 %from, [source]; mad.wide.u32 %from, %next_trip, 48, %from;");
    }
    m.emit("{}cp.async.bulk{}.shared::cluster.global.mbarrier::complete_tx::bytes{} [%tile+{}], {}, [%gate]{};", start,
           p.source ? fmt::format(".tensor.{}d", p.source->dimensions.size()) : "",
           p.blocks > 1 ? ".multicast::cluster" : "", piece * bytes, from, p.blocks > 1 ? ", %blocks" : "");
  }
  if (!skip.empty()) m.emit("{}:", skip);
}

void load_from_tile(Maker& m, const Pipeline& p) {
  m.emit("and.b32 %at, %own, 127; xor.b32 %at, %at, {}; mad.lo.u32 %at, %at, 16, %tile;", m.random.below(128));
  for (u32 offset = 0; offset < p.tile_bytes; offset += 16 * kWarpgroup) {
    m.emit("{} {}, [%at+{}];", m.random.one_of({"ld.shared.v4.b32", "ldmatrix.sync.aligned.m8n8.x4.shared.b16"}),
           vector_of("%word", 4), offset);
    take_results(m, "%word", 4);
  }
  // The copy that next fills the tile is in another proxy.
  m.emit("fence.proxy.async.shared::cta;");
}

/// Tells the fetching warpgroup of each block that a tile has been read.
void hand_back(Maker& m, const Pipeline& p) {
  find_gate(m, p.pending != 0 ? "%last_slot" : "%slot", false);
  m.emit("mov.u32 %at, %laneid; setp.lt.u32 %go, %at, {}; {}", p.arrives_by_warp ? p.blocks : kWarpSize,
         p.arrives_by_warp ? "bar.warp.sync -1;" : "");
  if (p.pending != 0) m.emit("setp.ne.and.u32 %go, %trip, 0, %go; mov.u32 %last_slot, %slot;");
  if (p.blocks == 1) return m.emit("@%go mbarrier.arrive.shared::cta.b64 _, [%gate];");
  m.emit(
      "and.b32 %at, %at, 1; mapa.shared::cluster.u32 %gate, %gate, %at; "
      "@%go mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%gate];");
}

void read_tiles(Maker& m, const Pipeline& p) {
  if (p.reader == Reader::TensorMemory) allocate_tensor_memory(m, p);
  start_chains(m, p);
  each_trip(m, p, "%", [&] {
    add_some_steps(m, 4);
    find_gate(m, "%slot", true);
    wait_at(m, p, "%gate", "%phase");
    find_tile(m, p, "%slot");
    if (p.reader == Reader::Loads) load_from_tile(m, p);
    if (p.reader == Reader::Warpgroup) extend_chains(m, p);
    if (p.reader == Reader::TensorMemory) use_tensor_memory(m, p);
    add_some_steps(m, 4);
    if (p.has_roles) return hand_back(m, p);
    p.blocks > 1 ? join_cluster(m) : join_readers(m, p);
    fetch(m, p);
    advance(m, p, "%next_");
  });
  add_some_steps(m, 3);
  end_chains(m, p);
  if (p.reader == Reader::TensorMemory) free_tensor_memory(m, p);
}

/// The first warpgroup fetches all tiles and ends. The others go on.
void split_roles(Maker& m, const Pipeline& p) {
  Random& random = m.random;
  const bool moves_registers = random.percent(70);
  const u32 launched = m.policy.most_registers;
  const u32 kept = random.one_of({24, 40, 56});
  // A function is compiled for the registers of the launch.
  if (moves_registers) m.callees.clear();
  const std::string readers = new_label(m);
  const std::string done = new_label(m);
  m.emit("shr.u32 %at, %own, 7; {} setp.ne.u32 %go, %at, 0; @%go bra {};",
         random.percent(60) ? "shfl.sync.idx.b32 %at, %at, 0, 31, -1;" : "", readers);
  if (moves_registers) m.emit("setmaxnreg.dec.sync.aligned.u32 {};", kept);
  m.emit("@!%first_warp bra {};", done);
  each_trip(m, p, "%next_", [&] {
    find_gate(m, "%next_slot", false);
    wait_at(m, p, "%gate", "%next_phase");
    fetch(m, p);
    add_some_steps(m, 4);
  });
  m.emit("{}:", done);
  add_some_steps(m, 3);
  std::string epilogue = std::exchange(m.f.epilogue, "");
  for (u32 i = 0; i < 2; ++i) store_output(m, Pool::B32, read_register(m, Pool::B32));
  m.f.test += std::exchange(m.f.epilogue, std::move(epilogue));
  if (p.blocks > 1) join_cluster(m);
  m.emit("ret; {}:", readers);
  const u32 spare = (launched - kept) * kWarpgroup / p.readers;
  if (moves_registers) m.emit("setmaxnreg.inc.sync.aligned.u32 {};", std::min((launched + spare) & -8U, 240U));
}

/// A store or a reduction of one tile, whose map is made before the threads part.
struct Drain {
  std::string_view update;
  Tensor tensor;
};

Drain draw_drain(Maker& m, const Pipeline& p) {
  Random& random = m.random;
  const std::string_view update =
      random.percent(55) ? "" : random.one_of({".add", ".min", ".max", ".inc", ".dec", ".and", ".or", ".xor"});
  u32 type = 2;
  if (update.empty()) type = random.below(11);
  if (update == ".add" || update == ".min" || update == ".max") type = random.between(2, update == ".add" ? 4 : 5);
  Drain drain{update, draw_tensor(random, type, 16 * p.readers)};
  // A store cannot end a row inside 16 bytes. The rows have room for this.
  u32& row = drain.tensor.dimensions[0].size;
  row += -row % (16 / bytes_of_type(type));
  add_buffer(m, "result", p.blocks * drain.tensor.bytes(), kAnyBytes);
  make_map(m, drain.tensor, "result", true);
  return drain;
}

void store_tile(Maker& m, const Pipeline& p, const Drain& drain) {
  declare(m, fmt::format(".shared .align 1024 .b8 k_staged[{}];", 16 * p.readers));
  for (u32 i = 0; i < 3; ++i) confine(m, fmt::format("%word{}", i), kAnyBytes);
  m.emit(
      "and.b32 %at, %own, {}; mov.u32 %tile, k_staged; mad.lo.u32 %at, %at, 16, %tile; "
      "mad.lo.u32 %word3, %own, 0x9e3779b1, %mixed; st.shared.v4.b32 [%at], {}; fence.proxy.async.shared::cta;",
      p.readers - 1, vector_of("%word", 4));
  join_readers(m, p);
  choose_leader(m, "%first_readers");
  const std::string to = place_in(m, drain.tensor, "result", "%slot", true);
  m.emit("@%leads cp{}.async.bulk.tensor.{}d.global.shared::cta{}.bulk_group {}, [%tile]; cp.async.bulk.commit_group;",
         drain.update.empty() ? "" : ".reduce", drain.tensor.dimensions.size(), drain.update, to);
  add_some_steps(m, 4);
  m.emit("cp.async.bulk.wait_group{} 0;", m.random.percent(50) ? ".read" : "");
}

void set_up(Maker& m, const Pipeline& p) {
  declare(m, fmt::format(".shared .align 1024 .b8 k_tiles[{0}]; .shared .align 8 .b64 k_full[{1}], k_empty[{1}];",
                         p.stages * p.tile_bytes, p.stages));
  m.f.prologue += fmt::format(
      ".reg .pred %go, %leads, %first, %first_warp, %first_readers; .reg .b16 %blocks; .reg .b64 %map, %from, %left, "
      "%right; .reg .b32 %own, %at, %gate, %tile, %index<5>, %word<4>, %trips, %trip, %slot, %phase, %last_slot, "
      "%next_trip, %next_slot, %next_phase; mov.u32 %own, %tid.x; setp.eq.u32 %first, %own, 0; "
      "setp.lt.u32 %first_warp, %own, 32; setp.lt.u32 %first_readers, %own, {}; mov.u32 %trip, 0; mov.u32 %slot, 0; "
      "mov.u32 %phase, 0; mov.u32 %last_slot, 0; mov.u32 %next_trip, 0; mov.u32 %next_slot, 0; mov.u32 %next_phase, 1;",
      kWarpSize + (p.has_roles ? kWarpgroup : 0));
  m.f.prologue += m.random.percent(50)
                      ? fmt::format("mov.u32 %trips, {};", m.random.between(2, 5))
                      : "ld.param.b32 %trips, [n]; and.b32 %trips, %trips, 3; add.u32 %trips, %trips, 2;";
  for (u32 stage = 0; stage < p.stages; ++stage) {
    m.emit("@%first mbarrier.init.shared::cta.b64 [k_full+{}], 1;", 8 * stage);
    if (p.has_roles)
      m.emit("@%first mbarrier.init.shared::cta.b64 [k_empty+{}], {};", 8 * stage,
             p.arrives_by_warp ? p.blocks * p.readers / kWarpSize : p.readers);
  }
  m.emit("{} fence.proxy.async;", p.blocks > 1 ? "fence.mbarrier_init.release.cluster;" : "");
  add_buffer(m, "source", p.source ? p.source->bytes() : p.tile_bytes + 512, p.product.b);
  if (p.source) make_map(m, *p.source, "source", false);
}

}  // namespace

bool has_recent_instructions(const Platform& platform) { return platform.arch >= 90 && platform.toolkit >= 1208; }

void require_recent_header(Maker& m, bool specific) {
  if (!m.f.prepared.insert(specific ? "specific" : "recent").second) return;
  const Platform& here = m.platform;
  // The later chips came with later versions.
  std::string version =
      here.toolkit < 1300 ? "8.8" : fmt::format("{}.{}", (here.toolkit / 100) - 4, here.toolkit % 100);
  if (here.arch <= 100 || here.toolkit == 1208) version = "8.7";
  m.completions.emplace_back([version, arch = here.arch, specific](Program& program) {
    if (needs_of(program.module).specific) return;
    const Module header = parse(fmt::format(".version {}\n.target sm_{}{}\n", version, arch, specific ? "a" : ""));
    std::ranges::copy(header.items, program.module.items.begin());
  });
}

void declare(Maker& m, std::string variables) {
  m.completions.emplace_back([text = std::move(variables)](Program& program) {
    const Module more = parse(text);
    auto& items = program.module.items;
    items.insert(items.end() - 1, more.items.begin(), more.items.end());
  });
}

void add_some_steps(Maker& m, u32 most) {
  m.f.carry = 0;
  add_steps(m, m.random.below(most + 1));
  if (m.random.percent(4)) add_warp_product(m);
}

void choose_leader(Maker& m, std::string_view among) {
  if (m.random.percent(50)) return m.emit("elect.sync _|%leads, -1; and.pred %leads, %leads, {};", among);
  m.emit("bar.warp.sync -1; mov.u32 %at, %laneid; setp.eq.and.u32 %leads, %at, {}, {};", m.random.one_of({0, 0, 0, 17}),
         among);
}

void wait_at(Maker& m, const Pipeline& p, std::string_view gate, std::string_view parity) {
  const std::string again = new_label(m);
  m.emit("{}: mbarrier.{}_wait.parity{}.shared::cta.b64 %go, [{}], {};", again, m.random.percent(80) ? "try" : "test",
         p.blocks > 1 ? ".acquire.cluster" : "", gate, parity);
  if (m.random.percent(60)) return m.emit("@!%go bra {};", again);
  m.emit("@%go bra {0}; bra {1}; {0}:", new_label(m), again);
}

void join_readers(Maker& m, const Pipeline& p) {
  p.has_roles ? m.emit("bar.sync 1, {};", p.readers) : m.emit("bar.sync 0;");
}

void join_cluster(Maker& m) { m.emit("barrier.cluster.arrive; barrier.cluster.wait;"); }

void add_pipeline(Maker& m) {
  const Pipeline p = draw_pipeline(m.platform, m.random);
  fit_policy(m, p);
  require_recent_header(m, true);
  set_up(m, p);
  const std::optional<Drain> drain = m.random.percent(45) ? std::optional(draw_drain(m, p)) : std::nullopt;
  p.blocks > 1 ? join_cluster(m) : m.emit("bar.sync 0;");
  if (p.has_roles) split_roles(m, p);
  for (u32 ahead = 1; !p.has_roles && ahead < p.stages; ++ahead) {
    fetch(m, p);
    advance(m, p, "%next_");
  }
  read_tiles(m, p);
  if (drain) store_tile(m, p, *drain);
  if (p.has_roles && p.blocks > 1) join_cluster(m);
  add_some_steps(m, 4);
}

}  // namespace warpsmith::ptx
