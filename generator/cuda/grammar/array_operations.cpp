// Calls of operations that read or write arrays, or that whole warps run together. The row says all that is needed.
#include <algorithm>

#include "generator/cuda/grammar/workspace.hpp"

namespace warpsmith::grammar {
namespace {

class ArrayCall {
 public:
  ArrayCall(Context& g, const Operation& op) : g_(g), op_(op) {}

  Block run() {
    std::vector<Expr> args;
    for (size_t i = 0; i < op_.params.size(); ++i) {
      if (!passing_of(op_, i).is_array()) {
        const bool mask = op_.effect == Effect::Warp && op_.aligned == 0 && i == 0;
        args.push_back(mask ? number(~0U) : expression(g_, op_.params[i], 1));
      } else if (op_.passing[i].region == Region::Anywhere) {
        args.push_back(local_array(op_.params[i], op_.passing[i]));
      } else {
        args.push_back(op_.passing[i].spread ? common_tile(op_.passing[i]) : in_workspace(op_.passing[i]));
      }
    }
    Expr call = operate(op_, std::move(args));
    append(before_, op_.result == Scalar::Void ? Block{evaluate(std::move(call))} : keep_result(g_, std::move(call)));
    append(before_, std::move(after_));
    for (const auto& [words, count] : results_) before_.push_back(absorb(g_, words, count));
    return std::move(before_);
  }

 private:
  Expr local_array(Scalar type, const Passing& passing) {
    const Words array{add_local(g_.function, Type(type).array(passing.slots)), number(0)};
    if (passing.does(Passing::Mode::Read)) append(before_, fill(g_, array, passing.slots));
    if (passing.does(Passing::Mode::Write)) results_.emplace_back(array, passing.slots);
    return array.pointer(g_);
  }

  Expr in_workspace(const Passing& passing) {
    const bool writes = passing.does(Passing::Mode::Write);
    const bool shared = passing.is_shared() || (passing.region == Region::Common && g_.random.percent(50));
    if (passing.region == Region::ReadOnly || (!shared && !writes && g_.random.percent(60)))
      return any_source(g_, passing.slots).pointer(g_);
    const Expr stage = shared ? held(g_, before_, any_below(g_, kStages)) : Expr{};
    const u32 room = (shared ? kTileWords : kTargetWords) / passing.slots;
    const Expr offset = times(held(g_, before_, any_below(g_, room)), passing.slots);
    const Words own = (shared ? tile_of(g_, stage) : target_of(g_)).plus(offset);
    if (passing.does(Passing::Mode::Read) || passing.lanes < kWarpSize) append(before_, fill(g_, own, passing.slots));
    if (writes) results_.emplace_back(own, passing.slots);
    if (op_.effect != Effect::Warp) return own.pointer(g_);
    // The lanes of a warp name each other's rows.
    const Stmt meet = evaluate(operate("syncwarp", {number(~0U)}));
    before_.push_back(meet);
    after_.push_back(meet);
    if (stage.kind != ExprKind::Constant) return own.pointer(g_);
    return tile_of(g_, stage, operate("xor", {thread(), number(g_.random.between(1, kWarpSize - 1))})).pointer(g_);
  }

  /// Each thread sets one word of it.
  Expr common_tile(const Passing& passing) {
    const Words tile = tile_of(g_, number(g_.random.between(1, kStages - 1)), number(0));
    Expr value = expression(g_, Scalar::U32);
    if (passing.set != 0) value = operate("or", {operate("and", {value, number(passing.free)}), number(passing.set)});
    append(before_,
           {barrier(), assign(tile.plus(thread()).word(), value), grammar::run(g_, Sync::ProxyFence), barrier()});
    after_.push_back(barrier());
    return tile.pointer(g_);
  }

  Context& g_;
  const Operation& op_;
  Block before_;
  Block after_;
  std::vector<std::pair<Words, u32>> results_;
};

bool fits(const Context& g, const Operation& op) {
  if (op.scope == SyncScope::Cluster) return false;
  Together needed = op.effect == Effect::Warp ? Together::Warp : Together::Thread;
  if (op.aligned > kWarpSize) needed = Together::Block;
  if (g.scope.together < needed ||
      (op.effect == Effect::Warp && g.program.shape.block_threads() % std::max(op.aligned, kWarpSize) != 0))
    return false;
  return may_claim(g) || std::ranges::all_of(op.passing, [](const Passing& p) { return p.region == Region::Anywhere; });
}

}  // namespace

Block array_operation(Context& g) {
  const Menu rows = g.policy.on_arrays().where([&](const Operation& op) { return fits(g, op); });
  return rows.empty() || g.scope.jumped_into ? Block{} : ArrayCall(g, rows.pick(g.random)).run();
}

}  // namespace warpsmith::grammar
