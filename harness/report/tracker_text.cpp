#include "harness/report/tracker_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/values.hpp"
#include "harness/support/privacy.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {
namespace {

/// A longer source is in the attached files only.
constexpr size_t kLongestInline = 12000;
/// The most characters of a report that each tracker takes.
constexpr std::array<size_t, 3> kLongestReport{65536, 32000, 32767};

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

/// What a vendor asks first.
std::string newest_version(const Sample& sample) {
  const Blame& b = sample.blame;
  const std::string name = versioned(sample);
  // The table has versions of CUDA, which say nothing of a fault in clang itself.
  if (!sample.setup.compiler_version.empty() && b.stage < Stage::BackEnd)
    return fmt::format("The newest version tried, {} {}, has this bug. No other was tried.",
                       compiler_of(sample).info().title, sample.setup.compiler_version);
  auto has_verdict = [](const Row& row) { return row.cell.has_verdict(); };
  const auto newest = std::ranges::find_if(b.toolkits.rbegin(), b.toolkits.rend(), has_verdict);
  if (std::ranges::count_if(b.toolkits, has_verdict) < 2)
    return fmt::format("Only {} {} was tried, so a newer version may have fixed this.", name, sample.setup.toolkit);
  std::string text = fmt::format("The newest version tried, {} {}, ", name, newest->name);
  if (sample.shows_in(newest->cell)) {
    text += "still has this bug.";
  } else if (!newest->cell.ok()) {
    text += "fails on this kernel in another way.";
  } else if (b.first_fixed.empty()) {
    text += "is right on this kernel, and still fails on others with this bug.";
  } else {
    text += fmt::format("no longer has this bug. The first fixed one is {}.", b.first_fixed);
  }
  const std::string good = sample.regressed_from();
  return good.empty() ? text
                      : fmt::format("{} It is a regression: {} is right, and {} is not.", text, good, b.first_bad);
}

void steps(Markup& out, const Sample& sample, size_t room) {
  out.heading("Steps to reproduce");
  const std::vector<std::string> sources = sample.subject.files();
  for (size_t i = 0; i < sources.size(); ++i) {
    if (sources[i].size() <= std::min(room, kLongestInline)) {
      out.code(sources[i], compiler_of(sample).info().takes_ptx ? "text" : "cuda");
      room -= sources[i].size();
    } else {
      out.paragraph(fmt::format("`{}` has {} lines, which is too long for this page. It is in the attached archive.",
                                sources.size() > 1 ? part_file(i) : compiler_of(sample).info().source_file(),
                                std::ranges::count(sources[i], '\n')));
    }
  }
  if (sample.needs_unit)
    out.paragraph("The failure needs all kernels of `kernel.cu` in one compile. The one at issue is `" +
                  sample.subject.kernel + "`.");
  if (const std::string launch = launch_line(sample); !launch.empty()) {
    const std::vector<std::string> inputs = input_lines(sample);
    out.paragraph(inputs.empty() ? "It is launched so:" : "It is launched so, with these inputs:");
    out.code(fmt::format("{}\n{}", launch, fmt::join(inputs, "\n")), "text");
  }
  const Reproducer reproducer = compiler_of(sample).reproducer(sample, "");
  if (!reproducer.lead.empty()) out.paragraph(reproducer.lead);
  out.code(reproducer.command, "sh");
  if (!reproducer.remark.empty()) out.paragraph(reproducer.remark);
}

std::string wrong_words(const Sample& sample) {
  const u32 count = sample.mismatch ? sample.mismatch->wrong_words : 0;
  return count == 1 ? "1 word is wrong" : fmt::format("{} words are wrong", count);
}

void outcome(Markup& out, const Sample& sample) {
  out.heading("Expected and actual");
  std::string expected =
      is_compile_time(sample.failure.kind) ? "The kernel compiles." : "The kernel ends with no error.";
  if (sample.failure.kind == Kind::LoadFailure) expected = "The driver loads the kernel.";
  if (sample.failure.kind == Kind::WrongOutput)
    expected = sample.subject.whole_program ? "The program prints what its source says."
                                            : "The kernel writes what its source says.";
  std::vector<TextRow> rows;
  for (const WrongElement& e : wrong_elements(sample))
    rows.push_back({e.name + " = " + e.expected, e.name + " = " + e.actual});
  const bool has_elements = !rows.empty();
  if (!has_elements) rows.push_back({expected, scrub(symptom(sample))});
  out.table({"Expected", "Actual"}, rows);
  if (has_elements) out.paragraph(trim(fmt::format("In all, {}. {}", wrong_words(sample), failing_thread(sample))));
  if (is_compile_time(sample.failure.kind) && !trim(sample.log).empty())
    out.code(scrub(trim(sample.log)).substr(0, 2000), "text");
  if (sample.explanations.empty()) return;
  const Explanation& best = sample.explanations[0];
  out.paragraph(fmt::format(
      "{} if {}.",
      best.gives_values ? "The wrong values are those that the source gives" : "Just these elements go wrong",
      best.text));
}

void reliability(Markup& out, const Sample& sample) {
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
  out.paragraph(fmt::format("Stage: {}. Lowest failing level: {}.", stage_of(sample), b.lowest_level));
  if (b.header.starts_with(kLibdevice)) {
    out.paragraph(
        fmt::format("The fault lies in NVIDIA's `{}`. Its IR says that its arithmetic never wraps (`nsw`), though it "
                    "does for valid arguments. Without that promise the result is right. So the optimizer is within "
                    "its rights, and this report is for NVIDIA's own tracker.",
                    b.header));
  } else if (!b.header.empty()) {
    out.paragraph(
        fmt::format("The fault lies in a header, at `{}`. A build with UBSan traps there, on arguments that are valid. "
                    "So the optimizer is within its rights, and this report is for {}.",
                    b.header,
                    header_repository(sample).empty() ? "NVIDIA's own tracker"
                                                      : "the issues of " + header_repository(sample) + " on GitHub"));
  }
  if (!b.ptx.empty()) out.paragraph(replace_all(b.ptx, "`", "'"));
  if (!b.suspect.lines.empty()) {
    out.paragraph(
        fmt::format("The build with {} is right, and lacks these lines of `{}`. The fault is likely among them:",
                    b.suspect.right_with, b.suspect.file));
    out.code(fmt::to_string(fmt::join(b.suspect.lines, "\n")), "text");
  }

  std::vector<TextRow> levels;
  levels.reserve(b.levels.size());
  for (const Row& row : b.levels) levels.push_back({text_of(compiler.level(row.name)), row.cell.text()});
  out.table({"Options", "Result"}, condensed(levels));
  out.table({versioned(sample), "Result"}, as_text(b.toolkits));
  if (!b.samples_fail_with.empty())
    out.paragraph(fmt::format("Other kernels with this bug also fail with {}.", fmt::join(b.samples_fail_with, ", ")));
  out.table({"nvcc", "Result"}, as_text(b.nvcc));
  out.table({"Architecture", "Result"}, condensed(as_text(b.architectures)));
  out.heading("Workarounds");
  if (b.workarounds.empty()) return out.paragraph("None was found.");
  out.paragraph("Each of these was tried by itself, and works:");
  out.list(workarounds_of(sample));
}

}  // namespace

std::string symptom(const Sample& sample) {
  if (sample.failure.kind == Kind::CompilerHang)
    return fmt::format("the compile is stopped after {} s of CPU time", sample.compile_limit);
  if (!sample.mismatch || sample.mismatch->wrong_words == 0) return message_of(sample);
  if (sample.subject.whole_program)
    return difference_in_lines(sample.subject.expected.at(0), sample.actual.at(0), *sample.mismatch);
  const WrongElement first = wrong_elements(sample).at(0);
  return fmt::format("{} is {}, expected {} ({})", first.name, first.actual, first.expected, wrong_words(sample));
}

std::string header_repository(const Sample& sample) {
  const std::string& header = sample.blame.header;
  for (const char* folder : {"cccl/", "cub/", "cuda/", "thrust/"}) {
    if (header.starts_with(folder)) return "NVIDIA/cccl";
  }
  return header.starts_with("__clang") ? "llvm/llvm-project" : "";
}

std::string report_title(const Bug& bug) {
  const Sample& sample = bug.report;
  const Setup& setup = sample.setup;
  std::string part = compiler_of(sample).info().title + " " + setup.front_end_version();
  if (sample.blame.stage == Stage::BackEnd) part = "ptxas " + setup.back_end_version();
  if (sample.blame.stage == Stage::Header)
    part = "CUDA " + setup.toolkit + (sample.blame.header.starts_with(kLibdevice) ? " libdevice" : " headers");
  return fmt::format("{}, {}: {}", scrub(part), setup.arch.name(), title_of(bug));
}

std::string report_file(Tracker tracker) {
  constexpr std::array names{"report.md", "report.txt", "report.jira"};
  return names.at(static_cast<size_t>(tracker));
}

std::string report_text(const Bug& bug, Tracker tracker) {
  const Sample& sample = bug.report;
  Markup out(tracker);
  out.title(report_title(bug));
  out.paragraph(newest_version(sample));
  if (!bug.public_report.empty()) out.link("A public report has the same shape and symptom:", bug.public_report);
  if (!sample.caveat().empty()) out.paragraph(sample.caveat());
  if (sample.suspect_reference)
    out.paragraph("suspect-reference: nothing independent confirms the expected output. Do not file this as it is.");
  if (sample.emulated()) {
    out.paragraph("This was found by emulating " + compiler_of(sample).info().title + "'s PTX on a CPU" +
                  (sample.verification.ever_shown()
                       ? ". The reproducer has shown it on a GPU."
                       : ", and has not been seen on a GPU. The reproducer runs it on one."));
  }
  const size_t most = kLongestReport.at(static_cast<size_t>(tracker));
  steps(out, sample, most / 2);
  outcome(out, sample);
  reliability(out, sample);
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
  return out.text_within(most);
}

}  // namespace warpsmith
