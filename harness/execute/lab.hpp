// Answers the one question that the campaign, triage and `check` all ask: what happens to these kernels under
// these configurations?
#pragma once

#include "harness/compile/compiler.hpp"
#include "harness/execute/target.hpp"
#include "harness/oracle/oracle.hpp"

namespace warpsmith {

class GpuTarget;
class PtxTarget;

inline constexpr std::array<std::string_view, 5> kTargets{"auto", "gpu", kPtxTarget, "host", "compile"};

/// The options that every command that compiles takes.
struct LabOptions {
  std::string target = "auto";
  std::string toolkit{};
  std::string arch{};
  std::string levels{};
  std::string host_compiler{};  ///< A host compiler to test in NVRTC's place, on the host target.
  unsigned jobs = 0;            ///< Zero: all cores.
  double watchdog_seconds = 1;
  double compile_seconds = 30;  ///< Of CPU time for one kernel. A usual one takes a tenth of a second.
};

/// Adds up the time that one kind of work has taken, in core-seconds.
using Meter = std::atomic<double>;

/// How one call differs from the campaign's way.
struct Trial {
  Lane lane = Lane::Campaign;
  const Toolkit* toolkit = nullptr;  ///< Null: the chosen one.
  unsigned arch = 0;                 ///< Zero: the chosen one.
  bool compile_only = false;
  bool ptx_only = false;  ///< Build for the virtual architecture, which stops before ptxas.
  bool emulate = false;   ///< Run the PTX in the emulator, whatever the target is.
  bool minimal = false;   ///< Use -minimal where it exists. Only generated sources allow it.
  /// Levels that differ only in ptxas's options take the PTX of the first that is built, which saves over half of
  /// their time. That is not how users compile, so a failure must be confirmed without it. And a kernel on
  /// which the compiler hangs is left out of the remaining levels.
  bool share_front_end = false;
  bool stop_at_fault = false;
  double watchdog_share = 1;  ///< Of the full limit. A hang under a shorter one must be confirmed.
  double compile_share = 1;
  Meter* meter = nullptr;
  Meter* run_meter = nullptr;  ///< If it is set, running kernels is charged to this one.
  /// Told of each unit that was built, before it runs. Called from the thread that built it.
  const std::function<void(const Unit&, const Configuration&, const Build&)>* on_built = nullptr;
};

/// Holds a core, and charges the time to the trial's meter.
class Work {
 public:
  Work(Cores& cores, const Trial& trial) : lease_(cores, trial.lane != Lane::Campaign), meter_(trial.meter) {}
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  ~Work() {
    if (meter_ != nullptr) *meter_ += clock_.seconds();
  }

 private:
  Cores::Lease lease_;
  Meter* meter_;
  Stopwatch clock_;
};

/// By case, then by configuration.
using Outcomes = std::vector<std::vector<Outcome>>;

class Lab {
 public:
  /// Chooses toolkit, target and architecture. Throws UsageError or MachineError if that cannot be done.
  Lab(Sandbox& sandbox, const LabOptions& options);
  Lab(const Lab&) = delete;
  Lab& operator=(const Lab&) = delete;
  ~Lab();

  /// Builds all cases as one unit for each configuration. A unit that does not build is split until the kernels
  /// at fault stand alone, and the others are still run. Safe to call from many threads.
  Outcomes run(std::span<const Case* const> cases, std::span<const Configuration> levels, const Trial& trial = {});
  std::vector<Outcome> run(const Case& one, std::span<const Configuration> levels, const Trial& trial = {});

  Build build(const Unit& unit, const Configuration& level, const Trial& trial);
  /// All options of a compile, with the architecture.
  [[nodiscard]] std::vector<std::string> options(std::span<const std::string> needed, const Configuration& level,
                                                 const Trial& trial = {}) const;

  /// Why a generated program cannot be built in this trial: it has an operation that is too new.
  [[nodiscard]] std::optional<std::string> lacks(const Case& subject, const Trial& trial = {}) const;

  /// The user's levels; or O0, O3 and one more that changes with `round`.
  [[nodiscard]] std::vector<Configuration> levels(u64 round) const;
  /// The user's levels, or else all that the toolkit has.
  [[nodiscard]] std::vector<Configuration> all_levels() const;

  Sandbox& sandbox() { return sandbox_; }
  Cores& cores() { return cores_; }
  [[nodiscard]] const Toolkit& toolkit() const { return toolkit_; }
  [[nodiscard]] const std::string& target_name() const { return target_name_; }
  [[nodiscard]] unsigned arch() const { return arch_; }
  /// Null on other targets.
  GpuTarget* gpu() { return gpu_; }
  /// Whether the target is the emulator.
  [[nodiscard]] bool emulates() const { return target_name_ == kPtxTarget; }
  /// Whether what runs was made by the compiler under test, so that each level is worth running.
  [[nodiscard]] bool runs_each_level() const {
    return gpu_ != nullptr || emulates() || !settings_.host_compiler.empty();
  }
  /// What the user should know of this choice: why there is no GPU, and what goes unchecked.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
  [[nodiscard]] double compiler_cpu_seconds() const { return compiler_cpu_seconds_; }
  [[nodiscard]] double emulator_cpu_seconds() const;

 private:
  struct Column;

  void choose_target();
  void choose_arch();
  std::vector<Outcome> execute(const Column& column, const std::vector<size_t>& part, const Unit& unit,
                               const Build& made);
  Build build_part(const Column& column, const std::vector<size_t>& part, const Unit& unit);
  bool run_part(const Column& column, const std::vector<size_t>& part);

  Sandbox& sandbox_;
  LabOptions settings_;
  std::vector<Configuration> chosen_levels_;
  Cores cores_;
  Toolkit toolkit_;
  std::string target_name_;
  std::unique_ptr<Target> target_;  ///< The GPU or the host, if one of them was chosen.
  std::unique_ptr<PtxTarget> emulator_;
  GpuTarget* gpu_ = nullptr;
  unsigned arch_ = 0;
  std::vector<std::string> notes_;
  Meter compiler_cpu_seconds_ = 0;
};

/// From "sm_90" or "90". Throws UsageError.
unsigned parse_arch(std::string_view text);

}  // namespace warpsmith
