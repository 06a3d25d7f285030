// A place where compiled kernels run.
#pragma once

#include "harness/model/level.hpp"
#include "harness/model/outcome.hpp"
#include "harness/model/setup.hpp"
#include "harness/model/unit.hpp"
#include "harness/sandbox/process.hpp"
#include "harness/sandbox/run_protocol.hpp"

namespace warpsmith {

/// Which process a GPU's kernels run in.
enum class Queue : u8 {
  Campaign,
  Triage,  ///< Its small units do not wait behind the campaign's.
  Hazard,  ///< For the triage of faults and hangs, each of which takes its process along.
  Fresh,   ///< A new one that has run nothing else.
};

struct Execution {
  const Unit& unit;
  const Compiled& code;
  const Level& level;
  Queue queue = Queue::Campaign;
  double watchdog_seconds = 1;
  /// After a fault or a hang, leave the remaining kernels untried.
  bool stop_at_fault = false;
  bool hide_gpu = false;                  ///< From a whole program.
  bool shares_gpu = false;                ///< A whole program is small enough to run beside others.
  SanitizerOptions sanitizer{};           ///< For the emulator.
  std::vector<std::string> host_flags{};  ///< For the host: the user's macros and standard, and the folders of headers.
};

class Target {
 public:
  explicit Target(const TargetKind& kind) : kind_(kind) {}
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  /// An outcome for each case of the unit. Throws MachineError if the target is gone for good.
  virtual std::vector<Outcome> execute(const Execution& execution) = 0;

  [[nodiscard]] std::string name() const { return std::string(kind_.name); }
  [[nodiscard]] const Abilities& abilities() const { return kind_.abilities; }
  /// Whether each level gives it other code to run.
  [[nodiscard]] virtual bool runs_each_level() const { return abilities().sees_front_end; }
  /// The GPUs that it runs on. With none, it computes on the caller's core.
  [[nodiscard]] virtual std::vector<Device> devices() const { return {}; }
  /// What the user should know, and has not been told by an earlier call.
  virtual std::vector<std::string> take_notes() { return {}; }
  /// Runs the unit under one of compute-sanitizer's tools, and returns its report; empty if it is clean.
  /// Throws MachineError if the tool cannot run.
  virtual std::string sanitize(const Execution& execution, const fs::path& sanitizer, const std::string& check);

 private:
  TargetKind kind_;
};

/// Of a reply that is not Done.
Outcome outcome_of(const RunReply& reply);

/// Runs a unit's launches in a process that speaks sandbox/run_protocol.hpp, and goes on in a new one after a fault.
/// `image` is what it loads. `process` gives the running process or starts one. `lost` is told that it has ended, and
/// returns what the failure means if the process died without a word.
std::vector<Outcome> run_launches(const Execution& execution, const std::string& image,
                                  const std::function<Process&()>& process,
                                  const std::function<Outcome(const Exit&)>& lost);

}  // namespace warpsmith
