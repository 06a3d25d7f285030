// warpsmith merge
#include "harness/campaign/merge.hpp"

#include "generator/core/text.hpp"
#include "harness/campaign/read_overview.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/overview_output.hpp"

namespace warpsmith::cli {
namespace {

struct MergeArguments {
  std::vector<std::string> sources;
  std::string folder;
  bool json = false;
};

int merge_command(const MergeArguments& options) {
  if (options.sources.empty()) throw UsageError("merge needs at least one campaign's folder");
  const std::vector<fs::path> sources(options.sources.begin(), options.sources.end());
  for (const std::string& note : merge_campaigns(sources, options.folder)) say("note: " + printable(note, 1000));
  print_overview(read_overview(options.folder), options.folder, options.json);
  return kExitDone;
}

}  // namespace

void add_merge(Arguments& top) {
  const auto o = std::make_shared<MergeArguments>();
  Arguments a = top.command("merge", "Join campaigns and group their bugs. Merging again adds only what is new",
                            "  warpsmith merge night/task-* --dir night/all");
  a.texts("DIR", o->sources, "The campaigns to read", "");
  a.required("--dir", o->folder, "The campaign to add them to. It is made if it is not there", "DIR");
  a.json(o->json);
  a.on_run([o] { return merge_command(*o); });
}

}  // namespace warpsmith::cli
