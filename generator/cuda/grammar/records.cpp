// Productions on records that do not lie in a local: in shared memory, and in initialized tables.
#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {
namespace {

/// Makes another member of the union active, reads it back, and restores the first.
Block switch_member(Context& g, const Expr& home) {
  const u32 member = g.random.between(1, static_cast<u32>(g.program.record(home.type).fields.size() - 1));
  const Expr saved = add_local(g.function, home.type);
  const std::vector<Expr> leaves = leaves_of(g, field(g.program, home, member));
  const std::vector<Expr> before = leaves_of(g, saved);
  Block made{assign(saved, home)};
  // No expression may read the union meanwhile, so its new values come from the copy.
  for (const Expr& one : leaves) made.push_back(assign(one, convert(one.type.scalar, g.random.pick(before))));
  if (g.scope.together == Together::Block && g.random.percent(40)) made.push_back(barrier());
  for (const Expr& one : leaves) made.push_back(absorb(g, one));
  made.push_back(assign(home, saved));
  return made;
}

/// Each scalar takes in the next one, so a store that comes too early shows.
Block mix_fields(Context& g, const Expr& home) {
  const std::vector<Expr> leaves = leaves_of(g, home);
  const Expr old = add_local(g.function, home.type);
  const std::vector<Expr> before = leaves_of(g, old);
  const bool by_copy = g.random.percent(60);
  Block made = by_copy ? Block{assign(old, home)} : Block{};
  for (size_t i = 0; i < std::min<size_t>(leaves.size(), 4); ++i) {
    const Expr& next = (by_copy ? before : leaves)[(i + 1) % leaves.size()];
    made.push_back(assign(leaves[i], by_copy ? convert(leaves[i].type.scalar, next) : combine(g, leaves[i], next)));
  }
  return made;
}

}  // namespace

Block change_shared_record(Context& g) {
  const auto arrays =
      objects_where(g, [](const Object& o) { return o.access == Access::Owned && o.base.type.record >= 0; });
  if (arrays.empty() || g.scope.jumped_into) return {};
  const Object& array = g.random.pick(arrays);
  const Expr home = index(array.base, array.slot);
  const bool is_union = g.program.record(home.type).kind == RecordKind::Union;
  const size_t choice = g.random.weighted({is_union ? 5U : 0U, 3, 3, g.scope.together == Together::Block ? 3U : 0U});
  if (choice < 2) return choice == 0 ? switch_member(g, home) : mix_fields(g, home);

  // Through a copy, of the thread's own record or of another's.
  const Expr copy = add_local(g.function, home.type);
  Block made{assign(copy, choice == 2 ? home : index(array.base, permuted_thread(g)))};
  if (choice != 2) made = {barrier(), made[0], barrier()};
  made.push_back(update(g, place_in(g, {.base = copy})));
  made.push_back(assign(home, copy));
  return made;
}

Block copy_from_table(Context& g) {
  const auto tables = objects_where(g, [&](const Object& o) {
    return o.base.kind == ExprKind::Global && o.base.type.record >= 0 &&
           g.program.globals[o.base.id].storage == Storage::Constant;
  });
  if (tables.empty() || g.scope.jumped_into) return {};
  const Expr& table = g.random.pick(tables).base;
  const Expr copy = add_local(g.function, table.type.base());
  Block made{assign(copy, table.type.is_array() ? index(table, in_range(g, table.type.dims[0])) : table)};
  if (g.random.percent(50)) made.push_back(update(g, place_in(g, {.base = copy})));
  for (u32 n = 0; n < 3; ++n) made.push_back(absorb(g, place_in(g, {.base = copy})));
  return made;
}

}  // namespace warpsmith::grammar
