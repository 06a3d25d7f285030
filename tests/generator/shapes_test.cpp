// Shapes that have broken compilers in the past. The grammar has no template of them: its general rules must reach
// them.
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "harness/languages/profiles.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// Whether some statement of the profile's programs has the shape, given the block that it stands in.
bool generates(const char* profile, const std::function<bool(const Program&, const Block&, size_t)>& shape) {
  const ProfileMix profiles(profile);
  bool found = false;
  for (u64 seed = 0; seed < 20000 && !found; ++seed) {
    const Program program = generate(seed, *find_profile(profiles.turn_of(seed).name), {});
    each_block(program.kernel().body, [&](const Block& block) {
      for (size_t i = 0; i < block.size(); ++i) found = found || (shape(program, block, i) && try_case(program));
    });
  }
  return found;
}

bool applies(const Expr& e, std::string_view name) { return e.op != nullptr && e.op->name == name; }

TEST(Shapes, ADiscardedWideCasThroughAPointerOffsetByTheWarp) {
  const Expr warp = operate("shr", {builtin(Builtin::Thread), number(5)});
  EXPECT_TRUE(generates("atomics", [&](const Program&, const Block& block, size_t i) {
    const Stmt& s = block[i];
    return i > 0 && s.kind == StmtKind::Eval && applies(s.exprs[0], "atomic_cas") && s.exprs[0].type == Scalar::U64 &&
           block[i - 1].kind == StmtKind::Assign && block[i - 1].exprs[0] == s.exprs[0].args[0] &&
           any_expr(block[i - 1], [&](const Expr& e) { return e == warp; });
  }));
}

TEST(Shapes, ADoubleArrayRewrittenSeveralTimesInALoopFromTrigonometry) {
  auto rewrites = [](const Stmt& s) {
    return s.kind == StmtKind::Assign && s.exprs[0].kind == ExprKind::Index && s.exprs[0].type == Scalar::Approx &&
           any_expr(s, [](const Expr& e) { return applies(e, "sin") || applies(e, "cos"); });
  };
  EXPECT_TRUE(generates("float", [&](const Program&, const Block& block, size_t i) {
    return block[i].is_loop() && std::ranges::count_if(block[i].blocks[0], rewrites) >= 3;
  }));
}

TEST(Shapes, AnArrayOfPointersIndexedInAnExpression) {
  auto through_pointers = [](const Expr& e) {
    return e.kind == ExprKind::Index && e.args[0].kind == ExprKind::Index && e.args[0].type.is_pointer() &&
           e.args[0].args[1].kind != ExprKind::Constant;
  };
  EXPECT_TRUE(generates("memory", [&](const Program&, const Block& block, size_t i) {
    return any_expr(block[i], [&](const Expr& e) {
      return e.kind == ExprKind::Apply && std::ranges::any_of(e.args, through_pointers);
    });
  }));
}

TEST(Shapes, ALoopThatALeaderEndsThroughAVolatileSharedCounter) {
  EXPECT_TRUE(generates("barriers", [](const Program& program, const Block& block, size_t i) {
    if (block[i].kind != StmtKind::While || block[i].exprs[0].args.empty()) return false;
    const Expr& counter = block[i].exprs[0].args[0];
    return counter.kind == ExprKind::Global && program.globals[counter.id].storage == Storage::Shared &&
           program.globals[counter.id].qualifier == Qualifier::Volatile &&
           any_stmt(block[i].blocks[0], [&](const Stmt& s) {
             return s.kind == StmtKind::If && !s.blocks[0].empty() && assigns(s.blocks[0][0]) &&
                    s.blocks[0][0].exprs[0] == counter;
           });
  }));
}

TEST(Shapes, BarriersAroundASingleThreadsAtomicsAndFence) {
  EXPECT_TRUE(generates("atomics", [](const Program&, const Block& block, size_t i) {
    auto has = [&](Effect effect) {
      return any_expr(block[i], [&](const Expr& e) { return e.op != nullptr && e.op->effect == effect; });
    };
    return i > 0 && i + 1 < block.size() && block[i - 1] == barrier() && block[i + 1] == barrier() &&
           block[i].kind == StmtKind::If && block[i].exprs[0] == operate("eq", {builtin(Builtin::Thread), number(0)}) &&
           has(Effect::Atomic) && has(Effect::Fence);
  }));
}

}  // namespace
}  // namespace warpsmith::test
