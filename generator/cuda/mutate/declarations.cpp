// Mutations of variables, attributes, inputs and the launch.
#include <algorithm>

#include "generator/cuda/grammar/values.hpp"
#include "generator/cuda/mutate/mutant.hpp"
#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/typing.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::mutation {
namespace {

using namespace grammar;
using enum Scalar;

/// With more threads, a kernel that uses all of its registers could not be launched.
constexpr u32 kMostThreads = 128;

u32 kernel_id(const Program& program) { return static_cast<u32>(program.functions.size() - 1); }

/// Gives the loads of `variable` other leaves, wherever any value will do.
void replace_loads(Mutant& m, const Expr& variable) {
  if (variable.kind == ExprKind::Local) m.analysis.uses.back()[variable.id].ready = LocalUse::kNever;
  // Backward, so that a load goes after those in its index.
  for (size_t i = m.analysis.values.size(); i-- > 0;) {
    const Value& value = m.analysis.values[i];
    const Site& site = m.analysis.sites[value.site];
    if (site.function != kernel_id(m.g.program) || !is_place(*value.expr) || !names(*value.expr, variable)) continue;
    m.enter(site);
    *value.expr = expression(m.g, value.expr->type.scalar, 0);
  }
}

/// Erases the statements that still name `variable`, and returns the locals that they would have set up.
std::vector<Expr> erase_users(Mutant& m, const Expr& variable) {
  std::vector<Expr> orphans;
  auto uses = [&](const Stmt& s) {
    return std::ranges::any_of(s.exprs, [&](const Expr& e) { return names(e, variable); });
  };
  for (const Site& site : m.analysis.sites) {
    const Stmt& s = site.stmt();
    if (site.function != kernel_id(m.g.program) || s.kind != StmtKind::Assign || !uses(s)) continue;
    const Expr& root = root_of(s.exprs[0]);
    if (root.kind == ExprKind::Local && m.analysis.uses.back()[root.id].ready > site.top) orphans.push_back(root);
  }
  each_block(m.g.program.kernel().body, [&](Block& block) { std::erase_if(block, uses); });
  return orphans;
}

/// Whether the statement copies, signals, waits or works on arrays, or calls a function with such a step.
bool takes_step(const Program& program, const Stmt& s) {
  if (s.exprs.empty()) return false;
  const Expr& e = s.exprs.back();
  if (e.kind != ExprKind::Call) return is_protocol(e);
  // A callee that gets the workspace has a step of its own, and a table's targets have all the same parameters.
  const Function& callee = program.functions[e.id];
  return any_expr(program.functions[callee.targets.empty() ? e.id : callee.targets[0]].body, is_protocol);
}

/// The arrays that the kernel's steps work on. No step can stay without its partners, so they all go together.
std::vector<Expr> arrays_of_steps(const Program& program) {
  std::vector<Expr> arrays;
  each_stmt(program.kernel().body, [&](const Stmt& s) {
    if (!takes_step(program, s)) return;
    for (const Expr& arg : s.exprs.back().args) {
      const Expr& root = arg.kind == ExprKind::Address ? root_of(arg.args[0]) : arg;
      if (root.type.is_array() && std::ranges::count(arrays, root) == 0) arrays.push_back(root);
    }
  });
  return arrays;
}

Shape random_shape(Random& random, const Shape& old) {
  const u32 threads = random.percent(50) ? old.block_threads() : random.one_of<u32>({33, 48, 64, 64, 64, 70, 96});
  Shape shape{.grid = random.percent(70) ? old.grid : random.between(1, 2), .block = {threads, 1, 1}};
  for (size_t axis = 1; axis < 3 && random.percent(35); ++axis) {
    const u32 part = random.one_of<u32>({2, 2, 3, 4, 5, 7, 8});
    if (shape.block[0] % part != 0) break;
    shape.block[0] /= part;
    shape.block[axis] = part;
  }
  return shape;
}

/// Repeats or drops elements at the end of the innermost dimension.
void resize(Variable& v, u32 length) {
  u32& columns = v.type.dims[v.type.dims[1] != 0 ? 1 : 0];
  for (auto& list : v.data) {
    const size_t scalars = list.size() / v.type.count();
    std::vector<Bits> resized;
    for (size_t row = 0; row < list.size(); row += columns * scalars) {
      for (size_t i = 0; i < length * scalars; ++i) resized.push_back(list[row + (i % (columns * scalars))]);
    }
    list = std::move(resized);
  }
  columns = length;
}

}  // namespace

bool add_variable(Mutant& m) {
  Context& g = m.g;
  Program& program = g.program;
  const Scalar type = g.policy.any_type(g.random);
  const Scalar stored = type == F16 || type == BF16 ? F32 : type;
  const u32 threads = program.shape.threads();
  const Expr self = builtin(Builtin::GlobalThread);
  Variable input{.type = Type(stored).array(threads), .storage = Storage::Input};
  for (u32 set = 0; set < program.input_sets; ++set) input.data.push_back(input_values(g.random, stored, threads));
  const Expr variable = add_local(program.kernel(), type);
  Stmt load = assign(variable, convert(type, index(add_global(program, std::move(input)), self)));
  Expr value = as_integer(variable);
  const Expr output = add_global(program, {.type = value.type.array(threads), .storage = Storage::Output});
  Block& body = program.kernel().body;
  const bool has_ending = !body.empty() && ends_kernel(body.back());
  body.insert(body.end() - (has_ending ? 1 : 0), assign(index(output, self), std::move(value)));
  body.insert(body.begin(), std::move(load));

  m.reanalyze();
  const Site* site = m.enter_open_site([&](const Site& s) { return s.function == kernel_id(program); });
  if (site != nullptr) m.insert(*site, {update(g, variable)});
  return true;
}

bool forget_variable(Mutant& m) {
  const Program& program = m.g.program;
  std::vector<Expr> choices;
  for (u32 id = 0; id < program.kernel().locals.size(); ++id) {
    const LocalUse& use = m.analysis.uses.back()[id];
    const Expr variable = local(program.kernel(), id);
    if (use.first < use.last) choices.insert(choices.end(), variable.type.is_scalar() ? 1 : 2, variable);
  }
  for (u32 id = 0; id < program.globals.size(); ++id) {
    const Storage storage = program.globals[id].storage;
    if (storage != Storage::Input && storage != Storage::Output) choices.push_back(global(program, id));
  }
  // Outputs that no variable feeds any more have no other way to go.
  const Site* store = m.site_where([&](const Site& s) {
    return stores_to(program, s.stmt(), Storage::Output) &&
           !any_expr(s.stmt().exprs[1], [](const Expr& e) { return e.kind == ExprKind::Local; });
  });
  if (store != nullptr && m.g.random.percent(20)) {
    store->block->erase(store->block->begin() + static_cast<std::ptrdiff_t>(store->index));
    return true;
  }
  if (choices.size() < 3) return false;
  std::vector<Expr> doomed{m.g.random.pick(choices)};
  const std::vector<Expr> arrays = arrays_of_steps(program);
  const bool ends_steps = std::ranges::count(arrays, doomed[0]) != 0;
  if (ends_steps) doomed = arrays;
  for (size_t i = 0; i < doomed.size(); ++i) {
    const Expr variable = doomed[i];
    if (i != 0) m.reanalyze();
    replace_loads(m, variable);
    for (const Expr& orphan : erase_users(m, variable)) {
      if (std::ranges::count(doomed, orphan) == 0) doomed.push_back(orphan);
    }
  }
  each_block(m.g.program.kernel().body, [&](Block& block) {
    std::erase_if(block,
                  [&](const Stmt& s) { return ends_steps && s.kind == StmtKind::Eval && takes_step(program, s); });
  });
  return true;
}

bool change_inlining(Mutant& m) {
  std::vector<Function>& functions = m.g.program.functions;
  if (functions.size() < 2) return false;
  Function& function = functions[m.g.random.below(functions.size() - 1)];
  const Inlining inlining = m.g.random.one_of({Inlining::Default, Inlining::Never, Inlining::Always});
  return function.targets.empty() && std::exchange(function.inlining, inlining) != inlining;
}

bool change_qualifier(Mutant& m) {
  Random& random = m.g.random;
  std::vector<Variable*> choices;
  for (Variable& v : m.g.program.globals) {
    if (v.storage == Storage::Input || is_shared(v.storage)) choices.push_back(&v);
  }
  for (Function& function : m.g.program.functions) {
    for (Variable& v : std::span(function.locals).subspan(function.params)) choices.push_back(&v);
  }
  std::erase_if(choices, [](const Variable* v) { return !v->type.base().is_scalar(); });
  if (choices.empty()) return false;
  Variable& v = *random.pick(choices);
  Qualifier qualifier = Qualifier::None;
  // The optimizer sees nothing through a volatile, so few variables may be one at a time.
  if (v.storage == Storage::Input) {
    qualifier = random.one_of({Qualifier::None, Qualifier::Restrict, Qualifier::Ldg});
  } else if (random.percent(30)) {
    qualifier = Qualifier::Volatile;
  }
  return std::exchange(v.qualifier, qualifier) != qualifier;
}

bool change_inputs(Mutant& m) {
  Random& random = m.g.random;
  std::vector<Variable*> choices;
  for (Variable& v : m.g.program.globals) {
    // What is the same in all input sets may stand for a constant that the program relies on.
    const bool fixed = has_inputs(v.storage) && v.storage != Storage::Input &&
                       std::ranges::count(v.data, v.data[0]) == std::ssize(v.data);
    if (!v.data.empty() && !fixed) choices.push_back(&v);
  }
  if (choices.empty()) return false;
  Variable& v = *random.pick(choices);
  const Layout layout = layout_of(m.g.program, v.type);
  const u32 rows = v.type.dims[1] != 0 ? v.type.dims[0] : 1;
  const size_t length = layout.leaves.size() / rows;
  const size_t first = length * random.below(rows);
  const size_t run = v.type.record < 0 ? length : 1;
  for (auto& list : v.data) {
    for (size_t i = first; i < first + length; i += run)
      std::ranges::copy(initial_values(random, v.storage, layout.leaves[i].scalar, static_cast<u32>(run)), &list[i]);
  }
  return true;
}

bool change_launch(Mutant& m) {
  Program& program = m.g.program;
  Random& random = m.g.random;
  if (random.percent(35) && program.shape.block_threads() <= kMostThreads) {
    std::array<u32, 2> bounds{};
    if (random.percent(40)) bounds = {random.one_of<u32>({128, 256}), random.one_of<u32>({0, 1, 4})};
    return std::exchange(program.launch_bounds, bounds) != bounds;
  }
  const Shape shape = random_shape(random, program.shape);
  return shape != program.shape && reshape(program, shape);
}

bool reshape(Program& program, const Shape& shape) {
  const Shape old = program.shape;
  const bool same_blocks = shape.block_threads() == old.block_threads();
  if (!same_blocks && (shape.block_threads() > kMostThreads || any_stmt(program, [&](const Stmt& s) {
                         return s.blocks.empty() && needs_convergence(program, s);
                       }))) {
    return false;
  }
  auto has_column_a_thread = [&](const Variable& v) {
    return v.type.dims[v.type.dims[1] != 0 ? 1 : 0] == old.threads();
  };
  const bool resizes = !same_blocks || shape.grid != old.grid;
  const bool tied = any_stmt(program, ends_kernel) || std::ranges::any_of(program.globals, [&](const Variable& v) {
                      return v.storage == Storage::Global || (is_shared(v.storage) && !same_blocks) ||
                             (v.storage == Storage::Output && !has_column_a_thread(v));
                    });
  if (resizes && tied) return false;
  for (Variable& v : program.globals) {
    if (resizes && is_buffer(v.storage) && has_column_a_thread(v)) resize(v, shape.threads());
  }
  program.shape = shape;
  if (program.launch_bounds[0] < shape.block_threads()) program.launch_bounds = {};
  infer_types(program);
  return true;
}

}  // namespace warpsmith::mutation
