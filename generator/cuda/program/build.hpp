// Constructors for well-typed expressions and statements.
#pragma once

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

Expr constant(Scalar type, i128 value);
inline Expr number(u32 value) { return constant(Scalar::U32, value); }
Expr local(const Function& function, u32 id);
Expr global(const Program& program, u32 id);
Expr builtin(Builtin which);

Expr operate(const Operation& op, std::vector<Expr> args);
/// The row with this name that takes these operands. Throws if there is none.
Expr operate(std::string_view name, std::vector<Expr> args);
Expr operate_guarded(std::string_view name, std::vector<Expr> args);

/// A cast, or `value` itself where it has the type already.
Expr cast(const Type& type, Expr value);
/// Any scalar but Approx as any other scalar, through the conversion rows where a float takes part.
Expr convert(Scalar type, Expr value);
/// An integer that tells apart all values of this exact scalar, with NaNs made canonical.
Expr as_integer(Expr value);
Expr select(Expr condition, Expr then, Expr otherwise);
Expr index(Expr base, Expr position);
Expr field(const Program& program, Expr base, u32 id);
Expr address(const Program& program, Expr place);
Expr call(const Program& program, u32 function, std::vector<Expr> args);

Stmt assign(Expr place, Expr value);
Stmt evaluate(Expr effect);
Stmt if_then(Expr condition, Block then, Block otherwise = {});
Stmt for_loop(Expr counter, Expr start, Expr condition, Expr next, Block body);
/// for (counter = 0; counter < count; counter = counter + 1)
Stmt counted_loop(const Expr& counter, u32 count, Block body);
Stmt barrier();

Expr add_local(Function& function, const Type& type);
Expr add_global(Program& program, Variable variable);
/// A new kernel parameter that holds `value` in every input set: a constant that no compiler can see.
Expr add_opaque(Program& program, Scalar type, Bits value);

}  // namespace warpsmith
