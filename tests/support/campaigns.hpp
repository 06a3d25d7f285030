// Campaigns on the fake NVRTC, which here crashes on every kernel that holds __brev.
#pragma once

#include "tests/support/helpers.hpp"

namespace warpsmith::test {

class FakeCampaign : public testing::Test {
 protected:
  /// `more` may choose another seed or profile.
  std::vector<std::string> command(std::vector<std::string> more, const std::string& name = "c") {
    for (const auto& [option, usual] : {std::pair{"--profile", "integer"}, {"--seed", "1"}}) {
      if (std::ranges::count(more, option) == 0) more.insert(more.end(), {option, usual});
    }
    more.insert(more.begin(), {"run", "--dir", at(name), "--target", "compile", "--toolkit", fake("libnvrtc.so"),
                               "--levels", "O0,O3", "--json"});
    return warpsmith_command(more);
  }

  /// A corpus of one small program that crashes it. That is far quicker than to find and reduce one.
  fs::path crashing_corpus() {
    if (!fs::exists(at("crashing")))
      write_folder(at("crashing"),
                   {{"p.wsp", to_text(program_with("(body (set (at g1 thread) (brev (at g0 thread))))"))}});
    return at("crashing");
  }

  [[nodiscard]] fs::path at(const std::string& name) const { return folder_.path() / name; }

  TemporaryFolder folder_;
  ScopedVariable plan_{"FAKE_NVRTC_PLAN", "FAKE_ASSERT=__brev("};
  ScopedVariable toolkits_{"WARPSMITH_TOOLKITS", fake("")};
};

/// The same, where the fake's PTX has an instruction for each function that a kernel calls, and so has features.
class LearningCampaign : public FakeCampaign {
  ScopedVariable features_{"FAKE_NVRTC_FEATURES", "1"};
};

/// Each file under a folder, with its contents.
inline FileSet files_under(const fs::path& folder) {
  FileSet files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(folder)] = read_file(entry.path());
  }
  return files;
}

}  // namespace warpsmith::test
