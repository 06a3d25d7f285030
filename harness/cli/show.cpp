// warpsmith show
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/report/values.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith::cli {
namespace {

struct ShowArguments {
  std::string folder;
  bool json = false;
};

int show_command(const ShowArguments& options) {
  const Bug bug = load_bug(options.folder);
  const Sample& sample = bug.report;
  if (!options.json) {
    print_bug(bug, options.folder);
    fmt::print("\n{}", report_text(bug, Tracker::Nvidia));
    return kExitDone;
  }
  Json wrong = Json::array();
  for (const WrongElement& e : wrong_elements(sample))
    wrong.push_back({{"element", e.name}, {"expected", e.expected}, {"actual", e.actual}});
  print_json(with(bug_json(bug, options.folder),
                  {{"stage", text_or_null(stage_of(sample))},
                   {"explanation", sample.explanations.empty() ? Json() : Json(sample.explanations[0].text)},
                   {"toolkits", rows_json(sample.blame.toolkits)},
                   {"regressed_from", text_or_null(sample.regressed_from())},
                   {"source", sample.subject.source},
                   {"launch", text_or_null(launch_line(sample))},
                   {"inputs", input_lines(sample)},
                   {"wrong", wrong},
                   {"workarounds", sample.blame.workarounds},
                   {"public_report", text_or_null(bug.public_report)}}));
  return kExitDone;
}

}  // namespace

void add_show(Arguments& top) {
  const auto o = std::make_shared<ShowArguments>();
  Arguments a = top.command("show", "Print one bug: its kernel, inputs, wrong values, versions and workarounds",
                            "  warpsmith show night/crashes/ID");
  a.text("FINDING", o->folder, "A finding's folder");
  a.json(o->json);
  a.on_run([o] { return show_command(*o); });
}

}  // namespace warpsmith::cli
