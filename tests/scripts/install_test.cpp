// The installed program, as a user gets it from the archive.
#include "tests/support/user_files.hpp"

namespace warpsmith::test {
namespace {

/// Covers its first two arguments with empty folders, and runs the rest.
constexpr const char* kHide = R"(mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@")";

class Archive : public testing::Test {
 protected:
  void SetUp() override {
    const Ran packed =
        run({build_prefix() / "bin/cpack", "--config", program_folder() / "CPackConfig.cmake", "-B", folder_.path()});
    ASSERT_EQ(packed.status, 0) << packed.out << packed.err;
    make_folder(prefix_);
    for (const auto& entry : fs::directory_iterator(folder_.path())) {
      if (entry.path().extension() == ".gz") run({"tar", "-xf", entry.path(), "-C", prefix_, "--strip-components=1"});
    }
    // The machine's own toolkit.
    make_folder(cuda_ / "lib64");
    for (const char* name : {"libnvrtc.so.13", "libnvrtc-builtins.so.13.0"})
      fs::copy_file(build_prefix() / "lib" / name, cuda_ / "lib64" / name);
    fs::copy(build_prefix() / "targets/x86_64-linux/include", cuda_ / "include", fs::copy_options::recursive);
  }

  /// nvcc with all that it needs, as NVIDIA's installer lays it out.
  void add_nvcc() const {
    const fs::path target = build_prefix() / "targets/x86_64-linux";
    make_folder(cuda_ / "bin");
    for (const char* name : {"nvcc", "ptxas", "cudafe++", "fatbinary", "nvlink", "crt"})
      fs::copy(fs::canonical(build_prefix() / "bin" / name), cuda_ / "bin" / name, fs::copy_options::recursive);
    fs::copy(build_prefix() / "nvvm", cuda_ / "nvvm", fs::copy_options::recursive);
    for (const char* name : {"libcudart_static.a", "libcudadevrt.a", "libnvJitLink.so.13"})
      fs::copy_file(target / "lib" / name, cuda_ / "lib64" / name);
    write_file(cuda_ / "bin/nvcc.profile", R"(TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
SYSTEM_INCLUDES += "-isystem" "$(TOP)/include/cccl" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64"
)");
  }

  /// With a clean environment. Where the kernel lets a user make a mount namespace, the build tree and the build
  /// environment are gone too.
  [[nodiscard]] Ran as_user(const std::vector<std::string>& command) const {
    std::vector<std::string> argv{"unshare", "--map-root-user", "--mount",     "sh", "-c", kHide,
                                  "sh",      program_folder(),  build_prefix()};
    if (run(argv).status != 0) argv.clear();
    argv.insert(argv.end(), {"env", "-i", "-C", folder_.path(), "HOME=" + folder_.path().string(),
                             "PATH=" + (prefix_ / "bin").string() + ":/usr/bin:/bin", "CUDA_HOME=" + cuda_.string()});
    argv.insert(argv.end(), command.begin(), command.end());
    return run(argv);
  }

  TemporaryFolder folder_;
  fs::path prefix_ = folder_.path() / "over there";
  fs::path cuda_ = folder_.path() / "cuda";
};

TEST_F(Archive, RunsACampaignWithNothingOfTheBuild) {
  for (const char* file :
       {"warpsmith", "warpsmith-libfuzzer", "warpsmith-child", "libwarpsmith-host.so", "libwarpsmith-cudart.so"}) {
    // In sight of the build environment, so that a search path that still leads there shows.
    EXPECT_THAT(run({"env", "-i", "ldd", prefix_ / "libexec/warpsmith" / file}).out,
                testing::AllOf(HasSubstr("libc.so"), Not(HasSubstr(build_prefix())), Not(HasSubstr(program_folder())),
                               Not(HasSubstr("not found")), Not(HasSubstr("libicu"))));
  }
  for (const char* file : {"warpsmith/slurm-campaign", "doc/warpsmith/LICENSE", "doc/warpsmith/docs/install.md",
                           "bash-completion/completions/warpsmith"})
    EXPECT_TRUE(fs::exists(prefix_ / "share" / file)) << file;
  for (const char* data : {"corpus", "crashes"})
    EXPECT_EQ(fs::exists(prefix_ / "share/warpsmith" / data), fs::exists(fs::path(WARPSMITH_SOURCE_DIR) / data))
        << data;

  EXPECT_THAT(as_user({"warpsmith", "toolkits", "list"}).out, HasSubstr(cuda_));
  const Ran ran = as_user({"warpsmith", "run", "--count", "8", "--seed", "1", "--target", "compile", "--json"});
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(ran.json()["programs"], 8);
  EXPECT_EQ(ran.json()["incomplete_programs"], 0);
  EXPECT_EQ(as_user({"warpsmith", "status", "campaign", "--json"}).json()["programs"], 8);
  EXPECT_EQ(as_user({"warpsmith", "report", "campaign", "--out", "page.html"}).status, 0);
  EXPECT_THAT(read_file(folder_.path() / "page.html"), HasSubstr("in 8 programs"));

  const Ran fuzzed = as_user({"warpsmith-libfuzzer", "-runs=4", "-seed=1", "--target=compile"});
  EXPECT_EQ(fuzzed.status, 0) << fuzzed.err;
  EXPECT_THAT(fuzzed.err, HasSubstr("Done 4 runs"));
}

TEST_F(Archive, GivesUsersFilesTheirRightResultsWithTheMachinesOwnCompiler) {
  if (!fs::exists("/usr/bin/g++")) GTEST_SKIP() << "g++ is not installed";
  add_nvcc();
  for (const UserFile& file : user_files()) {
    const Ran ran = as_user(file.command("warpsmith", cuda_));
    file.expect_right(ran);
    EXPECT_THAT(ran.err, Not(HasSubstr("does not build for the emulator"))) << file.name;
  }
}

}  // namespace
}  // namespace warpsmith::test
