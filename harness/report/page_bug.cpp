#include "harness/report/page_bug.hpp"

#include <algorithm>
#include <cstring>

#include "generator/core/text.hpp"
#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/outcome_data.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/report/values.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/privacy.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {
namespace {

// A bug that could not be reduced must not swamp the page. Its folder has everything.
constexpr size_t kLongestKernel = 12000;

Json tags_of(const Bug& bug) {
  const Sample& sample = bug.report;
  Json tags = Json::array();
  auto tag = [&](bool applies, std::string_view tone, std::string_view text) {
    if (applies) tags.push_back({{"tone", tone}, {"text", text}});
  };
  tag(sample.suspect_reference, "warn", "suspect-reference");
  tag(bug.is_new(), "bad", "new");
  tag(bug.known, "plain", "known");
  tag(bug.mark.as != Mark::As::Unmarked, "good", text_of(Mark{bug.mark.as}));
  tag(!sample.regressed_from().empty(), "bad", "regression");
  tag(sample.flaky(), "warn", "flaky");
  tag(sample.emulated(), "warn", "emulated");
  tag(!sample.investigated(), "warn", "unfinished");
  return tags;
}

/// The words by which the index is filtered.
std::string classes_of(const Bug& bug) {
  return fmt::format("{}{}{}{}", bug.is_new() ? " new" : "", bug.known ? " known" : "",
                     bug.mark.as != Mark::As::Unmarked ? " marked" : "",
                     bug.report.regressed_from().empty() ? "" : " regression");
}

/// As in "13.0, 13.4".
std::string failing_versions(const Sample& sample) {
  std::vector<std::string> names;
  auto add = [&](const std::string& version) { names.push_back(version.substr(0, version.rfind('.'))); };
  for (const Row& row : sample.blame.toolkits) {
    if (sample.shows_in(row.cell)) add(row.name);
  }
  if (names.empty()) add(sample.setup.toolkit);
  return scrub(fmt::to_string(fmt::join(names, ", ")));
}

Json facts(const MetBug& met) {
  const Sample& sample = met.bug.report;
  Json out;
  auto fact = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) out.push_back({{"name", name}, {"text", scrub(value)}});
  };
  fact("Kind", std::string(name_of(sample.failure.kind)));
  fact("Stage", stage_of(sample));
  fact("Pass", sample.blame.pass);
  fact("Header", sample.blame.header);
  fact("Architecture", sample.setup.arch.name());
  fact("Lowest level", sample.blame.lowest_level);
  fact("Seen", counted(met.bug.tally.count, "time"));
  fact("First after", format_duration(met.seconds));
  fact("Reliability", reliability_of(sample));
  return out;
}

Json version_rows(const Sample& sample) {
  Json rows;
  auto add = [&](const std::string& compiler, const Row& row) {
    const char* tone = row.cell.ok() ? "good" : (row.cell.state == Cell::State::NotTried ? "faint" : "bad");
    rows.push_back({{"name", compiler + " " + scrub(row.name)}, {"tone", tone}, {"text", scrub(row.cell.text())}});
  };
  if (sample.blame.toolkits.empty()) add(versioned(sample), {sample.setup.toolkit, Cell::failing(sample.failure.kind)});
  for (const Row& row : sample.blame.toolkits) add(versioned(sample), row);
  for (const Row& row : sample.blame.nvcc) add("nvcc", row);
  return rows;
}

Json card_data(const MetBug& met) {
  const Bug& bug = met.bug;
  const Sample& sample = bug.report;
  const std::string_view source = trim(sample.subject.source);
  Json data = outcome_data(sample);
  data.update({{"facts", facts(met)},
               {"mark", nullptr},
               {"public_report", bug.public_report},
               {"investigated", sample.investigated()},
               {"statements_before", sample.reduction.from_statements},
               {"statements", sample.reduction.to_statements},
               {"source", source.substr(0, kLongestKernel)},
               {"source_is_cut", source.size() > kLongestKernel},
               {"versions", version_rows(sample)},
               {"reproducer", sample.verification.state == Verification::State::NotTried
                                  ? "not run yet"
                                  : scrub(text_of(sample.verification))}});
  if (const Mark& mark = bug.mark; mark.as != Mark::As::Unmarked)
    data["mark"] = {{"text", text_of(Mark{.as = mark.as, .of = mark.of})}, {"url", mark.url}, {"note", mark.note}};
  try {
    data["report"] = report_text(bug, Tracker::GitHub);
  } catch (const std::exception& error) {
    // One damaged finding must not cost the whole page.
    data["no_report"] = scrub(error.what());
  }
  return data;
}

}  // namespace

Json bug_markup(const MetBug& met) {
  const Bug& bug = met.bug;
  const Sample& sample = bug.report;
  Json data{{"id", bug.id},
            {"title", title_of(bug)},
            {"tags", tags_of(bug)},
            {"classes", classes_of(bug)},
            {"failing_versions", failing_versions(sample)},
            {"kind", name_of(sample.failure.kind)},
            {"stage", scrub(stage_of(sample))},
            {"verified", sample.verification.ever_shown()},
            {"count", bug.tally.count}};
  std::string row = fill_html("row.html", data, {});
  data.update(card_data(met));
  return {{"row", std::move(row)}, {"card", fill_html("card.html", std::move(data), {})}};
}

}  // namespace warpsmith
