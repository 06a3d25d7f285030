#include "harness/cli/output.hpp"

#include <cmath>

#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/support/unicode.hpp"

namespace warpsmith::cli {

void print_json(const Json& json) { fmt::println("{}", json.dump(2, ' ', false, Json::error_handler_t::replace)); }

Json with(Json object, const Json& more) {
  object.update(more);
  return object;
}

Json mark_json(const Mark& mark) {
  if (mark.as == Mark::As::Unmarked) return {};
  return {{"as", kMarkNames.at(static_cast<size_t>(mark.as))},
          {"url", text_or_null(mark.url)},
          {"of", text_or_null(mark.of)},
          {"note", text_or_null(mark.note)}};
}

Json bug_json(const Bug& bug, const fs::path& folder) {
  Json nearest = Json::array();
  for (const Neighbour& near : bug.novelty.nearest) {
    nearest.push_back({{"id", near.id},
                       {"title", near.title},
                       {"similarity", std::round(near.similarity * 1000) / 1000},
                       {"shared", near.shared},
                       {"differs", near.differs},
                       {"workarounds", near.workarounds},
                       {"right_with", near.right_with}});
  }
  return {{"id", bug.id},
          {"kind", name_of(bug.report.failure.kind)},
          {"count", bug.tally.count},
          {"path", folder.empty() ? Json() : Json(folder.string())},
          {"title", title_of(bug)},
          {"language", bug.report.subject.is_ptx() ? "ptx" : "cuda"},
          {"compiler", bug.report.setup.compiler},
          {"arch", bug.report.setup.arch.name()},
          {"level", bug.report.failure.level},
          {"reliability", reliability_of(bug.report)},
          {"known", bug.known},
          {"suspect_reference", bug.report.suspect_reference},
          {"new", bug.is_new()},
          {"nearest", std::move(nearest)},
          {"probable_repeat_of", text_or_null(bug.novelty.probable_repeat_of)},
          {"mark", mark_json(bug.mark)}};
}

Json rows_json(std::span<const TextRow> rows) {
  Json list = Json::array();
  for (const TextRow& row : rows) list.push_back({{"name", row.name}, {"result", row.text}});
  return list;
}

Json result_json(const std::string& target, u64 programs, u64 invalid, double per_second, const Json& findings) {
  return {{"target", target},
          {"programs", programs},
          {"invalid_programs", invalid},
          {"programs_per_second", per_second},
          {"findings", findings}};
}

Json campaign_json(const std::string& target, const std::string& toolkit, const Totals& totals, double per_second,
                   std::span<const Bug> bugs, const fs::path& crashes) {
  Json list = Json::array();
  for (const Bug& bug : bugs) list.push_back(bug_json(bug, crashes / bug.id));
  return with(result_json(target, totals.programs, totals.invalid, per_second, list),
              {{"incomplete_programs", totals.incomplete},
               {"failures", totals.failures},
               {"dismissed_failures", totals.dismissed},
               {"untriaged", totals.waiting + static_cast<u64>(std::ranges::count_if(bugs, &Bug::awaits_triage))},
               {"new_bugs", std::ranges::count_if(bugs, &Bug::is_new)},
               {"corpus_programs", totals.corpus},
               {"features", totals.features},
               {"toolkit", toolkit}});
}

std::string neighbour_line(const Neighbour& near) {
  return fmt::format("{}{} ({:.0f}%): {}", near.id, near.from == Neighbour::From::Catalogue ? " of the catalogue" : "",
                     100 * near.similarity, printable(near.title));
}

const char* label_of(const Bug& bug) {
  if (bug.report.suspect_reference) return "suspect-reference";
  return bug.known ? "known" : (bug.mark.settles() ? "marked" : "new");
}

void print_bug(const Bug& bug, const fs::path& folder, bool with_remedies) {
  const Sample& sample = bug.report;
  fmt::println(
      "{} ({}, {} time{}, {})", title_of(bug),
      paint(label_of(bug), bug.is_new() ? Colour::Red : (sample.suspect_reference ? Colour::Yellow : Colour::None)),
      bug.tally.count, bug.tally.count == 1 ? "" : "s", reliability_of(sample));
  if (sample.mismatch) fmt::println("  {}", printable(symptom(sample)));
  if (bug.mark.as != Mark::As::Unmarked)
    fmt::println("  {}{}", text_of(bug.mark), bug.mark.note.empty() ? "" : " (" + one_line(bug.mark.note, 400) + ")");
  for (const Neighbour& near : bug.novelty.nearest) {
    const bool repeats = near.id == bug.novelty.probable_repeat_of;
    fmt::println("  {} {}", repeats ? "probably repeats" : "nearest:", neighbour_line(near));
    if (repeats) fmt::println("    {}", printable(near.shared + " " + near.differs, 600));
    if (!with_remedies) continue;
    fmt::println(
        "    versions without that bug: {}",
        near.right_with.empty() ? "none that was tried" : printable(fmt::to_string(fmt::join(near.right_with, ", "))));
    for (const std::string& advice : near.workarounds) fmt::println("    to work around it: {}", printable(advice));
  }
  if (!folder.empty()) fmt::println("  {}", folder.string());
}

void print_rows(std::string_view heading, std::span<const TextRow> rows) {
  if (rows.empty()) return;
  size_t widest = 0;
  for (const TextRow& row : rows) widest = std::max(widest, row.name.size());
  fmt::println("{}:", heading);
  for (const TextRow& row : rows) fmt::println("  {:{}}  {}", row.name, widest, printable(row.text, 400));
}

}  // namespace warpsmith::cli
