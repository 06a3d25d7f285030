// What warpsmith-libfuzzer does with an input, and how it makes the next.
#pragma once

#include "harness/bugs/bug_set.hpp"
#include "harness/corpus/observe.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/libfuzzer/options.hpp"
#include "harness/triage/blame.hpp"
#include "harness/triage/steer.hpp"

namespace warpsmith::libfuzzer {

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
  const Bug* known_as(const Lab& lab, const Case& subject, const Failure& failure);

  Sandbox sandbox_;
  Lab lab_;
  std::vector<ProfileMix> mixes_;
  std::string artifact_prefix_;
  BugSet bugs_;
  std::vector<KnownBug> avoided_;
  std::map<const Compiler*, OtherToolkits> others_;
  unsigned spoiled_in_a_row_ = 0;
};

}  // namespace warpsmith::libfuzzer
