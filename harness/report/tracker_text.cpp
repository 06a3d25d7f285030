#include "harness/report/tracker_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/outcome_data.hpp"
#include "harness/report/values.hpp"
#include "harness/support/privacy.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {
namespace {

/// A longer source is in the attached files only.
constexpr size_t kLongestInline = 12000;
/// The most characters of a report that each tracker takes.
constexpr std::array<size_t, 3> kLongestReport{65536, 32000, 32767};

Json rows_of(std::span<const TextRow> rows) {
  Json all = Json::array();
  for (const TextRow& row : rows) all.push_back(Json::array({row.name, row.text}));
  return all;
}

/// Joins the names of rows that have the same result.
Json condensed(std::span<const TextRow> rows) {
  std::vector<TextRow> joined;
  for (const TextRow& row : rows) {
    const auto same = std::ranges::find(joined, row.text, &TextRow::text);
    if (same == joined.end()) {
      joined.push_back(row);
    } else {
      same->name += ", " + row.name;
    }
  }
  return rows_of(joined);
}

/// What a vendor asks first.
Json newest_version(const Sample& sample) {
  const Blame& b = sample.blame;
  // The table has versions of CUDA, which say nothing of a fault in clang itself.
  if (!sample.setup.compiler_version.empty() && b.stage < Stage::BackEnd)
    return {{"only_clang", true}, {"name", compiler_of(sample).info().title + " " + sample.setup.compiler_version}};
  std::vector<Row> tried;
  std::ranges::copy_if(b.toolkits, std::back_inserter(tried), [](const Row& row) { return row.cell.has_verdict(); });
  const Row newest = tried.size() < 2 ? Row{sample.setup.toolkit, {}} : tried.back();
  return {{"only_clang", false},
          {"only_one", tried.size() < 2},
          {"name", versioned(sample) + " " + newest.name},
          {"has_it", sample.shows_in(newest.cell)},
          {"ok", newest.cell.ok()}};
}

Json sources_of(const Sample& sample, size_t room) {
  const std::vector<std::string> sources = sample.subject.files();
  Json all;
  for (size_t i = 0; i < sources.size(); ++i) {
    all.push_back({{"file", sources.size() > 1 ? part_file(i) : std::string(sample.subject.format->file)},
                   {"lines", std::ranges::count(sources[i], '\n')}});
    if (sources[i].size() > std::min(room, kLongestInline)) continue;
    all.back()["text"] = sources[i];
    room -= sources[i].size();
  }
  return all;
}

std::string wrong_words(const Sample& sample) {
  const u32 count = sample.mismatch ? sample.mismatch->wrong_words : 0;
  return count == 1 ? "1 word is wrong" : fmt::format("{} words are wrong", count);
}

Json outcome_rows(const Sample& sample) {
  std::string expected =
      is_compile_time(sample.failure.kind) ? "The kernel compiles." : "The kernel ends with no error.";
  if (sample.failure.kind == Kind::LoadFailure) expected = "The driver loads the kernel.";
  if (sample.failure.kind == Kind::WrongOutput)
    expected = sample.subject.is<UserProgram>() ? "The program prints what its source says."
                                                : "The kernel writes what its source says.";
  std::vector<TextRow> rows;
  for (const WrongElement& e : wrong_elements(sample))
    rows.push_back({e.name + " = " + e.expected, e.name + " = " + e.actual});
  if (rows.empty()) rows.push_back({expected, scrub(symptom(sample))});
  return rows_of(rows);
}

Json ptx_form_data(const Sample& form, size_t room) {
  return {{"source", sources_of(form, room)[0]},
          {"launch", outcome_data(form)["launch"]},
          {"command", compiler_of(form).reproducer(form, "").command},
          {"outcome", outcome_rows(form)}};
}

Json part_rows(const Sample& sample) {
  const Setup& v = sample.setup;
  std::vector<TextRow> rows{{compiler_of(sample).info().title, v.front_end_version()},
                            {"Architecture", v.arch.name()},
                            {"Options", shell_command(sample.options)}};
  if (!v.compiler_version.empty()) rows.insert(rows.begin() + 1, {"CUDA", v.toolkit});
  if (!v.ptxas.empty()) rows.insert(rows.begin() + 1, {"ptxas", v.ptxas});
  if (!v.gpu.empty()) rows.insert(rows.end(), {{"GPU", v.gpu}, {"Driver", v.driver}});
  rows.insert(rows.end(), {{"System", "Linux x86-64"},
                           {"Found by", fmt::format("warpsmith {}, {} target", v.warpsmith, v.target)}});
  return rows_of(rows);
}

Json blame_data(const Sample& sample) {
  const Blame& b = sample.blame;
  std::vector<TextRow> levels;
  levels.reserve(b.levels.size());
  for (const Row& row : b.levels) levels.push_back({text_of(compiler_of(sample).level(row.name)), row.cell.text()});
  return {{"first_bad", b.first_bad},
          {"first_fixed", b.first_fixed},
          {"last_good", sample.regressed_from()},
          {"pass", b.pass},
          {"pass_number", b.pass_number},
          {"ir_command", b.ir_command},
          {"stage", stage_of(sample)},
          {"lowest_level", b.lowest_level},
          {"header", b.header},
          {"in_libdevice", b.in_libdevice},
          {"repository", header_repository(sample)},
          {"ptx", b.ptx},
          {"samples_fail_with", b.samples_fail_with},
          {"suspect_lines",
           {{"right_with", b.suspect.right_with},
            {"file", b.suspect.file},
            {"text", fmt::to_string(fmt::join(b.suspect.lines, "\n"))}}},
          {"extents",
           {{{"by", "Options"}, {"rows", condensed(levels)}},
            {{"by", versioned(sample)}, {"rows", rows_of(as_text(b.toolkits))}},
            {{"by", "nvcc"}, {"rows", rows_of(as_text(b.nvcc))}},
            {{"by", "Architecture"}, {"rows", condensed(as_text(b.architectures))}}}}};
}

}  // namespace

std::string symptom(const Sample& sample) {
  if (sample.failure.kind == Kind::CompilerHang)
    return fmt::format("the compile is stopped after {} s of CPU time", sample.compile_limit);
  if (!sample.mismatch || sample.mismatch->wrong_words == 0) return message_of(sample);
  if (sample.subject.is<UserProgram>())
    return difference_in_lines(sample.subject.expected.at(0), sample.actual.at(0), *sample.mismatch);
  const std::vector<WrongElement> wrong = wrong_elements(sample);
  if (wrong.empty()) return wrong_words(sample);
  const WrongElement& first = wrong[0];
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
    part = "CUDA " + setup.toolkit + (sample.blame.in_libdevice ? " libdevice" : " headers");
  return fmt::format("{}, {}: {}", scrub(part), setup.arch.name(), title_of(bug));
}

std::string report_file(Tracker tracker) {
  constexpr std::array names{"report.md", "report.txt", "report.jira"};
  return names.at(static_cast<size_t>(tracker));
}

std::string report_text(const Bug& bug, Tracker tracker) {
  const Sample& sample = bug.report;
  const Compiler& compiler = compiler_of(sample);
  const size_t most = kLongestReport.at(static_cast<size_t>(tracker));
  const Reproducer reproducer = compiler.reproducer(sample, "");
  const std::string standalone = text_of(sample.verification);
  std::vector<TextRow> opinions;
  opinions.reserve(sample.opinions.size());
  for (const Opinion& opinion : sample.opinions) opinions.push_back({opinion.tool, scrub(opinion.row().text)});

  Json data = outcome_data(sample);
  data.update(blame_data(sample));
  data.update({{"title", report_title(bug)},
               {"newest", newest_version(sample)},
               {"public_report", bug.public_report},
               {"caveat", sample.caveat()},
               {"compiler", compiler.info().title},
               {"optimizer", compiler.info().optimizer},
               {"sources", sources_of(sample, most / 2)},
               {"fence", sample.subject.format->fence},
               {"needs_unit", sample.needs_unit},
               {"kernel", sample.subject.kernel},
               {"has_inputs", !input_lines(sample).empty()},
               {"lead", reproducer.lead},
               {"command", reproducer.command},
               {"remark", reproducer.remark},
               {"outcome", outcome_rows(sample)},
               {"explanation", nullptr},
               {"in_ptx", sample.in_ptx ? ptx_form_data(*sample.in_ptx, most / 4) : Json()},
               {"reproduced", sample.reproduced},
               {"tries", sample.tries},
               {"standalone", standalone.empty() ? "not run" : replace_all(scrub(standalone), "`", "'")},
               {"versions", part_rows(sample)},
               {"opinions", rows_of(opinions)}});
  if (!sample.explanations.empty())
    data["explanation"] = {{"text", sample.explanations[0].text},
                           {"gives_values", sample.explanations[0].gives_values}};
  return fill_markup("report.md", data, tracker, most);
}

}  // namespace warpsmith
