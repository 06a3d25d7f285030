#include "generator/cuda/mutate/mutant.hpp"

#include <algorithm>

#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::mutation {
namespace {

/// A feature that the program lacks comes in rarely. Otherwise every line of mutants would end up with all of them,
/// and small subsets reach deeper.
Profile profile_like(const Program& program) {
  using enum Feature;
  Profile profile;
  for (const Operation& op : operations())
    profile.weight(op.feature) = is_basic(op.feature) ? kUsualWeight : (is_hardware(op.feature) ? 15 : 50);
  for (Feature rare : {Float, Int128, Transcendental, FloatCompare, Math, FastMath, Print, Assert, Shuffle, Vote,
                       BlockVote, LeaderLoop})
    profile.weight(rare) = 15;
  profile.weight(Algorithm) = 0;
  each_expr(program, [&](const Expr& e) {
    if (e.kind == ExprKind::Apply) profile.weight(e.op->feature) = 2 * kUsualWeight;
    if (width(e.type.scalar) == 128) profile.weight(Int128) = 2 * kUsualWeight;
  });
  // Its productions need the whole program to be made for a cluster.
  profile.weight(Cluster) = 0;
  return profile;
}

}  // namespace

Mutant::Mutant(const Program& parent, const Platform& target, u64 seed)
    : g(seed, profile_like(parent), target), platform(target) {
  g.program = parent;
}

void Mutant::reanalyze() { analysis = analyze(g.program); }

bool Mutant::apply(const std::function<bool(Mutant&)>& mutation) {
  reanalyze();
  return mutation(*this);
}

bool Mutant::takes_results(const Site& site, u32 id) const {
  const LocalUse& use = analysis.uses[site.function][id];
  const Type& type = g.program.functions[site.function].locals[id].type;
  return type.is_scalar() && type != Scalar::Approx && type != Scalar::Bool && !use.steers && use.ready <= site.top &&
         use.last >= site.top;
}

bool Mutant::enter(const Site& site) {
  const Function& function = g.program.functions[site.function];
  const bool may_leave = site.loop != nullptr && !needs_convergence(g.program, *site.loop);
  g.function = {.locals = function.locals};
  g.in_kernel = &function == &g.program.kernel();
  g.prologue.clear();
  g.workspace = {};
  g.vars.clear();
  g.scope = {.together = site.together ? grammar::Together::Block : grammar::Together::Thread,
             .trips = site.trips,
             .depth = site.depth,
             .may_break = may_leave,
             .may_continue = may_leave && site.loop->kind == StmtKind::For};
  g.budget = 4;
  for (u32 id = 0; id < function.locals.size(); ++id) {
    const Variable& v = function.locals[id];
    const LocalUse& use = analysis.uses[site.function][id];
    if (use.ready > site.top || v.type == Scalar::Approx) continue;
    if (v.type.is_scalar()) {
      g.vars.push_back(
          {.ref = local(function, id), .unread = g.random.percent(90), .frozen = !takes_results(site, id)});
    } else if (is_plain(g.program, v.type)) {
      g.scope.objects.push_back({.base = local(function, id),
                                 .access = use.last >= site.top ? grammar::Access::Private : grammar::Access::ReadOnly,
                                 .addressable = v.qualifier == Qualifier::None});
    }
  }
  for (const Expr& counter : site.counters) g.vars.push_back({.ref = counter, .frozen = true});
  // The productions count on the first variable for their results.
  std::ranges::stable_partition(g.vars, [](const grammar::Var& var) { return !var.frozen; });
  each_stmt(function.body, [&](const Stmt& s) {
    if (s.kind == StmtKind::Label) g.labels = std::max(g.labels, s.number);
  });
  return !g.vars.empty() && !g.vars[0].frozen;
}

const Site* Mutant::enter_open_site(const std::function<bool(const Site&)>& test) {
  const Site* site = site_where([&](const Site& s) {
    // Between the stores that set a record up or write the variables out, only some variables are of use.
    const bool between_pinned = s.pinned && s.index > 0 && &s != analysis.sites.data() && (&s - 1)->pinned;
    if (!s.open || g.random.below(s.depth + 1) != 0 || (between_pinned && !g.random.percent(10)) || (test && !test(s)))
      return false;
    for (u32 id = 0; id < analysis.uses[s.function].size(); ++id) {
      if (takes_results(s, id)) return true;
    }
    return false;
  });
  return site != nullptr && enter(*site) ? site : nullptr;
}

void Mutant::insert(const Site& site, Block block) {
  g.program.functions[site.function].locals = g.function.locals;
  Block all = std::exchange(g.prologue, {});
  grammar::append(all, std::move(block));
  site.block->insert(site.block->begin() + static_cast<std::ptrdiff_t>(site.index),
                     std::make_move_iterator(all.begin()), std::make_move_iterator(all.end()));
}

}  // namespace warpsmith::mutation
