#include "generator/cuda/triggers/constructs.hpp"

#include <algorithm>
#include <set>

#include "generator/cuda/edit/edit.hpp"
#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/spelling.hpp"
#include "generator/cuda/triggers/lowering.hpp"

namespace warpsmith {
namespace {

using Role = Role;

bool calls(const Stmt& s, size_t function) {
  return !s.exprs.empty() && s.exprs.back().kind == ExprKind::Call && s.exprs.back().id == function;
}

/// The labels that some goto reaches from outside a loop around them.
std::set<u32> labels_inside_loops(const Function& function) {
  std::set<u32> found;
  auto gotos_to = [](const Block& block, u32 label) {
    size_t count = 0;
    each_stmt(block, [&](const Stmt& s) { count += s.kind == StmtKind::Goto && s.number == label ? 1 : 0; });
    return count;
  };
  each_stmt(function.body, [&](const Stmt& loop) {
    if (!loop.is_loop()) return;
    each_stmt(loop.blocks[0], [&](const Stmt& s) {
      if (s.kind == StmtKind::Label && gotos_to(loop.blocks[0], s.number) < gotos_to(function.body, s.number))
        found.insert(s.number);
    });
  });
  return found;
}

std::string_view construct_of(const Stmt& s, const std::set<u32>& side_entries) {
  if (s.kind == StmtKind::Goto && side_entries.contains(s.number)) return "goto-into-loop";
  return s.kind == StmtKind::Assign && s.exprs[0].type.is_record() ? "record-copy" : s.info().construct;
}

/// A construct that is one statement. It is hidden by deleting that, and a loop by forbidding to unroll it.
Construct statement(std::string_view name, std::string_view description, Role role = Role::Cause) {
  auto occurs_in = [name](const Program& program) {
    return std::ranges::any_of(program.functions, [&](const Function& function) {
      const std::set<u32> side_entries = labels_inside_loops(function);
      return any_stmt(function.body, [&](const Stmt& s) { return construct_of(s, side_entries) == name; });
    });
  };
  auto hide = [name](Program& program) {
    for (Function& function : program.functions) {
      const std::set<u32> side_entries = labels_inside_loops(function);
      each_block(function.body, [&](Block& block) {
        std::erase_if(block, [&](Stmt& s) {
          if (construct_of(s, side_entries) != name) return false;
          if (s.is_loop()) s.number = 1;
          return !s.is_loop();
        });
      });
    }
  };
  return {name, description, occurs_in, hide, role};
}

/// Only a copy that cannot be taken apart is deleted, such as that of a call's result.
Construct record_copy() {
  Construct copy = statement("record-copy", "a copy of a struct or union", Role::Scaffolding);
  copy.hide = [erase = copy.hide](Program& program) {
    copy_field_by_field(program);
    erase(program);
  };
  return copy;
}

using Detector = std::function<bool(const Program&)>;

/// Whether a local, or a global that is used, passes the test.
Detector any_variable(const std::function<bool(const Program&, const Variable&)>& test) {
  return [test](const Program& program) {
    auto passes = [&](const Variable& v) { return test(program, v); };
    return std::ranges::any_of(program.functions,
                               [&](const Function& f) { return std::ranges::any_of(f.locals, passes); }) ||
           any_expr(program,
                    [&](const Expr& e) { return e.kind == ExprKind::Global && passes(program.globals[e.id]); });
  };
}

bool holds_record(const Program& program, const Type& type, bool (*test)(const Record&)) {
  return type.record >= 0 && (test(program.record(type)) ||
                              std::ranges::any_of(program.record(type).fields,
                                                  [&](const Field& f) { return holds_record(program, f.type, test); }));
}

Detector any_record(bool (*test)(const Record&)) {
  return any_variable(
      [test](const Program& program, const Variable& v) { return holds_record(program, v.type, test); });
}

template <RecordKind Kind>
bool is_kind(const Record& record) {
  return record.kind == Kind;
}

template <RecordKind Kind>
void turn_into_structs(Program& program) {
  for (Record& record : program.records) record.kind = record.kind == Kind ? RecordKind::Struct : record.kind;
}

void widen_bit_fields(Program& program) {
  for (Record& record : program.records) {
    for (Field& f : record.fields) f.bits = 0;
  }
}

bool escapes(const Function& function, const Expr& variable) {
  return any_expr(function.body, [&](const Expr& e) {
    return (e.kind == ExprKind::Address || e.kind == ExprKind::Call) &&
           std::ranges::any_of(e.args, [&](const Expr& a) { return root_of(a) == variable; });
  });
}

void make_local_arrays_volatile(Program& program) {
  for (Function& function : program.functions) {
    for (u32 id = function.params; id < function.locals.size(); ++id) {
      Variable& v = function.locals[id];
      if (v.type.is_array() && v.type.base().is_scalar() && !escapes(function, local(function, id)))
        v.qualifier = Qualifier::Volatile;
    }
  }
}

void drop_volatile(Program& program) {
  auto drop = [](Variable& v) { v.qualifier = v.qualifier == Qualifier::Volatile ? Qualifier::None : v.qualifier; };
  std::ranges::for_each(program.globals, drop);
  for (Function& function : program.functions) std::ranges::for_each(function.locals, drop);
}

/// What cannot move to global memory becomes volatile.
void hide_shared(Program& program) {
  move_shared_to_global(program);
  for (u32 id = 0; id < program.globals.size(); ++id) {
    Variable& v = program.globals[id];
    if (is_shared(v.storage) && v.type.base().is_scalar() && !escapes(program.kernel(), global(program, id)))
      v.qualifier = Qualifier::Volatile;
  }
}

bool is_shared_record(const Program& /*program*/, const Variable& v) {
  return is_shared(v.storage) && v.type.record >= 0;
}

/// Each thread gets one local record for all elements of the array.
void make_shared_records_local(Program& program) {
  for (u32 id = 0; id < program.globals.size(); ++id) {
    if (!is_shared_record(program, program.globals[id])) continue;
    const Expr own = add_local(program.kernel(), program.globals[id].type.base());
    each_expr(program, [&](Expr& e) {
      if (e.type == own.type && is_place(e) && root_of(e) == global(program, id)) e = own;
    });
  }
  remove_unused_globals(program);
}

/// What stands behind a pointer in a record becomes the field itself, so a callee changes only its copy.
void hold_values_in_fields(Program& program) {
  auto is_pointer_field = [](const Expr& e) { return e.kind == ExprKind::Field && e.type.is_pointer(); };
  each_stmt(program, [&](Stmt& s) {
    if (s.kind == StmtKind::Assign && is_pointer_field(s.exprs[0])) s.exprs[1] = index(s.exprs[1], number(0));
  });
  each_expr(program, [&](Expr& e) {
    if (!is_pointer_field(e)) return fold_address(e);
    Expr value = e;
    value.type = e.type.element();
    e = {.kind = ExprKind::Address, .type = e.type, .args = {std::move(value)}};
  });
  each_stmt(program, [](Stmt& s) {
    if (s.kind == StmtKind::Assign && s.exprs[0].kind == ExprKind::Address) s.exprs[0] = Expr(s.exprs[0].args[0]);
  });
  for (Record& record : program.records) {
    for (Field& f : record.fields) f.type = f.type.is_pointer() ? f.type.element() : f.type;
  }
}

void move_to_constant_memory(Program& program) {
  for (Variable& v : program.globals) v.qualifier = is_device(v.qualifier) ? Qualifier::None : v.qualifier;
}

/// A pointer into one array becomes an index. Any other gets an offset that the compiler does not know.
void hide_pointers(Program& program) {
  auto blur = [&](Expr& e) {
    if (e.type.is_pointer()) e = address(program, index(e, opaque_zero(program)));
  };
  for (Function& function : program.functions) {
    for (u32 id = function.params; id < function.locals.size(); ++id) {
      if (function.locals[id].type.pointer) use_index(function, id);
    }
    each_stmt(function.body, [&](Stmt& s) {
      if (s.kind == StmtKind::Assign) blur(s.exprs[1]);
      if (!s.exprs.empty() && s.exprs.back().kind == ExprKind::Call) std::ranges::for_each(s.exprs.back().args, blur);
    });
  }
}

Detector any_call(bool through_table) {
  return [through_table](const Program& program) {
    return any_expr(program, [&](const Expr& e) {
      return e.kind == ExprKind::Call && program.functions[e.id].targets.empty() != through_table;
    });
  };
}

void flip_inlining(Program& program) {
  for (Function& function : std::span(program.functions).first(program.functions.size() - 1))
    function.inlining = function.inlining == Inlining::Never ? Inlining::Default : Inlining::Never;
}

/// A call through a table becomes a switch with a direct call for each target.
void call_directly(Program& program) {
  each_stmt(program, [&](Stmt& s) {
    if (s.exprs.empty() || s.exprs.back().kind != ExprKind::Call) return;
    const std::vector<u32>& targets = program.functions[s.exprs.back().id].targets;
    if (targets.empty()) return;
    Stmt choice{.kind = StmtKind::Switch, .exprs = {s.exprs.back().args[0]}};
    for (u32 i = 0; i < targets.size(); ++i) {
      Stmt direct = s;
      direct.exprs.back().id = targets[i];
      direct.exprs.back().args.erase(direct.exprs.back().args.begin());
      choice.blocks.push_back({std::move(direct), {.kind = StmtKind::Break}});
      if (i + 1 < targets.size()) choice.cases.push_back(i);
    }
    s = std::move(choice);
  });
}

bool recurses(const Program& program) {
  for (size_t id = 0; id < program.functions.size(); ++id) {
    if (any_stmt(program.functions[id].body, [&](const Stmt& s) { return calls(s, id); })) return true;
  }
  return false;
}

void remove_recursion(Program& program) {
  for (size_t id = 0; id < program.functions.size(); ++id) {
    each_block(program.functions[id].body, [&](Block& block) {
      std::erase_if(block, [&](Stmt& s) {
        if (!calls(s, id)) return false;
        if (s.kind == StmtKind::Eval || !s.exprs[0].type.is_scalar()) return true;
        s.exprs[1] = convert(s.exprs[0].type.scalar, builtin(Builtin::Thread));
        return false;
      });
    });
  }
}

/// The operand is masked to what fits, so that the cast has nothing to drop and no sign to extend.
void mask_before_narrowing(Program& program) {
  each_expr(program, [](Expr& e) {
    if (!narrows(e)) return;
    const u32 bits = width(e.type.scalar) - (is_signed(e.type.scalar) ? 1 : 0);
    e.args[0] = operate("and", {cast(Scalar::U32, e.args[0]), number((1U << bits) - 1)});
  });
}

/// Each spelling is a construct too. Hiding it keeps the output.
std::vector<Construct> with_spellings(std::vector<Construct> rows) {
  for (const Spelling& spelling : spellings()) {
    auto is_it = [&spelling](const Spelling& one) { return &one == &spelling; };
    rows.push_back({spelling.name, spelling.description,
                    [is_it](const Program& program) { return any_spelling(program, is_it); },
                    [is_it](Program& program) { drop_spellings(program, is_it); }});
  }
  return rows;
}

}  // namespace

std::span<const Construct> constructs() {
  using enum RecordKind;
  // clang-format off
  static const std::vector<Construct> table = with_spellings({
      statement("branch", "a branch", Role::Scaffolding),
      statement("loop", "a loop"),
      statement("break", "a break or continue", Role::Scaffolding),
      statement("switch", "a switch", Role::Scaffolding),
      statement("goto", "a goto"),
      statement("goto-into-loop", "a jump into a loop", Role::Divergence),
      statement("copy", "a memcpy", Role::Scaffolding),
      record_copy(),
      statement("last-block", "work for the block that ends last"),
      {"call", "a call", any_call(false), flip_inlining},
      {"function-pointer", "a call through a pointer", any_call(true), call_directly},
      {"recursion", "a recursive call", recurses, remove_recursion, Role::Divergence},
      {"local-array", "a local array", any_variable([](const Program&, const Variable& v) { return v.storage == Storage::Local && v.type.is_array(); }), make_local_arrays_volatile},
      {"volatile", "a volatile variable", any_variable([](const Program&, const Variable& v) { return v.qualifier == Qualifier::Volatile; }), drop_volatile},
      {"pointer", "a pointer", any_variable([](const Program&, const Variable& v) { return v.type.pointer; }), hide_pointers},
      {"shared", "shared memory", any_variable([](const Program&, const Variable& v) { return is_shared(v.storage); }), hide_shared},
      {"shared-record", "a record in shared memory", any_variable(is_shared_record), make_shared_records_local},
      {"pointer-field", "a pointer in a record", any_variable([](const Program& program, const Variable& v) { return has_pointer_field(program, v.type); }), hold_values_in_fields},
      {"device-data", "an initialized `__device__` variable", any_variable([](const Program&, const Variable& v) { return is_device(v.qualifier); }), move_to_constant_memory},
      {"struct", "a struct", any_record(is_kind<Struct>), split_structs},
      {"union", "a union", any_record(is_kind<Union>), turn_into_structs<Union>},
      {"vector", "a vector type", any_record(is_kind<Vector>), turn_into_structs<Vector>},
      {"bit-field", "a bit-field", any_variable([](const Program& program, const Variable& v) { return has_bit_field(program, v.type); }), widen_bit_fields},
      {"narrow", "a cast to 8 or 16 bits", [](const Program& program) { return any_expr(program, narrows); }, mask_before_narrowing},
  });
  // clang-format on
  return table;
}

const Construct* find_construct(std::string_view name) {
  const auto found = std::ranges::find(constructs(), name, &Construct::name);
  return found == constructs().end() ? nullptr : &*found;
}

bool narrows(const Expr& e) {
  return e.kind == ExprKind::Cast && e.type.is_int() && width(e.type.scalar) < 32 &&
         width(e.args[0].type.scalar) > width(e.type.scalar);
}

}  // namespace warpsmith
