#include "generator/cuda/mutate/analysis.hpp"

#include <algorithm>
#include <set>

#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::mutation {
namespace {

constexpr u32 kUnknownTrips = 8;
constexpr u32 kMostTrips = 1000;

/// Looks through casts and conversions.
const Expr& uncast(const Expr& e) {
  const bool converts = e.kind == ExprKind::Cast || (e.kind == ExprKind::Apply && e.op->name.starts_with("to_"));
  return converts ? uncast(e.args[0]) : e;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

bool applies(const Expr& e, std::initializer_list<std::string_view> names) {
  return e.kind == ExprKind::Apply && std::ranges::count(names, e.op->name) != 0;
}

/// A constant, or a parameter that may stand for one.
bool is_fixed(const Expr& e) { return e.kind == ExprKind::Constant || e.kind == ExprKind::Global; }

/// The x of `x & 7`, `x % 5` or `min(max(x, 0), 4)`, whose range holds whatever x is.
Expr* shielded_operand(Expr& e) {
  if (!applies(e, {"and", "rem", "min", "max"}) || !e.type.is_int() || !is_fixed(e.args[1])) return nullptr;
  if (applies(e, {"and", "rem"})) return e.args.data();
  return applies(e.args[0], {"min", "max"}) && is_fixed(e.args[0].args[1]) ? e.args[0].args.data() : nullptr;
}

bool calls(const Stmt& stmt, u32 function) {
  return any_expr(stmt, [&](const Expr& e) { return e.kind == ExprKind::Call && e.id == function; });
}

bool leaves_loop(const Stmt& s) { return s.kind == StmtKind::Break || s.kind == StmtKind::Continue; }

/// The size of a loop's start, limit or stride.
u32 magnitude(const Program& program, const Expr& given) {
  const Expr& e = uncast(given);
  if (applies(e, {"and", "rem"})) return magnitude(program, e.args[1]);
  const bool parameter = e.kind == ExprKind::Global && program.globals[e.id].storage == Storage::Param;
  if (!e.type.is_int() || (e.kind != ExprKind::Constant && !parameter)) return kUnknownTrips;
  return static_cast<u32>(std::min<Bits>(parameter ? program.globals[e.id].data[0][0] : e.value, kMostTrips));
}

class Analyzer {
 public:
  Analyzer(Program& program, u32 id, Analysis& analysis)
      : program_(program),
        id_(id),
        function_(program.functions[id]),
        analysis_(analysis),
        uses_(analysis.uses.emplace_back(function_.locals.size())) {}

  void run() {
    find_lifetimes();
    each_expr(function_.body, [&](const Expr& e) {
      for (size_t i = 0; e.op != nullptr && i < e.op->passing.size(); ++i) {
        if (e.args[i].kind == ExprKind::Address) operated_on_.push_back(root_of(e.args[i].args[0]));
      }
    });
    const size_t first = analysis_.sites.size();
    for (size_t top = 0; top < function_.body.size(); ++top) {
      const Stmt& s = function_.body[top];
      if (ends_kernel(s)) {
        analysis_.sites.push_back({.function = id_, .block = &function_.body, .index = top, .top = top});
        break;
      }
      visit({.function = id_,
             .block = &function_.body,
             .index = top,
             .top = top,
             .trips = is_kernel() ? 1U : 4U,
             .together = is_kernel() && !returned_ && jumps_.empty(),
             .pinned = sets_up(top) || writes_out(s)});
    }
    for (Site& site : std::span(analysis_.sites).subspan(first)) site.pinned = site.pinned || is_needed(site);
    // Only now is it known which locals steer.
    std::erase_if(analysis_.values, [&](const Value& value) {
      const Stmt& s = analysis_.sites[value.site].stmt();
      return value.site >= first && s.kind == StmtKind::Assign && s.exprs[0].kind == ExprKind::Local &&
             uses_[s.exprs[0].id].steers;
    });
  }

 private:
  [[nodiscard]] bool is_kernel() const { return &function_ == &program_.kernel(); }

  void find_lifetimes() {
    for (u32 id = 0; id < function_.params; ++id) uses_[id].ready = 0;
    std::set<u32> jumps;
    for (size_t top = 0; top < function_.body.size(); ++top) {
      const Stmt& s = function_.body[top];
      each_expr(s, [&](const Expr& e) {
        if (e.kind != ExprKind::Local) return;
        uses_[e.id].first = std::min(uses_[e.id].first, top);
        uses_[e.id].last = top;
      });
      holds(s, [&](const Stmt& inner) {
        if (inner.kind == StmtKind::Goto) jumps.insert(inner.number);
        if (inner.kind == StmtKind::Label) jumps.erase(inner.number);
        return false;
      });
      if (jumps.empty()) note_setup(s, top);
    }
  }

  /// A scalar is set by one assignment. An array or record is set by a loop, or by a run of assignments.
  void note_setup(const Stmt& s, size_t top) {
    if (s.kind == StmtKind::For && !s.blocks[0].empty()) {
      const Stmt& inner = s.blocks[0].back();
      if (inner.kind != StmtKind::Assign || inner.exprs[0].kind != ExprKind::Local) note_setup(inner, top);
    }
    if (s.kind != StmtKind::Assign || root_of(s.exprs[0]).kind != ExprKind::Local) return;
    const Expr& root = root_of(s.exprs[0]);
    LocalUse& use = uses_[root.id];
    const bool goes_on = use.ready == top && !root.type.is_scalar() && !names(s.exprs[1], root);
    if (use.ready == LocalUse::kNever || goes_on) use.ready = top + 1;
  }

  /// Whether a later statement relies on this one for a local's first value.
  [[nodiscard]] bool sets_up(size_t top) const {
    return std::ranges::any_of(std::span(uses_).subspan(function_.params), [&](const LocalUse& use) {
      return use.last > top &&
             (use.first == top || (use.first < top && top < use.ready && use.ready != LocalUse::kNever));
    });
  }

  [[nodiscard]] bool writes_out(const Stmt& stmt) const {
    return holds(stmt, [&](const Stmt& s) { return stores_to(program_, s, Storage::Output); }) &&
           !holds(stmt, StmtKind::Return);
  }

  /// Whether it holds what may be the first store to a word of shared memory, or of a callee's workspace.
  [[nodiscard]] bool sets_memory_up(const Stmt& stmt) const {
    return holds(stmt, [&](const Stmt& s) {
      if (s.kind != StmtKind::Assign) return false;
      const Expr& to = s.exprs[0];
      if (!is_kernel() && to.kind == ExprKind::Index && to.args[0].type.pointer) return !names(s.exprs[1], to.args[0]);
      return (stores_to(program_, s, Storage::Shared) || stores_to(program_, s, Storage::DynamicShared)) &&
             !names(s.exprs[1], root_of(to));
    });
  }

  [[nodiscard]] bool is_needed(const Site& site) const {
    const Stmt& s = site.stmt();
    if (s.kind == StmtKind::Label || (s.kind == StmtKind::Return && site.depth == 0)) return true;
    if (sets_memory_up(s)) return true;
    // Copies, signals and waits come in sets, and the accesses to their arrays belong to them.
    if (any_expr(s, [&](const Expr& e) {
          return (e.op != nullptr && e.op->effect == Effect::Sync) || std::ranges::count(operated_on_, e) != 0;
        }))
      return true;
    if (is_barrier(program_, s)) {
      return !is_kernel() || std::ranges::any_of(program_.globals, [](const Variable& v) {
        return is_shared(v.storage) || v.storage == Storage::Global;
      });
    }
    if (s.kind != StmtKind::Assign || root_of(s.exprs[0]).kind != ExprKind::Local) return false;
    const LocalUse& use = uses_[root_of(s.exprs[0]).id];
    return use.steers || use.ready > site.top;
  }

  void visit(const Site& site) {
    Stmt& s = site.stmt();
    analysis_.sites.push_back(site);
    const bool convergent = needs_convergence(program_, s);
    const bool together_in_loop = site.loop != nullptr && needs_convergence(program_, *site.loop);
    may_change_ = s.blocks.empty() || (!convergent && !sets_memory_up(s) && !holds(s, StmtKind::Return) &&
                                       !(together_in_loop && holds(s, leaves_loop)));
    own_expressions(site);
    if (s.kind == StmtKind::Goto) jumps_.insert(s.number);
    if (s.kind == StmtKind::Label) jumps_.erase(s.number);
    returned_ = returned_ || s.kind == StmtKind::Return;

    Site inner = site;
    ++inner.depth;
    inner.together = false;
    if (s.is_loop()) {
      inner.trips = std::min(site.trips * trips_of(program_, *site.block, site.index), kMostTrips);
      inner.loop = &s;
    }
    if (s.kind == StmtKind::For) inner.counters.push_back(s.exprs[0]);
    for (Block& block : s.blocks) {
      inner.block = &block;
      for (inner.index = 0; inner.index < block.size(); ++inner.index) {
        inner.open = !site.pinned && (inner.index == 0 ? !s.is_loop() || s.kind == StmtKind::For
                                                       : block[inner.index - 1].kind != StmtKind::Goto);
        visit(inner);
      }
    }
  }

  void own_expressions(const Site& site) {
    using enum StmtKind;
    Stmt& s = site.stmt();
    switch (s.kind) {
      case Assign: return assignment(s, site.pinned && is_place(uncast(s.exprs[1])));
      case If: return calls(s, id_) ? bound(s.exprs[0]) : free(s.exprs[0]);
      case Switch:
      case For:
      case While:
      case DoWhile:
      case Copy:
        for (Expr& e : s.exprs) bound(e);
        return;
      default:
        for (Expr& e : s.exprs) free(e);
    }
  }

  void assignment(Stmt& s, bool keep) {
    operands(s.exprs[0]);
    if (keep) return;
    const size_t first = analysis_.values.size();
    free(s.exprs[1]);
    const Expr& top = uncast(s.exprs[1]);
    if (!carries(s)) return;
    for (Value& value : std::span(analysis_.values).subspan(first))
      value.carried = &uncast(*value.expr) == &top || &uncast(*value.expr) == &uncast(top.args[0]);
  }

  /// An expression that may have any value.
  void free(Expr& e) {
    if (may_change_ && e.type.is_scalar() && e.type != Scalar::Approx && !has_effect(e))
      analysis_.values.push_back({&e, analysis_.sites.size() - 1, false});
    operands(e);
  }

  /// An expression that has to stay in its range.
  void bound(Expr& e) {
    if (Expr* inside = shielded_operand(e)) return free(*inside);
    if (e.type == Scalar::Bool && applies(e, {"and"})) {
      bound(e.args[0]);
      return free(e.args[1]);
    }
    if (e.kind == ExprKind::Local && e.type.is_scalar()) uses_[e.id].steers = true;
    if (is_place(e)) return operands(e);
    for (Expr& arg : e.args) bound(arg);
  }

  /// An expression that is left as it is, and whose locals must stay in their range.
  void fix(const Expr& e) {
    if (e.kind == ExprKind::Local) uses_[e.id].steers = uses_[e.id].steers || e.type.is_scalar();
    if (applies(e, {"and", "rem"}) && is_fixed(e.args[1])) return;
    for (const Expr& arg : e.args) fix(arg);
  }

  void operands(Expr& e) {
    switch (e.kind) {
      case ExprKind::Index: {
        // Which thread touches which element of common memory is left as it is.
        const Variable* variable = variable_of(program_, function_, e);
        if (variable == nullptr || (variable->storage != Storage::Local && !is_readonly(variable->storage)))
          return fix(e.args[1]);
        operands(e.args[0]);
        return bound(e.args[1]);
      }
      case ExprKind::Field: return operands(e.args[0]);
      case ExprKind::Address: return fix(e.args[0]);
      case ExprKind::Call: return arguments(e);
      default:
        for (size_t i = 0; i < e.args.size(); ++i) {
          if (!has_effect(e) || is_payload(*e.op, i)) {
            free(e.args[i]);
          } else if (is_protocol(e)) {
            fix(e.args[i]);
          }
        }
    }
  }

  static bool is_payload(const Operation& op, size_t operand) {
    if (passing_of(op, operand).is_array() || op.effect == Effect::Sync || op.scope == SyncScope::Cluster) return false;
    if (op.effect == Effect::Driver) return op.feature == Feature::Print;
    if (op.effect == Effect::Memory || op.aligned != 0) return true;
    if (op.effect == Effect::Atomic) return operand == 1 && op.commutes == Commutes::Always && !is_float(op.params[1]);
    return operand == (op.effect == Effect::Warp ? 1 : 0);
  }

  void arguments(Expr& call) {
    if (call.id == id_) return;
    const std::vector<u32>& targets = program_.functions[call.id].targets;
    const std::vector<LocalUse>& params = analysis_.uses[targets.empty() ? call.id : targets[0]];
    const size_t skipped = targets.empty() ? 0 : 1;
    for (size_t i = 0; i < call.args.size(); ++i) {
      if (i < skipped || params[i - skipped].steers) {
        bound(call.args[i]);
      } else {
        free(call.args[i]);
      }
    }
  }

  Program& program_;
  u32 id_;
  Function& function_;
  Analysis& analysis_;
  std::vector<LocalUse>& uses_;
  std::vector<Expr> operated_on_;  ///< The variables that are arrays of an operation.
  std::set<u32> jumps_;            ///< The labels that a goto has named and that are still to come.
  bool returned_ = false;
  bool may_change_ = true;  ///< The expressions of the statement at hand.
};

bool meets_others(const Program& program, const Expr& e) {
  if (e.kind == ExprKind::Apply)
    return e.op->effect == Effect::Warp || e.op->effect == Effect::Block || e.op->effect == Effect::Sync;
  if (e.kind != ExprKind::Call) return false;
  // Any call in a callee counts, which takes in recursion and keeps this from following long chains.
  auto waits = [&](u32 id) {
    return any_expr(program.functions[id].body,
                    [&](const Expr& inner) { return inner.kind == ExprKind::Call || meets_others(program, inner); });
  };
  return waits(e.id) || std::ranges::any_of(program.functions[e.id].targets, waits);
}

}  // namespace

Analysis analyze(Program& program) {
  Analysis analysis;
  for (u32 id = 0; id < program.functions.size(); ++id) Analyzer(program, id, analysis).run();
  return analysis;
}

bool needs_convergence(const Program& program, const Stmt& stmt) {
  return holds(stmt, [&](const Stmt& s) {
    return s.info().convergent || (!s.exprs.empty() && meets_others(program, s.exprs.back()));
  });
}

u32 trips_of(const Program& program, const Block& block, size_t index) {
  const Stmt& loop = block[index];
  if (loop.kind != StmtKind::For) {
    const Stmt* before = index == 0 ? nullptr : &block[index - 1];
    const bool fuel = before != nullptr && before->kind == StmtKind::Assign && names(loop.exprs[0], before->exprs[0]);
    return fuel ? std::max(magnitude(program, before->exprs[1]), 1U) : kUnknownTrips;
  }
  if (loop.exprs[2].args.size() != 2 || !applies(loop.exprs[3], {"add", "sub"})) return kUnknownTrips;
  const u32 span = std::max(magnitude(program, loop.exprs[1]), magnitude(program, loop.exprs[2].args[1]));
  return std::max(span / std::max(magnitude(program, loop.exprs[3].args[1]), 1U), 2U);
}

bool carries(const Stmt& assignment) {
  const Expr& top = uncast(assignment.exprs[1]);
  return applies(top, {"add", "sub", "xor"}) && uncast(top.args[0]) == assignment.exprs[0];
}

bool stores_to(const Program& program, const Stmt& stmt, Storage storage) {
  if (stmt.kind != StmtKind::Assign) return false;
  const Expr& root = root_of(stmt.exprs[0]);
  return root.kind == ExprKind::Global && program.globals[root.id].storage == storage;
}

bool names(const Expr& tree, const Expr& variable) {
  return any_expr(tree, [&](const Expr& e) { return e.kind == variable.kind && e.id == variable.id; });
}

}  // namespace warpsmith::mutation
