#include "harness/history/history_page.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/title.hpp"
#include "harness/report/page_bug.hpp"
#include "harness/report/plot.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/privacy.hpp"

namespace warpsmith {
namespace {

using Json = nlohmann::json;

constexpr size_t kMostCards = 100;
constexpr size_t kNightsListed = 30;

Json build_data(const History& history, std::optional<size_t> place) {
  if (!place) return {};
  const NightRecord& night = history.nights[*place];
  return {{"label", scrub(night.label)}, {"build", night.build.substr(0, 6)}, {"night", night.number}};
}

/// Builds in a row with one result are one piece.
Json strip_of(const History& history, const BugRecord& bug, std::span<const Stretch> builds) {
  Json pieces = Json::array();
  for (size_t first = 0, end = 0; first < builds.size(); first = end) {
    const Presence presence = presence_in(bug, builds[first]);
    while (end < builds.size() && presence_in(bug, builds[end]) == presence) ++end;
    pieces.push_back({{"presence", kPresenceNames.at(static_cast<size_t>(presence))},
                      {"builds", end - first},
                      {"nights", nights_of(history, {builds[first].first, builds[end - 1].last})}});
  }
  return pieces;
}

std::string history_row(const History& history, const TrackedBug& one, std::span<const Stretch> builds, bool has_card) {
  const Bug& bug = one.bug();
  return fill_html("history_row.html",
                   {{"id", bug.id},
                    {"title", title_of(bug)},
                    {"has_card", has_card},
                    {"trend", name_of(one.course.trend)},
                    {"detail", scrub(one.record.detail)},
                    {"mark", text_of(Mark{bug.mark.as})},
                    {"suspect", bug.report.suspect_reference},
                    {"repeats", !bug.novelty.probable_repeat_of.empty()},
                    {"count", bug.tally.count},
                    {"strip", strip_of(history, one.record, builds)},
                    {"first_bad", build_data(history, one.course.first_bad)},
                    {"first_good", build_data(history, one.course.first_good)}},
                   {});
}

/// The plot's time is the place among the nights.
Json nights_plot(const History& history, const std::string& title, const std::string& summary,
                 std::span<const size_t> values) {
  constexpr size_t kLabels = 5;
  Plot plot{title, summary, {}};
  for (size_t i = 0; i < 2 * values.size(); ++i) {
    const size_t edge = (i + 1) / 2;
    plot.points.push_back({static_cast<double>(edge), static_cast<double>(values[i / 2])});
  }
  Json data = plot_data(plot);
  data["times"] = Json::array();
  for (size_t i = 0; i < values.size(); i += (values.size() + kLabels - 1) / kLabels) {
    data["times"].push_back(
        {{"at", fmt::format("{:.1f}", 100 * (static_cast<double>(i) + 0.5) / static_cast<double>(values.size()))},
         {"label", std::to_string(history.nights[i].number)}});
  }
  return data;
}

Json nights_plots(const History& history) {
  const std::vector<size_t> fresh = history.first_seen();
  std::vector<size_t> so_far(fresh.size());
  std::partial_sum(fresh.begin(), fresh.end(), so_far.begin());
  const std::vector<size_t> showing = history.showing();
  return {nights_plot(history, "New causes a night", grouped(fresh.back()) + " in the last", fresh),
          nights_plot(history, "Causes so far", grouped(so_far.back()), so_far),
          nights_plot(history, "Bugs that show", grouped(showing.back()) + " in the last", showing)};
}

Json latest_nights(const History& history) {
  const std::vector<size_t> fresh = history.first_seen();
  const std::vector<size_t> showing = history.showing();
  Json rows = Json::array();
  for (size_t i = history.nights.size(); i-- > 0 && rows.size() < kNightsListed;) {
    const NightRecord& night = history.nights[i];
    Json row = build_data(history, i);
    row.update({{"started", start_of(night)},
                {"state", kNightStateNames.at(static_cast<size_t>(night.state))},
                {"target", night.target},
                {"arch", night.arch},
                {"duration", format_duration(night.seconds)},
                {"programs", night.programs},
                {"new", fresh[i]},
                {"showing", showing[i]}});
    rows.push_back(std::move(row));
  }
  return rows;
}

/// The rows of each part of the index, and the cards.
Json bugs_markup(const History& history, std::span<const Stretch> builds) {
  std::vector<MetBug> with_cards;
  for (size_t i = 0; i < std::min(history.bugs.size(), kMostCards); ++i) with_cards.push_back(history.bugs[i].met);
  const Anchors anchors = anchors_of(with_cards);
  std::vector<std::string> rows(history.bugs.size());
  std::vector<std::string> cards(with_cards.size());
  parallel_for(rows.size(), available_cores(), [&](size_t i) {
    rows[i] = history_row(history, history.bugs[i], builds, i < cards.size());
    if (i < cards.size()) cards[i] = bug_markup(with_cards[i], anchors).at("card");
  });
  std::map<std::string, std::string> parts{{"changed", ""}, {"still", ""}, {"not_tried", ""}, {"fixed", ""}};
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto [trend, changed, first_bad, first_good] = history.bugs[i].course;
    parts[changed ? "changed" : replace_all(std::string(name_of(trend)), "-", "_")] += rows[i];
  }
  return {{"rows", parts}, {"cards", fmt::to_string(fmt::join(cards, ""))}};
}

}  // namespace

std::string history_page(const History& history, const Coverage& coverage) {
  const NightRecord& last = history.nights.back();
  const std::vector<Stretch> builds = history.stretches(kBuildsShown);
  const Abilities can = abilities_of(last.target);
  Json data{{"name", scrub(history.name)},
            {"changes", changes_of(history)},
            {"night", last.number},
            {"setting", {start_of(last) + " UTC", scrub(build_name(last)), last.arch, last.target + " target"}},
            {"running", history.running},
            {"cut_off", !history.running && last.state == NightRecord::State::Open},
            {"runs_kernels", can.sees_front_end},
            {"only_emulated", can.stops_at_ptx()},
            {"waiting", history.last.totals.waiting},
            {"duration", format_duration(last.seconds)},
            {"programs", last.programs},
            {"nights", history.nights.size()},
            {"since", start_of(history.nights[0]).substr(0, 10)},
            {"bugs", history.bugs.size()},
            {"with_cards", std::min(history.bugs.size(), kMostCards)},
            {"showing", history.showing().back()},
            {"fixed", history.count(Trend::Fixed)},
            {"not_tried", history.count(Trend::NotTried)},
            {"builds", builds.size()},
            {"plots", nights_plots(history)},
            {"latest", latest_nights(history)},
            {"notes", Json::array()}};
  for (const std::string& note : history.notes) data["notes"].push_back(scrub(note));
  Json markup = bugs_markup(history, builds);
  markup["coverage"] = coverage_section(coverage);
  return fill_html("history.html", std::move(data), markup);
}

}  // namespace warpsmith
