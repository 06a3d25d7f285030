#include "harness/languages/profiles.hpp"

#include "generator/core/text.hpp"
#include "generator/cuda/language/cuda_language.hpp"
#include "harness/languages/profile_file.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

ProfileMix::ProfileMix(const std::string& choice, const Language& language) {
  const std::vector<std::string> names = split(choice, ',');
  for (const Grammar& grammar : language.grammars()) {
    const size_t turns = choice == kMixedProfile ? grammar.turns : std::ranges::count(names, grammar.name);
    grammars_.insert(grammars_.end(), turns, grammar);
  }
  if (!grammars_.empty() && (choice == kMixedProfile || grammars_.size() == names.size())) return;
  if (language.name != kDefaultLanguage || (!fs::exists(choice) && !choice.ends_with(".toml"))) {
    throw UsageError(fmt::format("there is no profile {:?}; give {}one of {}, {}", choice,
                                 language.name == kDefaultLanguage ? "a TOML file or " : "", kMixedProfile,
                                 profile_names(language)));
  }
  grammars_ = {grammar_of(parse_profile(read_file(choice, size_t{1} << 20), choice))};
  grammars_[0].name = fs::path(choice).filename();
}

std::vector<std::string> ProfileMix::names() const {
  std::vector<std::string> all;
  std::ranges::transform(grammars_, std::back_inserter(all), &Grammar::name);
  return all;
}

std::vector<Case> ProfileMix::cases(u64 first, u64 count, const Platform& platform) const {
  std::vector<Case> valid;
  for (u64 i = 0; i < count; ++i) {
    if (ProgramPtr made = generate(first + i, platform)) valid.push_back(make_case(std::move(made)));
  }
  return valid;
}

std::vector<ProfileMix> choose_mixes(const std::string& language, const std::string& profile,
                                     const std::string& usual) {
  const std::string chosen = language.empty() && profile == kMixedProfile ? usual : language;
  if (!chosen.empty() && chosen != kAllLanguages) return {ProfileMix(profile, find_language(chosen))};
  const std::vector<std::string> names = split(profile, ',');
  std::vector<ProfileMix> all;
  size_t found = 0;
  for (const Language* one : languages()) {
    std::vector<std::string> own;
    std::ranges::copy_if(names, std::back_inserter(own), [&](const std::string& name) {
      return profile == kMixedProfile || std::ranges::count(one->grammars(), name, &Grammar::name) != 0;
    });
    found += own.size();
    if (!own.empty()) all.emplace_back(fmt::to_string(fmt::join(own, ",")), *one);
  }
  // It is a file, or has a name that no language knows.
  return all.empty() || found < names.size() ? std::vector{ProfileMix(profile)} : all;
}

const ProfileMix& mix_for(std::span<const ProfileMix> mixes, u64 seed) {
  return mixes[Random(seed).below(mixes.size())];
}

std::string profile_names(const Language& language) {
  std::string names;
  for (const Grammar& grammar : language.grammars()) names += (names.empty() ? "" : ", ") + grammar.name;
  return names;
}

}  // namespace warpsmith
