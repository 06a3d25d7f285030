#include "generator/ptx/machine/sanitizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "generator/core/random.hpp"
#include "generator/ptx/machine/floats.hpp"
#include "generator/ptx/machine/machine.hpp"

namespace warpsmith::ptx {
namespace {

/// A shorter turn is not searched for an endless loop.
constexpr u64 kLongTurn = 4096;
/// After so many rounds in which every thread only waits, none will ever go on.
constexpr u64 kIdleRounds = 1000;
/// Wider than the absolute error of the approximate sine, cosine and logarithm.
constexpr float kAbsoluteError = 0x1p-20F;

const Effect& last_effect(const Thread& thread) {
  return thread.code().notes[thread.next - thread.code().instructions.data() - 1].effect;
}

}  // namespace

Taint Sanitizer::operand_taint(Thread& thread, const Instruction& instruction, u32 first) {
  Taint all = 0;
  for (u32 n = first; n < instruction.operands; ++n)
    all |= (instruction.written >> n & 1) == 0 ? taint_of(thread, instruction.slots[n]) : 0;
  return all;
}

void Sanitizer::taint_results(Thread& thread, const Instruction& instruction, Taint taint) {
  for (u32 n = 0; n < instruction.operands; ++n) {
    if ((instruction.written >> n & 1) != 0) taint_of(thread, instruction.slots[n]) = taint;
  }
}

void Sanitizer::start_launch() {
  races_ = {};
  ++trace_.launches;
}

void Sanitizer::start_cluster(std::span<Thread> threads, u32 blocks) {
  std::erase_if(taints_,
                [&](const auto& entry) { return memory_.whole(entry.first % kMaxObjects).space == Space::Shared; });
  ++clusters_;
  blocks_ = blocks;
  block_threads_ = static_cast<u32>(threads.size() / blocks);
  races_.start_cluster(blocks, block_threads_);
  for (Thread& thread : threads) {
    thread.fill = options_.fill;
    thread.strict = options_.strict;
    thread.sanitizer = this;
    thread.ordering = &races_.ordering();
  }
}

void Sanitizer::end_launch() {
  check_races(true);
  if (races_.order_matters()) trace_.everywhere |= kTaintOrder;
}

u32 Sanitizer::place_of(const Thread& thread) const {
  // A place in a library tells the user less than the call that has led there.
  const Instruction* next = thread.next;
  for (size_t i = thread.frames.size(); i-- > 0; next = thread.frames[i].resume) {
    const Code& code = *thread.frames[i].code;
    const auto done = static_cast<size_t>(next - code.instructions.data());
    if (const u32 place = code.notes[std::max<size_t>(done, 1) - 1].place; image_.is_users(place)) return place;
  }
  return 0;
}

std::string Sanitizer::at_place(const Thread& thread, const std::string& message) const {
  const u32 place = place_of(thread);
  return place == 0 ? message : fmt::format("{}, at {}", message, image_.place_name(place));
}

Taint Sanitizer::used(const Thread& thread, Taint taint) {
  if ((taint & kTaintUnset) == 0) return taint;
  if (trace_.unset_use.empty()) trace_.unset_use = image_.place_name(place_of(thread));
  return without(taint, kTaintUnset) | kTaintFromUnset;
}

int Sanitizer::direction() const {
  using enum SanitizerOptions::Nudge;
  if (options_.nudge == None) return 0;
  if (options_.mixture != 0) return Random((trace_.steps << 8) + options_.mixture).percent(50) ? 1 : -1;
  return (options_.nudge == Mixed ? trace_.steps * 0x9e3779b97f4a7c15U >> 63 != 0 : options_.nudge == Up) ? 1 : -1;
}

u64 Sanitizer::nudged(u64 bits, Taint format, u64 ulps) const {
  if (direction() == 0 || format == 0) return bits;
  const Format f = format_of(format);
  if (f.bits() == 16) ulps = 1;
  // A register may hold a pair.
  for (u32 shift = 0; shift < std::min(2 * f.bits(), 64U); shift += f.bits()) {
    const u64 size = bits >> shift & (f.sign() - 1);
    if (size >= ulps && size + ulps < f.infinity()) bits += static_cast<u64>(direction()) * (ulps << shift);
  }
  return bits;
}

void Sanitizer::steer(const Thread& thread, Taint taint) {
  // All that the math library returns is inexact anyway.
  if (taint != 0 && !thread.frames.back().in_library)
    trace_.everywhere |= without(used(thread, taint), kTaintAddress | kTaintsFormat);
}

void Sanitizer::compute(Thread& thread, const Instruction& instruction, const Effect& effect) {
  auto taint = [&](u32 operand) { return taint_of(thread, instruction.slots[operand]); };
  Taint result = operand_taint(thread, instruction);
  switch (effect.sort) {
    case Sort::Copy: break;
    case Sort::Select: result = taint(thread.get<bool>(instruction.slots[3]) ? 1 : 2) | used(thread, taint(3)); break;
    case Sort::Compare: result = without(used(thread, result), kTaintAddress | kTaintsFormat); break;
    case Sort::Subtract: result = without(used(thread, result), taint(1) & taint(2) & kTaintAddress); break;
    case Sort::Divide:
      if (options_.from_source && thread.get<u64>(instruction.slots[2]) << (64 - (8 * effect.bytes)) == 0)
        throw Fault("a division by zero");
      [[fallthrough]];
    default: result = used(thread, result);
  }
  const bool of_floats = (effect.adds & kTaintRounded) != 0;
  const bool in_library = thread.frames.back().in_library;
  const bool inexact = in_library || (options_.inexact_floats && of_floats);
  if (of_floats) result = without(result, kTaintsFormat) | effect.format;
  instruction.run(thread, instruction);
  u64& value = thread.slots[instruction.slots[0]];
  if (effect.absolute_error && effect.format == kTaintSingle && direction() != 0)
    value = std::bit_cast<u32>(std::bit_cast<float>(u32(value)) + (static_cast<float>(direction()) * kAbsoluteError));
  if (of_floats && !in_library && !effect.converts && (inexact || (effect.adds & kTaintInexact) != 0))
    value = nudged(value, effect.format, kBoundUlps);
  taint_results(thread, instruction, result | effect.adds | (inexact ? kTaintInexact : 0));
}

void Sanitizer::run_listed(Thread& thread, const Instruction& instruction, const Effect& effect) {
  const OperandList& list = thread.code().lists[instruction.immediate];

  Taint operands = 0;
  auto add_taints = [&](std::span<const Term> terms) {
    for (const Term& term : terms)
      operands |= term.slot != kSinkSlot ? without(taint_of(thread, term.slot), kTaintAddress) : 0;
  };
  add_taints(std::span(list.terms).subspan(list.results));
  if (effect.sort == Sort::Transfer) operands = used(thread, operands);
  if (effect.sort == Sort::Transfer && effect.format == 0) steer(thread, operands);
  instruction.run(thread, instruction);
  // The result of a `wgmma` is an operand too. One that does not add to it has cleared its taint.
  if (effect.accumulates) add_taints(std::span(list.terms).first(list.results));
  const Taint read = follow_accesses(thread, effect, operands | std::exchange(thread.found, 0));
  thread.offer_taint = operands | read;
  if (effect.sort != Sort::Transfer) return;
  if (thread.next == &instruction) return;
  if (options_.strict && effect.rules.may_suspend && thread.idle) throw Fault("a wait that lasts until a time limit");
  for (const Term& term : std::span(list.terms).first(list.results)) {
    // The state of an mbarrier is as opaque as an address.
    const bool opaque = options_.strict && !term.predicate && effect.format == 0;
    taint_of(thread, term.slot) = opaque ? kTaintAddress : read;
  }
}

void Sanitizer::step(Thread& thread) {
  const Code& code = thread.code();
  const Note& note = code.notes[thread.next - code.instructions.data()];
  const Effect& effect = note.effect;
  const Instruction& instruction = *thread.next++;
  if (!thread.underway.registers.empty()) watch_registers(thread, instruction, effect);
  if (options_.strict && effect.sort < Sort::Load)
    return strict::compute(thread, instruction, effect, direction() != 0);
  options_.strict ? strict::check(thread, instruction, effect) : steer(thread, taint_of(thread, instruction.guard));

  const bool skipped = thread.get<bool>(instruction.guard) == instruction.guard_negated;
  if (observations != nullptr) {
    observations->steps = trace_.steps;
    if (!skipped || effect.sort == Sort::Branch) observations->mark(code, &note - code.notes.data());
  }
  if (skipped) return;
  // From a source, that would be the doing of its compiler.
  if (note.leaves_variable && !options_.from_source) throw Fault("an access past a parameter or a local variable");
  if (effect.releases && !options_.strict) races_.release(effect.sort == Sort::Fence);
  if (effect.sort >= Sort::Transfer) return run_listed(thread, instruction, effect);
  if (effect.sort >= Sort::Load && effect.sort <= Sort::Atomic) return access(thread, instruction, effect);
  if (effect.sort < Sort::Load) return compute(thread, instruction, effect);
  if (effect.sort == Sort::Meet) thread.offer_taint = operand_taint(thread, instruction);
  if (effect.sort == Sort::Branch) steer(thread, operand_taint(thread, instruction));
  const size_t depth = thread.frames.size();
  instruction.run(thread, instruction);
  // What a kernel prints reaches the host.
  if (!reached_.empty()) steer(thread, follow_accesses(thread, effect, 0));
  if (thread.frames.size() > depth && std::ranges::count(thread.frames, &thread.code(), &Thread::Frame::code) > 1)
    trace_.recursive = true;
}

void Sanitizer::run(Thread& thread) {
  // No other thread runs during a turn. So a turn that gets back to an earlier state of its own never ends.
  struct {
    const Instruction* next = nullptr;
    u64 changes = 0;
    std::vector<u64> slots;
    std::vector<char> local;
  } earlier;
  const u64 changes_before = changes_;
  thread.turn_ends = UINT64_MAX;
  thread.idle = false;
  for (u64 taken = 0; thread.turn_ends != 0; ++taken) {
    if (++trace_.steps > budget_)
      throw Unsupported(fmt::format("a run of over {} million instructions", budget_ / 1000000));
    if (thread.next == earlier.next && changes_ == earlier.changes && thread.all_slots == earlier.slots &&
        thread.local == earlier.local)
      throw Hang(at_place(thread, "the kernel does not end: a loop repeats with nothing changed"));
    if (taken >= kLongTurn && std::has_single_bit(taken))
      earlier = {thread.next, changes_, thread.all_slots, thread.local};
    try {
      step(thread);
    } catch (const Fault& fault) {
      throw Fault(at_place(thread, fault.what()), fault.cause, image_.place_name(place_of(thread)));
    }
  }
  trace_.steps += kStepsOfATurn;
  idle_turns_ = thread.idle && changes_ == changes_before ? idle_turns_ + 1 : 0;
  if (idle_turns_ > kIdleRounds * blocks_ * block_threads_ && thread.timer == 0)
    throw Hang(at_place(thread, "the kernel does not end: its threads wait at barriers that nothing completes"));
}

void Sanitizer::gather(Thread& thread, Taint offered, const std::function<void(Thread&)>& release) {
  const Instruction& instruction = thread.next[-1];
  const Effect& effect = last_effect(thread);
  thread.got_nothing = false;
  thread.nudge = options_.strict ? 0 : direction();
  release(thread);
  if (effect.sort != Sort::Matrix) {
    taint_results(thread, instruction, offered);
    if (thread.got_nothing) taint_of(thread, instruction.slots[0]) |= kTaintUnset;
    return;
  }
  Taint result = offered | follow_accesses(thread, effect, offered);
  const Taint found = std::exchange(thread.found, 0);
  if (options_.strict) {
    result = strict::blurred(result | found);
  } else if (effect.adds != 0) {
    result = without(used(thread, result), kTaintsFormat) | effect.adds | effect.format;
  }
  const OperandList& list = thread.code().lists[instruction.immediate];
  for (const Term& term : std::span(list.terms).first(list.results)) taint_of(thread, term.slot) = result;
}

void Sanitizer::meet(std::span<Thread> threads, u32 lanes, const std::function<void(Thread&)>& release) {
  auto takes_part = [&](const Thread& t) {
    return t.state != Thread::State::Done && (lanes == 0 || (lanes >> t.lane & 1) != 0);
  };
  Taint offered = 0;
  for (const Thread& thread : threads) offered |= takes_part(thread) ? thread.offer_taint : 0;
  if (options_.strict) {
    strict::check_meeting(threads, lanes);
    offered = strict::blurred(offered);
  }
  for (Thread& thread : threads) {
    try {
      if (takes_part(thread)) gather(thread, offered, release);
    } catch (const Fault& fault) {
      throw Fault(at_place(thread, fault.what()), fault.cause, image_.place_name(place_of(thread)));
    }
  }
  Ordering& ordering = races_.ordering();
  lanes == 0 ? ordering.block_meets(threads[0].rank) : ordering.warp_meets(threads[0].index, lanes);
}

}  // namespace warpsmith::ptx
