#include "generator/cuda/grammar/variants.hpp"

#include <algorithm>

#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

struct Position {
  Block* block;
  size_t index;
  Stmt& operator*() const { return (*block)[index]; }
};

/// A statement of the kernel that can be moved or copied within its block.
std::optional<Position> movable_statement(Program& program, Random& random) {
  std::vector<Position> positions;
  each_block(program.kernel().body, [&](Block& block) {
    for (size_t i = 0; i < block.size(); ++i) {
      auto pinned = [](const Stmt& s) { return s.info().fixed; };
      if (!pinned(block[i]) &&
          std::ranges::none_of(block[i].blocks, [&](const Block& b) { return any_stmt(b, pinned); })) {
        positions.push_back({&block, i});
      }
    }
  });
  if (positions.empty()) return std::nullopt;
  return random.pick(positions);
}

/// A condition with a known outcome that no compiler can work out. It may look as if it diverged.
Expr opaque_truth(Program& program, Random& random, bool outcome) {
  const u32 value = random.between(1024, 1U << 20);
  const Expr limit = add_opaque(program, Scalar::U32, value);
  if (random.percent(50)) return operate(outcome ? "lt" : "ge", {builtin(Builtin::Thread), limit});
  return operate(outcome ? "eq" : "ne", {limit, number(value)});
}

template <class Test>
Expr* kernel_expression(Program& program, Random& random, const Test& test) {
  std::vector<Expr*> found;
  each_expr(program.kernel().body, [&](Expr& e) {
    if (test(e)) found.push_back(&e);
  });
  return found.empty() ? nullptr : random.pick(found);
}

}  // namespace

void add_dead_block(Program& program, Random& random) {
  if (const auto at = movable_statement(program, random)) {
    Stmt dead = if_then(opaque_truth(program, random, false), {**at});
    at->block->insert(at->block->begin() + random.below(at->index + 1), std::move(dead));
  }
}

void add_true_guard(Program& program, Random& random) {
  if (const auto at = movable_statement(program, random)) **at = if_then(opaque_truth(program, random, true), {**at});
}

void hide_constant(Program& program, Random& random) {
  Expr* e =
      kernel_expression(program, random, [](const Expr& x) { return x.kind == ExprKind::Constant && x.type.is_int(); });
  if (e != nullptr) *e = add_opaque(program, e->type.scalar, e->value);
}

void reveal_parameter(Program& program, Random& random) {
  if (any_expr(program, [](const Expr& e) {
        return e.kind == ExprKind::Address && e.args[0].kind == ExprKind::Global && e.args[0].type.is_int();
      }))
    return;
  Expr* e = kernel_expression(program, random, [&](const Expr& x) {
    if (x.kind != ExprKind::Global || !x.type.is_int()) return false;
    const Variable& v = program.globals[x.id];
    return v.storage == Storage::Param && std::ranges::count(v.data, v.data[0]) == std::ssize(v.data);
  });
  if (e != nullptr) *e = {.type = e->type, .value = program.globals[e->id].data[0][0]};
}

void make_variant(Program& program, Random& random) {
  random.one_of({add_dead_block, add_true_guard, hide_constant, hide_constant, reveal_parameter})(program, random);
}

}  // namespace warpsmith
