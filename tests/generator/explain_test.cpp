// A program is explained by the change of meaning that turns it into another one.
#include "generator/cuda/explain/explain.hpp"

#include "generator/cuda/explain/words.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// In the two values, X stands for one that differs from thread to thread in all its bits.
std::string explanation_of(const std::string& right, const std::string& wrong) {
  auto program = [](const std::string& value) {
    return program_with("(body (set (at g1 thread) " + replace_all(value, "X", "(mul (at g0 thread) 0x9e3779b1:u32)") +
                        "))");
  };
  const auto all = explain(program(right), {run_reference(program(wrong)).outputs.at(0).buffers});
  return all.empty() ? "" : all[0].text;
}

TEST(Explain, FindsTheChangeOfMeaning) {
  EXPECT_EQ(explanation_of("(cast u32 (cast i16 X))", "X"), "a conversion to `short` is dropped");
  EXPECT_EQ(explanation_of("(cast u32 (cast i8 X))", "(cast u32 (cast u8 X))"),
            "a value of type `signed char` is zero-extended");
  EXPECT_EQ(explanation_of("(add 5:u32 (xor (neg X) thread))", "(add 5:u32 (xor X thread))"), "a negation is lost");
  EXPECT_EQ(explanation_of("(cast u32 (shr (cast u64 (add X 0xc0000000:u32)) 8:u32))",
                           "(cast u32 (shr (add (cast u64 X) 0xc0000000:u64) 8:u32))"),
            "a 32-bit result is widened as if it could not wrap");
  EXPECT_EQ(explanation_of("(cast u32 (shr (cast i32 X) 3:u32))", "(shr X 3:u32)"),
            "a right shift takes its operand as unsigned");
  EXPECT_EQ(explanation_of("(sub (add thread (cast u32 (cast i8 X))) (cast u32 (cast i8 (not X))))",
                           "(add thread (cast u32 (cast i8 (sub X (not X)))))"),
            "a subtraction of widened values is done in 8 bits");
  EXPECT_EQ(explanation_of("(mul_hi (mul24 X 1:u32) 0x3000:u32)", "(mul_hi X 0x3000:u32)"),
            "`__umul24` uses more than 24 bits of an operand");
  EXPECT_EQ(explanation_of("(mul X (not lane))", "(mul X (not 31:u32))"), "all threads get the value of the last lane");
}

TEST(Explain, GivesNoneWhereManyWouldFitOrNoneDoes) {
  EXPECT_EQ(explanation_of("(shl X 16:u32)", "0:u32"), "");
  EXPECT_EQ(explanation_of("(add X 1:u32)", "(mul X X)"), "");
  EXPECT_EQ(explanation_of("X", "X"), "");
  EXPECT_THAT(explain(program_with("(body)"), {{"too", "short"}}), IsEmpty());
}

TEST(Explain, TriesChangesWithWhichAProgramPrintsLess) {
  auto program = [](const std::string& value) {
    return program_with("(body (do (printf_thread thread)) (set (at g1 thread) " + value + "))");
  };
  const auto all = explain(program("(xor (neg (mul thread 77:u32)) thread)"),
                           {run_reference(program("(xor (mul thread 77:u32) thread)")).outputs.at(0).buffers});
  EXPECT_EQ(all.at(0).text, "a negation is lost");
}

TEST(Explain, AWholeRowThatIsWrongIsNotAFewPlaces) {
  auto program = [](const std::string& value) {
    return program_with("(body (set (at (at g2 5:u32) thread) " + value + "))", "(output g2 u32[16][64])");
  };
  const Program right = program("(neg (add thread 1:u32))");
  EXPECT_THAT(explain(right, {run_reference(program("(mul 77:u32 thread)")).outputs.at(0).buffers}), IsEmpty());
}

TEST(Explain, LeadsAreTheChangesThatSpoilTheSameWords) {
  auto program = [](const std::string& value) { return program_with("(body (set (at g1 thread) " + value + "))"); };
  const Program right = program("(cast u32 (lt (cast i32 (sub thread 9:u32)) 0:i32))");
  auto leads_for = [&](const std::string& wrong) {
    return partial_explanations(right, {run_reference(program(wrong)).outputs.at(0).buffers});
  };
  EXPECT_THAT(leads_for("(select (lt thread 9:u32) 77:u32 0:u32)"), ElementsAre("signedness:compare"));
  EXPECT_THAT(leads_for("77:u32"), IsEmpty());
}

TEST(Explain, EveryOperationHasWordsForAPerson) {
  for (const Operation& op : operations()) {
    const std::string words =
        words_for({.kind = ExprKind::Apply, .type = op.result, .op = &op, .args = std::vector<Expr>(op.params.size())});
    EXPECT_THAT(words, testing::MatchesRegex("`[a-zA-Z_][a-zA-Z0-9_.:]*`|an? [-a-z0-9_` ]+")) << op.name;
  }
}

}  // namespace
}  // namespace warpsmith::test
