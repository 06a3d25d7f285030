// Recognizes a repeat of a known bug without reducing it.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/model/bug.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {

/// What is needed of a bug to recognize it and to steer around it.
struct KnownBug {
  Failure failure;
  Signature signature;
  u64 count = 0;
  std::vector<Explanation> explanations{};
  std::vector<Row> levels{};
  std::vector<Row> toolkits{};
  bool in_optimizer = false;
  bool settled = false;  ///< The user needs no more samples of it.
  u64 source_hash = 0;
};

KnownBug known_bug(const Bug& bug);

/// As place_in. Empty unless the failure is a hang of the compiler, and shows.
std::string where_it_hangs(const Lab& lab, const Case& subject, const Failure& failure, Meter* meter);

/// The bug of which a failure is a repeat. A compiler's hang is known by its place, and a crash needs the bug's
/// message. An optimizer's wrong result may be known by its explanation. All else must also go when the bug's trigger
/// is hidden. Almost any edit can hide a wrong result, so that must also show where the bug does, and have no other
/// explanation. In doubt it is none, and reducing it settles the matter.
std::optional<size_t> recognize(const Lab& lab, const Case& subject, const Failure& failure,
                                std::span<const KnownBug> bugs, const OtherToolkits& others, Meter* meter);

/// The same for a failure that does not show each time. Only a bug of divergence is known so.
std::optional<size_t> recognize_flaky(const Lab& lab, const Case& subject, const Failure& failure,
                                      std::span<const KnownBug> bugs, Meter* meter);

/// The first of those tests alone: the bugs whose trigger the failure needs. The rarest is first.
std::vector<size_t> likely_bugs(const Lab& lab, const Case& subject, const Failure& failure,
                                std::span<const KnownBug> bugs, Meter* meter, unsigned tries = 1);

}  // namespace warpsmith
