// What a user chooses of a lab, and the setup that comes of it.
#pragma once

#include "generator/core/text.hpp"
#include "harness/compilers/compiler.hpp"
#include "harness/targets/choice.hpp"

namespace warpsmith {

/// The options that every command that compiles takes.
struct LabOptions {
  std::string target = kAutoTarget;
  std::string compiler{};  ///< A name or a path. Empty: NVRTC.
  std::string toolkit{};
  std::string ptxas{};
  std::vector<std::string> flags{};
  std::string arch{};
  std::string levels{};
  std::string host_compiler{};  ///< A host compiler to test in the CUDA compiler's place, on the host target.
  unsigned jobs = 0;            ///< Zero: all cores.
  double watchdog_seconds = 1;
  double compile_seconds = 30;  ///< Of CPU time for one kernel. A usual one takes a tenth of a second.
  bool allow_mps = false;
  const SourceFormat* source = nullptr;  ///< If it is set, the compiler must take that.
  bool for_source = false;               ///< The source is a user's, so no programs are generated.
  Announce progress{};                   ///< Told now and then how far the work on a whole program is. It may be empty.
};

struct ChosenSetup {
  Toolkit toolkit;
  Arch arch;
  std::shared_ptr<Target> target;
  Levels levels;  ///< Empty unless the user has named some.
  /// What the user should know of this choice: why there is no GPU, and what goes unchecked.
  std::vector<std::string> notes;
  std::vector<std::string> flags{};
  std::optional<Ptxas> ptxas{};
  std::string why_no_gpu{};  ///< As in TargetChoice.
  bool allow_mps = false;
  bool arch_given = false;
};

/// Throws UsageError or MachineError if what was asked cannot be had.
ChosenSetup choose_setup(Sandbox& sandbox, const LabOptions& options);

/// What is left out of generated programs under these flags, for the user. Empty if nothing is.
std::string floats_note(std::span<const std::string> flags);

/// The one language that the options speak of, or else empty.
std::string language_implied(const LabOptions& options);

/// Makes the options those of a command that generates only such sources. Throws UsageError.
void restrict_to(const SourceFormat& format, LabOptions& options);

/// Fills in what the user left open with the compiler, flags, architecture and target that the sample came from.
LabOptions options_for(const Sample& sample, LabOptions given);

}  // namespace warpsmith
