// Loads, stores, atomics, fences and conversions of addresses.
#include <algorithm>

#include "generator/ptx/machine/floats.hpp"
#include "generator/ptx/machine/rows.hpp"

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
  write_at(cell, T(Meaning{}(old, operand)));
  if (Address != 0) t.set(i.slots[0], old);
}

template <class T>
void compare_and_swap(Thread& t, const Instruction& i) {
  char* cell = reach(t, i, 1, sizeof(T), Access::Atomic);
  const T old = read_at<T>(cell);
  if (old == t.get<T>(i.slots[2])) write_at(cell, t.get<T>(i.slots[3]));
  t.set(i.slots[0], old);
}

/// An addition of floats in each part of each element of a vector. No subnormal half is flushed.
template <Format F, class T, bool Returns>
void add_floats(Thread& t, const Instruction& i) {
  const size_t count = i.modifiers.elements;
  const size_t address = Returns ? count : 0;
  const std::span<const Term> terms = t.terms(i, address + 1 + count);
  t.end_turn();
  char* cells = t.reach(i.modifiers.space, terms[address], u32(count * sizeof(T)), Access::Atomic);
  std::vector<T> old;
  for (size_t n = 0; n < count; ++n) {
    old.push_back(read_at<T>(cells + (n * sizeof(T))));
    u64 sums = 0;
    for (u32 shift = 0; shift < kBits<T>; shift += F.bits()) {
      auto part = [&](u64 word) { return value_of(F, F.operand(word >> shift, false)); };
      sums |= round_to(F, part(old[n]) + part(t.get<u64>(terms[address + 1 + n].slot)), Rounding::Nearest) << shift;
    }
    write_at(cells + (n * sizeof(T)), T(sums));
  }
  for (size_t n = 0; Returns && n < count; ++n) t.set(terms[n].slot, old[n]);
}

template <Format F, class T>
void add_half_atomics(Table& table, const std::string& type) {
  constexpr unsigned takes = kSpace | kOrdering | kVector;
  table["atom.add.noftz" + type] = {"*", add_floats<F, T, true>, takes};
  table["red.add.noftz" + type] = {"*", add_floats<F, T, false>, takes};
}

/// The slot of a `.b128` is that of its low half.
std::span<u64, 2> wide_register(Thread& t, Slot slot) {
  if (slot + size_t{1} >= t.code().slots.size()) throw Unsupported("a register of 128 bits that is not declared so");
  return std::span<u64, 2>(t.slots + slot, 2);
}

template <bool Compares>
void exchange_wide(Thread& t, const Instruction& i) {
  using Halves = std::array<u64, 2>;
  char* cell = reach(t, i, 1, sizeof(Halves), Access::Atomic);
  const auto old = read_at<Halves>(cell);
  if (!Compares || std::ranges::equal(old, wide_register(t, i.slots[2])))
    std::memcpy(cell, wide_register(t, i.slots[Compares ? 3 : 2]).data(), sizeof old);
  std::ranges::copy(old, wide_register(t, i.slots[0]).begin());
}

void move_wide(Thread& t, const Instruction& i) {
  if (i.operands != 3) throw Unsupported("mov.b128 of other than two halves");
  const bool packs = i.results == 1;
  const std::span<u64, 2> whole = wide_register(t, i.slots[packs ? 0 : 2]);
  for (size_t half = 0; half < 2; ++half)
    packs ? void(whole[half] = t.get<u64>(i.slots[half + 1])) : t.set(i.slots[half], whole[half]);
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

/// Vectors lie in global memory.
template <bool Returns>
void add_single_or_vector(Thread& t, const Instruction& i) {
  const size_t count = i.modifiers.elements;
  const size_t at = Returns ? count : 0;
  char* cells = reach(t, i, at, count * sizeof(u32), Access::Atomic);
  const Space space =
      i.modifiers.space == Space::Generic ? t.memory->space_of(address_in(t, i, at)) : i.modifiers.space;
  std::array<u32, 8> old{};
  for (size_t n = 0; n < count; ++n) {
    old[n] = read_at<u32>(cells + (n * sizeof(u32)));
    write_at(cells + (n * sizeof(u32)), u32(add_singles(old[n], t.get<u32>(i.slots[at + 1 + n]), space)));
  }
  for (size_t n = 0; Returns && n < count; ++n) t.set(i.slots[n], old[n]);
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
  t["atom.add.f32"] = {"DmA", add_single_or_vector<true>, kSpace | kOrdering | kVector};
  t["red.add.f32"] = {"mA", add_single_or_vector<false>, kSpace | kOrdering | kVector};
  add_half_atomics<kHalf, u16>(t, ".f16");
  add_half_atomics<kHalf, u32>(t, ".f16x2");
  add_half_atomics<kBrainFloat, u16>(t, ".bf16");
  add_half_atomics<kBrainFloat, u32>(t, ".bf16x2");
  t["mov.b128"] = {"DA", move_wide};
  t["atom.exch.b128"] = {"dma", exchange_wide<false>, kSpace | kOrdering};
  t["atom.cas.b128"] = {"dmaa", exchange_wide<true>, kSpace | kOrdering};
  atomics<std::tuple<Type<u64, 'f'>>>(t, "add", [](u64 a, u64 b) { return std::bit_cast<u64>(std::bit_cast<double>(a) + std::bit_cast<double>(b)); });
  each_type<BitTypes>([&]<class T>(const std::string& type) { t["atom.cas" + type] = {"dmaa", compare_and_swap<T>, kSpace | kOrdering}; });
}
// clang-format on

template <u64 (*Convert)(u64, Space)>
void convert_address(Thread& t, const Instruction& i) {
  t.set(i.slots[0], Convert(t.get<u64>(i.slots[1]), i.modifiers.space));
}

void map_address(Thread& t, const Instruction& i) {
  t.set(i.slots[0], t.memory->in_block(t.get<u64>(i.slots[1]), t.get<u32>(i.slots[2])));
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
  for (const char* hint : {"prefetch", "prefetch.L1", "prefetch.L2", "cp.async.bulk.prefetch.L2"})
    table[hint] = {"*", [](Thread&, const Instruction&) {}, kSpace | kOrdering};
  table["createpolicy.fractional.b64"] = table["createpolicy.range.b64"] = {
      "d*", [](Thread& t, const Instruction& i) { t.set(i.slots[0], 0); }, kSpace | kOrdering};
  table["mapa.u32"] = table["mapa.u64"] = {"daa", map_address, kSpace};
  table["cvta.u64"] = {"da", convert_address<to_generic>, kSpace};
  table["cvta.to.u64"] = {"da", convert_address<from_generic>, kSpace};
  table["isspacep"] = {"da", is_in_space, kSpace};
}

}  // namespace warpsmith::ptx
