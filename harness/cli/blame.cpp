// warpsmith blame
#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/dossier.hpp"
#include "harness/support/text.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  LabOptions lab;
  std::string folder;
  bool json = false;
};

void print(const Finding& finding) {
  const Blame& b = finding.blame;
  fmt::println("{}\nStage: {}\nLowest failing level: {}", finding.title(), b.stage, b.lowest_level);
  if (!b.ptx.empty()) fmt::println("{}", printable(b.ptx, 400));
  print_rows("Levels", b.levels);
  print_rows("NVRTC", b.toolkits);
  if (!b.first_bad.empty())
    fmt::println("First bad: {}; first fixed: {}", b.first_bad, b.first_fixed.empty() ? "none" : b.first_fixed);
  print_rows("nvcc", b.nvcc);
  print_rows("Architectures", b.architectures);
  fmt::println("Workarounds:{}", b.workarounds.empty() ? " none found" : "");
  for (const std::string& advice : b.workarounds) fmt::println("  {}", advice);
  print_rows("Is the source well defined", finding.evidence);
}

int run(const Options& options) {
  Finding finding = load_finding(options.folder);
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options_for(finding, options.lab));
  introduce(lab);
  const bool same_target = is_compile_time(finding.failure.kind) || lab.target_name() == finding.versions.target;
  if (!same_target || !confirm(lab, finding.subject, finding.failure)) throw does_not_show(finding);
  investigate(lab, finding, Compilers::find(lab));
  save_finding(options.folder, finding);
  const Blame& b = finding.blame;
  if (options.json) {
    finding_json(finding, options.folder)
        .add("stage", b.stage)
        .add("ptx", b.ptx)
        .add("lowest_level", b.lowest_level)
        .add("levels", rows_json(b.levels))
        .add("toolkits", rows_json(b.toolkits))
        .add("first_bad", b.first_bad)
        .add("first_fixed", b.first_fixed)
        .add("nvcc", rows_json(b.nvcc))
        .add("architectures", rows_json(b.architectures))
        .add("workarounds", b.workarounds)
        .add("evidence", rows_json(finding.evidence))
        .print();
  } else {
    print(finding);
  }
  return kExitDone;
}

}  // namespace

void add_blame(Arguments& top) {
  const auto o = std::make_shared<Options>();
  Arguments a =
      top.command("blame", "Find a bug's stage, levels, versions, architectures and workarounds, and update its folder",
                  "  warpsmith toolkits add 12.6 && warpsmith blame campaign/crashes/ID");
  a.text("FINDING", o->folder, "A finding's folder");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
