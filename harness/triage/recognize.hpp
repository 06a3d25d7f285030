// Recognizes a repeat of a known bug without reducing it.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/model/bug.hpp"

namespace warpsmith {

/// What is needed of a bug to recognize it and to steer around it.
struct KnownBug {
  Failure failure;
  Signature signature;
  u64 count = 0;
};

/// The bug of which a failure is a repeat: a crash by its message, anything else by hiding a bug's trigger and
/// seeing the failure go.
std::optional<size_t> recognize(const Lab& lab, const Case& subject, const Failure& failure,
                                std::span<const KnownBug> bugs, Meter* meter);

}  // namespace warpsmith
