#include "harness/bugs/migration.hpp"

#include "harness/bugs/record_json.hpp"

namespace warpsmith {
namespace {

/// These formats kept an opinion only as a tool's name and a sentence.
Opinion opinion_in(const Json& row) {
  using enum Opinion::From;
  const std::string name = row.at("name");
  const std::string result = row.at("result");
  Opinion opinion{.from = contains(name, "host") ? Host : (contains(name, "reference") ? Reference : Sanitizer),
                  .tool = name};
  for (const Tool& tool : {kHostSanitizers, kHostRaces, kEmulatorChecks, kTrappingBuild, kWrappingPtx}) {
    if (name == tool.name) opinion = tool.says({});
  }
  if (name.starts_with("compute-sanitizer racecheck")) opinion.covers = Opinion::Covers::Memory;
  opinion.spoiled = row.value("spoiled", false);
  for (const Opinion::Says says : {Opinion::Says::Clean, Opinion::Says::CannotTell, Opinion::Says::Faulty}) {
    opinion.says = says;
    const std::string word = opinion.row().text;
    if (!result.starts_with(word)) continue;
    opinion.detail = result.substr(std::min(word.size() + 2, result.size()));
    return opinion;
  }
  throw UsageError(fmt::format("{:?} is no opinion", result.substr(0, 40)));
}

}  // namespace

void migrate_finding(Json& finding) {
  Json& blame = finding.at("blame");
  for (const char* text : {"ptx", "pass", "ir_command", "header"}) blame.emplace(text, "");
  blame.emplace("pass_number", 0);
  blame.emplace("samples_fail_with", Json::array());
  blame.emplace("suspect", SuspectLines{});
  blame["in_libdevice"] = blame.at("header").get<std::string>().starts_with("libdevice: ");
  blame["shown_again"] = !contains(blame.at("levels").dump(), "it showed when it was found");

  finding.at("signature").emplace("messages", Json::array());
  finding["own_signature"] = finding.at("signature");
  finding["other_samples"] = Json::array();
  finding["language"] = "cuda";
  for (const char* text : {"own_title", "public_report", "known_as"}) finding.emplace(text, "");
  for (const char* flag : {"whole_program", "must_link"}) finding.emplace(flag, false);
  finding.emplace("compile_limit", Sample{}.compile_limit);
  for (Json& row : finding.at("evidence")) row = opinion_in(row);
}

}  // namespace warpsmith
