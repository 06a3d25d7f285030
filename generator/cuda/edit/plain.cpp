#include "generator/cuda/edit/plain.hpp"

#include "generator/cuda/program/build.hpp"

namespace warpsmith {
namespace {

Expr element_behind(const Expr& pointer, u32 offset) {
  if (pointer.kind != ExprKind::Address || pointer.args[0].kind != ExprKind::Index)
    return index(pointer, number(offset));
  Expr place = pointer.args[0];
  Expr& position = place.args[1];
  if (position.kind == ExprKind::Constant) {
    position.value += offset;
  } else if (offset != 0) {
    position = operate("add", {cast(Scalar::U32, position), number(offset)});
  }
  return place;
}

}  // namespace

const Operation* plain_row(const Operation& op) {
  return op.plain.empty() ? nullptr : find_operation(op.plain, op.params);
}

bool make_plain(Expr& call) {
  const Operation* plain = call.op != nullptr ? plain_row(*call.op) : nullptr;
  if (plain == nullptr) return false;
  call.op = plain;
  call.type = plain->result;
  return true;
}

std::optional<Block> as_plain_stores(const Stmt& stmt) {
  const Expr& call = stmt.exprs.back();
  if (call.op == nullptr || call.op->passing.empty()) return std::nullopt;
  const Operation& op = *call.op;
  const bool bulk = op.sync == Sync::BulkStore && call.args[2].kind == ExprKind::Constant && call.args[2].value <= 32;
  if (op.effect == Effect::Sync && op.sync != Sync::Copy && !bulk) return std::nullopt;
  const u32 bytes = bulk ? static_cast<u32>(call.args[2].value) : op.amount;
  auto count = [&](size_t i) { return op.effect == Effect::Sync ? bytes / 4 : op.passing[i].slots; };
  Block stores;
  for (size_t to = 0; to < op.passing.size(); ++to) {
    if (!op.passing[to].is_array() || op.passing[to].is_const()) continue;
    const Expr* source = nullptr;
    for (size_t from = 0; from < op.passing.size(); ++from) {
      if (op.passing[from].is_const() && op.params[from] == op.params[to] && count(from) >= count(to) &&
          !op.passing[from].spread)
        source = &call.args[from];
    }
    for (u32 i = 0; i < count(to); ++i) {
      stores.push_back(
          assign(element_behind(call.args[to], i),
                 source != nullptr ? element_behind(*source, i) : convert(op.params[to], builtin(Builtin::Thread))));
    }
  }
  if (stmt.kind == StmtKind::Assign)
    stores.push_back(assign(stmt.exprs[0], convert(op.result, builtin(Builtin::Thread))));
  return stores;
}

}  // namespace warpsmith
