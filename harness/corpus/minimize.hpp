// Makes a corpus small without losing an output feature.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

struct MinimizeOptions {
  /// Also reduce each program that is kept, for up to this long.
  std::optional<double> shrink_seconds{};
};

struct CorpusSize {
  u64 programs = 0;
  u64 features = 0;
  u64 bytes = 0;
};

struct Minimized {
  CorpusSize before;  ///< Without the files that were skipped.
  CorpusSize after;
  std::vector<std::string> skipped;  ///< For each such file, its name and why.
};

/// Builds each program under `from` at all of the lab's levels, and writes those that are needed to `to`, which must
/// be new or empty. `progress` gets a line for the user now and then.
Minimized minimize_corpus(const Lab& lab, const fs::path& from, const fs::path& to, const MinimizeOptions& options,
                          const std::function<void(const std::string&)>& progress);

/// Throws UsageError unless a corpus can be minimized from the one folder into the other.
void check_minimize_folders(const fs::path& from, const fs::path& to);

}  // namespace warpsmith
