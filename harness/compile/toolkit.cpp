#include "harness/compile/toolkit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <glob.h>

#include <algorithm>
#include <set>

#include "harness/compile/protocol.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

const std::vector<std::string>& optional_options() {
  static const std::vector<std::string> options{
      "-minimal",       "--no-cache", "-Ofc=min", "-Ofc=mid", "-Ofc=max", "--dopt=on", "--jump-table-density=0",
      "--device-int128"};
  return options;
}

/// The paths under `folder` that match `pattern`. The folder's own name is taken literally.
std::vector<fs::path> matches(const fs::path& folder, const std::string& pattern) {
  std::string escaped;
  for (char c : folder.string())
    escaped += contains("*?[]{}\\", std::string_view(&c, 1)) ? std::string{'\\', c} : std::string{c};
  glob_t found{};
  std::vector<fs::path> paths;
  if (!folder.empty() && ::glob((escaped + "/" + pattern).c_str(), GLOB_BRACE, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  return paths;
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
    for (const fs::path& path : matches(folder, pattern)) {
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

Toolkit probe(Sandbox& sandbox, const Candidate& candidate) {
  const Exit exit = sandbox.run({.arguments = {"probe", candidate.path}}, wire::pack(optional_options()));
  std::string_view output = exit.output;
  const auto reply = wire::unpack<ProbeReply>(output);
  if (!reply) {
    throw MachineError(fmt::format("{} is no working NVRTC: {}", candidate.path.string(),
                                   exit.errors.empty() ? "it " + exit.describe() : printable(exit.errors)));
  }
  return {.path = candidate.path,
          .version = reply->version,
          .origin = candidate.origin,
          .architectures = reply->architectures,
          .accepted = reply->accepted};
}

std::optional<Toolkit> try_probe(Sandbox& sandbox, const Candidate& candidate) {
  try {
    return probe(sandbox, candidate);
  } catch (const MachineError&) {
    return std::nullopt;
  }
}

bool is_version(std::string_view text) {
  return !text.empty() && text.size() < 20 && text.front() != '.' && text.back() != '.' && !contains(text, "..") &&
         text.find_first_not_of("0123456789.") == std::string_view::npos;
}

Toolkit toolkit_at(Sandbox& sandbox, const fs::path& path, const char* origin) {
  if (!fs::exists(path))
    throw UsageError(fmt::format("--toolkit {:?} is neither a version nor a path that exists", path.string()));
  const std::vector<fs::path> inside =
      fs::is_directory(path) ? matches(fs::absolute(path), kUnderPrefix) : std::vector{path};
  if (inside.empty()) throw UsageError("there is no libnvrtc.so in or under " + path.string());
  return probe(sandbox, {fs::canonical(inside[0]), origin});
}

}  // namespace

std::vector<int> version_parts(std::string_view version) {
  std::vector<int> parts;
  for (const std::string& part : split(version, '.'))
    parts.push_back(static_cast<int>(std::strtol(part.c_str(), nullptr, 10)));
  parts.resize(std::max<size_t>(parts.size(), 2));
  return parts;
}

unsigned Toolkit::number() const {
  return static_cast<unsigned>((version_parts(version)[0] * 100) + version_parts(version)[1]);
}

bool Toolkit::accepts(const std::string& option) const {
  return std::ranges::count(optional_options(), option) == 0 || std::ranges::count(accepted, option) != 0;
}

bool Toolkit::accepts(const Configuration& configuration) const {
  return std::ranges::all_of(configuration.options, [&](const std::string& option) { return accepts(option); });
}

bool Toolkit::builds_for(unsigned arch) const {
  return kind == Kind::Nvcc || std::ranges::count(architectures, static_cast<int>(arch)) != 0;
}

std::vector<Toolkit> installed_toolkits(Sandbox& sandbox) {
  std::map<std::vector<int>, Toolkit> by_version;
  for (const Candidate& candidate : candidates()) {
    if (const auto toolkit = try_probe(sandbox, candidate))
      by_version.try_emplace(version_parts(toolkit->version), *toolkit);
  }
  std::vector<Toolkit> toolkits;
  toolkits.reserve(by_version.size());
  for (auto& [version, toolkit] : by_version) toolkits.push_back(std::move(toolkit));
  return toolkits;
}

Toolkit choose_toolkit(Sandbox& sandbox, const std::string& wanted) {
  if (!wanted.empty() && !is_version(wanted)) return toolkit_at(sandbox, wanted, "given");
  std::set<std::string> others;
  for (const Candidate& candidate : candidates()) {
    const auto toolkit = try_probe(sandbox, candidate);
    if (!toolkit) continue;
    if (wanted.empty() || (toolkit->version + ".").starts_with(wanted + ".")) return *toolkit;
    others.insert(toolkit->version);
  }
  const std::string found = others.empty() ? "" : fmt::format(" (found {})", fmt::join(others, ", "));
  throw MachineError(fmt::format("NVRTC {}is not installed{}; run `warpsmith toolkits add {}`, or give --toolkit PATH",
                                 wanted.empty() ? "" : wanted + " ", found, wanted.empty() ? "13.0" : wanted));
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
  const Exit exit =
      sandbox.run({.arguments = tool({*installer, "create", "--yes", "--quiet", "--no-deps", "--prefix", prefix,
                                      "--override-channels", "--channel", "conda-forge", "cuda-nvrtc=" + version},
                                     Reach::Everything),
                   .limits = {.seconds = 1800},
                   .scratch = staging.path(),
                   .environment = variables});
  if (!exit.ok()) {
    throw MachineError(
        fmt::format("{} could not install cuda-nvrtc {} from conda-forge; check the version and the network:\n{}",
                    installer->filename().string(), version, trim(exit.errors + exit.output)));
  }
  const fs::path destination = home / toolkit_at(sandbox, prefix, "added").version;
  if (!fs::exists(destination)) fs::rename(prefix, destination);
  return toolkit_at(sandbox, destination, "added");
}

fs::path build_prefix() {
  // An installed program must not depend on what its builder happens to have, or others may not read.
  return fs::exists(program_folder() / "CMakeCache.txt") ? fs::path(WARPSMITH_BUILD_PREFIX) : program_folder();
}

std::optional<fs::path> find_cuda_tool(const std::string& name) {
  if (auto found = find_program(name)) return found;
  for (const fs::path& prefix : {fs::path(environment("CUDA_HOME")), fs::path("/usr/local/cuda"), build_prefix()}) {
    if (auto found = find_program(prefix / "bin" / name); found && !prefix.empty()) return found;
  }
  return std::nullopt;
}

std::optional<Toolkit> find_nvcc(Sandbox& sandbox) {
  const auto nvcc = find_cuda_tool("nvcc");
  if (!nvcc) return std::nullopt;
  const std::string release = line_with(sandbox.run({.arguments = tool({*nvcc, "--version"})}).output, {", V"});
  if (release.empty()) return std::nullopt;
  Toolkit toolkit{.kind = Toolkit::Kind::Nvcc, .path = *nvcc, .version = release.substr(release.rfind('V') + 1)};
  toolkit.accepted = {"--dopt=on", "--jump-table-density=0"};
  if (toolkit.number() >= 1209) toolkit.accepted.insert(toolkit.accepted.end(), {"-Ofc=min", "-Ofc=mid", "-Ofc=max"});
  return toolkit;
}

}  // namespace warpsmith
