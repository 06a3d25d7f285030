// Declares a function's variables and objects, sets them in its prologue, and writes the kernel's out at the end.
#include <algorithm>

#include "generator/cuda/grammar/context.hpp"
#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::grammar {
namespace {

using enum Scalar;

Scalar field_type(Context& g) {
  const Scalar type = g.policy.any_type(g.random);
  // Mixed widths make padding, also in a program that has no narrow variables.
  return type == F16 || type == BF16 || g.random.percent(25) ? g.random.one_of({I8, U8, I16, U16}) : type;
}

Type add_record(Context& g, Record record) {
  g.program.records.push_back(std::move(record));
  return Type::of_record(g.program.records.size() - 1);
}

Record random_struct(Context& g, bool bit_fields) {
  Record record;
  for (u32 n = g.random.between(2, 4); n > 0; --n) {
    Field f{.type = field_type(g)};
    if (bit_fields && g.random.percent(70)) {
      f.type = g.policy.integer_type(g.random, 64);
      f.bits = g.random.between(1, width(f.type.scalar));
    } else if (g.random.percent(20)) {
      f.type = f.type.array(g.random.between(2, 3));
    }
    record.fields.push_back(f);
  }
  return record;
}

Qualifier maybe_volatile(Context& g) {
  return g.random.percent(12 * g.policy[Feature::Volatile]) ? Qualifier::Volatile : Qualifier::None;
}

/// Runs `body` on each element of an array of scalars, in loops. It gets the element and its flat position.
template <class Body>
Block for_elements(Context& g, const Expr& array, const Body& body) {
  const Nested nested(g);
  const auto [rows, columns] = array.type.dims;
  const Expr i = add_local(g.function, I32);
  g.scope.ranged.push_back({i, rows});
  if (columns == 0) return {counted_loop(i, rows, body(index(array, i), i))};
  const Expr j = add_local(g.function, I32);
  g.scope.ranged.push_back({j, columns});
  const Expr flat = operate("add", {operate("mul", {i, constant(I32, columns)}), j});
  return {counted_loop(i, rows, {counted_loop(j, columns, body(index(index(array, i), j), flat))})};
}

/// An element a thread, in shared or global memory.
void declare_owned(Context& g, Storage storage, Scalar type, bool exchanged) {
  const Shape& shape = g.program.shape;
  const u32 threads = shape.block_threads();
  const Expr variable = storage == Storage::Global
                            ? new_buffer(g, storage, Type(type).array(shape.grid, threads))
                            : add_global(g.program, {.type = Type(type).array(threads), .storage = storage});
  const Qualifier qualifier = g.program.globals[variable.id].qualifier =
      exchanged ? maybe_volatile(g) : Qualifier::None;
  const Expr base = storage == Storage::Global ? index(variable, builtin(Builtin::Block)) : variable;
  if (storage != Storage::Global)
    g.prologue.push_back(assign(index(base, thread()), expression(g, type, g.random.below(2))));
  g.scope.objects.push_back({.base = base,
                             .access = Access::Owned,
                             .extent = threads,
                             .slot = thread(),
                             .addressable = qualifier == Qualifier::None,
                             .exchanged = exchanged});
}

/// One of the first `records` that passes the test and has up to 64 bytes, or else a new struct of a few numbers.
Type small_record(Context& g, size_t records, bool (*test)(const Program&, const Type&)) {
  std::vector<Type> found;
  for (size_t id = 0; id < records; ++id) {
    const Type type = Type::of_record(id);
    if (!has_pointer_field(g.program, type) && test(g.program, type) && layout_of(g.program, type).size <= 64)
      found.push_back(type);
  }
  if (!found.empty() && g.random.percent(80)) return g.random.pick(found);
  Record record;
  for (u32 n = g.random.between(2, 4); n > 0; --n) record.fields.push_back({field_type(g)});
  return add_record(g, std::move(record));
}

void declare_shared_records(Context& g, size_t records) {
  const Type type = small_record(g, records, [](const Program& p, const Type& t) { return !has_bit_field(p, t); });
  const u32 threads = g.program.shape.block_threads();
  const Expr array = add_global(g.program, {.type = type.array(threads), .storage = Storage::Shared});
  for (const Expr& one : leaves_of(g, index(array, thread())))
    g.prologue.push_back(assign(one, leaf(g, one.type.scalar)));
  g.scope.objects.push_back({.base = array,
                             .access = Access::Owned,
                             .extent = threads,
                             .slot = thread(),
                             .addressable = is_plain(g.program, type),
                             .exchanged = true});
}

void declare_device_data(Context& g, size_t records) {
  const Type type = small_record(g, records, is_plain);
  const Expr table = new_buffer(g, Storage::Constant, type.array(g.random.one_of<u32>({0, 2, 3, 4})));
  g.program.globals[table.id].qualifier = g.random.one_of(
      {Qualifier::Device, Qualifier::Device, Qualifier::DeviceConst, Qualifier::DeviceConst, Qualifier::None});
  g.scope.objects.push_back({.base = table, .access = Access::ReadOnly});
}

void declare_pointers(Context& g) {
  const Scalar type = g.policy.integer_type(g.random, 64);
  declare_array(g, Type(type).array(g.random.between(2, 4)), false);
  for (Storage storage : {Storage::Shared, Storage::Global}) {
    if (g.random.percent(65)) declare_owned(g, storage, type, false);
  }
  const Type pointer = Type(type).pointer_to();
  const Expr pointers = add_local(g.function, g.random.percent(70) ? pointer.array(g.random.between(2, 4)) : pointer);
  for (const Expr& one : leaves_of(g, pointers)) {
    if (auto target = pointer_to_own(g, type)) g.prologue.push_back(assign(one, std::move(*target)));
  }
  g.scope.objects.push_back({.base = pointers});
}

void declare_parameters(Context& g) {
  for (u32 n = g.random.below(3); n > 0; --n) new_parameter(g, g.policy.integer_type(g.random, 64));
  if (g.policy.has(Feature::ByValue)) {
    Record record = random_struct(g, false);
    // Past 128 bytes, compilers pass and copy a parameter in another way.
    if (g.random.percent(50)) {
      const Field large{.type = Type(U32).array(g.random.between(30, 70))};
      record.fields.insert(record.fields.begin() + g.random.below(record.fields.size()), large);
    }
    g.scope.objects.push_back({.base = new_parameter(g, add_record(g, std::move(record))), .access = Access::ReadOnly});
  }
  if (g.policy.has(Feature::Constant)) {
    const Type element = g.policy.integer_type(g.random, 64);
    g.scope.objects.push_back(
        {.base = new_buffer(g, Storage::Constant, element.array(g.random.between(2, 16))), .access = Access::ReadOnly});
  }
  if (g.policy.has(Feature::ReadOnly)) {
    const Type element = g.policy.integer_type(g.random, 64);
    const Expr table = new_buffer(g, Storage::Input, element.array(g.random.between(4, 40)));
    g.program.globals[table.id].qualifier = g.random.one_of({Qualifier::Restrict, Qualifier::Ldg});
    g.scope.objects.push_back({.base = table, .access = Access::ReadOnly});
  }
}

/// ptxas keeps what all threads share in registers of another kind, with instructions of their own. It also folds the
/// constants that inline PTX hides from the front end.
Expr first_value(Context& g, Scalar type) {
  if (g.policy.has(Feature::Uniform) && g.random.percent(85)) {
    const bool fits = is_integer(type) && width(type) <= 64;
    return fits && g.random.percent(80) ? new_parameter(g, type) : random_constant(g, type);
  }
  return g.vars.size() > 2 && g.random.percent(12) ? uniform_expression(g, type, 1) : new_input(g, type);
}

Block write_leaves_out(Context& g, const Expr& place) {
  Block stores;
  for (const Expr& one : leaves_of(g, place)) append(stores, write_out(g, one));
  return stores;
}

Block write_object_out(Context& g, const Object& object) {
  const Type& type = object.base.type;
  if (type.pointer || !is_writable(object)) return {};
  if (object.access == Access::Owned) {
    if (!is_shared(g.program.globals[root_of(object.base).id].storage)) return {};
    return write_leaves_out(g, index(object.base, object.slot));
  }
  if (type.record < 0) {
    return for_elements(g, object.base, [&](const Expr& element, const Expr& flat) {
      return write_out(g, element, type.count(), flat);
    });
  }
  const Record& record = g.program.record(type);
  if (type.is_record() && record.kind == RecordKind::Vector && record.fields[0].type.is_int())
    return {assign(new_output(g, type), object.base)};
  return write_leaves_out(g, object.base);
}

}  // namespace

void declare_records(Context& g) {
  const Policy& p = g.policy;
  std::optional<Type> inner;
  if (p.has(Feature::Vector)) {
    Scalar element = field_type(g);
    if (width(element) == 128) element = U32;
    inner = add_record(
        g, {RecordKind::Vector, std::vector(width(element) == 64 ? 2 : g.random.between(2, 4), Field{element})});
  }
  if (p.has(Feature::Union)) {
    Record record = random_struct(g, false);
    record.kind = RecordKind::Union;
    if (g.random.percent(50)) {
      const Type member = add_record(g, random_struct(g, false));
      record.fields[g.random.below(2)] = {member};
    }
    inner = add_record(g, std::move(record));
  }
  if (p.has(Feature::Struct) || (p.has(Feature::BitField) && g.random.percent(50))) {
    Record record = random_struct(g, p.has(Feature::BitField));
    if (inner && g.random.percent(50)) record.fields.back() = {*inner};
    add_record(g, std::move(record));
  }
}

Type declare_view_type(Context& g) {
  Record record;
  for (u32 n = g.random.below(3); n > 0; --n) record.fields.push_back({field_type(g)});
  const Field pointer{Type(g.policy.integer_type(g.random, 64)).pointer_to()};
  for (u32 n = g.random.between(1, 2); n > 0; --n)
    record.fields.insert(record.fields.begin() + g.random.below(record.fields.size() + 1), pointer);
  return add_record(g, std::move(record));
}

void declare_view(Context& g, const Type& type) {
  const Expr view = g.views.emplace_back(add_local(g.function, type));
  for (const Expr& one : leaves_of(g, view)) {
    const Scalar scalar = one.type.scalar;
    if (one.type.pointer && g.random.percent(40))
      declare_owned(g, g.random.one_of({Storage::Shared, Storage::Global}), scalar, false);
    if (one.type.pointer && !pointer_to_own(g, scalar))
      declare_array(g, Type(scalar).array(g.random.between(2, 4)), false);
    Expr value = one.type.pointer ? pointer_to_own(g, scalar).value() : leaf(g, scalar);
    g.prologue.push_back(assign(one, std::move(value)));
  }
}

Expr declare_var(Context& g, Scalar type, Expr initial) {
  const Expr ref = add_local(g.function, type);
  g.function.locals.back().qualifier = maybe_volatile(g);
  g.prologue.push_back(assign(ref, std::move(initial)));
  g.vars.push_back({ref});
  return ref;
}

Expr declare_array(Context& g, const Type& type, bool may_be_volatile) {
  const Expr array = add_local(g.function, type);
  const Qualifier qualifier = g.function.locals.back().qualifier =
      may_be_volatile ? maybe_volatile(g) : Qualifier::None;
  append(g.prologue, for_elements(g, array, [&](const Expr& element, const Expr& flat) {
           Expr base = expression(g, type.scalar, g.random.below(2));
           return Block{assign(element, combine(g, std::move(base), flat))};
         }));
  g.scope.objects.push_back({.base = array, .addressable = qualifier == Qualifier::None});
  return array;
}

Expr declare_record(Context& g, const Type& type) {
  const Expr record = add_local(g.function, type);
  if (g.in_kernel && type.is_record() && is_plain(g.program, type) && g.random.percent(60)) {
    const Expr buffer = new_buffer(g, Storage::Input, type.array(g.program.shape.threads()));
    g.prologue.push_back(assign(record, index(buffer, builtin(Builtin::GlobalThread))));
  } else {
    for (const Expr& one : leaves_of(g, record)) g.prologue.push_back(assign(one, leaf(g, one.type.scalar)));
  }
  g.scope.objects.push_back({.base = record});
  return record;
}

void declare_kernel_memory(Context& g) {
  const Policy& p = g.policy;
  const size_t records = g.program.records.size();
  declare_parameters(g);
  u32 variables = g.random.between(2, 5);
  if (p.has(Feature::Pressure)) variables += g.random.between(12, 30);
  // More of them, since few stay uniform for long.
  if (p.has(Feature::Uniform)) variables += 3;
  for (; variables > 0; --variables) {
    const Scalar type = g.vars.empty() ? U32 : p.any_type(g.random);
    declare_var(g, type, first_value(g, type));
  }
  if (p.has(Feature::Heap)) declare_array(g, Type(p.any_type(g.random)).array(g.random.between(2, 8)), false);
  for (u32 n = p.has(Feature::Array) ? g.random.between(1, 2) : 0; n > 0; --n) {
    const Type element = p.any_type(g.random);
    const u32 columns = g.random.percent(25) ? g.random.between(2, 4) : 0;
    declare_array(
        g, element.array(columns != 0 ? g.random.between(2, 3) : g.random.one_of<u32>({2, 3, 4, 4, 5, 6, 8, 8, 13}),
                         columns));
  }
  if (p.has(Feature::Transcendental)) declare_array(g, Type(Approx).array(g.random.between(2, 5)));
  for (size_t id = 0; id < records; ++id) {
    const Type type = Type::of_record(id);
    const size_t size = leaves_of(g, {.kind = ExprKind::Local, .type = type}).size();
    if (has_pointer_field(g.program, type) || (id + 1 != records && g.random.percent(50))) continue;
    declare_record(g, type);
    if (size <= 5 && g.random.percent(60)) declare_record(g, size <= 3 && g.random.percent(40) ? type.array(2) : type);
  }
  if (p.has(Feature::DeviceData)) declare_device_data(g, records);
  if (p.has(Feature::SharedRecord)) declare_shared_records(g, records);
  if (p.has(Feature::Pointer)) declare_pointers(g);
  if (p.has(Feature::Barrier) || p.has(Feature::SyncWarp) || p.has(Feature::Scan)) {
    declare_owned(g, p.has(Feature::DynamicShared) ? Storage::DynamicShared : Storage::Shared, g.exchanged_type, true);
    if (g.random.percent(35)) {
      const Storage storage = g.random.one_of({Storage::Shared, Storage::Global});
      declare_owned(g, storage, p.integer_type(g.random), true);
    }
  }
  if ((p.has(Feature::Atomic) || p.has(Feature::ScopedAtomic)) && g.random.percent(70)) {
    const Storage storage = g.random.one_of({Storage::Shared, Storage::Global});
    declare_owned(g, storage, p.has(U64) ? g.random.one_of({I32, U32, I64, U64, U64}) : g.random.one_of({I32, U32}),
                  false);
  }
}

Block write_everything_out(Context& g) {
  Block stores;
  for (const Var& var : g.vars) append(stores, write_out(g, var.ref));
  for (const Object& object : std::vector(g.scope.objects)) append(stores, write_object_out(g, object));
  if (std::ranges::any_of(g.counters, &Counter::shared)) stores.push_back(barrier());
  for (const Counter& counter : g.counters) {
    if (!counter.shared) continue;
    const Expr position = operate("rem", {thread(), number(counter.cells.type.dims[0])});
    append(stores, write_out(g, index(counter.cells, position)));
    if (counter.ledger) append(stores, write_out(g, index(*counter.ledger, position)));
  }
  return stores;
}

}  // namespace warpsmith::grammar
