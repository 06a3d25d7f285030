#include "harness/compilers/nvrtc_search.hpp"

#include <set>

#include "generator/core/text.hpp"
#include "harness/compilers/nvrtc.hpp"
#include "harness/sandbox/compile_protocol.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

const std::vector<std::string>& optional_options() {
  static const std::vector<std::string> options{
      "-minimal",       "--no-cache", "-Ofc=min", "-Ofc=mid", "-Ofc=max", "--dopt=on", "--jump-table-density=0",
      "--device-int128"};
  return options;
}

constexpr const char* kUnderPrefix = "{.,lib64,lib,targets/x86_64-linux/lib}/libnvrtc.so*";
constexpr const char* kUnderPython = "lib/python3*/{site,dist}-packages/nvidia/{cuda_nvrtc,cu1*}/lib/libnvrtc.so*";

struct Candidate {
  fs::path path;
  std::string origin;
};

/// In order of preference.
std::vector<Candidate> candidates() {
  std::vector<Candidate> found;
  std::set<fs::path> seen;
  auto look = [&](const fs::path& folder, const std::string& pattern, const char* origin) {
    for (const fs::path& path : matching_paths(folder, pattern)) {
      std::error_code broken;
      const fs::path real = fs::canonical(path, broken);
      if (!broken && seen.insert(real).second) found.push_back({real, origin});
    }
  };
  const std::string under_each = std::string("*/") + kUnderPrefix;
  if (const std::string only = environment("WARPSMITH_TOOLKITS"); !only.empty()) {
    for (const std::string& folder : split(only, ':')) look(folder, kUnderPrefix, "listed");
    return found;
  }
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) look(environment(variable), kUnderPrefix, "system");
  look(build_prefix(), kUnderPrefix, "build");
  look("/", std::string("{usr/local/cuda,usr/local/cuda-*,opt/cuda,usr/lib/x86_64-linux-gnu}/") + kUnderPrefix,
       "system");
  for (const std::string& folder : split(environment("LD_LIBRARY_PATH"), ':')) look(folder, "libnvrtc.so*", "system");
  look(environment("CONDA_PREFIX"), kUnderPrefix, "conda");
  look(program_folder() / "toolkits", under_each, "bundle");
  look(cache_folder() / "toolkits", under_each, "added");
  look(environment("HOME"), "{.conda,miniconda3,miniforge3,anaconda3,micromamba}/{.,envs/*}/lib/libnvrtc.so*", "conda");
  const fs::path python = find_program("python3").value_or("").parent_path().parent_path();
  for (const fs::path& prefix : {fs::path(environment("VIRTUAL_ENV")), fs::path(environment("CONDA_PREFIX")), python,
                                 fs::path(environment("HOME")) / ".local", fs::path("/usr/local")}) {
    look(prefix, kUnderPython, "pip");
  }
  return found;
}

/// An NVRTC that was installed by itself has none. Those of its own version come first.
void borrow_headers(Toolkit& toolkit) {
  for (const CudaHome& home : cuda_homes()) {
    const std::string version = home.parts.headers.empty() ? "" : header_version(home.parts.headers);
    const bool same = version_matches(toolkit.version, version);
    if (version.empty() || (!same && !toolkit.parts.headers.empty())) continue;
    toolkit.parts.headers = home.parts.headers;
    toolkit.parts.cccl = home.parts.cccl;
    toolkit.headers_from = same ? "" : version;
    if (same) return;
  }
}

/// The library does not work. Any other MachineError says nothing about it.
struct BrokenLibrary : MachineError {
  using MachineError::MachineError;
};

Toolkit probe(Sandbox& sandbox, const Candidate& candidate) {
  const Exit exit = sandbox.run({.arguments = {"probe", candidate.path}}, wire::pack(optional_options()));
  std::string_view output = exit.output;
  const auto reply = wire::unpack<ProbeReply>(output);
  if (!reply) {
    throw BrokenLibrary(fmt::format("{} is no working NVRTC: {}", candidate.path.string(),
                                    exit.errors.empty() ? "it " + exit.describe() : printable(exit.errors)));
  }
  std::vector<std::string> lacking = optional_options();
  std::erase_if(lacking, [&](const std::string& option) { return std::ranges::count(reply->accepted, option) != 0; });
  Toolkit toolkit{.compiler = &nvrtc(),
                  .path = candidate.path,
                  .version = reply->version,
                  .origin = candidate.origin,
                  .architectures = reply->architectures,
                  .lacking = lacking,
                  .parts = parts_around(candidate.path)};
  toolkit.parts.nvrtc = candidate.path;
  if (toolkit.parts.headers.empty()) borrow_headers(toolkit);
  return toolkit;
}

/// Sets `why_not`, unless that is set.
std::optional<Toolkit> try_probe(Sandbox& sandbox, const Candidate& candidate, std::string& why_not) {
  try {
    return probe(sandbox, candidate);
  } catch (const BrokenLibrary& error) {
    if (why_not.empty()) why_not = error.what();
    return std::nullopt;
  }
}

}  // namespace

Toolkit nvrtc_at(Sandbox& sandbox, const fs::path& path, const char* origin) {
  if (!fs::exists(path))
    throw UsageError(fmt::format("--toolkit {:?} is neither a version nor a path that exists", path.string()));
  std::vector<fs::path> inside =
      fs::is_directory(path) ? matching_paths(fs::absolute(path), kUnderPrefix) : std::vector{path};
  // The package with the headers may be of another patch level, and its link then leads nowhere.
  std::erase_if(inside, [](const fs::path& library) { return !fs::exists(library); });
  if (inside.empty()) throw UsageError("there is no libnvrtc.so in or under " + path.string());
  return probe(sandbox, {fs::canonical(inside[0]), origin});
}

std::vector<Toolkit> installed_nvrtcs(Sandbox& sandbox) {
  std::vector<Toolkit> toolkits;
  std::string why_not;
  for (const Candidate& candidate : candidates()) {
    if (auto toolkit = try_probe(sandbox, candidate, why_not)) toolkits.push_back(std::move(*toolkit));
  }
  return by_version(std::move(toolkits));
}

Toolkit choose_nvrtc(Sandbox& sandbox, const std::string& wanted) {
  if (!wanted.empty() && !is_version(wanted)) return nvrtc_at(sandbox, wanted, "given");
  std::set<std::string> others;
  std::string why_not;
  for (const Candidate& candidate : candidates()) {
    const auto toolkit = try_probe(sandbox, candidate, why_not);
    if (!toolkit) continue;
    if (version_matches(toolkit->version, wanted)) return *toolkit;
    others.insert(toolkit->version);
  }
  if (others.empty() && !why_not.empty()) throw MachineError(why_not);
  const std::string found = others.empty() ? "" : fmt::format(" (found {})", fmt::join(others, ", "));
  throw MachineError(fmt::format("NVRTC {}is not installed{}; run `warpsmith toolkits add {}`, or give --toolkit PATH",
                                 wanted.empty() ? "" : wanted + " ", found, wanted.empty() ? "13.0" : wanted));
}

}  // namespace warpsmith
