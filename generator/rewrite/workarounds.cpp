#include "generator/rewrite/workarounds.hpp"

#include <fmt/format.h>

#include "generator/emit/expression.hpp"
#include "generator/program/build.hpp"
#include "generator/program/walk.hpp"
#include "generator/rewrite/edit.hpp"
#include "generator/rewrite/tidy.hpp"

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

/// Replaces a pointer that only ever points into one array by an index into it.
void use_index(Function& function, u32 id) {
  std::optional<Expr> array;
  bool single = true;
  each_stmt(function.body, [&](const Stmt& s) {
    if (s.kind != StmtKind::Assign || !s.exprs[0].type.is_pointer() || !is_local(root_of(s.exprs[0]), id)) return;
    const Expr& value = s.exprs[1];
    single = single && value.kind == ExprKind::Address && value.args[0].kind == ExprKind::Index &&
             (!array || *array == value.args[0].args[0]);
    if (single) array = value.args[0].args[0];
  });
  if (!single || !array) return;
  const Type type = Type(Scalar::U32).array(function.locals[id].type.dims[0], function.locals[id].type.dims[1]);
  const Expr indices = add_local(function, type);
  auto as_index = [&](Expr place) {
    each_expr(place, [&](Expr& e) {
      if (is_local(e, id)) e = indices;
      if (e.kind == ExprKind::Index && root_of(e) == indices) e.type = e.args[0].type.element();
    });
    return place;
  };
  each_stmt(function.body, [&](Stmt& s) {
    if (s.kind == StmtKind::Assign && s.exprs[0].type.is_pointer() && is_local(root_of(s.exprs[0]), id)) {
      s = assign(as_index(s.exprs[0]), cast(Scalar::U32, s.exprs[1].args[0].args[1]));
    }
  });
  each_value(function, [&](Expr& e) {
    if (e.type.is_pointer() && is_local(root_of(e), id))
      e = {.kind = ExprKind::Address, .type = e.type, .args = {index(*array, as_index(e))}};
  });
  each_expr(function.body, fold_address);
}

class Search {
 public:
  explicit Search(const Program& program) : program_(program) {}

  std::vector<Rewritten> run() {
    for (size_t f = 0; f < program_.functions.size(); ++f) on_declarations(f);
    each_stmt_site(program_, [&](size_t site, const Function& function, const Block& block, size_t i) {
      on_statement(site, function, block[i]);
    });
    offer("put `#pragma unroll 1` before every loop",
          [](Program& p) { each_stmt(p, [](Stmt& s) { s.number = s.is_loop() ? 1 : s.number; }); });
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

std::vector<Rewritten> workarounds_for(const Program& program) { return Search(program).run(); }

}  // namespace warpsmith
