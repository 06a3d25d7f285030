// `warpsmith check`, and the commands that work on what it saves.
#include "generator/cuda/program/text.hpp"
#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

class Check : public testing::Test {
 protected:
  static Ran check(const fs::path& file, std::vector<std::string> more = {}) {
    more.insert(more.begin(),
                {"check", file, "--target", "host", "--levels", "O0,O3", "--toolkit", real_toolkit(), "--json"});
    return warpsmith(more);
  }

  static Ran check_known(const std::string& name, std::vector<std::string> more = {}) {
    const std::string stem = fixture("known-bugs") / name;
    more.insert(more.end(), {"--input", stem + ".in", "--expect", stem + ".expect"});
    return check(stem + ".cu", more);
  }

  fs::path file(const std::string& name, const std::string& text) {
    write_file(folder_.path() / name, text);
    return folder_.path() / name;
  }

  void expect_source_at_fault(const std::string& body, const std::string& why) {
    const Ran ran =
        check(file("k.cu",
                   "extern \"C\" __global__ void k(const unsigned* in, unsigned* out) {\nunsigned t = threadIdx.x;\n" +
                       body + "\n}"),
              {"--arg", "in", "--arg", "out"});
    EXPECT_EQ(ran.status, 2) << ran.err;
    EXPECT_THAT(ran.json()["findings"], IsEmpty());
    EXPECT_THAT(ran.json()["source_fault"].dump(), HasSubstr(why));
  }

  TemporaryFolder folder_;
};

TEST_F(Check, TheHostGivesTheExpectedWordsOfKnownBugs) {
  for (const char* name : {"barrier_control", "mulhi_borrow", "negated_max"}) {
    const Ran ran = check_known(name);
    EXPECT_EQ(ran.status, 0) << ran.err;
    EXPECT_EQ(ran.json()["levels"][0]["result"], "ok") << name;
  }
}

TEST_F(Check, SaysWhatItCouldNotRun) {
  EXPECT_THAT(check_known("packed_add").err, HasSubstr("not checked on the host"));
  EXPECT_THAT(check(fixture("known-bugs/by_value_state.cu"), {"--arg", "in", "--arg", "out"}).err,
              HasSubstr("only compiled"));
}

TEST_F(Check, BlamesTheSourceForPollingWithoutABarrier) {
  for (const char* writer : {"0", "31"}) {
    expect_source_at_fault(std::string("volatile __shared__ int left; if (t == 0) left = 4; __syncthreads();\n"
                                       "while (left > 0) { out[t] = 1; if (t == ") +
                               writer + ") left = left - 1; }",
                           "data race");
  }
}

TEST_F(Check, BlamesTheSourceForABarrierUnderDivergence) {
  expect_source_at_fault("if (t < 16) __syncthreads(); out[t] = 1;", "barrier under divergence");
  expect_source_at_fault("if (t < 16) __syncthreads(); else __syncthreads(); out[t] = 1;", "barrier under divergence");
}

TEST_F(Check, BlamesTheSourceForOtherUndefinedBehaviour) {
  expect_source_at_fault("out[t] = 2147483647 + (int)t;", "signed integer overflow");
  expect_source_at_fault("out[t + 2048] = 1;", "heap-buffer-overflow");
  expect_source_at_fault("out[t] = *(const unsigned*)((const char*)in + 1);", "misaligned");
  expect_source_at_fault("if (t < 8) out[t] = __shfl_sync(0xffffffff, t, 0);", "mask");
  expect_source_at_fault("while (in[0] == 0) out[t] = t;", "does not end");
  expect_source_at_fault("out[t] = nothing;", "does not compile");
}

TEST_F(Check, BlamesAWrongExpectation) {
  const std::string stem = fixture("known-bugs/barrier_control");
  const Ran ran = check(stem + ".cu", {"--input", file("other.in", "1, 2\r\n"), "--expect", stem + ".expect"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("word 0 of out is 0x12, not the expected 0x35"));
}

TEST_F(Check, TakesAProgram) { EXPECT_EQ(check(fixture("formats/program-1.wsp")).status, 0); }

TEST_F(Check, ACrashIsSavedBlamedAndExported) {
  const ScopedVariable user("USER", "wanda");
  const Ran ran = check_known("wide_multiply_crash", {"--dir", folder_.path() / "wanda's bugs"});
  ASSERT_EQ(ran.status, 1) << ran.err;
  const Json finding = ran.json()["findings"][0];
  EXPECT_EQ(finding["kind"], "compiler-crash");

  const Json blame = warpsmith({"blame", finding["path"], "--toolkit", real_toolkit(), "--json"}).json();
  EXPECT_EQ(blame["stage"], "ptxas");
  EXPECT_THAT(blame["architectures"].dump(), HasSubstr("sm_120"));

  for (const auto& [format, report] :
       {std::pair{"github", "report.md"}, {"nvidia", "report.txt"}, {"jira", "report.jira"}}) {
    const fs::path out = folder_.path() / format;
    const Json exported = warpsmith({"export", finding["path"], "--out", out, "--format", format, "--json"}).json();
    EXPECT_EQ(exported["verified"], true) << exported["standalone"];
    EXPECT_THAT(read_file(out / report), HasSubstr("13.0.88"));
    EXPECT_THAT(run({"tar", "-tzvf", exported["archive"]}).out,
                testing::AllOf(HasSubstr("/repro.sh"), HasSubstr(" 0/0 ")));
    for (const auto& entry : fs::directory_iterator(out)) {
      for (const std::string& secret :
           {std::string("wanda"), folder_.path().string(), build_prefix().string(), program_folder().string()}) {
        EXPECT_FALSE(contains(read_file(entry.path()), secret)) << entry.path() << " holds " << secret;
      }
    }
  }
  EXPECT_THAT(warpsmith({"export", finding["path"], "--out", folder_.path() / "github"}).out,
              HasSubstr("gh issue create --title '"));
  EXPECT_THAT(warpsmith({"export", finding["path"], "--out", folder_.path()}).err,
              HasSubstr("choose a new or empty folder"));
}

TEST_F(Check, NamesAnUnsetRead) {
  expect_source_at_fault("unsigned a[2]; a[0] = 1; out[t] = a[t & 1];", "not set");
  expect_source_at_fault("__shared__ unsigned s[32]; out[t] = s[t];", "not set");
}

TEST_F(Check, AnOrdinaryCompileErrorIsTheUsersWhateverItSays) {
  expect_source_at_fault("static_assert(sizeof(int) == 8, \"Internal error\");", "does not compile");
  expect_source_at_fault("out[t] = nothing;  // Assertion: out of memory", "does not compile");
}

TEST_F(Check, TakesOtherBuffersScalarsAndHeaders) {
  make_folder(folder_.path() / "include");
  file("include/scale.h",
       "#pragma once\n#include <scale.h>\n__device__ float scale(float a, int x) { return a * x; }\n");
  const fs::path source = file("k.cu", R"(#include "scale.h"
#include <scale.h>
extern "C" __global__ void axpy(long long n, float a, const int* x, int* sum, int* y) {
  if (threadIdx.x < n) y[threadIdx.x] = scale(a, x[threadIdx.x]), atomicAdd(sum, 1);
})");
  std::vector<std::string> arguments{"-I",
                                     folder_.path() / "include",
                                     "--arg",
                                     "i64:3",
                                     "--arg",
                                     "f32:2.5",
                                     "--arg",
                                     "buffer:" + file("x", "2, -4, 0x10").string(),
                                     "--arg",
                                     "zeros:1",
                                     "--arg",
                                     "out",
                                     "--output-words",
                                     "8",
                                     "--expect",
                                     file("y", "5 -10 40")};
  const Ran ran = check(source, arguments);
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.json()["levels"][0]["result"], "ok");
  arguments[3] = "i32:3";
  EXPECT_THAT(check(source, arguments).err, HasSubstr("only compiled"));
  arguments[3] = "i8:300";
  EXPECT_THAT(check(source, arguments).err, HasSubstr("no number of that type"));
}

TEST_F(Check, FindsTheToolkitsOwnHeadersAndTakesNoNumberForAPointer) {
  const Ran ran = check(
      file("k.cu", "#include <cuda_fp16.h>\nextern \"C\" __global__ void k(__half* out, size_t n) { out[n] = 1; }"),
      {"--arg", "in", "--arg", "out"});
  EXPECT_EQ(ran.status, kExitMachine) << ran.err;
  EXPECT_EQ(ran.json()["verdict"], "compiled-only");
  EXPECT_THAT(ran.err, HasSubstr("only compiled"));
}

TEST_F(Check, TriesEveryToolkit) {
  std::string folders;
  for (const char* version : {"14.0.1", "13.0.1", "13.1.1"}) {
    make_folder(folder_.path() / version);
    fs::copy(fake("libnvrtc.so"), folder_.path() / version);
    folders += (folder_.path() / version).string() + ":";
  }
  const ScopedVariable toolkits("WARPSMITH_TOOLKITS", folders);
  const Ran ran = warpsmith({"check", file("k.cu", marked_case("FAKE_ICE").source), "--target", "compile", "--json"});
  EXPECT_EQ(ran.status, 1) << ran.err;
  EXPECT_EQ(ran.json()["toolkits"].size(), 3);
  EXPECT_EQ(ran.json()["findings"].size(), 1);
}

TEST_F(Check, AKernelThatCannotBeLaunchedIsStillCompiled) {
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
  const Ran ran = warpsmith({"check", file("k.cu", marked_case("RUN_TOO_BIG").source), "--toolkit", fake("libnvrtc.so"),
                             "--levels", "O1,O2,O3"});
  EXPECT_EQ(ran.status, kExitMachine) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("compiles; not launched"));
}

TEST_F(Check, AProgramThatIsTooNewForTheArchitectureIsNoBug) {
  const Program program = program_with("(local v0 u32) (body (set v0 (reduce_add_sync 0xffffffff:u32 thread)))");
  const Ran ran = check(file("p.wsp", to_text(program)), {"--arch", "sm_75"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("needs sm_80"));
}

TEST_F(Check, OnlyASoundSourceWithTheSameBugIsInteresting) {
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
  const std::string source = marked_case("RUN_WRONG").source;
  const Json found = warpsmith({"check", file("k.cu", source), "--toolkit", fake("libnvrtc.so"), "--levels", "O0,O3",
                                "--output-words", "32", "--dir", folder_.path(), "--json"})
                         .json();
  auto status = [&](const std::string& text) {
    return warpsmith(
               {"interesting", found["findings"][0]["path"], file("try.cu", text), "--toolkit", fake("libnvrtc.so")})
        .status;
  };
  EXPECT_EQ(status(source), 0);
  EXPECT_EQ(status(replace_all(source, "RUN_WRONG", "")), 1);
  EXPECT_EQ(status(replace_all(source, "RUN_WRONG", "RUN_FAULT")), 1);
  EXPECT_EQ(status(replace_all(source, "out[threadIdx.x]", "out[0]")), 1) << "that is a race";
}

TEST_F(Check, ACudaFileIsReducedWithCVise) {
  const std::string noise = "__device__ int noise(int x) { return 3 * x; }\n";
  const fs::path source = file("k.cu", noise + marked_case("").source + "int FAKE_ICE;\n");
  const ScopedVariable toolkits("WARPSMITH_TOOLKITS", fake(""));
  const fs::path path = warpsmith({"check", source, "--target", "compile", "--dir", folder_.path(), "--json"})
                            .json()["findings"][0]["path"];
  const Ran ran = warpsmith({"reduce", path});
  EXPECT_EQ(run({"env", "-C", path, "cvise/interesting.sh"}).status, 0);
  if (!find_program("cvise")) {
    EXPECT_THAT(ran.err, HasSubstr("cvise ./interesting.sh kernel.cu"));
    GTEST_SKIP() << "C-Vise is not installed";
  }
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(trim(read_file(path / "kernel.cu")), "FAKE_ICE");
  EXPECT_THAT(read_file(path / "original.cu"), HasSubstr(noise));
}

}  // namespace
}  // namespace warpsmith::test
