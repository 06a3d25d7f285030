// `check` and `compare` on a folder of a user's kernels, under launches that warpsmith makes up.
#include "harness/bugs/bug_files.hpp"
#include "harness/check/launch_notes.hpp"
#include "harness/compilers/registry.hpp"
#include "tests/support/checking.hpp"
#include "tests/support/junit.hpp"

namespace warpsmith::test {
namespace {

class CheckFolder : public Checking {
 protected:
  /// Each thread changes its word of `x`, which is in %v.
  void add_ptx(const std::string& name, const std::string& change) {
    write_scratch_files(at("all"), {{name + ".ptx", R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry work(.param .u32 n, .param .u64 x) {
  .reg .b64 %p; .reg .b32 %t, %v; .reg .pred %past;
  mov.u32 %t, %tid.x; ld.param.u32 %v, [n]; setp.ge.u32 %past, %t, %v; @%past ret;
  ld.param.u64 %p, [x]; mad.wide.u32 %p, %t, 4, %p; ld.global.b32 %v, [%p];
  )" + change + "\n  st.global.b32 [%p], %v;\n  ret;\n}\n"}});
  }

  /// By the stem of the file and the kernel.
  static std::map<std::string, std::string> verdicts(const Ran& ran) {
    std::map<std::string, std::string> all;
    const Json result = ran.json();
    for (const Json& one : result["kernels"]) {
      const std::string stem = fs::path(one["file"].get<std::string>()).stem();
      all[one["kernel"].is_null() ? stem : stem + " " + one["kernel"].get<std::string>()] = one["verdict"];
    }
    return all;
  }
};

using testing::Pair;

TEST_F(CheckFolder, EachKernelOfEachFileGetsAVerdict) {
  add_ptx("deep/er/negate", "neg.s32 %v, %v;");
  add_ptx(".hidden/negate", "no PTX");
  file("all/two.cu", R"(
__global__ void scale(int n, float a, float* x) { if (threadIdx.x < n) x[threadIdx.x] *= a; }
__global__ void look_up(const int* at, const short* table, short* y) { y[threadIdx.x] = table[at[threadIdx.x]]; })");
  const Ran good = check(at("all"), {"--levels", "O0,O3", "--junit", at("junit.xml")});
  EXPECT_EQ(good.status, 0) << good.err;
  EXPECT_THAT(verdicts(good),
              ElementsAre(Pair("negate work", "no-bug"), Pair("two look_up", "no-bug"), Pair("two scale", "no-bug")));
  EXPECT_EQ(junit_counts(at("junit.xml")), "4 tests, 0 failed, 0 errors, 0 skipped") << "one is for the whole";
  const Json first = good.json()["kernels"][0];
  EXPECT_EQ(first["instructions_run"], first["instructions"]);
  EXPECT_THAT(first["launches"][0]["arguments"].dump(), HasSubstr("i32["));

  file("all/typo.cu", "__global__ void k(int* x) { *x = y; }");
  const Ran bad = check(at("all"), {"--levels", "O3"});
  EXPECT_EQ(bad.status, 2);
  EXPECT_THAT(verdicts(bad), testing::IsSupersetOf({Pair("typo", "source-fault"), Pair("two scale", "no-bug")}));
}

TEST_F(CheckFolder, AFaultUnderEveryMadeUpLaunchIsNotTheSourcesAndNoPass) {
  add_ptx("stops", "trap;");
  const Ran ran = check(at("all/stops.ptx"), {"--levels", "O3"});
  EXPECT_THAT(ruling(ran), is("compiled-only", "no launch was found"));
  EXPECT_EQ(ran.status, 3);
}

TEST_F(CheckFolder, OptionsForOneKernelAndAnEmptyFolderAreRefused) {
  make_folder(at("all"));
  EXPECT_THAT(check(at("all")).err, HasSubstr("there is no .ptx file"));
  EXPECT_THAT(check(at("all"), {"--arg", "in"}).err, HasSubstr("are for one kernel"));
}

/// The planted fault shows only for negative numbers, which ordinary data does not have.
TEST_F(CheckFolder, AMiscompileOfRareValuesIsFoundAndSaved) {
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so.1"));
  const ScopedVariable toolkits("WARPSMITH_TOOLKITS", fake(""));
  const ScopedVariable planted("FAKE_DRIVER_PLANT", R"(shr\.s32=shr.u32)");
  add_ptx("halve", "shr.s32 %v, %v, 1;");
  add_ptx("negate", "neg.s32 %v, %v;");
  const Ran ran = warpsmith(
      {"check", at("all"), "--toolkit", fake("libnvrtc.so"), "--levels", "O0,O3", "--dir", at("found"), "--json"});
  EXPECT_EQ(ran.status, 1) << ran.err;
  EXPECT_THAT(verdicts(ran), ElementsAre(Pair("halve work", "compiler-bug"), Pair("negate work", "no-bug")));
  ASSERT_EQ(ran.json()["findings"].size(), 1);
  EXPECT_EQ(load_bug(ran.json()["findings"][0]["path"].get<std::string>()).report.failure.level, "O3");

  // Nothing tells a fault at every level from one of the emulator.
  const ScopedVariable always("FAKE_DRIVER_PLANT_ALWAYS", R"(neg\.s32=not.b32)");
  EXPECT_THAT(ruling(warpsmith(
                  {"check", at("all/negate.ptx"), "--toolkit", fake("libnvrtc.so"), "--levels", "O0,O3", "--json"})),
              is("undecided", "who is right"));
}

TEST_F(CheckFolder, AKernelThatPassesWithZerosAlsoGetsMadeUpData) {
  Sandbox sandbox;
  const ScopedVariable real("FAKE_NVRTC_REAL", nvrtc().choose(sandbox, real_toolkit()).path);
  const ScopedVariable planted("FAKE_NVRTC_PLANT", "shr.s32=shr.u32");
  const Ran ran = check(kernel("out[t] = (int)in[t] >> 1;"), {"--toolkit", fake("libnvrtc.so")});
  EXPECT_EQ(ruling(ran), "compiler-bug") << ran.err;
}

TEST_F(CheckFolder, ABufferThatNobodyHasSizedIsNotOverrunByTheSourcesFault) {
  const fs::path strided = kernel("out[t] = in[100 * t];");
  EXPECT_EQ(ruling(check(strided)), "no-bug");
  EXPECT_THAT(ruling(check(strided, {"--arg", "in", "--arg", "out"})), is("source-fault", "past `in`"));
  EXPECT_THAT(ruling(check(kernel("out[0] = t;"))), is("source-fault", "race")) << "no size or data mends that";
}

TEST_F(CheckFolder, CompareNamesTheKernelThatAnUpgradeBreaks) {
  add_ptx("negate", "neg.s32 %v, %v;");
  add_ptx("halve", "shr.s32 %v, %v, 1; // FAKE_SEGV");
  auto compare = [&](const std::string& from, const std::string& to) {
    return warpsmith({"compare", at("all"), "--from", from, "--to", to, "--target", "compile", "--levels", "O3",
                      "--fail-on-regressed", "--json"});
  };
  const Ran worse = compare(real_toolkit(), fake("libnvrtc.so"));
  EXPECT_EQ(worse.status, 1) << worse.err;
  ASSERT_EQ(worse.json()["findings"].size(), 1);
  EXPECT_EQ(worse.json()["findings"][0]["path"], at("all/halve.ptx").string());
  const Ran better = compare(fake("libnvrtc.so"), real_toolkit());
  EXPECT_EQ(better.status, 0) << better.err;
  EXPECT_EQ(better.json()["fixed"], 1);
}

TEST(LaunchNotes, AreTakenFromTritonsJsonWhereTheyMakeSense) {
  const LaunchNotes notes = parse_launch_notes(R"({"num_warps": 8, "shared": 1024})");
  EXPECT_EQ(notes.warps, 8);
  EXPECT_EQ(notes.shared_bytes, 1024);
  for (const char* odd : {"", "[1]", R"({"num_warps": 0, "shared": -1})", R"({"num_warps": "4", "shared": 1e9})"})
    EXPECT_FALSE(parse_launch_notes(odd).warps || parse_launch_notes(odd).shared_bytes) << odd;
}

}  // namespace
}  // namespace warpsmith::test
