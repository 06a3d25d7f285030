#include "generator/ptx/machine/thread.hpp"

#include <algorithm>

#include "generator/ptx/machine/sanitizer.hpp"

namespace warpsmith::ptx {
namespace {

/// A GPU gives a thread no more local memory than this, and a call takes at least 16 bytes of it.
constexpr size_t kMaxLocalBytes = size_t{512} << 10;
constexpr size_t kMaxSlots = size_t{1} << 20;

void copy_places(auto& local, std::span<const Place> from, u32 from_frame, std::span<const Place> to, u32 to_frame) {
  for (size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    std::copy_n(local.begin() + from_frame + from[i].offset, std::min(from[i].size, to[i].size),
                local.begin() + to_frame + to[i].offset);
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
    if (call != nullptr)
      copy_places(local_taint, call->arguments, frames.back().first_local, callee.signature.arguments, base);
  }
  if (call != nullptr) copy_places(local, call->arguments, frames.back().first_local, callee.signature.arguments, base);
  frames.push_back({&callee, next, call, all_slots.size(), base, used,
                    callee.in_library || (call != nullptr && frames.back().in_library)});
  all_slots.insert(all_slots.end(), callee.slots.begin(), callee.slots.end());
  slots = &all_slots[frames.back().first_slot];
  if (sanitizer != nullptr) {
    slot_taint.resize(frames.back().first_slot);
    slot_taint.insert(slot_taint.end(), callee.taints.begin(), callee.taints.end());
    for (size_t n = 0; n < callee.taints.size(); ++n) {
      if (callee.taints[n] != 0) slots[n] = unset_register();
    }
  }
  slots[kFrameSlot] = kLocalBase + base;
  for (const auto& [slot, offset] : callee.local_slots) slots[slot] = slots[kFrameSlot] + offset;
  for (const auto& [slot, which] : callee.special_slots) slots[slot] = specials[which];
  jump(0);
}

void Thread::leave() {
  if (frames.size() == 1) return exit();
  const Frame frame = frames.back();
  frames.pop_back();
  copy_places(local, frame.code->signature.results, frame.first_local, frame.call->results, frames.back().first_local);
  if (sanitizer != nullptr)
    copy_places(local_taint, frame.code->signature.results, frame.first_local, frame.call->results,
                frames.back().first_local);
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
