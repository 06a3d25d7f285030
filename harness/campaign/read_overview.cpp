#include "harness/campaign/read_overview.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/reading_order.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/campaign/folder.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr size_t kMaxSteps = 240;

/// Turns the time of day into the time for which at least one run has been testing. So the pauses of a resumed
/// campaign drop out, and the tasks of a merged one run side by side.
class TestingClock {
 public:
  explicit TestingClock(Database& db) {
    for (const auto& run : db.query("SELECT started, ended FROM runs ORDER BY started")) {
      if (spans_.empty() || run.real(0) > spans_.back().end) spans_.push_back({run.real(0), run.real(0), total()});
      spans_.back().end = std::max(spans_.back().end, run.real(1));
    }
  }

  [[nodiscard]] double total() const { return spans_.empty() ? 0 : at(spans_.back().end); }

  [[nodiscard]] double at(double time) const {
    const auto after = std::ranges::upper_bound(spans_, time, {}, &Span::start);
    if (after == spans_.begin()) return 0;
    const Span& span = *std::prev(after);
    return span.before + (std::min(time, span.end) - span.start);
  }

 private:
  struct Span {
    double start;
    double end;
    double before;
  };
  std::vector<Span> spans_;
};

std::vector<Moment> read_timeline(Database& db, const TestingClock& clock) {
  if (clock.total() <= 0) return {};
  const size_t steps = std::clamp<size_t>(static_cast<size_t>(clock.total() / 4), 1, kMaxSteps);
  const double step = clock.total() / static_cast<double>(steps);
  auto step_at = [&](double seconds) { return std::min(static_cast<size_t>(seconds / step), steps - 1); };

  // The programs between two moments of a run are spread evenly over the steps between them.
  std::vector<double> programs(steps);
  db.each(
      "SELECT lag(time) OVER run, time, programs - lag(programs) OVER run FROM (SELECT * FROM moments "
      "UNION SELECT id, started, 0 FROM runs UNION SELECT id, ended, programs FROM runs) "
      "WINDOW run AS (PARTITION BY run ORDER BY time, programs)",
      {}, [&](const Database::Record& r) {
        const double from = clock.at(r.real(0));
        const double to = clock.at(r.real(1));
        if (r.real(2) == 0) return;
        if (to <= from) programs[step_at(to)] += r.real(2);
        for (size_t i = step_at(from); to > from && i <= step_at(to); ++i) {
          const double start = static_cast<double>(i) * step;
          programs[i] += r.real(2) * (std::min(to, start + step) - std::max(from, start)) / (to - from);
        }
      });
  std::vector<u64> features(steps);
  db.each("SELECT time FROM features", {}, [&](const auto& r) { ++features[step_at(clock.at(r.real(0)))]; });

  std::vector<Moment> timeline(1);
  double so_far = 0;
  for (size_t i = 0; i < steps; ++i) {
    so_far += programs[i];
    timeline.push_back({static_cast<double>(i + 1) * step, static_cast<u64>(std::llround(so_far)),
                        timeline.back().features + features[i]});
  }
  return timeline;
}

std::vector<Amount> read_amounts(Database& db, const char* kind) {
  std::vector<Amount> amounts;
  db.each("SELECT name, total(value) FROM amounts WHERE kind = ? GROUP BY name ORDER BY 2 DESC", {kind},
          [&](const auto& r) { amounts.push_back({r.text(0), r.real(1)}); });
  return amounts;
}

std::vector<SourceTally> read_sources(Database& db) {
  std::vector<SourceTally> sources;
  auto source = [&](const std::string& name) -> SourceTally& {
    const auto found = std::ranges::find(sources, name, &SourceTally::name);
    return found != sources.end() ? *found : sources.emplace_back(SourceTally{name});
  };
  for (const Amount& a : read_amounts(db, kSourcePrograms)) source(a.name).programs = static_cast<u64>(a.value);
  for (const Amount& a : read_amounts(db, kSourceFeatures)) source(a.name).features = static_cast<u64>(a.value);
  for (const auto& r : db.query("SELECT source, count(*) FROM failures GROUP BY source"))
    source(r.text(0)).failures = r.number(1);
  // Beside min(), SQLite gives the other columns of the row that has the minimum.
  for (const auto& r : db.query("SELECT source, min(time) FROM failures WHERE bug > '' GROUP BY bug"))
    ++source(r.text(0)).bugs;
  return sources;
}

/// With only their ids and tallies.
std::vector<MetBug> read_met_bugs(Database& db, const TestingClock& clock) {
  std::vector<MetBug> bugs;
  for (const auto& r :
       db.query("SELECT bug, count(*), total(repeat_seconds), min(time) FROM failures WHERE bug > '' GROUP BY bug")) {
    MetBug& met = bugs.emplace_back(Bug{}, clock.at(r.real(3)));
    met.bug.id = r.text(0);
    met.bug.tally = {r.number(1), r.real(2)};
  }
  return bugs;
}

void load_met_bugs(std::span<const MetBug> bugs, const fs::path& folder, BugIndex known, Overview& overview) {
  for (const auto& [counted, seconds] : bugs) {
    const fs::path finding = folder / "crashes" / counted.id;
    try {
      overview.bugs.push_back({load_steadily(finding), seconds});
      overview.bugs.back().bug.tally = counted.tally;
    } catch (const UsageError&) {
      overview.notes.push_back(fmt::format("crashes/{} is {}; its bug showed {} times", counted.id,
                                           is_of_newer_format(finding) ? "of a newer warpsmith" : "missing or damaged",
                                           counted.tally.count));
    }
  }
  try {
    if (const fs::path given = folder / kKnownIndexFile; fs::exists(given))
      std::ranges::move(read_index(given), std::back_inserter(known));
  } catch (const UsageError& error) {
    overview.notes.emplace_back(error.what());
  }
  put_in_reading_order(overview.bugs, known, &MetBug::bug);
}

}  // namespace

Overview read_overview(const fs::path& folder, std::span<const fs::path> known) {
  Database db = open_for_reading(folder);
  Overview overview;
  overview.name = fs::canonical(folder).filename();
  overview.running = is_running(folder);
  std::vector<MetBug> met;
  db.transaction([&] {
    auto given = [&](const char* name) {
      const std::string value = read_setting(db, name);
      return value == kNotGiven ? "" : value;
    };
    overview.toolkit = given("toolkit");
    if (!overview.toolkit.empty()) overview.compiler = given("compiler");
    overview.flags = split(given("flags"), '\n');
    overview.label = compiler_label({.warpsmith = {},
                                     .toolkit = overview.toolkit,
                                     .target = {},
                                     .compiler = overview.compiler,
                                     .compiler_version = given("compiler-version"),
                                     .flags = overview.flags,
                                     .ptxas = given("ptxas")});
    overview.target = read_setting(db, "target");
    overview.arch = read_setting(db, "arch");
    overview.device = read_setting(db, "device");
    overview.totals = read_totals(db);
    const TestingClock clock(db);
    overview.seconds = clock.total();
    const Database::Record runs = db.query("SELECT min(started), max(ended) FROM runs")[0];
    overview.started = runs.real(0);
    overview.ended = runs.real(1);

    overview.timeline = read_timeline(db, clock);
    overview.sources = read_sources(db);
    overview.core_seconds = read_amounts(db, kCoreSeconds);
    overview.unsupported = read_amounts(db, kUnsupportedPrograms);
    met = read_met_bugs(db, clock);
  });
  // After the transaction, since a running campaign waits for that.
  load_met_bugs(met, folder, index_under(known), overview);
  return overview;
}

}  // namespace warpsmith
