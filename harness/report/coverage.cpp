#include "harness/report/coverage.hpp"

#include <nlohmann/json.hpp>

#include "harness/model/setup.hpp"
#include "harness/report/html.hpp"
#include "harness/support/privacy.hpp"

namespace warpsmith {

size_t CoverageTable::count(Covered::State state) const {
  return static_cast<size_t>(std::ranges::count(rows, state, &Covered::state));
}

std::string heading_of(const CoverageTable& table) {
  std::string language = table.language;
  for (char& c : language) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (table.of == CoverageTable::Of::Levels) return language + " levels";
  return language + (table.language == "ptx" ? " forms" : " operations");
}

std::string why_not_run(const Coverage& coverage, const CoverageTable& table, const Covered& row) {
  const Abilities can = abilities_of(coverage.target);
  switch (row.state()) {
    case Covered::State::Ran: return "";
    case Covered::State::Unavailable: return row.lack;
    case Covered::State::NotDrawn: break;
    case Covered::State::Compiled:
      if (!can.runs_kernels) return "only compiled, since the target runs no kernels";
      if (!can.sees_back_end && table.language == "ptx") return "only compiled, since PTX programs need a GPU";
      return "only compiled, since the target could not run those programs";
  }
  if (table.of == CoverageTable::Of::Levels) return "has not had its turn yet";
  return coverage.profile.empty() ? "has not come up yet" : "has not come up with --profile " + coverage.profile;
}

std::vector<Untested> untested_of(const Coverage& coverage, const CoverageTable& table) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Covered& row : table.rows) {
    if (row.ran == 0) by_reason[why_not_run(coverage, table, row)].push_back(row.name);
  }
  std::vector<Untested> groups;
  for (auto& [why, names] : by_reason) {
    std::ranges::sort(names);
    groups.push_back({why, std::move(names)});
  }
  std::ranges::stable_sort(groups, std::greater{}, [](const Untested& group) { return group.names.size(); });
  return groups;
}

std::string coverage_section(const Coverage& coverage) {
  using nlohmann::json;
  if (coverage.tables.empty()) return "";
  json tables = json::array();
  for (const CoverageTable& table : coverage.tables) {
    json tested = json::array();
    for (const Covered& row : table.rows) {
      if (row.ran + row.compiled != 0)
        tested.push_back({{"name", row.name}, {"count", row.ran != 0 ? row.ran : row.compiled}, {"ran", row.ran != 0}});
    }
    json untested = json::array();
    for (const Untested& group : untested_of(coverage, table))
      untested.push_back({{"why", scrub(group.why)}, {"names", group.names}});
    const size_t ran = table.count(Covered::State::Ran);
    tables.push_back({{"heading", heading_of(table)},
                      {"all", table.rows.size()},
                      {"ran", ran},
                      {"percent", 100 * ran / std::max<size_t>(table.rows.size(), 1)},
                      {"tested", std::move(tested)},
                      {"untested", std::move(untested)}});
  }
  return fill_html("coverage.html", {{"tables", std::move(tables)}}, {});
}

}  // namespace warpsmith
