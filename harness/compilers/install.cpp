#include "harness/compilers/install.hpp"

#include "generator/core/text.hpp"
#include "harness/compilers/nvrtc_search.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

namespace {

/// Without their dependencies, which would bring a whole host compiler. Not every version has each.
constexpr std::array kOtherPackages{"cuda-cudart-dev_linux-64",
                                    "cuda-cudart-static_linux-64",
                                    "cuda-crt-dev_linux-64",
                                    "cuda-cccl_linux-64",
                                    "cuda-nvcc-tools",
                                    "cuda-nvcc-dev_linux-64",
                                    "cuda-nvcc-impl",
                                    "cuda-crt-tools",
                                    "cuda-nvvm-tools",
                                    "cuda-nvvm-impl",
                                    "libnvjitlink",
                                    "libnvjitlink-dev",
                                    "cuda-nvrtc-dev"};

}  // namespace

std::vector<std::string> missing_parts(const Toolkit& toolkit) {
  const CudaParts own = parts_around(toolkit.path);
  std::vector<std::string> names;
  for (const auto& [name, path] : {std::pair{"headers", own.headers},
                                   {"CCCL", own.cccl},
                                   {"nvcc", own.libdevice.empty() ? "" : own.nvcc},
                                   {"ptxas", own.ptxas},
                                   {"nvJitLink", own.linker}}) {
    if (path.empty()) names.emplace_back(name);
  }
  return names;
}

Toolkit install_toolkit(Sandbox& sandbox, const std::string& version) {
  if (!is_version(version)) throw UsageError(fmt::format("{:?} is no version; write it like 12.6 or 13.0.88", version));
  std::optional<fs::path> installer;
  for (const std::string& name : {std::string("micromamba"), std::string("mamba"), std::string("conda"),
                                  (cache_folder() / "bin/micromamba").string()}) {
    if (!installer) installer = find_program(name);
  }
  if (!installer) throw MachineError("installing a toolkit needs micromamba, mamba or conda on the PATH");
  const fs::path home = cache_folder() / "toolkits";
  make_folder(home);
  const TemporaryFolder staging(home, kPartialPrefix);
  const fs::path prefix = staging.path() / "toolkit";
  std::vector<std::string> variables;
  if (environment("MAMBA_ROOT_PREFIX").empty())
    variables.push_back("MAMBA_ROOT_PREFIX=" + (cache_folder() / "mamba").string());
  auto install = [&](const char* action, const std::vector<std::string>& packages) {
    std::vector<std::string> argv{*installer,  action,       "--yes", "--quiet",
                                  "--no-deps", "--prefix",   prefix,  "--override-channels",
                                  "--channel", "conda-forge"};
    argv.insert(argv.end(), packages.begin(), packages.end());
    return sandbox.run({.arguments = tool(argv, Reach::Everything),
                        .limits = {.seconds = 1800},
                        .scratch = staging.path(),
                        .environment = variables});
  };
  const Exit exit = install("create", {"cuda-nvrtc=" + version});
  if (!exit.ok()) {
    throw MachineError(
        fmt::format("{} could not install cuda-nvrtc {} from conda-forge; check the version and the network:\n{}",
                    installer->filename().string(), version, trim(exit.errors + exit.output)));
  }
  const Toolkit bare = nvrtc_at(sandbox, prefix, "added");
  std::vector<std::string> others;
  others.reserve(kOtherPackages.size());
  for (const char* name : kOtherPackages)
    others.push_back(fmt::format("{}={}.{}", name, bare.cuda() / 100, bare.cuda() % 100));
  if (!install("install", others).ok()) {
    for (const std::string& package : others) install("install", {package});
  }
  // clang looks for libdevice beside the headers. Only some versions' packages have this link.
  if (const fs::path link = prefix / "targets/x86_64-linux/nvvm";
      fs::exists(prefix / "nvvm") && fs::exists(link.parent_path()) && !fs::exists(link))
    fs::create_directory_symlink("../../nvvm", link);
  // What is there stays, unless the new one has more.
  const fs::path destination = home / bare.version;
  if (fs::exists(destination) &&
      missing_parts(bare).size() < missing_parts(nvrtc_at(sandbox, destination, "added")).size())
    fs::rename(destination, staging.path() / "replaced");
  if (!fs::exists(destination)) fs::rename(prefix, destination);
  return nvrtc_at(sandbox, destination, "added");
}

}  // namespace warpsmith
