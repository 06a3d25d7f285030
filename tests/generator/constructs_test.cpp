// The table of constructs, and operations with arrays among their operands.
#include "generator/cuda/triggers/constructs.hpp"

#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/grammar/generate.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reduce/reduce.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "generator/cuda/triggers/triggers.hpp"
#include "harness/languages/profiles.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

TEST(Constructs, EachCanBeHiddenInValidPrograms) {
  const std::vector<Case> cases = ProfileMix().cases(0, 400, {});
  for (const Construct& construct : constructs()) {
    if (find_spelling(construct.name) != nullptr) continue;  // spelling_test.cpp has these.
    int present = 0;
    int hidden = 0;
    for (const Case& c : cases) {
      if (present == 60 || !construct.occurs_in(tree_of(c))) continue;
      ++present;
      Program program = tree_of(c);
      hidden += hide(program, std::string(construct.name)) && guard_and_run(program) ? 1 : 0;
    }
    // Some hides add a statement or delete one, so not each try is valid.
    EXPECT_GE(2 * hidden, present) << construct.name;
    EXPECT_FALSE(construct.description.empty());
  }
}

TEST(Constructs, LoweringOneTakesItOutAndKeepsTheOutput) {
  const std::string out = "(set (at g1 global-thread) ";
  for (const auto& [name, kernel, declarations] : std::vector<std::array<std::string, 3>>{
           {"pointer", "(local v0 u32^) (body (set v0 (address (at g0 thread))) " + out + "(at v0 0:u32)))", ""},
           {"shared", "(body (set (at g2 thread) block) (do (syncthreads)) " + out + "(at g2 (xor thread 1:u32))))",
            "(shared g2 u32[64])"},
           {"struct",
            "(local v0 r1[2]) (body (set (field 1 (at v0 1:u32)) g2) " + out + "(field 1 (field 1 (at v0 1:u32)))))",
            "(struct r0 u8 u32) (struct r1 u16 r0) (param g2 r0 (data 3 4))"},
           {"vector", "(local v0 r0) (body (set (field 1 v0) thread) " + out + "(field 1 v0)))", "(vector r0 u32 u32)"},
           {"function-pointer", "(local v0 u32) (body (set v0 (call f2 (and thread 1:u32))) " + out + "v0))",
            "(function f0 u32 default (body (return 5:u32))) (function f1 u32 default (body (return 6:u32))) "
            "(function f2 u32 default (param v0 u32) (targets f0 f1))"}}) {
    const Case before = case_with(kernel, declarations, 2);
    Program program = tree_of(before);
    ASSERT_TRUE(hide(program, name)) << name;
    EXPECT_FALSE(traits_of(program).contains(name)) << to_text(program);
    const ReferenceResult after = guard_and_run(program);
    ASSERT_TRUE(after) << name << ": " << after.refusal->message;
    EXPECT_THAT(after.outputs[0].buffers, testing::Contains(before.expected[0].buffers[1])) << name;
  }
}

TEST(Constructs, AHiddenNarrowingDropsNoBits) {
  Program program = program_with("(body (set (at g1 thread) (cast u32 (cast i8 (add thread 0x1f0:u32)))))");
  ASSERT_TRUE(hide(program, {"narrow"}));
  EXPECT_EQ(words_of(guard_and_run(program).outputs.at(0).buffers[1])[1], 0x71);
}

TEST(Rarity, IsCountedInGeneratedPrograms) {
  EXPECT_GT(about(Trigger{"add"}).percent, 90);
  EXPECT_TRUE(about(Trigger{"add", "compare"}).common());
  EXPECT_THAT(about(Trigger{"goto-into-loop"}).percent, testing::AllOf(testing::Gt(0), testing::Lt(30)));
  EXPECT_EQ(about(Trigger{"a later construct"}).percent, 0);
}

/// Adds all ones in 128 bits to `first` and three zeros. `sum` is where the result goes.
Program sum_into(const std::string& sum, const std::string& declarations = "") {
  return program_with(
      "(local v0 u32[4]) (local v1 u32) (body (set v1 (ptx_add128 (address " + sum +
          ") thread 0:u32 0:u32 0:u32 (address (at g2 0:u32)))) (set (at g1 thread) (add v1 (at v0 3:u32))))",
      "(constant g2 u32[4] (data 0xffffffff 0xffffffff 0xffffffff 0xffffffff))" + declarations);
}

TEST(ArrayOperands, GiveSeveralResults) {
  const std::vector<u32> out = words_of(run_reference(sum_into("(at v0 0:u32)")).outputs.at(0).buffers[1]);
  EXPECT_EQ(out[0], 0xffffffff);
  EXPECT_EQ(out[1], 1) << "the carry, and a high word of zero";
}

TEST(ArrayOperands, AreCheckedAsAnyOtherAccess) {
  EXPECT_EQ(run_reference(sum_into("(at v0 1:u32)")).refusal->violation, Violation::OutOfRange);
  EXPECT_EQ(run_reference(sum_into("(at g3 0:u32)", "(shared g3 u32[4])")).refusal->violation, Violation::UnsetRead);
  const Program shared =
      program_with("(body (do (ptx_add64_in_memory (address (at g1 thread)) (address (at g0 0:u32)) 1:u32)))");
  EXPECT_EQ(run_reference(shared).refusal->violation, Violation::DataRace);
  EXPECT_THROW(sum_into("(at g0 0:u32)"), MalformedProgram) << "an input cannot be written";
}

TEST(ArrayOperands, OfEachFamilyAreReducedToLittleElse) {
  std::set<std::string> families;
  for (const Operation& op : operations()) {
    if (op.passing.empty() || !op.plain.empty() || !families.insert(op.family).second) continue;
    Profile profile;
    profile.statements = 10;
    profile.input_sets = 1;
    profile.weight(op.feature) = 100 * kUsualWeight;
    profile.operations[op.family] = 100 * kUsualWeight;
    auto has_it = [&](const Program& p) {
      return any_expr(p, [&](const Expr& e) { return e.op != nullptr && e.op->family == op.family; });
    };
    Program program;
    for (u64 seed = 0; seed < 200 && !has_it(program); ++seed) program = generate(seed, profile, platform_with(op));
    ASSERT_TRUE(has_it(program) && guard_and_run(program)) << op.family;
    const Reduced reduced = reduce(parse_program(to_text(program)), [&](std::span<const Candidate> candidates, bool) {
      std::vector<bool> keeps;
      for (const Candidate& candidate : candidates) keeps.push_back(has_it(candidate.program));
      return keeps;
    });
    // A protocol keeps its set-up and its waits, and a matrix the stores to its operands.
    EXPECT_LE(count_statements(reduced.program), op.effect == Effect::Memory ? 9 : 19) << to_cuda(reduced.program);
  }
}

}  // namespace

}  // namespace warpsmith::test
