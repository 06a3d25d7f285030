// Finds the machine's installs of CUDA, and the parts that each has.
#pragma once

#include "harness/sandbox/process.hpp"

namespace warpsmith {

/// Each path is empty if the install lacks that part.
struct CudaParts {
  fs::path root{};
  fs::path headers{};
  fs::path cccl{};  ///< The folder with libcu++ and CUB.
  fs::path nvcc{};
  fs::path ptxas{};
  fs::path nvrtc{};
  fs::path linker{};     ///< nvJitLink.
  fs::path libdevice{};  ///< The folder above `nvvm` that also has the headers.
};

CudaParts parts_under(const fs::path& root);
/// Those of the install that a program or a library belongs to.
CudaParts parts_around(const fs::path& file);

struct CudaHome {
  CudaParts parts;
  std::string origin;
};

/// In order of preference.
std::vector<CudaHome> cuda_homes();

/// As in "13.0"; empty if the folder does not say.
std::string header_version(const fs::path& headers);

/// What nvcc or ptxas gives as its version. Nothing for another program.
std::optional<std::string> tool_version(Sandbox& sandbox, const fs::path& program);

/// A program of the CUDA toolkit, such as nvdisasm: on the PATH, under CUDA_HOME or in the build environment.
std::optional<fs::path> find_cuda_tool(const std::string& name);

}  // namespace warpsmith
