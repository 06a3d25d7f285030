// A history on standard output, and as the cases of a gate.
#pragma once

#include "harness/cli/gate.hpp"
#include "harness/cli/output.hpp"
#include "harness/history/history.hpp"

namespace warpsmith::cli {

/// The members that replace or add to those of the last night's campaign.
Json history_json(const History& history);

/// The last night in a line, and each bug that it has changed.
void print_changes(const History& history);

/// The changes, and then all else. `more` is added to the JSON.
void print_history(const History& history, bool json, const Json& more = Json::object());

std::vector<GateCase> gate_cases(const History& history);

}  // namespace warpsmith::cli
