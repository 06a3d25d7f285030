// warpsmith merge
#include "harness/campaign/merge.hpp"

#include "generator/core/text.hpp"
#include "harness/campaign/read_overview.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/history_output.hpp"
#include "harness/cli/overview_output.hpp"
#include "harness/history/nights.hpp"

namespace warpsmith::cli {
namespace {

struct MergeArguments {
  std::vector<std::string> sources;
  std::string folder;
  std::string history;
  bool json = false;
};

int merge_command(const MergeArguments& options) {
  if (options.sources.empty()) throw UsageError("merge needs at least one campaign's folder");
  const std::vector<fs::path> sources(options.sources.begin(), options.sources.end());
  if (options.folder.empty() == options.history.empty())
    throw UsageError("merge takes either --dir, for a campaign, or --history");
  if (!options.history.empty()) {
    check_mergeable(sources);
    Nights(options.history, say).join(sources);
    print_history(read_history(options.history), options.json);
    return kExitDone;
  }
  for (const std::string& note : merge_campaigns(sources, options.folder)) say("note: " + printable(note, 1000));
  print_overview(read_overview(options.folder), options.folder, options.json);
  return kExitDone;
}

}  // namespace

void add_merge(Arguments& top) {
  const auto o = std::make_shared<MergeArguments>();
  Arguments a =
      top.command("merge", "Join campaigns and group their bugs. Merging again adds only what is new",
                  "  warpsmith merge night/task-* --dir night/all\n  warpsmith merge night/task-* --history history");
  a.texts("DIR", o->sources, "The campaigns to read", "");
  a.text("--dir", o->folder, "The campaign to add them to. It is made if it is not there", "DIR");
  a.text("--history", o->history, "Instead, add them to this history as one night", "DIR");
  a.json(o->json);
  a.on_run([o] { return merge_command(*o); });
}

}  // namespace warpsmith::cli
