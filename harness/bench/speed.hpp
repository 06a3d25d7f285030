// Measures how fast programs are tested, and what that takes of the machine.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/languages/profiles.hpp"

namespace warpsmith {

struct Speed {
  double kernels = 0;  ///< A second.
  double statements = 0;
  double compiler_share = 0;   ///< Of all CPU time: that of the compiler's processes.
  double busy_share = 0;       ///< Of the lab's cores.
  double waiting_threads = 0;  ///< For the GPU, on average.
  size_t peak_bytes = 0;       ///< Of warpsmith and all its children together.
};

struct SpeedOptions {
  double seconds = 10;
  unsigned batch = 1;
  /// The way of a simple fuzzer: a whole compile for each level.
  bool plain = false;
};

/// Runs the batches of an unguided campaign, with their features and records, and without triage. A batch on
/// which the compiler hangs is left out with its time: one such would decide a short measurement.
Speed measure_speed(const Lab& lab, const ProfileMix& profiles, const SpeedOptions& options);

/// The kernels a second that the compiler alone builds, in units of the same size and from source at each level.
/// Nothing is generated, run or stored meanwhile.
double measure_bare(const Lab& lab, const ProfileMix& profiles, const SpeedOptions& options);

/// The share of `tries` programs in which a changed operation shows in the output.
double measure_liveness(const Lab& lab, const ProfileMix& profiles, u64 tries);

}  // namespace warpsmith
