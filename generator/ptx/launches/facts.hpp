// What a kernel's instructions tell of its parameters and of the launch that it wants.
#pragma once

#include "generator/ptx/launches/launches.hpp"
#include "generator/ptx/machine/floats.hpp"

namespace warpsmith::ptx {

/// Further parameters, members of records and variables are not followed.
inline constexpr size_t kMaxFields = 240;

/// A parameter, or a member of a record that is one. For a pointer, all but its place is about what it points to.
struct Field {
  u32 parameter = 0;
  u32 offset = 0;
  u32 bytes = 0;
  bool pointer = false;
  bool may_be_pointer = false;  ///< It has 64 bits, and nothing shows what it is.
  Taint format = 0;             ///< Of a float. Zero for an integer.
  u32 width = 4;                ///< Of one number, in bytes.
  bool read = false;
  bool updated = false;          ///< By atomics.
  bool indexes = false;          ///< An address depends on it.
  bool compared = false;         ///< A comparison of integers depends on it.
  bool bounds = false;           ///< One that asks for more than equality does.
  std::vector<i64> constants{};  ///< Some of those that it is compared with.
};

struct KernelFacts {
  std::vector<const Function*> functions;  ///< The kernel, and then all that it may call.
  std::vector<Field> fields{};
  std::array<bool, 3> thread_axes{};  ///< Those along which it asks for its thread's index.
  std::array<bool, 3> block_axes{};
  bool dynamic_shared = false;
  std::optional<std::array<u32, 3>> required_block{};
  std::optional<std::array<u32, 3>> largest_block{};
};

/// They point into the module. A wrong guess only makes for launches that the emulator refuses, or for dull data.
KernelFacts facts_of(const Module& module, const Function& kernel, std::span<const ParameterHint> hints);

}  // namespace warpsmith::ptx
