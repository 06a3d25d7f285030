// Checks every kernel of many files, side by side.
#pragma once

#include "harness/check/check.hpp"
#include "harness/check/first_build.hpp"

namespace warpsmith {

/// The .ptx and .cu files under a folder, in order. Hidden entries and links to folders are left out. Throws
/// UsageError.
std::vector<fs::path> kernel_files(const fs::path& folder);

/// The architecture that a module must be built for. Empty if the lab's own will do.
std::string arch_for_ptx(std::string_view text);

struct KernelVerdict {
  fs::path file;
  std::string kernel;  ///< Empty if the file could not be read or compiled.

  struct WithToolkit {
    CheckResult result;
    std::optional<Lab> lab{};  ///< The one that has built the file.
  };

  std::vector<WithToolkit> with{};  ///< One for each lab.
};

struct KernelFileOptions {
  SourceOptions source{};
  std::vector<std::string> include_folders{};
  bool keep_version = false;  ///< No compiler of another version of CUDA may stand in.
  Announce note;
  std::function<void(size_t done, size_t all)> progress;  ///< Of kernels. It may be called from any thread.
};

/// Each of the labs, which differ in their toolkit, gets the same launches. What is wrong with one file is its verdict.
std::vector<KernelVerdict> check_kernel_files(std::span<const Lab> labs, std::span<const fs::path> files,
                                              const KernelFileOptions& options);

}  // namespace warpsmith
