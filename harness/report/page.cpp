#include "harness/report/page.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>

#include "harness/lab/lab_options.hpp"
#include "harness/report/html.hpp"
#include "harness/report/page_bug.hpp"
#include "harness/report/plot.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/privacy.hpp"
#include "harness/templates/templates.hpp"

namespace warpsmith {
namespace {

/// The bugs of each standing, in the overview's order.
class Groups {
 public:
  explicit Groups(const Overview& o) {
    for (const MetBug& met : o.bugs) bugs_.at(static_cast<size_t>(standing_of(met.bug))).push_back(&met);
  }
  std::span<const MetBug* const> operator[](Standing standing) const { return bugs_.at(static_cast<size_t>(standing)); }

 private:
  std::array<std::vector<const MetBug*>, 4> bugs_;
};

/// As in "2027-01-02 22:00 to 2027-01-03 06:00 UTC". Empty if nothing has run.
std::string dates_of(const Overview& o) {
  // The end of the year 9999. A damaged database may hold any number.
  constexpr double kLatest = 253402300799;
  if (!(o.started > 0 && o.started <= o.ended && o.ended <= kLatest)) return "";
  const std::tm from = fmt::gmtime(static_cast<std::time_t>(o.started));
  const std::tm to = fmt::gmtime(static_cast<std::time_t>(o.ended));
  if (from.tm_year != to.tm_year || from.tm_yday != to.tm_yday)
    return fmt::format("{:%F %R} to {:%F %R} UTC", from, to);
  return o.ended - o.started < 60 ? fmt::format("{:%F %R} UTC", from) : fmt::format("{:%F %R} to {:%R} UTC", from, to);
}

double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

std::string pace(const Overview& o) { return rounded(ratio(static_cast<double>(o.totals.programs), o.seconds)); }

std::string verdict(const Overview& o, const Groups& groups) {
  if (o.totals.programs == 0 && o.bugs.empty()) return "Nothing has been tested yet";
  using enum Standing;
  std::vector<std::string> parts;
  if (!groups[New].empty()) parts.push_back(counted(groups[New].size(), "new bug"));
  if (!groups[Repeat].empty()) parts.push_back(counted(groups[Repeat].size(), "probable repeat"));
  if (parts.empty()) parts.emplace_back(o.bugs.empty() ? "No bugs" : "No new bugs");
  if (!groups[Known].empty()) parts.push_back(fmt::format("{} known", groups[Known].size()));
  if (!groups[Suspect].empty()) parts.push_back(fmt::format("{} suspect", groups[Suspect].size()));
  return fmt::format("{} in {}{}", fmt::join(parts, ", "), counted(o.totals.programs, "program"),
                     o.running ? " so far" : "");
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
  using enum Standing;
  Plot plot{"Bugs", grouped(groups[New].size()) + " new", count_over_time(groups[New], o.seconds)};
  std::vector<const MetBug*> others(groups[Known].begin(), groups[Known].end());
  others.insert(others.end(), groups[Repeat].begin(), groups[Repeat].end());
  if (others.empty()) return plot;
  plot.summary += fmt::format(", {} {} (dashed)", grouped(others.size()), groups[Repeat].empty() ? "known" : "more");
  plot.dashed = count_over_time(others, o.seconds);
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

Json plots(const Overview& o, const Groups& groups) {
  if (o.timeline.size() < 2 || o.seconds <= 0) return {};
  return {plot_data(bugs_plot(o, groups)), plot_data(features_plot(o)), plot_data(throughput_plot(o))};
}

/// Each amount with its share of them all.
Json shares(std::span<const Amount> amounts, std::string_view what, std::string_view unit,
            std::string (*show)(double)) {
  double total = 0;
  for (const Amount& amount : amounts) total += amount.value;
  if (total <= 0) return {};
  Json rows;
  for (const Amount& a : amounts)
    rows.push_back({{"name", scrub(a.name)},
                    {"percent", fmt::format("{:.1f}", 100 * a.value / total)},
                    {"amount", show(a.value)}});
  return {{"what", what}, {"unit", unit}, {"rows", rows}};
}

Json bug_sections(const Overview& o, const Groups& groups) {
  Json sections{{{"id", "new"}, {"link", "New"}, {"heading", "New bugs"}},
                {{"id", "repeats"}, {"link", "Repeats"}, {"heading", "Probable repeats"}},
                {{"id", "known"}, {"link", "Known"}, {"heading", "Known and marked bugs"}},
                {{"id", "suspect"}, {"link", "Suspect"}, {"heading", "Suspect reference"}}};
  const Anchors anchors = anchors_of(o.bugs);
  for (size_t i = 0; i < sections.size(); ++i) {
    const std::span<const MetBug* const> group = groups[static_cast<Standing>(i)];
    std::vector<Json> bugs(group.size());
    parallel_for(bugs.size(), available_cores(), [&](size_t n) { bugs[n] = bug_markup(*group[n], anchors); });
    sections[i]["bugs"] = std::move(bugs);
  }
  return sections;
}

}  // namespace

std::string report_page(const Overview& o, const Coverage& coverage) {
  const Groups groups(o);
  const Abilities can = abilities_of(o.target);
  const Totals& t = o.totals;
  Json data{{"name", scrub(o.name)},
            {"verdict", verdict(o, groups)},
            {"dates", dates_of(o)},
            {"running", o.running},
            {"has_bugs", !o.bugs.empty()},
            {"only_compiled", !o.target.empty() && !can.runs_kernels},
            {"only_on_host", can.runs_kernels && !can.sees_front_end},
            {"only_emulated", can.stops_at_ptx()},
            {"floats_note", floats_note(o.flags)},
            {"duration", format_duration(o.seconds)},
            {"pace", pace(o)},
            {"programs", t.programs},
            {"invalid", t.invalid},
            {"incomplete", t.incomplete},
            {"failures", t.failures},
            {"dismissed", t.dismissed},
            {"waiting", t.waiting},
            {"features", t.features},
            {"corpus", t.corpus},
            {"plots", plots(o, groups)},
            {"time", shares(o.core_seconds, "Activity", "Core time", format_duration)},
            {"unsupported",
             shares(o.unsupported, "Instruction", "Programs", [](double n) { return grouped(static_cast<u64>(n)); })}};
  for (const char* list : {"setting", "sources", "notes"}) data[list] = Json::array();
  for (const std::string& item : {o.label, o.arch, o.device, o.target.empty() ? "" : o.target + " target"}) {
    if (!item.empty()) data["setting"].push_back(scrub(item));
  }
  for (const SourceTally& s : o.sources)
    data["sources"].push_back({{"name", scrub(s.name)}, {"counts", {s.programs, s.features, s.failures, s.bugs}}});
  for (const std::string& note : o.notes) data["notes"].push_back(scrub(note));
  return fill_html("page.html", std::move(data),
                   {{"groups", bug_sections(o, groups)}, {"coverage", coverage_section(coverage)}});
}

}  // namespace warpsmith
