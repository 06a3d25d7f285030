// The ptx target on what the real NVRTC emits, as it is and with a wrong instruction planted in it.
#include "harness/audit/operations.hpp"
#include "harness/campaign/known_replay.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/triage/blame.hpp"
#include "harness/triage/header.hpp"
#include "harness/triage/recognize.hpp"
#include "harness/triage/stage.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class PtxTargetTest : public testing::Test {
 protected:
  static Ran check(const fs::path& file, std::vector<std::string> more) {
    more.insert(more.begin(),
                {"check", file, "--target", "ptx", "--levels", "O0,debug", "--toolkit", real_toolkit(), "--json"});
    return warpsmith(more);
  }

  Ran check_body(const std::string& body) {
    write_file(folder_.path() / "k.cu",
               "extern \"C\" __global__ void k(const unsigned* in, unsigned* out) {" + body + "}");
    return check(folder_.path() / "k.cu", {});
  }

  TemporaryFolder folder_;
  Sandbox sandbox_;
  Lab lab_{sandbox_, {.target = "ptx", .toolkit = real_toolkit()}};
};

TEST_F(PtxTargetTest, EveryOperationAgreesWithTheReference) {
  const OperationCheck result = check_operations(lab_, nvrtc().parse_levels("O0"));
  EXPECT_GT(result.rows, 600);
  for (const TextRow& row : result.differences) ADD_FAILURE() << row.name << ": " << row.text;
}

TEST_F(PtxTargetTest, AnOverflowInAHeaderIsNotBlamedOnTheOptimizer) {
  auto blamed = [&](const char* id) {
    Bug bug = load_bug(fs::path(WARPSMITH_SOURCE_DIR) / "crashes" / id);
    bug.report.blame = {.stage = Stage::Optimizer};
    find_faulty_header(lab_, bug.report, bug.report.blame, nullptr);
    return bug;
  };
  EXPECT_EQ(stage_of(blamed("wrong-output-narrow-94fa96").report), "NVVM");
  Bug bug = blamed("wrong-output-atomic-add-226093");
  EXPECT_EQ(stage_of(bug.report), "header");
  EXPECT_THAT(report_text(bug, Tracker::Nvidia),
              testing::AllOf(HasSubstr("headers, sm_90"), HasSubstr("at `device_atomic_functions.hpp:"),
                             HasSubstr("NVIDIA's own tracker")));

  bug.report.blame.header = "cccl/cub/block/block_scan.cuh:7";
  save_bug(folder_.path() / "f", bug, {});
  const Json exported = warpsmith({"export", folder_.path() / "f", "--out", folder_.path() / "out", "--json"}).json();
  EXPECT_THAT(exported["command"].get<std::string>(), HasSubstr("--repo NVIDIA/cccl"));
}

TEST_F(PtxTargetTest, APromiseInLibdeviceIsNoFaultOfTheOptimizer) {
  const Sample sample = load_bug(fs::path(WARPSMITH_SOURCE_DIR) / "crashes/wrong-output-mul24-191ca1").report;
  const Lab clang = lab_.with_compiler(find_compiler("clang")).value();
  const Blame found = locate(clang, sample, {}, nullptr);
  EXPECT_EQ(found.stage, Stage::Header);
  EXPECT_EQ(found.header, "libdevice: __nv_mul24");
}

TEST_F(PtxTargetTest, ASymbolThatTheFrontEndLeavesUndefinedIsNoFaultOfPtxas) {
  const Sample sample =
      load_bug(fs::path(WARPSMITH_SOURCE_DIR) / "crashes/compiler-reject-virtual-function-2da465").report;
  const Lab clang = lab_.with_compiler(find_compiler("clang")).value();
  Sample blamed = sample;
  find_stage(clang, sample, blamed.blame, nullptr);
  EXPECT_EQ(blamed.blame.stage, Stage::FrontEndOrOptimizer);
  EXPECT_THAT(report_text({.report = blamed}, Tracker::Nvidia),
              HasSubstr("The newest version tried, clang " + sample.setup.compiler_version));
}

TEST_F(PtxTargetTest, AFailureThatAnotherBugsTriggerCuresIsNoRepeatOfThatBug) {
  const Bug real = load_bug(fs::path(WARPSMITH_SOURCE_DIR) / "crashes/wrong-output-atomic-add-226093");
  auto is_repeat = [&](const KnownBug& known) {
    return recognize(lab_, real.report.subject, real.report.failure, {&known, 1}, {{lab_.toolkit()}}, nullptr)
        .has_value();
  };
  KnownBug known = known_bug(real);
  known.evidence[0].source_hash = 0;
  EXPECT_TRUE(is_repeat(known));
  KnownBug other_values = known;
  other_values.evidence[0].explanations = {{"no-wrap", ""}};
  EXPECT_FALSE(is_repeat(other_values));
  KnownBug other_versions = known;
  other_versions.evidence[0].toolkits = {{lab_.toolkit().version, Cell::passed()}};
  EXPECT_FALSE(is_repeat(other_versions));
  KnownBug other_stage = known;
  other_stage.evidence[0].signature.fails_unoptimized = false;
  EXPECT_FALSE(is_repeat(other_stage));
}

TEST_F(PtxTargetTest, AKnownBugThatShowsInAnotherWayHereStaysKnown) {
  const std::array folders{fs::path(WARPSMITH_SOURCE_DIR) / "crashes/wrong-output-packed-struct-afbf1e",
                           fs::path(WARPSMITH_SOURCE_DIR) / "crashes/wrong-output-mul-hi-3ee6b4"};
  const std::vector<Bug> known = load_known(lab_, folders, [](const std::string&) {});
  ASSERT_EQ(known.size(), 1);
  EXPECT_TRUE(try_cell(lab_, known[0].report.subject, nvrtc().level("O3"), {}, 1).fails_as(Kind::DeviceFault));
}

TEST_F(PtxTargetTest, GeneratedProgramsAgreeWithTheReference) {
  // NVVM has real bugs. These levels do not show them on small samples, whatever the grammar makes of the seeds.
  const Ran ran = warpsmith({"audit", "--ptx", "--count", "44", "--levels", "debug,fc-max", "--target", "ptx",
                             "--toolkit", real_toolkit(), "--json"});
  EXPECT_EQ(ran.status, 0) << ran.out;
  EXPECT_EQ(ran.json()["agreed"], 44) << ran.out;
  EXPECT_GT(ran.json()["emulator_cpu_seconds"], 0);
}

TEST_F(PtxTargetTest, KnownBugsOfPtxasGiveTheExpectedWords) {
  for (const char* name : {"barrier_control", "mulhi_borrow", "negated_max", "packed_add", "wide_multiply_crash"}) {
    const std::string stem = fixture("known-bugs") / name;
    const Ran ran = check(stem + ".cu", {"--input", stem + ".in", "--expect", stem + ".expect"});
    EXPECT_EQ(ran.status, 0) << name << ran.err;
    EXPECT_EQ(ran.json()["levels"], Json::parse(R"([{"name":"O0","result":"ok"}, {"name":"debug","result":"ok"}])"));
  }
}

TEST_F(PtxTargetTest, CubinsAreStillBuilt) {
  const Case crash{.source = read_file(fixture("known-bugs/wide_multiply_crash.cu")), .kernel = "k"};
  EXPECT_EQ(judge({}, lab_.run(crash, nvrtc().parse_levels("O3"))).kind, Kind::CompilerCrash);
}

TEST_F(PtxTargetTest, AnUnknownInstructionIsNeitherAFindingNorAPass) {
  const Ran ran = check_body(R"(asm volatile("pmevent 1;"); out[threadIdx.x] = in[0];)");
  EXPECT_EQ(ran.status, kExitMachine);
  EXPECT_THAT(ran.err, HasSubstr("unsupported: pmevent"));
}

TEST_F(PtxTargetTest, TheOtherKernelsOfAUnitRunAfterAFaultAHangOrAnUnknownInstruction) {
  std::vector<Case> cases;
  for (const char* first : {"out[1 << 20] = 0;", "", "while (*(volatile unsigned*)in);", "out[0] = clock();", ""}) {
    Case& made = cases.emplace_back(marked_case(""));
    made.source = replace_all(made.source, "{ out[", std::string("{ ") + first + " out[");
  }
  const Outcomes outcomes = lab_.run(pointers_to(cases), nvrtc().parse_levels("O0,O3"), {.run = {.time_share = 0.001}});
  auto verdict = [&](size_t i) { return judge(cases[i].expected, outcomes[i]); };
  EXPECT_EQ(verdict(0).kind, Kind::DeviceFault);
  EXPECT_EQ(verdict(2).kind, Kind::KernelHang);
  EXPECT_TRUE(verdict(3).incomplete && is_unsupported(outcomes[3][1])) << outcomes[3][1].detail;
  for (size_t i : {1, 4}) EXPECT_THAT(verdict(i).passing, ElementsAre("O0", "O3"));
}

/// The fake NVRTC hands on the real one's PTX, changed as a test says.
class PlantedPtx : public testing::Test {
 protected:
  /// The fake GPU gets word 3 of the marked kernel one too high when it is optimized.
  Blame blame_on_gpu() {
    const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
    Lab lab(sandbox_, {.target = "gpu", .toolkit = fake("libnvrtc.so")});
    const Case subject = marked_case("RUN_WRONG");
    return blame(lab, confirm(lab, subject, {Kind::WrongOutput, "O3"}).value(), {});
  }

  /// Makes the PTX go wrong in the same way, in the thread of this index.
  static std::string one_too_high(int thread) {
    return "st.global.u32={ .reg .pred p; .reg .b32 t; mov.u32 t, %tid.x; setp.eq.u32 p, t, " + std::to_string(thread) +
           "; @p add.u32 %r2, %r2, 1; } st.global.u32";
  }

  TemporaryFolder folder_;
  Sandbox sandbox_;
  ScopedVariable real_{"FAKE_NVRTC_REAL", nvrtc().choose(sandbox_, real_toolkit()).path};
};

TEST_F(PlantedPtx, AWrongInstructionIsFoundReducedAndBlamedOnNvvm) {
  const ScopedVariable plant("FAKE_NVRTC_PLANT", "brev.b32=not.b32");
  const Ran ran =
      warpsmith({"run", "--dir", folder_.path(), "--target", "ptx", "--toolkit", fake("libnvrtc.so"), "--levels",
                 "O3,debug", "--profile", fixture("planted.toml"), "--seed", "1", "--count", "4", "--json"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  ASSERT_EQ(ran.json()["findings"].size(), 1) << ran.out;
  const fs::path path = ran.json()["findings"][0]["path"];
  const Bug bug = load_bug(path);
  EXPECT_EQ(bug.report.failure.kind, Kind::WrongOutput);
  EXPECT_FALSE(bug.report.suspect_reference);
  EXPECT_LE(bug.report.reduction.to_statements, 3) << bug.report.subject.source;
  EXPECT_THAT(bug.report.subject.source, HasSubstr("__brev("));
  EXPECT_EQ(stage_of(bug.report), "NVVM");
  EXPECT_THAT(title_of(bug), HasSubstr("emulated"));
  EXPECT_THAT(read_file(path / "report.md"), HasSubstr("has not been seen on a GPU"));
  EXPECT_THAT(read_file(path / "report.md"), HasSubstr("That of -G computes the expected output"));
  EXPECT_THAT(read_file(path / "repro.cu"), HasSubstr("emulated"));
}

TEST_F(PlantedPtx, OneThatIsThereUnoptimizedIsBlamedOnTheFrontEnd) {
  const ScopedVariable plant("FAKE_NVRTC_PLANT_ALWAYS", "%tid.x=%tid.y");
  Lab lab(sandbox_, {.target = "ptx", .toolkit = fake("libnvrtc.so")});
  Case subject = marked_case("");
  subject.origin = GeneratedUnit{&cuda_language()};
  const Sample finding = confirm(lab, subject, {Kind::WrongOutput, "O3"}).value();
  EXPECT_TRUE(finding.suspect_reference);
  EXPECT_EQ(blame(lab, finding, {}).stage, Stage::FrontEnd);
}

TEST_F(PlantedPtx, OnAGpuRightPtxBlamesPtxas) {
  const Blame b = blame_on_gpu();
  EXPECT_EQ(b.stage, Stage::BackEnd);
  EXPECT_THAT(b.ptx, HasSubstr("the PTX computes the expected output"));
}

TEST_F(PlantedPtx, OnAGpuPtxWithTheSameWrongWordsBlamesNvvm) {
  const ScopedVariable plant("FAKE_NVRTC_PLANT", one_too_high(3));
  const Blame b = blame_on_gpu();
  EXPECT_EQ(b.stage, Stage::Optimizer);
  EXPECT_TRUE(b.certain);
  EXPECT_THAT(b.ptx, HasSubstr("fails as on the GPU (wrong-output: word 3 is 0x11111112 for 0x11111111)"));
}

TEST_F(PlantedPtx, OnAGpuPtxWithOtherWrongWordsSettlesLess) {
  const ScopedVariable plant("FAKE_NVRTC_PLANT", one_too_high(4));
  EXPECT_EQ(stage_of({.blame = blame_on_gpu()}), "probably NVVM");
}

TEST_F(PlantedPtx, OnAGpuPtxWithAnInvalidAccessDoesNotBlamePtxas) {
  const ScopedVariable plant("FAKE_NVRTC_PLANT_ALWAYS",
                             "ret;={ .local .align 4 .b8 bytes[8]; st.local.u32 [bytes+1], 0; } ret;");
  const Blame b = blame_on_gpu();
  EXPECT_THAT(b.ptx, HasSubstr("not as on the GPU (device-fault: a misaligned address"));
  EXPECT_EQ(stage_of({.blame = b}), "probably front end or NVVM");
}

TEST_F(PlantedPtx, OnAGpuPtxThatCannotBeEmulatedLeavesBlameToTheLevels) {
  const ScopedVariable plant("FAKE_NVRTC_PLANT", "ret;=brkpt;");
  const Blame b = blame_on_gpu();
  EXPECT_EQ(b.stage, Stage::BackEnd);
  EXPECT_THAT(b.ptx, HasSubstr("could not be emulated (unsupported: brkpt)"));
}

TEST_F(PlantedPtx, TheAuditSavesWhatDiffersAndCountsWhatIsUnsupported) {
  auto audit = [&](const char* plan) {
    const ScopedVariable plant("FAKE_NVRTC_PLANT", plan);
    return warpsmith({"audit", "--ptx", "--count", "2", "--target", "ptx", "--toolkit", fake("libnvrtc.so"), "--levels",
                      "O3", "--out", folder_.path(), "--json"});
  };
  const Ran trapped = audit("ret;=trap;");
  EXPECT_EQ(trapped.status, kExitBug);
  ASSERT_EQ(trapped.json()["unconfirmed"], 2);
  EXPECT_TRUE(load_program(trapped.json()["differences"][0]["file"]).program());
  EXPECT_EQ(audit("ret;=brkpt;").json()["unsupported_by_name"], Json::parse(R"([{"name":"brkpt","programs":2}])"));
}

}  // namespace
}  // namespace warpsmith::test
