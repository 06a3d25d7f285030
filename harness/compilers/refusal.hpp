// Says what a compiler's refusal of a user's source is about.
#pragma once

#include <string_view>

#include "generator/core/scalar.hpp"
#include "harness/model/outcome.hpp"

namespace warpsmith {

enum class RefusedFor : u8 {
  Missing,   ///< A header, a library, another file or a newer GPU, which the source may rightly need.
  HostCode,  ///< The compiler takes none.
  NoMain,
  Resources,  ///< Such as shared memory, of which one level may need more than another.
  InSource,   ///< The message names a line of it.
  InPtx,      ///< ptxas refuses what it was given, be that the compiler's work or inline assembly.
  Unplaced,
};

RefusedFor refusal_in(std::string_view log);

/// The line that says why, for a user. It names what a linker lacks, as the source spells it.
std::string refusal_words(std::string_view log);

/// Whether ptxas has refused an instruction that needs more registers than the limit allows.
bool lacks_registers(const Outcome& outcome);

/// Whether the PTX declares a function that neither it nor the driver defines.
bool leaves_function_undefined(std::string_view ptx);

}  // namespace warpsmith
