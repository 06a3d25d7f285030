// Makes a corpus small: without losing an output feature, or within a budget.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

struct MinimizeOptions {
  Levels levels;
  std::optional<u64> max_programs{};
  /// Also reduce each program that is kept, for about this many core-seconds.
  std::optional<double> shrink_seconds{};
  bool keep_failed = true;
  /// The texts of programs that have once failed, the most important first.
  std::vector<std::string> failed{};
};

struct CorpusSize {
  u64 programs = 0;
  u64 features = 0;
  u64 bytes = 0;
};

struct Minimized {
  CorpusSize before;  ///< Without the files that were skipped.
  CorpusSize after;
  u64 failed = 0;                    ///< Of the programs after, those that have once failed.
  std::vector<CorpusSize> growth;    ///< What the most valuable 1, 3, 10, 30 and so on have between them.
  std::vector<std::string> skipped;  ///< For each such file, its name and why.
};

/// Builds each program under `from`, and writes those that are needed to `to`. That must be new or empty, or else hold
/// the same work where shrinking was stopped. `progress` gets a line for the user now and then.
Minimized minimize_corpus(const Lab& lab, const fs::path& from, const fs::path& to, const MinimizeOptions& options,
                          const Announce& progress);

/// Throws UsageError unless a corpus can be minimized from the one folder into the other.
void check_minimize_folders(const fs::path& from, const fs::path& to);

}  // namespace warpsmith
