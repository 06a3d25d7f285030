// Makes a random program.
#pragma once

#include "generator/cuda/grammar/profile.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// The same arguments give the same program on every machine. It is valid by construction but for its guards:
/// pass it to guard_and_run.
Program generate(u64 seed, const Profile& profile, const Platform& platform);

}  // namespace warpsmith
