// Says which differences between two runs of a user's source are allowed. Only what the emulator has traced to the
// very output excuses one.
#pragma once

#include "harness/check/screening.hpp"

namespace warpsmith {

/// In rising order.
enum class Likeness : u8 {
  Same,
  Allowed,
  Doubtful,  ///< The source may allow it, and nothing shows that it does.
  Different,
};

class Tolerances {
 public:
  /// All must outlive it.
  Tolerances(const Lab& lab, const Case& subject, const Screening& screening);
  Tolerances(const Tolerances&) = delete;
  Tolerances& operator=(const Tolerances&) = delete;
  virtual ~Tolerances() = default;

  [[nodiscard]] virtual Likeness between(const RunOutput& one, const RunOutput& other) const = 0;
  /// The user's expectation may come from a build that fuses operations, and may cover only a part.
  [[nodiscard]] virtual Likeness to_expected(const ExpectedOutput& expected, const RunOutput& output) const = 0;
  /// What all right outputs have, as far as it is fixed. It tells the wrong ones from them.
  [[nodiscard]] virtual ExpectedOutput expectation(std::span<const RunOutput* const> right,
                                                   std::span<const RunOutput* const> wrong) const = 0;

  /// Why a difference can be doubtful.
  [[nodiscard]] std::string doubt() const;
  /// Whether the flags change what the output's floats mean. A build without those flags is then no witness.
  [[nodiscard]] bool flags_change_floats() const { return relaxed_ && (anywhere_ & kTaintInexact) != 0; }

 protected:
  /// As nudged_runs. They are made once, and only when a difference calls for them.
  [[nodiscard]] const std::vector<RunOutput>& nudged() const;
  /// Adds further runs, before a float that seems steady is taken for wrong. False if there are none to add.
  [[nodiscard]] bool nudge_further() const;
  /// Of any difference, where the emulator could not run the source. The host's checks may stand in for it.
  [[nodiscard]] Likeness untraced() const {
    return screening_.on_host && anywhere_ == 0 ? Likeness::Different : Likeness::Doubtful;
  }

  const Case& subject_;
  const Screening& screening_;
  bool relaxed_;          ///< The flags relax floating point.
  Taint everywhere_ = 0;  ///< What may reach any part of the output, as by a branch.

 private:
  const Lab& lab_;
  Taint anywhere_ = 0;
  mutable std::optional<std::vector<RunOutput>> nudged_;
  mutable bool nudged_further_ = false;
};

std::unique_ptr<Tolerances> tolerances_in_buffers(const Lab& lab, const Case& subject, const Screening& screening);
std::unique_ptr<Tolerances> tolerances_in_text(const Lab& lab, const Case& subject, const Screening& screening);

/// Whether two floats are as close as long sums of inexact results leave them. `share` is of the larger.
bool are_close(double one, double other, double share);
inline constexpr double kSingleShare = 1e-3;

}  // namespace warpsmith
