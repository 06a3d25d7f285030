// Reduction passes that choose which value a kernel shows.
#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/passes.hpp"

namespace warpsmith::passes {
namespace {

bool writes_output(const Program& program, const Stmt& s) {
  if (s.kind != StmtKind::Assign) return false;
  const Expr& root = root_of(s.exprs[0]);
  return root.kind == ExprKind::Global && program.globals[root.id].storage == Storage::Output;
}

}  // namespace

void write_out(Program& program, const StmtSite& at, const Expr& value) {
  const Expr output =
      add_global(program, {.type = value.type.array(program.shape.threads()), .storage = Storage::Output});
  at.replace({assign(index(output, builtin(Builtin::GlobalThread)), value)});
}

Edits keep_one_output(const Program& program) {
  size_t outputs = 0;
  each_stmt(program, [&](const Stmt& s) { outputs += writes_output(program, s) ? 1 : 0; });
  Edits edits;
  // The last choice keeps none, for a failure that needs no output or shows in other memory.
  for (size_t keep = 0; keep <= outputs; ++keep) {
    edits.push_back({kWholeProgram, [keep](Program& p) {
                       size_t seen = 0;
                       each_block(p.kernel().body, [&](Block& block) {
                         std::erase_if(block, [&](const Stmt& s) { return writes_output(p, s) && seen++ != keep; });
                       });
                       remove_dead_code(p);
                     }});
  }
  edits.push_back({kWholeProgram, remove_dead_code});
  return edits;
}

Edits show_one_value(const Program& program) {
  Edits edits;
  each_stmt_site(program, [&](size_t site, const Function& function, const Block& block, size_t i) {
    const Stmt& s = block[i];
    if (&function != &program.kernel() || s.kind != StmtKind::Assign || !s.exprs[1].type.is_int() ||
        has_effect(s.exprs[1]) || writes_output(program, s))
      return;
    const Edit show = edit_stmt(site, [](Program& p, const StmtSite& at) { write_out(p, at, at.stmt().exprs[1]); });
    edits.push_back(
        {kWholeProgram, [show](Program& p) {
           show.apply(p);
           const size_t kept = p.globals.size() - 1;
           Block& body = p.kernel().body;
           auto shows = [&](const Stmt& t) { return writes_output(p, t) && root_of(t.exprs[0]).id == kept; };
           const auto last = std::ranges::find_if(body, [&](const Stmt& t) { return any_stmt(Block{t}, shows); });
           body.erase(last + 1, body.end());
           each_block(body, [&](Block& inner) {
             std::erase_if(inner, [&](const Stmt& t) { return writes_output(p, t) && !shows(t); });
           });
           remove_dead_code(p);
         }});
  });
  return edits;
}

Edits show_wide_values(const Program& program) {
  Edits edits;
  each_stmt_site(program, [&](size_t site, const Function& function, const Block& block, size_t i) {
    const Stmt& s = block[i];
    if (&function != &program.kernel() || (s.kind != StmtKind::If && !writes_output(program, s))) return;
    const Expr& shown = s.exprs.back();
    if (!shown.type.is_int() && shown.type != Scalar::Bool) return;
    each_expr(shown, [&](const Expr& e) {
      if (e.type.is_int() && e.kind != ExprKind::Constant && width(e.type.scalar) > width(shown.type.scalar))
        edits.push_back(edit_stmt(site, [e](Program& p, const StmtSite& at) { write_out(p, at, e); }));
    });
  });
  return edits;
}

}  // namespace warpsmith::passes
