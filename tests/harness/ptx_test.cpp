// The emulator, on PTX that is written by hand: what NVRTC seldom emits, faults, hangs and bad input.
#include <fmt/format.h>

#include "generator/ptx/machine/machine.hpp"
#include "harness/triage/soundness.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// Each thread starts with its index in `t`, and at the end writes `r` to its word at `mine`, in the buffer `base`.
ptx::Output launch(const std::string& body, u32 threads = 1, const std::string& declarations = "", u32 blocks = 1) {
  const std::string text = declarations + R"(
    .entry k(.param .u64 out) {
      .reg .pred p, q; .reg .b16 h, g; .reg .b32 t, r, s; .reg .b64 base, mine, x;
      ld.param.u64 base, [out]; mov.u32 t, %tid.x; mad.wide.u32 mine, t, 4, base;
      )" + body + "\nst.global.u32 [mine], r; }";
  ptx::Image module(text);
  const std::string buffer(4 * size_t{threads}, '\0');
  return ptx::emulate(
      module,
      {.kernel = "k", .grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .arguments = {{buffer}}, .steps = 100000});
}

std::vector<u32> words(const std::string& body, u32 threads = 1, const std::string& declarations = "") {
  return words_of(launch(body, threads, declarations).buffers[0]);
}

template <class Error>
void expect_stop(const std::string& body, const std::string& why, u32 threads = 1,
                 const std::string& declarations = "") {
  EXPECT_THAT([&] { launch(body, threads, declarations); }, ThrowsMessage<Error>(HasSubstr(why)))
      << body.substr(0, 200);
}

void expect_results(std::initializer_list<std::pair<const char*, u32>> examples) {
  for (const auto& [body, result] : examples) EXPECT_THAT(words(body), ElementsAre(result)) << body;
}

TEST(PtxEmulator, IntegerInstructionsAtTheirEdges) {
  expect_results({
      {"shl.b32 r, 1, 32;", 0},
      {"shr.s32 r, -8, 99;", 0xffffffff},
      {"div.s32 r, 0x80000000, -1;", 0x80000000},
      {"bfe.s32 r, 0x80000000, 40, 3;", 0xffffffff},
      {"bfe.u32 r, 0xf0000000, 30, 9;", 3},
      {"bfi.b32 r, 0xff, 0, 28, 0x108;", 0xf0000000},
      {"bfind.shiftamt.s32 r, -3;", 30},
      {"szext.wrap.s32 r, 0x1f, 37;", 0xffffffff},
      {"bmsk.clamp.b32 r, 28, 40;", 0xf0000000},
      {"mad.hi.sat.s32 r, 0x40000000, 8, 0x7fffffff;", 0x7fffffff},
      {"min.relu.s16x2 r, 0xffff0005, 0x00010007;", 5},
      {"vsub4.s32.s32.s32.sat r, 0x7f800102, 0xff010201, 0;", 0x7f80ff01},
      {"vavrg2.s32.s32.s32 r, 0xffff0001, 0xfffe0002, 0;", 0xfffe0002},
      {"vset4.s32.s32.lt r, 0x80017f00, 0x7f018000, 0;", 0x01000000},
      {"cvt.s8.u32 r, 0x180;", 0xffffff80},
      {"mov.b32 {h, g}, 0x12345678; mov.b32 r, {g, h};", 0x56781234},
      {"setp.eq.u32 q, t, 1; setp.lt.and.s32 q|p, 1, -1, !q; selp.u32 r, 7, 9, p;", 7},
      // As on a GPU, and as NVVM's 128-bit division needs it.
      {"sub.cc.u32 s, 5, 3; addc.u32 r, 0, 0;", 1},
      {"sub.cc.u32 s, 3, 5; subc.u32 r, 0, 0;", 0xffffffff},
  });
}

TEST(PtxEmulator, UnitsShareOnlyTheirVisibleNames) {
  const std::string units = R"(
    .version 8.0
    .visible .const .u32 common = 20;
    .const .u32 own = 1;
    .visible .func (.param .b32 result) get() { .reg .b32 v; ld.const.u32 v, [own]; st.param.b32 [result], v; ret; }
    .version 8.0
    .extern .const .u32 common;
    .extern .func (.param .b32 result) get();
    .const .u32 own = 300;)";
  EXPECT_THAT(words("{ .param .b32 v; call (v), get, (); ld.param.b32 r, [v]; } ld.const.u32 s, [own]; add.u32 r, r, s;"
                    "ld.const.u32 s, [common]; add.u32 r, r, s;",
                    1, units),
              ElementsAre(321));
}

TEST(PtxEmulator, FloatsRoundFlushAndSaturate) {
  expect_results({
      {"div.rz.f32 r, 1.0, 3.0;", 0x3eaaaaaa},
      {"div.rp.f32 r, 1.0, 3.0;", 0x3eaaaaab},
      {"sub.rm.f32 r, 1.0, 1.0;", 0x80000000},
      {"div.rn.f32 r, 0.0, 0.0;", 0x7fffffff},
      {"mul.ftz.f32 r, 0f80000001, 0f7f000000;", 0x80000000},
      {"add.sat.f32 r, 0.75, 0.75;", 0x3f800000},
      {"min.f32 r, 0.0, -0.0;", 0x80000000},
      {"max.f32 r, 0f7fc00000, -1.0;", 0xbf800000},
      {"cvt.rz.f32.f64 r, 0d7FE0000000000000;", 0x7f7fffff},
      {"cvt.rp.f32.f64 r, 0d0000000000000001;", 1},
      {"cvt.rn.f32.u64 r, 0x8000008000000001;", 0x5f000001},
      {"cvt.rni.s32.f32 r, 2.5;", 2},
      {"cvt.rzi.u32.f32 r, -7.0;", 0},
      {"cvt.rzi.s32.f32 r, 0f7fc00000;", 0},
      {"cvt.rn.f16x2.f32 r, 65520.0, 0f33000001;", 0x7c000001},
      // The product is a tie, which only the tiny addend breaks.
      {"fma.rn.bf16 h, 0x3fc0, 0x3f83, 0x0001; cvt.u32.u16 r, h;", 0x3fc5},
  });
}

TEST(PtxEmulator, AnApproximateDivisionByAHugeNumberGivesZero) {
  expect_results({
      {"div.approx.f32 r, 0f7f000000, 0f7e800000;", 0x40000000},
      {"div.approx.f32 r, 0f7f000000, 0f7f000000;", 0},
      {"div.approx.f32 r, 0f7f800000, 0f7f000000;", 0x7fffffff},
      {"div.full.f32 r, 0f7f000000, 0f7f000000;", 0x3f800000},
  });
}

TEST(PtxEmulator, SmallFloatsSaturateAndRoundToEven) {
  expect_results({
      // 448 is the greatest e4m3, and 57344 the greatest e5m2. The first operand goes to the high byte.
      {"cvt.rn.satfinite.e4m3x2.f32 h, 1000.0, 1.0; cvt.u32.u16 r, h;", 0x7e38},
      {"cvt.rn.satfinite.e5m2x2.f32 h, 0f7f800000, -1.0; cvt.u32.u16 r, h;", 0x7bbc},
      {"cvt.rn.satfinite.e4m3x2.f32 h, 17.0, 19.0; cvt.u32.u16 r, h;", 0x585a},
      {"cvt.rna.tf32.f32 r, 0f3f801000;", 0x3f802000},
      {"cvt.pack.sat.u8.s32.b32 r, 300, -5, 0x1234;", 0x1234ff00},
  });
}

TEST(PtxEmulator, ABarrierWithACountWaitsForThatMany) {
  const std::string cell = ".shared .b32 cell;";
  const std::string hand_over = R"(setp.ge.u32 p, t, 64; @p exit; setp.lt.u32 p, t, 32; mov.u32 r, 0;
      @p st.shared.u32 [cell], 7; @p bar.arrive 1, 64; @!p bar.sync 1, 64; @!p ld.shared.u32 r, [cell];)";
  EXPECT_EQ(words(hand_over, 96, cell)[40], 7);
  expect_stop<ptx::Hang>("setp.lt.u32 p, t, 32; @p bar.sync 1, 64; bar.sync 2, 64;", "does not end", 64);
}

TEST(ComputeSanitizer, IsDoubtedOnlyWhereItIsKnownToMisjudge) {
  using enum SanitizerTool;
  auto misled = [](const char* ptx) {
    std::vector<SanitizerTool> tools = all_sanitizer_tools();
    std::erase_if(tools, [&](SanitizerTool tool) { return blind_spot(tool, ptx).empty(); });
    return tools;
  };
  EXPECT_THAT(misled("\tbar.arrive %r1, %r2;"), ElementsAre(Races));
  EXPECT_THAT(misled("cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [a], [b], 16, [c];"),
              ElementsAre(Races));
  EXPECT_THAT(misled("cp.async.bulk.global.shared::cta.bulk_group [a], [b], 16;"), ElementsAre(UnsetReads));
  EXPECT_THAT(misled("mbarrier.arrive.shared.b64 _, [a];\nbarrier.cluster.arrive;\nbar.sync 1, 64;\n"
                     "cp.async.ca.shared.global [a], [b], 4;"),
              IsEmpty());
}

TEST(PtxEmulator, ScopesHideNamesAndLabels) {
  expect_results({{"mov.u32 r, 1; { .reg .b32 r; mov.u32 r, 5; bra L; L: } { bra L; mov.u32 r, 9; L: }", 1}});
}

TEST(PtxEmulator, GenericAddressesReachEachSpace) {
  EXPECT_THAT(words(R"(.local .b32 own; mov.u64 x, own; cvta.local.u64 x, x; st.u32 [x], 3; ld.local.u32 r, [own];
                       ld.global.u64 x, [pointer]; ld.u32 s, [x]; add.u32 r, r, s;
                       isspacep.const p, x; @!p trap; isspacep.shared p, x; @p trap;)",
                    1, ".const .u32 table[2] = {1, 20}; .global .u64 pointer = generic(table)+4;"),
              ElementsAre(23));
}

TEST(PtxEmulator, CallsRecurseAndGoThroughPointers) {
  const std::string sum = R"(.func (.param .b32 result) sum(.param .b32 n) {
      .reg .pred p; .reg .b32 a, b; ld.param.u32 a, [n]; mov.u32 b, 0; setp.eq.u32 p, a, 0; @p bra end;
      { .param .b32 in; .param .b32 out; sub.u32 b, a, 1; st.param.b32 [in], b; call (out), sum, (in); ld.param.b32 b, [out]; }
      end: add.u32 b, a, b; st.param.b32 [result], b; ret; })";
  const std::string call =
      ".param .b32 a; .param .b32 b; st.param.b32 [a], t; call (b), x, (a), any; ld.param.b32 r, [b];";
  EXPECT_THAT(words("mov.u64 x, sum;" + call, 5, sum), ElementsAre(0, 1, 3, 6, 10));
  expect_stop<ptx::Fault>("mov.u64 x, sum+8;" + call, "no function", 1, sum);
  expect_stop<ptx::Fault>("call deep;", "stack overflow", 1, ".func deep() { .local .b8 room[4096]; call deep; }");
}

TEST(PtxEmulator, LanesMeetByTheirMasksAndExitedOnesAreNotAwaited) {
  EXPECT_THAT(words("and.b32 s, t, 1; shl.b32 s, 5, s; redux.sync.add.u32 r, t, s;", 4), ElementsAre(2, 4, 2, 4));
  EXPECT_THAT(words("setp.eq.u32 p, t, 1; @p exit; vote.sync.ballot.b32 r, !p, -1;", 3), ElementsAre(5, 0, 5));
  EXPECT_THAT(words("mov.u32 r, t; shfl.sync.down.b32 r|p, r, 1, 0x1e1f, 15; @!p add.u32 r, r, 10;", 4),
              ElementsAre(1, 11, 3, 13));
  EXPECT_EQ(words("setp.ge.u32 p, t, 40; @p exit; bar.red.popc.u32 r, 0, !p;", 70)[0], 40);
}

TEST(PtxEmulator, ASpinLetsOtherThreadsRun) {
  EXPECT_THAT(words(R"(setp.eq.u32 p, t, 1; @p st.volatile.global.u32 [flag], 6;
                       spin: ld.volatile.global.u32 r, [flag]; setp.eq.u32 p, r, 0; @p bra spin;)",
                    2, ".global .u32 flag;"),
              ElementsAre(6, 6));
}

TEST(PtxEmulator, WhatIsUnsetHoldsAPatternAndIsNoFault) {
  expect_results({{"mov.u32 r, s;", 0xcdcdcdcd}, {".local .b32 own; ld.local.u32 r, [own];", 0xcdcdcdcd}});
  const ptx::Output second_block =
      launch(".shared .b32 cell; ld.shared.u32 r, [cell]; st.shared.u32 [cell], 1;", 1, "", 2);
  EXPECT_THAT(words_of(second_block.buffers[0]), ElementsAre(0xcdcdcdcd));
}

TEST(PtxEmulator, ANoncoherentLoadSeesNoStoreOfItsKernel) {
  expect_results({
      {"st.global.u32 [mine], 7; ld.global.u32 r, [mine];", 7},
      {"st.global.u32 [mine], 7; st.global.u32 [mine], 8; ld.global.nc.u32 r, [mine];", 0},
  });
  EXPECT_THAT(words("ld.global.nc.u32 r, [v+4];", 1, ".global .u32 v[2] = {3, 5};"), ElementsAre(5));
}

TEST(PtxEmulator, BadAccessesAreFaults) {
  const std::string arrays = ".shared .b32 first[2]; .shared .b32 second[2]; .const .b32 table;";
  expect_stop<ptx::Fault>("ld.global.u32 r, [base+2];", "a misaligned address in a global load", 4);
  expect_stop<ptx::Fault>("st.global.v2.u32 [base+4], {t, t};", "a misaligned address in a global store", 4);
  for (const char* body :
       {"ld.global.u32 r, [base+4];", "ld.u32 r, [base+-4];", "st.global.u32 [base+4096], t;", "ld.u32 r, [0];",
        "st.shared.u32 [first+8], t;", "mov.u64 x, first; ld.u32 r, [x];", "ld.local.u32 r, [first];",
        "cvta.const.u64 x, table; st.u32 [x], t;", "cvta.shared.u64 x, first; ld.global.u32 r, [x];",
        ".local .b32 own; ld.local.u32 r, [own+64];", ".local .b32 own; atom.add.u32 r, [own], 1;"})
    expect_stop<ptx::Fault>(body, "an illegal address", 1, arrays);
  expect_stop<ptx::Fault>("list: .branchtargets L; brx.idx 1, list; L:", "past the end of its table");
  expect_stop<ptx::Fault>("bar.warp.sync 2;", "own lane");
}

TEST(PtxEmulator, AStoreThatJustMissesABufferBreaksItsGuard) {
  EXPECT_TRUE(launch("ld.global.v2.u32 {r, s}, [base];").guards_intact);
  EXPECT_FALSE(launch("st.global.u32 [base+4], t;").guards_intact);
  EXPECT_FALSE(launch("st.global.u32 [base+-4], t;").guards_intact);
}

TEST(PtxEmulator, EndlessLoopsAndDivergentBarriersAreHangs) {
  expect_stop<ptx::Hang>("L: bra L;", "does not end");
  expect_stop<ptx::Hang>("L: bar.sync 0; bra L;", "does not end", 64);
  expect_stop<ptx::Hang>("setp.eq.u32 p, t, 0; @p bar.sync 0; @!p bar.warp.sync 3;", "wait for each other", 2);
  const std::string split = "setp.lt.u32 p, t, {0}; @p {1} 0; @!p {1} 0; mov.u32 r, 1;";
  expect_stop<ptx::Hang>(fmt::format(fmt::runtime(split), 5, "bar.sync"), "different barriers", 64);
  EXPECT_EQ(words(fmt::format(fmt::runtime(split), 32, "bar.sync"), 64), std::vector<u32>(64, 1));
  EXPECT_EQ(words(fmt::format(fmt::runtime(split), 5, "barrier.sync"), 64), std::vector<u32>(64, 1));
}

TEST(PtxEmulator, MemoryFromMallocLastsUntilItIsFreed) {
  const std::string heap = ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);";
  const std::string take =
      "{ .param .b64 n; .param .b64 a; st.param.b64 [n], 8; call (a), malloc, (n); ld.param.b64 x, [a]; }";
  const std::string give = "{ .param .b64 a; st.param.b64 [a], x; call free, (a); }";
  EXPECT_THAT(words(take + "st.u32 [x+4], t; bar.sync 0; ld.u32 r, [x+4];" + give, 3, heap), ElementsAre(0, 1, 2));
  expect_stop<ptx::Fault>(take + "ld.u32 r, [x+8];", "an illegal address", 1, heap);
  expect_stop<ptx::Fault>(take + give + "ld.u32 r, [x];", "an illegal address", 1, heap);
  expect_stop<ptx::Fault>(take + give + give, "a free of", 1, heap);
  expect_stop<ptx::Fault>("mov.u64 x, base;" + give, "a free of", 1, heap);
}

TEST(PtxEmulator, WhatItDoesNotKnowIsNamedOnceAThreadReachesIt) {
  expect_stop<ptx::Unsupported>("pmevent 1;", "pmevent");
  expect_stop<ptx::Unsupported>("add.rn.s32 r, t, t;", "add.rn.s32");
  expect_stop<ptx::Unsupported>("mov.u32 r, %clock;", "%clock");
  expect_stop<ptx::Unsupported>("call cudaMalloc;", "a call of cudaMalloc", 1, ".extern .func cudaMalloc();");
  expect_results({{"mov.u32 r, 4; setp.ne.u32 p, t, 0; @p pmevent 1;", 4}});
}

TEST(PtxEmulator, BadTextAndLimitsAreRefusedByName) {
  using ptx::Unsupported;
  expect_stop<Unsupported>("", "\"hello\" in place of a declaration", 1, "hello");
  expect_stop<Unsupported>("{", "its end in place of `}`");
  expect_stop<Unsupported>("bra nowhere;", "label that is not defined");
  expect_stop<Unsupported>(std::string(100, '{') + std::string(100, '}'), "braces over 64 deep");
  expect_stop<Unsupported>(".reg .b32 many<4000000000>;", "over a million registers");
  expect_stop<Unsupported>(".local .b8 room[1000000];", "a frame of over 512 KiB");
  expect_stop<Unsupported>("", "a number up to", 1, ".global .b64 huge[4000000000];");
  expect_stop<Unsupported>("", "PTX of over 64 MiB", 1, std::string(ptx::kMaxModuleBytes, ' '));
  expect_stop<ptx::BadLaunch>("", "1 to 1024 threads", 2000);
}

}  // namespace
}  // namespace warpsmith::test
