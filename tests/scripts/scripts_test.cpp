#include "tests/support/helpers.hpp"

namespace warpsmith::test {
namespace {

fs::path script(const char* name) { return fs::path(WARPSMITH_SOURCE_DIR) / "scripts" / name; }

/// A machine with no conda of any kind, and a local file in place of micromamba's release page.
class Bootstrap : public testing::Test {
 protected:
  Bootstrap() {
    make_folder(folder_.path() / "bin");
    for (const char* tool :
         {"dirname", "uname", "sha256sum", "cut", "mkdir", "flock", "rm", "mv", "chmod", "touch", "curl"}) {
      fs::create_symlink(find_program(tool).value_or(build_prefix() / "bin" / tool), folder_.path() / "bin" / tool);
    }
    write_file(release_, "#!/bin/sh\nmkdir -p \"$5\" && echo \"$@\" >>\"$WARPSMITH_CACHE/calls\"\n");
  }

  Ran set_up(const std::string& checksum) {
    return run({"env", "PATH=" + (folder_.path() / "bin").string(), "WARPSMITH_CACHE=" + cache_.string(),
                "WARPSMITH_MICROMAMBA_URL=file://" + release_.string(), "WARPSMITH_MICROMAMBA_SHA256=" + checksum,
                *find_program("bash"), "-c", "set -euo pipefail; source \"$1\"", "bash", script("environment.sh")});
  }

  TemporaryFolder folder_;
  fs::path release_ = folder_.path() / "micromamba-linux-64";
  fs::path cache_ = folder_.path() / "a cache";
};

TEST_F(Bootstrap, FetchesMicromambaAndMakesTheEnvironmentOnce) {
  const std::string checksum = run({"sha256sum", release_}).out.substr(0, 64);
  for (int time = 0; time < 2; ++time) {
    const Ran ran = set_up(checksum);
    EXPECT_EQ(ran.status, 0) << ran.err;
  }
  EXPECT_THAT(split(read_file(cache_ / "calls"), '\n'), ElementsAre(HasSubstr("environment.yml")));
}

TEST_F(Bootstrap, NeverRunsADownloadWithTheWrongChecksum) {
  const Ran ran = set_up(std::string(64, '0'));
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("wrong checksum"));
  EXPECT_FALSE(fs::exists(cache_ / "calls"));
  EXPECT_TRUE(fs::is_empty(cache_ / "bin"));
}

TEST(Bundle, RunsAfterAMoveWithNoLibraryOfTheBuildEnvironment) {
  const TemporaryFolder folder;
  const Ran made = run({script("bundle"), folder.path() / "here"});
  ASSERT_EQ(made.status, 0) << made.err;
  const fs::path moved = folder.path() / "over there";
  fs::rename(folder.path() / "here", moved);
  for (const char* file : {"warpsmith", "warpsmith-child", "libwarpsmith-host.so"}) {
    EXPECT_THAT(run({"ldd", moved / file}).out,
                testing::AllOf(Not(HasSubstr(build_prefix())), Not(HasSubstr("not found"))));
  }
  const Ran ran = run(
      {moved / "warpsmith", "run", "--count", "4", "--target", "host", "--dir", folder.path() / "campaign", "--json"});
  EXPECT_EQ(ran.json()["programs"], 4) << ran.err;
  EXPECT_EQ(run({script("bundle"), folder.path()}).status, 2);
}

}  // namespace
}  // namespace warpsmith::test
