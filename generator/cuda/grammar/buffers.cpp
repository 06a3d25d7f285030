// The kernel's inputs and outputs. Their buffers have a column a thread, and gain rows as productions ask.
#include "generator/cuda/grammar/context.hpp"
#include "generator/cuda/grammar/values.hpp"
#include "generator/cuda/program/layout.hpp"

namespace warpsmith::grammar {
namespace {

u32 rows_buffer(Context& g, Storage storage, const Type& element) {
  const u32 threads = g.program.shape.threads();
  for (u32 id = 0; id < g.program.globals.size(); ++id) {
    const Variable& v = g.program.globals[id];
    if (v.storage == storage && v.type.base() == element && v.type.dims[1] == threads) return id;
  }
  Variable buffer{.type = element.array(0, threads), .storage = storage};
  if (storage == Storage::Input) {
    buffer.data.resize(g.program.input_sets);
    if (g.policy.has(Feature::ReadOnly) && width(element.scalar) <= 64)
      buffer.qualifier = g.random.one_of({Qualifier::Restrict, Qualifier::Ldg});
  }
  return add_global(g.program, std::move(buffer)).id;
}

Expr own_element(const Context& g, u32 buffer, Expr row) {
  return index(index(global(g.program, buffer), std::move(row)), builtin(Builtin::GlobalThread));
}

}  // namespace

Expr new_input(Context& g, Scalar type) {
  if (type == Scalar::F16 || type == Scalar::BF16) return convert(type, new_input(g, Scalar::F32));
  // Most integers come from one buffer of words. Narrow loads, which extend, have buffers of their own.
  Scalar stored = type;
  if (is_integer(type) && (width(type) >= 32 || g.random.percent(60)))
    stored = width(type) <= 32 ? Scalar::U32 : as_unsigned(type);
  const u32 id = rows_buffer(g, Storage::Input, stored);
  Variable& buffer = g.program.globals[id];
  for (auto& list : buffer.data) {
    const std::vector<Bits> row = input_values(g.random, stored, g.program.shape.threads());
    list.insert(list.end(), row.begin(), row.end());
  }
  const u32 row = buffer.type.dims[0]++;
  return convert(type, own_element(g, id, number(row)));
}

Expr new_buffer(Context& g, Storage storage, const Type& type) {
  Variable variable{.type = type, .storage = storage};
  const Layout layout = layout_of(g.program, type);
  for (u32 set = 0; set < (has_inputs(storage) ? g.program.input_sets : 1); ++set) {
    auto& list = variable.data.emplace_back();
    for (const Leaf& leaf : layout.leaves) list.push_back(initial_values(g.random, storage, leaf.scalar, 1)[0]);
  }
  return add_global(g.program, std::move(variable));
}

Expr new_parameter(Context& g, const Type& type) { return new_buffer(g, Storage::Param, type); }

Expr new_output(Context& g, const Type& type, u32 rows, const std::optional<Expr>& offset) {
  const u32 id = rows_buffer(g, Storage::Output, type);
  const u32 first = g.program.globals[id].type.dims[0];
  g.program.globals[id].type.dims[0] += rows;
  if (!offset) return own_element(g, id, number(first));
  return own_element(g, id, first == 0 ? *offset : operate("add", {constant(offset->type.scalar, first), *offset}));
}

Block write_out(Context& g, Expr value, u32 rows, const std::optional<Expr>& offset) {
  if (value.type != Scalar::Approx) {
    value = as_integer(std::move(value));
    const Scalar stored = width(value.type.scalar) <= 32 ? Scalar::U32 : as_unsigned(value.type.scalar);
    value = cast(stored, std::move(value));
  }
  Expr place = new_output(g, value.type, rows, offset);
  return {assign(std::move(place), std::move(value))};
}

}  // namespace warpsmith::grammar
