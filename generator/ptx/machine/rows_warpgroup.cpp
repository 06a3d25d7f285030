// What four warps do together: `wgmma` and `setmaxnreg`. Each warp has its own rows of a product, and computes them at
// once.
#include <fmt/format.h>

#include "generator/ptx/machine/async.hpp"
#include "generator/ptx/machine/matrix.hpp"
#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

constexpr u32 kWarpRows = 16;
/// Of a row of A, or a column of B. Both are called lines here.
constexpr u32 kLineBytes = 32;

/// All threads of the warpgroup must run the instruction, and with this value.
void in_warpgroup(Thread& t, const Instruction& i, u64 value = 0) {
  const u32 threads = t.cluster->block_threads;
  if (t.index % threads / kWarpgroup == threads / kWarpgroup)
    throw Fault("an instruction of a warpgroup, in a block that lacks some of its threads");
  u64& path = t.underway.warpgroup_path;
  path = (path + value + reinterpret_cast<std::uintptr_t>(&i)) * 0x9e3779b97f4a7c15U;
}

/// A matrix in shared memory, as its descriptor has it.
class Described {
 public:
  Described(const Thread& t, u64 descriptor, u32 lines, bool transposed)
      : span_(descriptor >> 62 == 0 ? kChunk : 256U >> (descriptor >> 62)),
        leading_(field(descriptor, 16)),
        stride_(field(descriptor, 32)),
        transposed_(transposed) {
    if ((descriptor >> 49 & 7) != 0) throw Unsupported("a matrix descriptor with a base offset");
    start_ = t.memory->described(field(descriptor, 0), offset(lines - 1, kLineBytes - 2) + 2);
  }

  /// Tells the sanitizer of this lane's share of the reads.
  void announce(Thread& t, u32 first, u32 lines, Job job) const {
    for (u32 n = t.lane; n < lines * kLineBytes / kChunk; n += kLanes) {
      const u64 chunk =
          transposed_ ? address(first + (n / 16 * 8), n % 16 * 2) : address(first + (n / 2), n % 2 * kChunk);
      t.reach(Space::Shared, chunk, kChunk, Access::Load, job);
    }
  }

  void read(Thread& t, u32 line, MatrixType type, std::span<double> values) const {
    std::array<u32, kLineBytes / 4> words{};
    const u32 piece = transposed_ ? 2 : kChunk;
    for (u32 byte = 0; byte < kLineBytes; byte += piece) {
      std::memcpy(reinterpret_cast<char*>(words.data()) + byte,
                  t.memory->reach(Space::Shared, address(line, byte), piece, Access::Load, {}), piece);
    }
    const u32 bits = bits_of(type);
    for (u32 k = 0; k < values.size(); ++k) values[k] = part_of(words.at(k * bits / 32), type, k);
  }

 private:
  static u32 field(u64 descriptor, u32 shift) { return static_cast<u32>(descriptor >> shift & 0x3fff) * kChunk; }

  /// Only a matrix of halves is ever transposed.
  [[nodiscard]] u32 offset(u32 line, u32 byte) const {
    const bool plain = span_ == kChunk;
    if (!transposed_)
      return (line % 8 * span_) + (line / 8 * stride_) + (plain ? (byte / kChunk * leading_) + (byte % kChunk) : byte);
    return (2 * line % span_) + (2 * line / span_ * (plain ? stride_ : leading_)) + (byte / 2 % 8 * span_) +
           (byte / kChunk * (plain ? leading_ : stride_));
  }
  [[nodiscard]] u64 address(u32 line, u32 byte) const { return swizzled(start_ + offset(line, byte), span_); }

  u32 span_;
  u32 leading_;
  u32 stride_;
  bool transposed_;
  u64 start_ = 0;
};

/// The operands of a `wgmma.mma_async`.
struct WarpgroupProduct {
  std::span<const Term> sums;
  std::span<const Term> fragment;  ///< Of A, unless that is in shared memory.
  std::optional<Described> a;
  Described b;
  u64 uniform;  ///< A hash of what must be the same in all threads.
  bool adds;
  bool negates;
};

WarpgroupProduct product_of(const Thread& t, const Instruction& i) {
  const MatrixShape s = shape_of(t, i);
  const size_t signs = is_float(s.a) ? 2 : 0;
  const size_t turns = bits_of(s.a) == 16 ? 1 : 0;
  const size_t with_descriptor = s.sum_registers() + 3 + signs + (2 * turns);
  const std::span<const Term> terms = t.terms(i, with_descriptor);
  const bool held = terms.size() > with_descriptor;
  if (held && terms.size() != with_descriptor + 3 - turns) throw Unsupported("wgmma with other operands");
  const std::span<const Term> left = terms.subspan(s.sum_registers(), held ? 4 : 1);
  const std::span<const Term> rest = terms.subspan(s.sum_registers() + left.size());
  auto value = [&](const Term& term) { return t.get<u64>(term.slot); };
  auto is_set = [&](const Term& term) { return t.get<bool>(term.slot); };
  WarpgroupProduct made{.sums = terms.first(s.sum_registers()),
                        .fragment = left.first(held ? 4 : 0),
                        .a = {},
                        .b = {t, value(rest[0]), s.columns, turns != 0 && is_set(rest.back())},
                        .uniform = (held ? 0 : value(left[0]) * 0x10001) + (2 * value(rest[0])) + (value(rest[1]) & 1),
                        .adds = is_set(rest[1]),
                        .negates = signs != 0 && t.get<i32>(rest[2].slot) != t.get<i32>(rest[3].slot)};
  if (!held) made.a.emplace(t, value(left[0]), 4 * kWarpRows, turns != 0 && is_set(rest[4]));
  return made;
}

u32 first_row(const Thread& t) { return t.index % t.cluster->block_threads % kWarpgroup / kLanes * kWarpRows; }

void multiply_described(Thread& t, const Instruction& i, const Meeting& m) {
  const MatrixShape s = shape_of(t, i);
  const WarpgroupProduct p = product_of(t, i);
  lane_of(m, 0);
  auto row = [&](u32 number, std::span<double> values) {
    p.a ? p.a->read(t, first_row(t) + number, s.a, values) : offered_rows(m, s)(number, values);
    for (double& value : values) value = p.negates ? -value : value;
  };
  multiply(t, i, p.sums, p.sums.first(p.adds ? p.sums.size() : 0), row,
           [&](u32 number, std::span<double> values) { p.b.read(t, number, s.b, values); });
}

void wgmma(Thread& t, const Instruction& i) {
  const WarpgroupProduct p = product_of(t, i);
  in_warpgroup(t, i, p.uniform);
  hold_registers(t, p.sums, p.fragment, t.variant(i));
  if (t.sanitizer != nullptr) {
    const Job job = t.start(Work::Matrix);
    if (p.a) p.a->announce(t, first_row(t), kWarpRows, job);
    p.b.announce(t, 0, shape_of(t, i).columns, job);
    for (const Term& sum : p.sums.first(p.adds ? 0 : p.sums.size()))
      t.slot_taint[t.frames.back().first_slot + sum.slot] = 0;
  }
  meet_whole_warp(t, p.fragment, multiply_described);
}

void fence_registers(Thread& t, const Instruction& i) {
  in_warpgroup(t, i);
  if (++t.underway.fences == 1 && t.sanitizer != nullptr) t.underway.registers.resize(t.all_slots.size());
  join_warp(t);
}

void commit_products(Thread& t, const Instruction& i) {
  in_warpgroup(t, i);
  ++t.underway.commits;
  if (t.ordering != nullptr) t.ordering->commit(t.index, Work::Matrix);
}

/// Shipped kernels let one thread hand a tile back once it has waited, so the wait covers its whole warpgroup. Strict
/// mode counts only on its warp.
void wait_for_products(Thread& t, const Instruction& i) {
  Underway& own = t.underway;
  CountedBarrier& all = t.cluster->warpgroups[t.index - (t.index % t.cluster->block_threads % kWarpgroup)];
  if (!t.named_phase) {
    in_warpgroup(t, i);
    const auto pending = t.get<u32>(t.terms(i, 1)[0].slot);
    const bool any_runs = own.last_group > own.ended_groups;
    own.ended_groups = std::max(own.ended_groups, own.commits - std::min(pending, own.commits));
    if (t.ordering != nullptr) t.ordering->wait_for_groups(t.index, Work::Matrix, pending);
    if (t.strict || !any_runs) return join_warp(t);
    t.named_phase = all.arrive(t, kWarpgroup);
  }
  all.has_ended(t, *t.named_phase) ? t.named_phase.reset() : t.try_again(i);
}

/// Only strict mode follows the block's pool of registers. It allows each thread one change, so that no order of the
/// threads can leave one of them waiting.
template <bool Takes>
void set_registers(Thread& t, const Instruction& i) {
  if (!t.strict) return;
  const u32 launched = t.frames[0].code->most_registers;
  const auto wanted = t.get<u32>(t.terms(i, 1)[0].slot);
  if (launched == 0 || t.underway.has_set_registers || (Takes ? wanted < launched : wanted > launched))
    throw Fault("a setmaxnreg that is not the first, or does not fit the kernel's .maxnreg");
  u32& spare = t.cluster->spare_registers.at(t.rank);
  if (Takes && spare < wanted - launched) return t.try_again(i);
  spare += launched - wanted;
  t.underway.has_set_registers = true;
  in_warpgroup(t, i);
}

}  // namespace

void add_warpgroup_rows(Table& table) {
  each_product([&](MatrixType a, MatrixType b, MatrixType sum) {
    for (u32 columns = 8; bits_of(a) >= 8 && columns <= 256; columns += 8) {
      const MatrixShape s{a, b, sum, kWarpRows / 8, columns, 8 * kLineBytes / bits_of(a)};
      table[fmt::format("wgmma.mma_async.sync.aligned.m64n{}k{}{}", columns, u32{s.depth}, s.types())] = {
          "*", wgmma, is_float(a) ? 0U : kClamp, std::bit_cast<u32>(s)};
    }
  });
  table["wgmma.fence.sync.aligned"] = {"*", fence_registers};
  table["wgmma.commit_group.sync.aligned"] = {"*", commit_products};
  table["wgmma.wait_group.sync.aligned"] = {"*", wait_for_products};
  table["setmaxnreg.inc.sync.aligned.u32"] = {"*", set_registers<true>};
  table["setmaxnreg.dec.sync.aligned.u32"] = {"*", set_registers<false>};
}

}  // namespace warpsmith::ptx
