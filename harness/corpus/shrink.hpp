// Reduces the programs of a corpus to what their features need. It can be stopped at any moment, and goes on later.
#pragma once

#include "harness/corpus/observe.hpp"

namespace warpsmith {

/// In a corpus: a hidden folder with a file for each program that is still to be shrunk. That has its name, and lists
/// the features that it must keep.
inline constexpr const char* kShrinkFolder = ".shrink";

std::string owed_file(const OutputFeatures& owed);

/// Works through that folder. Each program gets about `seconds` of one core.
void shrink_corpus(const Lab& lab, const fs::path& corpus, const Levels& levels, double seconds,
                   const Announce& progress);

}  // namespace warpsmith
