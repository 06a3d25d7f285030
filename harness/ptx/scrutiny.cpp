#include "harness/ptx/scrutiny.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "harness/ptx/floats.hpp"
#include "harness/ptx/machine.hpp"

namespace warpsmith::ptx {
namespace {

constexpr Marks kUntouched = 64;
/// A shorter turn is not searched for an endless loop.
constexpr u64 kLongTurn = 4096;
/// Wider than the error bounds of the math library, in the ranges that it gives them for.
constexpr u64 kBoundUlps = 16;

Marks& marks_of(Thread& t, Slot slot) {
  return reinterpret_cast<Marks&>(t.slot_marks[t.frames.back().first_slot + slot]);
}

Marks marks_in(std::span<const char> bytes) {
  Marks all = 0;
  for (const char marks : bytes) all |= static_cast<Marks>(marks);
  return all;
}

Marks without(Marks marks, Marks others) { return static_cast<Marks>(marks & ~others); }

void mark_results(Thread& t, const Instruction& i, Marks marks) {
  for (u32 n = 0; n < i.operands; ++n) {
    if ((i.written >> n & 1) != 0) marks_of(t, i.slots[n]) = marks;
  }
}

Marks operand_marks(Thread& t, const Instruction& i, u32 first = 0) {
  Marks all = 0;
  for (u32 n = first; n < i.operands; ++n) all |= (i.written >> n & 1) == 0 ? marks_of(t, i.slots[n]) : 0;
  return all;
}

}  // namespace

std::string& Scrutiny::marks(u32 object) {
  const auto [entry, is_new] = marks_.try_emplace(object);
  if (is_new) {
    const Spot whole = memory_.whole(object);
    entry->second.assign(whole.bytes.size(), static_cast<char>(whole.space == Space::Shared ? kMarkUnset : 0));
  }
  return entry->second;
}

void Scrutiny::leave_untouched(u32 object) { std::ranges::fill(marks(object), static_cast<char>(kUntouched)); }

std::string Scrutiny::final_marks(u32 object) {
  std::string all = marks(object);
  std::ranges::replace(all, static_cast<char>(kUntouched), '\0');
  return all;
}

void Scrutiny::start_block(std::span<Thread> threads) {
  std::erase_if(marks_, [&](const auto& entry) { return memory_.whole(entry.first).space == Space::Shared; });
  races_.start_block(static_cast<u32>(threads.size()));
  first_thread_ = threads.data();
  for (Thread& thread : threads) thread.fill = options_.fill, thread.marked = true;
}

u32 Scrutiny::place_of(const Thread& thread) const {
  // A place in a library tells the user less than the call that has led there.
  const Instruction* next = thread.next;
  for (size_t i = thread.frames.size(); i-- > 0; next = thread.frames[i].resume) {
    const Code& code = *thread.frames[i].code;
    const auto done = static_cast<size_t>(next - code.instructions.data());
    if (const u32 place = code.notes[std::max<size_t>(done, 1) - 1].place; module_.is_users(place)) return place;
  }
  return 0;
}

std::string Scrutiny::at_place(const Thread& thread, const std::string& message) const {
  const u32 place = place_of(thread);
  return place == 0 ? message : fmt::format("{}, at {}", message, module_.place_name(place));
}

std::string Scrutiny::name_of(u32 object) const {
  if (const auto named = names_.find(object); named != names_.end()) return named->second;
  if (object == kDynamicShared) return "dynamic shared memory";
  const Space space = memory_.whole(object).space;
  return space == Space::Shared ? "a shared variable" : (space == Space::Global ? "a global variable" : "a constant");
}

void Scrutiny::check_bounds(const Spot& spot, u32 size, bool writes) const {
  const bool before = static_cast<i64>(spot.offset) < 0;
  if (!before && spot.offset + (writes ? size : 1) <= spot.bytes.size()) return;
  if (spot.object == kDynamicShared && spot.bytes.empty())
    throw BadLaunch("the kernel uses dynamic shared memory, and the launch gives it none");
  throw Fault(fmt::format("it {} {} {}: byte {} of {}", writes ? "writes" : "reads", before ? "before" : "past",
                          name_of(spot.object), static_cast<i64>(spot.offset), spot.bytes.size()));
}

void Scrutiny::check_races(bool ended) const {
  const auto race = races_.found(ended);
  if (!race) return;
  auto side = [&](const Races::Touch& touch) {
    return fmt::format("thread {} of block {} {}{}", touch.thread, touch.block, touch.writes ? "writes" : "reads",
                       touch.place == 0 ? "" : " at " + module_.place_name(touch.place));
  };
  throw Race(fmt::format("a data race on {}: {}, and {}, with no barrier between them", name_of(race->object),
                         side(race->earlier), side(race->later)));
}

void Scrutiny::end_launch() {
  check_races(true);
  if (races_.order_matters()) marked_.everywhere |= kMarkOrder;
}

Marks Scrutiny::used(const Thread& thread, Marks marks) {
  if ((marks & kMarkUnset) == 0) return marks;
  if (marked_.unset_use.empty()) marked_.unset_use = module_.place_name(place_of(thread));
  return without(marks, kMarkUnset) | kMarkFromUnset;
}

u64 Scrutiny::nudged(u64 bits, u32 float_bytes, u64 ulps) const {
  using enum ScrutinyOptions::Nudge;
  if (options_.nudge == None || float_bytes < 2) return bits;
  const Format format = float_bytes == 2 ? kHalf : (float_bytes == 4 ? kSingle : kDouble);
  const u64 size = bits & (format.sign() - 1);
  if (float_bytes == 2) ulps = 1;
  if (size < ulps || size + ulps >= format.infinity()) return bits;
  const bool up = options_.nudge == Mixed ? marked_.steps * 0x9e3779b97f4a7c15U >> 63 != 0 : options_.nudge == Up;
  return up ? bits + ulps : bits - ulps;
}

void Scrutiny::steer(const Thread& thread, Marks marks) {
  // All that the math library returns is inexact anyway.
  if (marks != 0 && !thread.frames.back().in_library) marked_.everywhere |= without(used(thread, marks), kMarkAddress);
}

void Scrutiny::share(Thread& thread, const Instruction& instruction, const Nature& nature, const Spot& spot,
                     bool silent) {
  const u32 size = nature.bytes * instruction.modifiers.elements;
  const bool writes = nature.sort != Sort::Load;
  changes_ += writes && !silent ? 1 : 0;
  const Races::Touch touch{.place = place_of(thread),
                           .thread = static_cast<u16>(&thread - first_thread_),
                           .strength = nature.strength,
                           .writes = writes};
  if (races_.access(spot, size, touch, silent && nature.sort == Sort::Store && nature.strength == Strength::Plain) &&
      writes) {
    for (char& byte : std::span(marks(spot.object)).subspan(spot.offset, size))
      byte = static_cast<char>(byte | kMarkOrder);
  }
  check_races(false);
  if (nature.strength != Strength::Plain && instruction.written != 0) races_.acquire();
}

void Scrutiny::access(Thread& thread, const Instruction& instruction, const Nature& nature) {
  const Sort sort = nature.sort;
  const u32 count = instruction.modifiers.elements;
  const auto base = static_cast<u32>(std::popcount(instruction.written));
  const u32 size = nature.bytes * count;
  const Marks address = without(used(thread, marks_of(thread, instruction.slots[base])), kMarkAddress);
  const Spot spot = memory_.spot(instruction.modifiers.space,
                                 thread.get<u64>(instruction.slots[base]) + instruction.immediate, thread.local);
  if (spot.space == Space::Generic) return instruction.run(thread, instruction);
  const bool is_local = spot.space == Space::Local;
  if (!is_local) check_bounds(spot, size, sort != Sort::Load);
  const size_t within = std::min<size_t>(size, spot.bytes.size() - spot.offset);
  const std::span<char> bytes = spot.bytes.subspan(spot.offset, within);
  std::array<char, 32> before{};
  if (within > before.size()) throw Unsupported("an access of over 32 bytes");
  std::ranges::copy(bytes, before.begin());
  const std::span<char> own =
      (is_local ? std::span(thread.local_marks) : std::span(marks(spot.object))).subspan(spot.offset, within);
  const Marks found = marks_in(own);
  const bool refills = sort == Sort::Load && (found & kUntouched) != 0 && options_.fill != kUsualFill;
  for (size_t n = 0; refills && n < within; ++n)
    bytes[n] = own[n] == kUntouched ? static_cast<char>(options_.fill) : bytes[n];
  instruction.run(thread, instruction);
  if (refills) std::copy_n(before.begin(), within, bytes.begin());

  const Marks library = thread.frames.back().in_library ? kMarkInexact : 0;
  if (sort != Sort::Load && ((library | nature.adds) & kMarkInexact) != 0 && within == nature.float_bytes) {
    u64 bits = 0;
    std::memcpy(&bits, bytes.data(), within);
    bits = nudged(bits, nature.float_bytes, sort == Sort::Atomic ? 1 : kBoundUlps);
    std::memcpy(bytes.data(), &bits, within);
  }
  if (sort != Sort::Load) steer(thread, address);
  if (sort == Sort::Atomic) {
    marked_.accumulates = marked_.accumulates || (found & kUntouched) != 0;
    const Marks old = used(thread, without(found, kUntouched));
    std::ranges::fill(
        own, static_cast<char>(old | used(thread, operand_marks(thread, instruction, base + 1)) | nature.adds));
    mark_results(thread, instruction, old | address | kMarkOrder);
  }
  for (u32 n = 0; sort != Sort::Atomic && n < count && n * nature.bytes < within; ++n) {
    const std::span<char> element =
        own.subspan(n * nature.bytes).first(std::min<size_t>(nature.bytes, within - (n * nature.bytes)));
    if (sort == Sort::Store) {
      const Marks stored = marks_of(thread, instruction.slots[n + 1]) | library;
      if (spot.space == Space::Global) used(thread, stored);
      std::ranges::fill(element, static_cast<char>(stored));
    } else {
      const Marks loaded = marks_in(element);
      marks_of(thread, instruction.slots[n]) = without(loaded, kUntouched) | address |
                                               ((loaded & kUntouched) != 0 ? kMarkUnset : 0) |
                                               (nature.strength == Strength::Strong ? kMarkOrder : 0);
    }
  }
  if (spot.space == Space::Global || spot.space == Space::Shared)
    share(thread, instruction, nature, spot,
          sort != Sort::Load && std::equal(bytes.begin(), bytes.end(), before.begin()));
}

void Scrutiny::compute(Thread& thread, const Instruction& instruction, const Nature& nature) {
  auto marks = [&](u32 operand) { return marks_of(thread, instruction.slots[operand]); };
  Marks result = operand_marks(thread, instruction);
  switch (nature.sort) {
    case Sort::Copy: break;
    case Sort::Select: result = marks(thread.get<bool>(instruction.slots[3]) ? 1 : 2) | used(thread, marks(3)); break;
    case Sort::Compare: result = without(used(thread, result), kMarkAddress); break;
    case Sort::Subtract: result = without(used(thread, result), marks(1) & marks(2) & kMarkAddress); break;
    case Sort::Divide:
      if (options_.from_source && thread.get<u64>(instruction.slots[2]) << (64 - (8 * nature.bytes)) == 0)
        throw Fault("a division by zero");
      [[fallthrough]];
    default: result = used(thread, result);
  }
  const bool inexact =
      thread.frames.back().in_library || (options_.inexact_floats && (nature.adds & kMarkRounded) != 0);
  instruction.run(thread, instruction);
  if (!thread.frames.back().in_library && (inexact || (nature.adds & kMarkInexact) != 0))
    thread.set(instruction.slots[0], nudged(thread.get<u64>(instruction.slots[0]), nature.float_bytes, kBoundUlps));
  mark_results(thread, instruction, result | nature.adds | (inexact ? kMarkInexact : 0));
}

void Scrutiny::step(Thread& thread) {
  const Code& code = thread.code();
  const Nature& nature = code.notes[thread.next - code.instructions.data()].nature;
  const Instruction& instruction = *thread.next++;
  steer(thread, marks_of(thread, instruction.guard));
  if (thread.get<bool>(instruction.guard) == instruction.guard_negated) return;
  if (nature.sort == Sort::Unwatched)
    throw Unsupported(code.unsupported[code.notes[&instruction - code.instructions.data()].name]);
  if (nature.releases) races_.release(nature.sort == Sort::Fence);
  if (nature.sort >= Sort::Load && nature.sort <= Sort::Atomic) return access(thread, instruction, nature);
  if (nature.sort < Sort::Load) return compute(thread, instruction, nature);
  if (nature.sort == Sort::Meet) thread.offer_marks = operand_marks(thread, instruction);
  if (nature.sort == Sort::Branch) steer(thread, operand_marks(thread, instruction));
  const size_t depth = thread.frames.size();
  instruction.run(thread, instruction);
  if (thread.frames.size() > depth && std::ranges::count(thread.frames, &thread.code(), &Thread::Frame::code) > 1)
    marked_.recursive = true;
}

void Scrutiny::run(Thread& thread) {
  // No other thread runs during a turn. So a turn that gets back to an earlier state of its own never ends.
  struct {
    const Instruction* next = nullptr;
    u64 changes = 0;
    std::vector<u64> slots;
    std::vector<char> local;
  } earlier;
  thread.turn_ends = UINT64_MAX;
  for (u64 taken = 0; thread.turn_ends != 0; ++taken) {
    if (++marked_.steps > budget_)
      throw Unsupported(fmt::format("a run of over {} million instructions", budget_ / 1000000));
    if (thread.next == earlier.next && changes_ == earlier.changes && thread.all_slots == earlier.slots &&
        thread.local == earlier.local)
      throw Hang(at_place(thread, "the kernel does not end: a loop repeats with nothing changed"));
    if (taken >= kLongTurn && std::has_single_bit(taken))
      earlier = {thread.next, changes_, thread.all_slots, thread.local};
    try {
      step(thread);
    } catch (const Fault& fault) {
      throw Fault(at_place(thread, fault.what()));
    }
  }
  marked_.steps += kStepsOfATurn;
}

void Scrutiny::met(std::span<Thread> threads, u32 lanes, bool whole_block) {
  auto takes_part = [&](const Thread& t) {
    return t.state != Thread::State::Done && (whole_block || (lanes >> t.lane & 1) != 0);
  };
  Marks offered = 0;
  for (const Thread& thread : threads) offered |= takes_part(thread) ? thread.offer_marks : 0;
  for (Thread& thread : threads) {
    if (!takes_part(thread)) continue;
    const Instruction& instruction = thread.next[-1];
    mark_results(thread, instruction, offered);
    // A shuffle from a lane that is not there.
    if (instruction.written != 0 && thread.get<u64>(instruction.slots[0]) == kUnsetRegister) {
      thread.set(instruction.slots[0], thread.unset_register());
      marks_of(thread, instruction.slots[0]) |= kMarkUnset;
    }
  }
  whole_block ? races_.barrier() : races_.warp_meets(static_cast<u32>(threads.data() - first_thread_), lanes);
}

}  // namespace warpsmith::ptx
