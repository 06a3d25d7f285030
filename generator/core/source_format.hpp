// The kinds of text that compilers take, and how many kernels of one kind become one translation unit.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace warpsmith {

/// A source whose kernel and other global names are to become those of a unit's member.
struct Member {
  std::string_view source;
  std::string_view kernel;
  size_t index;
};

/// The name of a member's kernel in its unit.
inline std::string member_kernel(size_t index) { return "kernel" + std::to_string(index); }

struct SourceFormat {
  std::string_view file;   ///< As in "kernel.cu".
  std::string_view fence;  ///< Its name for a block of code in Markdown.
  std::string (*join)(std::span<const Member> members);
  /// Whether a function of the compiled unit is one of this member's. With no index, the member is alone.
  bool (*owns)(std::string_view function, std::optional<size_t> index);
  /// The source of `k(in, out)`, in which each of 32 threads copies a word. With `planted`, thread 7 flips a bit.
  std::string (*copy_kernel)(bool planted);
};

extern const SourceFormat kCudaSource;
/// A module that joins others must name its global symbols after its kernel, as `k` and `k_table` are.
extern const SourceFormat kPtxSource;

/// The `#include` lines that a source starts with.
std::string_view leading_includes(std::string_view source);

}  // namespace warpsmith
