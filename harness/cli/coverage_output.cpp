#include "harness/cli/coverage_output.hpp"

#include "harness/cli/terminal.hpp"

namespace warpsmith::cli {
namespace {

/// Of a long list. The JSON and the page have all of it.
constexpr size_t kNamesListed = 12;

void print_wrapped(const std::string& heading, std::span<const std::string> items, size_t left_out = 0) {
  constexpr size_t kColumns = 100;
  if (items.empty()) return;
  fmt::println("  {}:", printable(heading, 400));
  std::string line;
  for (const std::string& item : items) {
    if (!line.empty() && line.size() + item.size() > kColumns) fmt::println("    {},", std::exchange(line, ""));
    line += (line.empty() ? "" : ", ") + printable(item);
  }
  fmt::println("    {}{}", line, left_out == 0 ? "" : fmt::format(" and {} more", left_out));
}

void print_table(const Coverage& coverage, const CoverageTable& table) {
  using enum Covered::State;
  fmt::println("{}: {} of {} ran, {} only compiled, {} not drawn, {} unavailable",
               paint(heading_of(table), Colour::Bold), table.count(Ran), table.rows.size(), table.count(Compiled),
               table.count(NotDrawn), table.count(Unavailable));
  std::vector<std::string> counts;
  const bool any_ran = table.count(Ran) != 0;
  for (const Covered& row : table.rows) {
    if (const u64 programs = any_ran ? row.ran : row.compiled; programs != 0)
      counts.push_back(fmt::format("{} {}", row.name, programs));
  }
  const std::string verb = any_ran ? "ran" : "compiled";
  if (counts.size() <= 2 * kNamesListed) {
    print_wrapped(verb + ", in so many programs", counts);
  } else {
    print_wrapped(verb + " most often, in so many programs", std::span(counts).first(kNamesListed));
    print_wrapped(verb + " least often", std::span(counts).last(kNamesListed));
  }
  for (const auto& [why, names] : untested_of(coverage, table)) {
    const size_t listed = std::min(names.size(), kNamesListed);
    print_wrapped(fmt::format("{} did not run ({})", names.size(), why), std::span(names).first(listed),
                  names.size() - listed);
  }
}

}  // namespace

Json coverage_json(const Coverage& coverage) {
  Json tables = Json::array();
  for (const CoverageTable& table : coverage.tables) {
    Json rows = Json::array();
    for (const Covered& row : table.rows) {
      rows.push_back({{"name", row.name},
                      {"state", kCoveredNames.at(static_cast<size_t>(row.state()))},
                      {"ran", row.ran},
                      {"compiled", row.compiled},
                      {"reason", text_or_null(why_not_run(coverage, table, row))}});
    }
    tables.push_back({{"language", table.language},
                      {"of", kCoverageNames.at(static_cast<size_t>(table.of))},
                      {"rows", std::move(rows)}});
  }
  return tables;
}

void print_coverage(const Coverage& coverage) {
  for (const CoverageTable& table : coverage.tables) {
    print_table(coverage, table);
    fmt::println("");
  }
  if (!coverage.tables.empty()) fmt::println("`--json` and `warpsmith report` list every one, with its count.");
}

}  // namespace warpsmith::cli
