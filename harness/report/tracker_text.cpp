#include "harness/report/tracker_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/bugs/spelling.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

/// Trackers cut long texts. A longer source is in the attached files only.
constexpr size_t kLongestInline = 12000;

/// Joins the names of rows that have the same result.
std::vector<TextRow> condensed(std::span<const TextRow> rows) {
  std::vector<TextRow> joined;
  for (const TextRow& row : rows) {
    const auto same = std::ranges::find(joined, row.text, &TextRow::text);
    if (same == joined.end()) {
      joined.push_back(row);
    } else {
      same->name += ", " + row.name;
    }
  }
  return joined;
}

/// As in "64" or "16 x 4".
std::string extents(std::span<const u32> sizes) {
  while (sizes.size() > 1 && sizes.back() == 1) sizes = sizes.first(sizes.size() - 1);
  return fmt::format("{}", fmt::join(sizes, " x "));
}

void steps(Markup& out, const Sample& sample) {
  out.heading("Steps to reproduce");
  for (const std::string& source : sample.subject.files()) {
    if (source.size() <= kLongestInline) out.code(source, compiler_of(sample).info().takes_ptx ? "text" : "cuda");
  }
  if (sample.needs_unit)
    out.paragraph("The failure needs all kernels of `kernel.cu` in one compile. The one at issue is `" +
                  sample.subject.kernel + "`.");
  if (!is_compile_time(sample.failure.kind) && !sample.subject.whole_program) {
    const Launch& launch = sample.subject.launches.at(0);
    out.paragraph(
        fmt::format("It runs as {} block{} of {} threads. The attached files hold the inputs and the expected output.",
                    extents(launch.grid()), launch.blocks() == 1 ? "" : "s", extents(launch.shape.block)));
  }
  const Reproducer reproducer = compiler_of(sample).reproducer(sample, "");
  if (!reproducer.lead.empty()) out.paragraph(reproducer.lead);
  out.code(reproducer.command, "sh");
  if (!reproducer.remark.empty()) out.paragraph(reproducer.remark);
}

void outcome(Markup& out, const Sample& sample) {
  out.heading("Expected and actual");
  std::string expected =
      is_compile_time(sample.failure.kind) ? "The kernel compiles." : "The kernel ends with no error.";
  if (sample.failure.kind == Kind::LoadFailure) expected = "The driver loads the kernel.";
  if (sample.failure.kind == Kind::WrongOutput)
    expected = sample.subject.whole_program ? "The program prints what its source says."
                                            : "The kernel writes what its source says.";
  out.table({"Expected", "Actual"}, std::array{TextRow{expected, scrub(symptom(sample))}});
  if (is_compile_time(sample.failure.kind) && !trim(sample.log).empty())
    out.code(scrub(trim(sample.log)).substr(0, 2000), "text");
  const std::string standalone = text_of(sample.verification);
  out.paragraph(fmt::format("It showed in {} of {} tries, each in a new process. Standalone: {}.", sample.reproduced,
                            sample.tries, standalone.empty() ? "not run" : replace_all(scrub(standalone), "`", "'")));
}

void versions(Markup& out, const Sample& sample) {
  const Setup& v = sample.setup;
  out.heading("Versions");
  std::vector<TextRow> rows{{compiler_of(sample).info().title, v.front_end_version()},
                            {"Architecture", v.arch.name()},
                            {"Options", shell_command(sample.options)}};
  if (!v.compiler_version.empty()) rows.insert(rows.begin() + 1, {"CUDA", v.toolkit});
  if (!v.ptxas.empty()) rows.insert(rows.begin() + 1, {"ptxas", v.ptxas});
  if (!v.gpu.empty()) rows.insert(rows.end(), {{"GPU", v.gpu}, {"Driver", v.driver}});
  rows.insert(rows.end(), {{"System", "Linux x86-64"},
                           {"Found by", fmt::format("warpsmith {}, {} target", v.warpsmith, v.target)}});
  out.table({"Part", "Version"}, rows);
}

void optimizer_steps(Markup& out, const Sample& sample) {
  const Blame& b = sample.blame;
  if (b.ir_command.empty() && b.pass.empty()) return;
  out.heading("In " + compiler_of(sample).info().optimizer);
  out.paragraph(
      b.pass.empty()
          ? "It shows with every optional pass left out."
          : fmt::format("It begins with the pass {}. It shows with the first {} passes, and not with one less.",
                        replace_all(b.pass, "`", "'"), b.pass_number));
  if (b.ir_command.empty()) return;
  out.paragraph(fmt::format("`{}` is the kernel's IR. This takes it to PTX:", kIrFile));
  out.code(b.ir_command, "sh");
}

void extent(Markup& out, const Sample& sample) {
  const Blame& b = sample.blame;
  const Compiler& compiler = compiler_of(sample);
  if (!b.done()) return;
  out.heading("Where it shows");
  std::string summary = fmt::format("Stage: {}. Lowest failing level: {}.", stage_of(sample), b.lowest_level);
  if (b.toolkits.size() > 1 && !b.first_bad.empty()) {
    summary += fmt::format(" Of the versions tried, the first bad one is {}, and {}.", b.first_bad,
                           b.first_fixed.empty() ? "no later one is fixed" : "the first fixed one is " + b.first_fixed);
  }
  out.paragraph(summary);
  if (!b.ptx.empty()) out.paragraph(replace_all(b.ptx, "`", "'"));
  std::vector<TextRow> levels;
  levels.reserve(b.levels.size());
  for (const Row& row : b.levels) levels.push_back({text_of(compiler.level(row.name)), row.cell.text()});
  out.table({"Options", "Result"}, condensed(levels));
  out.table({versioned(sample), "Result"}, as_text(b.toolkits));
  out.table({"nvcc", "Result"}, as_text(b.nvcc));
  out.table({"Architecture", "Result"}, condensed(as_text(b.architectures)));
  out.heading("Workarounds");
  if (b.workarounds.empty()) return out.paragraph("None was found.");
  out.paragraph("Each of these was tried by itself, and works:");
  out.list(b.workarounds);
}

}  // namespace

std::string symptom(const Sample& sample) {
  if (!sample.mismatch || sample.mismatch->wrong_words == 0) return sample.failure.detail;
  const Mismatch& m = *sample.mismatch;
  if (sample.subject.whole_program) return difference_in_lines(sample.subject.expected.at(0), sample.actual.at(0), m);
  return fmt::format("word {} of {} is {:#x}, expected {:#x} ({} wrong)", m.offset / 4,
                     sample.subject.launches.at(m.launch).arguments.at(m.argument).name, m.actual, m.expected,
                     m.wrong_words == 1 ? "1 word is" : fmt::format("{} words are", m.wrong_words));
}

std::string report_title(const Bug& bug) {
  const Sample& sample = bug.report;
  const bool in_ptxas = sample.blame.stage == Stage::BackEnd;
  return scrub(fmt::format("{} {}, {}: {}", in_ptxas ? "ptxas" : compiler_of(sample).info().title,
                           in_ptxas ? sample.setup.back_end_version() : sample.setup.front_end_version(),
                           sample.setup.arch.name(), title_of(bug)));
}

std::string report_file(Tracker tracker) {
  constexpr std::array names{"report.md", "report.txt", "report.jira"};
  return names.at(static_cast<size_t>(tracker));
}

std::string report_text(const Bug& bug, Tracker tracker) {
  const Sample& sample = bug.report;
  Markup out(tracker);
  out.title(report_title(bug));
  if (!sample.caveat().empty()) out.paragraph(sample.caveat());
  if (sample.suspect_reference)
    out.paragraph("suspect-reference: nothing independent confirms the expected output. Do not file this as it is.");
  if (sample.emulated()) {
    out.paragraph("This was found by emulating " + compiler_of(sample).info().title + "'s PTX on a CPU" +
                  (sample.verification.ever_shown()
                       ? ". The reproducer has shown it on a GPU."
                       : ", and has not been seen on a GPU. The reproducer runs it on one."));
  }
  steps(out, sample);
  outcome(out, sample);
  versions(out, sample);
  optimizer_steps(out, sample);
  extent(out, sample);
  if (!sample.evidence.empty()) {
    std::vector<TextRow> evidence;
    evidence.reserve(sample.evidence.size());
    for (const Opinion& opinion : sample.evidence) evidence.push_back({opinion.tool, scrub(opinion.row().text)});
    out.heading("Is the source well defined");
    out.table({"Check", "Result"}, evidence);
  }
  return out.text();
}

}  // namespace warpsmith
