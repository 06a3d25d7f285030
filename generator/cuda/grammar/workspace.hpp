// The memory on which the instructions of recent GPUs work, and what their productions share.
//
// Between statements nothing is under way in it, and each thread owns four words in each stage of the tile and eight
// in the target. A production sets what it reads, and mixes what it has brought about into a variable.
#pragma once

#include <functional>

#include "generator/cuda/grammar/context.hpp"

namespace warpsmith::grammar {

inline constexpr u32 kStages = 4;
inline constexpr u32 kTileWords = 4;
inline constexpr u32 kTargetWords = 8;

/// Words from `position` on.
struct Words {
  Expr base;
  Expr position;

  [[nodiscard]] Words plus(const Expr& offset) const;
  [[nodiscard]] Words plus(u32 offset) const { return plus(number(offset)); }
  [[nodiscard]] Expr word() const { return index(base, position); }
  [[nodiscard]] Expr pointer(const Context& g) const { return address(g.program, word()); }
};

// Arithmetic on u32 that folds constants.
Expr plus(const Expr& a, const Expr& b);
Expr times(const Expr& a, u32 factor);
Expr modulo(const Expr& a, u32 divisor);

/// Takes the workspace for a production. No thread leaves that early, and nothing nested in it uses the workspace.
class Claim {
 public:
  explicit Claim(Context& g);

 private:
  Nested nested_;
};

bool may_claim(const Context& g, Together needed = Together::Thread);
bool has_whole_warps(const Context& g);

Words tile_of(Context& g, const Expr& stage, const Expr& owner = thread());
/// `owner` is a thread of the grid.
Words target_of(Context& g, const Expr& owner = builtin(Builtin::GlobalThread));
/// The source has this many groups of four words beyond one for each thread.
inline constexpr u32 kSpareSource = 16;
Words source_at(Context& g, const Expr& position);
/// Anywhere in the source, aligned to so many words.
Words any_source(Context& g, u32 words);
Expr gate_at(Context& g, const Expr& position);

/// A value below `count` that is constant, uniform, a thread's own, or a sum of these.
Expr any_below(Context& g, u32 count);
Expr uniform_below(Context& g, u32 count);
/// The value in a local of its own, unless it is a constant.
Expr held(Context& g, Block& made, Expr value);

Block fill(Context& g, const Words& to, u32 count);
Stmt absorb(Context& g, const Words& from, u32 count);
/// Other statements, now and then.
Block meanwhile(Context& g);

/// A count of trips that suits the scope.
u32 some_trips(Context& g, u32 most);
/// A loop whose body is made for its counter. The compiler may not be shown the bound.
Block rounds(Context& g, u32 trips, const std::function<Block(const Expr&)>& body);

using RowTest = std::function<bool(const Operation&)>;
/// The rows of a kind. Unless a test asks for them, those for a cluster are left out.
Menu rows_for(const Context& g, Sync kind, const RowTest& test = {});
Stmt run(Context& g, Sync kind, std::vector<Expr> args = {}, const RowTest& test = {});
inline bool is_for_cluster(const Operation& op) { return op.scope == SyncScope::Cluster; }
Stmt by_first_thread(Block body);

/// A copy of up to four words to a thread's part of the tile. Gives their count.
u32 copy_to(Context& g, Block& made, const Operation& op, const Words& to, const Words& from);

}  // namespace warpsmith::grammar
