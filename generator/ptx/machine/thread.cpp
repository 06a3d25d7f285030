#include "generator/ptx/machine/thread.hpp"

#include <algorithm>

#include "generator/ptx/machine/sanitizer.hpp"

namespace warpsmith::ptx {
namespace {

/// A GPU gives a thread no more local memory than this, and a call takes at least 16 bytes of it.
constexpr size_t kMaxLocalBytes = size_t{512} << 10;
constexpr size_t kMaxSlots = size_t{1} << 20;

/// Passes arguments or results from one frame to another, with their taint.
void copy_places(Thread& t, std::span<const Place> from, const Thread::Frame& giver, std::span<const Place> to,
                 const Thread::Frame& taker) {
  for (size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    auto bytes = [&](const Place& p, const Thread::Frame& frame) {
      return p.slot ? reinterpret_cast<char*>(&t.all_slots[frame.first_slot + *p.slot])
                    : t.local.data() + frame.first_local + p.offset;
    };
    auto taint = [&](const Place& p, const Thread::Frame& frame, u32 n) -> Taint& {
      return p.slot ? t.slot_taint[frame.first_slot + *p.slot] : t.local_taint[frame.first_local + p.offset + n];
    };
    const u32 size = std::min(from[i].size, to[i].size);
    std::copy_n(bytes(from[i], giver), size, bytes(to[i], taker));
    for (u32 n = 0; t.sanitizer != nullptr && n < size; ++n) {
      Taint& given = taint(to[i], taker, n);
      given = (to[i].slot && n != 0 ? given : 0) | taint(from[i], giver, n);
    }
  }
}

}  // namespace

u32 CountedBarrier::arrive(const Thread& thread, u32 count) {
  if (thread.ordering != nullptr) thread.ordering->arrive(thread.index, this);
  if (++arrived < count) return phase;
  if (thread.ordering != nullptr) thread.ordering->end_phase(this);
  arrived = 0;
  return phase++;
}

bool CountedBarrier::has_ended(const Thread& thread, u32 own_phase) const {
  if (phase != own_phase && thread.ordering != nullptr) thread.ordering->wait(thread.index, this);
  return phase != own_phase;
}

char* Thread::reach(Space space, u64 address, u32 size, Access access, Job job) {
  if (sanitizer != nullptr) sanitizer->will_access(memory->spot(space, address, local), size, access, job);
  return memory->reach(space, address, size, access, local);
}

void Thread::run(u64 budget) {
  for (turn_ends = budget; steps < turn_ends; ++steps) {
    const Instruction& instruction = *next++;
    if (get<bool>(instruction.guard) != instruction.guard_negated) instruction.run(*this, instruction);
  }
}

std::span<const Term> Thread::terms(const Instruction& instruction, size_t least) const {
  const std::vector<Term>& all = code().lists[instruction.immediate].terms;
  if (all.size() < least) throw Unsupported("an instruction with too few operands");
  return all;
}

void Thread::enter(const Code& callee, const Call* call) {
  const auto used = static_cast<u32>(local.size());
  const u32 base = (used + callee.local_alignment - 1) & -callee.local_alignment;
  const size_t top = size_t{base} + std::max(callee.local_bytes, 16U);
  if (top > kMaxLocalBytes) throw Fault("a stack overflow");
  if (all_slots.size() > kMaxSlots) throw Unsupported("calls that hold over a million registers");
  local.resize(top, static_cast<char>(fill));
  if (sanitizer != nullptr) {
    local_taint.resize(used);
    local_taint.resize(top, kTaintUnset);
  }
  frames.push_back({&callee, next, call, all_slots.size(), base, used,
                    callee.in_library || (call != nullptr && frames.back().in_library)});
  all_slots.insert(all_slots.end(), callee.slots.begin(), callee.slots.end());
  slots = &all_slots[frames.back().first_slot];
  if (sanitizer != nullptr) {
    slot_taint.resize(frames.back().first_slot);
    slot_taint.insert(slot_taint.end(), callee.taints.begin(), callee.taints.end());
    for (size_t n = 0; n < callee.taints.size(); ++n) {
      if ((callee.taints[n] & kTaintUnset) != 0) slots[n] = unset_register();
    }
  }
  if (call != nullptr)
    copy_places(*this, call->arguments, frames[frames.size() - 2], callee.signature.arguments, frames.back());
  slots[kFrameSlot] = kLocalBase + base;
  for (const auto& [slot, offset] : callee.local_slots) slots[slot] = slots[kFrameSlot] + offset;
  for (const auto& [slot, which] : callee.special_slots) slots[slot] = specials[which];
  jump(0);
}

void Thread::leave() {
  if (frames.size() == 1) return exit();
  const Frame frame = frames.back();
  frames.pop_back();
  copy_places(*this, frame.code->signature.results, frame, frame.call->results, frames.back());
  local.resize(frame.callers_locals);
  all_slots.resize(frame.first_slot);
  slots = &all_slots[frames.back().first_slot];
  next = frame.resume;
}

void Thread::exit() {
  state = State::Done;
  frames.clear();
  all_slots.clear();
  local.clear();
  end_turn();
}

void Thread::wait(State where, u32 with, u64 value, Gather then) {
  state = where;
  party = with;
  offer = value;
  gather = then;
  end_turn();
}

}  // namespace warpsmith::ptx
