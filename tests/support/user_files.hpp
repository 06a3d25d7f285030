// The files of fixtures/user-files, each with its options and its right result where there is no GPU.
#pragma once

#include "tests/support/helpers.hpp"

namespace warpsmith::test {

struct UserFile {
  std::string name;
  std::string arguments;  ///< Between blanks, for a command that runs in the files' folder.
  std::string verdict;
  std::string says{};  ///< Part of its JSON, as one line.

  /// A file whose result does not hang on many levels gets few.
  [[nodiscard]] std::vector<std::string> command(const std::string& program, const std::string& toolkit) const;
  void expect_right(const Ran& ran) const;
  friend void PrintTo(const UserFile& file, std::ostream* out) { *out << file.name; }
};

const std::vector<UserFile>& user_files();
const UserFile& user_file(const std::string& name);

}  // namespace warpsmith::test
