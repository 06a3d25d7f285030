// Answers the one question that the campaign, triage and `check` all ask: what happens to these kernels at these
// levels?
#pragma once

#include "generator/core/platform.hpp"
#include "harness/lab/lab_options.hpp"
#include "harness/lab/trial.hpp"

namespace warpsmith {

/// By case, then by level.
using Outcomes = std::vector<std::vector<Outcome>>;

/// Told of each unit that was built, before it runs. Called from the thread that built it.
using BuildObserver = std::function<void(const Unit&, const Level&, const Build&)>;

/// A toolkit, an architecture and a target. Copies share the cores and the GPU. Safe to use from many threads.
class Lab {
 public:
  /// Throws as choose_setup does.
  Lab(Sandbox& sandbox, const LabOptions& options);

  [[nodiscard]] Lab with_toolkit(Toolkit toolkit) const;
  [[nodiscard]] Lab with_arch(Arch arch) const;
  /// The same lab with the emulator as its target.
  [[nodiscard]] Lab emulated() const;
  /// The same for an architecture that the GPU cannot run. With none, this lab.
  [[nodiscard]] Lab elsewhere(std::optional<Arch> other) const;
  /// The lab for another kind of source. That for PTX has the same toolkit's back end as its compiler, and without a
  /// GPU it only compiles: to emulate PTX that no compiler has changed tests nothing. There is no way back from it.
  [[nodiscard]] Lab for_source(const SourceFormat& format) const;
  [[nodiscard]] bool takes(const SourceFormat& format) const { return compiler().info().source == &format; }
  [[nodiscard]] Lab with_flags(std::vector<std::string> flags) const;
  [[nodiscard]] Lab with_own_ptxas() const;

  /// The lab with another compiler, of this version of CUDA or else the newest that works, and with the flags that both
  /// take. Nothing if it is not installed, or cannot build here.
  [[nodiscard]] std::optional<Lab> with_compiler(const Compiler& other) const;

  /// Builds all cases as one unit for each level. A unit that does not build is split until the kernels at fault
  /// stand alone, and the others are still run.
  Outcomes run(std::span<const Case* const> cases, std::span<const Level> levels, const Trial& trial = {},
               const BuildObserver& observer = {}) const;
  [[nodiscard]] std::vector<Outcome> run(const Case& one, std::span<const Level> levels, const Trial& trial = {}) const;
  [[nodiscard]] Outcome run(const Case& one, const Level& level, const Trial& trial = {}) const;

  [[nodiscard]] BuildRequest request(const Unit& unit, const Level& level, const BuildOptions& options) const;
  /// With `ptx`, only the back end runs, on that.
  [[nodiscard]] Build build(const Unit& unit, const Level& level, const Trial& trial = {},
                            const std::string& ptx = "") const;
  [[nodiscard]] std::vector<Outcome> execute(const Unit& unit, const Level& level, const Compiled& code,
                                             const Trial& trial) const;

  /// All options with which the case is built.
  [[nodiscard]] std::vector<std::string> options(const Case& subject, const Level& level) const;
  /// What a host compiler needs in order to read a user's source as this compiler does.
  [[nodiscard]] std::vector<std::string> host_flags(const Case& subject) const;

  /// Why an empty kernel cannot be built at the level. It is tried once.
  [[nodiscard]] std::optional<std::string> refuses_empty_kernel(const Level& level) const;

  [[nodiscard]] Sandbox& sandbox() const;
  [[nodiscard]] Cores& cores() const;
  [[nodiscard]] const Compiler& compiler() const { return *chosen_.toolkit.compiler; }
  [[nodiscard]] const Toolkit& toolkit() const { return chosen_.toolkit; }
  [[nodiscard]] Arch arch() const { return chosen_.arch; }
  [[nodiscard]] Target& target() const { return *chosen_.target; }
  [[nodiscard]] const Abilities& can() const { return target().abilities(); }
  [[nodiscard]] const std::vector<std::string>& flags() const { return chosen_.flags; }
  [[nodiscard]] Platform platform() const;
  [[nodiscard]] bool has_chosen_arch() const { return chosen_.arch_given; }
  /// Empty unless the user has named some.
  [[nodiscard]] const Levels& chosen_levels() const { return chosen_.levels; }
  [[nodiscard]] const std::optional<Ptxas>& other_ptxas() const { return chosen_.ptxas; }
  /// As a sample records it.
  [[nodiscard]] Setup setup() const;
  [[nodiscard]] const std::vector<std::string>& notes() const { return chosen_.notes; }
  /// Why a pass here does not say what the user has asked: `--target auto` has found no GPU. Otherwise empty.
  [[nodiscard]] std::string untested() const;
  /// For work that makes kernels fault on purpose. Throws MachineError under MPS, unless the user allows it.
  void refuse_mps() const;

  /// The CPU time after which a compile of one kernel hangs.
  [[nodiscard]] double compile_limit() const;
  [[nodiscard]] double compiler_cpu_seconds() const;
  /// Of the labs that emulated() has made.
  [[nodiscard]] double emulator_cpu_seconds() const;

 private:
  struct Shared;

  [[nodiscard]] Build build_on_shared_host_pass(const Unit& unit, const Level& level, const Trial& trial) const;

  ChosenSetup chosen_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace warpsmith
