// Finds, probes and installs compilers.
#pragma once

#include "harness/compile/configuration.hpp"
#include "harness/sandbox/process.hpp"

namespace warpsmith {

struct Toolkit {
  enum class Kind : std::uint8_t { Nvrtc, Nvcc };
  Kind kind = Kind::Nvrtc;
  fs::path path;         ///< Of libnvrtc or of nvcc.
  std::string version;   ///< As in 13.0.88.
  std::string origin{};  ///< How it was found: system, conda, pip and so on.
  std::vector<int> architectures{};
  std::vector<std::string> accepted{};  ///< Those of the options that not every version has.

  /// As in 1300 for 13.0.
  [[nodiscard]] unsigned number() const;
  [[nodiscard]] bool accepts(const std::string& option) const;
  [[nodiscard]] bool accepts(const Configuration& configuration) const;
  [[nodiscard]] bool builds_for(unsigned arch) const;
};

/// The parts of a version, for comparing.
std::vector<int> version_parts(std::string_view version);

/// Every NVRTC that works, one for each version, oldest first.
std::vector<Toolkit> installed_toolkits(Sandbox& sandbox);

/// `wanted` is a version, the start of one, the library's path or a folder above it. Empty: the first that is
/// found, in the order of docs/usage.md.
Toolkit choose_toolkit(Sandbox& sandbox, const std::string& wanted);

/// Installs an NVRTC from conda-forge into the user's cache.
Toolkit install_toolkit(Sandbox& sandbox, const std::string& version);

/// A program of the CUDA toolkit, such as nvdisasm: on the PATH, under CUDA_HOME or in the build environment.
std::optional<fs::path> find_cuda_tool(const std::string& name);
std::optional<Toolkit> find_nvcc(Sandbox& sandbox);

/// The environment that warpsmith was built in. For an installed program, a folder that has no such tools.
fs::path build_prefix();

}  // namespace warpsmith
