// What a reduced program shows that its bug needs, beyond its traits. Reduction tries to take each of these away, so
// one that is left says which part of a compiler is at work.
#pragma once

#include "generator/cuda/triggers/triggers.hpp"

namespace warpsmith {

/// A `#pragma unroll N` on a loop with a fixed number of trips. Other loops are unrolled in more than one way.
inline constexpr const char* kUnrolledInPart = "unrolled-in-part";

/// A warp operation whose mask is no constant. It may split the warp into groups that each run it by themselves.
inline constexpr const char* kVaryingMask = "varying-mask";

/// None of the names is a trait. They are not stored.
Traits leftovers_of(const Program& program);

}  // namespace warpsmith
