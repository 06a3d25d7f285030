// What both the page and a report say of a sample.
#pragma once

#include "harness/model/sample.hpp"
#include "harness/templates/templates.hpp"

namespace warpsmith {

/// Its launch, what went wrong, and what gets around it. It holds no local path.
Json outcome_data(const Sample& sample);

}  // namespace warpsmith
