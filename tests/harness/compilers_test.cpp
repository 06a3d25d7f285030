// The real nvcc, clang, ptxas and nvJitLink of the build environment, as they are and with planted faults.
#include "generator/cuda/program/text.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/triage/soundness.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/spelled.hpp"

namespace warpsmith::test {
namespace {

class Compilers : public testing::Test {
 protected:
  static fs::path tool(const std::string& name) { return build_prefix() / "bin" / name; }
  static fs::path faulty(const std::string& name) {
    return fs::path(WARPSMITH_SOURCE_DIR) / "tests/fakes" / ("faulty-" + name);
  }
  [[nodiscard]] fs::path at(const std::string& name) const { return folder_.path() / name; }

  Ran campaign(const std::string& name, std::vector<std::string> more) {
    more.insert(more.begin(), {"run", "--dir", at(name), "--target", "ptx", "--seed", "1", "--json"});
    return warpsmith(more);
  }

  /// A campaign of one small program that has __brev. Returns its one finding.
  Json finding_of(const std::string& name, std::vector<std::string> more) {
    make_folder(at("corpus"));
    write_file(at("corpus/brev.wsp"), to_text(program_with("(body (set (at g1 thread) (brev (at g0 thread))))")));
    more.insert(more.end(), {"--corpus", at("corpus"), "--count", "1"});
    const Ran ran = campaign(name, more);
    EXPECT_EQ(ran.json()["findings"].size(), 1) << ran.err;
    return ran.json()["findings"].at(0);
  }

  void expect_clean(const std::string& compiler, const std::string& levels) {
    // With C++ or unions, clang soon shows bugs of the catalogue.
    const Ran ran = campaign(compiler, {"--compiler", compiler, "--levels", levels, "--count", "24", "--profile",
                                        "integer,control,math,printf,copies,warp"});
    ASSERT_EQ(ran.status, 0) << ran.err;
    const Json result = ran.json();
    EXPECT_EQ(result["compiler"], compiler);
    EXPECT_EQ(result["programs"], 24);
    for (const char* none : {"failures", "invalid_programs", "incomplete_programs"})
      EXPECT_EQ(result[none], 0) << ran.err;
    EXPECT_GT(result["features"], 0);
    EXPECT_EQ(warpsmith({"status", at(compiler), "--json"}).json()["compiler"], compiler);
  }

  TemporaryFolder folder_;
  ScopedVariable home_{"CUDA_HOME", build_prefix()};
  ScopedVariable path_{"PATH", tool("").string() + ":" + environment("PATH")};
  ScopedVariable cache_{"WARPSMITH_CACHE", at("cache")};
  ScopedVariable toolkits_{"WARPSMITH_TOOLKITS", build_prefix()};
  ScopedVariable clang_{"REAL_CLANG", tool("clang++")};
  ScopedVariable ptxas_{"REAL_PTXAS", tool("ptxas")};
};

TEST_F(Compilers, NvrtcLinksAndAssemblesRawPtx) { expect_clean("nvrtc", "rdc,lto,raw-ptx"); }
TEST_F(Compilers, NvccRunsACampaign) { expect_clean("nvcc", "O0,O3,host,lto"); }
TEST_F(Compilers, ClangRunsACampaign) { expect_clean("clang", "O0,O3,rdc,raw-ptx"); }

TEST_F(Compilers, AFaultOfClangIsBlamedOnItsPass) {
  const ScopedVariable pass("FAULTY_PASS", "20");
  const Json finding = finding_of("c", {"--compiler", faulty("clang"), "--levels", "O0,O3"});
  const fs::path folder = finding["path"].get<std::string>();
  const Sample sample = load_bug(folder).report;
  EXPECT_EQ(sample.failure.kind, Kind::WrongOutput);
  EXPECT_EQ(stage_of(sample), "LLVM");
  EXPECT_EQ(sample.blame.pass_number, 20);
  ASSERT_THAT(sample.blame.pass, Not(IsEmpty()));
  const std::string report = read_file(folder / "report.md");
  for (const std::string& part :
       {sample.blame.ir_command, std::string("clang++ -x cuda"), "clang " + sample.setup.compiler_version})
    EXPECT_THAT(report, HasSubstr(part));

  ASSERT_EQ(warpsmith({"export", folder, "--out", at("out")}).status, 0);
  fs::remove(at("out/kernel.ptx"));
  ASSERT_THAT(sample.blame.ir_command, testing::StartsWith("opt -O3 kernel.ll | llc"));
  EXPECT_EQ(run({"/bin/sh", "-c", "cd \"$0\" && " + sample.blame.ir_command, at("out")}).status, 0);
  EXPECT_THAT(read_file(at("out/kernel.ptx")), HasSubstr("brev.b32"));

  EXPECT_EQ(warpsmith({"catalogue", "replay", folder, "--compiler", faulty("clang"), "--json"}).json()["remains"], 1);
  EXPECT_EQ(warpsmith({"catalogue", "replay", folder, "--json"}).json()["absent"], 1);
}

TEST_F(Compilers, NvrtcVouchesForTheReferenceWhereAllOfClangsLevelsAgree) {
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "ptx", .compiler = "clang"});
  Sample sample{.failure = {Kind::WrongOutput, "O3"},
                .subject = case_with("(body (set (at g1 thread) (brev (at g0 thread))))"),
                .suspect_reference = true};
  Sample wrong = sample;
  gather_opinions(lab, sample, nullptr);
  EXPECT_FALSE(sample.suspect_reference);
  EXPECT_EQ(sample.opinions.back().tool, "NVRTC 13.0.88 at debug");
  wrong.subject.expected[0].buffers[1][0] ^= 1;
  gather_opinions(lab, wrong, nullptr);
  EXPECT_TRUE(wrong.suspect_reference);
}

TEST_F(Compilers, AFaultOfPtxasIsOneBugBehindTwoFrontEnds) {
  for (const std::string compiler : {"nvrtc", "clang"}) {
    const Json finding = finding_of(compiler, {"--compiler", compiler == "clang" ? faulty("clang").string() : compiler,
                                               "--ptxas", faulty("ptxas"), "--levels", "O0,O3", "--flag=-DMINE=1 2"});
    const fs::path folder = finding["path"].get<std::string>();
    const Sample sample = load_bug(folder).report;
    EXPECT_EQ(sample.failure.detail, "SIGSEGV");
    EXPECT_EQ(stage_of(sample), "ptxas");
    EXPECT_THAT(sample.setup.flags, ElementsAre("-DMINE=1 2"));
    EXPECT_THAT(read_file(folder / "repro.sh"), HasSubstr("'-DMINE=1 2'"));
    EXPECT_EQ(sample.verification.state, Verification::State::Verified) << sample.verification.why_not;
    const Json sound =
        warpsmith({"export", folder, "--out", at("out-" + compiler), "--ptxas", tool("ptxas"), "--json"}).json();
    EXPECT_THAT(sound["standalone"].get<std::string>(), HasSubstr("did not show the bug"));
  }
  EXPECT_EQ(warpsmith({"group", at("nvrtc"), at("clang"), "--json"}).json()["findings"].size(), 1);
}

TEST_F(Compilers, TheReproducerOfEachRouteBuilds) {
  for (const auto& [compiler, level] : {std::pair{"nvrtc", "rdc"},
                                        {"nvrtc", "lto"},
                                        {"nvrtc", "raw-ptx"},
                                        {"nvcc", "lto"},
                                        {"nvcc", "host"},
                                        {"clang", "rdc"}}) {
    Sandbox sandbox;
    const Lab lab(sandbox, {.target = "compile", .compiler = compiler});
    Sample sample{.failure = {Kind::CompilerReject, level},
                  .subject = load_program(fixture("formats/program-1.wsp")),
                  .setup = lab.setup()};
    sample.options = lab.options(sample.subject, lab.compiler().level(level));
    sample.listings[kPtxFile] =
        lab.build(make_unit({&sample.subject}), lab.compiler().level(level), {.build = {.product = Product::Ptx}})
            .code.ptx;
    write_folder(at("repro"), lab.compiler().reproducer(sample, "").files);
    const Ran ran = run({at("repro/repro.sh")});
    EXPECT_THAT(ran.out, HasSubstr("OK: it compiles")) << compiler << level << ran.err;
  }
}

TEST_F(Compilers, AReproducerIsRunWithTheNvccOfItsOwnToolkit) {
  Sample sample{.failure = {Kind::CompilerCrash, "O3", "SIGSEGV"}, .setup = {.toolkit = "12.6.85"}};
  sample.blame.nvcc = {{"12.6.85", Cell::failing(Kind::CompilerCrash, "SIGSEGV")}};
  Toolkit toolkit;
  toolkit.parts = {.root = "/cuda-12.6", .nvcc = "/cuda-12.6/bin/nvcc"};
  EXPECT_THAT(compiler_of(sample).reproducer_environment(sample, toolkit), testing::Contains("CUDA_HOME=/cuda-12.6"));
}

TEST_F(Compilers, AnNvrtcWithNoPtxasAssemblesRawPtxItself) {
  make_folder(at("bare"));
  for (const fs::path& library : matching_paths(build_prefix(), "lib/libnvrtc{.so.13,-builtins.so.13.0}"))
    fs::copy_file(library, at("bare") / library.filename());
  const ScopedVariable builtins("LD_LIBRARY_PATH", at("bare"));
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "compile", .toolkit = at("bare")});
  ASSERT_TRUE(lab.toolkit().parts.ptxas.empty());
  Sample sample{.failure = {Kind::CompilerReject, "raw-ptx"},
                .subject = load_program(fixture("formats/program-1.wsp")),
                .setup = lab.setup()};
  const Build build = lab.build(make_unit({&sample.subject}), lab.compiler().level("raw-ptx"), {});
  ASSERT_TRUE(build.ok()) << build.outcome.log;
  EXPECT_THAT(build.code.cubin, HasSubstr(".text.k"));
  sample.listings[kPtxFile] = build.code.ptx;
  write_folder(at("repro"), lab.compiler().reproducer(sample, "").files);
  const ScopedVariable library("NVRTC_LIBRARY", lab.toolkit().path);
  const Ran ran = run({"/bin/sh", "-x", at("repro/repro.sh")});
  EXPECT_THAT(ran.out, HasSubstr("OK: it compiles")) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("./nvrtc kernel.ptx kernel.cubin"));
}

TEST_F(Compilers, AVersionThatGivesTheReferencesOutputClearsASuspectFinding) {
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "compile"});
  for (const bool fixed : {false, true}) {
    Sample sample{.failure = {Kind::WrongOutput, "O3"},
                  .subject = case_with("(body (set (at g1 thread) (brev (at g0 thread))))"),
                  .suspect_reference = true};
    sample.blame.toolkits = {{"13.4.92", fixed ? Cell::passed() : Cell::failing(Kind::WrongOutput)}};
    gather_opinions(lab, sample, nullptr);
    EXPECT_EQ(sample.suspect_reference, !fixed);
  }
}

TEST_F(Compilers, WhatCannotWorkIsRefusedAtOnceWithItsCause) {
  for (const auto& [options, status, why] : std::vector<std::tuple<std::vector<std::string>, int, const char*>>{
           {{"--flag=--no-such"}, 2, "no-such"},
           {{"--compiler", "nvcc", "--flag=--no-such"}, 2, "no-such"},
           {{"--compiler", "clang", "--flag=--use_fast_math"}, 2, "use_fast_math"},
           {{"--flag=-rdc=true"}, 2, "--levels"},
           {{"--flag=--restrict"}, 2, "false promise"},
           {{"--arch", "sm_80a"}, 2, "sm_80a"},
           {{"--compiler", "gcc"}, 2, "neither nvcc nor clang"},
           {{"--compiler", "nvc"}, 2, "choose from nvrtc, nvcc, clang"},
           {{"--ptxas", "/bin/true"}, 2, "no ptxas"},
           {{"--levels", "jit"}, 2, "needs a GPU"},
           {{"--levels", "lto", "--toolkit", fake("libnvrtc.so")}, 2, "no nvJitLink; `warpsmith toolkits add 13.0`"},
           {{"--compiler", "nvcc", "--toolkit", "9.9"}, 3, "toolkits add 9.9"},
           {{"--compiler", "clang", "--toolkit", "9.9"}, 3, "toolkits add 9.9"}}) {
    const Ran ran = campaign("never", options);
    EXPECT_EQ(ran.status, status) << ran.err;
    EXPECT_THAT(ran.err, HasSubstr(why));
    EXPECT_FALSE(fs::exists(at("never")));
  }
}

TEST_F(Compilers, FastMathRaisesNoAlarmAndTheCampaignSaysSo) {
  const std::vector<std::string> options{"--profile", "float", "--levels", "O3", "--count", "64"};
  std::vector<std::string> fast = options;
  make_folder(at("start"));
  for (const char* name : {"program-1.wsp", "program-2.wsp", "finding-1", "finding-2"})
    fs::copy(fixture("formats") / name, at("start") / name);
  fast.insert(fast.end(), {"--flag=--use_fast_math", "--corpus", at("start")});
  const Ran ran = campaign("c", fast);
  EXPECT_EQ(ran.json()["failures"], 0);
  EXPECT_LE(ran.json()["invalid_programs"], 3);
  ASSERT_EQ(warpsmith({"report", at("c")}).status, 0);
  for (const std::string& text : {ran.err, warpsmith({"status", at("c")}).out, read_file(at("c/report.html"))})
    EXPECT_THAT(text, HasSubstr("the flags relax floating point"));
  EXPECT_THAT(campaign("c", options).err, HasSubstr("has flags --use_fast_math"));
}

TEST_F(Compilers, AnArchitectureMayHaveASuffix) {
  for (const auto& [compiler, arch] : {std::pair{"nvrtc", "sm_100f"}, {"clang", "sm_90a"}}) {
    const Ran ran = warpsmith({"check", fixture("formats/program-1.wsp"), "--compiler", compiler, "--arch", arch,
                               "--levels", "O3,rdc", "--json"});
    EXPECT_EQ(ran.json()["compiler"], compiler) << ran.err;
    EXPECT_EQ(ran.json()["levels"].size(), 2);
    for (const Json& level : ran.json()["levels"]) EXPECT_EQ(level["result"], "ok");
  }
}

TEST_F(Compilers, NvccBuildsForASuffixAlone) {
  write_file(at("k.cu"), "__global__ void k() { asm volatile(\"wgmma.fence.sync.aligned;\"); }\n");
  const Ran ran = warpsmith({"check", at("k.cu"), "--compiler", "nvcc", "--arch", "sm_90a", "--levels", "host",
                             "--target", "compile", "--json"});
  ASSERT_EQ(ran.json()["levels"].size(), 1) << ran.err;
  EXPECT_EQ(ran.json()["levels"][0]["result"], "compiles");
}

TEST_F(Compilers, EverySpellingGivesTheReferencesOutput) {
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "ptx", .compiler = "nvcc"});
  std::vector<Case> cases = cases_with_every_spelling();
  Program on_volatile = program_with(
      "(local v0 f32 volatile) (local v1 u32 volatile) (body (set v0 0:f32) (set v0 (as std-complex (add v0 v0))) "
      "(set v1 thread) (set (at g1 thread) (as std-bit-cast (select (eq v1 0:u32) v1 v1))))");
  on_volatile.cpp20 = true;
  cases.push_back(*try_case(std::move(on_volatile)));
  std::set<bool> units;
  auto observe = [&](const Unit& unit, const Level&, const Build&) {
    units.insert(unit.source.starts_with("#include"));
    for (const Case* one : unit.cases) EXPECT_EQ(one->has_libraries(), unit.cases[0]->has_libraries());
  };
  const Outcomes outcomes = lab.run(pointers_to(cases), {&lab.compiler().witness(), 1}, kCampaignTrial, observe);
  EXPECT_EQ(units.size(), 2);
  for (size_t i = 0; i < cases.size(); ++i) {
    const Verdict verdict = judge(cases[i].expected, outcomes[i]);
    if (verdict.kind) {
      // The compiler has bugs of its own, and one that shows in plain C too says nothing about a spelling.
      Program plain = tree_of(cases[i]);
      drop_spellings(plain, is_any);
      const Case unspelled = try_case(std::move(plain)).value();
      const std::array outcome{lab.run(unspelled, lab.compiler().witness(), kCampaignTrial)};
      EXPECT_EQ(judge(unspelled.expected, outcome).kind, verdict.kind) << verdict.detail << cases[i].source;
    }
    EXPECT_FALSE(verdict.incomplete) << outcomes[i][0].detail;
  }
}

TEST_F(Compilers, ARefusalOfCppCountsOnlyIfAnotherCompilerTakesTheSource) {
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "ptx"});
  for (const char* spelling : {"init-capture", "std-bit-cast"}) {
    for (const bool valid : {true, false}) {
      Sample sample{};
      sample.failure = {Kind::CompilerReject, "O3", "error"};
      sample.subject = case_with(fmt::format("(body (set (at g1 thread) (as {} (add thread 1:u32))))", spelling));
      if (!valid) sample.subject.source += "int broken = ;\n";
      gather_opinions(lab, sample, nullptr);
      EXPECT_EQ(sample.suspect_reference, !valid) << spelling;
    }
  }
}

TEST_F(Compilers, NvccAtItsLimitHangs) {
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "compile", .compiler = "nvcc", .compile_seconds = 3});
  const Sample hang = load_bug(fs::path(WARPSMITH_SOURCE_DIR) / "crashes/compiler-hang-shr-1c5b07").report;
  EXPECT_TRUE(lab.run(hang.subject, lab.compiler().level(hang.failure.level)).failed_as(Kind::CompilerHang));
}

TEST_F(Compilers, HeadersOfAnotherVersionAreNeverLentSilently) {
  make_folder(at("12.6.1"));
  fs::copy(fake("libnvrtc.so"), at("12.6.1"));
  write_file(at("k.cu"), "#include <cuda_fp16.h>\n__global__ void k() {}\n");
  EXPECT_THAT(warpsmith({"check", at("k.cu"), "--toolkit", at("12.6.1"), "--target", "compile"}).err,
              HasSubstr("NVRTC 12.6.1 has no headers of its own, and gets those of CUDA 13.0"));
}

}  // namespace

}  // namespace warpsmith::test
