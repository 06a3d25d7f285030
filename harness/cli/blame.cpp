// warpsmith blame
#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/check/source_opinions.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/report_files.hpp"
#include "harness/triage/investigate.hpp"

namespace warpsmith::cli {
namespace {

struct BlameArguments {
  LabOptions lab;
  std::string folder;
  bool json = false;
};

std::vector<TextRow> evidence_of(const Sample& sample) {
  std::vector<TextRow> rows;
  std::ranges::transform(sample.opinions, std::back_inserter(rows), &Opinion::row);
  return rows;
}

void print(const Bug& bug) {
  const Sample& sample = bug.report;
  const Blame& b = sample.blame;
  fmt::println("{}\nStage: {}\nLowest failing level: {}", title_of(bug), stage_of(sample), b.lowest_level);
  if (!b.ptx.empty()) fmt::println("{}", printable(b.ptx, 400));
  if (!b.header.empty()) fmt::println("Header: {}", printable(b.header));
  if (!b.pass.empty()) fmt::println("Pass: {} (number {})", printable(b.pass), b.pass_number);
  print_rows("Levels", b.levels);
  print_rows(versioned(sample), b.toolkits);
  if (!b.first_bad.empty())
    fmt::println("First bad: {}; first fixed: {}", b.first_bad, b.first_fixed.empty() ? "none" : b.first_fixed);
  if (!b.samples_fail_with.empty())
    fmt::println("Its other samples still fail with: {}", fmt::join(b.samples_fail_with, ", "));
  print_rows("nvcc", b.nvcc);
  print_rows("Architectures", b.architectures);
  fmt::println("Workarounds:{}", b.workarounds.empty() ? " none found" : "");
  for (const std::string& advice : sample.blame.workarounds) fmt::println("  {}", advice);
  print_rows("Is the source well defined", evidence_of(sample));
}

int blame_command(const BlameArguments& options) {
  Bug bug = load_bug(options.folder);
  Sample& sample = bug.report;
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options_for(sample, options.lab));
  introduce(lab);
  const bool same_target = is_compile_time(sample.failure.kind) || lab.target().name() == sample.setup.target;
  if (!same_target || !confirm(lab, sample.subject, sample.failure)) throw does_not_show(sample);
  const OtherToolkits others = OtherToolkits::find(lab);
  sample.blame = blame(lab, sample, others);
  try_samples_where_it_passes(lab, bug, others);
  investigate_any(lab, sample, others);
  save_bug(options.folder, bug, report_files(bug));
  const Blame& b = sample.blame;
  if (options.json) {
    print_json(with(bug_json(bug, options.folder), {{"stage", stage_of(sample)},
                                                    {"ptx", b.ptx},
                                                    {"pass", b.pass},
                                                    {"header", b.header},
                                                    {"samples_fail_with", b.samples_fail_with},
                                                    {"lowest_level", b.lowest_level},
                                                    {"levels", rows_json(b.levels)},
                                                    {"toolkits", rows_json(b.toolkits)},
                                                    {"first_bad", b.first_bad},
                                                    {"first_fixed", b.first_fixed},
                                                    {"nvcc", rows_json(b.nvcc)},
                                                    {"architectures", rows_json(b.architectures)},
                                                    {"workarounds", b.workarounds},
                                                    {"evidence", rows_json(evidence_of(sample))}}));
  } else {
    print(bug);
  }
  return kExitDone;
}

}  // namespace

void add_blame(Arguments& top) {
  const auto o = std::make_shared<BlameArguments>();
  Arguments a =
      top.command("blame", "Find a bug's stage, levels, versions, architectures and workarounds, and update its folder",
                  "  warpsmith toolkits add 12.6 && warpsmith blame campaign/crashes/ID");
  a.text("FINDING", o->folder, "A finding's folder");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return blame_command(*o); });
}

}  // namespace warpsmith::cli
