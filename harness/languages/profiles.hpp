// Turns what a user gives as --language and --profile into the grammars that seeds are generated with.
#pragma once

#include "harness/languages/languages.hpp"

namespace warpsmith {

inline constexpr const char* kMixedProfile = "mixed";

class ProfileMix {
 public:
  /// `choice` is profiles' names with commas between them, "mixed" for all, or a TOML file. Throws UsageError.
  explicit ProfileMix(const std::string& choice = kMixedProfile,
                      const Language& language = find_language(kDefaultLanguage));

  [[nodiscard]] const Language& language() const { return *grammars_[0].language; }
  /// A grammar may stand more than once.
  [[nodiscard]] std::span<const Grammar> grammars() const { return grammars_; }
  [[nodiscard]] const Grammar& turn_of(u64 seed) const { return grammars_[seed % grammars_.size()]; }
  /// Null if the seed's program is not well defined.
  [[nodiscard]] ProgramPtr generate(u64 seed, const Platform& platform) const {
    return turn_of(seed).generate(seed, platform, {});
  }
  /// Those of `count` seeds from `first` that are valid.
  [[nodiscard]] std::vector<Case> cases(u64 first, u64 count, const Platform& platform) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::vector<Grammar> grammars_;
};

inline constexpr const char* kAllLanguages = "all";

/// One for each language that is chosen and has the profile. With no `language`, the profile's own is chosen, or else
/// `usual`. Throws UsageError.
std::vector<ProfileMix> choose_mixes(const std::string& language, const std::string& profile,
                                     const std::string& usual = kDefaultLanguage);

/// The one of them whose turn it is.
const ProfileMix& mix_for(std::span<const ProfileMix> mixes, u64 seed);

/// With commas between them.
std::string profile_names(const Language& language);

}  // namespace warpsmith
