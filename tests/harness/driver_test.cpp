// What the driver adds, with the fake one: its JIT, code that it refuses, and architectures that it cannot run.
#include "generator/cuda/program/text.hpp"
#include "harness/lab/offer.hpp"
#include "harness/triage/investigate.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class FakeDriver : public testing::Test {
 protected:
  Lab lab() { return {sandbox_, {.target = "gpu", .toolkit = fake("libnvrtc.so")}}; }

  TemporaryFolder folder_;
  ScopedVariable driver_{"WARPSMITH_DRIVER", fake("libcuda.so")};
  ScopedVariable toolkits_{"WARPSMITH_TOOLKITS", fake("")};
  Sandbox sandbox_;
};

TEST_F(FakeDriver, RefusedCodeIsNoFindingWhereTheDriverIsOlder) {
  const Case refused = marked_case("RUN_UNLOADABLE");
  EXPECT_TRUE(lab().run(refused, nvrtc().main_level()).failed_as(Kind::LoadFailure));
  const ScopedVariable old("FAKE_DRIVER_VERSION", "12080");
  const Outcome outcome = lab().run(refused, nvrtc().main_level());
  EXPECT_EQ(outcome.state, Outcome::State::Inconclusive);
  EXPECT_THAT(outcome.detail, HasSubstr("the driver is older"));
  EXPECT_THAT(lacks(lab(), nvrtc().level("jit")).value_or(""), HasSubstr("too old"));
}

TEST_F(FakeDriver, ACrashOfTheJitIsTheDriversBug) {
  const ScopedVariable features("FAKE_NVRTC_FEATURES", "1");
  const ScopedVariable crash("FAKE_DRIVER_JIT", "opfatal");
  const Lab here = lab();
  const Level& jit = nvrtc().level("jit");
  ASSERT_FALSE(lacks(here, jit));
  EXPECT_EQ(here.run(marked_case(""), jit).state, Outcome::State::Ran);
  const Case subject = marked_case("fatal()");
  const Outcome outcome = here.run(subject, jit);
  ASSERT_TRUE(outcome.failed_as(Kind::CompilerCrash));
  Sample sample = confirm(here, subject, {Kind::CompilerCrash, "jit", outcome.detail}).value();
  sample.blame = blame(here, sample, {});
  EXPECT_EQ(stage_of(sample), "driver's JIT");
  EXPECT_TRUE(nvrtc().reproducer(sample, "").files.contains("jit.cpp"));
}

TEST_F(FakeDriver, ACampaignGivesTurnsToOtherArchitectures) {
  const ScopedVariable arch("FAKE_NVRTC_ARCH", "sm_80");
  const Lab here = lab();
  EXPECT_EQ(other_arch(here, 0), Arch{80});
  EXPECT_EQ(other_arch(here, 1), std::nullopt);
  EXPECT_EQ(other_arch(here.emulated(), 0), std::nullopt);

  // The fake GPU only copies, so this is the one program that it runs rightly.
  make_folder(folder_.path() / "corpus");
  write_file(folder_.path() / "corpus/copy.wsp",
             fmt::format(R"((warpsmith-program 1 (launch (grid 1) (block 32 1 1) (bounds 0 0) (input-sets 1))
    (input g0 u32[32] (data {})) (output g1 u32[32]) (kernel (body (set (at g1 thread) (brev (brev (at g0 thread))))))))",
                         fmt::join(std::vector(32, 7), " ")));
  const ScopedVariable crash("FAKE_NVRTC_PLAN", "FAKE_ASSERT=__brev(");
  const Ran ran = warpsmith({"run", "--dir", folder_.path() / "c", "--corpus", folder_.path() / "corpus", "--count",
                             "1", "--seed", "0", "--json"});
  ASSERT_EQ(ran.json()["findings"].size(), 1) << ran.err;
  const Json finding = ran.json()["findings"][0];
  EXPECT_EQ(finding["arch"], "sm_80");
  EXPECT_EQ(finding["level"], "O3");
  EXPECT_THAT(warpsmith({"catalogue", "replay", folder_.path() / "c"}).out,
              HasSubstr("it was found with --arch sm_80"));
  const Json again = warpsmith({"run", "--dir", folder_.path() / "d", "--corpus", folder_.path() / "corpus", "--count",
                                "1", "--seed", "0", "--known", folder_.path() / "c", "--json"})
                         .json();
  EXPECT_EQ(again["failures"], 1);
  EXPECT_EQ(again["new_bugs"], 0);
}

}  // namespace

}  // namespace warpsmith::test
