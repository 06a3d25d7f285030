#include "harness/compilers/cuda_home.hpp"

#include <set>

#include "generator/core/text.hpp"

namespace warpsmith {
namespace {

constexpr const char* kTarget = "targets/x86_64-linux";

fs::path first_under(const fs::path& root, const std::string& pattern) {
  const std::vector<fs::path> found = matching_paths(root, pattern);
  return found.empty() ? fs::path() : found[0];
}

}  // namespace

CudaParts parts_under(const fs::path& root) {
  CudaParts parts{
      .root = root,
      .nvcc = first_under(root, "bin/nvcc"),
      .ptxas = first_under(root, "bin/ptxas"),
      .nvrtc = first_under(root, "{lib64,lib,targets/x86_64-linux/lib}/libnvrtc.so.*.*"),
      .linker = first_under(root, "{lib64,lib,targets/x86_64-linux/lib,lib/x86_64-linux-gnu}/libnvJitLink.so*")};
  for (const fs::path& base : {root / kTarget, root}) {
    if (!fs::exists(base / "include/cuda_fp16.h")) continue;
    parts.headers = base / "include";
    if (fs::exists(base / "nvvm/libdevice")) parts.libdevice = base;
  }
  for (const fs::path& folder : {parts.headers, parts.headers / "cccl"}) {
    if (!parts.headers.empty() && fs::exists(folder / "cuda/std")) parts.cccl = folder;
  }
  return parts;
}

CudaParts parts_around(const fs::path& file) {
  fs::path root = file.parent_path().parent_path();
  if (file.parent_path().filename() == "x86_64-linux-gnu") root = root.parent_path();
  return parts_under(root.string().ends_with(kTarget) ? root.parent_path().parent_path() : root);
}

std::vector<CudaHome> cuda_homes() {
  std::vector<CudaHome> homes;
  std::set<fs::path> seen;
  auto add = [&](const fs::path& root, const char* origin) {
    std::error_code absent;
    const fs::path real = fs::canonical(root, absent);
    if (!absent && seen.insert(real).second) homes.push_back({parts_under(real), origin});
  };
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) add(environment(variable), "system");
  if (const auto nvcc = find_program("nvcc")) add(parts_around(fs::canonical(*nvcc)).root, "path");
  add(build_prefix(), "build");
  for (const fs::path& root : matching_paths("/", "{usr/local/cuda,usr/local/cuda-*,opt/cuda}")) add(root, "system");
  add(environment("CONDA_PREFIX"), "conda");
  for (const fs::path& root : matching_paths(cache_folder(), "toolkits/*")) add(root, "added");
  return homes;
}

std::string header_version(const fs::path& headers) {
  if (!fs::exists(headers / "cuda_runtime_api.h")) return "";
  const std::string line = line_with(read_file(headers / "cuda_runtime_api.h"), {"#define CUDART_VERSION"});
  const long number = std::strtol(line.substr(line.rfind(' ') + 1).c_str(), nullptr, 10);
  return number == 0 ? "" : fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

std::optional<std::string> tool_version(Sandbox& sandbox, const fs::path& program) {
  const std::string release = line_with(sandbox.run({.arguments = tool({program, "--version"})}).output, {", V"});
  return release.empty() ? std::nullopt : std::optional(printable(release.substr(release.rfind('V') + 1), 19));
}

std::optional<fs::path> find_cuda_tool(const std::string& name) {
  if (auto found = find_program(name)) return found;
  for (const fs::path& prefix : {fs::path(environment("CUDA_HOME")), fs::path("/usr/local/cuda"), build_prefix()}) {
    if (auto found = find_program(prefix / "bin" / name); found && !prefix.empty()) return found;
  }
  return std::nullopt;
}

}  // namespace warpsmith
