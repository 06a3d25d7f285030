// Checks a kernel under launches that warpsmith makes up. A fault under such a launch is never the source's.
#pragma once

#include "harness/check/binding.hpp"
#include "harness/check/check.hpp"
#include "harness/check/level_builds.hpp"

namespace warpsmith {

/// A user's file with the PTX that its launches are made for. Safe to use from many threads.
class LaunchMaker {
 public:
  /// The grid, the block and the shared memory are kept where the user has `given` them.
  LaunchMaker(const Lab& lab, Case source, const fs::path& file, const LaunchOptions& given);

  /// The emulator has found each of its launches sound, in the optimized PTX and in the unoptimized.
  class Kernel {
   public:
    [[nodiscard]] bool has_launch() const;
    /// Stops at the first launch that fails.
    [[nodiscard]] CheckResult check(const LevelBuilds& builds) const;

   private:
    friend LaunchMaker;
    struct Launches;
    std::shared_ptr<const Launches> launches_;
  };

  [[nodiscard]] Kernel make(const OpenKernel& kernel) const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace warpsmith
