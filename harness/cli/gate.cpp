#include "harness/cli/gate.hpp"

#include <nlohmann/json.hpp>

#include "harness/report/html.hpp"
#include "harness/report/markup.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/parallel.hpp"

namespace warpsmith::cli {
namespace {

/// GitHub takes 1 MiB of summary for a step.
constexpr size_t kRowsInSummary = 100;

/// `error` is why there is no verdict. Mostly empty.
nlohmann::json gate_data(const std::string& command, Gate gate, const std::string& error, double seconds) {
  using enum GateCase::Result;
  constexpr std::array kResultNames{"failed", "passed", "skipped"};
  std::ranges::stable_partition(gate.cases, [](const GateCase& one) { return one.result == Failed; });
  nlohmann::json cases = nlohmann::json::array();
  for (const GateCase& one : gate.cases) {
    cases.push_back({{"name", one.name},
                     {"result", kResultNames.at(static_cast<size_t>(one.result))},
                     {"word", one.word},
                     {"title", one.title},
                     {"detail", one.detail}});
  }
  return {{"command", command},
          {"class", "warpsmith." + replace_all(command, " ", ".")},
          {"subject", gate.subject},
          {"summary", gate.summary},
          {"error", error},
          {"seconds", fmt::format("{:.3f}", seconds)},
          {"failed", std::ranges::count(gate.cases, Failed, &GateCase::result)},
          {"skipped", std::ranges::count(gate.cases, Skipped, &GateCase::result)},
          {"most_rows", kRowsInSummary},
          {"cases", std::move(cases)}};
}

/// In place, since CI may have the file open. One such as /dev/stdout gets only the `last` text.
void write_gate_files(const GateFiles& files, const nlohmann::json& data, bool last) {
  auto is_due = [&](const std::string& path) { return !path.empty() && (last || !fs::is_other(path)); };
  if (is_due(files.junit)) write_scratch_file(files.junit, fill_html("junit.xml", data, {}));
  if (is_due(files.summary)) write_scratch_file(files.summary, fill_markup("summary.md", data, Tracker::GitHub));
}

}  // namespace

void GateFiles::declare(Arguments& arguments) {
  arguments.text("--junit", junit, "Write the result as JUnit XML", "FILE");
  arguments.text("--summary", summary, "Write the result as Markdown, as for $GITHUB_STEP_SUMMARY", "FILE");
}

int run_gate(const GateFiles& files, const std::string& command, const std::function<int(Gate&)>& work) {
  Gate gate;
  if (files.junit.empty() && files.summary.empty()) return work(gate);
  if (files.junit == files.summary) throw UsageError("--junit and --summary name the same file");
  for (const std::string& path : {files.junit, files.summary}) {
    if (fs::is_directory(path)) throw UsageError(path + " is a folder; give --junit and --summary a file");
    if (!path.empty()) make_folder(fs::absolute(path).parent_path());
  }
  write_gate_files(files, gate_data(command, gate, "the command has not finished", 0), false);
  const Stopwatch clock;
  int status = kExitDone;
  try {
    status = work(gate);
  } catch (const std::exception& error) {
    write_gate_files(files, gate_data(command, gate, error.what(), clock.seconds()), true);
    throw;
  }
  write_gate_files(files, gate_data(command, gate, "", clock.seconds()), true);
  return status;
}

}  // namespace warpsmith::cli
