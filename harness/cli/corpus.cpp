// warpsmith corpus minimize
#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/corpus/minimize.hpp"

namespace warpsmith::cli {
namespace {

struct CorpusArguments {
  LabOptions lab;
  std::string from;
  std::string to;
  bool shrink = false;
  double shrink_seconds = 20;
  bool json = false;
};

int minimize(CorpusArguments& options) {
  check_minimize_folders(options.from, options.to);
  InterruptibleSandbox sandbox;
  // Nothing runs. With no --arch, a GPU still says what to build for.
  if (options.lab.target == kAutoTarget && !options.lab.arch.empty()) options.lab.target = kCompileTarget.name;
  Lab lab(sandbox, options.lab);
  say(fmt::format("{} for {}, {} levels, {} jobs", lab.toolkit().label(), lab.arch().name(), lab.all_levels().size(),
                  lab.cores().count()));
  const Minimized result = minimize_corpus(
      lab, options.from, options.to, {options.shrink ? std::optional(options.shrink_seconds) : std::nullopt}, say);
  for (const std::string& line : result.skipped) say("skipped: " + line);
  if (options.json) {
    print_json({{"programs_before", result.before.programs},
                {"programs_after", result.after.programs},
                {"features_before", result.before.features},
                {"features_after", result.after.features},
                {"bytes_before", result.before.bytes},
                {"bytes_after", result.after.bytes},
                {"skipped", result.skipped}});
    return kExitDone;
  }
  for (const auto& [folder, size] : {std::pair{options.from, result.before}, {options.to, result.after}})
    fmt::println("{}: {} programs, {} output features, {} KB", folder, size.programs, size.features, size.bytes / 1000);
  return kExitDone;
}

}  // namespace

void add_corpus(Arguments& top) {
  const auto o = std::make_shared<CorpusArguments>();
  Arguments a = top.command("corpus", "Work on a folder of programs", "  warpsmith corpus minimize night small")
                    .command("minimize", "Keep every output feature with as few and as small programs as can be found",
                             "  warpsmith corpus minimize night small\n"
                             "  warpsmith corpus minimize found small --levels O0,O3 --shrink");
  a.text("FROM", o->from, "A folder of programs, or a campaign. It is only read");
  a.text("TO", o->to, "A new or empty folder");
  a.flag("--shrink", o->shrink, "Also reduce each program to what its features need");
  a.duration(
      "--shrink-time",
      [o](double seconds) {
        o->shrink = true;
        o->shrink_seconds = seconds;
      },
      "Shrink, for up to this long a program (default: 20s)");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return minimize(*o); });
}

}  // namespace warpsmith::cli
