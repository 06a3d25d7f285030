// With the real NVRTC and the real host compiler.
#include "harness/audit/operations.hpp"
#include "harness/lab/offer.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/triage/soundness.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class RealNvrtc : public testing::Test {
 protected:
  Sandbox sandbox_;
  Lab lab_{sandbox_, {.target = "host", .toolkit = real_toolkit()}};
};

TEST(NvrtcSearch, PassesOverALinkThatLeadsNowhere) {
  const TemporaryFolder folder;
  fs::create_symlink("gone", folder.path() / "libnvrtc.so");
  fs::copy(fake("libnvrtc.so"), folder.path() / "libnvrtc.so.13");
  Sandbox sandbox;
  EXPECT_EQ(nvrtc().choose(sandbox, folder.path()).version, "13.0.1");
}

TEST_F(RealNvrtc, IsProbedDownToThePatchLevel) {
  EXPECT_EQ(lab_.toolkit().version, "13.0.88");
  EXPECT_TRUE(lab_.toolkit().knows("-minimal"));
  EXPECT_TRUE(lab_.toolkit().builds_for({120}));
}

TEST_F(RealNvrtc, AcceptsGeneratedProgramsAndTheHostAgreesWithTheReference) {
  const ProfileMix profiles;
  std::atomic<int> agreed = 0;
  parallel_for(16, available_cores(), [&](size_t batch) {
    const std::vector<Case> cases = profiles.cases(batch * 10, 10, lab_.platform());
    const Outcomes outcomes =
        lab_.run(pointers_to(cases), std::array{nvrtc().level("debug"), third_levels(lab_).at(batch)},
                 {.build = {.minimal = true, .time_share = 0.1}});
    for (size_t i = 0; i < cases.size(); ++i) {
      // The optimizer has crashes and hangs of its own, and finding one is no failure of this test.
      EXPECT_NE(judge(cases[i].expected, outcomes[i]).kind, Kind::CompilerReject)
          << outcomes[i][1].log << cases[i].source;
      const Verdict on_host = judge(cases[i].expected, {outcomes[i].data(), 1});
      EXPECT_THAT(on_host.passing, ElementsAre("debug")) << outcomes[i][0].log << cases[i].source;
      agreed += outcomes[i][0].state == Outcome::State::Ran ? 1 : 0;
    }
  });
  EXPECT_GE(agreed, 158);
}

TEST_F(RealNvrtc, EveryOperationCompilesAndAgreesWithTheHostAtBoundaryValues) {
  const OperationCheck result = check_operations(lab_, nvrtc().parse_levels("O0"));
  EXPECT_GT(result.rows, 1000);
  for (const TextRow& row : result.differences) ADD_FAILURE() << row.name << ": " << row.text;
}

TEST_F(RealNvrtc, TheHostsOpinionKeepsTheSignOfAZero) {
  const Case subject =
      case_with("(body (set (at g1 thread) (cast u32 (shr (to_bits (sub 0:f64 (to_f64 thread))) 63:u32))))");
  const auto opinions = ask_host(lab_, std::array{&subject}, true, nullptr);
  for (const Opinion& opinion : opinions[0]) EXPECT_FALSE(opinion.objects()) << opinion.detail;
  EXPECT_EQ(opinions[0][0].says, Opinion::Says::Clean);
}

TEST_F(RealNvrtc, AnInstructionThatNeedsMoreRegistersThanTheLevelAllowsIsNoBug) {
  const std::vector<Case> cases = ProfileMix("matrix").cases(0, 16, lab_.platform());
  int excused = 0;
  for (const std::vector<Outcome>& row : lab_.run(pointers_to(cases), nvrtc().parse_levels("low-registers"), {})) {
    EXPECT_FALSE(row[0].failed_as(Kind::CompilerReject)) << row[0].log;
    excused += row[0].stopped_by(Obstacle::Registers) ? 1 : 0;
  }
  EXPECT_GT(excused, 0);
}

TEST_F(RealNvrtc, ACrashTakesOnlyItsOwnKernelAlong) {
  std::vector cases{marked_case(""), marked_case(""), marked_case("")};
  cases[1].source = read_file(fixture("known-bugs/wide_multiply_crash.cu"));
  const Outcomes outcomes = lab_.run(pointers_to(cases), nvrtc().parse_levels("O0,O3"), {.run = {.enabled = false}});
  const Verdict verdict = judge({}, outcomes[1]);
  EXPECT_EQ(verdict.kind, Kind::CompilerCrash);
  EXPECT_THAT(verdict.failing, ElementsAre("O3"));
  EXPECT_THAT(verdict.detail, HasSubstr("SIGSEGV at libnvrtc+0x"));
  for (size_t i : {0, 2}) EXPECT_THAT(judge({}, outcomes[i]).passing, ElementsAre("O0", "O3"));
}

TEST_F(RealNvrtc, ADebugCompileDoesNotChangeALaterOne) {
  const Case sensitive{.source = read_file(fixture("known-bugs/by_value_state.cu")), .kernel = "k"};
  auto ptx = [&](const char* level) {
    return lab_.build(make_unit({&sensitive}), nvrtc().level(level), {.build = {.product = Product::Ptx}}).code.ptx;
  };
  const std::string before = ptx("O3");
  EXPECT_THAT(before, HasSubstr(".entry k"));
  EXPECT_NE(ptx("debug"), before);
  EXPECT_EQ(ptx("O3"), before);
}

}  // namespace
}  // namespace warpsmith::test
