// warpsmith interesting
#include "harness/bugs/bug_files.hpp"
#include "harness/check/check.hpp"
#include "harness/cli/commands.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  LabOptions lab;
  std::string folder;
  std::string file;
};

int run(const Options& options) {
  const Sample sample = load_bug(options.folder).report;
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options_for(sample, options.lab));
  // As C-Vise and C-Reduce want it: zero means yes.
  return still_interesting(lab, sample, read_file(options.file)) ? 0 : 1;
}

}  // namespace

void add_interesting(Arguments& top) {
  const auto o = std::make_shared<Options>();
  Arguments a = top.command("interesting",
                            "C-Vise's test: exit with 0 if a sound FILE shows the finding's bug, and with 1 if not");
  a.text("FINDING", o->folder, "A finding's folder");
  a.text("FILE", o->file, "A changed copy of its kernel.cu");
  a.lab(o->lab);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
