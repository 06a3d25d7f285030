#include "harness/model/unit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>
#include <set>

#include "generator/program/sexpr.hpp"
#include "generator/program/text.hpp"
#include "generator/reference/reference.hpp"
#include "harness/support/archive.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith {

namespace {

std::string in_namespace(const Unit& unit, size_t index, const Case& one, const std::string& text) {
  if (unit.scopes[index].empty()) return text;
  return fmt::format("#define {0} {1}\nnamespace case{2} {{\n{3}}}\n#undef {0}\n\n", one.kernel, unit.kernels[index],
                     index, text);
}

/// Headers must be read outside the namespaces. Their guards make nothing of the same lines inside.
std::string includes_before(std::span<const Case* const> cases) {
  std::set<std::string> lines;
  for (const Case* one : cases.size() > 1 ? cases : cases.first(0)) {
    for (const std::string& line : split(one->includes(), '\n')) {
      if (!line.empty()) lines.insert(line + "\n");
    }
  }
  return fmt::format("{}", fmt::join(lines, ""));
}

std::string without_times(std::string line) {
  constexpr size_t kLongestLine = 1000;
  static const std::array patterns{std::regex(kPrintedTimes[0].first, std::regex::extended),
                                   std::regex(kPrintedTimes[1].first, std::regex::extended)};
  if (line.size() > kLongestLine) return line;
  for (size_t i = 0; i < patterns.size(); ++i)
    line = std::regex_replace(line, patterns.at(i), kPrintedTimes.at(i).second, std::regex_constants::format_sed);
  return line;
}

}  // namespace

std::string Case::includes() const {
  size_t end = 0;
  while (!foreign() && source.compare(end, 8, "#include") == 0)
    end = std::min(source.find('\n', end), source.size() - 1) + 1;
  return source.substr(0, end);
}

void Case::set_files(std::vector<std::string> all) {
  source = all.at(0);
  parts = all.size() > 1 ? std::move(all) : std::vector<std::string>{};
}

Launch program_launch() { return {.shape = {}, .arguments = {{"output", ""}, {"summary", ""}}}; }

RunOutput program_output(const std::string& printed, int status) {
  std::string output;
  for (const std::string& line : split(printed, '\n')) output += without_times(line) + "\n";
  std::string summary = fmt::format("exit status {}\n{} lines\n", status, std::ranges::count(output, '\n'));
  return {{std::move(output), std::move(summary)}};
}

bool ended_well(const RunOutput& output) { return output.buffers.at(1).starts_with("exit status 0\n"); }

Case make_case(Program program, std::vector<ExpectedOutput> expected) {
  Case made{.source = to_cuda(program),
            .kernel = std::string(kKernelName),
            .needs = needs_of(program),
            .expected = std::move(expected)};
  for (u32 set = 0; set < program.input_sets; ++set) made.launches.push_back(launch_of(program, set));
  made.program = std::make_shared<const Program>(std::move(program));
  return made;
}

std::optional<Case> try_case(Program program) {
  ReferenceResult result = guard_and_run(program);
  if (!result) return std::nullopt;
  return make_case(std::move(program), std::move(result.outputs));
}

std::string program_text(std::string_view bytes, const std::string& origin) {
  std::string text = gunzip_if_packed(bytes, kMaxTextBytes, origin);
  refuse_utf16(text, origin);
  return text;
}

Case load_program(const fs::path& path) {
  try {
    Program program = parse_program(read_program_text(path));
    ReferenceResult result = run_reference(program);
    if (result.refusal)
      throw UsageError(fmt::format("{} is not well defined: {}", path.string(), result.refusal->message));
    return make_case(std::move(program), std::move(result.outputs));
  } catch (const MalformedProgram& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

Unit make_unit(std::vector<const Case*> cases) {
  Unit unit;
  unit.source = includes_before(cases);
  const bool alone = cases.size() == 1;
  for (size_t i = 0; i < cases.size(); ++i) {
    const Case& one = *cases[i];
    unit.kernels.push_back(alone ? one.kernel : fmt::format("kernel{}", i));
    unit.scopes.push_back(alone ? "" : fmt::format("case{}::", i));
    unit.source += in_namespace(unit, i, one, one.source);
    unit.needs = unit.needs | one.needs;
    unit.minimal = unit.minimal || one.minimal;
  }
  unit.cases = std::move(cases);
  return unit;
}

std::vector<std::string> linked_sources(const Unit& unit) {
  std::vector<std::string> sources;
  for (size_t i = 0; i < unit.cases.size(); ++i) {
    const Case& one = *unit.cases[i];
    std::vector<std::string> parts = one.parts;
    if (parts.empty()) parts = one.program ? to_cuda_units(*one.program) : std::vector{one.source};
    sources.resize(std::max(sources.size(), parts.size()), includes_before(unit.cases));
    for (size_t part = 0; part < parts.size(); ++part) sources[part] += in_namespace(unit, i, one, parts[part]);
  }
  return sources;
}

std::string part_file(size_t index) { return fmt::format("unit{}.cu", index + 1); }

Case case_in_unit(const Unit& unit, size_t index) {
  const Case& one = *unit.cases[index];
  // The using-declaration lets a reproducer name the kernel as it would a single one.
  const std::string visible =
      unit.scopes[index].empty() ? "" : fmt::format("using {}{};\n", unit.scopes[index], unit.kernels[index]);
  return {.source = unit.source + visible,
          .kernel = unit.kernels[index],
          .needs = unit.needs,
          .minimal = unit.minimal,
          .launches = one.launches,
          .expected = one.expected,
          .parts = linked_sources(unit),
          .generated = true};
}

std::vector<const Case*> pointers_to(std::span<const Case> cases) {
  std::vector<const Case*> pointers;
  pointers.reserve(cases.size());
  for (const Case& one : cases) pointers.push_back(&one);
  return pointers;
}

}  // namespace warpsmith
