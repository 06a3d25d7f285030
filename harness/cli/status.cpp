// warpsmith status
#include "harness/campaign/read_overview.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/overview_output.hpp"

namespace warpsmith::cli {
namespace {

struct StatusArguments {
  std::string folder;
  bool json = false;
};

}  // namespace

void add_status(Arguments& top) {
  const auto o = std::make_shared<StatusArguments>();
  Arguments a = top.command("status", "Show a campaign's bugs and progress, also while it runs",
                            "  warpsmith status night\n  warpsmith status night --json");
  a.text("DIR", o->folder, "The campaign's folder");
  a.json(o->json);
  a.on_run([o] {
    print_overview(read_overview(o->folder), o->folder, o->json);
    return kExitDone;
  });
}

}  // namespace warpsmith::cli
