// A campaign's overview on standard output, as `status` and `merge` print it.
#pragma once

#include "harness/cli/output.hpp"
#include "harness/report/overview.hpp"

namespace warpsmith::cli {

Json overview_json(const Overview& overview, const fs::path& folder);

/// `more` is added to the JSON.
void print_overview(const Overview& overview, const fs::path& folder, bool json, const Json& more = Json::object());

/// One character for each value. A denser one stands for a higher value.
std::string spark_line(std::span<const double> values);

}  // namespace warpsmith::cli
