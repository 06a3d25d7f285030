// Recognizes a repeat of a known bug without reducing it: measures what the rules of grouping ask, and no more.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/model/bug.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {

/// What is needed of a bug to recognize it and to steer around it.
struct KnownBug {
  std::vector<Evidence> evidence;  ///< As evidence_of_report.
  u64 count = 0;
  bool settled = false;  ///< The user needs no more samples of it.
  u64 earlier = 0;       ///< How often the campaign that has stored it met it.

  [[nodiscard]] const Failure& failure() const { return evidence.at(0).failure; }
};

KnownBug known_bug(const Bug& bug);

/// As place_in. Empty unless the failure is a hang of the compiler, and shows.
std::string where_it_hangs(const Lab& lab, const Case& subject, const Failure& failure, Meter* meter);

/// The bug of which a failure is proven to be a repeat. In doubt it is none, and reducing it settles the matter.
/// A flaky failure needs several `tries` for each question, so only bugs that the campaign has met are tried then.
std::optional<size_t> recognize(const Lab& lab, const Case& subject, const Failure& failure,
                                std::span<const KnownBug> bugs, const OtherToolkits& others, Meter* meter,
                                unsigned tries = 1);

}  // namespace warpsmith
