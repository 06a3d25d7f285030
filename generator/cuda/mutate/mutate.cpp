#include "generator/cuda/mutate/mutate.hpp"

#include <algorithm>
#include <set>

#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/grammar/spell.hpp"
#include "generator/cuda/grammar/variants.hpp"
#include "generator/cuda/mutate/mutant.hpp"
#include "generator/cuda/mutate/size.hpp"
#include "generator/cuda/program/typing.hpp"
#include "generator/cuda/program/validate.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

using namespace mutation;

constexpr u32 kAttempts = 8;

/// Outside this band, a program is pruned or fed before it is changed.
constexpr u32 kFewNodes = 250;
constexpr u32 kManyNodes = 300;

bool add_variant(Mutant& m) {
  make_variant(m.g.program, m.g.random);
  return true;
}

struct Mutation {
  bool (*apply)(Mutant&);
  u32 weight;
};

// clang-format off
constexpr std::array kMutations = std::to_array<Mutation>({
    {swap_operation, 30},
    {wrap_value, 26},
    {wrap_in_casts, 5},
    {unwrap_value, 8},
    {shuffle_operands, 10},
    {change_leaf, 14},
    {unfold_value, 12},
    {replace_value, 16},
    {copy_value, 6},
    {insert_statements, 16},
    {delete_statement, 8},
    {keep_old_value, 12},
    {duplicate_statement, 2},
    {swap_statements, 3},
    {enclose_statements, 3},
    {unwrap_statement, 6},
    {jump_into_loop, 1},
    {change_loop_bounds, 4},
    {change_unrolling, 4},
    {add_variable, 2},
    {forget_variable, 2},
    {change_inlining, 3},
    {change_qualifier, 3},
    {change_inputs, 3},
    {change_launch, 2},
    {add_variant, 1},
});
// clang-format on

void apply_some(Mutant& m, u32 count) {
  std::array<u32, kMutations.size()> weights{};
  std::ranges::transform(kMutations, weights.begin(), &Mutation::weight);
  for (u32 tries = 4 * count; count > 0 && tries > 0; --tries)
    count -= m.apply(kMutations[m.g.random.weighted(weights)].apply) ? 1 : 0;
}

/// Removes what the changes have left without a use, and the gotos that have lost their labels.
void tidy(Program& program) {
  for (Function& function : program.functions) {
    std::set<u32> labels;
    each_stmt(function.body, [&](const Stmt& s) {
      if (s.kind == StmtKind::Label) labels.insert(s.number);
    });
    each_block(function.body, [&](Block& block) {
      std::erase_if(block, [&](const Stmt& s) { return s.kind == StmtKind::Goto && !labels.contains(s.number); });
    });
  }
  remove_dead_code(program);
  remove_unused(program);
  remove_unused_memory(program);
  infer_types(program);
}

/// The kernel's variables that can take results, from early in it to its end.
size_t variables_of(Mutant& m) {
  m.reanalyze();
  const Function& kernel = m.g.program.kernel();
  size_t count = 0;
  for (size_t id = 0; id < kernel.locals.size(); ++id) {
    const LocalUse& use = m.analysis.uses.back()[id];
    const bool lasts = use.ready < use.last && 2 * (use.last - use.ready) >= kernel.body.size();
    count += kernel.locals[id].type.is_scalar() && !use.steers && lasts ? 1 : 0;
  }
  return count;
}

/// Draws the program toward the size of a fresh one. What is pruned or added at random is as good as any mutation.
void balance(Mutant& m) {
  Random& random = m.g.random;
  delete_idle_barriers(m);
  if (m.apply(delete_idle_loops)) tidy(m.g.program);
  for (u32 round = 0; round < 4; ++round) {
    const size_t variables = variables_of(m);
    const u64 nodes = size_of(m.g.program).nodes;
    if (nodes > kManyNodes + random.below(kManyNodes)) {
      m.apply(random.one_of({forget_variable, delete_statement, delete_statement, replace_value}));
      tidy(m.g.program);
    } else if (variables > 5 && random.percent(10)) {
      m.apply(forget_variable);
    } else if (variables < random.between(1, 3)) {
      m.apply(add_variable);
    } else if (round == 0 && nodes < kFewNodes) {
      m.apply(insert_statements);
    } else {
      return;
    }
  }
}

/// The reference puts back those that the new program needs.
void remove_guards(Program& program) {
  each_expr(program, [](Expr& e) { e.guarded = false; });
}

std::optional<Program> offspring(const Program& parent, const Platform& platform, Random& random,
                                 const std::function<bool(Mutant&)>& change) {
  Program bare = parent;
  bare.floats = rules_for(platform);
  remove_guards(bare);
  const ProgramSize measured = size_of(parent);
  for (u32 attempt = 0; attempt < kAttempts; ++attempt) {
    Mutant m(bare, platform, random.next());
    Program& program = m.g.program;
    try {
      balance(m);
      if (!m.apply(change)) continue;
      remove_guards(program);
      tidy(program);
      validate(program);
    } catch (const MalformedProgram&) {
      continue;
    }
    const bool writes = std::ranges::any_of(
        program.globals, [](const Variable& v) { return is_buffer(v.storage) && !is_readonly(v.storage); });
    if (writes && program != bare && fits(program, platform) && within_limits(size_of(program), measured))
      return std::move(program);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Program> mutate(const Program& program, const Platform& platform, Random& random) {
  return offspring(program, platform, random, [](Mutant& m) {
    apply_some(m, m.g.random.one_of<u32>({2, 3, 4, 6, 8}));
    respell(m.g.program, m.platform, m.g.random);
    return true;
  });
}

std::optional<Program> splice(const Program& into, const Program& from, const Platform& platform, Random& random) {
  return offspring(into, platform, random, [&](Mutant& m) {
    const bool statements = m.g.random.percent(60);
    bool changed = statements && graft_statements(m, from);
    if (statements && !changed) return false;
    for (u32 n = m.g.random.below(3) + (statements ? 0 : 2); n > 0; --n)
      changed = m.apply([&](Mutant& same) { return graft_value(same, from); }) || changed;
    return changed;
  });
}

bool fits(const Program& program, const Platform& platform) {
  return !any_expr(program, [&](const Expr& e) { return e.kind == ExprKind::Apply && !offers(platform, *e.op); }) &&
         !any_spelling(program, [&](const Spelling& s) { return !offers(platform, s); });
}

}  // namespace warpsmith
