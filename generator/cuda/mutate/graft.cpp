// Cuts statements out of one kernel, with all that they need, and joins them to the live values of another.
#include <algorithm>
#include <set>

#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/mutate/mutant.hpp"
#include "generator/cuda/program/typing.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith::mutation {
namespace {

using namespace grammar;

using Name = std::pair<ExprKind, u32>;

bool is_cooperative(const Program& program) {
  return any_stmt(program, [&](const Stmt& s) { return s.blocks.empty() && needs_convergence(program, s); }) ||
         std::ranges::any_of(program.globals,
                             [](const Variable& v) { return is_shared(v.storage) || v.storage == Storage::Global; });
}

/// Chooses among the statements at the top of a kernel.
class Cutter {
 public:
  explicit Cutter(Program& donor)
      : donor_(donor), body_(donor.kernel().body), analysis_(analyze(donor)), taken_(body_.size()) {}

  /// Leaves in the kernel a short run of its statements, those that set up what they use, and those that write
  /// their arrays and records out. The plain variables that they read are left unset.
  bool cut(Random& random) {
    std::vector<size_t> starts;
    for (const Site& site : analysis_.sites) {
      const Stmt& s = site.stmt();
      if (site.block != &body_ || ends_kernel(s) || holds(s, StmtKind::Return)) continue;
      // Plain assignments are what the grammar has most of.
      const bool effect = !s.exprs.empty() && has_effect(s.exprs.back());
      if (!site.pinned || effect) starts.insert(starts.end(), s.blocks.empty() && !effect ? 1 : 3, site.index);
    }
    if (starts.empty()) return false;
    size_t first = random.pick(starts);
    size_t end = std::min(first + random.between(1, 3), body_.size());
    while (first > 0 && (jumped_over(first) || inside_exchange(first))) --first;
    while (end < body_.size() && (jumped_over(end) || inside_exchange(end))) ++end;
    for (size_t i = first; i < end; ++i) {
      if (!writes_out(i)) take(i);
    }
    const std::set<Name> used = needed_;
    for (size_t i = end; i < body_.size(); ++i) {
      if (writes_out(i) && names_any(body_[i], used)) take(i);
    }
    for (size_t i = first; i-- > 0;) {
      if (sets_up(i)) take(i);
    }
    return keep_taken();
  }

 private:
  /// Whether a goto before the statement lands in it or after it.
  [[nodiscard]] bool jumped_over(size_t index) const {
    std::set<u32> pending;
    for (const Stmt& before : std::span(body_).first(index)) {
      holds(before, [&](const Stmt& s) {
        if (s.kind == StmtKind::Goto) pending.insert(s.number);
        if (s.kind == StmtKind::Label) pending.erase(s.number);
        return false;
      });
    }
    return !pending.empty();
  }

  /// A cut just before or after a barrier would part it from the accesses that it orders.
  [[nodiscard]] bool inside_exchange(size_t index) const {
    return is_barrier(donor_, body_[index]) || is_barrier(donor_, body_[index - 1]);
  }

  [[nodiscard]] bool writes_out(size_t index) const {
    return holds(body_[index], [&](const Stmt& s) {
      return stores_to(donor_, s, Storage::Output) || s.kind == StmtKind::Return || ends_kernel(s);
    });
  }

  /// Any value will do for a plain variable. Everything else has to be set as the donor sets it.
  [[nodiscard]] bool needs_setup(const Expr& e) const {
    if (e.kind == ExprKind::Global) return is_shared(donor_.globals[e.id].storage);
    return e.kind == ExprKind::Local &&
           (!e.type.is_scalar() || e.type == Scalar::Approx || analysis_.uses.back()[e.id].steers);
  }

  static bool names_any(const Stmt& s, const std::set<Name>& wanted) {
    return any_expr(s, [&](const Expr& e) { return wanted.contains({e.kind, e.id}); });
  }

  [[nodiscard]] bool sets_up(size_t index) const {
    return holds(body_[index], [&](const Stmt& s) {
      if (s.kind != StmtKind::Assign) return false;
      const Expr& root = root_of(s.exprs[0]);
      if (!needed_.contains({root.kind, root.id})) return false;
      if (root.kind == ExprKind::Global) return !names(s.exprs[1], root);
      return index < analysis_.uses.back()[root.id].ready;
    });
  }

  void take(size_t index) {
    taken_[index] = true;
    each_expr(body_[index], [&](const Expr& e) {
      if (needs_setup(e)) needed_.insert({e.kind, e.id});
    });
  }

  /// A barrier stands for each gap in which the donor has one.
  bool keep_taken() {
    const bool shares = std::ranges::any_of(needed_, [](const Name& name) { return name.first == ExprKind::Global; });
    Block kept;
    bool fenced = false;
    for (size_t i = 0; i < body_.size(); ++i) {
      if (!taken_[i]) {
        fenced = fenced || (shares && !kept.empty() && needs_convergence(donor_, body_[i]));
        continue;
      }
      if (holds(body_[i], StmtKind::Return) || ends_kernel(body_[i])) continue;
      if (std::exchange(fenced, false)) kept.push_back(barrier());
      kept.push_back(body_[i]);
    }
    body_ = std::move(kept);
    return !body_.empty();
  }

  Program& donor_;
  Block& body_;
  Analysis analysis_;
  std::vector<bool> taken_;
  std::set<Name> needed_;
};

/// Moves the records, globals and functions of `piece` into `program`, and renumbers the piece's kernel to match.
void import_declarations(Program& program, Program& piece) {
  const auto records = static_cast<i16>(program.records.size());
  const auto globals = static_cast<u32>(program.globals.size());
  const auto functions = static_cast<u32>(program.functions.size() - 1);
  auto renumber = [&](Type& type) {
    if (type.record >= 0) type.record = static_cast<i16>(type.record + records);
  };
  each_expr(piece, [&](Expr& e) {
    renumber(e.type);
    if (e.kind == ExprKind::Global) e.id += globals;
    if (e.kind == ExprKind::Call) e.id += functions;
  });
  for (Record& record : piece.records) {
    for (Field& f : record.fields) renumber(f.type);
    program.records.push_back(std::move(record));
  }
  const bool has_dynamic = std::ranges::count(program.globals, Storage::DynamicShared, &Variable::storage) != 0;
  for (Variable& v : piece.globals) {
    renumber(v.type);
    if (v.storage == Storage::DynamicShared && has_dynamic) v.storage = Storage::Shared;
    if (has_inputs(v.storage)) v.data.resize(program.input_sets, std::vector(v.data[0]));
    program.globals.push_back(std::move(v));
  }
  for (Function& function : piece.functions) {
    renumber(function.result);
    for (Variable& v : function.locals) renumber(v.type);
    for (u32& target : function.targets) target += functions;
  }
  program.functions.insert(program.functions.end() - 1, piece.functions.begin(), piece.functions.end() - 1);
}

/// The piece's statements on locals of the entered site. A plain variable becomes one of the site's own, or a new
/// one that starts from a live value and is mixed into one afterwards.
Block connect(Context& g, Function piece, const std::vector<LocalUse>& uses) {
  Block before;
  Block after;
  std::vector<u32> moved;
  std::vector<Var> unused = g.vars;
  for (u32 id = 0; id < piece.locals.size(); ++id) {
    const Variable& v = piece.locals[id];
    const Expr old = local(piece, id);
    const bool plain = v.type.is_scalar() && v.type != Scalar::Approx && !uses[id].steers;
    const bool written =
        any_stmt(piece.body, [&](const Stmt& s) { return assigns(s) && s.exprs[0] == old; }) ||
        any_expr(piece.body, [&](const Expr& e) { return e.kind == ExprKind::Address && e.args[0] == old; });
    const bool overwritten =
        any_stmt(piece.body, [&](const Stmt& s) { return assigns(s) && s.exprs[0] == old && !names(s.exprs[1], old); });
    const auto twin = std::ranges::find_if(
        unused, [&](const Var& var) { return g.function.locals[var.ref.id] == v && !(written && var.frozen); });
    if (plain && !overwritten && twin != unused.end()) {
      moved.push_back(twin->ref.id);
      unused.erase(twin);
      continue;
    }
    const Expr fresh = add_local(g.function, v.type);
    g.function.locals.back() = v;
    moved.push_back(fresh.id);
    if (!plain) continue;
    if (uses[id].ready != uses[id].first + 1 || !overwritten)
      before.push_back(assign(fresh, expression(g, v.type.scalar, 0)));
    if (!written) continue;
    const Expr sink = assignable_var(g).ref;
    after.push_back(assign(sink, combine(g, sink, fresh)));
  }
  each_expr(piece.body, [&](Expr& e) {
    if (e.kind == ExprKind::Local) e.id = moved[e.id];
  });
  each_stmt(piece.body, [&](Stmt& s) {
    if (s.info().names_label) s.number += g.labels;
  });
  append(before, std::move(piece.body));
  append(before, std::move(after));
  return before;
}

}  // namespace

bool graft_statements(Mutant& m, const Program& donor) {
  Program& program = m.g.program;
  Program piece = donor;
  if (!Cutter(piece).cut(m.g.random)) return false;
  remove_unused(piece);
  remove_unused_memory(piece);
  infer_types(piece);
  if (!reshape(piece, program.shape) && !reshape(program, piece.shape)) return false;
  const bool cooperative = is_cooperative(piece);
  const bool flat = !any_stmt(piece, [](const Stmt& s) { return s.is_loop(); });
  const bool writes_out = std::ranges::count(piece.globals, Storage::Output, &Variable::storage) != 0;
  const std::vector<LocalUse> uses = analyze(piece).uses.back();
  import_declarations(program, piece);

  m.reanalyze();
  const Site* site = m.enter_open_site([&](const Site& s) {
    return s.function + 1 == program.functions.size() && (s.together || !cooperative) && (s.trips == 1 || flat) &&
           (s.depth == 0 || !writes_out);
  });
  if (site == nullptr) return false;
  m.insert(*site, connect(m.g, std::move(piece.kernel()), uses));
  return true;
}

}  // namespace warpsmith::mutation
