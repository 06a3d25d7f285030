#include "harness/report/tracker_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/report/reproducer.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

/// Trackers cut long texts. A longer source is in the attached files only.
constexpr size_t kLongestInline = 12000;

/// Joins the names of rows that have the same result.
std::vector<Row> condensed(std::span<const Row> rows) {
  std::vector<Row> joined;
  for (const Row& row : rows) {
    const auto same = std::ranges::find(joined, row.result, &Row::result);
    if (same == joined.end()) {
      joined.push_back(row);
    } else {
      same->name += ", " + row.name;
    }
  }
  return joined;
}

void steps(Markup& out, const Finding& f) {
  out.heading("Steps to reproduce");
  if (f.subject.source.size() <= kLongestInline) out.code(f.subject.source, "cuda");
  if (f.needs_unit)
    out.paragraph("The failure needs all kernels of `kernel.cu` in one compile. The one at issue is `" +
                  f.subject.kernel + "`.");
  if (!is_compile_time(f.failure.kind)) {
    const Shape& shape = f.subject.launches.at(0).shape;
    out.paragraph(
        fmt::format("It runs as {} block{} of {} threads. The attached files hold the inputs and the expected output.",
                    shape.grid, shape.grid == 1 ? "" : "s", shape.block_threads()));
  }
  if (nvcc_shows(f)) {
    out.code(nvcc_line(f) + (is_compile_time(f.failure.kind) ? "" : " && ./repro"), "sh");
    out.paragraph("`repro_nvrtc.cpp` shows the same through NVRTC.");
  } else {
    out.paragraph("`repro_nvrtc.cpp` compiles it with NVRTC and the options `" + shell_command(f.options) + "`:");
    out.code("./repro.sh", "sh");
  }
}

void outcome(Markup& out, const Finding& f) {
  out.heading("Expected and actual");
  std::string expected = is_compile_time(f.failure.kind) ? "The kernel compiles." : "The kernel ends with no error.";
  if (f.failure.kind == Kind::WrongOutput) expected = "The kernel writes what its source says.";
  out.table({"Expected", "Actual"}, std::array{Row{expected, scrub(symptom(f))}});
  if (is_compile_time(f.failure.kind) && !trim(f.log).empty()) out.code(scrub(trim(f.log)).substr(0, 2000), "text");
  out.paragraph(fmt::format("It showed in {} of {} tries, each in a new process. Standalone: {}.", f.reproduced,
                            f.tries, f.standalone.empty() ? "not run" : replace_all(scrub(f.standalone), "`", "'")));
}

void versions(Markup& out, const Finding& f) {
  const Versions& v = f.versions;
  out.heading("Versions");
  std::vector<Row> rows{
      {"NVRTC", v.toolkit}, {"Architecture", fmt::format("sm_{}", v.arch)}, {"Options", shell_command(f.options)}};
  if (!v.gpu.empty()) rows.insert(rows.end(), {{"GPU", v.gpu}, {"Driver", v.driver}});
  rows.insert(rows.end(), {{"System", "Linux x86-64"},
                           {"Found by", fmt::format("warpsmith {}, {} target", v.warpsmith, v.target)}});
  out.table({"Part", "Version"}, rows);
}

void extent(Markup& out, const Blame& b) {
  if (b.stage.empty()) return;
  out.heading("Where it shows");
  std::string summary = fmt::format("Stage: {}. Lowest failing level: {}.", b.stage, b.lowest_level);
  if (b.toolkits.size() > 1 && !b.first_bad.empty()) {
    summary += fmt::format(" Of the versions tried, the first bad one is {}, and {}.", b.first_bad,
                           b.first_fixed.empty() ? "no later one is fixed" : "the first fixed one is " + b.first_fixed);
  }
  out.paragraph(summary);
  if (!b.ptx.empty()) out.paragraph(replace_all(b.ptx, "`", "'"));
  std::vector<Row> levels;
  levels.reserve(b.levels.size());
  for (const Row& row : b.levels) levels.push_back({shell_command(configuration(row.name).options), row.result});
  out.table({"Options", "Result"}, condensed(levels));
  out.table({"NVRTC", "Result"}, b.toolkits);
  out.table({"nvcc", "Result"}, b.nvcc);
  out.table({"Architecture", "Result"}, condensed(b.architectures));
  out.heading("Workarounds");
  if (b.workarounds.empty()) return out.paragraph("None was found.");
  out.paragraph("Each of these was tried by itself, and works:");
  out.list(b.workarounds);
}

}  // namespace

std::string symptom(const Finding& f) {
  if (!f.mismatch || f.mismatch->wrong_words == 0) return f.failure.detail;
  const Mismatch& m = *f.mismatch;
  return fmt::format("word {} of {} is {:#x}, expected {:#x} ({} wrong)", m.offset / 4,
                     f.subject.launches.at(m.launch).arguments.at(m.argument).name, m.actual, m.expected,
                     m.wrong_words == 1 ? "1 word is" : fmt::format("{} words are", m.wrong_words));
}

std::string report_title(const Finding& f) {
  return scrub(fmt::format("{} {}, sm_{}: {}", f.blame.stage == "ptxas" ? "ptxas" : "NVRTC", f.versions.toolkit,
                           f.versions.arch, f.title()));
}

std::string report_file(Tracker tracker) {
  constexpr std::array names{"report.md", "report.txt", "report.jira"};
  return names.at(static_cast<size_t>(tracker));
}

std::string report_text(const Finding& f, Tracker tracker) {
  Markup out(tracker);
  out.title(report_title(f));
  if (f.suspect_reference)
    out.paragraph("suspect-reference: nothing independent confirms the expected output. Do not file this as it is.");
  if (f.emulated()) {
    out.paragraph(std::string("This was found by emulating NVRTC's PTX on a CPU") +
                  (shown_standalone(f) ? ". The reproducer has shown it on a GPU."
                                       : ", and has not been seen on a GPU. The reproducer runs it on one."));
  }
  steps(out, f);
  outcome(out, f);
  versions(out, f);
  extent(out, f.blame);
  if (!f.evidence.empty()) {
    std::vector<Row> evidence = f.evidence;
    for (Row& row : evidence) row.result = scrub(row.result);
    out.heading("Is the source well defined");
    out.table({"Check", "Result"}, evidence);
  }
  return out.text();
}

}  // namespace warpsmith
