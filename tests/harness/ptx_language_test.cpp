// PTX programs through the commands. The real ptxas compiles them, or the fake driver emulates them with a planted
// fault.
#include "harness/languages/languages.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class PtxCampaign : public testing::Test {
 protected:
  Json run_with(const char* variable, const char* plant, const char* profile) {
    const ScopedVariable planted{variable, plant};
    return warpsmith({"run", "--profile", profile, "--count", "128", "--seed", "1", "--levels", "O0,O3", "--dir",
                      folder_.path(), "--json"})
        .json();
  }

  TemporaryFolder folder_;
  ScopedVariable driver_{"WARPSMITH_DRIVER", fake("libcuda.so.1")};
  ScopedVariable toolkits_{"WARPSMITH_TOOLKITS", fake("")};
};

TEST_F(PtxCampaign, FindsAndReducesAPlantedWrongResult) {
  const Json result = run_with("FAKE_DRIVER_PLANT", R"(popc\.b32 =brev.b32 )", "ptx-integer");
  ASSERT_EQ(result["findings"].size(), 1) << result.dump(2);
  const Json& finding = result["findings"][0];
  EXPECT_EQ(finding["language"], "ptx");
  EXPECT_EQ(finding["new"], true);
  const Bug bug = load_bug(finding["path"].get<std::string>());
  EXPECT_THAT(bug.report.subject.source, HasSubstr("popc.b32"));
  EXPECT_EQ(bug.report.reduction.to_statements, 1);
  EXPECT_EQ(bug.report.blame.stage, Stage::BackEnd);
  EXPECT_THAT(read_file(finding["path"].get<std::string>() + "/report.md"), HasSubstr("ptxas -arch="));
}

TEST_F(PtxCampaign, WhatIsWrongAtEveryLevelIsABugOnlyIfAnEqualFormIsRight) {
  const Json result = run_with("FAKE_DRIVER_PLANT_ALWAYS", R"(@!?%\w+ (testp)=$1;sub\.rz\.ftz=sub.rm)", "ptx-floats");
  size_t guards = 0;
  for (const Json& finding : result["findings"]) {
    const Bug bug = load_bug(finding["path"].get<std::string>());
    if (!contains(bug.report.subject.source, "testp")) continue;
    ++guards;
    EXPECT_EQ(finding["suspect_reference"], false);
    EXPECT_THAT(bug.signature.triggers, ElementsAre(Trigger("ptx-testp", "ptx-guard")))
        << "so that steering takes hold";
  }
  EXPECT_EQ(guards, 1) << result.dump(2);
}

TEST_F(PtxCampaign, WithNoEqualFormItStaysSuspect) {
  const Json result = run_with("FAKE_DRIVER_PLANT_ALWAYS", R"(popc\.b32 =brev.b32 )", "ptx-integer");
  ASSERT_EQ(result["findings"].size(), 1) << result.dump(2);
  EXPECT_EQ(result["findings"][0]["suspect_reference"], true);
}

TEST(PtxLanguage, TheRealCrashOfPtxasIsReducedWithoutCVise) {
  const TemporaryFolder folder;
  const Ran found = warpsmith({"check", fixture("known-bugs/call_crash.ptx"), "--target", "compile", "--toolkit",
                               real_toolkit(), "--dir", folder.path(), "--json"});
  ASSERT_EQ(found.status, 1) << found.err;
  const std::string finding = found.json()["findings"][0]["path"];
  const Json reduced = warpsmith({"reduce", finding, "--json"}).json();
  EXPECT_LE(3 * reduced["statements_after"].get<int>(), reduced["statements_before"].get<int>());
  EXPECT_EQ(warpsmith({"check", finding, "--target", "compile", "--toolkit", real_toolkit()}).status, 1);
  EXPECT_TRUE(fs::exists(finding + "/original.ptx"));
}

TEST(PtxLanguage, PtxasTakesWhatIsGenerated) {
  const TemporaryFolder folder;
  ASSERT_EQ(warpsmith({"generate", "--language", "ptx", "--seed", "1", "--count", "3", "--out", folder.path()}).status,
            0);
  const std::vector<fs::path> files = matching_paths(folder.path(), "*.ptx");
  ASSERT_EQ(files.size(), 3);
  for (const fs::path& file : files) {
    EXPECT_EQ(run({build_prefix() / "bin/ptxas", "-arch=sm_90a", file, "-o", folder.path() / "out.cubin"}).status, 0);
    EXPECT_EQ(read_program(file)->language().name, "ptx");
  }
  const Json audit =
      warpsmith({"audit", "--language", "ptx", "--count", "300", "--toolkit", real_toolkit(), "--json"}).json();
  EXPECT_THAT(audit["objections"], IsEmpty());
  EXPECT_EQ(audit["tools"][0]["clean"], 300);
  EXPECT_THAT(warpsmith({"audit", "--ptx", "--language", "ptx", "--count", "3"}).err, HasSubstr("with itself"));
}

TEST(PtxLanguage, WithNoGpuACampaignOnlyCompilesAndSaysSo) {
  const TemporaryFolder folder;
  const Ran ran = warpsmith({"run", "--language", "ptx", "--count", "32", "--seed", "1", "--toolkit", real_toolkit(),
                             "--dir", folder.path(), "--fail-on-new"});
  EXPECT_THAT(ran.err, HasSubstr("a search for crashes and hangs of ptxas"));
  EXPECT_EQ(ran.status, 3) << "no code of ptxas has run";
  EXPECT_THAT(warpsmith({"run", "--language", "ir", "--dir", folder.path()}).err,
              HasSubstr("choose from cuda, ptx, all"));
}

TEST(PtxLanguage, ABugOfPtxasThatCudaFoundIsReducedInPtx) {
  const TemporaryFolder folder;
  const fs::path finding = folder.path() / "finding";
  fs::copy(fixture("formats/finding-4"), finding, fs::copy_options::recursive);
  Bug bug = load_bug(finding);
  bug.report.in_ptx = nullptr;
  fs::remove_all(finding);
  save_bug(finding, bug, {});
  ASSERT_EQ(warpsmith({"blame", finding, "--toolkit", real_toolkit()}).status, 0);
  const Sample form = load_bug(finding / "ptx").report;
  EXPECT_THAT(form.subject.source, HasSubstr("lop3"));
  EXPECT_LE(form.reduction.to_statements, 8);
  EXPECT_EQ(form.verification.state, Verification::State::Verified);
}

}  // namespace
}  // namespace warpsmith::test
