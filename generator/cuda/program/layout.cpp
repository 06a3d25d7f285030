#include "generator/cuda/program/layout.hpp"

#include <algorithm>

#include "generator/core/printed.hpp"
#include "generator/cuda/program/spelling.hpp"

namespace warpsmith {
namespace {

u32 align_up(u32 offset, u32 alignment) { return (offset + alignment - 1) / alignment * alignment; }

void append(Layout& whole, const Layout& part) {
  const u32 start = align_up(whole.size, part.alignment);
  for (const Leaf& leaf : part.leaves) whole.leaves.push_back({leaf.scalar, start + leaf.offset});
  whole.size = start + part.size;
  whole.alignment = std::max(whole.alignment, part.alignment);
}

bool needs_stack(const Program& program) {
  for (u32 id = 0; id < program.functions.size(); ++id) {
    const Function& function = program.functions[id];
    auto is_recursion = [&](const Expr& e) { return e.kind == ExprKind::Call && e.id == id; };
    if (!function.targets.empty() || any_expr(function.body, is_recursion)) return true;
  }
  return any_spelling(program, &Spelling::indirect);
}

}  // namespace

bool any_field(const Program& program, const Type& type, bool (*test)(const Record&, const Field&)) {
  return type.record >= 0 && std::ranges::any_of(program.record(type).fields, [&](const Field& f) {
           return test(program.record(type), f) || any_field(program, f.type, test);
         });
}

bool has_pointer_field(const Program& program, const Type& type) {
  return any_field(program, type, [](const Record&, const Field& f) { return f.type.pointer; });
}

bool has_bit_field(const Program& program, const Type& type) {
  return any_field(program, type, [](const Record&, const Field& f) { return f.bits != 0; });
}

bool is_plain(const Program& program, const Type& type) {
  return !type.pointer && !any_field(program, type, [](const Record& record, const Field& f) {
    return record.kind == RecordKind::Union || f.bits != 0 || f.type.pointer;
  });
}

Layout layout_of(const Program& program, const Type& type) {
  if (type.is_scalar()) return {info(type.scalar).bytes, info(type.scalar).bytes, {{type.scalar, 0}}};
  Layout result;
  if (type.is_array()) {
    const Layout element = layout_of(program, type.base());
    for (u32 i = 0; i < type.count(); ++i) append(result, element);
    return result;
  }
  const Record& record = program.record(type);
  for (const Field& f : record.fields) append(result, layout_of(program, f.type));
  if (record.kind == RecordKind::Vector && record.fields.size() != 3) result.alignment = result.size;
  result.size = align_up(result.size, result.alignment);
  return result;
}

std::vector<u32> kernel_parameters(const Program& program) {
  std::vector<u32> ids;
  for (Storage storage : {Storage::Input, Storage::Param, Storage::Global, Storage::Output}) {
    for (u32 id = 0; id < program.globals.size(); ++id) {
      if (program.globals[id].storage == storage) ids.push_back(id);
    }
  }
  return ids;
}

std::string global_name(const Program& program, u32 id) {
  constexpr std::array stems{"", "in", "out", "mem", "arg", "table", "shared", "dynamic"};
  const Storage storage = program.globals[id].storage;
  const auto earlier =
      std::ranges::count(program.globals.begin(), program.globals.begin() + id, storage, &Variable::storage);
  return stems.at(static_cast<size_t>(storage)) + (earlier == 0 ? "" : std::to_string(earlier + 1));
}

Launch launch_of(const Program& program, u32 input_set) {
  Launch launch{.shape = program.shape, .stack_bytes = needs_stack(program) ? kStackBytes : 0, .arguments = {}};
  for (const Variable& variable : program.globals) {
    if (variable.storage == Storage::DynamicShared) launch.shared_bytes = layout_of(program, variable.type).size;
  }
  for (u32 id : kernel_parameters(program)) {
    const Variable& variable = program.globals[id];
    const Layout layout = layout_of(program, variable.type);
    Argument argument{.name = global_name(program, id),
                      .bytes = std::string(layout.size, kPoison),
                      .by_value = variable.storage == Storage::Param,
                      .unset = !has_inputs(variable.storage)};
    for (size_t i = 0; has_inputs(variable.storage) && i < layout.leaves.size(); ++i) {
      const Leaf& leaf = layout.leaves[i];
      std::memcpy(&argument.bytes[leaf.offset], &variable.data[input_set][i], info(leaf.scalar).bytes);
    }
    launch.arguments.push_back(std::move(argument));
  }
  if (any_expr(program, [](const Expr& e) { return e.op != nullptr && e.op->prints; }))
    launch.arguments.push_back(printed_argument());
  return launch;
}

}  // namespace warpsmith
