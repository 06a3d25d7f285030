#include "harness/history/history.hpp"

#include <fmt/chrono.h>

#include <ranges>

#include "harness/campaign/coverage_counts.hpp"
#include "harness/campaign/folder.hpp"
#include "harness/campaign/read_overview.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// The ledger hears of a night's testing only at its end.
void add_open_night(const Overview& night, Records& records) {
  NightRecord& last = records.nights.back();
  last.seconds = night.seconds;
  last.programs = night.totals.programs;
  last.failures = night.totals.failures;
  for (const MetBug& met : night.bugs) {
    const Bug& bug = met.bug;
    const bool is_taken_for_another =
        bug.known && !records.bugs.contains(bug.id) && records.bugs.contains(bug.known_as);
    const BugRecord fresh{bug.known, last.number, std::vector(records.nights.size(), Presence::NotTried)};
    BugRecord& record = records.bugs.try_emplace(is_taken_for_another ? bug.known_as : bug.id, fresh).first->second;
    record.nights.back() = Presence::Shows;
    record.detail.clear();
    record.count += std::max(bug.tally.count, record.last_count) - record.last_count;
    record.last_count = std::max(bug.tally.count, record.last_count);
  }
}

void read_last_night(const fs::path& campaign, std::span<const fs::path> known, Records& records, History& history) {
  try {
    if (!has_begun(campaign)) return;
    history.last = read_overview(campaign, known);
    history.notes = history.last.notes;
    if (records.nights.back().state == NightRecord::State::Open) add_open_night(history.last, records);
  } catch (const UsageError& error) {
    history.notes.emplace_back(error.what());
  }
}

/// A bug whose folder the user has deleted is left out.
void load_tracked(const fs::path& folder, const fs::path& campaign, Records& records, History& history) {
  std::map<std::string, const MetBug*> of_last_night;
  for (const MetBug& met : history.last.bugs) of_last_night[met.bug.id] = &met;
  std::vector<TrackedBug> all;
  for (auto& [id, record] : records.bugs) {
    fs::path own = folder / "crashes" / fs::path(id).filename();
    if (!fs::exists(own / "finding.json")) {
      if (!of_last_night.contains(id) || records.nights.back().state != NightRecord::State::Open) continue;
      own = campaign / "crashes" / id;
    }
    const Course course = course_of(record, records.nights);
    all.push_back({{.bug = {}, .seconds = -1}, own, std::move(record), course});
  }

  std::vector<std::string> troubles(all.size());
  parallel_for(all.size(), available_cores(), [&](size_t i) {
    try {
      all[i].met.bug = load_steadily(all[i].folder);
    } catch (const UsageError& error) {
      troubles[i] = error.what();
    }
  });
  for (size_t i = 0; i < all.size(); ++i) {
    if (!troubles[i].empty()) {
      history.notes.push_back(troubles[i]);
      continue;
    }
    Bug& bug = all[i].met.bug;
    bug.id = all[i].folder.filename();
    bug.tally.count = all[i].record.count;
    bug.known = all[i].course.trend != Trend::New;
    if (const auto met = of_last_night.find(bug.id); met != of_last_night.end() && !bug.known) {
      all[i].met.seconds = met->second->seconds;
      bug.novelty = met->second->bug.novelty;
    }
    history.bugs.push_back(std::move(all[i]));
  }
}

void put_changes_first(History& history) {
  std::map<std::string, size_t> reading_order;
  for (const MetBug& met : history.last.bugs) reading_order.emplace(met.bug.id, reading_order.size());
  std::ranges::stable_sort(history.bugs, {}, [&](const TrackedBug& one) {
    const auto place = one.course.changed ? reading_order.find(one.bug().id) : reading_order.end();
    const bool long_fixed = !one.course.changed && one.course.trend == Trend::Fixed;
    return std::tuple(long_fixed, one.course.trend, place == reading_order.end() ? SIZE_MAX : place->second,
                      ~one.record.count);
  });
}

}  // namespace

Presence presence_in(std::span<const Presence> nights) {
  for (const Presence presence : std::views::reverse(nights)) {
    if (presence != Presence::NotTried) return presence;
  }
  return Presence::NotTried;
}

Presence presence_in(const BugRecord& bug, const Stretch& stretch) {
  return presence_in(std::span(bug.nights).subspan(stretch.first, stretch.last - stretch.first + 1));
}

Course course_of(const BugRecord& bug, std::span<const NightRecord> nights) {
  using enum Presence;
  Course course;
  Presence latest = NotTried;
  Presence told = NotTried;
  for (size_t i = 0; i < nights.size(); ++i) {
    const Presence now = bug.nights[i];
    if (now == Shows && latest != Shows) course = {.first_bad = i};
    if (now == Gone && latest == Shows) course.first_good = i;
    if (now != NotTried) latest = now;
    if (i + 1 == nights.size()) break;
    if (nights[i].state == NightRecord::State::Done ||
        (nights[i].state == NightRecord::State::Joined && now != NotTried))
      told = latest;
  }
  course.changed = latest != told && (told != NotTried || !bug.given_as_known);
  if (bug.nights.back() == NotTried && !course.changed) return course;
  if (latest == Gone) {
    course.trend = Trend::Fixed;
  } else {
    course.trend = !course.changed ? Trend::Still : (told == Gone ? Trend::Back : Trend::New);
  }
  return course;
}

bool TrackedBug::fails_gate() const {
  if (course.trend == Trend::New) return bug().is_new();
  return course.trend == Trend::Back && bug().mark.as != Mark::As::NotABug &&
         (!bug().report.suspect_reference || bug().mark.settles());
}

size_t History::count(Trend trend) const {
  return static_cast<size_t>(std::ranges::count(bugs, trend, [](const TrackedBug& one) { return one.course.trend; }));
}

size_t History::newly_fixed() const {
  return static_cast<size_t>(std::ranges::count_if(
      bugs, [](const TrackedBug& one) { return one.course.changed && one.course.trend == Trend::Fixed; }));
}

std::vector<Stretch> History::stretches(size_t most) const {
  std::vector<Stretch> all;
  for (size_t i = 0; i < nights.size(); ++i) {
    if (i == 0 || !nights[i].same_build(nights[i - 1])) all.push_back({i});
    all.back().last = i;
  }
  all.erase(all.begin(), all.end() - static_cast<std::ptrdiff_t>(std::min(most, all.size())));
  return all;
}

std::vector<size_t> History::first_seen() const {
  std::vector<size_t> counts(nights.size());
  for (const TrackedBug& one : bugs) {
    const auto first = std::ranges::find(one.record.nights, Presence::Shows);
    if (first != one.record.nights.end() && !one.record.given_as_known)
      ++counts[static_cast<size_t>(first - one.record.nights.begin())];
  }
  return counts;
}

std::vector<size_t> History::showing() const {
  std::vector<size_t> counts(nights.size());
  for (const TrackedBug& one : bugs) {
    for (size_t i = 0; i < counts.size(); ++i) counts[i] += one.record.nights[i] == Presence::Shows ? 1 : 0;
  }
  return counts;
}

History read_history(const fs::path& folder, std::span<const fs::path> known) {
  Records records = Ledger::for_reading(folder).read();
  if (records.nights.empty()) throw UsageError("the history in " + folder.string() + " has no night yet; run it first");
  History history;
  history.name = fs::canonical(folder).filename();
  history.running = is_running(folder);
  const fs::path campaign = night_folder(folder, records.nights.back().number);
  read_last_night(campaign, known, records, history);
  load_tracked(folder, campaign, records, history);
  history.nights = std::move(records.nights);
  put_changes_first(history);
  return history;
}

Coverage last_coverage(const fs::path& folder) {
  const std::vector<NightRecord> nights = Ledger::for_reading(folder).nights();
  const fs::path campaign = night_folder(folder, nights.empty() ? 0 : nights.back().number);
  return has_begun(campaign) ? read_coverage(campaign) : Coverage{};
}

std::string changes_of(const History& history) {
  std::vector<std::string> parts;
  for (const Trend trend : {Trend::New, Trend::Back, Trend::Fixed}) {
    const size_t count = trend == Trend::Fixed ? history.newly_fixed() : history.count(trend);
    if (count != 0) parts.push_back(fmt::format("{} {}", count, name_of(trend)));
  }
  return parts.empty() ? "Nothing has changed" : fmt::to_string(fmt::join(parts, ", "));
}

std::string build_name(const NightRecord& night) {
  return night.build.empty() ? night.label : fmt::format("{} [{}]", night.label, night.build.substr(0, 6));
}

std::string nights_of(const History& history, const Stretch& stretch) {
  const u64 first = history.nights[stretch.first].number;
  if (stretch.first == stretch.last) return fmt::format("night {}", first);
  return fmt::format("nights {} to {}", first, history.nights[stretch.last].number);
}

std::string start_of(const NightRecord& night) {
  constexpr double kYear3000 = 32503680000;
  const std::chrono::seconds since(static_cast<i64>(std::clamp(night.started, 0.0, kYear3000)));
  return fmt::format("{:%F %R}", std::chrono::sys_seconds(since));
}

}  // namespace warpsmith
