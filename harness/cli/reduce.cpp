// warpsmith reduce
#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/check/cvise.hpp"
#include "harness/check/interesting.hpp"
#include "harness/check/reduce_source.hpp"
#include "harness/check/source_opinions.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/report_files.hpp"
#include "harness/triage/investigate.hpp"
#include "harness/triage/reduction.hpp"
#include "harness/triage/signature.hpp"

namespace warpsmith::cli {
namespace {

struct ReduceArguments {
  LabOptions lab;
  std::string folder;
  double seconds = 600;
  bool json = false;
};

int reduce_command(const ReduceArguments& options) {
  Bug bug = load_bug(options.folder);
  const Sample& old = bug.report;
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options_for(old, options.lab));
  introduce(lab);
  std::optional<Sample> sample;
  if (old.subject.program()) {
    const Case subject = load_program(fs::path(options.folder) / kProgramFile);
    if (which_fail(lab, {&subject, 1}, old.failure, quick_trial(old.failure, nullptr),
                   {.tries = old.tries_needed(), .first_only = true})[0]) {
      sample = reduce_failure(lab, subject, old.failure, {.seconds = options.seconds, .tries = old.tries_needed()});
    }
  } else if (!still_interesting(lab, old, old.subject.files())) {
    throw does_not_show(old);
  } else if (old.subject.is_ptx()) {
    sample = reduce_users_ptx(lab, old, options.seconds);
  } else {
    const fs::path work = prepare_cvise(lab, old, options.folder, options.lab);
    const auto cvise = find_program("cvise");
    if (!cvise) {
      throw MachineError(
          "a CUDA file is reduced with C-Vise, which is not on the PATH; install it and run this again, or use its "
          "test yourself: cd " +
          shell_quote(work.string()) + " && cvise ./interesting.sh " + shell_command(cvise_files(old)));
    }
    sample = reduce_with_cvise(lab, old, *cvise, work, options.seconds);
  }
  if (!sample) throw does_not_show(old);
  // The first original is the one to keep.
  for (const auto& [name, text] : old.original) sample->original[name] = text;
  sample->reduction.from_statements = std::max(sample->reduction.from_statements, old.reduction.from_statements);
  sample->signature = signature_of(lab, *sample);
  if (!sample->signature.triggers.empty()) {
    const Signature earlier = std::exchange(bug.signature, sample->signature);
    bug.signature.take_in(earlier);
  }
  investigate_any(lab, *sample, OtherToolkits::find(lab));
  bug.report = *sample;
  save_bug(options.folder, bug, report_files(bug));
  if (!sample->caveat().empty()) say("note: warpsmith cannot vouch for the result. " + sample->caveat());
  if (sample->subject.from_user() && is_compile_time(sample->failure.kind))
    say("note: the result was only compiled, so warpsmith cannot vouch that it is fit to run");
  if (sample->suspect_reference && sample->subject.from_user())
    say("note: a check objects to the result; see the report");
  const Reduction& r = sample->reduction;
  say(fmt::format("{} statements of {} are left, after {:.1f}s", r.to_statements, r.from_statements, r.seconds));
  if (options.json) {
    print_json(with(bug_json(bug, options.folder), {{"statements_before", r.from_statements},
                                                    {"statements_after", r.to_statements},
                                                    {"caveat", text_or_null(sample->caveat())}}));
  } else {
    fmt::print("{}", fmt::join(sample->subject.files(), "\n"));
  }
  return kExitDone;
}

}  // namespace

void add_reduce(Arguments& top) {
  const auto o = std::make_shared<ReduceArguments>();
  Arguments a =
      top.command("reduce", "Reduce a finding in its folder. Only a CUDA file needs C-Vise. The original is kept",
                  "  warpsmith reduce campaign/crashes/ID");
  a.text("FINDING", o->folder, "A finding's folder");
  a.duration(
      "--time", [o](double seconds) { o->seconds = seconds; }, "Keep the best so far after this long (default: 10m)");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return reduce_command(*o); });
}

}  // namespace warpsmith::cli
