// Calls of operations that read or write arrays. The row says all that is needed for one.
#include "generator/grammar/context.hpp"
#include "generator/program/build.hpp"

namespace warpsmith::grammar {

Block array_operation(Context& g) {
  const Operation& op = g.policy.on_arrays().pick(g.random);
  const bool whole_warps = g.scope.together != Together::Thread && g.program.shape.block_threads() % kWarpSize == 0;
  if (g.scope.jumped_into || (op.effect == Effect::Warp && !whole_warps)) return {};
  Block made;
  std::vector<Expr> args;
  std::vector<Expr> results;
  for (size_t i = 0; i < op.params.size(); ++i) {
    const Passing passing = passing_of(op, i);
    if (!passing.is_array()) {
      args.push_back(op.effect == Effect::Warp && i == 0 ? number(~0U) : expression(g, op.params[i], 1));
      continue;
    }
    const Expr array = add_local(g.function, Type(op.params[i]).array(passing.slots));
    args.push_back(address(g.program, index(array, number(0))));
    for (u32 element = 0; element < passing.slots; ++element) {
      if (passing.mode == Passing::Mode::Read) {
        made.push_back(assign(index(array, number(element)), expression(g, op.params[i], 1)));
      } else {
        results.push_back(index(array, number(element)));
      }
    }
  }
  append(made, keep_result(g, operate(op, std::move(args))));
  for (Expr& result : results) {
    Var& var = assignable_var(g);
    var.unread = true;
    made.push_back(assign(var.ref, combine(g, var.ref, std::move(result))));
  }
  return made;
}

}  // namespace warpsmith::grammar
