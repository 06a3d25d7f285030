#include "generator/ptx/machine/strict.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "generator/ptx/machine/floats.hpp"

namespace warpsmith::ptx {
namespace strict {
namespace {

Taint& taint_at(Thread& thread, Slot slot) { return thread.slot_taint[thread.frames.back().first_slot + slot]; }

Taint read(Thread& thread, Slot slot) {
  const Taint taint = taint_at(thread, slot);
  if ((taint & kTaintsUnset) != 0) throw Fault("a read of a value that is not set");
  return significant(taint) != 0 ? taint : 0;
}

bool is_beyond_limit(const Thread& t, const Instruction& i, const Effect& effect) {
  auto high = [&](size_t operand) { return t.get<u64>(i.slots[operand]) << (64 - (8 * effect.bytes)); };
  switch (effect.rules.limit) {
    case Limit::None: break;
    // The least number over -1 has no quotient. An unsigned one that looks the same is given up too.
    case Limit::Divisor:
      return high(2) == 0 || (high(1) == u64{1} << 63 && high(2) == ~u64{0} << (64 - (8 * effect.bytes)));
    case Limit::Field: return (t.get<u32>(i.slots[2]) | t.get<u32>(i.slots[3])) > 255;
    case Limit::InsertedField:
      return (t.get<u32>(i.slots[3]) | t.get<u32>(i.slots[4])) > 255;
      // The least offset has no magnitude.
    case Limit::Base: return t.get<u32>(i.slots[2]) > 31 || t.get<u32>(i.slots[3]) == 1U << 31;
  }
  return false;
}

/// The bounds hold for ordinary numbers, and those of the sine only near zero.
bool is_tame(const Thread& t, Slot slot, const Rules& rules) {
  const float size = std::fabs(std::bit_cast<float>(t.get<u32>(slot)));
  return size > 0x1p-60F && size < (rules.periodic ? std::numbers::pi_v<float> : 0x1p60F);
}

Taint passed_on(Thread& t, const Instruction& i, const Effect& effect) {
  const Rules& rules = effect.rules;
  if (effect.sort == Sort::Select) {
    const std::array both{read(t, i.slots[1]), read(t, i.slots[2])};
    return read(t, i.slots[3]) != 0 ? kTaintUnspecified : both.at(t.get<bool>(i.slots[3]) ? 0 : 1);
  }
  Taint result = 0;
  for (u32 n = 0; n < i.operands; ++n) {
    const Taint taint = (i.written >> n & 1) == 0 ? read(t, i.slots[n]) : 0;
    if (taint == 0 || taint == (kTaintNan | rules.takes_nan)) continue;
    if (rules.keeps_taint && i.operands == 2) return taint;
    if (rules.widens && taint == (kTaintInexact | kTaintSingle)) return kTaintInexact | kTaintDouble;
    if (taint == kTaintAddress && rules.tests_address) continue;
    result = taint == kTaintAddress && rules.keeps_address && result == 0 ? kTaintAddress : kTaintUnspecified;
  }
  const bool lacks_carry = rules.reads_carry && t.carry_kind != rules.carry;
  return lacks_carry || is_beyond_limit(t, i, effect) ? kTaintUnspecified : result;
}

Taint run(Thread& t, const Instruction& i, const Effect& effect, bool at_bound) {
  const Rules& rules = effect.rules;
  Taint result = passed_on(t, i, effect);
  const bool approximate = rules.relative_error != 0;
  bool tame = approximate && effect.format == kTaintSingle;
  for (u32 n = 1; tame && n < i.operands; ++n) tame = is_tame(t, i.slots[n], rules);
  i.run(t, i);
  u64& value = t.slots[i.slots[0]];
  if (result != 0) return result;
  if (approximate) {
    if (!tame || !is_tame(t, i.slots[0], {})) return kTaintUnspecified;
    const auto exact = std::bit_cast<float>(static_cast<u32>(value));
    const float bound = (std::fabs(exact) * rules.relative_error) + (effect.absolute_error ? 0x1p-19F : 0);
    if (at_bound) value = std::bit_cast<u32>(exact + bound);
    return kTaintInexact | kTaintSingle;
  }
  // As for a product that may be fused, or a timer.
  if ((effect.adds & (kTaintInexact | kTaintOrder)) != 0) return kTaintUnspecified;
  if (rules.tiny && ((value & 0x7f) == 0x7f || (value >> 8 & 0x7f) == 0x7f)) return kTaintUnspecified;
  return !rules.keeps_taint && is_nan(value, effect) ? kTaintNan | effect.format : 0;
}

}  // namespace

bool is_nan(u64 value, const Effect& effect) {
  if (effect.format == 0) return false;
  const Format format = format_of(effect.format);
  return format.is_nan(value) || (effect.rules.pair && (format.bits() == 16 || effect.rules.wide_pair) &&
                                  format.is_nan(value >> format.bits()));
}

void compute(Thread& thread, const Instruction& instruction, const Effect& effect, bool at_bound) {
  const Taint guard = blurred(read(thread, instruction.guard));
  const bool runs = thread.get<bool>(instruction.guard) != instruction.guard_negated;
  if (!runs && guard == 0) return;
  const Taint own = runs ? run(thread, instruction, effect, at_bound) : 0;
  const Taint result = guard != 0 ? guard : own;
  for (u32 n = 0; n < instruction.operands; ++n) {
    if ((instruction.written >> n & 1) != 0) taint_at(thread, instruction.slots[n]) = result;
  }
  if (effect.rules.writes_carry) thread.carry_kind = result == 0 ? effect.rules.carry : Rules::Carry::None;
}

void check(Thread& thread, const Instruction& instruction, const Effect& effect) {
  if (read(thread, instruction.guard) != 0) throw Fault("a guard whose value the ISA leaves open");
  const bool runs = thread.get<bool>(instruction.guard) != instruction.guard_negated;
  if (effect.sort == Sort::Branch) thread.carry_kind = Rules::Carry::None;
  if (effect.rules.uniform && (instruction.guard != kTrueSlot || instruction.operands != 0)) {
    const u64 way = runs ? 1 + (instruction.operands != 0 ? thread.get<u64>(instruction.slots[0]) : 0) : 0;
    thread.uniform_path =
        (thread.uniform_path + way + reinterpret_cast<std::uintptr_t>(&instruction)) * 0x9e3779b97f4a7c15U;
  }
  if (!runs) return;
  // The address, or what chooses a branch's target.
  const auto steering = static_cast<u32>(std::popcount(instruction.written));
  for (u32 n = 0; n < instruction.operands; ++n) {
    const Taint taint = (instruction.written >> n & 1) == 0 ? read(thread, instruction.slots[n]) : 0;
    const bool steers =
        effect.sort == Sort::Meet ? n + 1 == instruction.operands && instruction.operands != 3 : n == steering;
    if (steers && without(taint, kTaintAddress) != 0)
      throw Fault("an address or a branch whose value the ISA leaves open");
  }
  if (effect.sort < Sort::Transfer) return;
  const OperandList& list = thread.code().lists[instruction.immediate];
  for (const Term& term : std::span(list.terms).subspan(list.results)) {
    if (term.slot != kSinkSlot && without(read(thread, term.slot), kTaintAddress) != 0)
      throw Fault("a matrix or a copy with an operand whose value the ISA leaves open");
  }
}

void check_local(const Thread& thread, u64 offset, u32 size) {
  for (const Thread::Frame& frame : thread.frames) {
    for (const Place& variable : frame.code->local_variables) {
      const u64 within = offset - frame.first_local - variable.offset;
      if (within < variable.size && within + size <= variable.size) return;
    }
  }
  throw Fault("an access past a local variable");
}

void check_meeting(std::span<const Thread> threads, u32 lanes) {
  const Thread& first = threads[lanes == 0 ? 0 : std::countr_zero(lanes)];
  const bool complete = lanes == 0 || lanes == first.party;
  if (!complete || std::ranges::any_of(threads, [&](const Thread& t) {
        return (lanes == 0 || (lanes >> t.lane & 1) != 0) && (t.state == Thread::State::Done || t.next != first.next);
      }))
    throw Fault("a barrier or a warp operation that not all of its threads reach");
}

void check_uniform(std::span<const Thread> threads) {
  for (const Thread& thread : threads) {
    if (thread.uniform_path != (&thread - thread.lane)->uniform_path)
      throw Fault("a uniform branch at which threads part");
  }
}

}  // namespace strict

Contention::Verdict Contention::add(u64 word, u64 thread, Handler kind) {
  Word& known = words_.try_emplace(word, Word{thread, kind}).first->second;
  const Verdict before = known.verdict;
  known.verdict = {before.shared || thread != known.thread, before.mixed || kind != known.kind};
  grown_ = grown_ || (known.verdict.shared && (!before.shared || before.mixed != known.verdict.mixed));
  return known.verdict;
}

}  // namespace warpsmith::ptx
