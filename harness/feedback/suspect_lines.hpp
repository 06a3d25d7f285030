// Points to the lines of PTX or SASS in which a bug likely lies.
#pragma once

#include <string>
#include <vector>

namespace warpsmith {

/// The instructions of `wrong` that `right` lacks, each with its line's number in front. Names of registers and labels
/// do not count. Empty if the two differ so much that this says nothing.
std::vector<std::string> suspect_lines(std::string_view wrong, std::string_view right);

}  // namespace warpsmith
