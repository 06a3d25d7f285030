#include "harness/model/whole_program.hpp"

#include <regex>

#include "generator/core/text.hpp"

namespace warpsmith {
namespace {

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

Launch program_launch() { return {.shape = {}, .arguments = {{"output", ""}, {"summary", ""}}}; }

bool is_data_path(const std::string& path) {
  const std::vector<std::string> parts = split(path, '/');
  return !parts.empty() && parts[0] != kProgramName && !path.ends_with('/') && printable(path) == path &&
         std::ranges::none_of(parts,
                              [](const std::string& part) { return part.empty() || part == "." || part == ".."; });
}

RunOutput program_output(const std::string& printed, int status) {
  std::string output;
  for (const std::string& line : split(printed, '\n')) output += without_times(line) + "\n";
  std::string summary = fmt::format("exit status {}\n{} lines\n", status, std::ranges::count(output, '\n'));
  return {.buffers = {std::move(output), std::move(summary)}, .exit_status = status};
}

}  // namespace warpsmith
