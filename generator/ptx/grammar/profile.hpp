// What a PTX program is mostly about.
#pragma once

#include "generator/ptx/program/forms.hpp"

namespace warpsmith::ptx {

struct Profile {
  std::string name;
  u32 turns;                  ///< In the default mix.
  std::vector<Theme> themes;  ///< Much of each. A program also gets a little of some others.
  u32 flow = 6;               ///< The most percent of steps that open a branch or a loop.
  u32 calls = 8;              ///< Percent of programs with functions.
  u32 pressure = 25;          ///< Of a thousand programs, those with hundreds of instructions and too many registers.
  u32 pipelines = 0;          ///< Percent of programs that are a pipeline, where the platform has them.
};

const std::vector<Profile>& profiles();

}  // namespace warpsmith::ptx
