// Says which differences between two runs of a user's source are allowed.
#pragma once

#include "harness/triage/screening.hpp"

namespace warpsmith {

/// In rising order.
enum class Likeness : u8 {
  Same,
  Allowed,
  Doubtful,  ///< The source may allow it, as by the order of its atomics.
  Different,
};

class Leeway {
 public:
  /// All must outlive it.
  Leeway(const Lab& lab, const Case& subject, const Screening& screening);
  Leeway(const Leeway&) = delete;
  Leeway& operator=(const Leeway&) = delete;
  virtual ~Leeway() = default;

  [[nodiscard]] virtual Likeness between(const RunOutput& one, const RunOutput& other) const = 0;
  /// The user's expectation may come from a build that fuses operations, and may cover only a part.
  [[nodiscard]] virtual Likeness to_expected(const ExpectedOutput& expected, const RunOutput& output) const = 0;
  /// What all right outputs have, as far as it is fixed. It tells the wrong ones from them.
  [[nodiscard]] virtual ExpectedOutput expectation(std::span<const RunOutput* const> right,
                                                   std::span<const RunOutput* const> wrong) const = 0;

  /// Why a difference can be doubtful.
  [[nodiscard]] std::string doubt() const;

 protected:
  /// As nudged_runs. They are made once, and only when a difference calls for them.
  [[nodiscard]] const std::vector<RunOutput>& nudged() const;

  const Case& subject_;
  const Screening& screening_;
  Marks everywhere_ = 0;  ///< What any part of the output may have.

 private:
  const Lab& lab_;
  mutable std::optional<std::vector<RunOutput>> nudged_;
};

std::unique_ptr<Leeway> leeway_in_buffers(const Lab& lab, const Case& subject, const Screening& screening);
std::unique_ptr<Leeway> leeway_in_text(const Lab& lab, const Case& subject, const Screening& screening);

/// Whether two floats are as close as long sums of inexact results leave them. `share` is of the larger.
bool are_close(double one, double other, double share);
inline constexpr double kSingleShare = 1e-3;
inline constexpr double kDoubleShare = 1e-6;

}  // namespace warpsmith
