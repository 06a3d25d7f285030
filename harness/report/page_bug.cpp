#include "harness/report/page_bug.hpp"

#include <algorithm>
#include <cmath>

#include "generator/core/text.hpp"
#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/outcome_data.hpp"
#include "harness/report/page_versions.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/report/values.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/privacy.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith {
namespace {

// A kernel that could not be reduced must not swamp the page, so it starts folded.
constexpr std::ptrdiff_t kMostUnfoldedLines = 150;

Json tags_of(const Bug& bug) {
  const Sample& sample = bug.report;
  Json tags = Json::array();
  auto tag = [&](bool applies, std::string_view tone, std::string_view text) {
    if (applies) tags.push_back({{"tone", tone}, {"text", text}});
  };
  tag(sample.suspect_reference, "warn", "suspect-reference");
  tag(standing_of(bug) == Standing::New, "bad", "new");
  tag(standing_of(bug) == Standing::Repeat, "warn", "probable repeat");
  tag(bug.known, "plain", "known");
  tag(bug.mark.as != Mark::As::Unmarked, "good", text_of(Mark{bug.mark.as}));
  tag(!sample.regressed_from().empty(), "bad", "regression");
  tag(sample.flaky(), "warn", "flaky");
  tag(sample.emulated(), "warn", "emulated");
  tag(!sample.investigated(), "warn", "unfinished");
  return tags;
}

/// The choices of the filter that show it.
std::string classes_of(const Bug& bug) {
  const Standing standing = standing_of(bug);
  return fmt::format("{}{}{}{}{}", standing == Standing::New ? " new" : "",
                     standing == Standing::Repeat ? " repeat" : "", bug.known ? " known" : "",
                     bug.mark.as != Mark::As::Unmarked ? " marked" : "",
                     bug.report.regressed_from().empty() ? "" : " regression");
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
  if (met.seconds >= 0) fact("First after", format_duration(met.seconds));
  fact("Reliability", reliability_of(sample));
  return out;
}

const char* origin_of(const Neighbour& neighbour) {
  switch (neighbour.from) {
    case Neighbour::From::ThisList: return "this campaign";
    case Neighbour::From::Known: return "known";
    case Neighbour::From::Catalogue: break;
  }
  return "catalogue";
}

Json neighbours_of(const Bug& bug, const Anchors& anchors) {
  Json all = Json::array();
  for (const Neighbour& n : bug.novelty.nearest) {
    const auto card = anchors.find(n.id);
    all.push_back({{"id", n.id},
                   {"title", n.title},
                   {"anchor", card != anchors.end() && card->second != bug.id ? card->second : ""},
                   {"origin", origin_of(n)},
                   {"percent", std::lround(100 * n.similarity)},
                   {"shared", scrub(n.shared)},
                   {"differs", scrub(n.differs)}});
  }
  return all;
}

Json card_data(const MetBug& met, const Anchors& anchors) {
  const Bug& bug = met.bug;
  const Sample& sample = bug.report;
  const std::string_view source = trim(sample.subject.source);
  const std::ptrdiff_t lines = std::ranges::count(source, '\n') + 1;
  // A campaign counts repeats under a copy of the known finding, whose sample it never replaces.
  const bool sample_is_known = bug.known_as == bug.id;
  Json data = outcome_data(sample);
  data.update({{"facts", facts(met)},
               {"mark", nullptr},
               {"known_as", bug.known ? bug.known_as : ""},
               {"sample_is_known", sample_is_known},
               {"nearest", neighbours_of(bug, anchors)},
               {"repeat_of", standing_of(bug) == Standing::Repeat ? bug.novelty.probable_repeat_of : ""},
               {"public_report", bug.public_report},
               {"investigated", sample.investigated()},
               {"statements_before", sample.reduction.from_statements},
               {"statements", sample.reduction.to_statements},
               {"source", source},
               {"source_lines", lines},
               {"source_is_folded", lines > kMostUnfoldedLines},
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

Standing standing_of(const Bug& bug) {
  if (bug.report.suspect_reference && !bug.mark.settles()) return Standing::Suspect;
  if (!bug.is_new()) return Standing::Known;
  return bug.novelty.probable_repeat_of.empty() ? Standing::New : Standing::Repeat;
}

Anchors anchors_of(std::span<const MetBug> bugs) {
  Anchors anchors;
  for (const MetBug& met : bugs) anchors.emplace(met.bug.id, met.bug.id);
  for (const MetBug& met : bugs) {
    if (met.bug.known) anchors.emplace(met.bug.known_as, met.bug.id);
  }
  return anchors;
}

Json bug_markup(const MetBug& met, const Anchors& anchors) {
  const Bug& bug = met.bug;
  const Sample& sample = bug.report;
  Json data{{"id", bug.id},
            {"title", title_of(bug)},
            {"tags", tags_of(bug)},
            {"classes", classes_of(bug)},
            {"versions", versions_data(sample)},
            {"kind", name_of(sample.failure.kind)},
            {"stage", scrub(stage_of(sample))},
            {"verified", sample.verification.ever_shown()},
            {"count", bug.tally.count}};
  std::string row = fill_html("row.html", data, {});
  data.update(card_data(met, anchors));
  return {{"row", std::move(row)}, {"card", fill_html("card.html", std::move(data), {})}};
}

}  // namespace warpsmith
