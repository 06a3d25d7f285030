#include "generator/ptx/machine/memory.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpsmith::ptx {
namespace {

// Global addresses are generic ones. All other spaces share 32 bits of address, and one window onto them.
constexpr u64 kGlobalBase = u64{1} << 44;
constexpr u64 kWindow = u64{0x7f} << 40;
constexpr unsigned kGlobalShift = 28;
constexpr unsigned kWindowShift = 20;
/// The gap before an object, and the reach of a buffer's guard zones.
constexpr u32 kMargin = kMaxAlignment;
constexpr u32 kWidestAccess = 32;
/// In a cluster, the bits of a shared address from here up to the object's number hold a rank plus one, or zero.
constexpr unsigned kRankShift = 16;

constexpr unsigned shift_of(bool global) { return global ? kGlobalShift : kWindowShift; }
/// How far into its room a global object starts. Otherwise an index that is too large by a round number would often
/// reach another object.
constexpr u32 stagger_of(u32 object) { return (object * 739 % 2039) << 16; }
constexpr bool in_window(u64 address) { return address >> 32 == kWindow >> 32; }

constexpr bool is_global(Space space, u64 address) {
  return space == Space::Global || (space == Space::Generic && !in_window(address));
}

[[noreturn]] void refuse(std::string_view what, Access access, Space space, Fault::Cause cause = {}) {
  constexpr std::array accesses{"load", "store", "atomic", "atomic"};
  constexpr std::array spaces{"generic", "global", "shared", "constant", "parameter", "local"};
  throw Fault(fmt::format("{} in a {} {}", what, spaces.at(static_cast<size_t>(space)),
                          accesses.at(static_cast<size_t>(access))),
              cause);
}

constexpr bool allows(Space space, Access access) {
  return access == Access::Load || space == Space::Global || space == Space::Shared ||
         (space == Space::Local && access == Access::Store);
}

}  // namespace

u32 largest_object(Space space) { return space == Space::Global ? 1U << 26 : 1U << 19; }

u64 address_of(u32 object, Space space) {
  const bool global = space == Space::Global;
  return (global ? kGlobalBase + stagger_of(object) : 0) + (u64{object} << shift_of(global)) + kMargin;
}

u64 to_generic(u64 address, Space space) { return space == Space::Global ? address : kWindow + address; }
u64 from_generic(u64 address, Space space) { return space == Space::Global ? address : address - kWindow; }

void Memory::place(u32 object, Space space, std::string_view bytes) {
  objects_.resize(std::max<size_t>(objects_.size(), object + 1));
  objects_[object] = {space, bytes.size(), std::string(bytes).append(kWidestAccess, static_cast<char>(kUnset))};
  if (space == Space::Global) objects_[object].start += stagger_of(object);
}

std::string_view Memory::contents(u32 object) const {
  return std::string_view(objects_.at(object).bytes).substr(0, objects_[object].size);
}

u64 Memory::in_block(u64 shared_address, u32 rank) const {
  if (rank >= blocks_) throw Fault("an address in a block that the cluster lacks");
  constexpr u64 field = (u64{1} << kWindowShift) - (u64{1} << kRankShift);
  return blocks_ == 1 ? shared_address : (shared_address & ~field) | (u64{rank + 1} << kRankShift);
}

u64 Memory::described(u32 low_bits, u32 bytes) const {
  u64 found = 0;
  u32 count = 0;
  for (u32 number = kDynamicShared; number < objects_.size(); number = std::max(number + 1, kFirstVariable)) {
    const Object& object = objects_[number];
    if (object.space != Space::Shared || low_bits < object.start || low_bits - object.start + bytes > object.size)
      continue;
    found = address_of(number, Space::Shared) + low_bits - kMargin;
    ++count;
  }
  if (count != 1) throw Unsupported("a matrix descriptor that fits several shared variables, or none");
  return found;
}

Spot Memory::in_cluster(u32 object, u64 from_margin) {
  Object& copies = objects_[object];
  const size_t stride = copies.size + kWidestAccess;
  if (copies.start + stride > u64{1} << kRankShift) throw Unsupported("a shared variable of over 62 KiB in a cluster");
  const u64 rank = from_margin >> kRankShift == 0 ? rank_ : (from_margin >> kRankShift) - 1;
  if (rank >= blocks_) return {};
  copies.bytes.resize(blocks_ * stride, fill_);
  return {Space::Shared, object, std::span(copies.bytes).subspan(rank * stride, copies.size),
          (from_margin & ((u64{1} << kRankShift) - 1)) - copies.start, static_cast<u32>(rank)};
}

void Memory::start_blocks(u32 count) {
  blocks_ = count;
  for (Object& object : objects_) {
    if (object.space == Space::Shared) std::ranges::fill(object.bytes, fill_);
  }
}

Memory::Object* Memory::find(u64 object) {
  if (object < objects_.size() && objects_[object].space != Space::Generic) return &objects_[object];
  if (object < kFirstVariable || object - kFirstVariable >= variables_.size()) return nullptr;
  const Variable& variable = variables_[object - kFirstVariable];
  std::string bytes = variable.initial;
  bytes.resize(variable.size, variable.space == Space::Shared ? fill_ : '\0');
  place(static_cast<u32>(object), variable.space, bytes);
  objects_[object].start += variable.skew;
  return &objects_[object];
}

Spot Memory::whole(u32 object) {
  Object* found = find(object);
  return found == nullptr ? Spot{} : Spot{found->space, object, std::span(found->bytes).first(found->size)};
}

Spot Memory::spot(Space space, u64 address, std::span<char> local) {
  const bool global = is_global(space, address);
  const u64 within = global ? address - kGlobalBase : static_cast<u32>(address);
  if (!global && within >= kLocalBase)
    return within - kLocalBase < local.size() ? Spot{Space::Local, 0, local, within - kLocalBase} : Spot{};
  if (const auto own = static_cast<u32>(within >> kWindowShift);
      !global && blocks_ > 1 && whole(own).space == Space::Shared)
    return in_cluster(own, within & ((u64{1} << kWindowShift) - 1));
  // The last part of the gap between two objects counts for the later one.
  const u64 object = (within + (u64{1} << (shift_of(global) - 2))) >> shift_of(global);
  Spot found = object < kMaxObjects ? whole(static_cast<u32>(object)) : Spot{};
  found.offset =
      within - (object << shift_of(global)) - (found.space != Space::Generic ? objects_[object].start : kMargin);
  return (found.space == Space::Global) == global ? found : Spot{};
}

void Memory::start_launch() {
  for (Object& object : objects_) object.launched.clear();
}

const char* Memory::as_launched(u64 address) const {
  const auto number = static_cast<u32>((address - kGlobalBase) >> kGlobalShift);
  const Object& object = objects_.at(number);
  return &(object.launched.empty() ? object.bytes : object.launched).at(address - address_of(number, Space::Global));
}

Space Memory::space_of(u64 generic_address) const {
  if (!in_window(generic_address)) return Space::Global;
  if (static_cast<u32>(generic_address) >= kLocalBase) return Space::Local;
  const u32 object = static_cast<u32>(generic_address) >> kWindowShift;
  if (object < kFirstVariable) return objects_[object].space;
  return object - kFirstVariable < variables_.size() ? variables_[object - kFirstVariable].space : Space::Generic;
}

char* Memory::reach(Space space, u64 address, u32 size, Access access, std::span<char> local) {
  if ((address & (size - 1)) != 0) refuse("a misaligned address", access, space);
  const bool global = is_global(space, address);
  // An address that is wider than its space is cut down to it.
  const u64 within = global ? address - kGlobalBase : static_cast<u32>(address);
  if (!global && within >= kLocalBase) {
    const bool fits = space == Space::Generic || space == Space::Local || space == Space::Param;
    if (fits && allows(Space::Local, access) && within - kLocalBase + size <= local.size())
      return &local[within - kLocalBase];
  } else if (Object* object = find(within >> shift_of(global));
             object != nullptr && (object->space == Space::Global) == global &&
             (space == Space::Generic || space == object->space) && allows(object->space, access)) {
    const u64 from_margin = within & ((u64{1} << shift_of(global)) - 1);
    // A load may be widened past the end of its object, since its alignment keeps it within the page.
    const u64 needed = access == Access::Load ? 1 : size;
    if (blocks_ > 1 && object->space == Space::Shared) {
      const Spot found = in_cluster(static_cast<u32>(within >> kWindowShift), from_margin);
      if (found.offset < found.bytes.size() && found.offset + needed <= found.bytes.size())
        return &found.bytes[found.offset];
    } else if (from_margin >= object->start && from_margin - object->start + needed <= object->size) {
      if (global && access != Access::Load && object->launched.empty()) object->launched = object->bytes;
      return &object->bytes[from_margin - object->start];
    }
    if (global && access != Access::Load && from_margin + kMargin - object->start < object->size + (2 * kMargin)) {
      guards_intact_ = false;
      return guard_.data();
    }
  }
  if (!global && within >> kWindowShift == kReservedShared)
    throw Unsupported("the shared memory that the driver reserves");
  refuse("an illegal address", access, space, Fault::Cause::IllegalAddress);
}

}  // namespace warpsmith::ptx
