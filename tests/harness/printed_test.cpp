// What a kernel prints is an output, on each target and in a reproducer.
#include "generator/core/printed.hpp"

#include "generator/cuda/reference/reference.hpp"
#include "harness/report/values.hpp"
#include "harness/triage/confirm.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

Case printing_three_lines() {
  return case_with(
      "(body (if (lt thread 3:u32) (then (do (printf_int (sub 9:u32 thread) (neg (cast i32 thread))))))"
      " (do (assert (lt thread 64:u32))) (if (eq (at g0 thread) 99:u32) (then (do (trap)))))");
}

TEST(Printed, LinesAreComparedInAnyOrder) {
  const Case c = printing_three_lines();
  EXPECT_EQ(printed_text(c.expected[0].buffers.back()), "thread 7: -2\nthread 8: -1\nthread 9: 0\n");
  auto differs = [&](const char* text) {
    RunOutput output{c.expected[0].buffers};
    output.buffers.back() = printed_buffer(text);
    return compare(c.expected[0], output).has_value();
  };
  EXPECT_FALSE(differs("thread 9: 0\nthread 7: -2\nthread 8: -1\n"));
  EXPECT_TRUE(differs("thread 7: -2\nthread 8: -1\n"));
  EXPECT_TRUE(differs("thread 7: -2\nthread 8: -1\nthread 9: 0\nthread 9: 0\n"));
  EXPECT_TRUE(differs(""));
}

TEST(Printed, TheReferenceRefusesAStopAndMoreThanTheDriverHolds) {
  for (const char* body : {"(body (do (trap)))", "(body (do (assert (lt thread 63:u32))))"})
    EXPECT_EQ(run_reference(program_with(body)).refusal.value().violation, Violation::UndefinedOperation);
  const Program flood = program_with(
      "(local v0 u32) (body (for v0 0:u32 (lt v0 32:u32) (add v0 1:u32) (body (do (printf_thread thread)))))");
  EXPECT_THAT(run_reference(flood).refusal.value().message, HasSubstr("prints more lines"));
}

TEST(Printed, TheEmulatorAndTheHostGiveTheLines) {
  Sandbox sandbox;
  const Case c = printing_three_lines();
  for (const char* target : {"ptx", "host"}) {
    const Lab lab(sandbox, {.target = target, .toolkit = real_toolkit()});
    const Outcome outcome = lab.run(c, nvrtc().main_level());
    ASSERT_EQ(outcome.state, Outcome::State::Ran) << outcome.detail;
    EXPECT_EQ(outcome.outputs.at(0).buffers.back(), c.expected[0].buffers.back()) << target;
  }
}

TEST(Printed, AWrongLineFromTheGpuIsShownByTheReportAndTheReproducer) {
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
  const ScopedVariable toolkits("WARPSMITH_TOOLKITS", fake(""));
  const ScopedVariable libraries("LD_LIBRARY_PATH", fake(""));
  const ScopedVariable cuda("CUDA_HOME", build_prefix());
  Sandbox sandbox;
  const Lab lab(sandbox, {.target = "gpu", .toolkit = fake("libnvrtc.so")});
  Case c = marked_case("RUN_PRINT_WRONG");
  c.launches[0].arguments.push_back(printed_argument());
  c.expected[0].buffers.push_back(printed_buffer("one\ntwo\n"));
  const Outcome right = lab.run(c, nvrtc().witness());
  EXPECT_THAT(judge(c.expected, {&right, 1}).passing, ElementsAre("O0"));

  Sample sample = confirm(lab, c, {Kind::WrongOutput, "O3"}).value();
  const WrongElement wrong = wrong_elements(sample).at(0);
  EXPECT_EQ(wrong.expected + wrong.actual, R"("one""three")");
  EXPECT_THAT(launch_line(sample), Not(HasSubstr("printed")));

  const TemporaryFolder folder;
  auto reproduce = [&](const char* name) {
    write_folder(folder.path() / name, nvrtc().reproducer(sample, "").files);
    return run({"env", "NVRTC_LIBRARY=" + fake("libnvrtc.so").string(), folder.path() / name / "repro.sh"});
  };
  const Ran buggy = reproduce("wrong");
  EXPECT_EQ(buggy.status, 1) << buggy.err;
  EXPECT_THAT(buggy.out, HasSubstr("printed, and not expected: three\nexpected, and not printed: one\n"));
  sample.subject.expected[0].buffers.back() = printed_buffer("three\ntwo\n");
  EXPECT_EQ(reproduce("right").status, 0);
}

}  // namespace
}  // namespace warpsmith::test
