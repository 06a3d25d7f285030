#include <regex>

#include "generator/ptx/form/text.hpp"
#include "harness/compilers/assembler.hpp"
#include "harness/lab/offer.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

TEST(PtxForm, ReadsEachKindOfOperand) {
  using enum ptx::Operand::Kind;
  const ptx::Body body = ptx::parse_statements(
      "L: @!%p setp.lt.and.s32 p|q, a+4, -0x10, !r; // no\n ld.v2.u32 {a, _}, [b+-8]; call (x), f, (y, z);\n"
      ".reg.b32 t<3>, u; future.op [m, {a, b}], 1 << 3;");
  ASSERT_EQ(body.size(), 6);
  auto kinds = [&](size_t i) {
    std::vector<ptx::Operand::Kind> all;
    for (const ptx::Operand& operand : body[i].operands) all.push_back(operand.kind);
    return all;
  };
  EXPECT_THAT(kinds(1), ElementsAre(Pair, Name, Number, Name));
  EXPECT_THAT(kinds(2), ElementsAre(Vector, Address));
  EXPECT_THAT(kinds(3), ElementsAre(List, Name, List));
  EXPECT_THAT(kinds(5), ElementsAre(Address, Other));
  EXPECT_EQ(ptx::print(body[5]), "future.op [m, {a, b}], 1 << 3;");
  EXPECT_EQ(body[2].operands[1].offset, -8);
  EXPECT_EQ(ptx::print(body[1]), "@!%p setp.lt.and.s32 p|q, a+4, -0x10, !r;");
  EXPECT_EQ(ptx::print(body[4]), ".reg .b32 t<3>, u;");
  EXPECT_EQ(ptx::print(body[5]), "future.op [m, {a, b}], 1 << 3;");
}

/// With -g or line information, a cubin holds the PTX as it was written, and the numbers of its lines.
void expect_same_cubin(const Lab& lab, const std::string& text, const std::string& name) {
  static const std::regex target(R"(\.target (sm_\w+))");
  std::smatch arch;
  ASSERT_TRUE(std::regex_search(text, arch, target)) << name;
  const ptx::Module module = ptx::parse(text);
  EXPECT_TRUE(ptx::parse(ptx::print(module)) == module) << name;
  auto build = [&](const std::string& source) {
    const Case subject{.source = source, .kernel = "k", .format = &kPtxSource};
    return lab.with_arch(parse_arch(arch.str(1))).build(make_unit({&subject}), lab.compiler().witness());
  };
  const Build before = build(text);
  const Build after = build(ptx::print(module));
  EXPECT_EQ(before.outcome.detail, after.outcome.detail) << name;
  EXPECT_TRUE(before.code.cubin == after.code.cubin) << name;
}

Lab assembler_lab(Sandbox& sandbox) {
  return {sandbox,
          {.target = "compile",
           .compiler = "ptxas",
           .toolkit = (build_prefix() / "bin/ptxas").string(),
           .source = &kPtxSource}};
}

TEST(PtxForm, ModulesOfOtherCompilersGiveTheSameCubinAfterPrinting) {
  Sandbox sandbox;
  const Lab lab = assembler_lab(sandbox);
  std::vector<fs::path> files = matching_paths(fixture("real-ptx"), "*.ptx");
  for (const fs::path& finding : finding_folders(fs::path(WARPSMITH_SOURCE_DIR) / "crashes")) {
    // ptxas would not end on these.
    if (fs::exists(finding / kPtxFile) && !contains(finding.filename().string(), "compiler-hang"))
      files.push_back(finding / kPtxFile);
  }
  ASSERT_GT(files.size(), 50);
  parallel_for(files.size(), 2, [&](size_t i) {
    // The newest version that this ptxas takes. The catalogue also has later ones, and linked units.
    std::string text = std::regex_replace(read_file(files[i]), std::regex(R"(\.version 9\.\d)"), ".version 9.0");
    expect_same_cubin(lab, text.substr(0, text.find("\n.version", text.find(".target"))), files[i]);
  });
}

/// WARPSMITH_ROUND_TRIPS gives another number of programs.
TEST(PtxForm, GeneratedModulesGiveTheSameCubinAfterPrinting) {
  constexpr u64 kUnit = 20;
  Sandbox sandbox;
  const Lab cuda(sandbox, {.target = "compile", .toolkit = real_toolkit()});
  const Lab lab = assembler_lab(sandbox);
  const std::string wanted = environment("WARPSMITH_ROUND_TRIPS");
  parallel_for((wanted.empty() ? 2 * kUnit : std::stoull(wanted)) / kUnit, 2, [&](size_t i) {
    const std::vector<Case> cases = ProfileMix("swarm").cases(i * kUnit, kUnit, {});
    const Build build =
        cuda.build(make_unit(pointers_to(cases)), cuda.compiler().main_level(), {.build = {.product = Product::Ptx}});
    ASSERT_TRUE(build.ok()) << build.outcome.log;
    expect_same_cubin(lab, build.code.ptx, fmt::format("unit {}", i));
  });
}

}  // namespace
}  // namespace warpsmith::test
