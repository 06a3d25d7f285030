// Turns a plan for a launch into its bytes, and tries it in the emulator.
#pragma once

#include "generator/ptx/launches/data.hpp"
#include "generator/ptx/machine/machine.hpp"

namespace warpsmith::ptx {

/// All that the search chooses. Buffers and shared memory get the size that the kernel turns out to need.
struct Plan {
  struct Choice {
    bool pointer = false;
    double value = 0;
    Filling filling = Filling::Small;

    auto operator<=>(const Choice&) const = default;
  };

  std::array<u32, 3> grid{1, 1, 1};
  std::array<u32, 3> block{1, 1, 1};
  std::vector<Choice> choices{};  ///< One for each field.

  auto operator<=>(const Plan&) const = default;
};

struct Tried {
  enum class End : u8 { Unsupported, Fault, BadAddress, TooLong, NoOutput, Sound };

  Plan plan;
  End end = End::Fault;
  std::string obstacle{};  ///< Unless it is sound.
  MadeLaunch made{};       ///< Its coverage counts however it ends.
  size_t changed_bytes = 0;

  [[nodiscard]] bool sound() const { return end == End::Sound; }
};

class Trials {
 public:
  /// All must outlive it.
  Trials(Image& image, const KernelFacts& facts, const LaunchHints& hints);

  Tried run(const Plan& plan, u64 most_steps);

  /// The steps of all runs, with some for each byte that they had to set up.
  [[nodiscard]] u64 spent() const { return spent_; }

 private:
  /// `places` gets the argument of each field.
  warpsmith::Launch launch_of(const Plan& plan, std::vector<size_t>& places) const;
  /// False if the launch needs more memory, and has been given it.
  bool run_once(Tried& tried, u64 most_steps);
  bool grow(const Observations::Overrun& overrun, const Plan& plan, std::span<const size_t> places);
  [[nodiscard]] InstructionCoverage coverage_of(const Observations& seen) const;
  bool reads_unset(Launch launch, const Output& usual);

  Image& image_;
  const KernelFacts& facts_;
  const LaunchHints& hints_;
  std::vector<size_t> capacities_;  ///< By field, for the current plan.
  u32 shared_bytes_;
  u64 spent_ = 0;
};

}  // namespace warpsmith::ptx
