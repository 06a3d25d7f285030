// The host target: the same source, built by a host compiler and run with its threads as fibers.
#pragma once

#include "harness/targets/target.hpp"

namespace warpsmith {

inline constexpr const char* kAsanOptions =
    "ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0:symbolize=0:verify_asan_link_order=0:"
    "alloc_dealloc_mismatch=0";

/// What ASan or UBSan has said on a program's standard error: a failure, or that it could not do its work.
std::optional<Outcome> sanitizer_outcome(const std::string& errors);

/// Throws MachineError if there is none.
fs::path usual_host_compiler();

class HostTarget : public Target {
 public:
  enum class Mode : u8 {
    Sanitizers,  ///< AddressSanitizer and UndefinedBehaviorSanitizer, unoptimized.
    Races,       ///< Every access goes to the runtime's race detector.
    UnderTest,   ///< No checks, and the level's level: the compiler is the one being tested.
  };

  /// An empty `compiler` takes $WARPSMITH_HOST_CXX, the build environment's, or else c++ from the PATH. Throws
  /// MachineError if there is none.
  HostTarget(Sandbox& sandbox, Mode mode, const std::string& compiler = "");

  std::vector<Outcome> execute(const Execution& execution) override;
  [[nodiscard]] bool runs_each_level() const override { return mode_ == Mode::UnderTest; }

 private:
  /// Whether the compiler can give unset locals a value, as GCC 12 and Clang 16 can.
  bool fills_locals();

  std::once_flag probed_;
  bool fills_locals_ = false;
  Sandbox& sandbox_;
  Mode mode_;
  fs::path compiler_;
  fs::path runtime_;
};

}  // namespace warpsmith
