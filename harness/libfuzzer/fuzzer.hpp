// What warpsmith-libfuzzer does with an input, and how it makes the next.
#pragma once

#include "harness/bugs/bug_set.hpp"
#include "harness/campaign/profiles.hpp"
#include "harness/corpus/observe.hpp"
#include "harness/triage/blame.hpp"
#include "harness/triage/steer.hpp"

namespace warpsmith::libfuzzer {

struct Options {
  LabOptions lab{.levels = "O0,O3", .jobs = 1};
  std::string profile = kMixedProfile;
  std::vector<fs::path> known{};
  std::string artifact_prefix{};  ///< libFuzzer's.
};

/// libFuzzer leaves arguments that start with two dashes alone, and hands them on to its children. Throws UsageError.
Options parse_options(std::span<char* const> arguments);

inline constexpr const char* kUsage =
    "warpsmith's options, beside libFuzzer's:\n"
    "  --target=NAME --compiler=NAME|PATH --toolkit=VERSION|PATH --ptxas=PATH --flag=FLAG --arch=sm_NN\n"
    "  --allow-mps       as for `warpsmith run`\n"
    "  --levels=LIST     the levels to build (default: O0,O3)\n"
    "  --profile=NAME    for fresh programs\n"
    "  --known=DIR       do not stop at the findings under this folder\n"
    "Example: warpsmith-libfuzzer --known=crashes -jobs=8 -max_total_time=600 found corpus\n";

class Fuzzer {
 public:
  explicit Fuzzer(const Options& options);

  struct Result {
    std::string unfit{};  ///< Why the input is no program to keep.
    std::string bug{};    ///< What it shows, confirmed alone and in new processes.
    OutputFeatures features{};
  };
  Result test(std::string_view input);

  /// The text of a valid program of at most `limit` bytes: a mutation, a splice if `other` is given, or a fresh one.
  /// Empty if none was found.
  std::string next(std::string_view input, std::string_view other, size_t limit, u64 seed);

 private:
  /// The known bug that a campaign would count the failure as, or null.
  const Bug* known_as(const Case& subject, const Failure& failure);

  Sandbox sandbox_;
  Lab lab_;
  ProfileMix profiles_;
  std::string artifact_prefix_;
  BugSet bugs_;
  std::vector<KnownBug> avoided_;
  std::optional<OtherToolkits> others_;
  unsigned spoiled_in_a_row_ = 0;
};

}  // namespace warpsmith::libfuzzer
