// Turns a user's CUDA file and a description of its launch into a case.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

struct SourceFile {
  fs::path path;
  std::vector<std::string> include_folders{};
  std::string kernel{};  ///< Empty: the file's only kernel, or k.
  Shape shape{};
  u32 shared_bytes = 0;
  /// One for each parameter, as docs/usage.md lists them. Empty: "in" and "out".
  std::vector<std::string> arguments{};
  std::string input_file{};
  std::string expect_file{};
  size_t output_words = 0;  ///< Zero: as many as are expected, or else plenty.
};

/// The text with the user's own headers in place, so that a finding needs no other file. Headers that are not beside
/// the includer or in one of the folders are left to the toolkit.
std::string inline_includes(const fs::path& path, std::span<const std::string> folders);

/// Reads all files. Buffers of which nothing is expected have an empty expectation. Throws UsageError.
Case read_source(const SourceFile& file);

/// Whether the kernel's parameters are pointers and values of the sizes that the case's launch has.
bool launch_fits(const Lab& lab, const Case& subject);

/// Finds the kernel if the user did not name it, and drops a launch that does not fit, with a note.
/// Throws UsageError if there is no such kernel.
void bind_kernel(const Lab& lab, Case& subject, bool named, std::vector<std::string>& notes);

}  // namespace warpsmith
