// Compiles one source in a process of its own, and says whose fault a failure is.
#pragma once

#include "harness/compile/toolkit.hpp"
#include "harness/oracle/outcome.hpp"

namespace warpsmith {

struct CompileJob {
  std::string_view source;
  /// NVRTC's options, with the architecture. nvcc gets those that it shares.
  std::vector<std::string> options;
  unsigned cpu_seconds = 60;
};

struct Build {
  Outcome outcome;  ///< Built, Failed or Inconclusive.
  std::string cubin{};
  std::string ptx{};  ///< Only NVRTC gives it.
  double cpu_seconds = 0;

  [[nodiscard]] bool ok() const { return outcome.state == Outcome::State::Built; }
};

Build compile(Sandbox& sandbox, const Toolkit& toolkit, const CompileJob& job);

/// A source of which NVRTC makes this PTX again, at next to no cost, so that only its ptxas has work to do.
/// Nothing for text that is no PTX. NVRTC takes no PTX as such, and a separate ptxas may be absent or of another
/// version.
std::optional<std::string> source_for_ptx(std::string_view ptx);

/// The line of a log that says why a compile was refused; empty if none does.
std::string error_line(std::string_view log);

/// The options as nvcc spells them, without those that only NVRTC has.
std::vector<std::string> nvcc_options(std::span<const std::string> options);

/// A compiler's message without what differs between two programs that hit one bug: places, names and numbers.
std::string normalize_message(std::string_view line);

}  // namespace warpsmith
