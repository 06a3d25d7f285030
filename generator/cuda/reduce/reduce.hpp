// The reducer's rules for CUDA.
#pragma once

#include "generator/core/reducer.hpp"
#include "generator/cuda/edit/complexity.hpp"
#include "generator/cuda/reduce/change.hpp"
#include "generator/cuda/reduce/passes.hpp"

namespace warpsmith {

struct CudaRules {
  using Program = warpsmith::Program;

  static constexpr std::array kCoarse{
      passes::drop_whole_spellings, passes::keep_one_output,   passes::shrink_launch,  passes::simplify_tables,
      passes::delete_runs,          passes::delete_statements, passes::delete_signals, passes::unwrap_control_flow};
  static constexpr std::array kFine{passes::drop_single_spellings,
                                    passes::read_values_from_inputs,
                                    passes::simplify_expressions,
                                    passes::simplify_functions,
                                    passes::split_aggregates,
                                    passes::inline_variables,
                                    passes::simplify_declarations,
                                    passes::show_one_value,
                                    passes::show_wide_values,
                                    passes::compute_values_plainly,
                                    passes::name_idioms};
  static constexpr std::array kLast{passes::simplify_constants, passes::simplify_inputs};
  static constexpr auto kCleanup = passes::keep_one_output;

  static void tidy(Program& program);
  static std::optional<std::vector<ExpectedOutput>> check(Program& program);
  static Complexity size(const Program& program) { return complexity(program); }
  static size_t key(const Program& program);
  static u64 sum(const Program& program) { return sum_of_nodes(program); }
};

}  // namespace warpsmith
