// What commands print on standard output about bugs: a JSON object, or lines for a person.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/report/overview.hpp"

namespace warpsmith::cli {

using Json = nlohmann::ordered_json;

void print_json(const Json& json);
inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
/// The members of both objects.
Json with(Json object, const Json& more);

/// Null for a bug that is unmarked.
Json mark_json(const Mark& mark);
/// An empty `folder` means that the bug was not saved.
Json bug_json(const Bug& bug, const fs::path& folder);
Json rows_json(std::span<const TextRow> rows);
inline Json rows_json(std::span<const Row> rows) { return rows_json(as_text(rows)); }
/// The members that the results of `run` and `check` have in common.
Json result_json(const std::string& target, u64 programs, u64 invalid, double per_second, const Json& findings);
/// The same with what `run`, `status` and `merge` have in common.
Json campaign_json(const std::string& target, const std::string& toolkit, const Totals& totals, double per_second,
                   std::span<const Bug> bugs, const fs::path& crashes);

std::string neighbour_line(const Neighbour& near);
/// `with_remedies`: also the right versions and the workarounds of its nearest bugs.
void print_bug(const Bug& bug, const fs::path& folder, bool with_remedies = false);
/// "new", "known", "marked" or "suspect-reference".
const char* label_of(const Bug& bug);
void print_rows(std::string_view heading, std::span<const TextRow> rows);
inline void print_rows(std::string_view heading, std::span<const Row> rows) { print_rows(heading, as_text(rows)); }

}  // namespace warpsmith::cli
