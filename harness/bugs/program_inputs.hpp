// The arguments and the data files of a whole program, in a finding.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/model/unit.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

/// Adds to finding.json and to the finding's files, if the case is a whole program.
void add_program_inputs(const Case& subject, nlohmann::json& summary, FileSet& files);

/// A finding that names none has none. Throws if they are damaged, or over the limits of model/whole_program.hpp.
void read_program_inputs(const fs::path& folder, const nlohmann::json& summary, Case& subject);

}  // namespace warpsmith
