// A finding's inputs.json, expected.json and actual.json.
#pragma once

#include "harness/model/sample.hpp"

namespace warpsmith {

FileSet launch_files(const Sample& sample);

/// The sample must have its failure and its mismatch already. Throws UsageError, or what the JSON library throws.
void read_launch_files(const fs::path& folder, Sample& sample);

}  // namespace warpsmith
