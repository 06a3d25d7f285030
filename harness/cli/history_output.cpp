#include "harness/cli/history_output.hpp"

#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/title.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/overview_output.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/support/duration.hpp"

namespace warpsmith::cli {
namespace {

constexpr std::string_view kPresenceSigns = ".x-";

Json build_json(const History& history, std::optional<size_t> place) {
  if (!place) return {};
  const NightRecord& night = history.nights[*place];
  return {{"night", night.number}, {"build", text_or_null(night.build)}, {"label", night.label}};
}

Json nights_json(const History& history) {
  const std::vector<size_t> fresh = history.first_seen();
  const std::vector<size_t> showing = history.showing();
  Json list = Json::array();
  for (size_t i = 0; i < history.nights.size(); ++i) {
    const NightRecord& night = history.nights[i];
    list.push_back(with(build_json(history, i), {{"state", kNightStateNames.at(static_cast<size_t>(night.state))},
                                                 {"started", night.started},
                                                 {"seconds", night.seconds},
                                                 {"target", night.target},
                                                 {"arch", night.arch},
                                                 {"programs", night.programs},
                                                 {"failures", night.failures},
                                                 {"new_causes", fresh[i]},
                                                 {"showing", showing[i]}}));
  }
  return list;
}

Json tracked_json(const History& history, const TrackedBug& one, std::span<const Stretch> builds) {
  Json json = bug_json(one.bug(), one.folder);
  json["history"] = name_of(one.course.trend);
  json["changed"] = one.course.changed;
  json["detail"] = text_or_null(one.record.detail);
  json["last_night_count"] = one.record.last_count;
  json["first_bad"] = build_json(history, one.course.first_bad);
  json["first_good"] = build_json(history, one.course.first_good);
  Json& across = json["builds"] = Json::array();
  for (const Stretch& build : builds)
    across.push_back(kPresenceNames.at(static_cast<size_t>(presence_in(one.record, build))));
  return json;
}

/// As in "first bad: NVRTC 13.0.88 [2c91d0], night 1; first good: ...".
std::string first_builds(const History& history, const Course& course) {
  std::vector<std::string> parts;
  for (const auto& [word, place] : {std::pair{"bad", course.first_bad}, {"good", course.first_good}}) {
    if (place)
      parts.push_back(fmt::format("first {}: {}, night {}", word, build_name(history.nights[*place]),
                                  history.nights[*place].number));
  }
  return printable(fmt::to_string(fmt::join(parts, "; ")), 1000);
}

std::string painted(Trend trend, size_t width) {
  constexpr std::array kColours{Colour::Red, Colour::Red, Colour::Green, Colour::None, Colour::Yellow};
  return paint(fmt::format("{:{}}", name_of(trend), width), kColours.at(static_cast<size_t>(trend)));
}

std::string title_with_mark(const Bug& bug) {
  std::string text = title_of(bug);
  if (bug.report.suspect_reference) text += " (suspect-reference)";
  return bug.mark.as == Mark::As::Unmarked ? text : fmt::format("{} ({})", text, text_of(bug.mark));
}

void print_across_builds(const History& history) {
  if (history.bugs.empty()) return;
  const std::vector<Stretch> builds = history.stretches(kBuildsShown);
  fmt::println("\nEach bug across {}, oldest first (x shows, - gone, . not tried):", counted(builds.size(), "build"));
  for (const TrackedBug& one : history.bugs) {
    std::string signs;
    for (const Stretch& build : builds) signs += kPresenceSigns[static_cast<size_t>(presence_in(one.record, build))];
    fmt::println("  {}  {}  {}", signs, painted(one.course.trend, 9), title_with_mark(one.bug()));
    const std::string why = one.record.detail.empty() ? "" : "; " + printable(one.record.detail);
    fmt::println("  {:{}}{}", "", signs.size() + 13,
                 paint(fmt::format("{}; {}{}", one.bug().id, first_builds(history, one.course), why), Colour::Faint));
  }
}

void print_builds(const History& history) {
  const std::vector<size_t> fresh = history.first_seen();
  std::vector<TextRow> rows;
  for (const Stretch& build : history.stretches(kBuildsShown)) {
    u64 programs = 0;
    u64 causes = 0;
    for (size_t i = build.first; i <= build.last; ++i) {
      programs += history.nights[i].programs;
      causes += fresh[i];
    }
    const NightRecord& night = history.nights[build.first];
    rows.push_back({nights_of(history, build),
                    fmt::format("{}  {}, target {}: {}, {}", start_of(night), build_name(night), night.target,
                                counted(programs, "program"), counted(causes, "new cause"))});
  }
  print_rows("\nBuilds", rows);

  if (fresh.size() < 2) return;
  constexpr size_t kWidth = 60;
  const size_t nights_a_sign = (fresh.size() + kWidth - 1) / kWidth;
  std::vector<double> causes((fresh.size() + nights_a_sign - 1) / nights_a_sign);
  for (size_t i = 0; i < fresh.size(); ++i) causes[i / nights_a_sign] += static_cast<double>(fresh[i]);
  fmt::println("\nNew causes, {} to a sign, at most {}:\n  {}", counted(nights_a_sign, "night"),
               std::ranges::max(causes), spark_line(causes));
}

}  // namespace

Json history_json(const History& history) {
  const std::vector<Stretch> builds = history.stretches(kBuildsShown);
  Json findings = Json::array();
  for (const TrackedBug& one : history.bugs) findings.push_back(tracked_json(history, one, builds));
  Json counts;
  for (size_t i = 0; i < kTrendNames.size(); ++i)
    counts[replace_all(std::string(kTrendNames[i]), "-", "_")] = history.count(static_cast<Trend>(i));
  Json build_list = Json::array();
  for (const Stretch& build : builds)
    build_list.push_back(with(build_json(history, build.first), {{"last_night", history.nights[build.last].number}}));
  Json json{{"new_bugs", std::ranges::count_if(history.bugs, &Bug::is_new, &TrackedBug::bug)},
            {"night", history.nights.back().number},
            {"history", counts}};
  json["findings"] = std::move(findings);
  json["builds"] = std::move(build_list);
  json["nights"] = nights_json(history);
  return json;
}

void print_changes(const History& history) {
  const NightRecord& last = history.nights.back();
  const bool is_bad = std::ranges::any_of(history.bugs, &TrackedBug::fails_gate);
  fmt::println("{} in night {}, with {}", paint(changes_of(history), is_bad ? Colour::Red : Colour::Bold), last.number,
               printable(build_name(last), 1000));
  for (const TrackedBug& one : history.bugs) {
    if (!one.course.changed) continue;
    fmt::println("  {}  {}\n         {}", painted(one.course.trend, 5), title_with_mark(one.bug()),
                 one.folder.string());
    if (one.course.trend != Trend::New) fmt::println("         {}", first_builds(history, one.course));
    if (const Novelty& novelty = one.bug().novelty; !novelty.probable_repeat_of.empty())
      fmt::println("         probably repeats {}",
                   neighbour_line(*std::ranges::find(novelty.nearest, novelty.probable_repeat_of, &Neighbour::id)));
  }
  fmt::println("Unchanged: {} still there, {} fixed earlier, {} not tried", history.count(Trend::Still),
               history.count(Trend::Fixed) - history.newly_fixed(), history.count(Trend::NotTried));
}

void print_history(const History& history, bool json, const Json& more) {
  for (const std::string& note : history.notes) say("note: " + printable(note, 1000));
  if (json) {
    Overview last = history.last;
    last.running = history.running;
    return print_json(with(with(overview_json(last, ""), history_json(history)), more));
  }
  print_changes(history);
  const NightRecord& last = history.nights.back();
  const char* state =
      history.running
          ? "; it is running"
          : (last.state == NightRecord::State::Open ? "; it was cut off, and the same command resumes it" : "");
  fmt::println("Night {} has tested {} in {}{}", last.number, counted(last.programs, "program"),
               format_duration(last.seconds), state);
  print_across_builds(history);
  print_builds(history);
}

std::vector<GateCase> gate_cases(const History& history) {
  std::vector<GateCase> cases;
  for (const TrackedBug& one : history.bugs) {
    using enum GateCase::Result;
    const Trend trend = one.course.trend;
    const std::string why = one.record.detail.empty() ? "" : one.record.detail + "\n";
    cases.push_back({one.bug().id, one.fails_gate() ? Failed : (trend == Trend::Fixed ? Passed : Skipped),
                     std::string(name_of(trend)), title_with_mark(one.bug()),
                     fmt::format("{}{}\n{}", why, first_builds(history, one.course), one.folder.string())});
  }
  return cases;
}

}  // namespace warpsmith::cli
