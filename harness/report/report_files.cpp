#include "harness/report/report_files.hpp"

#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/tracker_text.hpp"

namespace warpsmith {

FileSet report_files(const Bug& bug, Tracker tracker) {
  FileSet files = compiler_of(bug.report).reproducer(bug.report, title_of(bug)).files;
  files[report_file(tracker)] = report_text(bug, tracker);
  for (auto& [name, text] : bug.report.in_ptx ? report_files(ptx_form_of(bug), tracker) : FileSet{})
    files[std::string(kPtxFolder) + name] = std::move(text);
  return files;
}

void update_finding(const fs::path& folder, const Bug& bug, bool new_report) {
  if (is_of_newer_format(folder)) return;
  if (new_report || !save_tally(folder, bug)) save_bug(folder, bug, report_files(bug));
}

}  // namespace warpsmith
