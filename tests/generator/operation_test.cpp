#include <cmath>
#include <set>

#include "generator/cuda/grammar/probes.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

using enum Scalar;

template <class... T>
const Operation& row(const char* name, T... /*operands*/) {
  const Operation* op = find_operation(name, std::array{scalar_of<T>()...});
  if (op == nullptr) throw std::runtime_error(name);
  return *op;
}

template <class... T>
u64 eval(const char* name, T... operands) {
  return static_cast<u64>(row(name, operands...).eval({to_bits(operands)...}));
}

template <class... T>
bool defined(const char* name, T... operands) {
  return row(name, operands...).defined({to_bits(operands)...}) != 0;
}

TEST(Operations, EveryRowIsComplete) {
  for (const Operation& op : operations()) {
    SCOPED_TRACE(op.name);
    EXPECT_EQ(find_operation(op.name, op.params), &op) << "name and operand types must be unique";
    EXPECT_EQ(!op.cuda.empty() + !op.ptx.empty() + !op.body.empty(), 1);
    EXPECT_EQ(static_cast<bool>(op.defined), !op.guarded.empty());
    EXPECT_EQ(op.effect == Effect::Sync, op.sync != Sync::None);
    if (op.effect != Effect::Sync) EXPECT_NE(static_cast<bool>(op.eval), op.gather != nullptr);
    EXPECT_TRUE(op.result != Void || op.effect != Effect::Pure);
    if (!op.plain.empty()) EXPECT_NE(find_operation(op.plain, op.params), nullptr) << op.plain;
  }
}

/// Stored programs name these. Add a line for each new row, and never change or remove one.
TEST(Operations, EachKeepsItsNameAndOperands) {
  std::set<std::string> rows;
  for (const Operation& op : operations()) {
    std::string line = op.name;
    for (const Scalar type : op.params) line += fmt::format(" {}", info(type).name);
    rows.insert(line);
  }
  for (const std::string& line : split(read_file(fixture("formats/operations.txt")), '\n'))
    EXPECT_EQ(rows.erase(line), 1) << line;
  EXPECT_THAT(rows, IsEmpty());
}

TEST(Operations, NoTwoRowsShareTheNameOfTheirHelper) {
  std::set<std::pair<std::string, Scalar>> names;
  for (const Operation& op : operations()) {
    if (op.cuda.empty()) EXPECT_TRUE(names.emplace(op.name, op.params.empty() ? Void : op.params[0]).second) << op.name;
  }
}

TEST(Operations, EveryRowRunsAtBoundaryValues) {
  for (const Operation& op : operations()) {
    for (const Program& probe : probe_programs(op, platform_with(op))) {
      const ReferenceResult result = run_reference(probe);
      EXPECT_TRUE(result) << op.name << ": " << result.refusal->message;
    }
  }
}

TEST(Operations, NoRowLeadsOutOfAnApproximation) {
  for (const Operation& op : operations()) {
    if (std::ranges::count(op.params, Approx) != 0) EXPECT_EQ(op.result, Approx) << op.name;
  }
}

TEST(Operations, IntegerIntrinsicsGiveKnownValues) {
  EXPECT_EQ(eval("mul_hi", ~0U, ~0U), 0xfffffffe);
  EXPECT_EQ(eval("mul_hi", -1, 1), 0xffffffff);
  EXPECT_EQ(eval("mul24", 0x1800000, 2), 0xff000000);
  EXPECT_EQ(eval("clz", 0), 32);
  EXPECT_EQ(eval("ffs", i64{1} << 40), 41);
  EXPECT_EQ(eval("brev", 6U), 0x60000000);
  EXPECT_EQ(eval("byte_perm", 0x33221100U, 0x77665544U, 0x0475U), 0x00447755);
  EXPECT_EQ(eval("ptx_prmt", 0x80U, 0U, 0x1108U), 0x000080ff);
  EXPECT_EQ(eval("funnel_l", 0x80000000U, 1U, 33U), 3);
  EXPECT_EQ(eval("funnel_rc", 1U, 2U, 99U), 2);
  EXPECT_EQ(eval("vadd2", 0xffff0001U, 0x0001ffffU), 0);
  EXPECT_EQ(eval("vaddss4", 0x7f800102U, 0x01ff0101U), 0x7f800203);
  EXPECT_EQ(eval("dp4a", -1, 0x01010101, 10), 6);
  EXPECT_EQ(eval("ptx_sub_borrow", 0U, 1U, 5U, 2U), 2);
  EXPECT_EQ(eval("ptx_lop3_232", 0b1100U, 0b1010U, 0b0110U), 0b1110);
}

TEST(Operations, NarrowAndVideoInstructionsGiveKnownValues) {
  EXPECT_EQ(eval("ptx_cvt_s8_u32", 0x1280U), 0xffffff80);
  EXPECT_EQ(eval("ptx_cvt_sat_u8_s16", i16{-3}), 0);
  EXPECT_EQ(eval("ptx_shr_s16", i16{-2}, 99U), 0xffff);
  EXPECT_EQ(eval("ptx_borrow_mask", 1U, 2U), 0xffffffff);
  EXPECT_EQ(eval("ptx_vadd_s32_s32_u32_b0_h1", 0xffU, 0x80000000U), 0x7fff);
  EXPECT_EQ(eval("ptx_vsub_u32_s32_s32_sat_h1", 1U, 0x20000U), 0);
  EXPECT_EQ(eval("ptx_vset_u32_s32_ne_b2_b0_b1", 0xffU, 0xff00U, 0x11223344U), 0x11013344);
  EXPECT_EQ(eval("ptx_vset_s32_u32_lt", ~0U, 0x80000000U), 1);
}

TEST(Operations, ModifiersFlushAndSaturate) {
  EXPECT_EQ(eval("ptx_add_rn_ftz_f32", 0x1p-126F, -0x1.8p-126F), 0x80000000);
  EXPECT_EQ(eval("ptx_cvt_rpi_ftz_s32_f32", 0x1p-130F), 0);
  EXPECT_EQ(eval("ptx_cvt_rpi_u32_f32", 0x1p-130F), 1);
  EXPECT_EQ(eval("ptx_cvt_rni_s8_f32", -1e9F), 0xffffff80);
  EXPECT_EQ(eval("ptx_mul_rn_sat_f32", 3.0F, 0.5F), 0x3f800000);
  EXPECT_EQ(eval("ptx_min_f32", 0.0F, -0.0F), 0x80000000);
}

TEST(Operations, FloatsRoundAsIeeeSays) {
  EXPECT_EQ(eval("fadd_ru", 1.0F, 1e-30F), 0x3f800001);
  EXPECT_EQ(eval("fadd_rd", 1.0F, -1e-30F), 0x3f7fffff);
  EXPECT_EQ(eval("float2int_rn", 2.5F), 2);
  EXPECT_EQ(eval("uint2float_rz", ~0U), 0x4f7fffff);
  EXPECT_EQ(eval("to_f16", 65520.0F), 0x7c00);
  EXPECT_EQ(eval("to_f16", 0x1p-25F), 0);
  EXPECT_EQ(eval("to_bf16", 1.00390625F), 0x3f80);
  EXPECT_EQ(eval("to_bits", -std::nanf("7")), 0xffffffff);
}

TEST(Operations, KnowWhenTheyAreUndefined) {
  EXPECT_FALSE(defined("add", INT32_MAX, 1));
  EXPECT_TRUE(defined("add", INT32_MAX, 0));
  EXPECT_FALSE(defined("div", INT32_MIN, -1));
  EXPECT_FALSE(defined("shl", -1, 1U));
  EXPECT_FALSE(defined("shl", 1, 31U));
  EXPECT_TRUE(defined("shl", 1U, 31U));
  EXPECT_FALSE(defined("abs", INT64_MIN));
  EXPECT_FALSE(defined("to_u32", -1.0F));
  EXPECT_FALSE(defined("min", 0.0F, -0.0F));
}

}  // namespace
}  // namespace warpsmith::test
