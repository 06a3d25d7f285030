#include "generator/cuda/mutate/size.hpp"

#include <algorithm>

#include "generator/cuda/mutate/analysis.hpp"
#include "generator/cuda/reference/memory.hpp"

namespace warpsmith::mutation {
namespace {

constexpr ProgramSize kMost{.nodes = 1000, .work = 8000, .nesting = 24, .locals = 200, .data = 100};

/// Keeps the product of nested loops from wrapping around.
constexpr u64 kEndless = u64{1} << 40;

class Scales {
 public:
  explicit Scales(const Program& program) : program_(program) {}

  ProgramSize weigh() {
    const CellLayout layout(program_);
    for (const Function& function : program_.functions) {
      u64 work = block(function.body, 0);
      for (u32 target : function.targets) work = std::max(work, work_[target]);
      work_.push_back(work);
      for (const Variable& v : function.locals) measured_.locals += layout.size(v.type);
    }
    for (const Variable& v : program_.globals) measured_.data += layout.size(v.type);
    measured_.data /= program_.shape.threads();
    measured_.work = work_.back();
    return measured_;
  }

 private:
  u64 expression(const Expr& e, u64 depth) {
    ++measured_.nodes;
    measured_.nesting = std::max(measured_.nesting, depth);
    u64 work = 1 + (e.kind == ExprKind::Call && e.id < work_.size() ? work_[e.id] : 0);
    for (const Expr& arg : e.args) work += expression(arg, depth + 1);
    return work;
  }

  u64 block(const Block& statements, u64 depth) {
    u64 total = 0;
    for (size_t i = 0; i < statements.size(); ++i) {
      const Stmt& s = statements[i];
      ++measured_.nodes;
      u64 work = 1;
      for (const Expr& e : s.exprs) work += expression(e, depth + 1);
      for (const Block& inner : s.blocks) work += block(inner, depth + 2);
      total = std::min(total + (work * (s.is_loop() ? trips_of(program_, statements, i) : 1)), kEndless);
    }
    return total;
  }

  const Program& program_;
  ProgramSize measured_;
  std::vector<u64> work_;  ///< Of each function so far.
};

}  // namespace

ProgramSize size_of(const Program& program) { return Scales(program).weigh(); }

bool within_limits(const ProgramSize& measured, const ProgramSize& parent) {
  return std::ranges::all_of(
      std::array{&ProgramSize::nodes, &ProgramSize::work, &ProgramSize::nesting, &ProgramSize::locals,
                 &ProgramSize::data},
      [&](u64 ProgramSize::* measure) { return measured.*measure <= std::max(kMost.*measure, parent.*measure); });
}

}  // namespace warpsmith::mutation
