// warpsmith report
#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/campaign/coverage_counts.hpp"
#include "harness/campaign/read_overview.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/history/history_page.hpp"
#include "harness/report/page.hpp"

namespace warpsmith::cli {
namespace {

struct ReportArguments {
  std::string folder;
  std::string out;
  bool json = false;
};

struct Page {
  std::string html;
  size_t bugs = 0;
  std::vector<std::string> notes;
};

Page page_of(const fs::path& folder) {
  if (is_history(folder)) {
    const History history = read_history(folder);
    return {history_page(history, last_coverage(folder)), history.bugs.size(), history.notes};
  }
  const Overview overview = read_overview(folder);
  return {report_page(overview, read_coverage(folder)), overview.bugs.size(), overview.notes};
}

int report_command(const ReportArguments& options) {
  const fs::path out = options.out.empty() ? fs::path(options.folder) / "report.html" : fs::path(options.out);
  if (fs::is_directory(out)) throw UsageError("--out " + out.string() + " is a folder; name a file, as in report.html");
  const Page page = page_of(options.folder);
  if (fs::exists(out) && !out.extension().string().starts_with(".htm"))
    throw UsageError("--out " + out.string() + " is there already, and is no .html file; choose another name");
  for (const std::string& note : page.notes) say("note: " + printable(note));
  make_folder(fs::absolute(out).parent_path());
  write_file(out, page.html);
  if (options.json) {
    print_json({{"path", out.string()}, {"bugs", page.bugs}});
  } else {
    fmt::println("{}", out.string());
  }
  return kExitDone;
}

}  // namespace

void add_report(Arguments& top) {
  const auto o = std::make_shared<ReportArguments>();
  Arguments a =
      top.command("report", "Write the bugs and plots of a campaign or a history as one HTML page, also while it runs",
                  "  warpsmith report night --out morning.html");
  a.text("DIR", o->folder, "The folder of a campaign or a history");
  a.text("--out", o->out, "The page to write (default: report.html in the folder)", "FILE");
  a.json(o->json);
  a.on_run([o] { return report_command(*o); });
}

}  // namespace warpsmith::cli
