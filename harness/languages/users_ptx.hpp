// A user's own PTX, as a source of programs.
#pragma once

#include "generator/core/taken_kernel.hpp"

namespace warpsmith {

/// The symbols of its kernels, as far as the text is understood.
std::vector<std::string> kernels_in_ptx(std::string_view text);

/// As ptx::take_kernel.
TakenKernel take_ptx_kernel(std::string_view text, const std::string& kernel);

/// Whether a source or a program's text has a kernel that was taken so, or a mutant of one.
bool has_users_kernel(std::string_view text);

}  // namespace warpsmith
