// Files as users have them get their right results.
#include "tests/support/user_files.hpp"

namespace warpsmith::test {
namespace {

class UserFiles : public testing::TestWithParam<UserFile> {};

TEST_P(UserFiles, GetTheirRightResult) {
  std::vector<std::string> argv = GetParam().command(program_folder() / "warpsmith");
  argv.insert(argv.end(), {"--toolkit", real_toolkit()});
  GetParam().expect_right(run(argv));
}

INSTANTIATE_TEST_SUITE_P(Each, UserFiles, testing::ValuesIn(user_files()));

}  // namespace
}  // namespace warpsmith::test
