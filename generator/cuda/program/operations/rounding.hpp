// Runs floating-point code on the CPU in a chosen rounding mode.
#pragma once

#include <cfenv>

namespace warpsmith {

template <class T>
T pinned(T value) {
  const volatile T copy = value;
  return copy;
}

/// Passing operands and result through volatile copies pins the arithmetic between the two changes of mode.
template <int Mode, class F, class... T>
auto rounded(F function, T... operands) {
  std::fesetround(Mode);
  const auto result = pinned(function(pinned(operands)...));
  std::fesetround(FE_TONEAREST);
  return result;
}

}  // namespace warpsmith
