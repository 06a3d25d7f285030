// Control flow. A jump may lead anywhere ahead, also into a loop. Only a loop's own end leads back, while its counter
// is below a bound, and that counter is reset only before the loop. So every program ends.
#include <algorithm>

#include "generator/ptx/grammar/maker.hpp"

namespace warpsmith::ptx {
namespace {

constexpr size_t kMostOpen = 5;
constexpr u32 kMostOpenLoops = 2;

/// A region that nests ends no later than those around it.
u32 draw_length(Maker& m) {
  u32 length = m.random.between(1, m.random.one_of({3, 6, 14}));
  if (m.random.percent(m.policy.tangled)) return length + 2;
  for (const Region& region : m.f.open) length = std::min(length, region.steps_left);
  return length;
}

/// Emits a conditional jump, and returns whether threads may part at it.
bool jump(Maker& m, const std::string& label) {
  const bool uniform = m.f.kernel && m.random.percent(25);
  const std::string predicate = uniform ? uniform_predicate(m) : read_register(m, Pool::Pred);
  const bool promises = uniform && m.converged() && m.random.percent(50);
  m.emit("@{}{} bra{} {};", m.random.percent(50) ? "!" : "", predicate, promises ? ".uni" : "", label);
  return !uniform;
}

void open_branch(Maker& m) {
  const std::string end = new_label(m);
  const bool divergent = jump(m, end);
  m.f.open.push_back({.steps_left = draw_length(m),
                      .closing = end + ":",
                      .exit = end,
                      .divergent = divergent,
                      .has_else = m.random.percent(35)});
}

void open_loop(Maker& m) {
  // A jump into a strided loop could find it past its end.
  Region loop = m.policy.tangled == 0 && m.random.percent(55) ? strided_loop(m) : counted_loop(m);
  loop.steps_left = draw_length(m);
  m.f.open.push_back(std::move(loop));
}

/// Each case falls into the next, or leaves.
void open_switch(Maker& m) {
  const std::string table = new_label(m);
  const std::string end = new_label(m);
  std::vector<std::string> cases(m.random.between(2, 4));
  for (std::string& label : cases) label = new_label(m);
  m.emit("and.b32 %s0, {}, 3; {}: .branchtargets ", read_register(m, Pool::B32), table);
  for (u32 i = 0; i < 4; ++i)
    m.emit("{}{}", i < cases.size() ? cases[i] : m.random.one_of({cases[0], end}), i < 3 ? ", " : ";");
  m.emit("{}brx.idx %s0, {};", guard(m), table);
  m.f.open.push_back({.steps_left = 0, .closing = end + ":", .exit = end, .divergent = true});
  for (const std::string& label : cases) {
    m.emit("{}:", label);
    m.f.carry = 0;
    for (u32 i = m.random.between(1, 3); i > 0; --i) add_instruction(m);
    if (m.random.percent(65)) m.emit("bra {};", end);
  }
}

void add_flow(Maker& m) {
  const auto loops = std::ranges::count_if(m.f.open, &Region::is_loop);
  const u32 room = m.f.open.size() < kMostOpen ? 1 : 0;
  switch (m.random.weighted({10 * room, loops < kMostOpenLoops ? 7 * room : 0, room, m.f.open.empty() ? 0U : 4U, 1})) {
    case 0: return open_branch(m);
    case 1: return open_loop(m);
    case 2: return open_switch(m);
    case 3: {
      const bool divergent = jump(m, m.random.pick(m.f.open).exit);
      for (Region& region : m.f.open) region.divergent = region.divergent || divergent;
      return;
    }
    default:
      if (!m.f.kernel) return;
      // As an assertion that holds.
      if (!m.policy.may_exit)
        return m.emit("mov.u32 %s0, %ctaid.y; setp.ne.and.u32 %q, %s0, 0, {}; @%q trap;", read_register(m, Pool::Pred));
      m.f.has_exited = true;
      const std::string one = read_register(m, Pool::Pred);
      m.emit("and.pred %q, {}, {}; @%q {};", one, read_register(m, Pool::Pred), m.policy.typed_floats ? "exit" : "ret");
  }
}

void close_due(Maker& m) {
  for (size_t i = m.f.open.size(); i-- > 0;) {
    Region& region = m.f.open[i];
    if (region.steps_left != 0) continue;
    m.f.carry = 0;
    if (std::exchange(region.has_else, false) && i + 1 == m.f.open.size()) {
      const std::string end = new_label(m);
      m.emit("bra {}; {}", end, std::exchange(region.closing, end + ":"));
      region.exit = end;
      for (u32 n = m.random.between(1, 4); n > 0; --n) add_instruction(m);
      m.f.carry = 0;
    }
    m.f.test += region.closing;
    // Threads that it has parted may be in the middle of those that are still open.
    for (Region& later : std::span(m.f.open).subspan(i + 1)) later.divergent = later.divergent || region.divergent;
    m.f.open.erase(m.f.open.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

/// What takes several instructions, as often as the program has instructions of that theme.
bool add_protocol(Maker& m) {
  const Theme theme = form_groups()[m.random.weighted(m.policy.weights)].forms[0].theme;
  if (theme == Theme::Atomics) add_contended_atomic(m);
  const bool multiplies = theme == Theme::Matrices && m.converged() && has_recent_instructions(m.platform);
  if (multiplies) add_warp_product(m);
  const bool pairs = theme == Theme::Floats && m.has(Pool::F32) && m.platform.arch >= 100;
  if (pairs) add_paired_singles(m);
  const bool exchanges = theme == Theme::Warps && m.converged();
  if (exchanges) m.random.percent(50) ? add_exchange(m) : add_partial_collective(m);
  const bool copies = theme == Theme::Memory && m.platform.arch >= 90 && m.random.percent(40);
  if (copies) m.random.percent(70) ? add_async_copy(m) : add_mbarrier(m);
  return theme == Theme::Atomics || exchanges || copies || multiplies || pairs;
}

}  // namespace

std::string new_label(Maker& m) { return fmt::format("L{}", m.f.labels++); }

void add_steps(Maker& m, u32 steps) {
  for (; steps > 0 || !m.f.open.empty(); steps -= steps > 0 ? 1 : 0) {
    for (Region& region : m.f.open) --region.steps_left;
    if (steps > 0 && m.random.percent(m.policy.flow)) {
      add_flow(m);
      m.f.carry = 0;
    } else if (!m.callees.empty() && m.random.percent(5)) {
      add_call(m);
      m.f.carry = 0;
    } else if (!m.f.kernel || !m.random.percent(12) || !add_protocol(m)) {
      add_instruction(m);
    }
    close_due(m);
  }
}

}  // namespace warpsmith::ptx
