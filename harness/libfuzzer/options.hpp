// warpsmith's options on libFuzzer's command line.
#pragma once

#include "harness/lab/lab_options.hpp"
#include "harness/languages/profiles.hpp"

namespace warpsmith::libfuzzer {

struct Options {
  LabOptions lab{.levels = "O0,O3", .jobs = 1};
  std::string language{};
  std::string profile = kMixedProfile;
  std::vector<fs::path> known{};
  std::string artifact_prefix{};  ///< libFuzzer's.
};

/// libFuzzer leaves arguments that start with two dashes alone, and hands them on to its children. Throws UsageError.
Options parse_options(std::span<char* const> arguments);

std::string usage();

}  // namespace warpsmith::libfuzzer
