// The parts of a build that need no compiler: the inliner, the meaning of flags, and what tools say when they fail.
#include "generator/ptx/form/inliner.hpp"
#include "generator/ptx/machine/machine.hpp"
#include "harness/compilers/diagnosis.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/triage/evidence.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

std::string call(const std::string& name, const std::string& result, const std::string& argument) {
  return fmt::format(
      "{{ // callseq\n.param .b32 param0; st.param.b32 [param0+0], {}; .param .b32 retval0;\n"
      "call.uni (retval0), \n{}, \n(\nparam0\n);\nld.param.b32 {}, [retval0+0];\n}}\n",
      argument, name, result);
}

std::string function(const std::string& name, const std::string& body) {
  return fmt::format(
      ".func (.param .b32 out) {}(.param .b32 in)\n{{\n.reg .b32 %r<3>; .reg .pred %p1;\nld.param.u32 %r1, "
      "[in];\n{}st.param.b32 [out+0], %r2;\nret;\n}}\n",
      name, body);
}

std::string kernel(const std::string& body) {
  return ".entry k(.param .u64 to)\n{\n.reg .b32 %r<3>; .reg .b64 %rd1;\n" + body +
         "ld.param.u64 %rd1, [to]; st.global.u32 [%rd1], %r1;\n}\n";
}

u32 result_of(const std::string& text) {
  ptx::Image module(text);
  return words_of(
      ptx::emulate(
          module,
          {.kernel = "k", .grid = {1, 1, 1}, .block = {1, 1, 1}, .arguments = {{std::string(4, '\0')}}, .steps = 1000})
          .buffers[0])[0];
}

TEST(PtxInliner, NestedWrappersKeepTheirRegistersAndLabelsApart) {
  const std::string text =
      function("odd", "mov.u32 %r2, %r1; setp.gt.u32 %p1, %r1, 9; @%p1 bra DONE; mad.lo.u32 %r2, %r1, 2, 1;\nDONE:\n") +
      function("twice", call("odd", "%r2", "%r1") + call("odd", "%r2", "%r2") + "add.u32 %r2, %r2, %r1;\n") +
      kernel(call("twice", "%r2", "1") + call("twice", "%r1", "%r2"));
  const std::string inlined = inline_wrappers(text);
  EXPECT_THAT(inlined, Not(HasSubstr("call.uni")));
  EXPECT_EQ(result_of(text), 25);
  EXPECT_EQ(result_of(inlined), 25);
}

TEST(PtxInliner, LeavesWhatItCannotBeSureOf) {
  std::string long_body;
  for (size_t i = 0; i < kMaxInlinedStatements; ++i) long_body += "mov.u32 %r2, 0;\n";
  for (const std::string& body :
       {call("f", "%r2", "%r1"), std::string("@%p1 ret;\n"), std::string(".local .b32 own;\n"),
        std::string("ld.param.u8 %r2, [in];\n"), std::string("ld.param.u16 %rs1, [in+2];\n"), long_body}) {
    const std::string text = function("f", body) + kernel(call("f", "%r1", "1"));
    EXPECT_EQ(inline_wrappers(text), text);
  }
  EXPECT_EQ(inline_wrappers("} { no \"PTX /*"), "} { no \"PTX /*");
}

TEST(UserFlags, SayWhichFloatsCanBeForetold) {
  using Flags = std::vector<std::string>;
  for (const Flags& flags :
       {Flags{}, {"--fmad=false", "-lineinfo"}, {"-ftz", "false"}, {"-I/opt/math"}, {"-ffp-contract=off"}})
    EXPECT_EQ(floats_under(flags), Floats::All) << shell_command(flags);
  for (const Flags& flags : {Flags{"-use_fast_math"}, {"--ftz", "true"}, {"--prec-div=false"}, {"-Xptxas=--fmad=true"}})
    EXPECT_EQ(floats_under(flags), Floats::Doubles) << shell_command(flags);
  for (const Flags& flags :
       {Flags{"-ffast-math"}, {"-ffp-contract=fast"}, {"-fgpu-flush-denormals-to-zero"}, {"-optf", "mine"}, {"@mine"}})
    EXPECT_EQ(floats_under(flags), Floats::None) << shell_command(flags);
  EXPECT_THAT(flags_for_ptxas(Flags{"-Xptxas", "-O1,-v", "-DX", "--maxrregcount", "40"}),
              ElementsAre("-O1", "-v", "--maxrregcount=40"));
}

TEST(UserFlags, ProgramsKeepToTheFloatsThatAreLeft) {
  size_t with_doubles = 0;
  for (const Case& one : ProfileMix("float").cases(0, 100, {.floats = Floats::Doubles}))
    with_doubles += contains(one.source, "double") ? 1 : 0;
  EXPECT_GT(with_doubles, 80);
  for (const Case& one : ProfileMix("float").cases(0, 100, {.floats = Floats::None}))
    EXPECT_FALSE(one.needs.no_contraction) << one.source;
}

TEST(Diagnosis, ReadsWhatNvccAndClangSayOfTheirParts) {
  auto said = [](int status, const std::string& errors) {
    return diagnose_program({.code = status, .errors = errors});
  };
  EXPECT_TRUE(said(152, "CPU time limit exceeded\n").failed_as(Kind::CompilerHang));
  EXPECT_EQ(said(137, "Killed\n").state, Outcome::State::Inconclusive);
  EXPECT_EQ(said(255, "ptxas kernel.ptx, line 9; fatal   : Unsupported .version 9.2\n").state,
            Outcome::State::Inconclusive);
  EXPECT_EQ(said(139, "Segmentation fault (core dumped)\n").detail, "SIGSEGV");
  EXPECT_EQ(said(11, "nvcc error   : 'ptxas' died due to signal 11 (Invalid memory reference)\n").detail, "SIGSEGV");
  EXPECT_EQ(said(1,
                 "3.\tRunning pass \"gvn<>\" on function \"k\"\nclang++: error: clang frontend command failed with "
                 "exit code 139 (use -v)\n")
                .detail,
            "SIGSEGV in the pass gvn");
  EXPECT_TRUE(said(1, "fatal error: error in backend: Cannot select: t45: i32 = x\n").failed_as(Kind::CompilerCrash));
  EXPECT_TRUE(
      said(1, "kernel.cu:3:5: error: use of undeclared identifier 'Assertion'\n").failed_as(Kind::CompilerReject));
}

TEST(Grouping, OnlyBugsOfTheBackEndJoinAcrossFrontEnds) {
  Bug one = load_bug(fixture("formats/finding-1"));
  one.signature = {.traits = {"brev"}, .cures = {{"brev"}}, .triggers = {{"brev"}}};
  one.report.blame.stage = Stage::BackEnd;
  Bug other = one;
  other.report.setup.compiler = "clang";
  EXPECT_TRUE(same_bug(one, other));
  one.report.blame.stage = other.report.blame.stage = Stage::Optimizer;
  EXPECT_FALSE(same_bug(one, other));
  other.report.setup.compiler = "nvcc";
  EXPECT_TRUE(same_bug(one, other));
}

}  // namespace

}  // namespace warpsmith::test
