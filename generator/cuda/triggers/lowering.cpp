#include "generator/cuda/triggers/lowering.hpp"

#include <algorithm>
#include <optional>

#include "generator/cuda/edit/edit.hpp"
#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/typing.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

bool is_struct(const Program& program, const Type& type) {
  return type.record >= 0 && !type.pointer && program.record(type).kind == RecordKind::Struct;
}

using TypeTest = bool (*)(const Program&, const Type&);

/// Appends assignments of the parts of a place. Of a union that `splits`, that is its first member.
void assign_parts(const Program& program, const Expr& to, const Expr& from, TypeTest splits, Block& out) {
  if (to.type.is_array()) {
    for (u32 i = 0; i < to.type.dims[0]; ++i)
      assign_parts(program, index(to, number(i)), index(from, number(i)), splits, out);
  } else if (splits(program, to.type)) {
    const Record& record = program.record(to.type);
    for (u32 i = 0; i < (record.kind == RecordKind::Union ? 1 : record.fields.size()); ++i)
      assign_parts(program, field(program, to, i), field(program, from, i), splits, out);
  } else {
    out.push_back(assign(to, from));
  }
}

void expand_copies(const Program& program, Function& function, TypeTest splits) {
  each_block(function.body, [&](Block& block) {
    Block expanded;
    for (Stmt& s : block) {
      if (s.kind == StmtKind::Assign && splits(program, s.exprs[0].type) && is_place(s.exprs[1])) {
        assign_parts(program, s.exprs[0], s.exprs[1], splits, expanded);
      } else {
        expanded.push_back(std::move(s));
      }
    }
    block = std::move(expanded);
  });
}

/// The variable for one field of `whole`, with that field's share of its data. Nothing if it has too many dimensions.
std::optional<Variable> field_variable(const Program& program, const Variable& whole, u32 position) {
  const std::vector<Field>& fields = program.record(whole.type).fields;
  Variable part = whole;
  part.type = fields[position].type;
  std::vector<u32> dims{whole.type.dims[0], whole.type.dims[1], part.type.dims[0], part.type.dims[1]};
  std::erase(dims, 0);
  if (dims.size() > 2 || (whole.storage == Storage::Param && !dims.empty())) return std::nullopt;
  dims.resize(2);
  part.type = part.type.array(dims[0], dims[1]);
  for (std::vector<Bits>& list : part.data) {
    auto scalars = [&](const Type& type) { return layout_of(program, type).leaves.size(); };
    size_t first = 0;
    for (u32 i = 0; i < position; ++i) first += scalars(fields[i].type);
    const size_t count = scalars(fields[position].type);
    const size_t stride = scalars(whole.type.base());
    size_t at = 0;
    std::erase_if(list, [&](Bits) { return (at++ % stride) - first >= count; });
  }
  return part;
}

/// Turns `whole[i].f` into `f[i]`, if all that the function does with `whole` is to reach its fields.
void split_variable(Program& program, Function& function, const Expr& whole) {
  auto reaches_field = [&](const Expr& e) {
    return e.kind == ExprKind::Field && e.args[0].type == whole.type.base() && root_of(e) == whole;
  };
  int other_uses = 0;
  each_expr(function.body, [&](const Expr& e) { other_uses += (e == whole ? 1 : 0) - (reaches_field(e) ? 1 : 0); });
  if (other_uses != 0) return;
  std::vector<Variable>& variables = whole.kind == ExprKind::Local ? function.locals : program.globals;
  std::vector<Variable> parts;
  for (u32 i = 0; i < program.record(whole.type).fields.size(); ++i) {
    std::optional<Variable> part = field_variable(program, variables[whole.id], i);
    if (!part) return;
    parts.push_back(std::move(*part));
  }
  const auto first = static_cast<u32>(variables.size());
  variables.insert(variables.end(), parts.begin(), parts.end());
  each_expr(function.body, [&](Expr& e) {
    if (!reaches_field(e)) return;
    const u32 id = first + e.id;
    e = Expr(e.args[0]);
    Expr* root = &e;
    while (root->kind == ExprKind::Index) root = root->args.data();
    root->id = id;
  });
  infer_types(program);
}

}  // namespace

void use_index(Function& function, u32 id) {
  std::optional<Expr> array;
  bool single = true;
  each_stmt(function.body, [&](const Stmt& s) {
    if (s.kind != StmtKind::Assign || !s.exprs[0].type.is_pointer() || !is_local(root_of(s.exprs[0]), id)) return;
    const Expr& value = s.exprs[1];
    single = single && value.kind == ExprKind::Address && value.args[0].kind == ExprKind::Index &&
             (!array || *array == value.args[0].args[0]);
    if (single) array = value.args[0].args[0];
  });
  if (!single || !array) return;
  const Type type = Type(Scalar::U32).array(function.locals[id].type.dims[0], function.locals[id].type.dims[1]);
  const Expr indices = add_local(function, type);
  auto as_index = [&](Expr place) {
    each_expr(place, [&](Expr& e) {
      if (is_local(e, id)) e = indices;
      if (e.kind == ExprKind::Index && root_of(e) == indices) e.type = e.args[0].type.element();
    });
    return place;
  };
  each_stmt(function.body, [&](Stmt& s) {
    if (s.kind == StmtKind::Assign && s.exprs[0].type.is_pointer() && is_local(root_of(s.exprs[0]), id)) {
      s = assign(as_index(s.exprs[0]), cast(Scalar::U32, s.exprs[1].args[0].args[1]));
    }
  });
  each_value(function, [&](Expr& e) {
    if (e.type.is_pointer() && is_local(root_of(e), id))
      e = {.kind = ExprKind::Address, .type = e.type, .args = {index(*array, as_index(e))}};
  });
  each_expr(function.body, fold_address);
}

void copy_field_by_field(Program& program) {
  for (Function& function : program.functions)
    expand_copies(program, function, [](const Program&, const Type& type) { return type.is_record(); });
}

void split_structs(Program& program) {
  for (Function& function : program.functions) {
    expand_copies(program, function, is_struct);
    // The lists grow, and so a struct inside another gets its turn too.
    for (u32 id = function.params; id < function.locals.size(); ++id) {
      if (is_struct(program, function.locals[id].type)) split_variable(program, function, local(function, id));
    }
  }
  for (u32 id = 0; id < program.globals.size(); ++id) {
    const Variable& v = program.globals[id];
    if (is_struct(program, v.type) && v.storage != Storage::DynamicShared)
      split_variable(program, program.kernel(), global(program, id));
  }
  remove_unused_memory(program);
}

void move_shared_to_global(Program& program) {
  const u32 blocks = program.shape.grid;
  for (u32 id = 0; id < program.globals.size(); ++id) {
    Variable& v = program.globals[id];
    if (!is_shared(v.storage) || !v.type.base().is_int() || (v.type.dims[1] != 0 && blocks > 1)) continue;
    v.storage = Storage::Output;
    if (v.type.is_array() && blocks == 1) continue;
    const Expr old = global(program, id);
    v.type = v.type.array(blocks, v.type.dims[0]);
    each_expr(program, [&](Expr& e) {
      if (e == old) e = index(global(program, id), builtin(Builtin::Block));
    });
  }
}

Expr opaque_zero(Program& program) {
  const Variable zero{.type = Scalar::U64, .storage = Storage::Constant, .data = {{0}}};
  const auto known = std::ranges::find(program.globals, zero);
  return known == program.globals.end() ? add_global(program, zero)
                                        : global(program, static_cast<u32>(known - program.globals.begin()));
}

}  // namespace warpsmith
