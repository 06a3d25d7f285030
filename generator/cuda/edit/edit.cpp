#include "generator/cuda/edit/edit.hpp"

#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

/// Stops, and returns true, once `visit` does.
template <class B, class Visit>
bool find_stmt(B& block, size_t& site, const Visit& visit) {
  for (size_t i = 0; i < block.size(); ++i) {
    if (visit(site++, block, i)) return true;
    for (auto& inner : block[i].blocks) {
      if (find_stmt(inner, site, visit)) return true;
    }
  }
  return false;
}

/// Whether the operand is used as a place, and not read.
bool names_place(const Expr& parent, size_t operand) {
  return !parent.args[operand].type.is_pointer() && operand == 0 &&
         (parent.kind == ExprKind::Index || parent.kind == ExprKind::Field || parent.kind == ExprKind::Address);
}

bool names_place(const Stmt& s, size_t position) { return position == 0 && s.info().names_place; }

template <class E, class Visit>
bool find_value(E& e, bool place, size_t& site, const Visit& visit) {
  if (!place && visit(site++, e)) return true;
  for (size_t i = 0; i < e.args.size(); ++i) {
    if (find_value(e.args[i], names_place(e, i), site, visit)) return true;
  }
  return false;
}

template <class P, class Visit>
bool find_value(P& program, const Visit& visit) {
  size_t site = 0;
  size_t statements = 0;
  for (auto& function : program.functions) {
    auto in_stmt = [&](size_t, auto& block, size_t index) {
      auto& s = block[index];
      for (size_t i = 0; i < s.exprs.size(); ++i) {
        if (find_value(s.exprs[i], names_place(s, i), site, [&](size_t at, auto& e) { return visit(at, function, e); }))
          return true;
      }
      return false;
    };
    if (find_stmt(function.body, statements, in_stmt)) return true;
  }
  return false;
}

void change_values(Expr& e, bool place, const std::function<void(Expr&)>& change) {
  for (size_t i = 0; i < e.args.size(); ++i) change_values(e.args[i], names_place(e, i), change);
  if (!place) change(e);
}

}  // namespace

void StmtSite::replace(Block with, size_t count) const {
  const auto first = block.begin() + static_cast<std::ptrdiff_t>(index);
  const auto rest = block.erase(first, first + static_cast<std::ptrdiff_t>(std::min(count, block.size() - index)));
  block.insert(rest, std::make_move_iterator(with.begin()), std::make_move_iterator(with.end()));
}

void each_stmt_site(const Program& program, const StmtVisitor& visit) {
  size_t next = 0;
  for (const Function& function : program.functions) {
    find_stmt(function.body, next, [&](size_t site, const Block& block, size_t index) {
      visit(site, function, block, index);
      return false;
    });
  }
}

Edit edit_stmt(size_t site, std::function<void(Program&, const StmtSite&)> change) {
  return {site, [site, change = std::move(change)](Program& program) {
            size_t next = 0;
            for (Function& function : program.functions) {
              auto at_site = [&](size_t at, Block& block, size_t index) {
                if (at == site) change(program, {function, block, index});
                return at == site;
              };
              if (find_stmt(function.body, next, at_site)) return;
            }
          }};
}

void each_value_site(const Program& program, const ExprVisitor& visit) {
  find_value(program, [&](size_t site, const Function& function, const Expr& e) {
    visit(site, function, e);
    return false;
  });
}

Edit edit_value(size_t site, std::function<void(Program&, Expr&)> change) {
  return {site, [site, change = std::move(change)](Program& program) {
            find_value(program, [&](size_t at, Function&, Expr& e) {
              if (at == site) change(program, e);
              return at == site;
            });
          }};
}

void each_value(Function& function, const std::function<void(Expr&)>& change) {
  each_stmt(function.body, [&](Stmt& s) {
    for (size_t i = 0; i < s.exprs.size(); ++i) change_values(s.exprs[i], names_place(s, i), change);
  });
}

}  // namespace warpsmith
