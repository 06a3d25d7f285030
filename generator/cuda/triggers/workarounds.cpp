#include "generator/cuda/triggers/workarounds.hpp"

#include <fmt/format.h>

#include "generator/cuda/edit/edit.hpp"
#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/emit/expression.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/triggers/lowering.hpp"

namespace warpsmith {
namespace {

/// More would only be tried on a program that did not reduce.
constexpr size_t kMaxValues = 12;

/// Computes a value in a statement of its own, through a volatile variable or a function that is not inlined.
void isolate(Program& program, const StmtSite& at, const Expr& value, bool by_call) {
  Stmt user = at.stmt();
  const Expr kept = add_local(at.function, value.type);
  Function rest{.body = {user}};
  each_value(rest, [&](Expr& e) {
    if (e == value) e = kept;
  });
  at.function.locals[kept.id].qualifier = by_call ? Qualifier::None : Qualifier::Volatile;
  at.replace({assign(kept, by_call ? Expr{.kind = ExprKind::Call, .type = value.type, .args = {value}} : value),
              rest.body[0]});
  if (!by_call) return;
  // The new function goes first, so every other one moves up.
  each_expr(program, [&](Expr& e) { e.id += e.kind == ExprKind::Call && e.args != std::vector{value} ? 1 : 0; });
  for (Function& function : program.functions) {
    for (u32& target : function.targets) ++target;
  }
  Function identity{.result = value.type, .inlining = Inlining::Never, .params = 1, .locals = {{.type = value.type}}};
  identity.body = {{.kind = StmtKind::Return, .exprs = {local(identity, 0)}}};
  program.functions.insert(program.functions.begin(), std::move(identity));
}

class WorkaroundSearch {
 public:
  explicit WorkaroundSearch(const Program& program) : program_(program) {}

  std::vector<Rewritten> run() {
    for (size_t f = 0; f < program_.functions.size(); ++f) on_declarations(f);
    each_stmt_site(program_, [&](size_t site, const Function& function, const Block& block, size_t i) {
      on_statement(site, function, block[i]);
    });
    offer("put `#pragma unroll 1` before every loop",
          [](Program& p) { each_stmt(p, [](Stmt& s) { s.number = s.is_loop() ? 1 : s.number; }); });
    for (const Spelling& spelling : spellings()) {
      auto is_it = [&](const Spelling& one) { return &one == &spelling; };
      if (any_spelling(program_, is_it))
        offer("write it without " + spelling.description, [&](Program& p) { drop_spellings(p, is_it); });
    }
    return std::move(found_);
  }

 private:
  void offer(std::string advice, const std::function<void(Program&)>& change) {
    Program changed = program_;
    change(changed);
    if (changed == program_) return;
    remove_unused(changed);
    found_.push_back({std::move(advice), std::move(changed)});
  }

  void on_declarations(size_t f) {
    const Function& function = program_.functions[f];
    const ExpressionPrinter print(program_, function, helpers_);
    if (&function != &program_.kernel()) {
      offer(fmt::format("declare `{}` `__noinline__`", function_name(static_cast<u32>(f))),
            [&](Program& p) { p.functions[f].inlining = Inlining::Never; });
    }
    for (u32 id = function.params; id < std::min<size_t>(function.locals.size(), kMaxValues); ++id) {
      if (function.locals[id].type.pointer) {
        offer(fmt::format("keep an index in place of the pointer `{}`", print.name(id)),
              [&](Program& p) { use_index(p.functions[f], id); });
      } else {
        offer(fmt::format("declare `{}` `volatile`", print.name(id)),
              [&](Program& p) { p.functions[f].locals[id].qualifier = Qualifier::Volatile; });
      }
    }
  }

  void on_statement(size_t site, const Function& function, const Stmt& s) {
    ExpressionPrinter print(program_, function, helpers_);
    for (size_t cut = 1; s.kind == StmtKind::For && cut < std::min<size_t>(s.blocks[0].size(), 4); ++cut) {
      offer(fmt::format("split the loop over `{}` in two after statement {} of its body", print.place(s.exprs[0]), cut),
            edit_stmt(site, [cut](Program&, const StmtSite& at) {
              Block loops{at.stmt(), at.stmt()};
              loops[0].blocks[0].resize(cut);
              loops[1].blocks[0].erase(loops[1].blocks[0].begin(),
                                       loops[1].blocks[0].begin() + static_cast<std::ptrdiff_t>(cut));
              at.replace(std::move(loops));
            }).apply);
    }
    if (s.kind != StmtKind::Assign) return;
    each_expr(s.exprs[1], [&](const Expr& e) {
      if (e.kind != ExprKind::Apply || &e == &s.exprs[1] || ++values_ > kMaxValues) return;
      for (bool by_call : {false, true}) {
        offer(fmt::format("pass `{}` through a {}", print.value(e),
                          by_call ? "`__noinline__` function" : "`volatile` variable"),
              edit_stmt(site, [&](Program& p, const StmtSite& at) { isolate(p, at, e, by_call); }).apply);
      }
    });
  }

  const Program& program_;
  Helpers helpers_;
  std::vector<Rewritten> found_;
  size_t values_ = 0;
};

}  // namespace

std::vector<Rewritten> workarounds_for(const Program& program) { return WorkaroundSearch(program).run(); }

}  // namespace warpsmith
