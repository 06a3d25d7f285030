// Turns what a user gives as --profile into the profiles that seeds are generated with.
#pragma once

#include "harness/campaign/profile_file.hpp"
#include "harness/model/unit.hpp"

namespace warpsmith {

inline constexpr const char* kMixedProfile = "mixed";

class ProfileMix {
 public:
  /// A profile's name, "mixed" for all of them in turn, or the path of a TOML file. Throws UsageError.
  explicit ProfileMix(const std::string& choice = kMixedProfile);

  /// The seed's program. It still needs its guards.
  [[nodiscard]] Program generate(u64 seed, const Platform& platform) const {
    return generate(seed, platform, turn_of(seed));
  }
  [[nodiscard]] Program generate(u64 seed, const Platform& platform, size_t profile) const;
  /// Those of `count` seeds from `first` that are valid.
  [[nodiscard]] std::vector<Case> cases(u64 first, u64 count, const Platform& platform) const;

  /// Whether most programs include a library's headers.
  [[nodiscard]] bool is_heavy_on_headers() const;
  /// By index. A profile may stand more than once.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] const std::string& name(size_t profile) const { return profiles_[profile].name; }
  [[nodiscard]] size_t turn_of(u64 seed) const { return seed % profiles_.size(); }

 private:
  std::vector<Profile> profiles_;
};

}  // namespace warpsmith
