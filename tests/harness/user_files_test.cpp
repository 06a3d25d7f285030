// Files as users have them get their right results.
#include "tests/support/user_files.hpp"

namespace warpsmith::test {
namespace {

class UserFiles : public testing::TestWithParam<UserFile> {};

TEST_P(UserFiles, GetTheirRightResult) {
  GetParam().expect_right(run(GetParam().command(program_folder() / "warpsmith", real_toolkit())));
}

INSTANTIATE_TEST_SUITE_P(Each, UserFiles, testing::ValuesIn(user_files()));

TEST(UserFile, KeepsItsBarrierThroughARealReduction) {
  const TemporaryFolder folder;
  std::vector<std::string> argv = user_file("dequant_expected").command(program_folder() / "warpsmith", real_toolkit());
  argv.insert(argv.end(), {"--levels", "O3,debug", "--dir", folder.path()});
  const fs::path finding = run(argv).json()["findings"][0]["path"];
  const std::string source = read_file(finding / "kernel.cu");
  write_file(folder.path() / "racy.cu", replace_all(source, "__syncthreads();", ""));
  EXPECT_EQ(warpsmith({"interesting", finding, finding / "kernel.cu"}).status, 0);
  EXPECT_EQ(warpsmith({"interesting", finding, folder.path() / "racy.cu"}).status, 1);

  if (!find_program("cvise")) GTEST_SKIP() << "C-Vise is not installed";
  // However far it gets in the time, the result is sound and shows the bug.
  const Ran reduced = warpsmith({"reduce", finding, "--time", "20s"});
  ASSERT_EQ(reduced.status, 0) << reduced.err;
  EXPECT_EQ(read_file(finding / "original.cu"), source);
  EXPECT_EQ(warpsmith({"check", finding, "--levels", "O3,debug", "--json"}).json()["verdict"], "compiler-bug");
}

}  // namespace
}  // namespace warpsmith::test
