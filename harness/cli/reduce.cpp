// warpsmith reduce
#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/dossier.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/check.hpp"
#include "harness/triage/cvise.hpp"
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
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options_for(old, options.lab));
  introduce(lab);
  std::optional<Finding> finding;
  if (old.subject.program) {
    const Case subject = load_program(fs::path(options.folder) / kProgramFile);
    if (which_fail(lab, {&subject, 1}, old.failure, brisk_trial(old.failure, nullptr),
                   {.tries = tries_for(old), .first_only = true})[0]) {
      finding = reduce_failure(lab, subject, old.failure, {.seconds = options.seconds, .tries = tries_for(old)});
    }
  } else if (still_interesting(lab, old, old.subject.source)) {
    const fs::path work = prepare_cvise(lab, old, options.folder, options.lab);
    const auto cvise = find_program("cvise");
    if (!cvise) {
      throw MachineError(
          "a CUDA file is reduced with C-Vise, which is not on the PATH; install it and run this again, or use its "
          "test yourself: cd " +
          shell_quote(work.string()) + " && cvise ./interesting.sh kernel.cu");
    }
    finding = reduce_with_cvise(lab, old, *cvise, work, options.seconds);
  }
  if (!finding) throw does_not_show(old);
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
  say(fmt::format("{} statements of {} are left, after {:.1f}s", r.to_statements, r.from_statements, r.seconds));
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
  Arguments a = top.command("reduce", "Reduce a finding in its folder, a CUDA file with C-Vise. The original is kept",
                            "  warpsmith reduce campaign/crashes/ID");
  a.text("FINDING", o->folder, "A finding's folder");
  a.duration(
      "--time", [o](double seconds) { o->seconds = seconds; }, "Keep the best so far after this long (default: 10m)");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
