// warpsmith toolkits list | add
#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/compilers/install.hpp"
#include "harness/compilers/registry.hpp"

namespace warpsmith::cli {
namespace {

struct ToolkitsArguments {
  std::string version;
  bool json = false;
};

int print(const std::vector<Toolkit>& toolkits, bool json) {
  Json list = Json::array();
  for (const Toolkit& t : toolkits) {
    list.push_back(
        {{"version", t.version}, {"origin", t.origin}, {"path", t.path.string()}, {"lacks", missing_parts(t)}});
    if (!json) fmt::println("{:10} {:7} {}", t.version, t.origin, t.path.string());
    if (const auto lacks = missing_parts(t); !lacks.empty() && !json)
      say(fmt::format("note: {} has no {}", t.version, fmt::join(lacks, ", no ")));
  }
  if (json) print_json({{"toolkits", std::move(list)}});
  if (toolkits.empty()) say("no NVRTC was found; run `warpsmith toolkits add 13.0`");
  return kExitDone;
}

}  // namespace

void add_toolkits(Arguments& top) {
  const auto o = std::make_shared<ToolkitsArguments>();
  Arguments group = top.command("toolkits", "List or install versions of CUDA");
  Arguments list = group.command("list", "List the NVRTCs of the system, of conda and pip, and those that were added");
  list.json(o->json);
  list.on_run([o] {
    InterruptibleSandbox sandbox;
    return print(find_compiler(kDefaultCompiler).installed(sandbox), o->json);
  });
  Arguments add = group.command(
      "add", "Install NVRTC, nvcc, ptxas, nvJitLink and the headers from conda-forge into the user's cache",
      "  warpsmith toolkits add 12.6");
  add.text("VERSION", o->version, "As in 12.6 or 13.4.92");
  add.json(o->json);
  add.on_run([o] {
    InterruptibleSandbox sandbox;
    return print({install_toolkit(sandbox, o->version)}, o->json);
  });
}

}  // namespace warpsmith::cli
