// Floats under the flags that users build with, and the math library.
#include <cmath>

#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

/// Writes out the bits of a float that is made of `v0`, which is the thread's number.
Case with_float(const std::string& rules, const std::string& value) {
  return try_case(program_with("(local v0 f32) (body (set v0 (to_f32 thread)) (set (at g1 thread) (cast u32 (to_bits " +
                                   value + "))))",
                               rules))
      .value();
}

std::string single(float value) { return fmt::format("{:#x}:f32", to_bits(value)); }

TEST(FloatRules, OnlyAProductThatIsRoundedIsKeptFromFusing) {
  const std::string inexact = "(add (mul v0 " + single(0.1F) + ") v0)";
  const Case fused = with_float("(floats fused)", inexact);
  EXPECT_THAT(fused.source, HasSubstr("__fmul_rn(a, 0.1f) + a"));
  EXPECT_FALSE(fused.needs.no_contraction);
  EXPECT_THAT(with_float("(floats fused)", "(add (mul v0 " + single(2.5F) + ") v0)").source,
              HasSubstr("(a * 2.5f) + a"));

  // As programs of the formats before the third are.
  const Case separate = with_float("", inexact);
  EXPECT_THAT(separate.source, HasSubstr("(a * 0.1f) + a"));
  EXPECT_TRUE(separate.needs.no_contraction);
  EXPECT_EQ(separate.expected[0].buffers, fused.expected[0].buffers);
}

TEST(FloatRules, WhatMayBecomeAProductIsGuardedWhereItOverflows) {
  const std::string large = "(mul v0 " + single(0x1p122F) + ")";
  EXPECT_THAT(with_float("(floats fused)", "(add " + large + " " + large + ")").source, HasSubstr("__fadd_rn("));
  EXPECT_THAT(with_float("(floats fused)", "(div " + large + " " + single(0.25F) + ")").source,
              HasSubstr("__fmul_rn(__fdiv_rn("));
  EXPECT_THAT(with_float("(floats fused)", "(div (add v0 v0) " + single(0.25F) + ")").source,
              HasSubstr("(a + a) / 0.25f"));
}

TEST(FloatRules, FastProgramsDependOnNoSubnormalAndNoApproximation) {
  const std::string tiny = "(mul v0 " + single(-0x1p-126F) + ")";
  const std::string subnormal = "(div (neg v0) " + single(0x1.8p127F) + ")";
  EXPECT_EQ(words_of(with_float("(floats fused)", subnormal).expected[0].buffers[1])[1], to_bits(-1 / 0x1.8p127F));
  const Case fast = with_float("(floats fast)", subnormal);
  EXPECT_THAT(fast.source, testing::AllOf(HasSubstr("__float_as_int(flush_f32("), HasSubstr("__fdiv_rn(")));
  const std::vector<u32> words = words_of(fast.expected[0].buffers[1]);
  EXPECT_EQ(words[1], 0x80000000);
  EXPECT_EQ(words[4], to_bits(-4 / 0x1.8p127F));
  EXPECT_EQ(parse_program(to_text(tree_of(fast))), tree_of(fast));
  EXPECT_TRUE(run_reference(tree_of(fast)));
  EXPECT_THAT(with_float("(floats fast)", tiny).source, HasSubstr("a * flush_f32(-1.1754944e-38f)"));
  EXPECT_THAT(with_float("(floats fast)", "(sqrt v0)").source, HasSubstr("__fsqrt_rn(a)"));
}

TEST(FloatRules, FastMathTakesOnlyProgramsThatHoldUnderIt) {
  const Platform relaxed{.floats = Floats::Doubles};
  EXPECT_TRUE(with_float("(floats fused)", "v0").program()->lacks(relaxed));
  EXPECT_FALSE(with_float("(floats fast)", "v0").program()->lacks(relaxed));
  EXPECT_FALSE(with_float("(floats fast)", "v0").program()->lacks({}));
  int with_floats = 0;
  for (const Case& c : ProfileMix("math").cases(0, 60, relaxed)) {
    EXPECT_FALSE(c.program()->lacks(relaxed)) << c.source;
    EXPECT_FALSE(c.program()->operations().contains("sinf")) << c.source;
    with_floats += contains(c.source, "float") ? 1 : 0;
  }
  EXPECT_GT(with_floats, 40);
}

TEST(MathLibrary, BoundsAreNarrowAndGuardsKeepToTheDomain) {
  auto at = [](const char* name, float operand) {
    const Operation& op = *find_operation(name, std::array{Scalar::F32});
    return std::pair{from_bits<Approx>(op.eval({to_bits(operand)})), op.defined({to_bits(operand)}) != 0};
  };
  const Approx precise = at("expf", 10).first;
  EXPECT_NEAR(precise.value, 22026.465794806718, 1e-9);
  // A unit in the last place is 2^-9 here.
  EXPECT_THAT(precise.error * 0x1p9, testing::AllOf(testing::Gt(2.5), testing::Lt(6)));
  EXPECT_THAT(at("fast_expf", 10).first.error * 0x1p9, testing::AllOf(testing::Gt(13.5), testing::Lt(24)));
  EXPECT_EQ(at("sinpif", 1e9F).first.value, 0);
  EXPECT_EQ(at("cospif", 3).first.value, -1);
  EXPECT_TRUE(at("sinf", 4).second);
  EXPECT_FALSE(at("fast_sinf", 4).second);
  EXPECT_FALSE(at("logf", -1).second);
  EXPECT_FALSE(at("logf", std::nanf("")).second);
}

}  // namespace
}  // namespace warpsmith::test
