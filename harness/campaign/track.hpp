// What a campaign has of its own for each language.
#pragma once

#include "harness/campaign/level_turns.hpp"
#include "harness/campaign/schedule.hpp"
#include "harness/lab/offer.hpp"
#include "harness/languages/profiles.hpp"

namespace warpsmith {

/// Safe to use from many threads.
struct Track {
  Track(const Lab& usual, const ProfileMix& mix, bool guided)
      : lab(lab_for(usual, mix.language().source)),
        profiles(mix),
        profile_turns(mix.names()),
        level_turns(lab, guided) {}

  [[nodiscard]] const Language& language() const { return profiles.language(); }

  const Lab lab;
  const ProfileMix profiles;
  Schedule profile_turns;
  LevelTurns level_turns;
};

}  // namespace warpsmith
