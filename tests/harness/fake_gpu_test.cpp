// Every kind of finding, and every kind of trouble that is none, through the real sandbox with fake libraries.
#include <fcntl.h>
#include <sys/stat.h>

#include "generator/cuda/program/walk.hpp"
#include "harness/campaign/level_turns.hpp"
#include "harness/lab/offer.hpp"
#include "harness/lab/self_test.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/triage/blame.hpp"
#include "harness/triage/evidence.hpp"
#include "harness/triage/investigate.hpp"
#include "harness/triage/recognize.hpp"
#include "harness/triage/replay.hpp"
#include "harness/triage/signature.hpp"
#include "harness/triage/soundness.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class FakeGpu : public testing::Test {
 protected:
  const Lab& lab() {
    if (!lab_)
      lab_.emplace(
          sandbox_,
          LabOptions{.target = "gpu", .toolkit = fake("libnvrtc.so"), .watchdog_seconds = 0.2, .compile_seconds = 1});
    return *lab_;
  }

  /// The marked kernel between sound ones, in one unit. The others must still be tested.
  Verdict among_others(const std::string& marker) {
    const std::vector cases{marked_case(""), marked_case(""), marked_case(marker), marked_case(""), marked_case("")};
    const Outcomes outcomes = lab().run(pointers_to(cases), nvrtc().parse_levels("O0,O3"));
    for (size_t i : {0, 1, 3, 4})
      EXPECT_THAT(judge(cases[i].expected, outcomes[i]).passing, ElementsAre("O0", "O3")) << marker << i;
    return judge(cases[2].expected, outcomes[2]);
  }

  /// Lines up the outcomes of the fake driver's coin.
  void toss(const std::string& sides) {
    ASSERT_EQ(::mkfifo((folder_.path() / "coins").c_str(), 0600), 0);
    coins_ = FileDescriptor(::open((folder_.path() / "coins").c_str(), O_RDWR));
    ASSERT_EQ(::write(coins_.get(), sides.data(), sides.size()), sides.size());
  }

  static Case generated_with_brev() {
    const std::vector<Case> cases = ProfileMix("integer").cases(0, 100, {});
    return *std::ranges::find_if(cases, [](const Case& c) { return contains(c.source, "__brev("); });
  }

  TemporaryFolder folder_;
  FileDescriptor coins_;
  ScopedVariable coins_path_{"FAKE_DRIVER_COINS", folder_.path() / "coins"};
  ScopedVariable driver_{"WARPSMITH_DRIVER", fake("libcuda.so")};
  ScopedVariable gone_{"FAKE_DRIVER_GONE", folder_.path() / "gone"};
  Sandbox sandbox_;
  std::optional<Lab> lab_;
};

struct Planted {
  const char* marker;
  Kind kind;
  const char* detail;
};

const std::array kPlanted{
    Planted{"FAKE_SEGV", Kind::CompilerCrash, "SIGSEGV at libnvrtc+0x"},
    Planted{"FAKE_ASSERT", Kind::CompilerCrash, "isel.cpp:N: select: Assertion `node->kind < N' failed."},
    Planted{"FAKE_ICE", Kind::CompilerCrash, "(C7907) Internal compiler error"},
    Planted{"FAKE_EXIT", Kind::CompilerCrash, "exited with status"},
    Planted{"FAKE_REJECT", Kind::CompilerReject, "ptxas error : Bad operand '_'"},
    Planted{"FAKE_SPIN", Kind::CompilerHang, "does not end"},
    Planted{"RUN_UNLOADABLE", Kind::LoadFailure, "200"},
    Planted{"RUN_ILLEGAL", Kind::IllegalInstruction, "715"},
    Planted{"RUN_FAULT", Kind::DeviceFault, "700"},
    Planted{"RUN_HANG", Kind::KernelHang, "does not end"},
    Planted{"RUN_WRONG", Kind::WrongOutput, ""},
    Planted{"RUN_OVERFLOW", Kind::WrongOutput, "outside the buffers"},
};

class EachKind : public FakeGpu, public testing::WithParamInterface<size_t> {};

TEST_P(EachKind, IsFoundInItsUnitAndConfirmedAlone) {
  const Planted& planted = kPlanted[GetParam()];
  const Verdict verdict = among_others(planted.marker);
  ASSERT_EQ(verdict.kind, planted.kind);
  EXPECT_THAT(verdict.failing, ElementsAre("O3"));
  EXPECT_THAT(verdict.detail, HasSubstr(planted.detail));
  const auto finding = confirm(lab(), marked_case(planted.marker), {planted.kind, "O3", verdict.detail});
  ASSERT_TRUE(finding);
  EXPECT_EQ(reliability_of(*finding), "deterministic");
  EXPECT_FALSE(finding->suspect_reference);
  EXPECT_EQ(finding->setup.gpu, "Fake GPU");
}

INSTANTIATE_TEST_SUITE_P(Findings, EachKind, testing::Range<size_t>(0, kPlanted.size()),
                         [](const auto& test) { return kPlanted[test.param].marker; });

TEST_F(FakeGpu, TroubleOfTheMachineIsNeverAFinding) {
  for (const char* marker :
       {"FAKE_KILLED", "FAKE_FULL_DISK", "FAKE_NO_MEMORY", "RUN_ECC", "RUN_TOO_BIG", "RUN_DRIVER_CRASH"}) {
    const Verdict verdict = among_others(marker);
    EXPECT_FALSE(verdict.kind) << marker;
    EXPECT_TRUE(verdict.incomplete) << marker;
  }
}

TEST_F(FakeGpu, ALostGpuIsAnErrorOfTheMachine) {
  EXPECT_FALSE(among_others("").kind);
  write_file(folder_.path() / "gone", "");
  EXPECT_THAT([&] { among_others(""); }, ThrowsMessage<MachineError>(HasSubstr("the GPU is gone")));
}

class SeveralGpus : public FakeGpu {
 protected:
  /// Those on which six kernels in a row have run.
  std::set<u32> used() {
    std::set<u32> gpus;
    for (int i = 0; i < 6; ++i)
      gpus.insert(
          words_of(lab().run(marked_case("RUN_WHERE"), nvrtc().parse_levels("O3"))[0].outputs.at(0).buffers[1])[0]);
    return gpus;
  }
};

TEST_F(SeveralGpus, AllThatWorkAndAreAlikeAreUsed) {
  const ScopedVariable gpus("FAKE_DRIVER_GPUS", "09989");
  EXPECT_THAT(used(), ElementsAre(1, 2, 4));
  EXPECT_THAT(lab().target().take_notes(),
              ElementsAre(HasSubstr("GPU 0 is left out"), HasSubstr("GPU 3 is left out: it is sm_80")));
  EXPECT_EQ(among_others("RUN_FAULT").kind, Kind::DeviceFault);
}

TEST_F(SeveralGpus, TheOthersGoOnWhenOneIsLost) {
  const ScopedVariable gpus("FAKE_DRIVER_GPUS", "999");
  EXPECT_THAT(used(), ElementsAre(0, 1, 2));
  write_file(folder_.path() / "gone1", "");
  for (int i = 0; i < 6; ++i) {
    const Case sound = marked_case("");
    EXPECT_FALSE(judge(sound.expected, lab().run(sound, nvrtc().parse_levels("O3"))).kind);
  }
  EXPECT_THAT(used(), ElementsAre(0, 2));
  EXPECT_THAT(lab().target().take_notes(), ElementsAre(HasSubstr("GPU 1 is left out: the GPU is gone")));
}

TEST_F(FakeGpu, ACrashThatNeedsTheUnitIsKeptAsSuch) {
  const std::vector cases{marked_case("FAKE_LEFT"), marked_case("bystander"), marked_case("bystander"),
                          marked_case("FAKE_RIGHT")};
  const Outcome outcome = lab().run(pointers_to(cases), nvrtc().parse_levels("O3"))[0][0];
  EXPECT_THAT(outcome.needs_unit, ElementsAre(0, 1, 2, 3));
  const Failure failure{Kind::CompilerCrash, "O3", outcome.detail};
  const Case unit = reduce_unit(lab(), {cases, 0}, failure, {}).value().whole();
  EXPECT_THAT(unit.source, Not(HasSubstr("bystander")));
  EXPECT_TRUE(confirm(lab(), unit, failure));
}

TEST_F(FakeGpu, WrongOutputThatNeedsTheUnitIsKeptAsSuch) {
  const std::vector cases{marked_case("RUN_RIVAL"), marked_case("bystander"), marked_case("RUN_JEALOUS")};
  const Failure failure{Kind::WrongOutput, "O3"};
  EXPECT_FALSE(confirm(lab(), cases[2], failure));
  const Case unit = reduce_unit(lab(), {cases, 2}, failure, {}).value().whole();
  EXPECT_THAT(unit.source, Not(HasSubstr("bystander")));
  EXPECT_TRUE(confirm(lab(), unit, failure));
}

TEST_F(FakeGpu, AFailureThatNeedsTheUnitIsReducedAndGetsItsTrigger) {
  const ScopedVariable plan("FAKE_NVRTC_PLAN", "FAKE_LEFT=__brev(");
  const std::vector cases{marked_case("FAKE_RIGHT"), generated_with_brev()};
  const Failure failure{Kind::CompilerCrash, "O3",
                        lab().run(pointers_to(cases), nvrtc().parse_levels("O3"))[0][0].detail};
  const FailingUnit unit = reduce_unit(lab(), {cases, 1}, failure, {}).value();
  EXPECT_LE(count_statements(tree_of(unit.cases.at(1))), 2);
  const Sample finding = confirm(lab(), unit.whole(), failure).value();
  EXPECT_THAT(signature_of(lab(), finding, nullptr, &unit).triggers, ElementsAre(Trigger("brev")));
}

TEST_F(FakeGpu, ACampaignWaitsForAHangAtOneLevelOnly) {
  const std::vector cases{marked_case(""), marked_case("FAKE_SPIN")};
  const Outcomes outcomes =
      lab().run(pointers_to(cases), nvrtc().parse_levels("O2,O3"), {.build = {.share_front_end = true}});
  EXPECT_THAT(judge(cases[0].expected, outcomes[0]).passing, ElementsAre("O2", "O3"));
  EXPECT_THAT(judge(cases[1].expected, outcomes[1]).failing, ElementsAre("O3"));
}

TEST_F(FakeGpu, AFlakyFailureIsLabelled) {
  toss("0100100001");
  EXPECT_EQ(reliability_of(confirm(lab(), marked_case("RUN_FLAKY"), {Kind::WrongOutput, "O3"}).value()),
            "flaky (3 of 10)");
}

TEST_F(FakeGpu, AGpuInExclusiveModeServesAllLanes) {
  write_file(folder_.path() / "lock", "");
  const ScopedVariable exclusive("FAKE_DRIVER_EXCLUSIVE", folder_.path() / "lock");
  EXPECT_EQ(among_others("RUN_FAULT").kind, Kind::DeviceFault);
  EXPECT_EQ(confirm(lab(), marked_case("RUN_WRONG"), {Kind::WrongOutput, "O3"})->reproduced, 3);
}

TEST_F(FakeGpu, MpsGetsAWarning) {
  EXPECT_THAT(lab().target().take_notes(), ElementsAre());
  lab_.reset();
  const ScopedVariable mps("FAKE_DRIVER_MPS", "1");
  EXPECT_THAT(lab().target().take_notes(), ElementsAre(HasSubstr("MPS")));
}

TEST_F(FakeGpu, ALeakOfTensorMemoryIsAFaultAndAWrongClusterIsABadLaunch) {
  const Level& level = lab().compiler().main_level();
  EXPECT_TRUE(lab().run(marked_case("RUN_LEAK"), level).failed_as(Kind::DeviceFault));
  EXPECT_TRUE(lab().run(marked_case("RUN_BAD_CLUSTER"), level).stopped_by(Obstacle::NotLaunched));
}

TEST_F(FakeGpu, WhatCouldNotBeTriedIsNeitherPassNorFailure) {
  const std::vector cases{marked_case("RUN_ECC"), marked_case(""), marked_case("RUN_FAULT"), marked_case("RUN_WRONG")};
  EXPECT_THAT(try_cases(lab(), cases, {Kind::WrongOutput, "O3"}, {}),
              ElementsAre(Answer::Unknown, Answer::Passes, Answer::FailsOtherwise, Answer::Fails));
}

TEST_F(FakeGpu, ASearchForTheFirstFailureBuildsFewLargeKernelsPastIt) {
  for (const auto& [padding, last] : {std::pair{0, Answer::Fails}, {5000, Answer::Unknown}}) {
    const std::vector cases(3, marked_case("RUN_WRONG" + std::string(padding, ' ')));
    EXPECT_THAT(try_cases(lab(), cases, {Kind::WrongOutput, "O3"}, {}, {.first_only = true}),
                ElementsAre(Answer::Fails, Answer::Fails, last));
  }
}

TEST_F(FakeGpu, FaultsAndHangsAreReduced) {
  for (const auto& [error, kind] :
       {std::pair{"715", Kind::IllegalInstruction}, {"700", Kind::DeviceFault}, {"600", Kind::KernelHang}}) {
    const ScopedVariable plan("FAKE_DRIVER_PLAN", error);
    lab_.reset();
    const auto finding = reduce_failure(lab(), generated_with_brev(), {kind, "O3"}, {});
    ASSERT_TRUE(finding) << error;
    EXPECT_LE(finding->reduction.to_statements, 2) << finding->subject.source;
  }
}

TEST_F(FakeGpu, AFlakyFailureIsReduced) {
  toss(replace_all(std::string(5000, 'x'), "x", "001"));
  const ScopedVariable plan("FAKE_DRIVER_PLAN", "700?");
  const auto finding = reduce_failure(lab(), generated_with_brev(), {Kind::DeviceFault, "O3"}, {.tries = 6});
  ASSERT_TRUE(finding);
  EXPECT_TRUE(finding->flaky());
  EXPECT_LE(finding->reduction.to_statements, 2) << finding->subject.source;
}

TEST_F(FakeGpu, AFailureThatShowsInOneRunOfFiveIsNotCalledOkOrFixed) {
  toss(replace_all(std::string(2000, 'x'), "x", "00001"));
  const Bug bug = make_bug(confirm(lab(), marked_case("RUN_FLAKY"), {Kind::WrongOutput, "O3"}).value());
  ASSERT_TRUE(bug.report.flaky());
  const Blame b = blame(lab(), bug.report, {{lab().toolkit()}});
  EXPECT_TRUE(bug.report.shows_in(b.toolkits.at(0).cell));
  EXPECT_EQ(replay(lab(), bug, quick_trial(bug.report.failure, nullptr)).result, Replay::Result::Remains);
}

TEST_F(FakeGpu, AHangOfTheCompilerIsKnownByWhereItHangs) {
  const Failure hang{Kind::CompilerHang, "O3", "the compiler does not end"};
  auto bug_with = [&](const std::string& marker) {
    Sample sample = confirm(lab(), marked_case(marker), hang).value();
    sample.signature = signature_of(lab(), sample, nullptr);
    return make_bug(sample);
  };
  const Bug spins = bug_with("FAKE_SPIN");
  const Bug recurses = bug_with("FAKE_RECURSE");
  EXPECT_THAT(recurses.signature.messages, ElementsAre(testing::StartsWith("at libnvrtc+0x")));
  EXPECT_THAT(spins.signature.messages, ElementsAre(HasSubstr(", called from libnvrtc+0x")));
  EXPECT_FALSE(same_cause(spins, recurses));
  EXPECT_TRUE(same_cause(recurses, bug_with("FAKE_RECURSE to another depth")));
  const std::array known{known_bug(spins), known_bug(recurses)};
  EXPECT_EQ(recognize(lab(), marked_case("FAKE_RECURSE again"), hang, known, {}, nullptr), 1);
}

TEST_F(FakeGpu, TheSanitizerGetsTheFirstPlainBuildThatIsRight) {
  const fs::path sanitizer = folder_.path() / "compute-sanitizer";
  write_file(sanitizer, "#!/bin/sh\necho 'ERROR SUMMARY: 0 errors' >report\nshift 4\nexec \"$@\"\n");
  fs::permissions(sanitizer, fs::perms::owner_all);
  const ScopedVariable path("PATH", folder_.path().string() + ":" + environment("PATH"));
  Sample sample = confirm(lab(), marked_case("RUN_WRONG"), {Kind::WrongOutput, "O3"}).value();
  sample.subject = case_with("(body (set (at g1 thread) (at g0 thread)))");
  auto memcheck_with = [&](const Cell& witness, const Cell& debug) {
    sample.blame.levels = {{"O0", witness}, {"debug", debug}};
    gather_opinions(lab(), sample, nullptr);
    const auto found =
        std::ranges::find_if(sample.opinions, [](const Opinion& o) { return contains(o.tool, "memcheck"); });
    return found == sample.opinions.end() ? "" : found->tool;
  };
  const Cell wrong = Cell::failing(Kind::WrongOutput);
  EXPECT_EQ(memcheck_with(Cell::passed(), Cell::passed()), "compute-sanitizer memcheck at O0");
  EXPECT_EQ(memcheck_with(wrong, Cell::passed()), "compute-sanitizer memcheck at debug");
  EXPECT_EQ(memcheck_with(wrong, wrong), "");
}

TEST_F(FakeGpu, TheSelfTestPasses) { EXPECT_NO_THROW(self_test(lab())); }

TEST_F(FakeGpu, TheSelfTestStopsALabThatMissesThePlantedValue) {
  const ScopedVariable blind("FAKE_DRIVER_BLIND", "1");
  EXPECT_THAT([&] { self_test(lab()); }, ThrowsMessage<MachineError>(HasSubstr("not noticed")));
}

TEST_F(FakeGpu, LevelsThatAToolkitLacksAreLeftOut) {
  std::set<std::string> rotated;
  for (const Level& level : third_levels(lab())) rotated.insert(level.name);
  EXPECT_THAT(rotated, ElementsAre("O1", "O2", "debug", "dopt", "jit", "jump-tables", "low-registers", "vectorize"));
}

TEST_F(FakeGpu, EveryBatchGetsO0AndO3AndTimeShiftsToAThirdLevelThatFindsBugs) {
  auto turns_of = [](LevelTurns& turns, const std::string& name) {
    int count = 0;
    for (u64 round = 0; round < 3000; ++round) {
      const Levels levels = turns.pick(round);
      EXPECT_EQ(levels.at(0).name + levels.at(1).name, "O0O3");
      count += levels.back().name == name ? 1 : 0;
    }
    return count;
  };
  LevelTurns unguided(lab(), false);
  EXPECT_EQ(turns_of(unguided, "O3"), 2000);
  LevelTurns guided(lab(), true);
  const int before = turns_of(guided, "debug");
  for (u64 round = 0; round < 100; ++round) guided.credit_batch(guided.pick(round), 32, 1);
  for (int bug = 0; bug < 4; ++bug) guided.credit_bug("debug");
  EXPECT_GT(turns_of(guided, "debug"), 2 * before);
}

TEST(Rotation, MeetsEachLevelOnceAndThenFavoursThoseWithCodeOfTheirOwn) {
  std::vector<std::string> names;
  for (const Level& level : rotation(nvrtc().parse_levels("O0,O2,O3,debug,vectorize"))) names.push_back(level.name);
  EXPECT_THAT(names, ElementsAre("O2", "debug", "vectorize", "debug", "debug"));
}

TEST_F(FakeGpu, BlameFindsStageVersionsAndArchitectures) {
  OtherToolkits compilers;
  for (const char* version : {"12.0.1", "13.0.1", "13.1.1", "14.0.1"}) {
    make_folder(folder_.path() / version);
    fs::copy(fake("libnvrtc.so"), folder_.path() / version);
    compilers.toolkits.push_back(nvrtc().choose(sandbox_, folder_.path() / version));
  }
  const Blame wrong =
      blame(lab(), confirm(lab(), marked_case("RUN_WRONG"), {Kind::WrongOutput, "O3"}).value(), compilers);
  EXPECT_EQ(wrong.stage, Stage::BackEnd);
  EXPECT_EQ(wrong.lowest_level, "O1");
  EXPECT_EQ(wrong.first_bad, "13.0.1");
  EXPECT_EQ(wrong.first_fixed, "14.0.1");
  EXPECT_THAT(wrong.workarounds, ElementsAre("compile with `-Xptxas=-O0`"));

  const Blame crash = blame(
      lab(),
      confirm(lab(), marked_case("FAKE_ICE"), {Kind::CompilerCrash, "O3", among_others("FAKE_ICE").detail}).value(),
      compilers);
  ASSERT_EQ(crash.architectures.size(), 2);
  EXPECT_EQ(crash.architectures[0], (Row{"sm_80", Cell::passed()}));
  EXPECT_THAT(crash.architectures[1].cell.text(), HasSubstr("compiler-crash"));
}

TEST_F(FakeGpu, AFaultThatTheDriverReportsLateIsNoHang) {
  for (const auto& [marker, kind] :
       {std::pair{"RUN_LATE RUN_FAULT", Kind::DeviceFault}, {"RUN_LATE RUN_ILLEGAL", Kind::IllegalInstruction}}) {
    for (const Kind of_the_bug : {kind, Kind::WrongOutput}) {
      const Trial trial = quick_trial({of_the_bug, "O3"}, nullptr);
      EXPECT_EQ(try_cell(lab(), marked_case(marker), nvrtc().level("O3"), trial, 1), Cell::failing(kind)) << marker;
    }
  }
}

TEST_F(FakeGpu, TheReproducerTellsBugFromNoBugFromNoAnswer) {
  make_folder(folder_.path() / "14.0.1");
  fs::copy(fake("libnvrtc.so"), folder_.path() / "14.0.1");
  const ScopedVariable driver("LD_LIBRARY_PATH", fake(""));
  const ScopedVariable cuda("CUDA_HOME", build_prefix());
  for (const auto& [marker, kind, says] :
       {std::tuple{"RUN_WRONG", Kind::WrongOutput, "out[3]: expected 0x11111111, actual 0x11111112"},
        {"RUN_FAULT", Kind::DeviceFault, "fails with FAKE_ERROR_700"},
        {"RUN_HANG", Kind::KernelHang, "still runs"}}) {
    const fs::path script = folder_.path() / marker / "repro.sh";
    write_folder(script.parent_path(),
                 nvrtc().reproducer(confirm(lab(), marked_case(marker), {kind, "O3"}).value(), "").files);
    auto with = [&](const fs::path& library) { return run({"env", "NVRTC_LIBRARY=" + library.string(), script}); };
    const Ran buggy = with(fake("libnvrtc.so"));
    EXPECT_EQ(buggy.status, 1) << buggy.err;
    EXPECT_THAT(buggy.out, HasSubstr(says));
    if (kind != Kind::WrongOutput) continue;
    EXPECT_EQ(with(folder_.path() / "14.0.1/libnvrtc.so").status, 0);
    EXPECT_EQ(with(folder_.path() / "missing.so").status, 2);
    const ScopedVariable no_gpu("FAKE_DRIVER_GONE", script);
    EXPECT_EQ(with(fake("libnvrtc.so")).status, 2);
  }
}

TEST_F(FakeGpu, TheReproducerOfAnEmulatedBugRunsOnItsOwnGpuOrALaterOne) {
  const ScopedVariable driver("LD_LIBRARY_PATH", fake(""));
  const ScopedVariable cuda("CUDA_HOME", build_prefix());
  const Sample on_gpu = confirm(lab(), marked_case("RUN_WRONG"), {Kind::WrongOutput, "O3"}).value();
  Sample emulated = on_gpu;
  emulated.setup.target = kEmulatorTarget.name;
  emulated.verification = verify(sandbox_, emulated, &lab().toolkit());
  EXPECT_THAT(report_text({.report = emulated}, Tracker::GitHub), HasSubstr("The reproducer has shown it on a GPU"));

  // The fake's PTX is right. For a bug that may lie in ptxas, that would prove nothing.
  const ScopedVariable later("FAKE_DRIVER_LATER", "1");
  EXPECT_THAT(verify(sandbox_, emulated, &lab().toolkit()).why_not, HasSubstr("did not show the bug"));
  EXPECT_THAT(verify(sandbox_, on_gpu, &lab().toolkit()).why_not, HasSubstr("cannot tell: FAKE_ERROR_209"));
}

}  // namespace
}  // namespace warpsmith::test
