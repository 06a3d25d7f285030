// Inlines small functions in PTX. NVVM leaves each intrinsic in one when it does not optimize, and ptxas
// keeps them as calls, so it would never see two intrinsics meet.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith {

/// Of a function that is inlined, with what it has inlined itself.
inline constexpr size_t kMaxInlinedStatements = 200;
inline constexpr size_t kMaxInlineDepth = 8;
/// After so many statements have been added, nothing more is inlined.
inline constexpr size_t kMaxAddedStatements = size_t{1} << 20;
/// A function is inlined if it takes and gives whole 32-bit or 64-bit values, has no memory of its own, calls nothing
/// that stays a call, and returns only at its end. Text that is not understood stays as it is.
std::string inline_wrappers(std::string_view text);

}  // namespace warpsmith
