#include "harness/cli/output.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/report/tracker_text.hpp"
#include "harness/support/text.hpp"

namespace warpsmith::cli {
namespace {

using Json = nlohmann::ordered_json;

Json convert(const JsonObject& object) {
  Json json = Json::object();
  for (const auto& [key, value] : object.members()) {
    Json& member = json[key];
    std::visit(
        [&]<class T>(const T& held) {
          if constexpr (std::is_same_v<T, std::vector<JsonObject>>) {
            member = Json::array();
            for (const JsonObject& element : held) member.push_back(convert(element));
          } else {
            member = held;
          }
        },
        value);
  }
  return json;
}

}  // namespace

JsonObject::JsonObject(std::initializer_list<Members::value_type> members) : members_(members) {}

JsonObject& JsonObject::add(std::string key, Value value) {
  members_.emplace_back(std::move(key), std::move(value));
  return *this;
}

void JsonObject::print() const {
  fmt::println("{}", convert(*this).dump(2, ' ', false, Json::error_handler_t::replace));
}

JsonObject finding_json(const Finding& f, const fs::path& folder) {
  return {{"id", f.id},
          {"kind", std::string(name_of(f.failure.kind))},
          {"count", f.count},
          {"path", folder.empty() ? JsonObject::Value(nullptr) : JsonObject::Value(folder.string())},
          {"title", f.title()},
          {"level", f.failure.level},
          {"reliability", f.reliability()},
          {"known", f.known},
          {"suspect_reference", f.suspect_reference}};
}

std::vector<JsonObject> rows_json(std::span<const Row> rows) {
  std::vector<JsonObject> list;
  for (const Row& row : rows) list.push_back({{"name", row.name}, {"result", row.result}});
  return list;
}

JsonObject result_json(const std::string& target, u64 programs, u64 invalid, double per_second,
                       std::vector<JsonObject> findings) {
  return {{"target", target},
          {"programs", programs},
          {"invalid_programs", invalid},
          {"programs_per_second", per_second},
          {"findings", std::move(findings)}};
}

JsonObject campaign_json(const std::string& target, const std::string& toolkit, const Totals& totals, double per_second,
                         std::span<const Finding> findings, const fs::path& crashes) {
  std::vector<JsonObject> list;
  u64 untriaged = totals.waiting;
  u64 new_bugs = 0;
  for (const Finding& finding : findings) {
    list.push_back(finding_json(finding, crashes / finding.id));
    if (!finding.known && finding.standalone.empty()) ++untriaged;
    if (finding.is_new()) ++new_bugs;
  }
  return result_json(target, totals.programs, totals.invalid, per_second, std::move(list))
      .add("incomplete_programs", totals.incomplete)
      .add("failures", totals.failures)
      .add("dismissed_failures", totals.dismissed)
      .add("untriaged", untriaged)
      .add("new_bugs", new_bugs)
      .add("corpus_programs", totals.corpus)
      .add("features", totals.features)
      .add("toolkit", toolkit);
}

void print_finding(const Finding& f, const fs::path& folder) {
  const char* label = f.suspect_reference ? "suspect-reference" : (f.known ? "known" : "new");
  fmt::println("{} ({}, {} time{}, {})", f.title(), label, f.count, f.count == 1 ? "" : "s", f.reliability());
  if (f.mismatch) fmt::println("  {}", printable(symptom(f)));
  if (!folder.empty()) fmt::println("  {}", folder.string());
}

void print_rows(std::string_view heading, std::span<const Row> rows) {
  if (rows.empty()) return;
  size_t widest = 0;
  for (const Row& row : rows) widest = std::max(widest, row.name.size());
  fmt::println("{}:", heading);
  for (const Row& row : rows) fmt::println("  {:{}}  {}", row.name, widest, printable(row.result, 400));
}

}  // namespace warpsmith::cli
