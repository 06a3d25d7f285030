// Reduction passes on the launch shape and the inputs.
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/passes.hpp"

namespace warpsmith::passes {
namespace {

void keep_input_set(Program& program, u32 set) {
  for (Variable& v : program.globals) {
    if (has_inputs(v.storage)) v.data = {std::vector(v.data[set])};
  }
  program.input_sets = 1;
}

/// Keeps `length` elements of the innermost dimension, from `first` on.
void crop(Variable& v, u32 first, u32 length) {
  u32& columns = v.type.dims[v.type.dims[1] != 0 ? 1 : 0];
  for (auto& list : v.data) {
    const size_t scalars = list.size() / v.type.count();
    size_t at = 0;
    std::erase_if(list, [&](Bits) { return (at++ / scalars % columns) - first >= length; });
  }
  columns = length;
}

/// Launches `shape`, whose threads get the inputs of the old threads from `first` on.
void reshape(Program& program, const Shape& shape, u32 first) {
  const Shape old = std::exchange(program.shape, shape);
  for (Variable& v : program.globals) {
    const u32 columns = v.type.dims[v.type.dims[1] != 0 ? 1 : 0];
    if (columns == old.threads()) {
      crop(v, first, shape.threads());
    } else if (columns == old.block_threads() && first % columns + shape.block_threads() <= columns) {
      crop(v, first % columns, shape.block_threads());
    }
  }
  if (shape.block_threads() == old.block_threads()) return;
  // Indices of other threads are taken modulo the block's size.
  each_expr(program, [&](Expr& e) {
    if (e.kind != ExprKind::Apply || e.op->name != "rem" || e.args[1].kind != ExprKind::Constant) return;
    if (e.args[1].value == old.block_threads()) e.args[1].value = shape.block_threads();
  });
}

}  // namespace

Edits shrink_launch(const Program& program) {
  Edits edits;
  auto add = [&](std::function<void(Program&)> apply) { edits.push_back({kWholeProgram, std::move(apply)}); };
  for (u32 set = 0; program.input_sets > 1 && set < program.input_sets; ++set)
    add([set](Program& p) { keep_input_set(p, set); });
  const Shape& old = program.shape;
  std::vector<Shape> shapes{{},
                            {.grid = 1, .block = old.block},
                            {.grid = 1, .block = {2 * kWarpSize, 1, 1}},
                            {.grid = old.grid, .block = {old.block_threads(), 1, 1}}};
  shapes.erase(std::unique(shapes.begin(), shapes.end()), shapes.end());
  for (const Shape& shape : shapes) {
    if (shape == old || shape.block_threads() > old.block_threads()) continue;
    for (u32 next = 0; next < old.threads(); next += shape.threads()) {
      const u32 first = std::min(next, old.threads() - shape.threads());
      add([shape, first](Program& p) { reshape(p, shape, first); });
    }
  }
  if (program.launch_bounds[0] != 0) add([](Program& p) { p.launch_bounds = {}; });
  return edits;
}

Edits simplify_inputs(const Program& program) {
  Edits edits;
  size_t site = 0;
  for (size_t id = 0; id < program.globals.size(); ++id) {
    const Variable& v = program.globals[id];
    if (v.data.size() != 1) continue;
    const size_t rows = v.type.dims[1] != 0 ? v.type.dims[0] : 1;
    const size_t length = v.data[0].size() / rows;
    for (size_t row = 0; row < rows; ++row, ++site) {
      for (Bits (*simpler)(Bits, size_t) : std::initializer_list<Bits (*)(Bits, size_t)>{
               [](Bits, size_t) -> Bits { return 0; }, [](Bits, size_t) -> Bits { return 1; },
               [](Bits, size_t i) -> Bits { return i; }, [](Bits value, size_t) { return value & 0xff; }}) {
        edits.push_back({site, [=](Program& p) {
                           const auto values = std::span(p.globals[id].data[0]).subspan(row * length, length);
                           for (size_t i = 0; i < length; ++i) values[i] = simpler(values[i], i);
                         }});
      }
    }
  }
  return edits;
}

}  // namespace warpsmith::passes
