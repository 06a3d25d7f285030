#include "harness/languages/profiles.hpp"

#include "generator/cuda/language/cuda_language.hpp"
#include "harness/languages/profile_file.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

ProfileMix::ProfileMix(const std::string& choice, const Language& language) {
  for (const Grammar& grammar : language.grammars()) {
    const u32 turns = choice == kMixedProfile ? grammar.turns : static_cast<u32>(choice == grammar.name);
    grammars_.insert(grammars_.end(), turns, grammar);
  }
  if (!grammars_.empty()) return;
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
  std::string chosen = language.empty() && profile == kMixedProfile ? usual : language;
  if (profile != kMixedProfile && (chosen.empty() || chosen == kAllLanguages)) {
    chosen = kDefaultLanguage;
    for (const Language* one : languages()) {
      if (std::ranges::count(one->grammars(), profile, &Grammar::name) != 0) chosen = one->name;
    }
  }
  if (chosen != kAllLanguages) return {ProfileMix(profile, find_language(chosen))};
  std::vector<ProfileMix> all;
  for (const Language* one : languages()) all.emplace_back(profile, *one);
  return all;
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
