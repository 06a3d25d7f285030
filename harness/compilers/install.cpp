#include "harness/compilers/install.hpp"

#include "harness/compilers/nvrtc_search.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {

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
  const fs::path destination = home / nvrtc_at(sandbox, prefix, "added").version;
  if (!fs::exists(destination)) fs::rename(prefix, destination);
  return nvrtc_at(sandbox, destination, "added");
}

}  // namespace warpsmith
