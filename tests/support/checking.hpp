// Runs `warpsmith check` on texts that a test writes, with the real NVRTC and the emulator.
#pragma once

#include "tests/support/helpers.hpp"

namespace warpsmith::test {

class Checking : public testing::Test {
 protected:
  /// `more` may choose another target, toolkit or levels.
  static Ran check(const fs::path& source, std::vector<std::string> more = {}) {
    const std::map<std::string, std::string> usual{
        {"--target", "ptx"}, {"--levels", "O3,debug"}, {"--toolkit", real_toolkit()}};
    for (const auto& [option, value] : usual) {
      if (std::ranges::count(more, option) == 0) more.insert(more.end(), {option, value});
    }
    more.insert(more.begin(), {"check", source, "--json"});
    return warpsmith(more);
  }

  fs::path file(const std::string& name, const std::string& text) {
    write_file(at(name), text);
    return at(name);
  }

  /// A file with the usual kernel around the body, which starts on line 2.
  fs::path kernel(const std::string& body) {
    return file("k.cu",
                "extern \"C\" __global__ void k(const unsigned* in, unsigned* out) { unsigned t = threadIdx.x;\n" +
                    body + "\n}\n");
  }

  /// The verdict, and its reason after a colon.
  static std::string ruling(const Ran& ran) {
    if (ran.out.empty()) return ran.err;
    const Json result = ran.json();
    return result["verdict"].get<std::string>() +
           (result["reason"].is_null() ? "" : ": " + result["reason"].get<std::string>());
  }

  static testing::Matcher<std::string> is(const std::string& verdict, const std::string& reason) {
    return testing::AllOf(testing::StartsWith(verdict + ": "), HasSubstr(reason));
  }

  [[nodiscard]] fs::path at(const std::string& name) const { return folder_.path() / name; }

  TemporaryFolder folder_;
};

}  // namespace warpsmith::test
