// Reduction passes on functions and on tables of them.
#include <set>

#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/passes.hpp"

namespace warpsmith::passes {
namespace {

/// Replaces a call by the callee's body. Only a return at the end can be translated.
void inline_call(Program& program, const StmtSite& at) {
  const Stmt& site = at.stmt();
  const Expr& invocation = site.exprs.back();
  const Function callee = program.functions[invocation.id];
  const auto first = static_cast<u32>(at.function.locals.size());
  at.function.locals.insert(at.function.locals.end(), callee.locals.begin(), callee.locals.end());
  Block body = callee.body;
  each_expr(body, [&](Expr& e) {
    if (e.kind != ExprKind::Local) return;
    e = e.id < callee.params && e.type.is_array() ? invocation.args[e.id] : local(at.function, first + e.id);
  });
  each_stmt(body, [](Stmt& s) { s.number += s.info().names_label ? 1000 : 0; });
  if (!body.empty() && body.back().kind == StmtKind::Return) {
    const Stmt last = body.back();
    body.pop_back();
    if (site.kind == StmtKind::Assign) body.push_back(assign(site.exprs[0], last.exprs[0]));
  }
  for (u32 i = callee.params; i-- > 0;) {
    if (!invocation.args[i].type.is_array())
      body.insert(body.begin(), assign(local(at.function, first + i), invocation.args[i]));
  }
  at.replace(std::move(body));
}

void remove_parameter(Program& program, u32 id, u32 param) {
  Function& function = program.functions[id];
  // It becomes the last local. If the body still reads it, the reference will say so.
  const auto last = static_cast<u32>(function.locals.size() - 1);
  std::rotate(function.locals.begin() + param, function.locals.begin() + param + 1, function.locals.end());
  --function.params;
  each_expr(function.body, [&](Expr& e) {
    if (e.kind == ExprKind::Local && e.id >= param) e.id = e.id == param ? last : e.id - 1;
  });
  each_expr(program, [&](Expr& e) {
    if (e.kind == ExprKind::Call && e.id == id) e.args.erase(e.args.begin() + param);
  });
}

/// A table's first parameter is the index, and its targets have all the others.
void remove_with_targets(Program& program, u32 id, u32 param) {
  const std::vector<u32>& targets = program.functions[id].targets;
  for (const u32 target : std::set(targets.begin(), targets.end())) remove_parameter(program, target, param - 1);
  remove_parameter(program, id, param);
}

/// Visits each statement that ends in a call.
template <class Visit>
void each_call_site(const Program& program, const Visit& visit) {
  each_stmt_site(program, [&](size_t site, const Function& caller, const Block& block, size_t i) {
    if (!block[i].exprs.empty() && block[i].exprs.back().kind == ExprKind::Call)
      visit(site, caller, program.functions[block[i].exprs.back().id]);
  });
}

Edit call_directly(size_t site, u32 target, Inlining inlining) {
  return edit_stmt(site, [=](Program& p, const StmtSite& at) {
    Expr& call = at.stmt().exprs.back();
    call.id = target;
    call.args.erase(call.args.begin());
    p.functions[target].inlining = inlining;
  });
}

}  // namespace

Edits simplify_tables(const Program& program) {
  Edits edits;
  auto add = [&](std::function<void(Program&)> apply) { edits.push_back({kWholeProgram, std::move(apply)}); };
  each_call_site(program, [&](size_t site, const Function&, const Function& callee) {
    for (const u32 target : callee.targets) {
      // A pointer may only keep the callee from being inlined.
      for (const Inlining inlining : {Inlining::Default, Inlining::Never})
        add(call_directly(site, target, inlining).apply);
    }
  });
  for (u32 id = 0; id < program.functions.size(); ++id) {
    const std::vector<u32>& targets = program.functions[id].targets;
    for (const u32 kept : targets) {
      add([=](Program& p) { std::ranges::fill(p.functions[id].targets, kept); });
      for (const u32 gone : targets)
        add([=](Program& p) { std::ranges::replace(p.functions[id].targets, gone, kept); });
    }
    if (targets.size() > 1) add([id](Program& p) { p.functions[id].targets.pop_back(); });
  }
  return edits;
}

Edits simplify_functions(const Program& program) {
  Edits edits;
  auto add = [&](std::function<void(Program&)> apply) { edits.push_back({kWholeProgram, std::move(apply)}); };
  each_call_site(program, [&](size_t site, const Function& caller, const Function& callee) {
    if (callee.targets.empty() && &callee != &caller) add(edit_stmt(site, inline_call).apply);
  });
  for (u32 id = 0; id + 1 < program.functions.size(); ++id) {
    const Function& function = program.functions[id];
    add([id](Program& p) { p.functions[id].inlining = Inlining::Default; });
    for (u32 param = function.targets.empty() ? 0 : 1; param < function.params; ++param)
      add([id, param](Program& p) { remove_with_targets(p, id, param); });
  }
  return edits;
}

}  // namespace warpsmith::passes
