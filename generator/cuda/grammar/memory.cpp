// Productions on arrays, records, bytes and pointers.
#include <algorithm>

#include "generator/cuda/grammar/context.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

bool is_local_array(const Object& o) {
  return o.access == Access::Private && o.base.type.is_array() && o.base.type.base().is_scalar();
}

/// A loop over the array's first dimension. `make` gives the body.
template <class Make>
Block sweep(Context& g, const Object& array, const Make& make) {
  const u32 count = array.base.type.dims[0];
  if (g.scope.trips * count > 48) return {};
  const Nested nested(g);
  const Expr i = add_local(g.function, I32);
  g.scope.trips *= count;
  g.scope.ranged.push_back({i, count, true});
  g.scope.together = Together::Thread;
  g.scope.uniform_loop = false;
  g.scope.may_break = g.scope.may_continue = true;
  Stmt s = counted_loop(i, count, make(Object{.base = index(array.base, i)}));
  if (g.random.percent(30))
    s.exprs = {i, constant(I32, count - 1), operate("ge", {i, constant(I32, 0)}),
               operate("sub", {i, constant(I32, 1)})};
  if (g.policy.has(Feature::Unroll) && g.random.percent(50)) s.number = g.random.one_of<u32>({1, 1, 2, kUnrollFully});
  return {std::move(s)};
}

Expr library_term(Context& g) {
  // A small integer times a constant keeps the argument in the range that programs really use.
  Expr argument = convert(F64, expression(g, I16, g.random.below(2)));
  argument = operate("mul", {std::move(argument), {.type = F64, .value = to_bits(g.random.between(1, 64) / 65536.0)}});
  if (g.random.percent(25)) argument = expression(g, F64, 1);
  Expr term = operate(g.random.one_of({"sin", "cos", "exp"}), {std::move(argument)});
  return g.random.percent(50) ? operate("mul", {std::move(term), leaf(g, Approx)}) : term;
}

/// Every record inside the objects: whole variables, elements and fields.
void collect_records(Context& g, const Expr& place, std::vector<Expr>& found) {
  if (place.type.record < 0) return;
  if (place.type.is_array()) return collect_records(g, index(place, in_range(g, place.type.dims[0])), found);
  found.push_back(place);
  const Record& record = g.program.record(place.type);
  for (u32 id = 0; record.kind == RecordKind::Struct && id < record.fields.size(); ++id)
    collect_records(g, field(g.program, place, id), found);
}

std::vector<Expr> private_records(Context& g) {
  std::vector<Expr> found;
  for (const Object& object : objects_where(g, [](const Object& o) { return o.access == Access::Private; }))
    collect_records(g, object.base, found);
  return found;
}

/// Integers whose bytes the thread may access: where they start, and how many bytes there are.
struct ByteRange {
  Expr first;
  u32 count;
};

ByteRange some_bytes(Context& g) {
  std::vector<ByteRange> choices;
  auto offer = [&](const Expr& place, u32 elements) {
    if (place.type.is_int()) choices.push_back({place, elements * info(place.type.scalar).bytes});
  };
  for (const Var& var : g.vars) {
    if (!var.frozen && g.function.locals[var.ref.id].qualifier == Qualifier::None) offer(var.ref, 1);
  }
  for (const Object& o : g.scope.objects) {
    if (!o.addressable) continue;
    if (o.access == Access::Owned) offer(index(o.base, o.slot), 1);
    if (is_local_array(o) && o.base.type.dims[1] == 0) offer(index(o.base, number(0)), o.base.type.dims[0]);
  }
  return choices.empty() ? ByteRange{{}, 0} : g.random.pick(choices);
}

Expr byte_pointer(const Context& g, const ByteRange& bytes) {
  return cast(Type(U8).pointer_to(), address(g.program, bytes.first));
}

}  // namespace

Block object_store(Context& g) {
  const auto objects = objects_where(g, [](const Object& o) { return is_writable(o) && is_exact(o); });
  if (objects.empty()) return {};
  return {update(g, place_in(g, g.random.pick(objects)))};
}

Block array_loop(Context& g) {
  const auto arrays = objects_where(g, [](const Object& o) { return is_local_array(o) && is_exact(o); });
  if (arrays.empty()) return {};
  const Object& array = g.random.pick(arrays);
  return sweep(g, array, [&](const Object& element) {
    // Reading a neighbour carries values from one trip to another through the array.
    g.scope.recent.push_back(place_in(g, array));
    const Expr place = place_in(g, element);
    Expr value = expression(g, place.type.scalar);
    if (g.random.percent(60)) value = combine(g, std::move(value), place_in(g, array));
    Block body{assign(place, combine(g, place, std::move(value)))};
    --g.budget;
    if (g.random.percent(50)) append(body, statements(g, 2));
    return body;
  });
}

Block approximate_loop(Context& g) {
  const auto arrays = objects_where(g, [](const Object& o) { return !is_exact(o); });
  if (arrays.empty()) return {};
  const Object& array = g.random.pick(arrays);
  return sweep(g, array, [&](const Object& element) {
    Block body;
    for (u32 n = g.random.one_of<u32>({1, 1, 2, 3}); n > 0; --n) {
      const Expr place = body.empty() || g.random.percent(50) ? element.base : place_in(g, array);
      body.push_back(assign(place, combine(g, place, library_term(g))));
      // Each call of the math library compiles to as much as several statements.
      g.budget -= 3;
    }
    return body;
  });
}

Block record_copy(Context& g) {
  const std::vector<Expr> records = private_records(g);
  if (records.empty() || g.scope.jumped_into) return {};
  const Expr& to = g.random.pick(records);
  std::vector<Expr> sources;
  std::ranges::copy_if(records, std::back_inserter(sources),
                       [&](const Expr& e) { return e.type == to.type && e != to; });
  const Expr from = sources.empty() ? to : g.random.pick(sources);
  // Through a temporary, changed on the way or swapped, so that no value is lost.
  const Expr spare = add_local(g.function, to.type);
  Block made{assign(spare, to)};
  made.push_back(update(g, place_in(g, {.base = spare})));
  if (from != to) made.push_back(assign(to, from));
  made.push_back(assign(from, spare));
  return made;
}

/// Makes another member active in a copy of a union, copies that again, and reads it back.
Block union_excursion(Context& g) {
  std::vector<Expr> unions = private_records(g);
  std::erase_if(unions, [&](const Expr& e) { return g.program.record(e.type).kind != RecordKind::Union; });
  if (unions.empty() || g.scope.jumped_into) return {};
  const Expr& home = g.random.pick(unions);
  const u32 member = g.random.between(1, static_cast<u32>(g.program.record(home.type).fields.size() - 1));
  const Expr first = add_local(g.function, home.type);
  const Expr second = add_local(g.function, home.type);
  Block made{assign(first, home)};
  for (const Expr& one : leaves_of(g, field(g.program, first, member)))
    made.push_back(assign(one, expression(g, one.type.scalar, g.random.below(2))));
  made.push_back(assign(second, first));
  for (const Expr& one : leaves_of(g, field(g.program, second, member))) {
    const Expr target = assignable_var(g).ref;
    made.push_back(assign(target, combine(g, target, one)));
  }
  return made;
}

Block byte_access(Context& g) {
  const ByteRange to = some_bytes(g);
  const ByteRange from = some_bytes(g);
  if (to.count == 0) return {};
  if (root_of(to.first) != root_of(from.first) && g.random.percent(45)) {
    const u32 count = g.random.between(1, std::min(to.count, from.count));
    auto start = [&](const ByteRange& bytes) {
      const Expr pointer = byte_pointer(g, bytes);
      return g.random.percent(40) ? pointer : address(g.program, index(pointer, in_range(g, bytes.count - count + 1)));
    };
    return {{.kind = StmtKind::Copy, .number = count, .exprs = {start(to), start(from)}}};
  }
  const Expr byte = index(byte_pointer(g, to), in_range(g, to.count));
  if (g.random.percent(60)) return {update(g, byte)};
  // A word's own pointer, made again from its bytes.
  const Expr whole = index(cast(to.first.type.pointer_to(), byte_pointer(g, to)), number(0));
  const Expr target = g.random.percent(30) ? whole : assignable_var(g).ref;
  return {assign(target, combine(g, target, byte))};
}

Block retarget_pointer(Context& g) {
  const auto pointers = objects_where(
      g, [](const Object& o) { return o.base.type.pointer && o.extent == 1 && o.access == Access::Private; });
  if (pointers.empty()) return {};
  Expr pointer = g.random.pick(pointers).base;
  if (pointer.type.is_array()) pointer = index(pointer, in_range(g, pointer.type.dims[0]));
  auto target = pointer_to_own(g, pointer.type.scalar);
  const auto other = pointer_to_own(g, pointer.type.scalar);
  if (!target || !other) return {};
  if (g.random.percent(40)) target = select(condition(g), *target, *other);
  return {assign(pointer, *target), update(g, index(pointer, number(0)))};
}

}  // namespace warpsmith::grammar
