#include "generator/cuda/reference/reference.hpp"

#include "generator/cuda/program/text.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

using enum Violation;

struct Example {
  const char* name;
  std::optional<Violation> violation;
  const char* kernel;
  const char* declarations = "";
  u32 blocks = 1;
};

constexpr const char* kShared = "(shared g2 u32[64])";
constexpr const char* kCounters = "(global g2 u32[2] (data 0 0))";
constexpr const char* kUnion = "(union r0 u32 u8[4])";

// Each refusal has a twin nearby that is accepted, so that it is the named rule that refuses.
// clang-format off
constexpr std::array kExamples = std::to_array<Example>({
  {"SignedOverflow", UndefinedOperation, "(local v0 i32) (body (set v0 (add 0x7fffffff:i32 (cast i32 thread))))"},
  {"GuardedOverflow", {}, "(local v0 i32) (body (set v0 (add! 0x7fffffff:i32 (cast i32 thread))))"},
  {"ShiftTooFar", UndefinedOperation, "(body (set (at g1 thread) (shl 1:u32 thread)))"},
  {"DivisionByZero", UndefinedOperation, "(body (set (at g1 thread) (div 1:u32 thread)))"},
  {"DivisionBehindSelect", {}, "(body (set (at g1 thread) (select (eq thread 0:u32) 0:u32 (div 1:u32 thread))))"},
  {"FloatOutOfRange", UndefinedOperation, "(body (set (at g1 thread) (to_u32 (neg (to_f32 thread)))))"},
  {"IndexPastTheEnd", OutOfRange, "(local v0 u32[63]) (body (set (at v0 thread) 1:u32))"},
  {"IndexPastItsRow", OutOfRange, "(local v0 u32[2][40]) (body (set (at (at v0 0:u32) thread) 1:u32))"},
  {"NegativeIndex", OutOfRange, "(local v0 u32[4]) (body (set (at (address (at v0 1:u32)) -2:i32) 1:u32))"},
  {"NegativeIndexInside", {}, "(local v0 u32[4]) (body (set (at (address (at v0 1:u32)) -1:i32) 1:u32))"},
  {"MisalignedWord", Misaligned, "(local v0 u32[2]) (body (set (at (cast u32* (address (at (cast u8* (address (at v0 0:u32))) 1:u32))) 0:u32) 1:u32))"},
  {"AlignedWord", {}, "(local v0 u32[2]) (body (set (at (cast u32* (address (at (cast u8* (address (at v0 0:u32))) 4:u32))) 0:u32) 1:u32))"},
  {"OverlappingCopy", OutOfRange, "(local v0 u32) (body (set v0 1:u32) (copy 2 (cast u8* (address v0)) (address (at (cast u8* (address v0)) 1:u32))))"},
  {"UnsetLocal", UnsetRead, "(local v0 u32) (body (if (ne thread 9:u32) (then (set v0 1:u32))) (set (at g1 thread) v0))"},
  {"UnsetByte", UnsetRead, "(local v0 u16) (body (set (at (cast u8* (address v0)) 0:u32) 1:u8) (set (at g1 thread) (cast u32 v0)))"},
  {"UnsetShared", UnsetRead, "(body (set (at g1 thread) (at g2 thread)))", kShared},
  {"SharedOfAnEarlierBlock", UnsetRead, "(body (if (eq block 0:u32) (then (set (at g2 thread) 1:u32))) (set (at g1 global-thread) (at g2 thread)))", kShared, 2},
  {"UnsetFieldInCopy", UnsetRead, "(local v0 r0) (local v1 r0) (body (set (field 0 v0) 1:u32) (set v1 v0))", "(struct r0 u32 u8)"},
  {"InactiveMember", InactiveMember, "(local v0 r0) (body (set (field 0 v0) 1:u32) (set (at g1 thread) (cast u32 (at (field 1 v0) 0:u32))))", kUnion},
  {"ActiveMemberAfterCopy", {}, "(local v0 r0) (local v1 r0) (body (set (field 0 v0) 1:u32) (set v1 v0) (set (at g1 thread) (field 0 v1)))", kUnion},
  {"WriteWriteRace", DataRace, "(body (set (at g1 0:u32) 1:u32))"},
  {"ReadAfterWriteRace", DataRace, "(body (set (at g2 thread) 1:u32) (set (at g1 thread) (at g2 0:u32)))", kShared},
  {"WriteAfterReadRace", DataRace, "(body (set (at g2 thread) 1:u32) (do (syncthreads)) (set (at g1 thread) (at g2 63:u32)) (set (at g2 thread) 2:u32))", kShared},
  {"ExchangeAtBarrier", {}, "(body (set (at g2 thread) 1:u32) (do (syncthreads)) (set (at g1 thread) (at g2 63:u32)))", kShared},
  {"RaceBetweenBlocks", DataRace, "(body (do (syncthreads)) (set (at g1 thread) 1:u32) (do (syncthreads)))", "", 2},
  {"ExchangeInWarp", {}, "(body (set (at g2 thread) 1:u32) (do (syncwarp 0xffffffff:u32)) (set (at g1 thread) (at g2 (xor thread 1:u32))))", kShared},
  {"SyncwarpAcrossWarps", DataRace, "(body (set (at g2 thread) 1:u32) (do (syncwarp 0xffffffff:u32)) (set (at g1 thread) (at g2 (xor thread 32:u32))))", kShared},
  {"PlainReadOfAtomic", DataRace, "(body (do (atomic_add (address (at g2 0:u32)) 1:u32)) (set (at g1 thread) (at g2 0:u32)))", kCounters},
  {"CommutingAtomics", {}, "(body (do (atomic_add (address (at g2 0:u32)) thread)) (do (atomic_sub (address (at g2 0:u32)) 1:u32)))", kCounters, 2},
  {"MixedAtomics", AtomicOrder, "(body (do (atomic_add (address (at g2 0:u32)) thread)) (do (atomic_xor (address (at g2 0:u32)) 1:u32)))", kCounters},
  {"MixedAtomicsAtBarrier", {}, "(body (do (atomic_add (address (at g2 0:u32)) thread)) (do (syncthreads)) (do (atomic_xor (address (at g2 0:u32)) 1:u32)))", kCounters},
  {"MixedAtomicsOfTwoBlocks", AtomicOrder, "(body (do (atomic_add (address (at g2 0:u32)) thread)) (do (syncthreads)) (do (atomic_xor (address (at g2 0:u32)) 1:u32)))", kCounters, 2},
  {"ContendedResult", AtomicOrder, "(local v0 u32) (body (set v0 (atomic_add (address (at g2 0:u32)) 1:u32)))", kCounters},
  {"ExchangeOfDifferentValues", AtomicOrder, "(body (do (atomic_exch (address (at g2 0:u32)) thread)))", kCounters},
  {"ExchangeOfOneValue", {}, "(body (do (atomic_exch (address (at g2 0:u32)) 7:u32)))", kCounters},
  {"OwnBits", {}, "(local v0 u32) (body (set v0 (atomic_set_own (address (at g2 (div thread 32:u32))) (shl 1:u32 lane))))", kCounters},
  {"SharedBits", AtomicOrder, "(local v0 u32) (body (set v0 (atomic_set_own (address (at g2 0:u32)) (shl 1:u32 lane))))", kCounters},
  {"Ledger", {}, "(body (do (atomic_max_ledger (address (at g2 0:u32)) thread (address (at g2 1:u32)))))", kCounters, 2},
  {"LedgerWithAGap", AtomicOrder, "(body (do (atomic_max_ledger (address (at g2 0:u32)) thread (address (at g2 1:u32)))) (do (atomic_max (address (at g2 0:u32)) 9:u32)))", kCounters},
  {"AtomicOnLocal", OutOfRange, "(local v0 u32) (body (set v0 0:u32) (do (atomic_add (address v0) 1:u32)))"},
  {"BarrierUnderDivergence", DivergentBarrier, "(body (if (lt thread 32:u32) (then (do (syncthreads)))))"},
  {"TwoDifferentBarriers", DivergentBarrier, "(body (if (lt thread 32:u32) (then (do (syncthreads))) (else (do (syncthreads)))))"},
  {"BarrierInDifferentTrips", DivergentBarrier, "(local v0 u32) (body (for v0 0:u32 (lt v0 2:u32) (add v0 1:u32) (body (if (eq v0 (and thread 1:u32)) (then (do (syncthreads)))))))"},
  {"BarrierThroughDifferentCalls", DivergentBarrier, "(body (if (lt thread 32:u32) (then (do (call f0))) (else (do (call f0)))))", "(function f0 void default (body (do (syncthreads))))"},
  {"BarrierAfterSideEntry", DivergentBarrier, "(body (if (lt thread 9:u32) (then (goto 1))) (do-while 0:bool (body (label 1) (do (syncthreads)))))"},
  {"BarrierUnderUniformCondition", {}, "(body (if (eq block 1:u32) (then (do (syncthreads)))))", "", 2},
  {"MaskWithoutOwnLane", WarpMask, "(body (do (syncwarp 0xffff:u32)))"},
  {"MaskWithAbsentLane", WarpMask, "(body (if (lt lane 8:u32) (then (do (syncwarp 0xffff:u32)))))"},
  {"PartialMask", {}, "(local v0 u32) (body (if (lt lane 16:u32) (then (set v0 (shfl_xor_sync 0xffff:u32 thread 8:i32)))))"},
  {"ShuffleFromOutsideMask", WarpMask, "(local v0 u32) (body (if (lt lane 16:u32) (then (set v0 (shfl_xor_sync 0xffff:u32 thread 16:i32)))))"},
  {"EndlessLoop", StepBudget, "(body (while 1:bool (body)))"},
  {"EndlessRecursion", StackDepth, "(body (do (call f0)))", "(function f0 void default (body (do (call f0))))"},
  {"LastBlockReadsALocal", UnsetRead, "(local v0 u32) (body (set v0 block) (last-block g2 (body (set (at g1 thread) v0))))", "(global g2 u32[1] (data 0))", 2},
  {"LastBlockReadsOtherBlocks", {}, "(body (set (at g1 global-thread) 1:u32) (last-block g2 (body (set (at g1 thread) (at g1 (add thread 64:u32))))))", "(global g2 u32[1] (data 0))", 2},
});
// clang-format on

class Reference : public testing::TestWithParam<size_t> {};

TEST_P(Reference, Judges) {
  const Example& example = kExamples[GetParam()];
  const ReferenceResult result = run_reference(program_with(example.kernel, example.declarations, example.blocks));
  EXPECT_EQ(result ? std::nullopt : std::optional(result.refusal->violation), example.violation)
      << (result ? "" : result.refusal->message);
}

INSTANTIATE_TEST_SUITE_P(Validity, Reference, testing::Range<size_t>(0, kExamples.size()),
                         [](const auto& test) { return kExamples[test.param].name; });

std::vector<u32> first_outputs(const Case& c, size_t count) {
  std::vector<u32> words = words_of(c.expected[0].buffers.back());
  words.resize(count);
  return words;
}

TEST(ReferenceResults, RefusesATreeThatIsIllTyped) {
  Program program = program_with("(body (set (at g1 thread) thread))");
  program.kernel().body[0].exprs[1].type = Scalar::I8;
  EXPECT_EQ(run_reference(program).refusal->violation, Malformed);
}

TEST(ReferenceResults, LeavesUnwrittenOutputPoisoned) {
  EXPECT_THAT(first_outputs(case_with("(body (if (eq thread 1:u32) (then (set (at g1 thread) 5:u32))))"), 2),
              ElementsAre(0xa5a5a5a5, 5));
}

TEST(ReferenceResults, FallsThroughCasesAndEntersLoopsFromTheSide) {
  const Case c = case_with(R"((local v0 u32) (local v1 u32) (body (set v0 0:u32)
      (switch thread (case 0 (set v0 100:u32)) (case 1 (set v0 (add v0 10:u32)) (break)) (default (set v1 2:u32) (goto 1)))
      (for v1 0:u32 (lt v1 3:u32) (add v1 1:u32) (body (set v0 (add v0 1:u32)) (label 1) (set v0 (add v0 1:u32))))
      (set (at g1 thread) v0)))");
  EXPECT_THAT(first_outputs(c, 3), ElementsAre(116, 16, 1));
}

TEST(ReferenceResults, CutsAndExtendsBitFields) {
  const Case c = case_with(
      "(local v0 r0) (body (set (field 0 v0) (cast i32 thread)) (set (at g1 thread) (cast u32 (field 0 v0))))",
      "(struct r0 (i32 2))");
  EXPECT_THAT(first_outputs(c, 5), ElementsAre(0, 1, -2U, -1U, 0));
}

TEST(ReferenceResults, GuardsOnlyWhatNeedsIt) {
  Program program = program_with("(body (set (at g1 thread) (add (div 64:u32 thread) (div thread 2:u32))))");
  ASSERT_TRUE(guard_and_run(program));
  EXPECT_THAT(to_text(program), HasSubstr("(add (div! 64:u32 thread) (div thread 2:u32))"));
  EXPECT_TRUE(run_reference(program));
}

}  // namespace
}  // namespace warpsmith::test
