// Packs files as a .tar.gz.
#pragma once

#include "harness/support/files.hpp"

namespace warpsmith {

/// The files lie in one folder of this name. They have no owner, and a script is executable.
std::string tar_gz(const std::string& folder, const FileSet& files);

}  // namespace warpsmith
