// A place where compiled kernels run.
#pragma once

#include "harness/compile/configuration.hpp"
#include "harness/execute/unit.hpp"
#include "harness/oracle/outcome.hpp"
#include "harness/sandbox/process.hpp"

namespace warpsmith {

/// Which process a GPU's kernels run in.
enum class Lane : u8 {
  Campaign,
  Triage,  ///< Its small units do not wait behind the campaign's.
  Hazard,  ///< For the triage of faults and hangs, each of which takes its process along.
  Fresh,   ///< A new one that has run nothing else.
};

struct Execution {
  const Unit& unit;
  const std::string& code;  ///< A cubin, or for the emulator the PTX.
  const Configuration& configuration;
  Lane lane = Lane::Campaign;
  double watchdog_seconds = 1;
  /// After a fault or a hang, leave the remaining kernels untried.
  bool stop_at_fault = false;
};

class Target {
 public:
  Target() = default;
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  /// An outcome for each case of the unit. Throws MachineError if the target is gone for good.
  virtual std::vector<Outcome> execute(const Execution& execution) = 0;
};

/// Runs a unit's launches in a process that speaks execute/protocol.hpp, and goes on in a new one after a fault.
/// `process` gives the running process or starts one. `lost` is told that it has ended, and returns what the
/// failure means if the process died without a word.
std::vector<Outcome> run_launches(const Execution& execution, const std::function<Process&()>& process,
                                  const std::function<Outcome(const Exit&)>& lost);

}  // namespace warpsmith
