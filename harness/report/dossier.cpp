#include "harness/report/dossier.hpp"

#include "harness/report/reproducer.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

bool is_listing(const fs::path& name) { return name == "kernel.ptx" || name.extension() == ".sass"; }

}  // namespace

void investigate(Lab& lab, Finding& finding, const Compilers& compilers, Meter* meter) {
  finding.blame = blame(lab, finding, compilers, meter);
  gather_evidence(lab, finding, meter);
  std::erase_if(finding.attachments, [](const auto& file) { return is_listing(file.first); });
  finding.attachments.merge(listings(lab, finding, meter));
  if (finding.emulated()) {
    finding.standalone = "not verified: the bug was found in emulated PTX; `warpsmith export` tries it on a GPU";
    return;
  }
  const Work work(lab.cores(), {.lane = Lane::Triage, .meter = meter});
  finding.standalone = run_standalone(lab.sandbox(), finding, &lab.toolkit());
}

FileSet dossier_files(const Finding& finding, Tracker tracker) {
  FileSet files = finding_files(finding);
  files.merge(reproducer_files(finding));
  files[report_file(tracker)] = report_text(finding, tracker);
  return files;
}

void save_finding(const fs::path& folder, const Finding& finding) {
  FileSet files = dossier_files(finding);
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(folder, absent)) {
    const fs::path name = entry.path().lexically_relative(folder);
    if (entry.is_regular_file() && !files.contains(name) && !is_listing(name))
      files[name] = read_file(entry.path(), SIZE_MAX);
  }
  write_folder(folder, files);
}

}  // namespace warpsmith
