// PTX as a language: its grammar, reference, stored form, triggers and mutation. No compiler takes part.
#include "generator/ptx/language/ptx_language.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// Two threads. %r0 is the thread's index, and %r1 is stored to that thread's word of `out`.
ProgramPtr with_body(const std::string& body) {
  return ptx_language().parse(R"(// warpsmith-ptx 1
// launch grid 1 block 2 1 1 shared 0 stack 0
// output out 8
.version 8.0
.target sm_75
.address_size 64
.visible .entry k(.param .u64 out) {
  .reg .b32 %r<4>; .reg .b64 %d<2>; .reg .pred %p; .shared .b32 cell; .local .b32 own[2];
  ld.param.u64 %d0, [out]; mov.u32 %r0, %tid.x; mad.wide.u32 %d0, %r0, 4, %d0;
  //! test
  )" + body + R"(
  //! outputs
  st.global.b32 [%d0], %r1;
  ret;
})");
}

std::vector<ProgramPtr> some_programs(u64 each) {
  std::vector<ProgramPtr> all;
  for (const Grammar& grammar : ptx_language().grammars()) {
    for (u64 seed = 0; seed < (grammar.turns == 0 ? 1 : each); ++seed) all.push_back(grammar.generate(seed, {}, {}));
  }
  return all;
}

TEST(PtxReference, GivesTheOutputOfADefinedProgram) {
  const Kernel kernel = with_body("mov.u32 %r1, 5; setp.eq.u32 %p, %r0, 1; @%p add.u32 %r1, %r1, 2;")->kernel();
  EXPECT_THAT(words_of(kernel.expected.at(0).buffers.at(0)), ElementsAre(5, 7));
}

TEST(PtxReference, ReadsEachConstantAsTheTypeOfItsOperand) {
  const Kernel kernel =
      with_body("slct.f64.f32 %d1, 0d3ff0000000000000, 0d4008000000000000, 0f80000002; mov.b64 {%r2, %r1}, %d1;")
          ->kernel();
  EXPECT_EQ(words_of(kernel.expected.at(0).buffers.at(0))[0], 0x40080000);
}

TEST(PtxReference, RefusesWhatCouldGoAnyWay) {
  for (const char* body :
       {"st.shared.b32 [cell], %r0; ld.shared.b32 %r1, [cell];", "ld.local.b32 %r1, [own+8];",
        "mov.u32 %r1, 0; L: bra L;", "mov.u32 %r1, 0; L: L:", "mov.u32 %r1, 0; ld.global.b32 %r1, [%d0+2];"})
    EXPECT_THROW(with_body(body), UndefinedProgram) << body;
}

TEST(PtxReference, AWaitNeedsTheStateOfAnArrival) {
  auto waiting_after = [](const std::string& arrival) {
    return with_body(
        ".shared .b64 gates[2]; mov.u64 %d1, gates; mad.wide.u32 %d1, %r0, 8, %d1; .reg .b64 state; mov.b64 state, 0;"
        "mbarrier.init.shared.b64 [%d1], 1;" +
        arrival + "mbarrier.test_wait.shared.b64 %p, [%d1], state; selp.u32 %r1, 1, 0, %p;");
  };
  EXPECT_THAT(words_of(waiting_after("mbarrier.arrive.shared.b64 state, [%d1];")->kernel().expected[0].buffers[0]),
              ElementsAre(1, 1));
  EXPECT_THROW(waiting_after(""), UndefinedProgram);
}

TEST(PtxReference, ComparesNoValueThatTheIsaLeavesOpen) {
  for (const char* body : {"div.u32 %r1, %r0, 0;", "add.rn.f32 %r1, 0f7fc01234, 0f3f800000;"}) {
    const ExpectedOutput expected = with_body(body)->kernel().expected.at(0);
    ASSERT_EQ(expected.open.size(), 1) << body;
    EXPECT_EQ(expected.open[0].size, 8) << body;
  }
}

TEST(PtxReference, RefusesAReadOfWhatIsNotSet) {
  for (const char* body : {"add.u32 %r1, %r2, 1;", "ld.local.b32 %r1, [own];"})
    EXPECT_THROW(with_body(body), UndefinedProgram) << body;
}

TEST(PtxGrammar, MakesDefinedProgramsThatAreStoredWithoutLoss) {
  size_t statements = 0;
  const std::vector<ProgramPtr> programs = some_programs(12);
  for (const ProgramPtr& program : programs) {
    ASSERT_TRUE(program);
    statements += program->statements();
    const ProgramPtr again = ptx_language().parse(program->text());
    EXPECT_EQ(again->text(), program->text());
    EXPECT_EQ(again->kernel().expected.at(0).buffers, program->kernel().expected.at(0).buffers);
  }
  EXPECT_GT(statements, 35 * programs.size());
  EXPECT_EQ(some_programs(1)[0]->text(), programs[0]->text());
}

TEST(PtxTriggers, HidingAPairKeepsTheOutput) {
  size_t hidden = 0;
  size_t refused = 0;
  for (const ProgramPtr& program : some_programs(1)) {
    if (program->statements() > 100) continue;
    for (const Trigger& trigger : program->triggers()) {
      const std::optional<ProgramPtr> variant = trigger.is_pair() ? program->hide(trigger) : std::nullopt;
      if (!variant) continue;
      ++(*variant ? hidden : refused);
      if (!*variant) continue;
      const ExpectedOutput before = program->kernel().expected.at(0);
      const ExpectedOutput after = (*variant)->kernel().expected.at(0);
      if (before.open.empty() && after.open.empty()) EXPECT_EQ(before.buffers, after.buffers) << trigger.text();
    }
  }
  EXPECT_GT(hidden, 200);
  EXPECT_LT(10 * refused, hidden);
}

TEST(PtxTriggers, WhatIsHiddenLaterHasNamesOfItsOwn) {
  const ProgramPtr once = with_body("setp.eq.u32 %p, %r0, 1; mov.u32 %r1, 5; @%p add.u32 %r1, %r1, 2;")
                              ->hide({"add.i32", "ptx-guard"})
                              .value();
  // As a mutation may leave it.
  const ProgramPtr again = ptx_language().parse(replace_all(once->text(), "add.u32 %r1", "@%p add.u32 %r1"));
  EXPECT_THAT(again->hide({"add.i32", "ptx-guard"}).value()->text(),
              testing::AllOf(HasSubstr("Hidden0:"), HasSubstr("Hidden1:")));
}

TEST(PtxTriggers, TheParametersOfACallGoWithIt) {
  size_t had_one = 0;
  for (const ProgramPtr& program : some_programs(12)) {
    const ProgramPtr without =
        contains(program->text(), "given0") ? program->hide({"ptx-call"}).value_or(nullptr) : nullptr;
    if (!without || contains(without->text(), "calltargets")) continue;
    ++had_one;
    EXPECT_THAT(without->text(), testing::Not(HasSubstr("taken0")));
  }
  EXPECT_GT(had_one, 2);
}

TEST(PtxTriggers, AnAvoidedPairIsNotGenerated) {
  const Trigger guarded{"ptx-setp", "ptx-guard"};
  size_t had_it = 0;
  const Grammar grammar = ptx_language().grammars().at(0);
  for (u64 seed = 0; seed < 60; ++seed) {
    had_it += grammar.generate(seed, {}, {})->triggers().count(guarded);
    EXPECT_FALSE(grammar.generate(seed, {}, {&guarded, 1})->triggers().contains(guarded));
  }
  EXPECT_GT(had_it, 3);
}

TEST(PtxMutation, MostlyGivesAnotherDefinedProgram) {
  const std::vector<ProgramPtr> programs = some_programs(4);
  Random random(1);
  size_t children = 0;
  for (const ProgramPtr& parent : programs) {
    const ProgramPtr child = parent->mutate(random.percent(50) ? programs[0].get() : nullptr, {}, {}, random);
    if (!child) continue;
    ++children;
    EXPECT_NE(child->text(), parent->text());
    EXPECT_EQ(ptx_language().parse(child->text())->text(), child->text());
  }
  EXPECT_GT(2 * children, programs.size());
}

TEST(PtxStoredForm, FormatOneOpensAlsoAsAnEditorSavesIt) {
  const std::string text = read_file(fixture("formats/program-ptx-1.wsp"));
  const ProgramPtr program = ptx_language().parse(text);
  EXPECT_EQ(program->statements(), 3);
  EXPECT_EQ(ptx_language().parse("\xef\xbb\xbf" + replace_all(text, "\n", "\r\n"))->text(), program->text());
  EXPECT_THAT([&] { (void)ptx_language().parse(replace_all(text, "warpsmith-ptx 1", "warpsmith-ptx 2")); },
              ThrowsMessage<MalformedProgram>(HasSubstr("use a newer one")));
  EXPECT_THAT([&] { (void)ptx_language().parse(replace_all(text, "launch grid 1", "launch grid 0")); },
              ThrowsMessage<MalformedProgram>(HasSubstr("line 2")));
}

}  // namespace
}  // namespace warpsmith::test
