#include "generator/cuda/reduce/change.hpp"

#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

u64 mixed(u64 hash, u64 value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

/// Without the numbers of variables, which change whenever one goes.
u64 outline(const Expr& e, int depth) {
  u64 hash = mixed(mixed(static_cast<u64>(e.kind) + 1, static_cast<u64>(e.type.scalar)), e.guarded ? 1 : 0);
  hash = mixed(hash, e.op != nullptr ? static_cast<u64>(e.op - operations().data()) : static_cast<u64>(e.value));
  for (size_t i = 0; depth > 0 && i < e.args.size(); ++i) hash = mixed(hash, outline(e.args[i], depth - 1));
  return hash;
}

}  // namespace

u64 sum_of_nodes(const Program& program) {
  u64 sum = 0;
  each_expr(program, [&](const Expr& e) { sum += outline(e, 1); });
  each_stmt(program, [&](const Stmt& s) {
    u64 hash = mixed(~static_cast<u64>(s.kind), s.number);
    for (const Expr& e : s.exprs) hash = mixed(hash, outline(e, 1));
    sum += hash;
  });
  return sum;
}

}  // namespace warpsmith
