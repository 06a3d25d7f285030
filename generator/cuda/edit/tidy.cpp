#include "generator/cuda/edit/tidy.hpp"

#include <algorithm>
#include <set>

#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

/// Erases the unused elements, and returns the new index of each old one.
template <class T>
std::vector<u32> compact(std::vector<T>& items, const std::vector<bool>& used) {
  std::vector<u32> moved(items.size());
  std::vector<T> kept;
  for (size_t i = 0; i < items.size(); ++i) {
    moved[i] = static_cast<u32>(kept.size());
    if (used[i]) kept.push_back(std::move(items[i]));
  }
  items = std::move(kept);
  return moved;
}

/// Drops the `items` that no expression of this kind names, but for the first `keep`.
template <class Tree, class T>
void compact_named(Tree& tree, ExprKind kind, std::vector<T>& items, size_t keep) {
  std::vector<bool> used(items.size());
  std::fill_n(used.begin(), keep, true);
  each_expr(tree, [&](const Expr& e) {
    if (e.kind == kind) used.at(e.id) = true;
  });
  const std::vector<u32> moved = compact(items, used);
  each_expr(tree, [&](Expr& e) {
    if (e.kind == kind) e.id = moved[e.id];
  });
}

void remove_unused_functions(Program& program) {
  std::vector<bool> used(program.functions.size());
  used.back() = true;
  for (size_t id = used.size(); id-- > 0;) {
    if (!used[id]) continue;
    for (u32 target : program.functions[id].targets) used[target] = true;
    each_expr(program.functions[id].body, [&](const Expr& e) {
      if (e.kind == ExprKind::Call) used[e.id] = true;
    });
  }
  const std::vector<u32> moved = compact(program.functions, used);
  for (Function& function : program.functions) {
    for (u32& target : function.targets) target = moved[target];
  }
  each_expr(program, [&](Expr& e) {
    if (e.kind == ExprKind::Call) e.id = moved[e.id];
  });
}

template <class Visit>
void each_declared_type(Program& program, const Visit& visit) {
  for (Variable& v : program.globals) visit(v.type);
  for (Function& function : program.functions) {
    visit(function.result);
    for (Variable& v : function.locals) visit(v.type);
  }
}

void remove_unused_records(Program& program) {
  std::vector<bool> used(program.records.size());
  auto mark = [&](const Type& type) {
    if (type.record >= 0) used[static_cast<size_t>(type.record)] = true;
  };
  each_declared_type(program, mark);
  for (size_t id = used.size(); id-- > 0;) {
    for (const Field& f : used[id] ? program.records[id].fields : std::vector<Field>{}) mark(f.type);
  }
  const std::vector<u32> moved = compact(program.records, used);
  auto renumber = [&](Type& type) {
    if (type.record >= 0) type.record = static_cast<i16>(moved[static_cast<size_t>(type.record)]);
  };
  each_declared_type(program, renumber);
  each_expr(program, [&](Expr& e) { renumber(e.type); });
  for (Record& record : program.records) {
    for (Field& f : record.fields) renumber(f.type);
  }
}

void remove_unused_labels(Function& function) {
  std::vector<u32> wanted;
  each_stmt(function.body, [&](const Stmt& s) {
    if (s.kind == StmtKind::Goto && std::ranges::count(wanted, s.number) == 0) wanted.push_back(s.number);
  });
  each_block(function.body, [&](Block& block) {
    std::erase_if(
        block, [&](const Stmt& s) { return s.kind == StmtKind::Label && std::ranges::count(wanted, s.number) == 0; });
    for (Stmt& s : block) {
      if (s.info().names_label) s.number = static_cast<u32>(std::ranges::find(wanted, s.number) - wanted.begin()) + 1;
    }
  });
}

/// The local that a statement does nothing but write.
std::optional<u32> only_writes(const Function& function, const Stmt& s) {
  if (s.kind != StmtKind::Assign || has_effect(s.exprs[1])) return std::nullopt;
  const Expr& root = root_of(s.exprs[0]);
  const bool callers = root.kind == ExprKind::Local && root.id < function.params && root.type.is_array();
  return root.kind == ExprKind::Local && !callers ? std::optional(root.id) : std::nullopt;
}

/// One step of it. Returns whether anything changed.
bool remove_dead_stores(Function& function) {
  std::vector<bool> needed(function.locals.size());
  for (bool grew = true; std::exchange(grew, false);) {
    each_stmt(function.body, [&](const Stmt& s) {
      if (const auto id = only_writes(function, s); id && !needed[*id]) return;
      for (const Expr& root : s.exprs) {
        each_expr(root, [&](const Expr& e) {
          if (e.kind == ExprKind::Local && !needed[e.id]) grew = needed[e.id] = true;
        });
      }
    });
  }
  size_t removed = 0;
  each_block(function.body, [&](Block& block) {
    removed += std::erase_if(block, [&](const Stmt& s) {
      const auto id = only_writes(function, s);
      return id ? !needed[*id] : !s.blocks.empty() && std::ranges::all_of(s.blocks, &Block::empty);
    });
  });
  return removed != 0;
}

void remove_unused_rows(Program& program, u32 id) {
  Variable& buffer = program.globals[id];
  if (!is_buffer(buffer.storage) || buffer.type.dims[1] == 0) return;
  std::vector<Expr*> rows;
  each_expr(program, [&](Expr& e) {
    if (e.kind == ExprKind::Index && e.args[0].kind == ExprKind::Global && e.args[0].id == id)
      rows.push_back(&e.args[1]);
  });
  std::set<Bits> used;
  for (const Expr* row : rows) {
    if (row->kind != ExprKind::Constant || row->value >= buffer.type.dims[0]) return;
    used.insert(row->value);
  }
  for (auto& list : buffer.data) {
    const size_t length = list.size() / buffer.type.dims[0];
    std::vector<Bits> kept;
    for (Bits row : used) {
      const auto values = std::span(list).subspan(static_cast<size_t>(row) * length, length);
      kept.insert(kept.end(), values.begin(), values.end());
    }
    list = std::move(kept);
  }
  buffer.type.dims[0] = static_cast<u32>(used.size());
  for (Expr* row : rows) row->value = static_cast<Bits>(std::distance(used.begin(), used.find(row->value)));
}

}  // namespace

void remove_dead_code(Program& program) {
  for (Function& function : program.functions) {
    while (remove_dead_stores(function)) {
    }
  }
}

void remove_unused(Program& program) {
  remove_unused_functions(program);
  for (Function& function : program.functions) {
    compact_named(function.body, ExprKind::Local, function.locals, function.params);
    remove_unused_labels(function);
  }
  remove_unused_records(program);
  each_expr(program, [](Expr& e) {
    // Folding would drop a spelling, and a failure may need it.
    if (e.kind == ExprKind::Cast && e.type.is_scalar() && e.spelling == nullptr && e.args[0].spelling == nullptr)
      e = cast(Type(e.type), Expr(std::move(e.args[0])));
  });
}

void fold_address(Expr& e) {
  if (e.kind != ExprKind::Index || e.args[0].kind != ExprKind::Address) return;
  const Expr& place = e.args[0].args[0];
  if (e.args[1] == number(0)) {
    e = Expr(place);
  } else if (place.kind == ExprKind::Index && place.args[1] == number(0)) {
    e.args[0] = Expr(place.args[0]);
  }
}

void remove_unused_globals(Program& program) { compact_named(program, ExprKind::Global, program.globals, 0); }

void remove_unused_memory(Program& program) {
  remove_unused_globals(program);
  for (u32 id = 0; id < program.globals.size(); ++id) remove_unused_rows(program, id);
}

}  // namespace warpsmith
