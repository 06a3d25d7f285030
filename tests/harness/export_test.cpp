// What an export may hold, and how it survives a machine that lacks something.
#include "harness/bugs/bug_files.hpp"
#include "harness/report/tracker_text.hpp"
#include "tests/support/campaigns.hpp"
#include "tests/support/checking.hpp"

namespace warpsmith::test {
namespace {

/// NVRTC 13.0 crashes on the kernel of known-bugs/wide_multiply_crash.cu.
class Export : public Checking {
 protected:
  fs::path finding(const std::string& source, std::vector<std::string> more) {
    more.insert(more.end(), {"--target", "compile", "--levels", "O0,O3", "--dir", at("found")});
    const Ran ran = check(file("k.cu", source), more);
    EXPECT_EQ(ruling(ran), "compiler-bug") << ran.err;
    return ran.json()["findings"][0]["path"];
  }

  const std::string crash_ = read_file(fixture("known-bugs/wide_multiply_crash.cu"));
  const fs::path verified_ = fs::path(WARPSMITH_SOURCE_DIR) / "crashes/wrong-output-packed-add2-5b63a6";
};

TEST_F(Export, LeavesOutFoldersMacrosCommentsAndCodeThatTheBugDoesNotNeed) {
  make_folder(at("SECRET-folder"));
  file("SECRET-folder/own.h",
       "// SECRET comment\n#define KEY SECRET_key\nnamespace lib {\n__device__ int SECRET_function(int x) {\n  return "
       "x;\n}\n}\n");
  const fs::path found =
      finding("#include <own.h>\n" + crash_, {"--flag=-I" + at("SECRET-folder").string(), "-D", "TOKEN=SECRET_token"});
  const Ran ran = warpsmith({"export", found, "--out", at("out"), "--json"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.json()["verified"], true);
  for (const auto& [name, contents] : files_under(at("out"))) EXPECT_THAT(contents, Not(HasSubstr("SECRET"))) << name;
  EXPECT_THAT(run({"tar", "-xOf", ran.json()["archive"]}).out, Not(HasSubstr("SECRET")));
}

TEST_F(Export, ListsPrivateTextThatTheBugNeedsAndStops) {
  file("own.h", crash_ + "__device__ int unused() { return 1; }\n");
  const fs::path found =
      finding("#include \"own.h\"\n__device__ const char* token = TOKEN;\n", {"-D", "TOKEN=\"hunter2\""});
  const Ran ran = warpsmith({"export", found, "--out", at("out")});
  EXPECT_EQ(ran.status, kExitUsage);
  EXPECT_THAT(ran.err, testing::AllOf(HasSubstr("from own.h: extern \"C\" __global__"), HasSubstr("hunter2"),
                                      HasSubstr("--with-private"), Not(HasSubstr("unused"))));
  EXPECT_FALSE(fs::exists(at("out")));
  EXPECT_EQ(warpsmith({"export", found, "--out", at("out"), "--with-private", "--json"}).json()["verified"], true);
}

TEST_F(Export, CanBeRunAgainAfterItWasCutOff) {
  const std::vector<std::string> command =
      warpsmith_command({"export", verified_, "--out", at("out"), "--compiler", "nvrtc", "--toolkit", real_toolkit()});
  ASSERT_EQ(run(command).status, 0);
  // The first file that it writes, and one that was under way.
  for (const auto& [name, contents] : files_under(at("out"))) {
    if (name != "finding.json") fs::remove(at("out") / name);
  }
  file("out/.partial-1", "");
  EXPECT_EQ(run(command).status, 0);
  EXPECT_EQ(load_bug(at("out")).id, verified_.filename());
}

TEST_F(Export, WithNoGpuAVerifiedReportSaysNothingOfThisMachine) {
  const ScopedVariable no_driver("WARPSMITH_DRIVER", "/no/driver");
  const ScopedVariable no_gpu("CUDA_VISIBLE_DEVICES", "");
  const Ran ran = warpsmith({"export", verified_, "--out", at("out"), "--toolkit", real_toolkit(), "--json"});
  EXPECT_EQ(ran.json()["verified"], false);
  EXPECT_THAT(read_file(at("out/report.md")),
              testing::AllOf(HasSubstr("Standalone: verified"), Not(HasSubstr("not verified"))));
}

TEST_F(Export, AReportFitsItsTrackerAndSaysWhatItLeavesOut) {
  Bug bug = load_bug(verified_);
  bug.report.subject.origin = UserKernel{};
  std::vector<std::string> files(12, std::string(11000, 'x') + "\n");
  files[0] += std::string(2000, '\n');
  bug.report.subject.set_files(files);
  bug.report.blame.ptx = std::string(100000, 'y');
  for (const auto& [tracker, most] : {std::pair{Tracker::GitHub, 65536}, {Tracker::Jira, 32767}}) {
    const std::string text = report_text(bug, tracker);
    EXPECT_LE(text.size(), most);
    EXPECT_THAT(text, testing::AllOf(HasSubstr("has 2001 lines"), HasSubstr("unit12.cu"),
                                     HasSubstr("A part is left out"), HasSubstr("Workarounds")));
  }
}

}  // namespace
}  // namespace warpsmith::test
