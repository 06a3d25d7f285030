// A kernel's launch as the bytes that a driver takes, and the output that it must leave.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith {

struct Shape {
  u32 grid = 1;
  std::array<u32, 3> block{kWarpSize, 1, 1};
  bool operator==(const Shape&) const = default;

  [[nodiscard]] u32 block_threads() const { return block[0] * block[1] * block[2]; }
  [[nodiscard]] u32 threads() const { return grid * block_threads(); }
};

/// One scalar of a buffer.
struct Leaf {
  Scalar scalar;
  u32 offset;
};

/// Every byte of an output buffer, before the launch.
inline constexpr char kPoison = '\xa5';

/// Where a record that is passed by value has a pointer.
struct PlaceInRecord {
  u32 argument = 0;
  u32 offset = 0;

  bool operator==(const PlaceInRecord&) const = default;
};

struct Argument {
  std::string name;
  std::string bytes;
  bool by_value = false;  ///< Otherwise the kernel gets a pointer to a buffer with these bytes.
  /// For a user's buffer, what its pointer points to: a number's type such as "f32", or kRecordElement.
  std::string element{};

  bool unset = false;  ///< It is an output with nothing in it yet. Its bytes are kPoison.
  /// For a buffer that is no parameter, and whose address a record holds. Such buffers come after all parameters.
  std::optional<PlaceInRecord> held_in{};

  bool operator==(const Argument&) const = default;
};
inline constexpr const char* kRecordElement = "record";

struct Launch {
  Shape shape;
  u32 shared_bytes = 0;
  u32 stack_bytes = 0;  ///< Not zero where the compiler cannot work the stack out by itself.
  std::vector<Argument> arguments;
  std::array<u32, 2> grid_yz{1, 1};  ///< The shape has the blocks along x.

  bool operator==(const Launch&) const = default;
  [[nodiscard]] std::array<u32, 3> grid() const { return {shape.grid, grid_yz[0], grid_yz[1]}; }
  /// A kernel must ask for shared memory over 48 KiB, and its static part counts too.
  [[nodiscard]] bool asks_for_shared() const { return shared_bytes > 8192; }
  [[nodiscard]] u32 blocks() const { return shape.grid * grid_yz[0] * grid_yz[1]; }

  /// Gives each record the addresses of its buffers. `addresses` has one of 64 bits for each argument.
  void point_records_at(const auto& addresses) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (const auto field = arguments[i].held_in)
        arguments.at(field->argument)
            .bytes.replace(field->offset, sizeof(u64), reinterpret_cast<const char*>(&addresses[i]), sizeof(u64));
    }
  }
};

/// Recursion and calls through pointers get this much stack. The reference keeps programs far below it.
inline constexpr u32 kStackBytes = 16384;

/// A `double` in an output that is right if it is within `error` of the expected one.
struct Tolerance {
  u32 argument;
  u32 offset;
  double error;
};

/// Bytes of an output that may rightly be anything.
struct OpenBytes {
  u32 argument;
  u32 offset;
  u32 size;
};

/// What a launch must leave behind: the bytes of each argument that is a buffer; empty for the others.
struct ExpectedOutput {
  std::vector<std::string> buffers;
  std::vector<Tolerance> tolerances{};
  std::vector<OpenBytes> open{};
  bool lines = false;  ///< The buffers are text, and the output must have each of their lines, in any order.
};

/// For each launch, the bytes of each argument after it.
using Results = std::vector<std::vector<std::string>>;

}  // namespace warpsmith
