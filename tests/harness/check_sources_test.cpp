// What `warpsmith check` takes: kernels in C++, launches, PTX and whole programs.
#include "tests/support/checking.hpp"

namespace warpsmith::test {
namespace {

using CheckSources = Checking;

TEST_F(CheckSources, AKernelIsNamedAsInTheSourceOrByItsSymbol) {
  const fs::path source = file("k.cu", R"(namespace lib {
template <class T, int N> __global__ void scale(T* out, T by) { out[threadIdx.x] = by * N; }
template __global__ void scale<float, 2>(float*, float);
__global__ void other(int) {}
})");
  auto named = [&](const std::string& name, const std::string& expected) {
    return ruling(check(source, {"--kernel", name, "--arg", "out", "--arg", "1.5", "--block", "1", "--expect",
                                 file("expect", expected)}));
  };
  for (const char* name : {"scale", "lib::scale<float,2>", "_ZN3lib5scaleIfLi2EEEvPT_S1_"})
    EXPECT_EQ(named(name, "3.0"), "no-bug") << name;
  EXPECT_EQ(named("lib::scale<double, 3>", "4.5"), "no-bug") << "the source has no such instance";
  EXPECT_THAT(named("shift", "3.0"), HasSubstr("it has: "));
}

TEST_F(CheckSources, AKernelIsTakenFromAFileWithHostCode) {
  const fs::path source = file("k.cu", R"(#include <cstdio>
namespace { __global__ void fill(int* out) { out[threadIdx.x] = 7; } }
int main() { fill<<<1, 1>>>(nullptr); puts("done"); })");
  const Ran ran = check(source, {"--kernel", "fill", "--arg", "out", "--block", "2", "--expect", file("e", "7 7")});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ruling(ran), "no-bug");
  EXPECT_EQ(ran.json()["compiler"], "nvcc");
}

TEST_F(CheckSources, ALaunchHasThreeDimensionsMacrosAStandardAndMuchSharedMemory) {
  const fs::path source = kernel(R"(static_assert(__cplusplus >= 202002);
extern __shared__ unsigned s[];
if (t + threadIdx.y + threadIdx.z == 0) s[20000] = BASE + blockDim.y * blockDim.z + gridDim.y * gridDim.z;
__syncthreads();
if (threadIdx.z == 2 && threadIdx.y == 1 && blockIdx.y == 3 && blockIdx.z == 4) out[0] = s[20000];)");
  EXPECT_EQ(ruling(check(source, {"--grid", "1,4,5", "--block", "1x2x3", "--shared-bytes", "81920", "-D", "BASE=100",
                                  "--std", "c++20", "--expect", file("e", "126")})),
            "no-bug");
  EXPECT_THAT(check(source, {"--block", "64,64"}).err, HasSubstr("over 1024 threads"));
}

TEST_F(CheckSources, AFindingStandsWithoutTheUsersHeadersAndNeverReplacesAnother) {
  make_folder(at("inc"));
  file("inc/a.h", "#pragma once\n#include \"b.h\"\n");
  file("inc/b.h", "#pragma once\n__device__ unsigned flip(unsigned x) { return __brev(x); }\n");
  const ScopedVariable real("FAKE_NVRTC_REAL", build_prefix() / "lib/libnvrtc.so.13");
  const ScopedVariable plant("FAKE_NVRTC_PLANT", "brev.b32=not.b32");
  std::vector<fs::path> found;
  for (const char* value : {"t", "t + 1"}) {
    const std::string text = read_file(kernel(fmt::format("out[t] = flip({});", value)));
    const Ran ran = check(file("k.cu", "#include <a.h>\n#include <b.h>\n// #include <c.h>\n" + text),
                          {"--toolkit", fake("libnvrtc.so"), "-I", at("inc"), "--dir", at("found")});
    ASSERT_EQ(ruling(ran), "compiler-bug") << ran.err;
    found.push_back(ran.json()["findings"][0]["path"]);
  }
  EXPECT_NE(found[0], found[1]);
  EXPECT_THAT(read_file(found[0] / "kernel.cu"), HasSubstr("flip(t)"));
  fs::remove_all(at("inc"));
  EXPECT_EQ(ruling(check(found[0], {"--toolkit", fake("libnvrtc.so")})), "compiler-bug");
}

TEST_F(CheckSources, PtxThatCrashesPtxasIsFoundAndExported) {
  const fs::path source =
      file("k.ptx", read_file(fs::path(WARPSMITH_SOURCE_DIR) / "crashes/compiler-crash-lop3-00f203/kernel.ptx"));
  const Ran ran = check(source, {"--levels", "O0,O3", "--dir", at("found")});
  ASSERT_EQ(ruling(ran), "compiler-bug") << ran.err;
  EXPECT_EQ(ran.json()["compiler"], "ptxas");
  const Ran exported = warpsmith({"export", ran.json()["findings"][0]["path"], "--out", at("out"), "--json"});
  EXPECT_EQ(exported.json()["verified"], true) << exported.out;
  EXPECT_THAT(ruling(check(file("bad.ptx", replace_all(read_file(source), "ret;", "retire;")), {"--levels", "O0,O3"})),
              is("source-fault", "does not compile"));
}

/// The fake driver lets a program run, and this one needs no GPU to go wrong at the level `jit`.
TEST_F(CheckSources, AProgramOfTwoFilesIsJudgedByWhatItPrintsAndItsStatus) {
  const ScopedVariable driver("WARPSMITH_DRIVER", fake("libcuda.so"));
  const fs::path other = file("other.cu", "int twice(int x) { return 2 * x; }\n");
  const fs::path source = file("main.cu", R"(#include <stdio.h>
int twice(int);
__global__ void k() {}
int main() { printf("%d\n", twice(21)); return getenv("CUDA_FORCE_PTX_JIT") ? 3 : 0; })");
  auto with = [&](const char* levels, const char* expected) {
    return check(source, {other, "--target", "gpu", "--levels", levels, "--expect", file("e", expected)});
  };
  const Ran ran = with("O3,jit", "42\r\n");
  EXPECT_EQ(ruling(ran), "compiler-bug") << ran.err;
  EXPECT_EQ(ran.json()["levels"][0]["result"], "ok");
  EXPECT_THAT(ran.json()["levels"][1].dump(), HasSubstr("exit status 3"));
  EXPECT_THAT(ruling(with("O3", "43\n")), is("source-fault", "43"));
}

TEST_F(CheckSources, AProgramsFaultIsSeenWithNoGpuWhicheverCompilerBuildsIt) {
  const fs::path source = file("main.cu", R"(__global__ void k(int* p) { p[threadIdx.x] = 1; }
int main() { int* p; cudaMalloc(&p, 64); k<<<1, 32>>>(p); })");
  for (const char* compiler : {"nvcc", "clang"})
    EXPECT_THAT(ruling(check(source, {"--compiler", compiler, "--levels", "O3"})), is("source-fault", "main.cu(1)"));
}

}  // namespace
}  // namespace warpsmith::test
