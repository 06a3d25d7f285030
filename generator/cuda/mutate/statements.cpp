// Mutations of statements and control flow.
#include <algorithm>

#include "generator/cuda/mutate/mutant.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::mutation {
namespace {

using namespace grammar;
using enum StmtKind;

Block::iterator at(Block& block, size_t index) { return block.begin() + static_cast<std::ptrdiff_t>(index); }

bool is_jump(const Stmt& s) { return s.kind == Break || s.kind == Continue || s.kind == Return || s.kind == Goto; }

/// Whether it may stand elsewhere in its block, and under other conditions.
bool is_movable(const Mutant& m, const Site& site) {
  const Stmt& s = site.stmt();
  // Retry loops of many threads on one cell take time quadratic in their number.
  auto retries = [](const Expr& e) { return e.kind == ExprKind::Apply && e.op->feature == Feature::CasLoop; };
  return !site.pinned && !is_jump(s) && !holds(s, Label) && !needs_convergence(m.g.program, s) && s.kind != While &&
         s.kind != DoWhile && !any_expr(s, retries);
}

/// The statement after this one in its block, if that is movable.
const Site* movable_successor(const Mutant& m, const Site& site) {
  const auto next = std::ranges::find_if(
      m.analysis.sites, [&](const Site& other) { return other.block == site.block && other.index == site.index + 1; });
  return next != m.analysis.sites.end() && is_movable(m, *next) ? &*next : nullptr;
}

bool is_free_loop(const Mutant& m, const Site& site) {
  return site.stmt().is_loop() && !site.pinned && !needs_convergence(m.g.program, site.stmt());
}

/// The most trips that a statement inside this one takes, from the start of its function.
u32 deepest_trips(const Mutant& m, const Site& site) {
  u32 most = site.trips;
  for (const Site& inner : std::span(&site + 1, m.analysis.sites.data() + m.analysis.sites.size())) {
    if (inner.depth <= site.depth) break;
    most = std::max(most, inner.trips);
  }
  return most;
}

}  // namespace

bool insert_statements(Mutant& m) {
  const Site* site = m.enter_open_site();
  if (site == nullptr) return false;
  m.insert(*site, statements(m.g, m.g.random.between(1, 2)));
  return true;
}

bool delete_statement(Mutant& m) {
  const Site* site = m.site_where([](const Site& s) { return !s.pinned && s.stmt().kind != Goto; });
  if (site == nullptr) return false;
  site->block->erase(at(*site->block, site->index));
  return true;
}

bool keep_old_value(Mutant& m) {
  const Site* site = m.site_where([&](const Site& candidate) {
    const Stmt& s = candidate.stmt();
    if (candidate.pinned || s.kind != Assign || !s.exprs[0].type.is_scalar() || has_effect(s.exprs[1])) return false;
    return s.exprs[0].type != Scalar::Bool && s.exprs[0].type != Scalar::Approx && !carries(s);
  });
  if (site == nullptr) return false;
  Stmt& s = site->stmt();
  s.exprs[1] = combine(m.g, s.exprs[0], std::move(s.exprs[1]));
  return true;
}

bool delete_idle_loops(Mutant& m) {
  bool found = false;
  // Backward, so that the sites still to come stay where they are.
  for (size_t i = m.analysis.sites.size(); i-- > 0;) {
    const Site& site = m.analysis.sites[i];
    const std::vector<LocalUse>& uses = m.analysis.uses[site.function];
    auto works = [&](const Stmt& s) {
      if (s.kind != Assign) return s.kind == Eval || s.kind == Copy || s.kind == Return;
      const Expr& to = s.exprs[0];
      return to.kind != ExprKind::Local || !uses[to.id].steers || uses[to.id].last > site.top;
    };
    if ((!site.stmt().is_loop() && site.stmt().kind != Switch) || holds(site.stmt(), works)) continue;
    site.block->erase(at(*site.block, site.index));
    found = true;
  }
  return found;
}

bool delete_idle_barriers(Mutant& m) {
  Program& program = m.g.program;
  auto may_share = [&](const Expr& e) {
    if (e.kind != ExprKind::Global) return e.type.pointer || e.kind == ExprKind::Call || is_protocol(e);
    return !is_readonly(program.globals[e.id].storage);
  };
  size_t deleted = 0;
  each_block(program.kernel().body, [&](Block& block) {
    std::optional<Stmt> last;
    deleted += std::erase_if(block, [&](const Stmt& s) {
      if (s == last) return true;
      if (is_barrier(program, s)) last = s;
      if (any_expr(s, may_share) || holds(s, Label)) last.reset();
      return false;
    });
  });
  return deleted != 0;
}

bool duplicate_statement(Mutant& m) {
  const Site* site = m.site_where([&](const Site& s) { return is_movable(m, s); });
  if (site == nullptr) return false;
  const Site* last = site;
  while (const Site* next = m.g.random.percent(70) ? movable_successor(m, *last) : nullptr) last = next;
  site->block->insert(at(*site->block, last->index + 1), Stmt(site->stmt()));
  return true;
}

bool swap_statements(Mutant& m) {
  const Site* site =
      m.site_where([&](const Site& s) { return is_movable(m, s) && movable_successor(m, s) != nullptr; });
  if (site == nullptr) return false;
  std::swap(site->stmt(), (*site->block)[site->index + 1]);
  return true;
}

bool enclose_statements(Mutant& m) {
  Context& g = m.g;
  const Site* site = m.enter_open_site([&](const Site& s) { return s.depth < 3 && is_movable(m, s); });
  if (site == nullptr) return false;
  const Site* last = site;
  g.scope.trips = deepest_trips(m, *site);
  while (const Site* next = g.random.percent(50) ? movable_successor(m, *last) : nullptr) {
    last = next;
    g.scope.trips = std::max(g.scope.trips, deepest_trips(m, *next));
  }
  g.scope.together = Together::Thread;
  g.budget = 1;
  Block made = g.random.one_of({loop, loop, loop, branch, branch, jump})(g);
  const auto around = std::ranges::find_if(made.rbegin(), made.rend(), [](const Stmt& s) {
    return !s.blocks.empty() && !s.blocks[0].empty() && !is_jump(s.blocks[0].back());
  });
  if (around == made.rend()) return false;
  const auto first = at(*site->block, site->index);
  const auto end = at(*site->block, last->index + 1);
  append(around->blocks[0], Block(std::make_move_iterator(first), std::make_move_iterator(end)));
  site->block->erase(first, end);
  m.insert(*site, std::move(made));
  return true;
}

bool unwrap_statement(Mutant& m) {
  const Site* site = m.site_where([&](const Site& s) {
    return is_movable(m, s) && (s.stmt().kind == If || s.stmt().kind == For) && !holds(s.stmt(), is_jump);
  });
  if (site == nullptr) return false;
  Stmt old = std::move(site->stmt());
  site->block->erase(at(*site->block, site->index));
  Block flat = old.kind == For ? Block{assign(old.exprs[0], old.exprs[1])} : Block{};
  for (Block& block : old.blocks) append(flat, std::move(block));
  site->block->insert(at(*site->block, site->index), flat.begin(), flat.end());
  return true;
}

bool jump_into_loop(Mutant& m) {
  const Site* site = m.site_where([&](const Site& s) { return s.open && is_free_loop(m, s); });
  if (site == nullptr) return false;
  m.enter(*site);
  Stmt& loop = site->stmt();
  // The label may not skip a statement that later ones in the body rely on.
  u32 reach = 0;
  for (const Site& inner : m.analysis.sites) {
    if (inner.block == loop.blocks.data() && inner.index == reach && (!inner.pinned || loop.kind != For)) ++reach;
  }
  const u32 label = ++m.g.labels;
  loop.blocks[0].insert(at(loop.blocks[0], m.g.random.between(0, reach)), {.kind = Label, .number = label});
  Block leave = loop.kind == For ? Block{assign(loop.exprs[0], loop.exprs[1])} : Block{};
  leave.push_back({.kind = Goto, .number = label});
  m.insert(*site, {if_then(condition(m.g), std::move(leave))});
  return true;
}

bool change_loop_bounds(Mutant& m) {
  const Site* site = m.site_where([&](const Site& s) {
    const Stmt& loop = s.stmt();
    return is_free_loop(m, s) && loop.kind == For && width(loop.exprs[0].type.scalar) >= 32 && !holds(loop, Label);
  });
  if (site == nullptr) return false;
  m.enter(*site);
  Context& g = m.g;
  Stmt& loop = site->stmt();
  const Expr i = loop.exprs[0];
  const Scalar type = i.type.scalar;
  // The counter stays below the old number of trips wherever an index may rely on that.
  const bool indexes = any_expr(loop.blocks[0], [&](const Expr& e) {
    return (e.kind == ExprKind::Index && names(e.args[1], i)) || (e.kind == ExprKind::Call && names(e, i));
  });
  const u32 old = trips_of(g.program, *site->block, site->index);
  const u32 span = indexes ? old : g.random.between(2, std::clamp(40 * old / deepest_trips(m, *site), 2U, 17U));
  const u32 stride = g.random.percent(30) ? g.random.between(2, 3) : 1;
  auto k = [&](u32 value) { return constant(type, value); };
  auto varying = [&] { return cast(type, operate("rem", {expression(g, Scalar::U32, 0), number(span)})); };
  const Expr up = operate("add", {i, k(stride)});
  switch (g.random.below(4)) {
    case 0:
      loop.exprs = {i, k(0), operate(stride == 1 ? g.random.one_of({"lt", "ne"}) : "lt", {i, k(span)}), up};
      break;
    case 1: loop.exprs = {i, k(0), operate("le", {i, varying()}), up}; break;
    case 2: loop.exprs = {i, varying(), operate("lt", {i, k(span)}), up}; break;
    default:
      loop.exprs = {i, g.random.percent(50) ? k(span - 1) : varying(),
                    operate("ge", {i, k(is_signed(type) ? 0 : stride)}), operate("sub", {i, k(stride)})};
  }
  return true;
}

bool change_unrolling(Mutant& m) {
  const Site* site = m.site_where([](const Site& s) { return s.stmt().is_loop(); });
  if (site == nullptr) return false;
  const u32 factor = m.g.random.one_of<u32>({0, 0, 0, 1, 1, 2, 3, 4, kUnrollFully});
  return std::exchange(site->stmt().number, factor) != factor;
}

}  // namespace warpsmith::mutation
