// warpsmith interesting
#include "harness/check/interesting.hpp"

#include "harness/bugs/bug_files.hpp"
#include "harness/cli/commands.hpp"

namespace warpsmith::cli {
namespace {

struct InterestingArguments {
  LabOptions lab;
  std::string folder;
  std::vector<std::string> files;
};

int interesting_command(const InterestingArguments& options) {
  const Sample sample = load_bug(options.folder).report;
  if (options.files.size() != sample.subject.files().size())
    throw UsageError(
        fmt::format("give one FILE for each of the finding's {} source files", sample.subject.files().size()));
  std::vector<std::string> texts;
  texts.reserve(options.files.size());
  for (const std::string& file : options.files) texts.push_back(read_file(file));
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options_for(sample, options.lab));
  // As C-Vise and C-Reduce want it: zero means yes.
  return still_interesting(lab, sample, texts) ? 0 : 1;
}

}  // namespace

void add_interesting(Arguments& top) {
  const auto o = std::make_shared<InterestingArguments>();
  Arguments a = top.command("interesting",
                            "C-Vise's test: exit with 0 if a sound FILE shows the finding's bug, and with 1 if not");
  a.text("FINDING", o->folder, "A finding's folder");
  a.texts("FILE", o->files, "A changed copy of each of its source files", "");
  a.lab(o->lab);
  a.on_run([o] { return interesting_command(*o); });
}

}  // namespace warpsmith::cli
