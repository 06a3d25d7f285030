// The sanitizer's part in memory accesses: bounds, races, and the taint of each byte.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "generator/ptx/machine/machine.hpp"
#include "generator/ptx/machine/sanitizer.hpp"

namespace warpsmith::ptx {
namespace {

/// A byte of an output that nothing has stored to.
constexpr Taint kUntouched = 0x8000;

/// What a load of these bytes gives.
Taint loaded_from(std::span<const Taint> bytes) {
  Taint all = 0;
  for (const Taint taint : bytes) all |= taint;
  return (all & kUntouched) != 0 ? without(all, kUntouched) | kTaintUnset : all;
}

}  // namespace

Taints& Sanitizer::taints(const Spot& spot) {
  return taints_.try_emplace(spot.instance(), spot.bytes.size(), spot.space == Space::Shared ? kTaintUnset : 0)
      .first->second;
}

std::span<Taint> Sanitizer::taints_of(Thread& thread, const Reached& reached) {
  return std::span(reached.spot.space == Space::Local ? thread.local_taint : taints(reached.spot))
      .subspan(reached.spot.offset, reached.size);
}

void Sanitizer::leave_untouched(u32 object) {
  const Spot whole = memory_.whole(object);
  if (whole.bytes.empty()) return;
  untouched_[object] = whole.bytes[0];
  std::ranges::fill(taints(whole), kUntouched);
  if (options_.fill != kUsualFill) std::ranges::fill(whole.bytes, static_cast<char>(options_.fill));
}

Taints Sanitizer::finish_buffer(u32 object) {
  const Spot whole = memory_.whole(object);
  Taints all = taints(whole);
  for (size_t n = 0; n < all.size(); ++n) {
    if (all[n] == kUntouched) all[n] = 0, whole.bytes[n] = untouched_[object];
  }
  return all;
}

std::string Sanitizer::name_of(u32 object) const {
  if (const auto named = names_.find(object); named != names_.end()) return named->second;
  if (object == kDynamicShared) return "dynamic shared memory";
  const Space space = memory_.whole(object).space;
  return space == Space::Shared ? "a shared variable" : (space == Space::Global ? "a global variable" : "a constant");
}

void Sanitizer::check_races(bool ended) const {
  const auto race = races_.found(ended);
  if (!race) return;
  auto side = [&](const Races::Touch& touch) {
    return fmt::format("thread {} of block {} {}{}{}", touch.thread % block_threads_,
                       (touch.cluster * blocks_) + (touch.thread / block_threads_), touch.writes ? "writes" : "reads",
                       touch.job == 0 ? "" : " asynchronously",
                       touch.place == 0 ? "" : " at " + image_.place_name(touch.place));
  };
  const char* lacking = race->earlier.job == 0 ? "barrier" : "wait and barrier";
  throw Race(fmt::format("a data race on {}: {}, and {}, with no {} between them", name_of(race->object),
                         side(race->earlier), side(race->later),
                         race->lacks_proxy_fence ? "fence.proxy.async" : lacking));
}

Sanitizer::Reached Sanitizer::reach(const Spot& spot, u32 size, Access access, Job job) {
  const bool before = static_cast<i64>(spot.offset) < 0;
  const bool writes = access != Access::Load;
  if (spot.space != Space::Local && (before || spot.offset + (writes ? size : 1) > spot.bytes.size())) {
    if (observations != nullptr) observations->overrun = {spot.object, static_cast<i64>(spot.offset)};
    if (spot.object == kDynamicShared && spot.bytes.empty())
      throw BadLaunch("the kernel uses dynamic shared memory, and the launch gives it none");
    throw Fault(fmt::format("it {} {} {}: byte {} of {}", writes ? "writes" : "reads", before ? "before" : "past",
                            name_of(spot.object), static_cast<i64>(spot.offset), spot.bytes.size()));
  }
  Reached reached{spot, static_cast<u32>(std::min<size_t>(size, spot.bytes.size() - spot.offset)), access, job};
  if (reached.size > reached.before.size()) throw Unsupported("an access of over 32 bytes");
  const std::span<char> bytes = spot.bytes.subspan(spot.offset, reached.size);
  // An atomic adds to an unset output as a GPU would, whatever the fill.
  if (access == Access::Atomic && untouched_.contains(spot.object) && spot.space == Space::Global) {
    for (size_t n = 0; n < bytes.size(); ++n) {
      Taint& taint = taints(spot)[spot.offset + n];
      if (taint == kUntouched) taint = 0, bytes[n] = untouched_[spot.object], trace_.accumulates = true;
    }
  }
  std::ranges::copy(bytes, reached.before.begin());
  return reached;
}

void Sanitizer::will_access(const Spot& spot, u32 size, Access access, Job job) {
  if (spot.space == Space::Generic) return;
  reached_.push_back(reach(spot, size, access, job));
  if (access == Access::Mbarrier && spot.space != Space::Local && (taints(spot)[spot.offset] & kTaintUnset) != 0)
    throw Fault("an mbarrier that is not initialized");
}

void Sanitizer::share(Thread& thread, const Reached& reached, Strength strength) {
  const Spot& spot = reached.spot;
  if (spot.space != Space::Global && spot.space != Space::Shared) return;
  const bool writes = reached.access != Access::Load;
  const bool silent = writes && std::ranges::equal(spot.bytes.subspan(spot.offset, reached.size),
                                                   std::span(reached.before).first(reached.size));
  changes_ += writes && !silent ? 1 : 0;
  if (spot.space == Space::Shared && spot.rank != thread.rank) thread.underway.reaches_others = true;
  trace_.writes_arguments =
      trace_.writes_arguments || (writes && spot.space == Space::Global && spot.object < kFirstVariable);
  if (watcher && spot.space == Space::Global && spot.object < kFirstVariable) {
    watcher({((clusters_ - 1) * blocks_ * block_threads_) + thread.index, (spot.object - buffer_object(0)) / 2,
             static_cast<u32>(spot.offset), reached.size, writes});
  }
  const Races::Touch touch{.job = reached.job,
                           .place = place_of(thread),
                           .thread = static_cast<u16>(thread.index),
                           .strength = strength,
                           .writes = writes};
  if (races_.access(spot, reached.size, touch,
                    silent && !options_.strict && reached.access == Access::Store && strength == Strength::Plain) &&
      writes) {
    for (Taint& taint : taints_of(thread, reached)) taint |= kTaintOrder;
  }
  check_races(false);
}

Taint Sanitizer::contend(Thread& thread, const Instruction& instruction, const Reached& reached, const Effect& effect) {
  const Spot& spot = reached.spot;
  if (spot.space != Space::Global && spot.space != Space::Shared) return 0;
  Contention::Verdict all;
  for (u64 word = spot.offset / 4; word * 4 < spot.offset + reached.size; ++word) {
    const u64 cluster = spot.space == Space::Shared ? clusters_ : 0;
    const Contention::Verdict one = contention.add((cluster << 48) | (u64{spot.instance()} << 28) | word,
                                                   (u64{clusters_} << 32) | thread.index, instruction.run);
    all = {all.shared || one.shared, all.mixed || one.mixed};
  }
  const bool commutes =
      !all.mixed && effect.format == 0 && effect.strength >= Strength::Add && effect.strength <= Strength::Max;
  if (all.shared && !commutes && reached.access != Access::Load)
    std::ranges::fill(taints_of(thread, reached), kTaintUnspecified);
  return all.shared ? kTaintUnspecified : 0;
}

Taint Sanitizer::update(Thread& thread, const Reached& reached, const Effect& effect, Taint operands) {
  if (options_.strict) {
    const Taint before = loaded_from(taints_of(thread, reached));
    if ((before & kTaintUnset) != 0) throw Fault("an atomic on memory that is not set");
    u64 sum = 0;
    std::memcpy(&sum, &reached.spot.bytes[reached.spot.offset], std::min<size_t>(reached.size, sizeof sum));
    std::ranges::fill(taints_of(thread, reached),
                      strict::is_nan(sum, effect) ? kTaintUnspecified : strict::blurred(before | operands));
    return strict::blurred(before) | contend(thread, thread.next[-1], reached, effect);
  }
  const std::span<Taint> own = taints_of(thread, reached);
  const Taint old = used(thread, loaded_from(own));
  std::ranges::fill(own, old | used(thread, operands) | effect.adds | effect.format);
  for (u32 at = 0; at < reached.size && effect.format != 0; at += sizeof(u64)) {
    u64 bits = 0;
    char* cell = &reached.spot.bytes[reached.spot.offset + at];
    std::memcpy(&bits, cell, std::min<size_t>(reached.size, sizeof bits));
    bits = nudged(bits, effect.format, 1);
    std::memcpy(cell, &bits, std::min<size_t>(reached.size, sizeof bits));
  }
  return old | kTaintOrder;
}

Taint Sanitizer::follow_accesses(Thread& thread, const Effect& effect, Taint stored) {
  Taint read = 0;
  std::array<Taint, 32> carried{};
  for (const Reached& reached : std::exchange(reached_, {})) {
    const std::span<Taint> own = taints_of(thread, reached);
    Strength strength = Strength::Plain;
    if (reached.access == Access::Load) {
      read |= loaded_from(own);
      if (options_.strict && (read & kTaintUnset) != 0) throw Fault("a read of memory that is not set");

      for (size_t n = 0; n < own.size(); ++n) carried.at(n) = loaded_from(own.subspan(n, 1));
    } else if (reached.access == Access::Store) {
      for (size_t n = 0; n < own.size(); ++n) own[n] = carried.at(n) | stored;
    } else if (reached.access == Access::Atomic) {
      read |= update(thread, reached, effect, stored | loaded_from(carried));
      strength = effect.strength;
    } else {
      // The operations on an mbarrier commute.
      strength = Strength::Add;
    }
    if (reached.access != Access::Load) carried = {};
    share(thread, reached, strength);
  }
  return read;
}

void Sanitizer::access(Thread& thread, const Instruction& instruction, const Effect& effect) {
  const Access kind =
      effect.sort == Sort::Load ? Access::Load : (effect.sort == Sort::Store ? Access::Store : Access::Atomic);
  const u32 count = instruction.modifiers.elements;
  const auto base = static_cast<u32>(std::popcount(instruction.written));
  const Taint address = without(used(thread, taint_of(thread, instruction.slots[base])), kTaintAddress | kTaintsFormat);
  const Spot spot = memory_.spot(instruction.modifiers.space,
                                 thread.get<u64>(instruction.slots[base]) + instruction.immediate, thread.local);
  if (spot.space == Space::Generic) return instruction.run(thread, instruction);
  const Reached reached = reach(spot, effect.bytes * count, kind, 0);
  if (options_.strict && reached.size != effect.bytes * count) throw Fault("a load that leaves its object");
  if (options_.strict && spot.space == Space::Local && instruction.modifiers.space != Space::Param)
    strict::check_local(thread, spot.offset, reached.size);
  instruction.run(thread, instruction);

  const std::span<Taint> own = taints_of(thread, reached);
  const Taint library = thread.frames.back().in_library ? kTaintInexact : 0;
  if (kind != Access::Load) steer(thread, address);
  if (kind == Access::Atomic)
    taint_results(thread, instruction,
                  update(thread, reached, effect, operand_taint(thread, instruction, base + 1)) | address);
  if (kind == Access::Store && library != 0 && count == 1) {
    // Newer front ends return a float with a store of plain bits.
    const Taint returned =
        instruction.modifiers.space == Space::Param ? taint_of(thread, instruction.slots[1]) & kTaintsFormat : 0;
    const u64 bits =
        nudged(thread.get<u64>(instruction.slots[1]), effect.format != 0 ? effect.format : returned, kBoundUlps);
    std::memcpy(&spot.bytes[spot.offset], &bits, reached.size);
  }
  for (u32 n = 0; kind != Access::Atomic && n < count && n * effect.bytes < own.size(); ++n) {
    const std::span<Taint> element =
        own.subspan(n * effect.bytes).first(std::min<size_t>(effect.bytes, own.size() - (n * effect.bytes)));
    if (kind == Access::Store) {
      Taint stored = taint_of(thread, instruction.slots[n + 1]) | library | address;
      if (effect.format != 0) stored = without(stored, kTaintsFormat) | effect.format;
      // Parts of it may be loaded, or mixed with other bytes.
      if (options_.strict && (stored & kTaintNan) != 0) stored = kTaintUnspecified;
      if (spot.space == Space::Global) used(thread, stored);
      std::ranges::fill(element, stored);
    } else if (options_.strict) {
      const Taint loaded = strict::significant(loaded_from(element));
      if ((loaded & kTaintUnset) != 0) throw Fault("a read of memory that is not set");
      const bool whole_address = effect.bytes >= 4 && std::ranges::count(element, kTaintAddress) == effect.bytes;
      taint_of(thread, instruction.slots[n]) = whole_address ? kTaintAddress : strict::blurred(loaded);
    } else {
      taint_of(thread, instruction.slots[n]) =
          loaded_from(element) | address | (effect.strength == Strength::Strong ? kTaintOrder : 0);
    }
  }
  share(thread, reached, effect.strength);
  if (options_.strict) {
    if (kind != Access::Atomic && effect.strength != Strength::Plain &&
        contend(thread, instruction, reached, effect) != 0)
      taint_results(thread, instruction, kTaintUnspecified);
  } else if (effect.strength != Strength::Plain && instruction.written != 0 && spot.space <= Space::Shared)
    races_.acquire();
}

}  // namespace warpsmith::ptx
