// How one call of Lab::run builds and runs its kernels.
#pragma once

#include "harness/compilers/compiler.hpp"
#include "harness/lab/meter.hpp"

namespace warpsmith {

struct BuildOptions {
  Product product = Product::Cubin;
  bool minimal = false;  ///< Only generated sources allow it.
  /// Levels with the same front end take the PTX of the first that is built, which saves over half of their time.
  /// That is not how users compile, so a failure must be confirmed without it. And a kernel on which the compiler
  /// hangs is left out of the remaining levels.
  bool share_front_end = false;
  double time_share = 1;      ///< Of the full limit. A hang under a shorter one must be confirmed.
  bool for_emulator = false;  ///< A whole program gets the emulated runtime.
  /// A whole program is built in full once, and each level then only replaces its device code. Levels with the same
  /// machine code share one run. That is not how users compile either.
  bool share_host_pass = false;
};

struct RunOptions {
  bool enabled = true;
  bool stop_at_fault = false;  ///< After a fault or a hang, the remaining kernels of the unit go untried.
  double time_share = 1;       ///< Of the watchdog.
  Meter* meter = nullptr;      ///< Null: the trial's.
  SanitizerOptions sanitizer{};
  bool hide_gpu = false;    ///< From a whole program.
  bool shares_gpu = false;  ///< A whole program is small enough to run beside others.
};

struct Trial {
  Queue queue = Queue::Campaign;
  BuildOptions build{};
  RunOptions run{};
  Meter* meter = nullptr;
};

/// A campaign's batches. A usual kernel compiles in a fiftieth of this limit.
inline constexpr Trial kCampaignTrial{.build = {.minimal = true, .share_front_end = true, .time_share = 0.1}};

}  // namespace warpsmith
