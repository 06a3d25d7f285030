// Asynchronous copies and mbarriers. A copy takes effect at once, so its groups and their waits matter only to the
// sanitizer.
#include <algorithm>

#include "generator/ptx/machine/async.hpp"
#include "generator/ptx/machine/rows.hpp"

namespace warpsmith::ptx {
namespace {

constexpr unsigned kAsyncTakes = kSpace | kOrdering;

void copy_async(Thread& t, const Instruction& i) {
  const size_t policy = i.modifiers.has_policy ? 1 : 0;
  const std::span<const Term> terms = t.terms(i, 3 + policy);
  const auto size = t.get<u32>(terms[2].slot);
  u32 read = size;
  if (terms.size() > 3 + policy)
    read = terms[3].predicate ? (t.get<bool>(terms[3].slot) ? 0 : size) : t.get<u32>(terms[3].slot);
  if ((size != 4 && size != 8 && size != 16) || read > size) throw Fault("an asynchronous copy of a wrong size");
  const Job job = t.start(Work::Copy);
  std::array<char, 16> bytes{};
  if (read != 0) std::copy_n(t.reach(Space::Global, terms[1], size, Access::Load, job), read, bytes.begin());
  std::copy_n(bytes.begin(), size, t.reach(Space::Shared, terms[0], size, Access::Store, job));
}

template <Work... Kinds>
void commit_group(Thread& t, const Instruction& /*i*/) {
  if (t.ordering != nullptr) (t.ordering->commit(t.index, Kinds), ...);
}

/// With no operand it waits for all.
template <Work... Kinds>
void wait_for_groups(Thread& t, const Instruction& i) {
  const std::span<const Term> terms = t.terms(i, 0);
  if (terms.empty()) commit_group<Kinds...>(t, i);
  if (t.ordering != nullptr)
    (t.ordering->wait_for_groups(t.index, Kinds, terms.empty() ? 0 : t.get<u32>(terms[0].slot)), ...);
}

/// The ISA keeps the layout to itself.
struct BarrierWord {
  u64 phase : 1;
  u64 expected : 20;
  u64 missing : 20;
  i64 transactions : 23;
};

BarrierWord read_barrier(const char* place) {
  BarrierWord word{};
  std::memcpy(&word, place, sizeof word);
  return word;
}

/// Gives the phase in which it has happened.
u64 update_barrier(const Thread& t, char* place, u32 arrivals, i64 transactions, bool by_copy = false) {
  if (t.strict) t.cluster->phases.arrive(t, place, by_copy);
  if (t.ordering != nullptr) t.ordering->arrive(t.index, place);
  BarrierWord word = read_barrier(place);
  const u64 phase = word.phase;
  if (arrivals > word.missing) throw Fault("more arrivals at an mbarrier than it expects");
  word.missing -= arrivals;
  word.transactions += transactions;
  if (word.missing == 0 && word.transactions == 0) {
    word = {phase ^ 1, word.expected, word.expected, 0};
    const Ordering::Moment end = t.ordering != nullptr ? t.ordering->end_phase(place) : Ordering::Moment{};
    if (t.strict) t.cluster->phases.end(t, place, end);
  }
  std::memcpy(place, &word, sizeof word);
  return phase;
}

char* barrier_at(Thread& t, const Instruction& i, size_t operand, Access access = Access::Mbarrier) {
  return t.reach(i.modifiers.space, t.terms(i, operand + 1)[operand], sizeof(BarrierWord), access);
}

u32 operand_value(const Thread& t, const Instruction& i, size_t operand) {
  return t.get<u32>(t.terms(i, operand + 1)[operand].slot);
}

struct Overwrite {
  u32 operator()(u32 /*old*/, u32 fresh) const { return fresh; }
};

/// The space of the instruction is that of the source. Returns the bytes.
template <class Meaning>
u32 move_chunks(Thread& t, const Instruction& i, Space space, u64 to, Job reading, Job writing) {
  using Chunk = std::array<u32, kChunk / 4>;
  const u32 bytes = operand_value(t, i, 2);
  if (bytes % kChunk != 0) throw Fault("a bulk copy that is no multiple of 16 bytes");
  constexpr Access access = std::is_same_v<Meaning, Overwrite> ? Access::Store : Access::Atomic;
  Term from = t.terms(i, 3)[1];
  for (u32 at = 0; at < bytes; at += kChunk, from.offset += kChunk) {
    Chunk words{};
    Chunk old{};
    std::memcpy(words.data(), t.reach(i.modifiers.space, from, kChunk, Access::Load, reading), kChunk);
    char* place = t.reach(space, to + at, kChunk, access, writing);
    std::memcpy(old.data(), place, kChunk);
    std::ranges::transform(old, words, words.begin(), Meaning{});
    std::memcpy(place, words.data(), kChunk);
  }
  return bytes;
}

/// The variant says whether it is a multicast.
template <class Meaning>
void copy_bulk_in(Thread& t, const Instruction& i) {
  const std::span<const Term> terms = t.terms(i, 4);
  copy_counted(t, terms[0], terms[3], t.variant(i) != 0 ? std::optional(operand_value(t, i, 4)) : std::nullopt,
               [&](u64 to, Job job) { return move_chunks<Meaning>(t, i, Space::Shared, to, job, job); });
}

template <class Meaning>
void copy_bulk_out(Thread& t, const Instruction& i) {
  const Term& to = t.terms(i, 3)[0];
  const Job reading = t.start(Work::BulkRead);
  move_chunks<Meaning>(t, i, Space::Global, t.get<u64>(to.slot) + to.offset, reading, t.start(Work::BulkWrite));
}

template <class Meaning>
void add_bulk(Table& table, const std::string& stem, const std::string& suffix, Meaning /*stateless*/) {
  table[stem + ".mbarrier::complete_tx::bytes" + suffix] = {"*", copy_bulk_in<Meaning>, kAsyncTakes};
  table[stem + ".bulk_group" + suffix] = {"*", copy_bulk_out<Meaning>, kAsyncTakes};
}

/// Whether the wait is all of a loop that ends when it succeeds. Only then does its result not depend on time.
bool spins(const Thread& t, const Instruction& wait) {
  static const Handler branch = table().at("bra").run;
  const auto own = static_cast<size_t>(&wait - t.code().instructions.data());
  // A function ends with a return, so a branch has an instruction after it.
  const Instruction& test = t.code().instructions[own + 1];
  if (test.run != branch || test.guard != t.terms(wait, 1)[0].slot) return false;
  if (test.guard_negated) return test.immediate == own;
  const Instruction& back = t.code().instructions[own + 2];
  return back.run == branch && back.guard == kTrueSlot && back.immediate == own;
}

/// Here a state is this, plus the parity of its phase.
constexpr u32 kState = 0x57a7e000;

template <bool TakesState>
void test_barrier(Thread& t, const Instruction& i) {
  if (TakesState && (operand_value(t, i, 2) & ~1U) != kState)
    throw Unsupported("a wait with a state that no arrival gave");
  const char* barrier = barrier_at(t, i, 1);
  const bool over = read_barrier(barrier).phase != (operand_value(t, i, 2) & 1);
  if (t.strict && !over && spins(t, i)) return t.try_again(i);
  if (t.strict) t.cluster->phases.wait(t, barrier, spins(t, i));
  t.set(t.terms(i, 3)[0].slot, over);
  if (!over) t.yield();
  if (over && t.ordering != nullptr) t.ordering->wait(t.index, barrier);
}

/// The mbarrier's phase also waits for the thread's copies.
template <u32 Arrivals>
void arrive_after_copies(Thread& t, const Instruction& i) {
  char* barrier = barrier_at(t, i, 0);
  if (t.ordering != nullptr) t.ordering->count_copies(t.index, barrier);
  if (t.strict) t.cluster->phases.arrive(t, barrier, true);
  if (Arrivals != 0) update_barrier(t, barrier, Arrivals, 0);
}

void add_mbarrier_rows(Table& table) {
  auto add = [&](const std::string& name, Handler run) { table[name + ".b64"] = {"*", run, kAsyncTakes}; };
  add("mbarrier.init", [](Thread& t, const Instruction& i) {
    const BarrierWord word{0, operand_value(t, i, 1), operand_value(t, i, 1), 0};
    char* barrier = barrier_at(t, i, 0, Access::Store);
    std::memcpy(barrier, &word, sizeof word);
    if (t.strict) t.cluster->phases.set_up(barrier);
  });
  add("mbarrier.inval", [](Thread& t, const Instruction& i) {
    std::fill_n(barrier_at(t, i, 0, Access::Store), sizeof(BarrierWord), kUnset);
  });
  add("mbarrier.arrive", [](Thread& t, const Instruction& i) {
    const u32 count = t.terms(i, 2).size() > 2 ? operand_value(t, i, 2) : 1;
    t.set(t.terms(i, 2)[0].slot, kState + update_barrier(t, barrier_at(t, i, 1), count, 0));
  });
  add("mbarrier.arrive.expect_tx", [](Thread& t, const Instruction& i) {
    t.set(t.terms(i, 3)[0].slot, kState + update_barrier(t, barrier_at(t, i, 1), 1, operand_value(t, i, 2)));
  });
  add("mbarrier.expect_tx",
      [](Thread& t, const Instruction& i) { update_barrier(t, barrier_at(t, i, 0), 0, operand_value(t, i, 1)); });
  add("cp.async.mbarrier.arrive.noinc", arrive_after_copies<1>);
  add("cp.async.mbarrier.arrive", arrive_after_copies<0>);
  for (const std::string wait : {"mbarrier.test_wait", "mbarrier.try_wait"}) {
    add(wait, test_barrier<true>);
    add(wait + ".parity", test_barrier<false>);
  }
}

}  // namespace

void copy_counted(Thread& thread, const Term& to, const Term& barrier, std::optional<u32> blocks,
                  const std::function<u32(u64, Job)>& copy) {
  for (u32 rest = blocks.value_or(1) & 0xffff; rest != 0; rest &= rest - 1) {
    auto address = [&](const Term& term) {
      const u64 own = thread.get<u64>(term.slot) + term.offset;
      return blocks ? thread.memory->in_block(own, static_cast<u32>(std::countr_zero(rest))) : own;
    };
    char* counter = thread.reach(Space::Shared, address(barrier), sizeof(BarrierWord), Access::Mbarrier);
    const u32 bytes = copy(address(to), thread.ordering != nullptr ? thread.ordering->start_counted(counter) : 0);
    update_barrier(thread, counter, 0, -i64{bytes}, true);
  }
}

void add_async_rows(Table& table) {
  table["cp.async"] = {"*", copy_async, kAsyncTakes};
  using enum Work;
  auto add = [&](const char* name, Handler run) { table[name] = {"*", run, kAsyncTakes}; };
  add("cp.async.commit_group", commit_group<Copy>);
  add("cp.async.wait_group", wait_for_groups<Copy>);
  add("cp.async.wait_all", wait_for_groups<Copy>);
  add("cp.async.bulk.commit_group", commit_group<BulkRead, BulkWrite>);
  add("cp.async.bulk.wait_group", wait_for_groups<BulkRead, BulkWrite>);
  add("cp.async.bulk.wait_group.read", wait_for_groups<BulkRead>);
  add("fence.mbarrier_init", [](Thread&, const Instruction&) {});
  add("fence.proxy.async", [](Thread& t, const Instruction&) {
    if (t.ordering != nullptr) t.ordering->proxy_fence();
  });
  add_bulk(table, "cp.async.bulk", "", Overwrite{});
  table["cp.async.bulk.mbarrier::complete_tx::bytes.multicast::cluster"] = {"*", copy_bulk_in<Overwrite>, kAsyncTakes,
                                                                            1};
  auto reduce = [&](const char* suffix, auto meaning) { add_bulk(table, "cp.reduce.async.bulk", suffix, meaning); };
  reduce(".add.u32", std::plus<u32>{});
  reduce(".add.s32", std::plus<u32>{});
  reduce(".min.u32", [](u32 a, u32 b) { return std::min(a, b); });
  reduce(".max.u32", [](u32 a, u32 b) { return std::max(a, b); });
  reduce(".min.s32", [](u32 a, u32 b) { return i32(a) < i32(b) ? a : b; });
  reduce(".max.s32", [](u32 a, u32 b) { return i32(a) > i32(b) ? a : b; });
  reduce(".and.b32", std::bit_and<u32>{});
  reduce(".or.b32", std::bit_or<u32>{});
  reduce(".xor.b32", std::bit_xor<u32>{});
  reduce(".inc.u32", [](u32 a, u32 b) { return a >= b ? 0 : a + 1; });
  reduce(".dec.u32", [](u32 a, u32 b) { return a == 0 || a > b ? b : a - 1; });
  add_mbarrier_rows(table);
}

}  // namespace warpsmith::ptx
