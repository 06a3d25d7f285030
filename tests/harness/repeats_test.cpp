// How triage knows a repeat at little cost. The fake NVRTC hands on the real one's PTX, with `not` for each `brev`.
#include "generator/cuda/program/text.hpp"
#include "harness/bugs/bug_set.hpp"
#include "harness/triage/pipeline.hpp"
#include "harness/triage/recognize.hpp"
#include "harness/triage/reduction.hpp"
#include "harness/triage/signature.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class Repeats : public testing::Test {
 protected:
  Sandbox sandbox_;
  ScopedVariable real_{"FAKE_NVRTC_REAL", nvrtc().choose(sandbox_, real_toolkit()).path};
  ScopedVariable plant_{"FAKE_NVRTC_PLANT", "brev.b32=not.b32"};
  Lab lab_{sandbox_, {.target = "ptx", .toolkit = fake("libnvrtc.so")}};
  Failure failure_{Kind::WrongOutput, "O3"};
};

TEST_F(Repeats, OneThatIsReducedIsKeptAsASampleAndNotMadeAFinding) {
  const Case subject = case_with("(body (set (at g1 thread) (add 7:u32 (brev (at g0 thread)))))");
  const RawFailure raw{.failure = failure_, .unit = {to_text(tree_of(subject))}};
  BugSet bugs;
  Meter meter = 0;
  const MatchDraft match = [&](const Bug& draft) { return bugs.take_as_repeat(draft); };
  const Bug first = std::get<Bug>(triage(lab_, raw, {}, match, {}, meter));
  EXPECT_EQ(first.report.reproduced, 3);
  EXPECT_THAT(first.report.blame.workarounds, Not(IsEmpty()));
  bugs.add(first);
  EXPECT_EQ(std::get<Repeat>(triage(lab_, raw, {}, match, {}, meter)).known, 0);
  EXPECT_TRUE(bugs[0].samples.contains("reduced1.wsp"));
}

TEST_F(Repeats, AFailureThatComesBackInAnotherWayIsNotDismissed) {
  auto verdict_on = [&](const char* value) {
    const Case subject = case_with(fmt::format("(body (set (at g1 thread) {}))", value));
    Meter meter = 0;
    return triage(
        lab_, {.failure = {Kind::KernelHang, "O3"}, .unit = {subject.program()->text()}}, {},
        [](const Bug&) { return std::nullopt; }, {}, meter);
  };
  EXPECT_EQ(std::get<Bug>(verdict_on("(brev thread)")).report.failure.kind, Kind::WrongOutput);
  EXPECT_TRUE(std::holds_alternative<Dismissed>(verdict_on("thread")));
}

TEST_F(Repeats, ALargeKernelThatWillNotShrinkIsLeftAsItIs) {
  auto with_statements = [&](size_t count) {
    Program program = program_with("(body (set (at g1 thread) (brev (add (at g0 thread) 3:u32))))");
    program.kernel().body.resize(count, Stmt(program.kernel().body[0]));
    return reduce_failure(lab_, try_case(program).value(), failure_, {.patience = -1}).value().reduction.to_statements;
  };
  EXPECT_EQ(with_statements(kLargeKernel + 1), kLargeKernel + 1);
  EXPECT_EQ(with_statements(kLargeKernel), 1);
}

TEST_F(Repeats, ARareInstructionThatDoesNotReachTheWrongValueIsNoTrigger) {
  const Case subject = case_with(R"((body (set (at g2 thread) (ptx_bfi thread 7:u32 (at g0 thread) 3:u32))
      (set (at g1 thread) (ptx_bfe (not thread) 4:u32 8:u32))))",
                                 "(output g2 u32[128])");
  // The fault goes with the number of the register, and so with any edit before it.
  const std::string ptx = lab_.build(make_unit({&subject}), nvrtc().level("O3"), {}).code.ptx;
  const size_t at = ptx.find("bfe.u32");
  const std::string line = ptx.substr(at, ptx.find(',', at) - at);
  const ScopedVariable plant{"FAKE_NVRTC_PLANT", line + "=" + replace_all(line, "u32", "s32")};
  const Signature signature = signature_of(lab_, confirm(lab_, subject, failure_).value());
  EXPECT_THAT(signature.cures, testing::IsSupersetOf({Trigger("bfe"), Trigger("bfi")}));
  EXPECT_EQ(signature.anchor, "bfe");
}

TEST_F(Repeats, AtFullSizeAWrongResultIsKnownOnlyByAnEditThatKeepsItsOutput) {
  const ScopedVariable plant{"FAKE_NVRTC_PLANT", "neg.s32=mov.u32"};
  const Case subject = case_with("(body (set (at g1 thread) (ptx_lop3_150 (neg (at g0 thread)) 5:u32 thread)))");
  for (const char* trait : {"neg", "lop3"}) {
    const Case without = make_case(subject.program()->hide({trait}).value());
    ASSERT_TRUE(cured(lab_, {&without, 1}, failure_, 1, nullptr)[0]) << trait;
    Bug bug = make_bug(confirm(lab_, case_with("(body (set (at g1 thread) (neg thread)))"), failure_).value());
    bug.signature = {.cures = {{trait}}, .fails_unoptimized = true, .triggers = {{trait}}};
    EXPECT_FALSE(recognize(lab_, subject, failure_, std::array{known_bug(bug)}, {}, nullptr)) << trait;
  }
}

}  // namespace
}  // namespace warpsmith::test
