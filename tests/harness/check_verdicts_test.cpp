// Whom `warpsmith check` blames, and when it blames nobody.
#include "tests/support/checking.hpp"

namespace warpsmith::test {
namespace {

using CheckVerdicts = Checking;

/// The host cannot build this, so only the emulator can see a fault beside it.
constexpr const char* kBeyondHost = "asm volatile(\"membar.cta;\"); ";

TEST_F(CheckVerdicts, TheEmulatorSeesFaultsInWhatTheHostCannotBuild) {
  for (const auto& [body, fault] :
       {std::pair{"__shared__ unsigned s[32]; s[t] = t + 1; out[t] = s[t ^ 1];", "data race"},
        {"out[t] = in[t + 2048];", "k.cu(2)"},
        {"__shared__ unsigned s[8]; if (t == 0) s[in[0] + 8] = 1;", "k.cu(2)"},
        {"unsigned a[2]; a[0] = 1; out[t] = a[t & 1] + __float_as_uint(expf(t));", "not set"},
        {"out[t] = t / in[0];", "zero"},
        {"out[t] = 2147483647 + (int)t;", "overflow"}})
    EXPECT_THAT(ruling(check(kernel(kBeyondHost + std::string(body)), {"--arg", "in", "--arg", "out"})),
                is("source-fault", fault))
        << body;
}

TEST_F(CheckVerdicts, AnOverflowIsSeenThoughTheEmulatorDoesNotGetToTheEnd) {
  EXPECT_THAT(ruling(check(kernel("out[t] = 2147483647 + (int)t + 1; asm volatile(\"pmevent 1;\");"))),
              is("source-fault", "overflow"));
}

TEST_F(CheckVerdicts, WhatOnlyLooksLikeAFaultIsNone) {
  for (const char* body : {"__shared__ unsigned s[32]; s[t] = t; __syncwarp(); out[t] = s[t ^ 1];",
                           "struct R { char c; int i; } r; r.c = 1, r.i = t; ((R*)out)[t] = r;",
                           "__shared__ unsigned n; if (t == 0) n = 0; __syncthreads(); out[atomicAdd(&n, 1)] = t;",
                           "unsigned own = t; ((unsigned**)out)[t] = &own;"})
    EXPECT_EQ(ruling(check(kernel(kBeyondHost + std::string(body)))), "no-bug") << body;
}

/// The fake NVRTC changes the real one's optimized PTX.
class CheckPlanted : public Checking {
 protected:
  Ran planted(const std::string& body, const std::string& change, std::vector<std::string> more = {}) {
    const ScopedVariable plant("FAKE_NVRTC_PLANT", change);
    more.insert(more.end(), {"--toolkit", fake("libnvrtc.so")});
    return check(kernel(body), more);
  }

  ScopedVariable real_{"FAKE_NVRTC_REAL", build_prefix() / "lib/libnvrtc.so.13"};
};

TEST_F(CheckPlanted, InexactResultsMayDifferInTheirLastBitsAndExactOnesMayNot) {
  const std::string by_one_step = "0f3FC00000=0f3FC00001";
  const std::string inexact = "((float*)out)[t] = expf(t * 0.01f) * 1.5f;";
  EXPECT_EQ(ruling(planted(inexact, by_one_step)), "no-bug");
  EXPECT_EQ(ruling(planted(inexact, "0f3FC00000=0f40C00000")), "compiler-bug");
  EXPECT_EQ(ruling(planted("((float*)out)[t] = t * 1.5f;", by_one_step)), "compiler-bug");
}

TEST_F(CheckPlanted, AnInexactValueExcusesNoOtherWord) {
  const Ran ran = planted("((float*)out)[t] = expf(t); out[32 + t] = __brev(t);", "brev.b32=not.b32");
  ASSERT_EQ(ruling(ran), "compiler-bug");
  EXPECT_THAT(ran.json()["levels"][0]["result"].dump(), HasSubstr("word 32"));
  EXPECT_THAT(ran.json()["witnesses"], ElementsAre("debug", "the host"));
}

TEST_F(CheckPlanted, WhatMayHangOnTheOrderOfAtomicsIsUndecided) {
  const Ran ran = planted("out[t] = __brev(atomicExch((unsigned*)in, t + 1));", "brev.b32=not.b32");
  EXPECT_THAT(ruling(ran), is("undecided", "the order in which threads run"));
  EXPECT_EQ(ran.status, kExitMachine);
}

TEST_F(CheckVerdicts, WhereNothingVouchedForTheSourceADifferenceIsUndecidedAndAFaultSaysSoFirst) {
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
  auto with = [&](const std::string& marker) {
    return check(kernel(kBeyondHost + ("out[t] = in[t];  // " + marker)),
                 {"--target", "gpu", "--toolkit", fake("libnvrtc.so"), "--output-words", "32", "--dir", at("d")});
  };
  EXPECT_THAT(ruling(with("RUN_WRONG")), is("undecided", "only the emulator could trace"));
  const Ran ran = with("RUN_ILLEGAL");
  ASSERT_EQ(ruling(ran), "compiler-bug") << ran.err;
  const std::string caveat = ran.json()["caveat"];
  EXPECT_THAT(caveat, HasSubstr("Nothing could vouch"));
  const std::string report = read_file(ran.json()["findings"][0]["path"].get<fs::path>() / "report.md");
  EXPECT_LT(report.find(caveat), report.find("\n## "));
}

TEST_F(CheckVerdicts, TroubleOfTheMachineIsNoFaultOfTheSource) {
  const std::vector<std::string> command =
      warpsmith_command({"check", kernel("out[t] = t;"), "--target", "ptx", "--levels", "O3", "--json"});
  for (const auto& [before, cause] :
       {std::pair{"export TMPDIR=/no/folder", "/no/folder"}, {"ulimit -v 8000000", "ulimit"}}) {
    const Ran ran = run({"sh", "-c", fmt::format("{}; exec {}", before, shell_command(command))});
    EXPECT_THAT(ruling(ran), is("undecided", cause));
    EXPECT_EQ(ran.status, kExitMachine);
  }
}

TEST_F(CheckVerdicts, ASourceThatAsksForItsLevelMayDiffer) {
  EXPECT_THAT(ruling(check(kernel("#ifdef __CUDACC_DEBUG__\nout[t] = 1;\n#endif"))),
              is("undecided", "__CUDACC_DEBUG__"));
}

TEST_F(CheckVerdicts, AMissingHeaderIsNoFaultOfTheSource) {
  EXPECT_THAT(ruling(check(file("k.cu", "#include <mine.h>\n__global__ void k() {}\n"))), is("undecided", "mine.h"));
}

TEST_F(CheckVerdicts, AnExpectationThatWasNotComparedIsNoPass) {
  const fs::path expected = file("e", "1");
  for (const Ran& ran : {check(kernel("out[t] = 1;"), {"--target", "compile", "--expect", expected}),
                         check(file("k.cu", "__global__ void k(int* out, int n, int m) {}"), {"--expect", expected})}) {
    EXPECT_THAT(ruling(ran), is("undecided", "nothing was compared"));
    EXPECT_EQ(ran.status, kExitMachine);
  }
}

TEST_F(CheckVerdicts, AnInstructionThatTheEmulatorLacksDoesNotKeepOtherToolkitsFromBeingTried) {
  for (const char* version : {"12.0.1", "13.4.1"}) {
    make_folder(at(version));
    fs::copy(fake("libnvrtc.so"), at(version));
  }
  const ScopedVariable toolkits("WARPSMITH_TOOLKITS", at("12.0.1").string() + ":" + at("13.4.1").string());

  const Ran ran = warpsmith(
      {"check", file("k.cu", marked_case("FAKE_REJECT").source), "--target", "ptx", "--levels", "O0,O3", "--json"});
  EXPECT_EQ(ruling(ran), "compiler-bug") << ran.err;
  EXPECT_THAT(ran.json()["toolkits"][0].dump(), testing::AllOf(HasSubstr("12.0.1"), HasSubstr("unsupported")));
}

}  // namespace
}  // namespace warpsmith::test
