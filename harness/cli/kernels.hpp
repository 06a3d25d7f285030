// What `check` and `compare` do with a folder of a user's kernels, and what they say of launches that were made up.
#pragma once

#include "harness/campaign/compare.hpp"
#include "harness/check/kernel_files.hpp"
#include "harness/cli/gate.hpp"
#include "harness/cli/output.hpp"

namespace warpsmith::cli {

/// The members `launches`, `instructions` and `instructions_run`. None if the launch was the user's.
Json made_up_json(const CheckResult& result);
void print_made_up(const CheckResult& result);

/// Makes the options those for a user's PTX, whose compiler is ptxas.
void choose_ptxas_alone(LabOptions& lab);

/// Whether the paths are to be taken kernel by kernel: there is a folder that is no finding, or several files of PTX.
bool are_kernel_files(std::span<const std::string> paths);

struct KernelsArguments {
  LabOptions lab;
  std::vector<std::string> paths;
  std::vector<std::string> include_folders;
  SourceOptions source;
  bool json = false;
};

/// A finding as it was saved and described.
struct KeptFinding {
  Bug bug;
  fs::path folder;
  std::string objection;  ///< Not empty: a tool that was asked only now finds fault with the source.
};

using KeepFinding = std::function<KeptFinding(const Lab&, Sample)>;

int check_kernels_command(KernelsArguments options, const KeepFinding& keep, Gate& gate);

/// The files, if the folder has a user's kernels and no generated program. For PTX alone, ptxas becomes the compiler.
std::vector<fs::path> kernels_to_compare(const fs::path& folder, LabOptions& lab);

struct KernelChange {
  Change change;
  std::string name;
  Json json;
};

std::vector<KernelChange> compare_kernels(const Lab& from, const Lab& to, std::span<const fs::path> files);

}  // namespace warpsmith::cli
