// warpsmith status
#include "harness/campaign/coverage_counts.hpp"
#include "harness/campaign/read_overview.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/coverage_output.hpp"
#include "harness/cli/history_output.hpp"
#include "harness/cli/overview_output.hpp"

namespace warpsmith::cli {
namespace {

struct StatusArguments {
  std::string folder;
  std::vector<std::string> known;
  bool coverage = false;
  bool json = false;
};

int status_command(const StatusArguments& options) {
  const bool of_history = is_history(options.folder);
  for (const std::string& folder : options.known) {
    if (!fs::is_directory(folder)) throw UsageError("--known " + folder + " is no folder");
  }
  const std::vector<fs::path> known(options.known.begin(), options.known.end());
  Json more = Json::object();
  if (options.coverage) {
    const Coverage coverage = of_history ? last_coverage(options.folder) : read_coverage(options.folder);
    if (coverage.tables.empty()) say("note: nothing is recorded of what was tested; earlier releases did not count it");
    if (!options.json) {
      print_coverage(coverage);
      return kExitDone;
    }
    more["coverage"] = coverage_json(coverage);
  }
  if (of_history) {
    print_history(read_history(options.folder, known), options.json, more);
  } else {
    print_overview(read_overview(options.folder, known), options.folder, options.json, more);
  }
  return kExitDone;
}

}  // namespace

void add_status(Arguments& top) {
  const auto o = std::make_shared<StatusArguments>();
  Arguments a =
      top.command("status", "Show the bugs and the progress of a campaign or a history, also while it runs",
                  "  warpsmith status night\n  warpsmith status night --json\n  warpsmith status history --coverage");
  a.text("DIR", o->folder, "The folder of a campaign or a history");
  a.texts("--known", o->known, "Also compare the new bugs with the findings under this folder", "DIR");
  a.flag("--coverage", o->coverage, "Show which operations, PTX forms and levels ran, and why others did not");
  a.json(o->json);
  a.on_run([o] { return status_command(*o); });
}

}  // namespace warpsmith::cli
