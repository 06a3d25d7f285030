// The reduction passes. Each lists edits that may make a program simpler, the boldest first; the reducer finds out
// which of them keep it valid and failing.
#pragma once

#include "generator/cuda/edit/edit.hpp"

namespace warpsmith::passes {

// passes_outputs.cpp
/// Stores the value to a new output in the place of the statement, which may only be what makes a wrong value visible.
void write_out(Program& program, const StmtSite& at, const Expr& value);
Edits keep_one_output(const Program& program);
/// Makes an assigned value the only output. The statements after it may only carry a wrong value on.
Edits show_one_value(const Program& program);
/// Writes a value out whole where an output or a condition is narrower. What lies between may only bring a wrong upper
/// half down, and would be taken for a part of the bug.
Edits show_wide_values(const Program& program);

// passes_statements.cpp
Edits delete_runs(const Program& program);
Edits delete_statements(const Program& program);
/// An arrival and the wait for it are valid only together, and may stand far apart.
Edits delete_signals(const Program& program);
Edits unwrap_control_flow(const Program& program);

// passes_functions.cpp
/// Calls a target directly, or leaves a table fewer of them.
Edits simplify_tables(const Program& program);
Edits simplify_functions(const Program& program);

// passes_expressions.cpp
/// Cuts a value's history off: it is read from a new input that holds what each thread had computed.
Edits read_values_from_inputs(const Program& program);
/// Gives an intrinsic's values by a plain operation on a new input. A compiler lowers many intrinsics to one that ends
/// in a sum or a negation, and a bug that needs only that should reduce to one core.
Edits compute_values_plainly(const Program& program);
Edits simplify_expressions(const Program& program);
Edits simplify_constants(const Program& program);

// passes_idioms.cpp
/// Writes `abs`, `min` or `max` for an expression that spells one out. An optimizer does so too, so a bug behind it
/// should reduce to one core.
Edits name_idioms(const Program& program);

// passes_variables.cpp
Edits inline_variables(const Program& program);
Edits split_aggregates(const Program& program);
Edits simplify_declarations(const Program& program);

// passes_spellings.cpp
/// Writes everything as plain C, or all nodes of one spelling.
Edits drop_whole_spellings(const Program& program);
Edits drop_single_spellings(const Program& program);

// passes_launch.cpp
Edits shrink_launch(const Program& program);
Edits simplify_inputs(const Program& program);

}  // namespace warpsmith::passes
