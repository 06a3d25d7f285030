#include "harness/report/page.hpp"

#include <algorithm>
#include <array>

#include "harness/lab/lab_options.hpp"
#include "harness/report/page_bug.hpp"
#include "harness/report/page_style.hpp"
#include "harness/report/plot.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/privacy.hpp"

namespace warpsmith {
namespace {

enum Standing : u8 { New, Known, Suspect };
using Groups = std::array<std::vector<const MetBug*>, 3>;

/// What is ready to be filed comes first, and of that the regressions.
auto urgency(const MetBug* met) {
  const Sample& sample = met->bug.report;
  const bool verified = sample.verification.ever_shown();
  const bool regression = !sample.regressed_from().empty();
  return std::tuple(!sample.investigated(), !(verified && regression), !verified, !regression);
}

Groups by_standing(const Overview& o) {
  Groups groups;
  for (const MetBug& met : o.bugs) {
    const bool suspect = met.bug.report.suspect_reference && !met.bug.mark.settles();
    groups.at(suspect ? Suspect : (met.bug.is_new() ? New : Known)).push_back(&met);
  }
  for (auto& group : groups) std::ranges::stable_sort(group, {}, urgency);
  return groups;
}

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

std::string pace(const Overview& o) { return rounded(ratio(static_cast<double>(o.totals.programs), o.seconds)); }

std::string verdict(const Overview& o, const Groups& groups) {
  if (o.totals.programs == 0 && o.bugs.empty()) return "Nothing has been tested yet";
  std::string text = groups[New].empty() ? "No new bugs" : counted(groups[New].size(), "new bug");
  if (o.bugs.empty()) text = "No bugs";
  if (!groups[Known].empty()) text += fmt::format(", {} known", groups[Known].size());
  if (!groups[Suspect].empty()) text += fmt::format(", {} suspect", groups[Suspect].size());
  return fmt::format("{} in {}{}", text, counted(o.totals.programs, "program"), o.running ? " so far" : "");
}

/// What the verdict does not cover.
Html caveats(const Overview& o) {
  Html out;
  auto notice = [&](std::string_view text) { out += html(R"(<p class="notice">{}</p>)", text); };
  const Abilities can = abilities_of(o.target);
  if (!o.target.empty() && !can.runs_kernels)
    notice("No kernel was run. Only the compiler's crashes, hangs and refusals can show.");
  if (can.runs_kernels && !can.sees_front_end)
    notice("Kernels ran only as host code. Wrong code from the CUDA compiler cannot show.");
  if (can.stops_at_ptx()) notice("The PTX was emulated on the CPU. Wrong code from ptxas cannot show.");
  if (const std::string note = floats_note(o.flags); !note.empty()) notice("Note: " + note + ".");
  if (o.totals.waiting != 0)
    notice(fmt::format("Triage is not finished for {}, so more bugs may come.", counted(o.totals.waiting, "failure")));
  return out;
}

Html tiles(const Overview& o) {
  const Totals& t = o.totals;
  Html out;
  auto tile = [&](std::string_view name, std::string_view value, std::string_view more) {
    out += html(R"(<div class="card"><dt>{}</dt><dd><b>{}</b> {}</dd></div>)", name, value, more);
  };
  tile("Time", format_duration(o.seconds), pace(o) + " programs a second");
  tile("Programs", grouped(t.programs),
       fmt::format("{} invalid, {} incomplete", grouped(t.invalid), grouped(t.incomplete)));
  tile("Failures", grouped(t.failures),
       fmt::format("{} dismissed, {} waiting", grouped(t.dismissed), grouped(t.waiting)));
  tile("Output features", grouped(t.features), counted(t.corpus, "program") + " in the corpus");
  return html(R"(<dl class="tiles">{}</dl>)", out);
}

Html setting(const Overview& o) {
  Html out;
  auto item = [&](std::string_view before, const std::string& value, std::string_view after = "") {
    if (!value.empty()) out += html("<span>{}{}{}</span> ", before, scrub(value), after);
  };
  item("", o.label);
  item("", o.arch);
  item("", o.device);
  item("", o.target, " target");
  if (o.running) out += html(R"(<span class="tag good">still running</span>)");
  return out;
}

Html bug_index(const Groups& groups) {
  Html rows;
  for (const auto& group : groups) {
    for (const MetBug* met : group) rows += index_row(met->bug);
  }
  if (rows.markup.empty()) return {};
  return html(
      R"(<form class="filter" hidden><input type="search" aria-label="Filter by words" placeholder="Filter by words, such as ptxas 13.4">
<select aria-label="Filter by standing"><option value="">All</option><option value="new">New</option>
<option value="regression">Regressions</option><option value="marked">Marked</option><option value="known">Known</option></select>
<output class="faint"></output></form>
<div class="card"><table class="index"><thead>{}</thead><tbody>{}</tbody></table></div>)",
      index_head(), rows);
}

Html bug_cards(const Groups& groups, Standing standing) {
  Html cards;
  for (const MetBug* bug : groups.at(standing)) cards += bug_card(*bug);
  return cards;
}

std::vector<Point> count_over_time(std::span<const MetBug* const> bugs, double end) {
  std::vector<double> times;
  for (const MetBug* met : bugs) times.push_back(std::min(met->seconds, end));
  std::ranges::sort(times);
  std::vector<Point> points{{0, 0}};
  double count = 0;
  for (const double time : times) {
    points.push_back({time, count});
    points.push_back({time, ++count});
  }
  points.push_back({end, count});
  return points;
}

Plot bugs_plot(const Overview& o, const Groups& groups) {
  Plot plot{"Bugs", grouped(groups[New].size()) + " new", count_over_time(groups[New], o.seconds)};
  if (groups[Known].empty()) return plot;
  plot.summary += fmt::format(", {} known (dashed)", grouped(groups[Known].size()));
  plot.dashed = count_over_time(groups[Known], o.seconds);
  return plot;
}

Plot features_plot(const Overview& o) {
  Plot plot{"Output features", grouped(o.totals.features), {}};
  for (const Moment& m : o.timeline) plot.points.push_back({m.seconds, static_cast<double>(m.features)});
  return plot;
}

Plot throughput_plot(const Overview& o) {
  // Programs are counted a batch at a time, so the rate over a short span is mostly noise.
  const double least_span = std::max(o.seconds / 48, 5.0);
  const Moment& last = o.timeline.back();
  Plot plot{"Programs a second", pace(o) + " on average", {}};
  Moment from = o.timeline.front();
  for (const Moment& to : o.timeline) {
    if (&to != &last && std::min(to.seconds - from.seconds, last.seconds - to.seconds) < least_span) continue;
    const double programs = static_cast<double>(to.programs - std::min(from.programs, to.programs));
    const double rate = ratio(programs, to.seconds - from.seconds);
    if (plot.points.empty()) plot.points.push_back({from.seconds, rate});
    plot.points.push_back({(from.seconds + to.seconds) / 2, rate});
    from = to;
  }
  plot.points.push_back({last.seconds, plot.points.back().value});
  return plot;
}

Html plots(const Overview& o, const Groups& groups) {
  if (o.timeline.size() < 2 || o.seconds <= 0) return {};
  return html(R"(<div class="plots">{}{}{}</div>)", draw(bugs_plot(o, groups)), draw(features_plot(o)),
              draw(throughput_plot(o)));
}

/// Each amount with its share of them all.
Html shares(std::span<const Amount> amounts, std::string_view what, std::string_view unit,
            std::string (*show)(double)) {
  double total = 0;
  for (const Amount& amount : amounts) total += amount.value;
  if (total <= 0) return {};
  Html rows;
  for (const Amount& amount : amounts) {
    rows += html(R"(<tr><td>{0}</td><td class="bar"><div style="width:{1:.1f}%"></div></td>)"
                 R"(<td class="number">{1:.1f}%</td><td class="number">{2}</td></tr>)",
                 scrub(amount.name), 100 * amount.value / total, show(amount.value));
  }
  return html(R"(<div class="card"><table><thead><tr><th>{}</th><th colspan="2" class="number">Share</th>)"
              R"(<th class="number">{}</th></tr></thead><tbody>{}</tbody></table></div>)",
              what, unit, rows);
}

Html sources(const Overview& o) {
  if (o.sources.empty()) return {};
  Html rows;
  for (const SourceTally& source : o.sources) {
    rows += html("<tr><td>{}</td>", scrub(source.name));
    for (const u64 number : {source.programs, source.features, source.failures, source.bugs})
      rows += html(R"(<td class="number">{}</td>)", grouped(number));
    rows += html("</tr>\n");
  }
  Html head;
  for (const char* name : {"Programs", "Features", "Failures", "Bugs"})
    head += html(R"(<th class="number">{}</th>)", name);
  return html(R"(<div class="card"><table><thead><tr><th>Source</th>{}</tr></thead><tbody>{}</tbody></table></div>)",
              head, rows);
}

Html notes(const Overview& o) {
  Html items;
  for (const std::string& note : o.notes) items += html("<li>{}</li>", scrub(note));
  return o.notes.empty() ? Html{} : html(R"(<ul class="card notes">{}</ul>)", items);
}

/// A section with no body is left out, and so is its link.
struct Section {
  std::string_view id;
  std::string_view link;
  std::string_view heading;
  std::string_view lead;
  Html body;
};

std::vector<Section> sections(const Overview& o, const Groups& groups) {
  return {
      {"index", "Index", "All bugs", "", bug_index(groups)},
      {"new", "New", "New bugs", "", bug_cards(groups, New)},
      {"known", "Known", "Known and marked bugs", "", bug_cards(groups, Known)},
      {"suspect", "Suspect", "Suspect reference",
       "All levels agree with each other and against the reference, so the fault may be warpsmith's own.",
       bug_cards(groups, Suspect)},
      {"progress", "Progress", "Over time", "", plots(o, groups)},
      {"time", "Time", "Where the time went", "", shares(o.core_seconds, "Activity", "Core time", format_duration)},
      {"sources", "Sources", "Where programs came from",
       "A feature or a bug counts for the source that showed it first.", sources(o)},
      {"unsupported", "Unsupported", "Unsupported instructions",
       "The emulator does not know these, so it could not run the programs that have them.",
       shares(o.unsupported, "Instruction", "Programs", [](double n) { return grouped(static_cast<u64>(n)); })},
      {"notes", "Notes", "Notes", "", notes(o)},
  };
}

}  // namespace

std::string report_page(const Overview& o) {
  const Groups groups = by_standing(o);
  Html links;
  Html body;
  for (const Section& s : sections(o, groups)) {
    if (s.body.markup.empty()) continue;
    links += html(R"(<a href="#{}">{}</a> )", s.id, s.link);
    body += html("<section id=\"{}\"><h2>{}</h2>{}\n{}</section>\n", s.id, s.heading,
                 s.lead.empty() ? Html{} : html(R"(<p class="faint">{}</p>)", s.lead), s.body);
  }
  return html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}: {1}</title>
<style>{2}</style></head><body>
<header class="top"><div><p><b>warpsmith</b> {0}</p><nav aria-label="Sections">{3}</nav></div></header>
<main><h1>{1}</h1><p class="setting">{4}</p>{5}{6}
{7}</main>
<script>{8}</script></body></html>
)",
              scrub(o.name), verdict(o, groups), Html{kPageStyle}, links, setting(o), caveats(o), tiles(o), body,
              Html{kPageScript})
      .markup;
}

}  // namespace warpsmith
