// What commands print on standard output about findings: a JSON object, or lines for a person.
#pragma once

#include <variant>

#include "harness/report/overview.hpp"

namespace warpsmith::cli {

/// One JSON object on standard output. The JSON library stays in one file, since it is slow to compile.
class JsonObject {
 public:
  using Value =
      std::variant<std::nullptr_t, bool, u64, double, std::string, std::vector<std::string>, std::vector<JsonObject>>;
  using Members = std::vector<std::pair<std::string, Value>>;

  JsonObject(std::initializer_list<Members::value_type> members);
  JsonObject& add(std::string key, Value value);
  void print() const;
  [[nodiscard]] const Members& members() const { return members_; }

 private:
  Members members_;
};

/// An empty `folder` means that the finding was not saved.
JsonObject finding_json(const Finding& finding, const fs::path& folder);
std::vector<JsonObject> rows_json(std::span<const Row> rows);

/// The members that the results of `run` and `check` have in common.
JsonObject result_json(const std::string& target, u64 programs, u64 invalid, double per_second,
                       std::vector<JsonObject> findings);

/// The same with what `run`, `status` and `merge` have in common.
JsonObject campaign_json(const std::string& target, const std::string& toolkit, const Totals& totals, double per_second,
                         std::span<const Finding> findings, const fs::path& crashes);

void print_finding(const Finding& finding, const fs::path& folder);
void print_rows(std::string_view heading, std::span<const Row> rows);

}  // namespace warpsmith::cli
