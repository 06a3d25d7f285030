// What a PTX program is mostly about.
#pragma once

#include "generator/ptx/program/forms.hpp"

namespace warpsmith::ptx {

struct Profile {
  std::string name;
  u32 turns;                  ///< In the default mix.
  std::vector<Theme> themes;  ///< Much of each. A program also gets a little of some others.
  u32 flow = 6;               ///< The most percent of steps that open a branch or a loop.
  u32 calls = 15;             ///< Percent of programs with functions.
  bool pressure = false;      ///< Hundreds of instructions on more registers than it may have.
};

const std::vector<Profile>& profiles();

}  // namespace warpsmith::ptx
