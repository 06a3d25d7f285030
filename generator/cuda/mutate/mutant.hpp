// A program while it is changed, and the mutations. They make new code with the grammar's own productions.
#pragma once

#include <functional>

#include "generator/cuda/grammar/context.hpp"
#include "generator/cuda/mutate/analysis.hpp"

namespace warpsmith::mutation {

class Mutant {
 public:
  /// New code leans to the features that the program has.
  Mutant(const Program& parent, const Platform& platform, u64 seed);

  /// Runs a mutation on a fresh analysis, and says whether it applied.
  bool apply(const std::function<bool(Mutant&)>& mutation);
  /// Analyzes the program again, after a change.
  void reanalyze();

  /// Gives the productions what is in scope at the site. Returns whether a variable there can take a result.
  bool enter(const Site& site);
  /// Puts statements before the entered site, with the locals that the productions made for them.
  void insert(const Site& site, Block block);

  /// Null if none satisfies `test`.
  template <class Test>
  const Site* site_where(const Test& test) {
    return one_where(analysis.sites, test);
  }
  template <class Test>
  const Value* value_where(const Test& test, bool also_carried = false) {
    const bool any = also_carried || g.random.percent(4);
    return one_where(analysis.values, [&](const Value& value) { return (any || !value.carried) && test(*value.expr); });
  }
  /// Enters a site at which new code can reach the output, and at which `test` holds.
  const Site* enter_open_site(const std::function<bool(const Site&)>& test = nullptr);

  grammar::Context g;
  Analysis analysis;
  Platform platform;

 private:
  [[nodiscard]] bool takes_results(const Site& site, u32 id) const;

  template <class T, class Test>
  const T* one_where(const std::vector<T>& all, const Test& test) {
    std::vector<const T*> found;
    for (const T& one : all) {
      if (test(one)) found.push_back(&one);
    }
    return found.empty() ? nullptr : g.random.pick(found);
  }
};

// Each mutation returns false if it found nothing to change. It may leave the program malformed.

// values.cpp
bool swap_operation(Mutant& m);
bool wrap_value(Mutant& m);
bool wrap_in_casts(Mutant& m);
bool unwrap_value(Mutant& m);
bool shuffle_operands(Mutant& m);
bool change_leaf(Mutant& m);
/// Gives `a - a`, `3 & 4` and their like an operand that keeps a compiler from folding them away.
bool unfold_value(Mutant& m);
bool replace_value(Mutant& m);
bool copy_value(Mutant& m);
/// Puts an expression of `donor` into the program, on the program's own variables.
bool graft_value(Mutant& m, const Program& donor);

// statements.cpp
bool insert_statements(Mutant& m);
bool delete_statement(Mutant& m);
/// Turns `a = b` into `a = a + b` or the like.
bool keep_old_value(Mutant& m);
/// Those that have nothing left to do but count, and switches with nothing to choose from.
bool delete_idle_loops(Mutant& m);
/// Those that order nothing which the one before them does not.
bool delete_idle_barriers(Mutant& m);
bool duplicate_statement(Mutant& m);
bool swap_statements(Mutant& m);
bool enclose_statements(Mutant& m);
bool unwrap_statement(Mutant& m);
bool jump_into_loop(Mutant& m);
bool change_loop_bounds(Mutant& m);
bool change_unrolling(Mutant& m);

// declarations.cpp
/// A variable of the kernel, with an input and an output of its own.
bool add_variable(Mutant& m);
/// Takes a variable or memory out of the kernel, with the statements that cannot do without it.
bool forget_variable(Mutant& m);
bool change_inlining(Mutant& m);
bool change_qualifier(Mutant& m);
bool change_inputs(Mutant& m);
bool change_launch(Mutant& m);
/// Changes the launch shape, unless the program's threads cooperate in a way that relies on the old one.
bool reshape(Program& program, const Shape& shape);

// graft.cpp
/// Puts statements of the donor's kernel into the program, with the variables, memory and functions that they need.
bool graft_statements(Mutant& m, const Program& donor);

}  // namespace warpsmith::mutation
