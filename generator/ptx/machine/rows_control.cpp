// Branches, calls, barriers and the operations in which the lanes of a warp meet.
#include <algorithm>

#include "generator/ptx/machine/driver_calls.hpp"
#include "generator/ptx/machine/rows.hpp"
#include "generator/ptx/machine/sanitizer.hpp"

namespace warpsmith::ptx {
namespace {

using State = Thread::State;

void branch_by_index(Thread& t, const Instruction& i) {
  const std::vector<u32>& targets = t.code().jump_tables[i.immediate];
  if (t.get<u32>(i.slots[0]) >= targets.size()) throw Fault("a jump past the end of its table");
  t.jump(targets[t.get<u32>(i.slots[0])]);
}

void call(Thread& t, const Instruction& i) {
  Routine* callee = t.image->function_at(t.get<u64>(i.slots[0]));
  if (callee == nullptr || callee->source->kernel) throw Fault("a call of an address that is no function");
  if (!callee->source->body && call_driver(t, callee->source->name, t.code().calls[i.immediate])) return;
  t.enter(t.image->code_of(*callee), &t.code().calls[i.immediate]);
}

void nothing(Thread& /*t*/, const Instruction& /*i*/, const Meeting& /*m*/) {}

CountedBarrier& named_barrier(Thread& t, u32 number) {
  // Mixed with a barrier for all, or with a partial warp, the count would need rules that are not here.
  if (number == 0 || t.cluster->block_threads % kLanes != 0) throw Unsupported("a barrier with a count of threads");
  if (number >= t.cluster->named[t.rank].size()) throw Fault("a barrier that does not exist");
  return t.cluster->named[t.rank][number];
}

/// With no operands it is the cluster's.
void arrive(Thread& t, const Instruction& i) {
  if (t.terms(i, 0).empty()) {
    if (t.strict && t.underway.owes_cluster_wait) throw Fault("two arrivals at the cluster's barrier with no wait");
    t.underway.owes_cluster_wait = true;
    t.underway.reaches_others = false;
    t.cluster_phase = t.cluster->barrier.arrive(t, t.cluster->blocks * t.cluster->block_threads);
  } else {
    named_barrier(t, t.get<u32>(t.terms(i, 2)[0].slot)).arrive(t, t.get<u32>(t.terms(i, 2)[1].slot));
  }
}

void wait_for_cluster(Thread& t, const Instruction& i) {
  if (t.strict && !t.underway.owes_cluster_wait) throw Fault("a wait at the cluster's barrier with no arrival");
  if (!t.cluster->barrier.has_ended(t, t.cluster_phase)) return t.try_again(i);
  t.underway.owes_cluster_wait = false;
}

template <State Where>
void barrier(Thread& t, const Instruction& i) {
  if (i.operands == 2) {
    CountedBarrier& named = named_barrier(t, t.get<u32>(i.slots[0]));
    if (!t.named_phase) t.named_phase = named.arrive(t, t.get<u32>(i.slots[1]));
    return named.has_ended(t, *t.named_phase) ? t.named_phase.reset() : t.try_again(i);
  }
  t.wait(Where, t.get<u32>(i.slots[0]), 0, nothing);
}

template <State Where, class Meaning>
void barrier_with_vote(Thread& t, const Instruction& i) {
  t.wait(Where, t.get<u32>(i.slots[1]), t.get<bool>(i.slots[2]) != i.operand_negated ? 1 : 0,
         [](Thread& self, const Instruction& own, const Meeting& m) { self.set(own.slots[0], Meaning{}(m)); });
}

template <State Where>
void add_barriers(Table& table, const std::string& stem, const std::string& aligned) {
  auto reduction = [&]<class Meaning>(const char* name, const char* type, Meaning /*stateless*/) {
    table[stem + ".red" + name + aligned + type] = {"dan", barrier_with_vote<Where, Meaning>, kOrdering};
  };
  table[stem + ".sync" + aligned] = {"ao", barrier<Where>, kOrdering};
  table[stem + ".arrive" + aligned] = {"*", arrive, kOrdering};
  if (stem == "barrier") table["barrier.wait" + aligned] = {"", wait_for_cluster, kOrdering};
  reduction(".popc", ".u32", [](const Meeting& m) { return m.votes; });
  reduction(".and", ".pred", [](const Meeting& m) { return m.votes == m.arrived; });
  reduction(".or", ".pred", [](const Meeting& m) { return m.votes != 0; });
}

/// The mask is the last operand, and the thread offers the one at `Value`.
template <class T, size_t Value, Gather Then>
void in_warp(Thread& t, const Instruction& i) {
  const auto mask = t.get<u32>(i.slots[i.operands - 1]);
  if ((mask >> t.lane & 1) == 0) throw Fault("a warp operation whose mask lacks the thread's own lane");
  t.wait(State::InWarpOperation, mask, u64(t.get<T>(i.slots[Value])) ^ (i.operand_negated ? 1 : 0), Then);
}

enum class Shuffle : u8 { Up, Down, Butterfly, Index };

template <Shuffle Mode>
void shuffle(Thread& t, const Instruction& i, const Meeting& m) {
  const auto lane = i32(t.lane);
  const i32 b = t.get<i32>(i.slots[3]) & 31;
  const i32 segment = t.get<i32>(i.slots[4]) >> 8 & 31;
  const i32 bound = (lane & segment) | (t.get<i32>(i.slots[4]) & 31 & ~segment);
  const std::array sources{lane - b, lane + b, lane ^ b, (lane & segment) | (b & ~segment)};
  const i32 wanted = sources[static_cast<size_t>(Mode)];
  const bool in_range = Mode == Shuffle::Up ? wanted >= bound : wanted <= bound;
  const i32 source = in_range ? wanted : lane;
  t.got_nothing = (m.lanes >> source & 1) == 0;
  t.set(i.slots[0], t.got_nothing ? t.unset_register() : m.threads[source].offer);
  t.set(i.slots[1], in_range);
}

u32 lanes_offering(const Meeting& m, u64 value) {
  u32 found = 0;
  for (const Thread& other : m.threads) found |= other.offer == value ? 1U << other.lane : 0;
  return found & m.lanes;
}

template <class Meaning>
void vote(Table& table, const std::string& name, Meaning /*stateless*/) {
  constexpr Gather count = [](Thread& t, const Instruction& i, const Meeting& m) {
    t.set(i.slots[0], Meaning{}(lanes_offering(m, 1), m.lanes));
  };
  table["vote.sync." + name] = {"dna", in_warp<bool, 1, count>};
}

void match_any(Thread& t, const Instruction& i, const Meeting& m) { t.set(i.slots[0], lanes_offering(m, t.offer)); }

void match_all(Thread& t, const Instruction& i, const Meeting& m) {
  const bool same = lanes_offering(m, t.offer) == m.lanes;
  t.set(i.slots[0], same ? m.lanes : 0);
  t.set(i.slots[1], same);
}

template <class T, class Meaning>
void reduce(Thread& t, const Instruction& i, const Meeting& m) {
  auto result = T(t.offer);
  for (const Thread& other : m.threads) {
    if (&other != &t && (m.lanes >> other.lane & 1) != 0) result = T(Meaning{}(result, T(other.offer)));
  }
  t.set(i.slots[0], result);
}

template <class Types, class Meaning>
void reductions(Table& table, const std::string& name, Meaning /*stateless*/) {
  each_type<Types>([&]<class T>(const std::string& type) {
    table["redux.sync." + name + type] = {"daa", in_warp<T, 1, reduce<T, Meaning>>};
  });
}

void elect(Thread& t, const Instruction& i, const Meeting& m) {
  if (t.sanitizer != nullptr) t.sanitizer->has_elected = true;
  const int winner =
      t.sanitizer != nullptr && t.sanitizer->elects_last ? 31 - std::countl_zero(m.lanes) : std::countr_zero(m.lanes);
  t.set(i.slots[0], winner);
  t.set(i.slots[1], t.lane == u32(winner));
}

void add_warp_rows(Table& t) {
  t["elect.sync"] = {"pa", in_warp<u32, 2, elect>};
  // Any lanes may happen to run together, and here none do.
  t["activemask.b32"] = {"d", [](Thread& self, const Instruction& i) { self.set(i.slots[0], 1U << self.lane); }};
  t["bar.warp.sync"] = {"a", in_warp<u32, 0, nothing>};
  t["shfl.sync.up.b32"] = {"paaaa", in_warp<u32, 2, shuffle<Shuffle::Up>>};
  t["shfl.sync.down.b32"] = {"paaaa", in_warp<u32, 2, shuffle<Shuffle::Down>>};
  t["shfl.sync.bfly.b32"] = {"paaaa", in_warp<u32, 2, shuffle<Shuffle::Butterfly>>};
  t["shfl.sync.idx.b32"] = {"paaaa", in_warp<u32, 2, shuffle<Shuffle::Index>>};
  vote(t, "ballot.b32", [](u32 yes, u32 /*all*/) { return yes; });
  vote(t, "any.pred", [](u32 yes, u32 /*all*/) { return yes != 0; });
  vote(t, "all.pred", [](u32 yes, u32 all) { return yes == all; });
  vote(t, "uni.pred", [](u32 yes, u32 all) { return yes == all || yes == 0; });
  each_type<Bit<u32, u64>>([&]<class T>(const std::string& type) {
    t["match.any.sync" + type] = {"daa", in_warp<T, 1, match_any>};
    t["match.all.sync" + type] = {"paa", in_warp<T, 2, match_all>};
  });
  reductions<Int<u32, i32>>(t, "add", [](auto a, auto b) { return u32(a) + u32(b); });
  reductions<Int<u32, i32>>(t, "min", [](auto a, auto b) { return std::min(a, b); });
  reductions<Int<u32, i32>>(t, "max", [](auto a, auto b) { return std::max(a, b); });
  reductions<Bit<u32>>(t, "and", [](u32 a, u32 b) { return a & b; });
  reductions<Bit<u32>>(t, "or", [](u32 a, u32 b) { return a | b; });
  reductions<Bit<u32>>(t, "xor", [](u32 a, u32 b) { return a ^ b; });
}

}  // namespace

void add_control_rows(Table& table) {
  table["bra"] = table["bra.uni"] = {"l", [](Thread& t, const Instruction& i) { t.jump(i.immediate); }};
  table["brx.idx"] = table["brx.idx.uni"] = {"at", branch_by_index};
  table["call"] = table["call.uni"] = {"c", call};
  table["ret"] = table["ret.uni"] = {"", [](Thread& t, const Instruction&) { t.leave(); }};
  table["exit"] = {"", [](Thread& t, const Instruction&) { t.exit(); }};
  table["trap"] = {"", [](Thread&, const Instruction&) { throw Fault("a trap", Fault::Cause::Trap); }};
  table["nanosleep.u32"] = {"a", [](Thread& t, const Instruction&) { t.yield(); }};
  add_barriers<State::AtAlignedBarrier>(table, "bar", "");
  add_barriers<State::AtAlignedBarrier>(table, "barrier", ".aligned");
  add_barriers<State::AtBarrier>(table, "barrier", "");
  add_warp_rows(table);
}

}  // namespace warpsmith::ptx
