#include "generator/ptx/machine/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace warpsmith::ptx {
namespace {

constexpr size_t kMaxDeclaredRegisters = size_t{1} << 20;
constexpr u32 kSmallFrame = 2048;

[[noreturn]] void unknown(std::string_view name) {
  throw Unsupported(fmt::format("the operand {}", name.substr(0, 60)));
}

}  // namespace

Names::Names(const Image& image, Code& code) : image_(image), code_(code) {
  code_.slots.resize(kFrameSlot + 1);
  code_.taints.resize(kFrameSlot + 1);
  code_.slots[kTrueSlot] = 1;
}

void Names::open_scope() { scopes_.push_back({entries_.size(), local_bytes_}); }

void Names::close_scope() {
  entries_.resize(scopes_.back().entries);
  // Only in a large frame do scopes share memory. Otherwise a parameter that is never set would keep an earlier value.
  if (local_bytes_ > kSmallFrame) local_bytes_ = scopes_.back().local_bytes;
  scopes_.pop_back();
}

void Names::add(const Entry& entry) {
  if (entries_.size() == kMaxFunctionNames) throw Unsupported(fmt::format("over {} names in scope", kMaxFunctionNames));
  entries_.push_back(entry);
}

void Names::add_registers(std::string_view name, std::optional<u32> count, std::string_view type) {
  add({name, count ? Entry::Kind::Registers : Entry::Kind::Register, registers_.size(), count.value_or(1), {}, type});
  if (registers_.size() + entries_.back().count > kMaxDeclaredRegisters)
    throw Unsupported("over a million registers in a function");
  registers_.resize(registers_.size() + entries_.back().count);
}

Place Names::add_local(const Declaration& declaration) {
  if (declaration.space == "reg" && declaration.vector.empty()) {
    add_registers(declaration.name, std::nullopt, declaration.type);
    return {.size = sizeof(u64), .slot = target(declaration.name)};
  }
  Place place = place_of(declaration);
  place.offset = (local_bytes_ + place.alignment - 1) & -place.alignment;
  local_bytes_ = place.offset + place.size;
  if (local_bytes_ > largest_object(Space::Local))
    throw Unsupported(fmt::format("a frame of over {} KiB", largest_object(Space::Local) >> 10));
  code_.local_bytes = std::max(code_.local_bytes, (local_bytes_ + 15) & -16U);
  code_.local_alignment = std::max(code_.local_alignment, place.alignment);
  if (declaration.space == "local") code_.local_variables.push_back(place);
  add({.name = declaration.name, .kind = Entry::Kind::Local, .place = place});
  return place;
}

void Names::add_symbol(std::string_view name, u64 address) { add({name, Entry::Kind::Symbol, address}); }

std::pair<const Names::Entry*, u32> Names::find(std::string_view name) const {
  size_t digits = name.size();
  while (digits != 0 && name[digits - 1] >= '0' && name[digits - 1] <= '9') --digits;
  const std::string_view stem = name.substr(0, digits);
  u32 index = UINT32_MAX;
  std::from_chars(name.data() + digits, name.data() + name.size(), index);
  for (size_t i = entries_.size(); i-- > 0;) {
    const Entry& entry = entries_[i];
    if (entry.kind != Entry::Kind::Registers && entry.name == name) return {&entry, 0};
    if (entry.kind == Entry::Kind::Registers && index < entry.count && entry.name == stem) return {&entry, index};
  }
  return {nullptr, 0};
}

Slot Names::new_slot(u64 initial, Taint taint) {
  if (code_.slots.size() == kMaxFunctionSlots)
    throw Unsupported(fmt::format("over {} registers and constants in a function", kMaxFunctionSlots));
  code_.slots.push_back(initial);
  code_.taints.push_back(taint);
  return static_cast<Slot>(code_.slots.size() - 1);
}

Slot Names::register_slot(const Entry& entry, u32 index) {
  Slot& slot = registers_[entry.number + index];
  if (slot != 0) return slot;
  slot = new_slot(kUnsetRegister, kTaintUnset);
  if (entry.type.ends_with("b128")) new_slot(kUnsetRegister, kTaintUnset);
  return slot;
}

Slot Names::constant(u64 bits) {
  Slot& slot = constants_[bits];
  if (slot == 0) slot = new_slot(bits);
  return slot;
}

Slot Names::address(u64 bits) {
  Slot& slot = addresses_[bits];
  if (slot == 0) slot = new_slot(bits, kTaintAddress);
  return slot;
}

Slot Names::target(std::string_view name) {
  if (name == "_") return kSinkSlot;
  const auto [entry, index] = find(name);
  if (entry == nullptr || entry->kind > Entry::Kind::Registers) unknown(name);
  return register_slot(*entry, index);
}

Slot Names::value(std::string_view name, u64 offset) {
  const auto [entry, index] = find(name);
  if (entry != nullptr && entry->kind == Entry::Kind::Symbol) return address(entry->number + offset);
  if (entry != nullptr && entry->kind == Entry::Kind::Local)
    return code_.local_slots.emplace_back(new_slot(0, kTaintAddress), static_cast<u32>(entry->place.offset + offset))
        .first;
  if (const Symbol* symbol = entry == nullptr ? image_.find(name) : nullptr) return address(symbol->address + offset);
  if (offset != 0) unknown(name);
  if (entry != nullptr) return register_slot(*entry, index);
  if (name == "%reserved_smem_offset_1") return constant(address_of(kReservedShared, Space::Shared));
  const auto special = std::ranges::find(kSpecialRegisters, name);
  if (special == kSpecialRegisters.end()) unknown(name);
  return code_.special_slots.emplace_back(new_slot(0), static_cast<u32>(special - kSpecialRegisters.begin())).first;
}

bool Names::is_local(std::string_view name) const {
  const Entry* entry = find(name).first;
  return entry != nullptr && entry->kind == Entry::Kind::Local;
}

bool Names::is_predicate(std::string_view name) const {
  const Entry* entry = find(name).first;
  return entry != nullptr && entry->type == "pred";
}

Place Names::place(std::string_view name) const {
  if (!is_local(name)) unknown(name);
  return find(name).first->place;
}

}  // namespace warpsmith::ptx
