// The heads and ends of loops.
#include <algorithm>

#include "generator/ptx/grammar/maker.hpp"

namespace warpsmith::ptx {
namespace {

/// How a loop finds its number of trips.
struct Trips {
  std::string code;  ///< Leaves the number in %s0. Empty for a constant.
  u32 constant = 0;
  bool divergent = false;
};

/// At most `mask`.
Trips draw_trips(Maker& m, u32 mask) {
  const bool is_inner = !m.f.open.empty() && m.f.open.back().counter;
  switch (m.random.weighted({5, m.f.kernel ? 3U : 0U, is_inner ? 4U : 0U, 2})) {
    case 0: return {"", m.random.between(2, mask + 2)};
    case 1: return {fmt::format("ld.param.b32 %s0, [n]; and.b32 %s0, %s0, {};", mask)};
    case 2: return {fmt::format("mov.u32 %s0, %i{};", m.f.open.back().counter.value_or(0))};
    default: return {fmt::format("and.b32 %s0, {}, {};", source(m, Pool::B32), mask), 0, true};
  }
}

/// Sets %q while `own` has not reached `last`, in one of the ways to say so.
std::string exit_test(Maker& m, const std::string& own, const std::string& last, u32 bits, i64 step) {
  Random& random = m.random;
  const bool swapped = random.percent(30);
  std::string order = (step > 0) != swapped ? "lt" : "gt";

  switch (random.weighted({4, 3, 2, 1})) {
    case 0: break;
    case 1: order = "ne"; break;
    case 2:
      order[1] = 'e';
      m.emit("sub.s{0} {1}, {1}, {2};", bits, last, step > 0 ? 1 : -1);
      break;
    default:
      // The limit lies between two values of the register.
      m.emit("sub.s{0} {1}, {1}, {2};", bits, last, step / 2);
  }
  return fmt::format("setp.{}.{}{} %q, {}, {};", order, random.one_of({'u', 's'}), bits, swapped ? last : own,
                     swapped ? own : last);
}

const char* unrolling(Maker& m) { return m.random.percent(20) ? ".pragma \"nounroll\";" : ""; }

}  // namespace

Region counted_loop(Maker& m) {
  const u32 counter = m.f.counters++;
  const std::string head = new_label(m);
  const std::string end = new_label(m);
  // A jump into the loop finds the counter set.
  m.f.prologue += fmt::format("mov.u32 %i{}, 0;", counter);
  const Trips trips = draw_trips(m, 3);
  m.emit("mov.u32 %i{}, 0; {}: {}", counter, head, unrolling(m));
  return {.steps_left = 0,
          .closing = fmt::format("add.u32 %i{0}, %i{0}, 1; {1} setp.lt.u32 %q, %i{0}, {2}; @%q bra {3}; {4}:", counter,
                                 trips.code, trips.code.empty() ? std::to_string(trips.constant) : "%s0", head, end),
          .exit = end,
          .divergent = trips.divergent,
          .counter = counter};
}

// The limit is the start plus a few steps. Only where that wraps can the loop run long, and the reference then refuses
// it.
Region strided_loop(Maker& m) {
  Random& random = m.random;
  Pool pool = random.one_of({Pool::B32, Pool::B32, Pool::B32, Pool::B64, Pool::B16});
  if (!m.has(pool)) pool = Pool::B32;
  const u32 bits = 8 * info(pool).bytes;
  const u32 number = m.f.counters++;
  const std::string own = fmt::format("%j{}_{}", bits, number);
  const std::string last = fmt::format("%end{}_{}", bits, number);
  const std::string head = new_label(m);
  const std::string end = new_label(m);
  const i64 size = random.one_of<i64>({1, 1, 1, 2, 3, 4, 7, 32, i64{1} << (bits - 6)});
  const i64 step = random.percent(35) ? -size : size;
  const bool starts_anywhere = random.percent(40);
  const bool tests_first = random.percent(40);
  const Trips trips =
      draw_trips(m, std::ranges::any_of(m.f.open, &Region::is_loop) || !m.f.kernel ? 3 : random.one_of({3, 7, 15}));
  const std::string start =
      starts_anywhere ? read_register(m, pool) : literal_of(pool, random.percent(40) ? 0 : draw_constant(m, pool));
  m.emit("{} mov.b{} {}, {};", trips.code, bits, own, start);
  if (trips.code.empty()) {
    m.emit("mov.b{} {}, {};", bits, last, trips.constant);
  } else {
    m.emit("{} cvt.u{}.u32 {}, %s0;", tests_first ? "" : "add.u32 %s0, %s0, 1;", bits, last);
  }
  m.emit("mad.lo.s{0} {1}, {1}, {2}, {3};", bits, last, step, own);

  const std::string test = exit_test(m, own, last, bits, step);
  // A second register that moves in step, which ptxas may work out from the first.
  std::string following;
  if (const Pool other = random.one_of({Pool::B32, pool}); random.percent(50)) {
    const std::string stride =
        random.percent(60) ? literal_of(other, draw_constant(m, other)) : read_register(m, other);
    following = fmt::format("add.s{0} {1}, {1}, {2};", 8 * info(other).bytes,
                            rewrite_register(m, other, read_register(m, other)), stride);
  }
  m.emit("{}: {}", head, unrolling(m));
  if (tests_first) m.emit("{} @!%q bra {};", test, end);
  return {.steps_left = 0,
          .closing = fmt::format("{}add.s{} {}, {}, {}; {} bra {}; {}:", following, bits, own, own, step,
                                 tests_first ? "" : test + "@%q", head, end),
          .exit = end,
          .divergent = trips.divergent || starts_anywhere,
          .induction = own,
          .induction_pool = pool};
}

}  // namespace warpsmith::ptx
