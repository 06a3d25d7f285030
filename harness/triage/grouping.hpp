// Tells bugs apart, recognizes their repeats, and steers programs around them.
#pragma once

#include "generator/grammar/random.hpp"
#include "harness/triage/company.hpp"

namespace warpsmith {

/// Finds out what makes a reduced finding go away. One that needs a unit comes with its company.
Signature signature_of(Lab& lab, const Finding& finding, Meter* meter = nullptr, const Company* company = nullptr);

/// Whether two findings, each with its signature, have one root cause.
bool same_bug(const Finding& a, const Finding& b);

/// Lets a bug's signature cover one more of its reduced programs.
void widen(Signature& signature, const Signature& other);

/// What is needed of a bug to recognize it and to steer around it.
struct KnownBug {
  Failure failure;
  Signature signature;
  u64 count = 0;
};

/// The bug of which a failure is a repeat, without reducing it: a crash by its message, anything else by hiding a
/// bug's trigger and seeing the failure go. One compile answers for all bugs.
std::optional<size_t> recognize(Lab& lab, const Case& subject, const Failure& failure, std::span<const KnownBug> bugs,
                                Meter* meter);

/// Hides the triggers of the bugs that keep coming back. Each stays exposed in a share of programs that falls as
/// its count rises, since another bug may need the same trigger.
void steer(Program& program, std::span<const KnownBug> bugs, Random& random);

}  // namespace warpsmith
