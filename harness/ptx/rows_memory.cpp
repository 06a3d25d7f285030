// Loads, stores, atomics, fences and conversions of addresses.
#include <algorithm>

#include "harness/ptx/floats.hpp"
#include "harness/ptx/rows.hpp"

namespace warpsmith::ptx {
namespace {

u64 address_in(Thread& t, const Instruction& i, size_t operand) { return t.get<u64>(i.slots[operand]) + i.immediate; }

char* reach(Thread& t, const Instruction& i, size_t operand, size_t bytes, Access access) {
  if (bytes > 32) throw Unsupported("an access of over 32 bytes");
  // This may be a spin that only another thread can end.
  if (i.modifiers.ordered || access == Access::Atomic) t.end_turn();
  return t.memory->reach(i.modifiers.space, address_in(t, i, operand), static_cast<u32>(bytes), access, t.local);
}

template <class T>
T read_at(const char* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void write_at(char* place, T value) {
  std::memcpy(place, &value, sizeof value);
}

template <class T>
void load(Thread& t, const Instruction& i) {
  const size_t count = i.modifiers.elements;
  const char* from = reach(t, i, count, count * sizeof(T), Access::Load);
  // Such a load need see no store of its own kernel, and ptxas does move it above them.
  if (i.modifiers.noncoherent && i.modifiers.space == Space::Global)
    from = t.memory->as_launched(address_in(t, i, count));
  for (size_t n = 0; n < count; ++n) t.set(i.slots[n], read_at<T>(from + (n * sizeof(T))));
}

template <class T>
void store(Thread& t, const Instruction& i) {
  const size_t count = i.modifiers.elements;
  char* to = reach(t, i, 0, count * sizeof(T), Access::Store);
  for (size_t n = 0; n < count; ++n) write_at(to + (n * sizeof(T)), t.get<T>(i.slots[n + 1]));
}

/// `Address` is the address's place among the operands: `red` has no result before it.
template <class T, class Meaning, size_t Address>
void atomic(Thread& t, const Instruction& i) {
  char* cell = reach(t, i, Address, sizeof(T), Access::Atomic);
  const T old = read_at<T>(cell);
  const T operand = t.get<T>(i.slots[Address + 1]);
  if constexpr (std::is_invocable_v<Meaning, T, T, Space>) {
    const u64 address = address_in(t, i, Address);
    const Space space = i.modifiers.space;
    write_at(cell, T(Meaning{}(old, operand, space == Space::Generic ? t.memory->space_of(address) : space)));
  } else {
    write_at(cell, T(Meaning{}(old, operand)));
  }
  if (Address != 0) t.set(i.slots[0], old);
}

template <class T>
void compare_and_swap(Thread& t, const Instruction& i) {
  char* cell = reach(t, i, 1, sizeof(T), Access::Atomic);
  const T old = read_at<T>(cell);
  if (old == t.get<T>(i.slots[2])) write_at(cell, t.get<T>(i.slots[3]));
  t.set(i.slots[0], old);
}

template <class Types, class Meaning>
void atomics(Table& table, const std::string& name, Meaning /*stateless*/) {
  each_type<Types>([&]<class T>(const std::string& type) {
    table["atom." + name + type] = {"dma", atomic<T, Meaning, 1>, kSpace | kOrdering};
    table["red." + name + type] = {"ma", atomic<T, Meaning, 0>, kSpace | kOrdering};
  });
}

/// Only in global memory does it flush subnormal values.
u64 add_singles(u32 a, u32 b, Space space) {
  const bool flush = space == Space::Global;
  auto value = [&](u32 bits) { return std::bit_cast<float>(u32(kSingle.operand(bits, flush))); };
  return kSingle.result(std::bit_cast<u32>(value(a) + value(b)), flush, false);
}

// clang-format off
void add_atomics(Table& t) {
  using Long = Bit<u32, u64>;
  atomics<LongIntTypes>(t, "add", [](auto a, auto b) { return u64(a) + u64(b); });
  atomics<LongIntTypes>(t, "min", [](auto a, auto b) { return std::min(a, b); });
  atomics<LongIntTypes>(t, "max", [](auto a, auto b) { return std::max(a, b); });
  atomics<Int<u32>>(t, "inc", [](u32 a, u32 b) { return a >= b ? 0 : a + 1; });
  atomics<Int<u32>>(t, "dec", [](u32 a, u32 b) { return a == 0 || a > b ? b : a - 1; });
  atomics<Long>(t, "and", [](auto a, auto b) { return a & b; });
  atomics<Long>(t, "or", [](auto a, auto b) { return a | b; });
  atomics<Long>(t, "xor", [](auto a, auto b) { return a ^ b; });
  atomics<Long>(t, "exch", [](auto /*a*/, auto b) { return b; });
  atomics<std::tuple<Type<u32, 'f'>>>(t, "add", [](u32 a, u32 b, Space space) { return add_singles(a, b, space); });
  atomics<std::tuple<Type<u64, 'f'>>>(t, "add", [](u64 a, u64 b) { return std::bit_cast<u64>(std::bit_cast<double>(a) + std::bit_cast<double>(b)); });
  each_type<BitTypes>([&]<class T>(const std::string& type) { t["atom.cas" + type] = {"dmaa", compare_and_swap<T>, kSpace | kOrdering}; });
}
// clang-format on

template <u64 (*Convert)(u64, Space)>
void convert_address(Thread& t, const Instruction& i) {
  t.set(i.slots[0], Convert(t.get<u64>(i.slots[1]), i.modifiers.space));
}

void is_in_space(Thread& t, const Instruction& i) {
  const Space space = t.memory->space_of(t.get<u64>(i.slots[1]));
  // A kernel's parameters lie within the window of global memory.
  t.set(i.slots[0], space == i.modifiers.space || (space == Space::Param && i.modifiers.space == Space::Global));
}

}  // namespace

void add_memory_rows(Table& table) {
  each_type<Bit<u8>, Int<u8, i8>, BitTypes, IntTypes, FloatBits>([&]<class T>(const std::string& type) {
    table["ld" + type] = table["ldu" + type] = {"Dm", load<T>, kSpace | kVector | kOrdering};
    table["st" + type] = {"mA", store<T>, kSpace | kVector | kOrdering};
  });
  add_atomics(table);
  table["membar"] = table["fence"] = {"", [](Thread&, const Instruction&) {}, kOrdering};
  table["cvta.u64"] = {"da", convert_address<to_generic>, kSpace};
  table["cvta.to.u64"] = {"da", convert_address<from_generic>, kSpace};
  table["isspacep"] = {"da", is_in_space, kSpace};
}

}  // namespace warpsmith::ptx
