// Turns a user's description of a launch into its arguments.
#pragma once

#include "generator/core/text.hpp"
#include "harness/model/unit.hpp"

namespace warpsmith {

/// What the compiler says of a kernel's parameter.
struct Parameter {
  enum class Is : u8 { Unknown, Pointer, Value };

  u32 bytes = 0;
  Is is = Is::Unknown;
  std::string element{};  ///< Its type or, for a pointer, that of what it points to. As in Argument.
  bool read_only = false;
};

/// From a type as a symbol spells it, such as "float const*".
Parameter parameter_of(std::string_view type, u32 bytes);

struct LaunchOptions {
  std::string grid{};  ///< As in "4" or "2,2".
  std::string block{};
  u32 shared_bytes = 0;
  /// One for each parameter, as docs/check.md lists them. Empty: "in" and "out".
  std::vector<std::string> arguments{};
  std::string input_file{};
  std::string expect_file{};
  size_t output_words = 0;  ///< Zero: as many as are expected, or else plenty.

  /// Whether the user has said what the kernel gets or gives.
  [[nodiscard]] bool has_data() const {
    return !arguments.empty() || !input_file.empty() || !expect_file.empty() || output_words != 0;
  }

  /// Whether any of it is given that only a kernel can have.
  [[nodiscard]] bool for_kernel() const {
    return !grid.empty() || !block.empty() || shared_bytes != 0 || !arguments.empty() || !input_file.empty() ||
           output_words != 0;
  }
};

/// The launch with no arguments yet. Throws UsageError.
Launch shape_of(const LaunchOptions& options);

/// Reads all files, and gives the case its launch. Buffers of which nothing is expected have an empty expectation.
/// Throws UsageError.
void describe_launch(Case& subject, const LaunchOptions& options, std::span<const Parameter> parameters,
                     const Announce& note);

bool fits(const Launch& launch, std::span<const Parameter> parameters);

}  // namespace warpsmith
