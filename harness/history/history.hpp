// What a history says of each bug: all that `status` and `report` show of it.
#pragma once

#include "harness/history/ledger.hpp"
#include "harness/report/coverage.hpp"

namespace warpsmith {

/// Of a bug in the last night, against what was known before.
enum class Trend : u8 { New, Back, Fixed, Still, NotTried };

inline constexpr std::array<std::string_view, 5> kTrendNames{"new", "back", "fixed", "still", "not-tried"};
constexpr std::string_view name_of(Trend trend) { return kTrendNames[static_cast<size_t>(trend)]; }

/// Each bug is shown across so many of the latest builds.
inline constexpr size_t kBuildsShown = 30;

struct Course {
  Trend trend = Trend::NotTried;
  bool changed = false;  ///< It is new or back, or was not fixed before.
  /// Places among the nights. The first of the bug's latest run of bad nights, and the good one that has ended that
  /// run.
  std::optional<size_t> first_bad{};
  std::optional<size_t> first_good{};
};

/// A night that was cut off has told nobody what it found, so that still counts as a change in the next.
Course course_of(const BugRecord& bug, std::span<const NightRecord> nights);

struct TrackedBug {
  /// Its count is that of all nights. Unless it is new, it is known, and its seconds are negative.
  MetBug met;
  fs::path folder;
  BugRecord record;
  Course course;

  [[nodiscard]] const Bug& bug() const { return met.bug; }
  /// New or back. The user has not ruled it out, and the compiler is at fault.
  [[nodiscard]] bool fails_gate() const;
};

/// Nights in a row with one build, as places among the nights.
struct Stretch {
  size_t first = 0;
  size_t last = 0;
};

struct History {
  std::string name;  ///< Of the folder, without its path.
  bool running = false;
  std::vector<NightRecord> nights;  ///< In order of their start. There is at least one.
  Overview last;                    ///< The last night's campaign. Empty if it has not begun.
  std::vector<TrackedBug> bugs;     ///< What has changed comes first.
  std::vector<std::string> notes;   ///< What could not be read.

  [[nodiscard]] size_t count(Trend trend) const;
  [[nodiscard]] size_t newly_fixed() const;
  /// At most the last `most`.
  [[nodiscard]] std::vector<Stretch> stretches(size_t most) const;
  /// For each night, the bugs that had first shown in it.
  [[nodiscard]] std::vector<size_t> first_seen() const;
  /// For each night, the bugs that showed in it.
  [[nodiscard]] std::vector<size_t> showing() const;
};

/// Takes no lock, and includes a night that runs or was cut off. Throws UsageError if the folder holds no history.
/// `known` is as for read_overview.
History read_history(const fs::path& folder, std::span<const fs::path> known = {});

/// Of the last night. Empty if that has not begun.
Coverage last_coverage(const fs::path& folder);

/// The last result that is one.
Presence presence_in(std::span<const Presence> nights);
Presence presence_in(const BugRecord& bug, const Stretch& stretch);

/// As in "1 new, 1 back, 2 fixed", or "Nothing has changed".
std::string changes_of(const History& history);
/// As in "NVRTC 13.4.92 [8f3a12]".
std::string build_name(const NightRecord& night);
/// As in "night 3" or "nights 3 to 9".
std::string nights_of(const History& history, const Stretch& stretch);
/// As in "2026-03-14 02:00", in UTC.
std::string start_of(const NightRecord& night);

}  // namespace warpsmith
