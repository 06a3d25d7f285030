#include "harness/bugs/launch_files.hpp"

#include "harness/bugs/stored_json.hpp"
#include "harness/model/whole_program.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/words.hpp"

namespace warpsmith {

using Json = nlohmann::json;

// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent lookup.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tolerance, argument, offset, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenBytes, argument, offset, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlaceInRecord, argument, offset)
// NOLINTEND(misc-use-internal-linkage)

namespace {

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
    arguments.back().update({{"name", a.name}, {"by_value", a.by_value}, {"element", a.element}, {"unset", a.unset}});
    if (a.held_in) arguments.back()["held_in"] = *a.held_in;
  }
  return {{"grid", launch.shape.grid},           {"grid_yz", launch.grid_yz},         {"block", launch.shape.block},
          {"shared_bytes", launch.shared_bytes}, {"stack_bytes", launch.stack_bytes}, {"arguments", arguments}};
}

Launch launch_from(const Json& json) {
  Launch launch{.shape = {json.at("grid"), json.at("block")},
                .shared_bytes = json.at("shared_bytes"),
                .stack_bytes = json.at("stack_bytes"),
                .arguments = {},
                .grid_yz = json.value("grid_yz", std::array<u32, 2>{1, 1})};
  for (const Json& a : json.at("arguments")) {
    Argument argument{name_from(a.at("name"), "_"), buffer_from(a), a.at("by_value"), a.value("element", "")};
    // Earlier releases told it by its bytes.
    argument.unset =
        a.value("unset", !argument.by_value && argument.bytes.find_first_not_of(kPoison) == std::string::npos);
    if (a.contains("held_in")) {
      const PlaceInRecord field = argument.held_in.emplace(a.at("held_in").get<PlaceInRecord>());
      if (argument.by_value || field.argument >= launch.arguments.size() ||
          !launch.arguments[field.argument].by_value ||
          field.offset + sizeof(u64) > launch.arguments[field.argument].bytes.size())
        throw UsageError("a buffer's address has no place in a record");
    }
    launch.arguments.push_back(std::move(argument));
  }
  return launch;
}

}  // namespace

FileSet launch_files(const Sample& sample) {
  Json inputs = Json::array();
  Json expected = Json::array();
  Json actual = Json::array();
  for (const Launch& launch : sample.subject.launches) inputs.push_back(launch_json(launch));
  for (const ExpectedOutput& e : sample.subject.expected)
    expected.push_back(
        {{"buffers", buffers_json(e.buffers)}, {"tolerances", e.tolerances}, {"open", e.open}, {"lines", e.lines}});
  for (const RunOutput& a : sample.actual)
    actual.push_back({{"buffers", buffers_json(a.buffers)}, {"guards_intact", a.guards_intact}});
  return {{"inputs.json", dump(inputs)}, {"expected.json", dump(expected)}, {"actual.json", dump(actual)}};
}

void read_launch_files(const fs::path& folder, Sample& sample) {
  for (const Json& json : read_json(folder / "inputs.json")) sample.subject.launches.push_back(launch_from(json));
  for (Json& json : read_json(folder / "expected.json")) {
    // JSON has no infinity: a bound that is lost is written as null.
    for (Json& t : json.at("tolerances")) {
      if (t.at("error").is_null()) t["error"] = std::numeric_limits<double>::infinity();
    }
    sample.subject.expected.push_back({buffers_from(json.at("buffers")), json.at("tolerances"),
                                       json.value("open", std::vector<OpenBytes>{}), json.value("lines", false)});
  }
  for (const Json& json : read_json(folder / "actual.json"))
    sample.actual.push_back({buffers_from(json.at("buffers")), json.at("guards_intact")});
  const Case& c = sample.subject;
  bool fits = c.expected.empty() ? is_compile_time(sample.failure.kind) : c.expected.size() == c.launches.size();
  for (size_t i = 0; fits && i < c.expected.size(); ++i)
    fits = c.expected[i].buffers.size() == c.launches[i].arguments.size();
  for (const ExpectedOutput& e : c.expected) {
    fits =
        fits && e.lines == c.is<UserProgram>() && (!e.lines || e.buffers.size() == program_launch().arguments.size());
    for (const OpenBytes& open : e.open)
      fits = fits && open.argument < e.buffers.size() &&
             size_t{open.offset} + open.size <= e.buffers[open.argument].size();
  }
  if (sample.mismatch && c.is<UserProgram>())
    fits = fits && !sample.actual.empty() && sample.actual[0].buffers.size() > sample.mismatch->argument;
  if (sample.mismatch)
    fits = fits && sample.mismatch->launch < c.expected.size() &&
           sample.mismatch->argument < c.launches[sample.mismatch->launch].arguments.size();
  if (!fits) throw UsageError("its inputs and outputs do not belong together");
}

}  // namespace warpsmith
