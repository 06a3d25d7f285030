// warpsmith group
#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/triage/grouping.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  std::vector<std::string> roots;
  bool json = false;
};

struct Group {
  Finding first;
  std::vector<std::string> paths;
};

std::vector<Group> group(const std::vector<std::string>& roots) {
  std::vector<Group> groups;
  std::set<fs::path> seen;
  for (const std::string& root : roots) {
    for (const fs::path& folder : finding_folders(root)) {
      if (!seen.insert(fs::canonical(folder)).second) continue;
      Finding finding = load_finding(folder);
      const auto same = std::ranges::find_if(groups, [&](const Group& g) { return same_bug(g.first, finding); });
      if (same == groups.end()) {
        groups.push_back({std::move(finding), {folder}});
        continue;
      }
      widen(same->first.signature, finding.signature);
      same->first.count += finding.count;
      same->paths.push_back(folder);
    }
  }
  return groups;
}

int run(const Options& options) {
  if (options.roots.empty()) throw UsageError("group needs at least one folder of findings");
  std::vector<JsonObject> list;
  for (const Group& g : group(options.roots)) {
    list.push_back(finding_json(g.first, g.paths[0]).add("members", g.paths));
    if (options.json) continue;
    print_finding(g.first, "");
    for (const std::string& path : g.paths) fmt::println("  {}", path);
  }
  if (list.empty()) say("there is no finding in these folders");
  if (options.json) JsonObject{{"findings", std::move(list)}}.print();
  return kExitDone;
}

}  // namespace

void add_group(Arguments& top) {
  const auto o = std::make_shared<Options>();
  Arguments a = top.command("group", "Say which findings are the same bug. It changes nothing",
                            "  warpsmith group monday tuesday");
  a.texts("DIR", o->roots, "Findings, or folders with findings under them", "");
  a.json(o->json);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
