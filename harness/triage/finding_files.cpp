// A finding as files, and back.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "generator/program/text.hpp"
#include "harness/compile/configuration.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"
#include "harness/support/words.hpp"
#include "harness/triage/finding.hpp"

namespace warpsmith {

using Json = nlohmann::json;

// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent lookup.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, name, result)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Versions, warpsmith, toolkit, target, arch, gpu, driver)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Signature, traits, cures, anchor, fails_unoptimized, triggers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Blame, stage, ptx, lowest_level, levels, toolkits, first_bad, first_fixed,
                                   architectures, nvcc, workarounds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reduction, from_statements, to_statements, candidates, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mismatch, launch, argument, offset, expected, actual, wrong_words)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tolerance, argument, offset, error)
// NOLINTEND(misc-use-internal-linkage)

namespace {

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

/// The library would convert -1 or 1e30 to a count without a word.
void check_numbers(const Json& json, const std::string& key) {
  if (json.is_number() && !json.is_number_unsigned() && key != "error" && !key.ends_with("seconds"))
    throw UsageError(fmt::format("{:?} is no whole number from 0 on", key.substr(0, 40)));
  if (!json.is_structured()) return;
  for (auto part = json.begin(); part != json.end(); ++part) check_numbers(*part, json.is_object() ? part.key() : key);
}

Json read_json(const fs::path& path) {
  constexpr int kMaxDepth = 16;
  const std::string text = read_file(path);
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    const char c = text[at];
    quoted = quoted != (c == '"');
    if (!quoted) depth += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
    if (depth > kMaxDepth) throw UsageError(fmt::format("its JSON is nested more than {} deep", kMaxDepth));
  }
  Json json = Json::parse(text);
  check_numbers(json, "");
  return json;
}

Json buffer_json(const std::string& bytes) { return {{"bytes", bytes.size()}, {"words", format_words(bytes)}}; }

std::string buffer_from(const Json& json) {
  std::string text;
  for (const Json& line : json.at("words")) text += line.get<std::string>() + "\n";
  std::string bytes = parse_words(text, "a buffer");
  const auto size = json.at("bytes").get<size_t>();
  if (size > bytes.size() || size + 3 < bytes.size()) throw UsageError("a buffer's words do not match its size");
  bytes.resize(size);
  return bytes;
}

Json buffers_json(const std::vector<std::string>& buffers) {
  Json list = Json::array();
  for (const std::string& bytes : buffers) list.push_back(buffer_json(bytes));
  return list;
}

std::vector<std::string> buffers_from(const Json& list) {
  std::vector<std::string> buffers;
  for (const Json& json : list) buffers.push_back(buffer_from(json));
  return buffers;
}

Json launch_json(const Launch& launch) {
  Json arguments = Json::array();
  for (const Argument& a : launch.arguments) {
    arguments.push_back(buffer_json(a.bytes));
    arguments.back().update({{"name", a.name}, {"by_value", a.by_value}});
  }
  return {{"grid", launch.shape.grid},
          {"block", launch.shape.block},
          {"shared_bytes", launch.shared_bytes},
          {"stack_bytes", launch.stack_bytes},
          {"arguments", arguments}};
}

bool is_name(std::string_view text, std::string_view also) {
  return !text.empty() && text.size() < 200 && text[0] != '.' &&
         std::ranges::all_of(
             text, [&](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(also, {&c, 1}); });
}

/// Names go into paths and into C++, so a stored one is checked before it is trusted.
std::string name_from(const Json& json, std::string_view also) {
  auto name = json.get<std::string>();
  if (!is_name(name, also)) throw UsageError(fmt::format("{:?} is no name", name.substr(0, 40)));
  return name;
}

Launch launch_from(const Json& json) {
  Launch launch{.shape = {json.at("grid"), json.at("block")},
                .shared_bytes = json.at("shared_bytes"),
                .stack_bytes = json.at("stack_bytes"),
                .arguments = {}};
  for (const Json& a : json.at("arguments"))
    launch.arguments.push_back({name_from(a.at("name"), "_"), buffer_from(a), a.at("by_value")});
  return launch;
}

Json summary_json(const Finding& f) {
  std::vector<Row> evidence = f.evidence;
  for (Row& row : evidence) row.result = scrub(row.result);
  return {{"format", kFindingFormat},
          {"id", f.id},
          {"title", scrub(f.title())},
          {"kind", name_of(f.failure.kind)},
          {"level", f.failure.level},
          {"detail", scrub(f.failure.detail)},
          {"kernel", f.subject.kernel},
          {"source_options", f.subject.options},
          {"options", f.options},
          {"versions", f.versions},
          {"emulated", f.emulated()},
          {"mismatch", f.mismatch ? Json(*f.mismatch) : Json()},
          {"reproduced", f.reproduced},
          {"tries", f.tries},
          {"reliability", f.reliability()},
          {"suspect_reference", f.suspect_reference},
          {"needs_unit", f.needs_unit},
          {"signature", f.signature},
          {"reduction", f.reduction},
          {"blame", f.blame},
          {"evidence", evidence},
          {"standalone", scrub(f.standalone)},
          {"known", f.known},
          {"count", f.count},
          {"repeat_seconds", f.repeat_seconds}};
}

void read_summary(const Json& json, Finding& f) {
  if (const unsigned format = json.at("format"); format != kFindingFormat) {
    throw UsageError(
        fmt::format("this warpsmith reads finding format {}, not {}; use a newer one", kFindingFormat, format));
  }
  const auto kind = find_named<Kind>(kKindNames, json.at("kind").get<std::string>());
  if (!kind) throw UsageError("its kind is unknown");
  f.id = name_from(json.at("id"), "_-.");
  f.failure = {*kind, configuration(json.at("level").get<std::string>()).name, json.at("detail")};
  f.subject.kernel = name_from(json.at("kernel"), "_");
  if (!json.at("mismatch").is_null()) f.mismatch = json.at("mismatch").get<Mismatch>();
  auto get = [&](const char* key, auto& member) { json.at(key).get_to(member); };
  get("source_options", f.subject.options);
  get("options", f.options);
  get("versions", f.versions);
  get("reproduced", f.reproduced);
  get("tries", f.tries);
  get("suspect_reference", f.suspect_reference);
  get("needs_unit", f.needs_unit);
  get("signature", f.signature);
  get("reduction", f.reduction);
  Json blame = json.at("blame");
  // The first findings of this format lack it.
  blame.emplace("ptx", "");
  blame.get_to(f.blame);
  get("evidence", f.evidence);
  get("standalone", f.standalone);
  get("known", f.known);
  get("count", f.count);
  get("repeat_seconds", f.repeat_seconds);
}

void read_runs(const fs::path& folder, Finding& f) {
  for (const Json& json : read_json(folder / "inputs.json")) f.subject.launches.push_back(launch_from(json));
  for (Json& json : read_json(folder / "expected.json")) {
    // JSON has no infinity: a bound that is lost is written as null.
    for (Json& t : json.at("tolerances")) {
      if (t.at("error").is_null()) t["error"] = std::numeric_limits<double>::infinity();
    }
    f.subject.expected.push_back({buffers_from(json.at("buffers")), json.at("tolerances")});
  }
  for (const Json& json : read_json(folder / "actual.json"))
    f.actual.push_back({buffers_from(json.at("buffers")), json.at("guards_intact")});
  const Case& c = f.subject;
  bool fits = c.expected.empty() ? is_compile_time(f.failure.kind) : c.expected.size() == c.launches.size();
  for (size_t i = 0; fits && i < c.expected.size(); ++i)
    fits = c.expected[i].buffers.size() == c.launches[i].arguments.size();
  if (f.mismatch)
    fits = fits && f.mismatch->launch < c.expected.size() &&
           f.mismatch->argument < c.launches[f.mismatch->launch].arguments.size();
  if (!fits) throw UsageError("its inputs and outputs do not belong together");
}

bool is_attachment(const fs::path& relative) {
  return relative.stem() == "original" || relative.parent_path() == "samples" || relative.extension() == ".ptx" ||
         relative.extension() == ".sass";
}

}  // namespace

FileSet finding_files(const Finding& f) {
  FileSet files = f.attachments;
  Json inputs = Json::array();
  Json expected = Json::array();
  Json actual = Json::array();
  for (const Launch& launch : f.subject.launches) inputs.push_back(launch_json(launch));
  for (const ExpectedOutput& e : f.subject.expected)
    expected.push_back({{"buffers", buffers_json(e.buffers)}, {"tolerances", e.tolerances}});
  for (const RunOutput& a : f.actual)
    actual.push_back({{"buffers", buffers_json(a.buffers)}, {"guards_intact", a.guards_intact}});
  files["finding.json"] = dump(summary_json(f));
  files["inputs.json"] = dump(inputs);
  files["expected.json"] = dump(expected);
  files["actual.json"] = dump(actual);
  files["kernel.cu"] = f.subject.source;
  files["log.txt"] = scrub(f.log);
  if (f.subject.program) files[kProgramFile] = to_text(*f.subject.program);
  return files;
}

Finding load_finding(const fs::path& folder) {
  if (!fs::exists(folder / "finding.json")) {
    throw UsageError(folder.string() +
                     " is no finding: it has no finding.json; give one of the folders in a campaign's crashes/");
  }
  Finding f;
  try {
    read_summary(read_json(folder / "finding.json"), f);
    read_runs(folder, f);
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("the finding in {} is damaged: {}", folder.string(), printable(error.what())));
  }
  f.subject.source = read_file(folder / "kernel.cu");
  f.log = read_file(folder / "log.txt");
  if (fs::exists(folder / kProgramFile)) f.subject.program = load_program(folder / kProgramFile).program;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path relative = entry.path().lexically_relative(folder);
    if (entry.is_regular_file() && is_attachment(relative)) f.attachments[relative] = read_file(entry.path());
  }
  return f;
}

}  // namespace warpsmith
