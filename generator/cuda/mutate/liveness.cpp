#include "generator/cuda/mutate/liveness.hpp"

#include <algorithm>

#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reference/reference.hpp"

namespace warpsmith {

std::optional<bool> change_shows(const Program& program, Random& random) {
  Program changed = program;
  Trace trace;
  const ReferenceResult before = run_reference(changed, &trace);
  std::vector<Expr*> executed;
  each_expr(changed, [&](Expr& e) {
    if (e.kind == ExprKind::Apply && e.op->effect == Effect::Pure && trace.contains(&e)) executed.push_back(&e);
  });
  if (!before || executed.empty()) return std::nullopt;
  Expr& chosen = *random.pick(executed);
  std::vector<const Operation*> others;
  for (const Operation& op : operations()) {
    if (op.effect == Effect::Pure && op.params == chosen.op->params && op.result == chosen.op->result &&
        &op != chosen.op)
      others.push_back(&op);
  }
  if (others.empty()) return std::nullopt;
  chosen.op = random.pick(others);
  chosen.guarded = false;
  const ReferenceResult after = guard_and_run(changed);
  if (!after) return std::nullopt;
  return !std::ranges::equal(before.outputs, after.outputs, {}, &ExpectedOutput::buffers, &ExpectedOutput::buffers);
}

}  // namespace warpsmith
