#include "harness/compilers/fingerprint.hpp"

#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/support/archive.hpp"
#include "harness/support/parallel.hpp"

namespace warpsmith {

std::string fingerprint_of(const Toolkit& toolkit, std::span<const fs::path> others) {
  const CudaParts& parts = toolkit.parts;
  std::vector<fs::path> named{toolkit.path, parts.ptxas, parts.nvrtc, parts.linker};
  named.insert(named.end(), others.begin(), others.end());
  auto add = [&](const fs::path& folder, const char* pattern) {
    std::ranges::copy(matching_paths(folder, pattern), std::back_inserter(named));
  };
  // The driver programs of nvcc and clang are small, and stay the same when the compiler behind them changes.
  add(toolkit.path.parent_path(), "libnvrtc-builtins.so*");
  add(parts.root, "{bin/cudafe++,nvvm/bin/cicc,nvvm/libdevice/*.bc}");
  std::error_code absent;
  if (!toolkit.release.empty())
    add(fs::canonical(toolkit.path, absent).parent_path().parent_path(), "lib/{libLLVM*.so*,libclang-cpp.so*}");

  std::set<fs::path> real;
  for (const fs::path& path : named) {
    if (fs::is_regular_file(path, absent)) real.insert(fs::canonical(path));
  }
  const std::vector<fs::path> files(real.begin(), real.end());
  std::vector<u64> sums(files.size());
  parallel_for(files.size(), available_cores(), [&](size_t i) { sums[i] = checksum_of_file(files[i]); });
  std::ranges::sort(sums);
  return fmt::format("{:016x}",
                     stable_hash(fmt::format("{} {} {}", toolkit.version, toolkit.release, fmt::join(sums, " "))));
}

}  // namespace warpsmith
