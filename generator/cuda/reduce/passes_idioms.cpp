// The reduction pass that gives an idiom its name.
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/passes.hpp"
#include "generator/cuda/reference/reference.hpp"

namespace warpsmith::passes {
namespace {

constexpr size_t kMostIdiomOperands = 4;

/// The integers that stand more than once in an expression, each where it stands first.
std::vector<const Expr*> repeated_parts(const Expr& whole) {
  std::vector<const Expr*> seen;
  std::vector<const Expr*> repeated;
  each_expr(whole, [&](const Expr& part) {
    if (!part.type.is_int()) return;
    const auto first = std::ranges::find_if(seen, [&](const Expr* other) { return *other == part; });
    if (first == seen.end()) {
      seen.push_back(&part);
    } else if (part.kind != ExprKind::Constant && std::ranges::count(repeated, *first) == 0) {
      repeated.push_back(*first);
    }
  });
  repeated.resize(std::min(repeated.size(), kMostIdiomOperands));
  return repeated;
}

/// Whether the operation on these operands gives what each thread last had for the whole.
bool gives_the_same(const Trace& trace, const Expr& whole, const Operation& op, std::span<const Expr* const> parts) {
  const std::vector<std::optional<Bits>>& wanted = trace.at(&whole).last;
  for (size_t thread = 0; thread < wanted.size(); ++thread) {
    if (!wanted[thread]) continue;
    Operands operands{};
    for (size_t i = 0; i < parts.size(); ++i) {
      const auto seen = trace.find(parts[i]);
      const std::optional<Bits> value = seen != trace.end() ? seen->second.last.at(thread) : std::nullopt;
      if (!value) return false;
      operands[i] = convert_integer(*value, parts[i]->type.scalar, op.params[i]);
    }
    if (convert_integer(op.eval(operands), op.result, whole.type.scalar) != wanted[thread]) return false;
  }
  return true;
}

}  // namespace

Edits name_idioms(const Program& program) {
  Edits edits;
  Trace trace;
  if (!run_reference(program, &trace)) return edits;
  each_value_site(program, [&](size_t site, const Function&, const Expr& e) {
    if (!e.type.is_int() || has_effect(e) || !trace.contains(&e)) return;
    auto offer = [&](const char* name, Scalar type, const std::vector<const Expr*>& parts) {
      const Operation* op = find_operation(name, std::vector(parts.size(), type));
      if (op == nullptr || !gives_the_same(trace, e, *op, parts)) return;
      std::vector<Expr> args;
      args.reserve(parts.size());
      for (const Expr* part : parts) args.push_back(cast(type, *part));
      const Expr named = cast(e.type, operate(*op, std::move(args)));
      edits.push_back(edit_value(site, [named](Program&, Expr& at) { at = named; }));
    };
    const Scalar with_sign = width(e.type.scalar) > 32 ? Scalar::I64 : Scalar::I32;
    const std::vector<const Expr*> parts = repeated_parts(e);
    for (size_t i = 0; i < parts.size(); ++i) {
      offer("abs", with_sign, {parts[i]});
      for (size_t j = 0; j < i; ++j) {
        for (const char* name : {"min", "max"}) {
          for (const Scalar type : {with_sign, as_unsigned(with_sign)}) offer(name, type, {parts[j], parts[i]});
        }
      }
    }
  });
  return edits;
}

}  // namespace warpsmith::passes
