#include "generator/ptx/grammar/profile.hpp"

namespace warpsmith::ptx {

const std::vector<Profile>& profiles() {
  using enum Theme;
  static const std::vector<Profile> all{
      {"ptx-swarm", 8, {}},
      {"ptx-integer", 4, {Arithmetic, Bits, Predicates}},
      {"ptx-widths", 4, {Widths, Carries, Arithmetic}},
      {"ptx-packed", 1, {Packed, Widths, Bits}},
      {"ptx-floats", 5, {Floats}},
      {"ptx-halves", 3, {Halves}},
      {"ptx-memory", 3, {Memory, Atomics}, 10, 15},
      {"ptx-flow", 4, {Predicates}, 25, 30},
      {"ptx-warps", 2, {Warps, Matrices, Predicates, Memory}},
      {"ptx-pipelines", 1, {}, 10, 8, 0, 100},
      {"ptx-blackwell", 0, {Floats}, 10, 8, 0, 70},
      {"ptx-pressure", 0, {Predicates, Arithmetic}, 6, 40, 1000},
  };
  return all;
}

}  // namespace warpsmith::ptx
