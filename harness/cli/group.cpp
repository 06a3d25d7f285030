// warpsmith group
#include <fmt/format.h>

#include <algorithm>

#include "harness/bugs/bug_set.hpp"
#include "harness/bugs/reading_order.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"

namespace warpsmith::cli {
namespace {

struct GroupArguments {
  std::vector<std::string> roots;
  bool json = false;
};

int group_command(const GroupArguments& options) {
  if (options.roots.empty()) throw UsageError("group needs at least one folder of findings");
  Json list = Json::array();
  std::vector<Group> groups = group_findings(std::vector<fs::path>(options.roots.begin(), options.roots.end()));
  put_in_reading_order(groups, {}, &Group::bug);
  for (const Group& g : groups) {
    list.push_back(with(bug_json(g.bug, g.members[0]), {{"members", g.members}}));
    if (options.json) continue;
    print_bug(g.bug, "");
    for (const fs::path& path : g.members) fmt::println("  {}", path.string());
  }
  if (list.empty()) say("there is no finding in these folders");
  if (options.json) print_json({{"findings", std::move(list)}});
  return kExitDone;
}

}  // namespace

void add_group(Arguments& top) {
  const auto o = std::make_shared<GroupArguments>();
  Arguments a = top.command("group", "Say which findings are the same bug. It changes nothing",
                            "  warpsmith group monday tuesday");
  a.texts("DIR", o->roots, "Findings, or folders with findings under them", "");
  a.json(o->json);
  a.on_run([o] { return group_command(*o); });
}

}  // namespace warpsmith::cli
