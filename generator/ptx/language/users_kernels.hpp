// Makes programs of the kernels in a user's PTX, with launches that are made up.
#pragma once

#include "generator/core/taken_kernel.hpp"

namespace warpsmith::ptx {

/// A larger kernel takes ptxas so long that mutating it gains little.
inline constexpr size_t kMostTakenInstructions = 5000;

/// The same text always gives the same program. It is marked as private.
TakenKernel take_kernel(std::string_view text, const std::string& kernel);

}  // namespace warpsmith::ptx
