// A level: one way in which a compiler builds programs. Each compiler has a table of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "generator/program/scalar.hpp"

namespace warpsmith {

/// The front end turns source into PTX, and the back end turns that into machine code.
struct Stages {
  bool front_end = true;
  bool back_end = true;
};

struct Level {
  enum class Role : u8 {
    Witness,   ///< Every program is built so. It is the least likely to be wrong.
    Main,      ///< Every program is built so. It is what users ship.
    Rotating,  ///< These take turns as a campaign's third level.
  };

  std::string name;
  Role role = Role::Rotating;
  unsigned turns = 0;  ///< In one cycle of the rotation.
  /// Flags, which only the compiler reads. Levels with the same flags for the front end have the same PTX.
  std::vector<std::string> front_end{};
  std::vector<std::string> back_end{};
  Stages optimizes{};
  /// From 0 to 3, if the level says nothing but how hard to optimize.
  std::optional<unsigned> effort{};
  bool front_end_sets_back_end = false;  ///< Its flags for the front end also choose how hard the back end works.

  [[nodiscard]] std::vector<std::string> flags() const;
};

using Levels = std::vector<Level>;

/// One cycle of the third level: each of `levels` as often as it has turns.
Levels rotation(std::span<const Level> levels);

}  // namespace warpsmith
