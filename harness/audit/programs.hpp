// The programs that an audit looks at, a batch at a time.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/languages/profiles.hpp"

namespace warpsmith {

struct NamedCases {
  std::vector<Case> cases;
  std::vector<std::string> names;  ///< A file, or as in "seed 7".
};

/// Either files or generated programs.
struct AuditedPrograms {
  std::vector<fs::path> files;
  std::vector<ProfileMix> mixes;
  u64 first_seed = 0;
  u64 seeds = 0;

  [[nodiscard]] u64 count() const { return seeds + files.size(); }
  /// Calls `visit` from many threads, with each batch of one language, its lab and its number. Returns how many
  /// programs are invalid.
  u64 each_batch(const Lab& lab, u64 size, const std::function<void(const Lab&, const NamedCases&, u64)>& visit) const;
};

/// The program files that are named, or lie under a folder that is.
std::vector<fs::path> program_files(const std::vector<std::string>& paths);

}  // namespace warpsmith
