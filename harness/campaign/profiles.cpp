#include "harness/campaign/profiles.hpp"

#include <fmt/format.h>

#include "generator/grammar/generate.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

ProfileMix::ProfileMix(const std::string& choice) {
  if (choice == kMixedProfile) {
    std::ranges::copy_if(named_profiles(), std::back_inserter(profiles_), &Profile::mixed);
    // The profiles in which many features meet find the most for their time. docs/performance.md has the figures.
    for (const auto& [name, turns] : {std::pair{"swarm", 6U}, {"dense", 5U}, {"integer", 3U}})
      profiles_.insert(profiles_.end(), turns - 1, *find_profile(name));
  } else if (const Profile* named = find_profile(choice)) {
    profiles_ = {*named};
  } else if (fs::exists(choice) || choice.ends_with(".toml")) {
    profiles_ = {parse_profile(read_file(choice, size_t{1} << 20), choice)};
    profiles_[0].name = fs::path(choice).filename();
  } else {
    throw UsageError(fmt::format("there is no profile {:?}; give a TOML file or one of {}, {}", choice, kMixedProfile,
                                 profile_names()));
  }
}

Program ProfileMix::generate(u64 seed, const Platform& platform, size_t profile) const {
  return warpsmith::generate(seed, profiles_[profile], platform);
}

bool ProfileMix::is_heavy_on_headers() const {
  return std::ranges::all_of(profiles_, [](const Profile& profile) {
    using enum Feature;
    return std::ranges::any_of(std::array{HalfHeader, CooperativeGroups, Libcudacxx, Cub},
                               [&](Feature f) { return profile.features.at(static_cast<size_t>(f)) > kUsualWeight; });
  });
}

std::vector<std::string> ProfileMix::names() const {
  std::vector<std::string> all;
  all.reserve(profiles_.size());
  for (const Profile& profile : profiles_) all.push_back(profile.name);
  return all;
}

std::vector<Case> ProfileMix::cases(u64 first, u64 count, const Platform& platform) const {
  std::vector<Case> valid;
  for (u64 i = 0; i < count; ++i) {
    if (auto made = try_case(generate(first + i, platform))) valid.push_back(std::move(*made));
  }
  return valid;
}

}  // namespace warpsmith
