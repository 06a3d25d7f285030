// warpsmith reduce
#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/dossier.hpp"
#include "harness/triage/grouping.hpp"
#include "harness/triage/reduction.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  LabOptions lab;
  std::string folder;
  double seconds = 600;
  bool json = false;
};

int run(const Options& options) {
  Finding old = load_finding(options.folder);
  if (!old.subject.program)
    throw UsageError(options.folder + " holds CUDA source but no program, and only programs can be reduced");
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options_for(old, options.lab));
  introduce(lab);
  const Case subject = load_program(fs::path(options.folder) / kProgramFile);
  std::optional<Finding> finding;
  if (which_fail(lab, {&subject, 1}, old.failure, brisk_trial(old.failure, nullptr),
                 {.tries = tries_for(old), .first_only = true})[0]) {
    finding = reduce_failure(lab, subject, old.failure, {.seconds = options.seconds, .tries = tries_for(old)});
  }
  if (!finding)
    throw MachineError(
        fmt::format("the bug does not show here, so nothing was changed; it was found with NVRTC {} on the {} target",
                    old.versions.toolkit, old.versions.target));
  // The first original is the one to keep.
  old.attachments.merge(finding->attachments);
  finding->attachments = std::move(old.attachments);
  finding->reduction.from_statements = std::max(finding->reduction.from_statements, old.reduction.from_statements);
  std::tie(finding->id, finding->count, finding->known, finding->repeat_seconds) =
      std::tie(old.id, old.count, old.known, old.repeat_seconds);
  finding->signature = signature_of(lab, *finding);
  investigate(lab, *finding, Compilers::find(lab));
  save_finding(options.folder, *finding);

  const Reduction& r = finding->reduction;
  say(fmt::format("{} statements of {} are left, after {} candidates in {:.1f}s", r.to_statements, r.from_statements,
                  r.candidates, r.seconds));
  if (options.json) {
    finding_json(*finding, options.folder)
        .add("statements_before", u64{r.from_statements})
        .add("statements_after", u64{r.to_statements})
        .print();
  } else {
    fmt::print("{}", finding->subject.source);
  }
  return kExitDone;
}

}  // namespace

void add_reduce(Arguments& top) {
  const auto o = std::make_shared<Options>();
  Arguments a = top.command("reduce", "Reduce a finding's program in its folder. The original is kept",
                            "  warpsmith reduce campaign/crashes/ID");
  a.text("FINDING", o->folder, "A finding's folder");
  a.duration(
      "--time", [o](double seconds) { o->seconds = seconds; }, "Keep the best so far after this long (default: 10m)");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
