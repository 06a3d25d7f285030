#include "generator/ptx/machine/protocols.hpp"

#include <algorithm>

#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {
namespace {

constexpr const char* kInFlight = "it uses a register of a wgmma that has not been waited for";

Underway::Register& register_at(Thread& thread, Slot slot) {
  std::vector<Underway::Register>& all = thread.underway.registers;
  if (all.size() < thread.all_slots.size()) all.resize(thread.all_slots.size());
  return all[thread.frames.back().first_slot + slot];
}

}  // namespace

Phases::Barrier& Phases::use(const Thread& thread, const void* barrier, bool by_copy, bool polls) {
  Barrier& own = barriers_.try_emplace(barrier, Barrier{thread.index}).first->second;
  own.timed = own.timed || by_copy || own.first_user != thread.index;
  own.polled = own.polled || polls;
  if (own.timed && own.polled) throw Fault("a single test of an mbarrier of several threads, or of a copy");
  return own;
}

void Phases::arrive(const Thread& thread, const void* barrier, bool by_copy) {
  const Barrier& own = use(thread, barrier, by_copy, false);
  if (own.timed && own.ends[0].time != 0 && !thread.ordering->knows(thread.index, own.ends[0]))
    throw Fault("an arrival at an mbarrier that may count for an earlier phase");
}

void Phases::end(const Thread& thread, const void* barrier, Ordering::Moment moment) {
  Barrier& own = use(thread, barrier, false, false);
  for (const Ordering::Moment& wait : std::exchange(own.waits, {})) {
    if (!thread.ordering->precedes_arrival(wait, barrier)) throw Fault("a wait at an mbarrier that may miss its phase");
  }
  own.ends = {moment, own.ends[0]};
}

void Phases::wait(const Thread& thread, const void* barrier, bool spins) {
  Barrier& own = use(thread, barrier, false, !spins);
  if (own.timed && own.ends[1].time != 0 && !thread.ordering->knows(thread.index, own.ends[1]))
    throw Fault("a wait at an mbarrier that an earlier phase may end");
  own.waits.push_back({thread.index, thread.ordering->now()});
}

void watch_registers(Thread& thread, const Instruction& instruction, const Effect& effect) {
  if (effect.accumulates || thread.get<bool>(instruction.guard) == instruction.guard_negated) return;
  // Front ends copy sums in flight, also to the stack, and leave it to ptxas to see through that.
  const Space space = instruction.modifiers.space;
  const bool uses = effect.sort == Sort::Compute ||
                    (effect.sort == Sort::Store && (space == Space::Global || space == Space::Shared));
  auto touch = [&](Slot slot, bool writes) {
    Underway::Register& own = register_at(thread, slot);
    if (own.group > thread.underway.ended_groups && (thread.strict || (uses && !writes && own.shape != 0)))
      throw Fault(kInFlight);
    own.touched = thread.underway.fences;
    if (writes) own.group = 0;
  };
  for (u32 n = instruction.operands; n-- > 0;) touch(instruction.slots[n], (instruction.written >> n & 1) != 0);
  if (effect.sort < Sort::Transfer) return;
  const OperandList& list = thread.code().lists[instruction.immediate];
  for (size_t n = list.terms.size(); n-- > 0;) touch(list.terms[n].slot, n < list.results);
}

void hold_registers(Thread& thread, std::span<const Term> sums, std::span<const Term> factors, u32 shape) {
  Underway& underway = thread.underway;
  underway.last_group = underway.commits + 1;
  if (thread.sanitizer == nullptr) return;
  if (thread.strict && underway.fences == 0) throw Fault("a wgmma with no wgmma.fence before it");
  auto hold = [&](const Term& term, u32 as) {
    Underway::Register& own = register_at(thread, term.slot);
    if (thread.strict && own.group > underway.ended_groups && own.shape != as) throw Fault(kInFlight);
    if (thread.strict && own.touched == underway.fences)
      throw Fault("a wgmma with no wgmma.fence since the last use of its registers");
    own.group = underway.last_group;
    own.shape = as;
  };
  for (const Term& term : factors) hold(term, 0);
  for (const Term& term : sums) hold(term, shape);
}

void check_endings(std::span<const Thread> threads) {
  for (const Thread& thread : threads) {
    const Underway& own = thread.underway;
    const Thread& first = *(&thread - (thread.index % thread.cluster->block_threads % kWarpgroup));
    if (own.warpgroup_path != first.underway.warpgroup_path)
      throw Fault("an instruction of a warpgroup that its threads do not run alike");
    if (own.reaches_others || own.owes_cluster_wait) throw Fault("a block may end while another one still accesses it");
  }
  if (threads[0].ordering->uses_shared_memory()) throw Fault("a block ends before its asynchronous work");
}

}  // namespace warpsmith::ptx
