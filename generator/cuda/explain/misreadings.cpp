#include "generator/cuda/explain/misreadings.hpp"

#include "generator/cuda/explain/words.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/triggers/triggers.hpp"

namespace warpsmith {
namespace {

using Misreads = std::vector<Misread>;

u32 bits_of(const Expr& e) { return width(e.type.scalar); }
std::string_view type_of(const Expr& e) { return info(e.type.scalar).cuda; }
bool is_integer_cast(const Expr& e) { return e.kind == ExprKind::Cast && e.type.is_int() && e.args[0].type.is_int(); }
bool widens(const Expr& e) { return is_integer_cast(e) && bits_of(e) > bits_of(e.args[0]); }
bool is_pure_operation(const Expr& e) { return e.kind == ExprKind::Apply && !has_effect(e); }

bool is_one_of(const Expr& e, std::initializer_list<std::string_view> names) {
  return e.kind == ExprKind::Apply && e.type.is_int() && std::ranges::count(names, e.op->name) != 0;
}

Scalar integer_of(u32 bits, bool with_sign) {
  return static_cast<Scalar>(static_cast<u32>(Scalar::I8) + (2 * std::countr_zero(bits / 8)) + (with_sign ? 0 : 1));
}
Scalar other_sign(Scalar type) { return is_integer(type) ? integer_of(width(type), !is_signed(type)) : type; }

/// Without the casts at its top that keep the width.
const Expr* same_bits(const Expr* e) {
  while (is_integer_cast(*e) && bits_of(*e) == bits_of(e->args[0])) e = e->args.data();
  return e;
}

/// The row of this name on operands of other types; nothing if there is none.
std::optional<Expr> retyped(const Expr& e, const std::function<Scalar(Scalar)>& type_for) {
  std::vector<Scalar> params = e.op->params;
  const bool shifts = e.op->feature == Feature::Shift;
  for (size_t i = 0; i < (shifts ? 1 : params.size()); ++i) params[i] = type_for(params[i]);
  const Operation* row = params == e.op->params ? nullptr : find_operation(e.op->name, params);
  if (row == nullptr) return std::nullopt;
  Expr changed = operate(*row, e.args);
  for (size_t i = 0; i < params.size(); ++i) changed.args[i] = cast(params[i], e.args[i]);
  return changed;
}

Misreads lost_negation(const Expr& e) {
  if (is_one_of(e, {"not"})) return {{e.args[0], "a complement is lost"}};
  if (e.kind != ExprKind::Apply || !trait_of(e).starts_with("neg")) return {};
  return {{e.args[e.args[0].kind == ExprKind::Constant ? e.args.size() - 1 : 0], "a negation is lost"}};
}

Misreads moved_negation(const Expr& e) {
  Misreads found;
  for (size_t i = 0; is_pure_operation(e) && e.type.is_int() && i < e.args.size(); ++i) {
    const Expr& operand = *same_bits(&e.args[i]);
    if (!is_one_of(operand, {"neg"})) continue;
    const std::string text = "a negation is moved across " + words_for(e);
    Expr plain = e;
    plain.args[i] = cast(e.args[i].type, operand.args[0]);
    const Scalar wide = integer_of(std::max(bits_of(e), 32U), false);
    found.push_back({cast(e.type, operate("neg", {cast(wide, plain)})), text});
  }
  return found;
}

/// `__mul24` narrows each of its operands.
Misreads whole_factors(const Expr& e) {
  Misreads found;
  for (size_t i = 0; i < 2; ++i) {
    const Expr other = operate(*e.op, {e.args[1 - i], constant(e.type.scalar, 1)});
    found.push_back({cast(e.type, operate("mul", {cast(Scalar::U32, e.args[i]), cast(Scalar::U32, other)})),
                     words_for(e) + " uses more than 24 bits of an operand"});
  }
  return found;
}

Misreads dropped_narrowing(const Expr& e) {
  if (is_one_of(e, {"mul24"})) return whole_factors(e);
  if (!widens(e)) return {};
  const Expr& narrow = e.args[0];
  if (!is_integer_cast(narrow) || bits_of(narrow) >= bits_of(narrow.args[0])) return {};
  return {{cast(e.type, narrow.args[0]), words_for(narrow) + " is dropped"}};
}

Misreads other_extension(const Expr& e, bool of_signed) {
  if (!widens(e) || is_signed(e.args[0].type.scalar) != of_signed) return {};
  return {
      {cast(e.type, cast(other_sign(e.args[0].type.scalar), e.args[0])),
       fmt::format("a value of type `{}` is {}", type_of(e.args[0]), of_signed ? "zero-extended" : "sign-extended")}};
}

bool is_arithmetic(const Expr& e) { return is_one_of(e, {"add", "sub", "mul", "neg"}); }

/// The types from which the terms of a sum or product were widened.
std::set<Scalar> types_of_terms(const Expr& e) {
  const Expr& term = *same_bits(&e);
  if (widens(term)) return {term.args[0].type.scalar};
  std::set<Scalar> types;
  for (size_t i = 0; is_arithmetic(term) && i < term.args.size(); ++i) types.merge(types_of_terms(term.args[i]));
  return types;
}

/// The sum with zero for each term that was widened from this type.
Expr without_terms(Expr e, Scalar narrow) {
  if (!is_one_of(*same_bits(&e), {"add", "sub"}))
    return types_of_terms(e) == std::set{narrow} ? constant(e.type.scalar, 0) : e;
  for (Expr& term : e.args) term = without_terms(std::move(term), narrow);
  return e;
}

Misreads narrow_arithmetic(const Expr& e) {
  Misreads found;
  for (const Scalar narrow : is_arithmetic(e) ? types_of_terms(e) : std::set<Scalar>{}) {
    const std::string text = fmt::format("{} of widened values is done in {} bits", words_for(e), width(narrow));
    found.push_back({cast(e.type, cast(narrow, e)), text});
    // An optimizer sorts the terms of a sum, so the narrow ones need not stand together, nor keep their sign.
    const Expr rest = without_terms(e, narrow);
    if (rest == e || bits_of(e) < 32) continue;
    found.push_back({operate("add", {rest, cast(e.type, cast(narrow, operate("sub", {e, rest})))}), text});
    found.push_back({operate("sub", {rest, cast(e.type, cast(narrow, operate("sub", {rest, e})))}), text});
  }
  return found;
}

std::string no_wrap_text(const Expr& narrow) {
  return fmt::format("a {}-bit result is widened as if it could not wrap", bits_of(narrow));
}

Misreads no_wrap(const Expr& e) {
  if (!widens(e) || !is_one_of(*same_bits(e.args.data()), {"add", "sub", "mul", "neg", "shl"})) return {};
  const Scalar narrow = e.args[0].type.scalar;
  Expr sum = *same_bits(e.args.data());
  for (size_t i = 0; i < (sum.op->name == "shl" ? 1 : sum.args.size()); ++i) sum.args[i] = cast(narrow, sum.args[i]);
  const auto wide = retyped(sum, [&](Scalar) { return e.type.scalar; });
  return wide ? Misreads{{*wide, no_wrap_text(e.args[0])}} : Misreads{};
}

/// A signed sum that has wrapped has the other sign than the true one.
Misreads no_wrap_at_times(const Expr& e) {
  if (!widens(e) || !is_signed(e.args[0].type.scalar) || bits_of(e.args[0]) < 32) return {};
  const Expr upper_bits = constant(e.type.scalar, static_cast<i128>(~Bits{0} << bits_of(e.args[0])));
  return {{operate("xor", {e, upper_bits}), no_wrap_text(e.args[0])}};
}

Misreads wrong_carry(const Expr& e) {
  if (!is_one_of(e, {"add", "sub", "neg"}) || bits_of(e) <= 32) return {};
  Misreads found;
  for (const char* name : {"add", "sub"}) {
    found.push_back({operate(name, {e, constant(e.type.scalar, i128{1} << (bits_of(e) / 2))}),
                     fmt::format("the carry between the halves of {} is wrong", words_for(e))});
  }
  return found;
}

Misreads other_signedness(const Expr& e) {
  const auto changed = is_pure_operation(e) && e.op->passing.empty() ? retyped(e, other_sign) : std::nullopt;
  if (!changed || (changed->type != e.type && !e.type.is_int())) return {};
  return {{cast(e.type, *changed), fmt::format("{} takes its operand as {}", words_for(e),
                                               is_signed(e.op->params[0]) ? "unsigned" : "signed")}};
}

Misreads cut_short(const Expr& e) {
  Misreads found;
  for (u32 bits = 8; e.type.is_int() && e.kind != ExprKind::Constant && bits < bits_of(e); bits *= 2) {
    found.push_back(
        {cast(e.type, cast(integer_of(bits, false), e)), fmt::format("{} is cut to {} bits", words_for(e), bits)});
  }
  return found;
}

Misreads sibling(const Expr& e) {
  Misreads found;
  if (e.kind != ExprKind::Apply || e.op->family.ends_with("compare")) return found;
  for (const Operation& row : operations()) {
    if (&row == e.op || row.family != e.op->family || row.params != e.op->params || row.result != e.op->result)
      continue;
    const Expr other = operate(row, e.args);
    if (words_for(other) != words_for(e))
      found.push_back({other, fmt::format("{} is computed as {}", words_for(e), words_for(other))});
  }
  return found;
}

Misreads skipped(const Expr& e) {
  Misreads found;
  if (!is_pure_operation(e) && e.kind != ExprKind::Select) return found;
  for (const Expr& arg : e.args) {
    if (arg.type == e.type && arg.kind != ExprKind::Constant)
      found.push_back(
          {arg, words_for(e) + (e.args.size() == 1 ? " is left out" : " only passes one of its operands on")});
  }
  return found;
}

Misreads one_lane(const Expr& e) {
  if (e.kind != ExprKind::Builtin || e.id > static_cast<u32>(Builtin::ThreadX)) return {};
  return {{number(0), "all threads get the value of the first"},
          {number(kWarpSize - 1), "all threads get the value of the last lane"}};
}

}  // namespace

std::span<const Misreading> misreadings() {
  static const std::vector<Misreading> table{
      {"narrowing-dropped", dropped_narrowing},
      {"no-wrap", no_wrap},
      {"narrow-arithmetic", narrow_arithmetic},
      {"zero-extended", [](const Expr& e) { return other_extension(e, true); }},
      {"sign-extended", [](const Expr& e) { return other_extension(e, false); }},
      {"negation-moved", moved_negation},
      {"negation-lost", lost_negation},
      {.name = "signedness", .of = other_signedness, .loose = true},
      {.name = "cut-short", .of = cut_short, .loose = true, .leads = false},
      {.name = "sibling", .of = sibling, .loose = true, .leads = false},
      {.name = "skipped", .of = skipped, .loose = true, .leads = false},
      {.name = "one-lane", .of = one_lane, .loose = true, .leads = false},
      {.name = "no-wrap", .of = no_wrap_at_times, .at_times = true},
      {.name = "carry", .of = wrong_carry, .at_times = true},
  };
  return table;
}

}  // namespace warpsmith
