#include "generator/ptx/grammar/profile.hpp"

namespace warpsmith::ptx {

const std::vector<Profile>& profiles() {
  using enum Theme;
  static const std::vector<Profile> all{
      {"ptx-swarm", 16, {}},
      {"ptx-integer", 8, {Arithmetic, Bits, Predicates}},
      {"ptx-widths", 8, {Widths, Carries, Arithmetic}},
      {"ptx-packed", 2, {Packed, Widths, Bits}},
      {"ptx-floats", 10, {Floats}},
      {"ptx-halves", 6, {Halves}},
      {"ptx-memory", 6, {Memory, Atomics}, 10, 15},
      {"ptx-flow", 8, {Predicates}, 25, 30},
      {"ptx-warps", 4, {Warps, Matrices, Predicates, Memory}},
      {"ptx-pipelines", 1, {}, 10, 8, 0, 100},
      {"ptx-blackwell", 0, {Floats}, 10, 8, 0, 70},
      {"ptx-pressure", 0, {Predicates, Arithmetic}, 6, 40, 1000},
  };
  return all;
}

}  // namespace warpsmith::ptx
