// Which versions of a compiler have a bug, as the page says it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "harness/model/sample.hpp"

namespace warpsmith {

/// The "rows" of the table, each "right", "wrong" or "not tried"; and "wrong_in", "since", "last_right" and "fixed_in",
/// which sum them up. A version that does not apply is empty.
nlohmann::json versions_data(const Sample& sample);

}  // namespace warpsmith
