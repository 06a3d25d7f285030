// Reduction passes on variables, arrays and records.
#include <algorithm>

#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/passes.hpp"

namespace warpsmith::passes {
namespace {

using enum Scalar;

/// Puts the assigned value in place of the variable's reads, up to its next assignment in the same block.
void propagate(Program& /*program*/, const StmtSite& at) {
  const Stmt& definition = at.stmt();
  const Expr& variable = definition.exprs[0];
  size_t end = at.index + 1;
  while (end < at.block.size() && !(assigns(at.block[end]) && at.block[end].exprs[0] == variable)) ++end;
  end = std::min(end + 1, at.block.size());
  Function rest{.body = {at.block.begin() + static_cast<std::ptrdiff_t>(at.index + 1),
                         at.block.begin() + static_cast<std::ptrdiff_t>(end)}};
  each_value(rest, [&](Expr& e) {
    if (e == variable) e = definition.exprs[1];
  });
  at.replace(std::move(rest.body), end - at.index);
}

/// Puts the address in place of a pointer in all that follows.
void dissolve_pointer(Program& /*program*/, const StmtSite& at) {
  const Stmt& definition = at.stmt();
  Block rest(at.block.begin() + static_cast<std::ptrdiff_t>(at.index + 1), at.block.end());
  each_expr(rest, [&](Expr& e) {
    if (e == definition.exprs[0]) e = definition.exprs[1];
  });
  each_expr(rest, fold_address);
  const size_t replaced = rest.size() + 1;
  at.replace(std::move(rest), replaced);
}

void retype(Function& function, u32 id, Scalar type) {
  const Type old = std::exchange(function.locals[id].type, type);
  const Expr fresh = local(function, id);
  each_value(function, [&](Expr& e) {
    if (is_local(e, id)) e = convert(old.scalar, fresh);
  });
  each_stmt(function.body, [&](Stmt& s) {
    if (!assigns(s) || !is_local(s.exprs[0], id)) return;
    s.exprs[0] = fresh;
    s.exprs[1] = convert(type, s.exprs[1]);
    if (s.kind == StmtKind::For) s.exprs[3] = convert(type, s.exprs[3]);
  });
}

/// Gives each scalar that `chosen` accepts a local of its own, or one local for all if `merge`.
void scalarize(Function& function, const std::function<bool(const Expr&)>& chosen, bool merge) {
  std::vector<std::pair<Expr, Expr>> made;
  each_expr(function.body, [&](Expr& e) {
    if (!is_place(e) || e.type.is_array() || e.type.is_record() || !chosen(e)) return;
    auto known = std::ranges::find_if(
        made, [&](const auto& pair) { return merge ? pair.first.type == e.type : pair.first == e; });
    if (known == made.end()) known = made.insert(known, {e, add_local(function, e.type)});
    e = known->second;
  });
}

/// Cuts the data of the variables that hold the record, if it is their whole type.
void remove_field(Program& program, size_t id, u32 position) {
  const Type type = Type::of_record(id);
  auto& fields = program.records[id].fields;
  for (Variable& v : program.globals) {
    if (v.type.base() != type) continue;
    size_t first = 0;
    for (u32 i = 0; i < position; ++i) first += layout_of(program, fields[i].type).leaves.size();
    const size_t count = layout_of(program, fields[position].type).leaves.size();
    const size_t whole = layout_of(program, type).leaves.size();
    for (auto& list : v.data) {
      size_t at = 0;
      std::erase_if(list, [&](Bits) { return (at++ % whole) - first < count; });
    }
  }
  auto is_it = [&](const Expr& e) { return e.kind == ExprKind::Field && e.args[0].type == type && e.id == position; };
  for (Function& function : program.functions) {
    each_block(function.body, [&](Block& block) {
      std::erase_if(block, [&](const Stmt& s) { return s.kind == StmtKind::Assign && any_expr(s.exprs[0], is_it); });
    });
  }
  if (any_expr(program, is_it)) throw MalformedProgram("the field is read");
  each_expr(program,
            [&](Expr& e) { e.id -= e.kind == ExprKind::Field && e.args[0].type == type && e.id > position ? 1 : 0; });
  fields.erase(fields.begin() + position);
}

/// Shortens an array, together with the constants that equal its old length or last index.
void shorten(Function& function, u32 id, size_t dimension, u32 length) {
  const u32 old = std::exchange(function.locals[id].type.dims[dimension], length);
  each_stmt(function.body, [&](Stmt& s) {
    if (!any_expr(s, [&](const Expr& e) { return is_local(e, id); })) return;
    for (Expr& root : s.exprs) {
      each_expr(root, [&](Expr& e) {
        if (e.kind == ExprKind::Constant && e.type.is_int() && e.value >= length &&
            (e.value == old || e.value + 1 == old))
          e.value -= old - length;
      });
    }
  });
}

void simplify_local(size_t f, u32 id, const Variable& v, bool parameter, Edits& edits) {
  auto add = [&](const std::function<void(Function&)>& change) {
    edits.push_back({kWholeProgram, [f, change](Program& p) { change(p.functions[f]); }});
  };
  if (v.qualifier != Qualifier::None) add([id](Function& fn) { fn.locals[id].qualifier = Qualifier::None; });
  for (Scalar type : {U32, I32, U64}) {
    if (!parameter && v.type.is_scalar() && v.type != type && v.type != Approx)
      add([id, type](Function& fn) { retype(fn, id, type); });
  }
  for (u32 other = 0; other < id && !parameter && !v.type.is_scalar(); ++other) {
    add([id, other](Function& fn) {
      each_expr(fn.body, [&](Expr& e) {
        if (is_local(e, id) && fn.locals[other].type == e.type) e.id = other;
      });
    });
  }
  for (size_t dimension = 0; dimension < 2; ++dimension) {
    const u32 old = v.type.dims[dimension];
    for (u32 length : {2U, old / 2, old - 1}) {
      if (old > 2 && length >= 2) add([=](Function& fn) { shorten(fn, id, dimension, length); });
    }
  }
}

}  // namespace

Edits inline_variables(const Program& program) {
  Edits edits;
  each_stmt_site(program, [&](size_t site, const Function&, const Block& block, size_t i) {
    const Stmt& s = block[i];
    if (s.kind == StmtKind::Assign && s.exprs[0].kind == ExprKind::Local && !has_effect(s.exprs[1]))
      edits.push_back(edit_stmt(site, propagate));
    if (s.kind == StmtKind::Assign && s.exprs[0].kind == ExprKind::Local && s.exprs[1].kind == ExprKind::Address)
      edits.push_back(edit_stmt(site, dissolve_pointer));
  });
  return edits;
}

Edits split_aggregates(const Program& program) {
  Edits edits;
  for (size_t f = 0; f < program.functions.size(); ++f) {
    std::vector<Expr> roots;
    each_expr(program.functions[f].body, [&](const Expr& e) {
      if (!is_place(e) || e.kind == ExprKind::Local || is_readonly_place(program, e)) return;
      if (std::ranges::count(roots, root_of(e)) == 0) roots.push_back(root_of(e));
    });
    for (const Expr& root : roots) {
      for (bool merge : {true, false}) {
        edits.push_back({kWholeProgram, [=](Program& p) {
                           scalarize(p.functions[f], [&](const Expr& e) { return root_of(e) == root; }, merge);
                         }});
      }
    }
  }
  edits.push_back({kWholeProgram, [](Program& p) { each_expr(p, fold_address); }});
  return edits;
}

Edits simplify_declarations(const Program& program) {
  Edits edits;
  auto add = [&](std::function<void(Program&)> apply) { edits.push_back({kWholeProgram, std::move(apply)}); };
  add(remove_unused_memory);
  add(remove_unused_globals);
  for (size_t f = 0; f < program.functions.size(); ++f) {
    const Function& function = program.functions[f];
    for (u32 id = 0; id < function.locals.size(); ++id)
      simplify_local(f, id, function.locals[id], id < function.params, edits);
  }
  for (size_t id = 0; id < program.globals.size(); ++id) {
    if (program.globals[id].qualifier != Qualifier::None)
      add([id](Program& p) { p.globals[id].qualifier = Qualifier::None; });
    if (program.globals[id].storage == Storage::DynamicShared)
      add([id](Program& p) { p.globals[id].storage = Storage::Shared; });
  }
  for (size_t id = 0; id < program.records.size(); ++id) {
    const Record& record = program.records[id];
    if (record.kind == RecordKind::Union) add([id](Program& p) { p.records[id].kind = RecordKind::Struct; });
    for (u32 i = 0; i < record.fields.size(); ++i) {
      if (record.fields.size() > 1) add([id, i](Program& p) { remove_field(p, id, i); });
      if (record.fields[i].bits != 0) add([id, i](Program& p) { p.records[id].fields[i].bits = 0; });
    }
  }
  return edits;
}

}  // namespace warpsmith::passes
