// A small change to a program, addressed so that several changes can be applied together.
#pragma once

#include <functional>

namespace warpsmith {

template <class Program>
struct EditOf {
  /// Edits with the same site are alternatives. A pass lists its edits by rising site, and applying one leaves the
  /// edits before it in the list applicable.
  size_t site;
  /// May leave the program malformed, or throw MalformedProgram: the caller checks.
  std::function<void(Program&)> apply;
};

/// The site of a pass whose edits cannot be combined.
inline constexpr size_t kWholeProgram = 0;

}  // namespace warpsmith
