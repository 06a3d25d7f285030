// A level: one way in which a compiler builds programs. Each compiler has a table of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith {

/// The front end turns source into PTX, and the back end turns that into machine code.
struct Stages {
  bool front_end = true;
  bool back_end = true;
};

/// The way from a source to machine code.
enum class Route : u8 {
  Direct,
  HostPass,  ///< Direct, and the compiler also builds the source for the host.
  Separate,  ///< Each of two units becomes machine code, and nvJitLink joins them.
  LinkTime,  ///< nvJitLink joins the two units first, and optimizes them as one.
  Driver,    ///< The driver compiles the PTX.
  RawPtx,    ///< The back end gets PTX that has hardly been optimized, with its small functions inlined.
};

/// In the environment of a whole program, this takes it along Route::Driver.
inline constexpr const char* kForceJit = "CUDA_FORCE_PTX_JIT=1";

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
  std::vector<std::string> assembler{};  ///< What all these flags mean to a ptxas that runs by itself.
  Route route = Route::Direct;
  std::string remark{};  ///< For a report: what the flags do not say of it.
  Stages optimizes{};
  /// From 0 to 3, if the level says nothing but how hard to optimize.
  std::optional<unsigned> effort{};
  bool front_end_sets_back_end = false;  ///< Its flags for the front end also choose how hard the back end works.

  [[nodiscard]] std::vector<std::string> flags() const;
  [[nodiscard]] bool links() const { return route == Route::Separate || route == Route::LinkTime; }
  /// One run of the compiler takes the source to machine code, and the flags say all about it.
  [[nodiscard]] bool is_plain() const { return route == Route::Direct; }
  [[nodiscard]] bool needs_driver() const { return route == Route::Driver; }
  /// warpsmith changes the PTX on its way to the back end.
  [[nodiscard]] bool edits_ptx() const { return route == Route::RawPtx; }
  [[nodiscard]] bool builds_for_host() const { return route == Route::HostPass; }
  /// The same flags in one run of the compiler.
  [[nodiscard]] Level plain() const {
    Level level = *this;
    level.route = Route::Direct;
    return level;
  }
  /// Whether its PTX is that of other levels with the same flags for the front end.
  [[nodiscard]] bool shares_ptx() const { return route == Route::Direct || route == Route::Driver; }
};

using Levels = std::vector<Level>;

/// One cycle of the third level: each of `levels` as often as it has turns.
Levels rotation(std::span<const Level> levels);

}  // namespace warpsmith
