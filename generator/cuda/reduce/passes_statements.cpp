// Reduction passes on statements and control flow.
#include "generator/cuda/edit/plain.hpp"
#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/passes.hpp"

namespace warpsmith::passes {
namespace {

Edit replace_with(size_t site, Block (*make)(const Stmt&)) {
  return edit_stmt(site, [make](Program&, const StmtSite& at) { at.replace(make(at.stmt())); });
}

Edit change(size_t site, const std::function<void(Stmt&)>& how) {
  return edit_stmt(site, [how](Program&, const StmtSite& at) { how(at.stmt()); });
}

/// Drops the breaks, and perhaps the continues, that belong to the statement around this block.
Block without_exits(Block block, bool continues) {
  std::erase_if(
      block, [&](const Stmt& s) { return s.kind == StmtKind::Break || (continues && s.kind == StmtKind::Continue); });
  for (Stmt& s : block) {
    for (Block& inner : s.blocks) {
      if (s.kind == StmtKind::If) inner = without_exits(std::move(inner), continues);
    }
  }
  return block;
}

/// The loop's body, once or twice, with its counter.
Block trips(const Stmt& loop, int count) {
  Block result;
  for (int trip = 0; trip < count; ++trip) {
    if (loop.kind == StmtKind::For) result.push_back(assign(loop.exprs[0], loop.exprs[trip == 0 ? 1 : 3]));
    const Block body = without_exits(loop.blocks[0], true);
    result.insert(result.end(), body.begin(), body.end());
  }
  return result;
}

void unwrap_switch(size_t site, const Stmt& s, Edits& edits) {
  for (size_t arm = 0; arm < s.blocks.size(); ++arm) {
    edits.push_back(edit_stmt(
        site, [arm](Program&, const StmtSite& at) { at.replace(without_exits(at.stmt().blocks[arm], false)); }));
  }
  for (size_t arm = 0; arm < s.cases.size(); ++arm) {
    edits.push_back(change(site, [arm](Stmt& t) {
      const Expr test = operate("eq", {t.exprs[0], constant(t.exprs[0].type.scalar, t.cases[arm])});
      t = if_then(test, without_exits(t.blocks[arm], false), without_exits(t.blocks.back(), false));
    }));
    edits.push_back(change(site, [arm](Stmt& t) {
      t.cases.erase(t.cases.begin() + static_cast<std::ptrdiff_t>(arm));
      t.blocks.erase(t.blocks.begin() + static_cast<std::ptrdiff_t>(arm));
    }));
  }
}

void write_condition_out(Program& program, const StmtSite& at) {
  write_out(program, at, cast(Scalar::U32, at.stmt().exprs[0]));
}

/// For a statement that ends in an operation with an effect.
void simplify_effect(size_t site, const Stmt& s, Edits& edits) {
  const Expr& call = s.exprs.back();
  const Operation& op = *call.op;
  for (size_t i = 0; s.kind == StmtKind::Eval && i < call.args.size(); ++i) {
    if (op.effect == Effect::Atomic ? i != 1 : op.passing.empty() || takes_pointer(op, i)) continue;
    edits.push_back(
        edit_stmt(site, [i](Program& p, const StmtSite& at) { write_out(p, at, at.stmt().exprs[0].args[i]); }));
  }
  if (plain_row(op) != nullptr) edits.push_back(change(site, [](Stmt& t) { make_plain(t.exprs.back()); }));
  const std::optional<Block> stores = as_plain_stores(s);
  if (!stores) return;
  edits.push_back(replace_with(site, [](const Stmt& t) { return as_plain_stores(t).value_or(Block{}); }));
  // All of them together may be no simpler than the operation.
  for (size_t i = 0; stores->size() > 1 && i < std::min<size_t>(stores->size(), 4); ++i)
    edits.push_back(edit_stmt(site, [one = (*stores)[i]](Program&, const StmtSite& at) { at.replace({one}); }));
}

}  // namespace

Edits delete_runs(const Program& program) {
  Edits edits;
  each_stmt_site(program, [&](size_t site, const Function&, const Block& block, size_t i) {
    for (size_t count : {16U, 8U, 4U, 2U}) {
      if (i % std::max<size_t>(count / 2, 2) != 0 || i + count > block.size()) continue;
      Edit edit = edit_stmt(site, [count](Program& p, const StmtSite& at) {
        at.replace({}, count);
        remove_dead_code(p);
      });
      edits.push_back({kWholeProgram, std::move(edit.apply)});
    }
  });
  return edits;
}

Edits delete_statements(const Program& program) {
  Edits edits;
  each_stmt_site(program, [&](size_t site, const Function&, const Block&, size_t) {
    edits.push_back(replace_with(site, [](const Stmt&) { return Block{}; }));
  });
  return edits;
}

Edits delete_signals(const Program& program) {
  auto signals = [](const Stmt& s) {
    return s.kind == StmtKind::Eval && s.exprs[0].op != nullptr && s.exprs[0].op->effect == Effect::Sync;
  };
  std::set<Feature> features;
  each_stmt(program, [&](const Stmt& s) {
    if (signals(s)) features.insert(s.exprs[0].op->feature);
  });
  Edits edits;
  auto add = [&](const std::set<Feature>& gone) {
    edits.push_back({kWholeProgram, [signals, gone](Program& p) {
                       auto goes = [&](const Stmt& s) { return signals(s) && gone.contains(s.exprs[0].op->feature); };
                       for (Function& function : p.functions)
                         each_block(function.body, [&](Block& block) { std::erase_if(block, goes); });
                     }});
  };
  if (features.size() > 1) add(features);
  for (const Feature feature : features) add({feature});
  return edits;
}

Edits unwrap_control_flow(const Program& program) {
  Edits edits;
  each_stmt_site(program, [&](size_t site, const Function&, const Block& block, size_t i) {
    const Stmt& s = block[i];
    if (s.kind == StmtKind::If) {
      edits.push_back(replace_with(site, [](const Stmt& t) { return t.blocks[0]; }));
      edits.push_back(replace_with(site, [](const Stmt& t) { return t.blocks[1]; }));
      edits.push_back(edit_stmt(site, write_condition_out));
      if (s.blocks[0].empty())
        edits.push_back(change(site, [](Stmt& t) { t = if_then(operate("not", {t.exprs[0]}), t.blocks[1]); }));
    }
    if (s.is_loop()) {
      edits.push_back(replace_with(site, [](const Stmt& t) { return trips(t, 1); }));
      edits.push_back(replace_with(site, [](const Stmt& t) { return trips(t, 2); }));
      if (s.kind != StmtKind::For) edits.push_back(edit_stmt(site, write_condition_out));
      for (u32 trip = 1; s.kind == StmtKind::For && trip <= 4; ++trip) {
        edits.push_back(edit_stmt(site, [trip](Program&, const StmtSite& at) {
          Block once = trips(at.stmt(), 1);
          once[0].exprs[1] = constant(once[0].exprs[0].type.scalar, trip);
          at.replace(std::move(once));
        }));
      }
      if (s.number != 0) edits.push_back(change(site, [](Stmt& t) { t.number = 0; }));
      if (s.number > 1) edits.push_back(change(site, [](Stmt& t) { t.number = 1; }));
    }
    if (s.kind == StmtKind::Switch) unwrap_switch(site, s, edits);
    if (s.info().wrapper) edits.push_back(replace_with(site, [](const Stmt& t) { return t.blocks[0]; }));
    if (s.kind == StmtKind::Assign && has_effect(s.exprs[1]))
      edits.push_back(change(site, [](Stmt& t) { t = evaluate(t.exprs[1]); }));
    if (!s.exprs.empty() && s.exprs.back().op != nullptr && has_effect(s.exprs.back())) simplify_effect(site, s, edits);
    if (s.kind == StmtKind::Goto) {
      for (StmtKind kind : {StmtKind::Break, StmtKind::Continue})
        edits.push_back(change(site, [kind](Stmt& t) { t = {.kind = kind}; }));
    }
  });
  return edits;
}

}  // namespace warpsmith::passes
