#include "generator/cuda/emit/declarations.hpp"

#include <algorithm>
#include <map>

#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

/// Numbers the statements in the order of the text, so that a scope is a range of numbers.
class UseScan {
 public:
  struct Use {
    const Stmt* first = nullptr;  ///< Where the local is first named.
    size_t from = 0;
    size_t last = 0;
    size_t scope_end = 0;  ///< Of a declaration at `first`.
    bool escapes = false;  ///< Its address is taken.
  };

  explicit UseScan(const Function& function) : uses(function.locals.size()) { block(function.body); }

  /// Whether a goto from before `from` lands in the range. C++ forbids a jump past an initializer.
  [[nodiscard]] bool entered(size_t from, size_t end) const {
    return std::ranges::any_of(jumps_, [&](const auto& jump) {
      return jump.second.first < from && jump.second.second > from && jump.second.second < end;
    });
  }

  std::vector<Use> uses;

 private:
  void block(const Block& statements) {
    std::vector<u32> opened;
    for (const Stmt& s : statements) {
      const size_t position = next_++;
      if (s.kind == StmtKind::Goto) jumps_.try_emplace(s.number, position, 0);
      if (s.kind == StmtKind::Label && jumps_.contains(s.number)) jumps_[s.number].second = position;
      for (const Expr& root : s.exprs) each_expr(root, [&](const Expr& e) { note(e, s, position); });
      for (const Block& inner : s.blocks) block(inner);
      if (assigns(s) && s.exprs[0].kind == ExprKind::Local && uses[s.exprs[0].id].first == &s) {
        uses[s.exprs[0].id].scope_end = next_;
        if (s.kind == StmtKind::Assign) opened.push_back(s.exprs[0].id);
      }
    }
    for (u32 id : opened) uses[id].scope_end = next_;
  }

  void note(const Expr& e, const Stmt& s, size_t position) {
    if (e.kind == ExprKind::Address && root_of(e.args[0]).kind == ExprKind::Local)
      uses[root_of(e.args[0]).id].escapes = true;
    if (e.kind != ExprKind::Local) return;
    Use& use = uses[e.id];
    if (use.first == nullptr) use = {.first = &s, .from = position};
    use.last = position;
  }

  size_t next_ = 0;
  std::map<u32, std::pair<size_t, size_t>> jumps_;  ///< By label: the first goto, and the label.
};

}  // namespace

Declarations place_declarations(const Function& function) {
  const UseScan scan(function);
  Declarations result;
  for (u32 id = function.params; id < function.locals.size(); ++id) {
    const UseScan::Use& use = scan.uses[id];
    if (use.first == nullptr) continue;
    // A spelling may put its statement in a scope of its own.
    const bool enclosed = use.first->spelling != nullptr && use.first->kind != StmtKind::For;
    if (!enclosed && use.last < use.scope_end && !use.escapes && !scan.entered(use.from, use.scope_end) &&
        !any_expr(use.first->exprs[1], [&](const Expr& e) { return is_local(e, id); })) {
      result.declaring.insert(use.first);
    } else {
      result.at_top.push_back(id);
    }
  }
  return result;
}

}  // namespace warpsmith
