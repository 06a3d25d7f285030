// A corpus as a regression suite: tests each of its programs once. It reduces nothing, and stores nothing.
#pragma once

#include "harness/corpus/given_corpus.hpp"
#include "harness/lab/lab.hpp"
#include "harness/model/bug.hpp"

namespace warpsmith {

struct FailedProgram {
  fs::path file;
  Bug bug;
};

struct ReplayedCorpus {
  std::vector<FailedProgram> failed;  ///< Each has failed again alone.
  u64 dismissed = 0;                  ///< These have not.
  u64 invalid = 0;                    ///< Of the untested ones, those that are damaged or need a newer GPU or toolkit.
  std::map<fs::path, std::string> untested;  ///< For each such file, its name and why.
};

ReplayedCorpus replay_corpus(const Lab& lab, std::span<const fs::path> files, const Announce& progress);

/// The same, with each kernel of a user's under its own name. One that was not taken, or of which no output is
/// compared, counts as untested.
ReplayedCorpus replay_corpus(const Lab& lab, const GivenCorpus& given, const Announce& progress);

}  // namespace warpsmith
