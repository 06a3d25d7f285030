// Operations in which the threads of a warp or a block meet.
#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

using Result = std::optional<Bits>;
using Gather = Result (*)(const Participants&, u32);
using enum Scalar;

enum class Shuffle : u8 { Index, Up, Down, Xor };

/// Operands: mask, value, lane or distance, and the width where `HasWidth`.
template <Shuffle Kind, bool HasWidth>
Result shuffle(const Participants& group, u32 self) {
  const Bits* mine = group.threads[self];
  const auto amount = u32(mine[2]);
  const u32 width = HasWidth ? u32(mine[3]) : kWarpSize;
  if (!std::has_single_bit(width) || width > kWarpSize || amount >= kWarpSize) return std::nullopt;
  const u32 first = self & ~(width - 1);
  u32 source = self;
  if (Kind == Shuffle::Index) source = first + (amount % width);
  if (Kind == Shuffle::Up && self >= first + amount) source = self - amount;
  if (Kind == Shuffle::Down && self + amount < first + width) source = self + amount;
  if (Kind == Shuffle::Xor && (self ^ amount) < first + width) source = self ^ amount;
  if ((group.mask >> source & 1) == 0) return std::nullopt;
  return group.threads[source][1];
}

/// The lanes that take part and whose second operand satisfies `test`.
template <class Test>
u32 lanes_where(const Participants& group, Test test) {
  u32 lanes = 0;
  for (u32 lane = 0; lane < group.threads.size(); ++lane) {
    if ((group.mask >> lane & 1) != 0 && test(group.threads[lane][1])) lanes |= 1U << lane;
  }
  return lanes;
}

u32 ballot(const Participants& group) {
  return lanes_where(group, [](Bits value) { return value != 0; });
}

template <class T, class Combine>
Gather reduce(Combine /*stateless*/) {
  return [](const Participants& group, u32 self) -> Result {
    T result = from_bits<T>(group.threads[self][1]);
    for (u32 others = group.mask & ~(1U << self); others != 0; others &= others - 1) {
      result = Combine{}(result, from_bits<T>(group.threads[size_t(std::countr_zero(others))][1]));
    }
    return to_bits(result);
  };
}

size_t votes(const Participants& group) {
  return size_t(std::ranges::count_if(group.threads, [](const Bits* o) { return o[0] != 0; }));
}

Operation collective(Effect effect, const std::string& name, Feature feature, const std::string& family, Scalar result,
                     const std::vector<Scalar>& params, Gather gather, u32 arch = 70) {
  std::string call = "__" + name + "(";
  for (size_t i = 0; i < params.size(); ++i) call += (i == 0 ? "{" : ", {") + std::to_string(i) + "}";
  return {.name = name,
          .cuda = call + ")",
          .feature = feature,
          .family = family,
          .arch = arch,
          .effect = effect,
          .result = result,
          .params = params,
          .gather = gather};
}

template <Shuffle Kind>
void add_shuffles(Rows& rows, const std::string& name) {
  const Scalar amount = Kind == Shuffle::Up || Kind == Shuffle::Down ? U32 : I32;
  for (Scalar t : {I32, U32, I64, U64, F32, F64}) {
    rows.push_back(
        collective(Effect::Warp, name, Feature::Shuffle, "shuffle", t, {U32, t, amount}, shuffle<Kind, false>));
    rows.push_back(
        collective(Effect::Warp, name, Feature::Shuffle, "shuffle", t, {U32, t, amount, I32}, shuffle<Kind, true>));
  }
}

}  // namespace

void add_collective_rows(Rows& rows) {
  add_shuffles<Shuffle::Index>(rows, "shfl_sync");
  add_shuffles<Shuffle::Up>(rows, "shfl_up_sync");
  add_shuffles<Shuffle::Down>(rows, "shfl_down_sync");
  add_shuffles<Shuffle::Xor>(rows, "shfl_xor_sync");

  auto warp = [&](const char* name, const char* family, Scalar result, Scalar operand, Gather gather, u32 arch = 70) {
    rows.push_back(collective(Effect::Warp, name, Feature::Vote, family, result, {U32, operand}, gather, arch));
  };
  warp("ballot_sync", "vote", U32, Bool, [](const Participants& m, u32) -> Result { return ballot(m); });
  // These give "non-zero" for true, so they count as bool.
  warp("any_sync", "vote", Bool, Bool, [](const Participants& m, u32) -> Result { return ballot(m) != 0; });
  warp("all_sync", "vote", Bool, Bool, [](const Participants& m, u32) -> Result { return ballot(m) == m.mask; });
  for (Scalar t : {U32, U64}) {
    warp("match_any_sync", "match", U32, t, [](const Participants& m, u32 self) -> Result {
      return lanes_where(m, [&](Bits value) { return value == m.threads[self][1]; });
    });
  }
  warp("reduce_add_sync", "warp_reduce", U32, U32, reduce<u32>([](u32 a, u32 b) { return a + b; }), 80);
  warp("reduce_and_sync", "warp_reduce", U32, U32, reduce<u32>([](u32 a, u32 b) { return a & b; }), 80);
  warp("reduce_or_sync", "warp_reduce", U32, U32, reduce<u32>([](u32 a, u32 b) { return a | b; }), 80);
  warp("reduce_xor_sync", "warp_reduce", U32, U32, reduce<u32>([](u32 a, u32 b) { return a ^ b; }), 80);
  warp("reduce_min_sync", "warp_reduce", U32, U32, reduce<u32>([](u32 a, u32 b) { return std::min(a, b); }), 80);
  warp("reduce_max_sync", "warp_reduce", U32, U32, reduce<u32>([](u32 a, u32 b) { return std::max(a, b); }), 80);
  warp("reduce_min_sync", "warp_reduce", I32, I32, reduce<i32>([](i32 a, i32 b) { return std::min(a, b); }), 80);
  warp("reduce_max_sync", "warp_reduce", I32, I32, reduce<i32>([](i32 a, i32 b) { return std::max(a, b); }), 80);

  const Gather nothing = [](const Participants&, u32) -> Result { return 0; };
  rows.push_back(collective(Effect::Warp, "syncwarp", Feature::SyncWarp, "syncwarp", Void, {U32}, nothing));
  rows.push_back(collective(Effect::Block, "syncthreads", Feature::Barrier, "barrier", Void, {}, nothing, 0));
  rows.push_back(collective(Effect::Fence, "threadfence", Feature::LastBlock, "fence", Void, {}, nothing, 0));
  auto block = [&](const char* name, Scalar result, Gather gather) {
    rows.push_back(collective(Effect::Block, name, Feature::BlockVote, "block_vote", result, {Bool}, gather, 0));
  };
  block("syncthreads_count", I32, [](const Participants& m, u32) -> Result { return votes(m); });
  block("syncthreads_and", Bool, [](const Participants& m, u32) -> Result { return votes(m) == m.threads.size(); });
  block("syncthreads_or", Bool, [](const Participants& m, u32) -> Result { return votes(m) != 0; });
  // The header's functions return int, so a cast gives the spelling the row's type.
  for (Operation& row : rows) {
    if (row.gather != nullptr && row.result == Bool) row.cuda = "(bool)" + row.cuda;
  }
}

}  // namespace warpsmith
