// A toolkit: one installed version of a compiler.
#pragma once

#include "harness/compilers/cuda_home.hpp"
#include "harness/model/arch.hpp"
#include "harness/model/level.hpp"

namespace warpsmith {

class Compiler;

struct Toolkit {
  const Compiler* compiler = nullptr;
  fs::path path;         ///< Of the library or the program.
  std::string version;   ///< Of CUDA, as in 13.0.88.
  std::string origin{};  ///< How it was found: system, conda, pip and so on.
  std::vector<int> architectures{};
  std::vector<std::string> lacking{};  ///< The compiler's flags that this version does not know.
  CudaParts parts{};
  std::string release{};       ///< The version of a compiler that is no part of CUDA.
  std::string headers_from{};  ///< Not empty: it has no headers, and `parts` has those of this other version.

  /// The version of CUDA, as in 1300 for 13.0.
  [[nodiscard]] unsigned cuda() const;
  /// As in "NVRTC 13.0.88", or "clang 22.1.0 with CUDA 13.0.88".
  [[nodiscard]] std::string label() const;
  [[nodiscard]] bool knows(const std::string& flag) const;
  /// What the user must be told, if the source gets the headers of another version.
  [[nodiscard]] std::optional<std::string> borrows_for(std::string_view source) const;
  [[nodiscard]] bool builds_for(Arch arch) const;
};

/// A back end in place of the toolkit's own.
struct Ptxas {
  fs::path path;
  std::string version;
};

/// As in 1300 for "13.0.88".
unsigned cuda_number(std::string_view version);
/// The parts of a version, for comparing.
std::vector<int> version_parts(std::string_view version);
/// Whether the text is a version or the start of one, and not a path.
bool is_version(std::string_view text);
inline bool version_matches(const std::string& version, const std::string& start) {
  return start.empty() || (version + ".").starts_with(start + ".");
}

/// One for each version, oldest first. Of two with one version, the earlier stays.
std::vector<Toolkit> by_version(std::vector<Toolkit> toolkits);

}  // namespace warpsmith
