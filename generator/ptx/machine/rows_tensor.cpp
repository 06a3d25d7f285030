// Tensor maps, and the copies of a tensor's tiles between global and shared memory.
#include <fmt/format.h>

#include <algorithm>

#include "generator/ptx/machine/async.hpp"
#include "generator/ptx/machine/floats.hpp"
#include "generator/ptx/machine/matrix.hpp"
#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

constexpr u32 kMostDimensions = 5;
constexpr u32 kMapBytes = 128;
/// Added to the rank, to tell a map that a kernel has made from one in the driver's layout.
constexpr u32 kOwnLayout = 0x7e450000;

/// The ISA keeps the layout to itself. Each field holds what `tensormap.replace` is given.
struct TensorMap {
  u64 address;
  std::array<u64, kMostDimensions - 1> strides;
  std::array<u32, kMostDimensions> sizes;
  std::array<u32, kMostDimensions> box;
  std::array<u32, kMostDimensions> steps;
  u32 rank;
  u32 type;
  u32 interleave;
  u32 swizzle;
  u32 fill;
  u32 atomicity;
  u32 unused;
};
static_assert(sizeof(TensorMap) == kMapBytes);

struct TensorElement {
  u32 bytes;
  bool is_signed = false;
  Taint format = 0;
};

/// By their number in a map. Those that follow are rounded or packed on their way.
// clang-format off
constexpr std::array kTensorElements = std::to_array<TensorElement>({
    {1}, {2}, {4}, {4, true}, {8}, {8, true}, {2, true, kTaintHalf}, {4, true, kTaintSingle}, {4, true, kTaintSingle},
    {8, true, kTaintDouble}, {2, true, kTaintBrainFloat}});
// clang-format on
constexpr u32 kFlushedSingle = 8;

enum class Update : u8 { Store, Add, Min, Max, Inc, Dec, And, Or, Xor };
constexpr std::array kUpdates{"", ".add", ".min", ".max", ".inc", ".dec", ".and", ".or", ".xor"};

/// A row's variant.
struct TileCopy {
  u8 dimensions;
  Update update = Update::Store;
  u16 multicast = 0;
};

/// The variant of a `tensormap.replace`.
struct MapField {
  u8 offset;
  u8 bytes;
  u16 count;
};

u64 map_address_in(const Thread& t, const Term& term) {
  const u64 address = t.get<u64>(term.slot) + term.offset;
  if (address % (kMapBytes / 2) != 0) throw Fault("a misaligned tensor map");
  return address;
}

void replace_field(Thread& t, const Instruction& i) {
  const auto field = std::bit_cast<MapField>(t.variant(i));
  const std::span<const Term> terms = t.terms(i, field.count > 1 ? 3 : 2);
  const u64 index = field.count > 1 ? t.get<u32>(terms[1].slot) : 0;
  if (index >= field.count) throw Unsupported("a dimension that no tensor has");
  const u64 map = map_address_in(t, terms[0]);
  const u64 value = t.get<u64>(terms.back().slot) + (field.offset == offsetof(TensorMap, rank) ? kOwnLayout : 0);
  std::memcpy(t.reach(i.modifiers.space, map + field.offset + (index * field.bytes), field.bytes, Access::Store),
              &value, field.bytes);
  if (i.modifiers.space != Space::Shared) t.cluster->maps[map] = MapState::Written;
  // Its bytes are as opaque as an address.
  t.found = kTaintAddress;
}

/// The lanes meet, copy a word each, and meet again.
void publish_map(Thread& t, const Instruction& i) {
  const std::span<const Term> terms = t.terms(i, 3);
  t.underway.has_met = !t.underway.has_met;
  if (t.underway.has_met) {
    return meet_whole_warp(t, {}, [](Thread& self, const Instruction& own, const Meeting& m) {
      lane_of(m, 0);
      self.next = &own;
    });
  }
  const u64 to = map_address_in(t, terms[0]);
  const u64 own = sizeof(u32) * t.lane;
  const char* word = t.reach(Space::Shared, map_address_in(t, terms[1]) + own, sizeof(u32), Access::Load);
  std::copy_n(word, sizeof(u32), t.reach(Space::Global, to + own, sizeof(u32), Access::Store));
  t.cluster->maps[to] = MapState::Released;
  t.found = kTaintAddress;
  join_warp(t);
}

TensorMap load_map(Thread& t, u64 address) {
  std::array<char, kMapBytes> bytes{};
  for (u32 at = 0; at < kMapBytes; at += 32)
    std::copy_n(t.reach(Space::Generic, address + at, 32, Access::Load), 32, &bytes.at(at));
  return std::bit_cast<TensorMap>(bytes);
}

/// Only the one that acquires has an operand.
void fence_maps(Thread& t, const Instruction& i) {
  const std::span<const Term> terms = t.terms(i, 0);
  for (auto& [address, state] : t.cluster->maps) {
    if (terms.empty() && state == MapState::Written) state = MapState::Released;
    if (terms.empty() || address != map_address_in(t, terms[0]) || state == MapState::Written) continue;
    if (t.strict) load_map(t, address);
    state = MapState::Acquired;
  }
}

u32 span_of(const TensorMap& map) { return kChunk << map.swizzle; }

TensorMap checked_map(Thread& t, const Term& term, u32 dimensions) {
  const u64 address = map_address_in(t, term);
  const TensorMap map = load_map(t, address);
  if (map.rank - kOwnLayout >= kMostDimensions) throw Unsupported("a tensor map that the host has made");
  if (map.type >= kTensorElements.size() || map.interleave != 0 || map.swizzle > 3 || map.atomicity != 0)
    throw Unsupported("a tensor map that converts or interleaves");
  if (const auto known = t.cluster->maps.find(address);
      t.sanitizer != nullptr && known != t.cluster->maps.end() && known->second != MapState::Acquired)
    throw Fault("a tensor map that has been changed, and not released and acquired by fence.proxy.tensormap");
  const TensorElement& element = kTensorElements.at(map.type);
  const u64 row = u64{map.box[0]} * element.bytes;
  bool valid = map.rank - kOwnLayout + 1 == dimensions && map.address % kChunk == 0 && row % kChunk == 0 &&
               (map.swizzle == 0 || row <= span_of(map)) && map.fill <= (element.format != 0 ? 1 : 0);
  for (u32 d = 0; d < dimensions; ++d) {
    valid = valid && map.sizes.at(d) != 0 && map.box.at(d) - 1 < 256 && map.steps.at(d) - 1 < 8 &&
            (d == 0 || (map.strides.at(d - 1) % kChunk == 0 && map.strides.at(d - 1) >> 40 == 0));
  }
  if (!valid) throw Fault("a tensor map that is not valid, or has another rank than its copy");
  if (map.steps[0] != 1 || (map.swizzle != 0 && row < span_of(map)))
    throw Unsupported("a tile whose rows have gaps, or are narrower than their swizzle");
  if (t.strict && map.fill != 0) throw Fault("a fill with NaNs, whose bits the ISA leaves open");
  return map;
}

/// Calls `visit(shared address, global address, bytes)` for the parts of the box, with no global address for those
/// outside the tensor. Returns the bytes of the box.
u32 each_part(const Thread& t, const TensorMap& map, std::span<const Term> corner, u64 tile, const auto& visit) {
  const u32 bytes = kTensorElements.at(map.type).bytes;
  const i64 left = i64{t.get<i32>(corner[0].slot)} * bytes;
  if (tile % 128 != 0 || left % kChunk != 0) throw Fault("a misaligned tile of a tensor");
  const i64 width = i64{map.sizes[0]} * bytes;
  u32 done = 0;
  // The first place counts no dimension, and says that the box has ended.
  for (std::array<u32, kMostDimensions> at{}; at[0] == 0;) {
    u64 row = map.address;
    bool inside = true;
    for (size_t d = 1; d < corner.size(); ++d) {
      const i64 index = i64{t.get<i32>(corner[d].slot)} + at.at(d);
      inside = inside && index >= 0 && index < map.sizes.at(d);
      row += static_cast<u64>(index) * map.strides.at(d - 1);
    }
    for (i64 x = left; x < left + (i64{map.box[0]} * bytes);) {
      const bool has_data = inside && x >= 0 && x < width;
      const u32 size = x % kChunk == 0 && (!has_data || x + kChunk <= width) ? kChunk : bytes;
      visit(swizzled(tile + done, span_of(map)), has_data ? std::optional(row + static_cast<u64>(x)) : std::nullopt,
            size);
      x += size;
      done += size;
    }
    if (done > largest_object(Space::Shared)) throw Fault("a tile that is larger than shared memory");
    size_t d = 1;
    for (; d < corner.size() && (at.at(d) += map.steps.at(d)) >= map.box.at(d); ++d) at.at(d) = 0;
    at[0] = d == corner.size() ? 1 : 0;
  }
  return done;
}

void load_tensor(Thread& t, const Instruction& i) {
  const auto copy = std::bit_cast<TileCopy>(t.variant(i));
  const std::span<const Term> terms = t.terms(i, 3U + copy.dimensions + copy.multicast);
  const TensorMap map = checked_map(t, terms[1], copy.dimensions);
  std::array<u16, kChunk / 2> fill{};
  // These bits are a NaN in every format.
  fill.fill(map.fill != 0 ? 0x7ff7 : 0);
  const auto blocks = copy.multicast != 0 ? std::optional(t.get<u32>(terms[3U + copy.dimensions].slot)) : std::nullopt;
  copy_counted(t, terms[0], terms[2U + copy.dimensions], blocks, [&](u64 tile, Job job) {
    return each_part(t, map, terms.subspan(2, copy.dimensions), tile, [&](u64 to, std::optional<u64> from, u32 size) {
      const void* bytes = fill.data();
      if (from) bytes = t.reach(Space::Global, *from, size, Access::Load, job);
      std::memcpy(t.reach(Space::Shared, to, size, Access::Store, job), bytes, size);
    });
  });
}

u64 updated(Update update, const TensorElement& element, u64 old, u64 given) {
  auto value = [&](u64 bits) {
    if (element.format != 0) return value_of(format_of(element.format), bits);
    return element.is_signed ? Exact(i64(sign_extend(bits, 8 * element.bytes))) : Exact(bits);
  };
  switch (update) {
    case Update::Store: break;
    case Update::Add:
      if (element.format == 0) return old + given;
      return round_to(format_of(element.format), value(old) + value(given), Rounding::Nearest);
    case Update::Min: return value(old) < value(given) || std::isnan(value(given)) ? old : given;
    case Update::Max: return value(old) > value(given) || std::isnan(value(given)) ? old : given;
    case Update::Inc: return old >= given ? 0 : old + 1;
    case Update::Dec: return old == 0 || old > given ? given : old - 1;
    case Update::And: return old & given;
    case Update::Or: return old | given;
    case Update::Xor: return old ^ given;
  }
  return given;
}

/// The types that the ISA lists for each reduction.
bool can_update(Update update, u32 type) {
  const TensorElement& element = kTensorElements.at(type);
  if (update == Update::Store) return true;
  if (element.format != 0)
    return element.bytes == 2 ? update <= Update::Max : update == Update::Add && type != kFlushedSingle;
  if (update == Update::Inc || update == Update::Dec) return element.bytes == 4 && !element.is_signed;
  return element.bytes >= 4 && (!element.is_signed || update == Update::Min || update == Update::Max ||
                                (update == Update::Add && element.bytes == 4));
}

void store_tensor(Thread& t, const Instruction& i) {
  const auto copy = std::bit_cast<TileCopy>(t.variant(i));
  const std::span<const Term> terms = t.terms(i, 2U + copy.dimensions);
  const TensorMap map = checked_map(t, terms[0], copy.dimensions);
  const TensorElement& element = kTensorElements.at(map.type);
  if (!can_update(copy.update, map.type)) throw Unsupported("a reduction of a tensor of this type");
  const std::span<const Term> corner = terms.subspan(1, copy.dimensions);
  if (std::ranges::any_of(corner, [&](const Term& index) { return t.get<i32>(index.slot) < 0; }))
    throw Fault("a store of a tile that starts before its tensor");
  if (copy.update != Update::Store && element.format != 0) t.found = kTaintInexact | kTaintRounded | element.format;
  const Job reading = t.start(Work::BulkRead);
  const Job writing = t.start(Work::BulkWrite);
  const Term& tile = terms[1U + copy.dimensions];
  each_part(t, map, corner, t.get<u64>(tile.slot) + tile.offset, [&](u64 from, std::optional<u64> to, u32 size) {
    if (!to) return;
    // The GPU then also writes the rest of those 16 bytes, which the ISA does not mention.
    if (size != kChunk) throw Unsupported("a store of a tile over the end of a row that is no multiple of 16 bytes");
    const char* given = t.reach(Space::Shared, from, size, Access::Load, reading);
    char* cells =
        t.reach(Space::Global, *to, size, copy.update == Update::Store ? Access::Store : Access::Atomic, writing);
    for (u32 at = 0; at < size; at += element.bytes) {
      u64 old = 0;
      u64 fresh = 0;
      std::memcpy(&old, cells + at, element.bytes);
      std::memcpy(&fresh, given + at, element.bytes);
      fresh = updated(copy.update, element, old, fresh);
      std::memcpy(cells + at, &fresh, element.bytes);
    }
  });
}

}  // namespace

void add_tensor_rows(Table& table) {
  auto add = [&](const std::string& name, Handler run, auto variant) {
    table[name] = {"*", run, kSpace | kOrdering, std::bit_cast<u32>(variant)};
  };
  auto field = [&](const char* name, u8 offset, u8 bytes = 4, u16 count = 1) {
    add(fmt::format("tensormap.replace.tile.{}.b1024.b{}", name, 8 * bytes), replace_field,
        MapField{offset, bytes, count});
  };
  field("global_address", offsetof(TensorMap, address), 8);
  field("global_stride", offsetof(TensorMap, strides), 8, kMostDimensions - 1);
  field("global_dim", offsetof(TensorMap, sizes), 4, kMostDimensions);
  field("box_dim", offsetof(TensorMap, box), 4, kMostDimensions);
  field("element_stride", offsetof(TensorMap, steps), 4, kMostDimensions);
  field("rank", offsetof(TensorMap, rank));
  field("elemtype", offsetof(TensorMap, type));
  field("interleave_layout", offsetof(TensorMap, interleave));
  field("swizzle_mode", offsetof(TensorMap, swizzle));
  field("fill_mode", offsetof(TensorMap, fill));
  field("swizzle_atomicity", offsetof(TensorMap, atomicity));
  add("tensormap.cp_fenceproxy.tensormap::generic.sync.aligned", publish_map, 0);
  add("fence.proxy.tensormap::generic", fence_maps, 0);
  const Handler hint = [](Thread&, const Instruction&) {};
  add("prefetch.tensormap", hint, 0);
  for (u8 dimensions = 1; dimensions <= kMostDimensions; ++dimensions) {
    for (const char* mode : {"", ".tile"}) {
      const std::string load = fmt::format("cp.async.bulk.tensor.{}d{}.mbarrier::complete_tx::bytes", dimensions, mode);
      add(load, load_tensor, TileCopy{dimensions});
      add(load + ".multicast::cluster", load_tensor, TileCopy{.dimensions = dimensions, .multicast = 1});
      add(fmt::format("cp.async.bulk.prefetch.tensor.{}d.L2{}", dimensions, mode), hint, 0);
      for (size_t n = 0; n < kUpdates.size(); ++n) {
        add(fmt::format("cp{}.async.bulk.tensor.{}d{}{}.bulk_group", n == 0 ? "" : ".reduce", dimensions,
                        kUpdates.at(n), mode),
            store_tensor, TileCopy{dimensions, static_cast<Update>(n)});
      }
    }
  }
}

}  // namespace warpsmith::ptx
