// A history's database: its nights, and what each bug did in each. docs/formats.md describes the tables.
#pragma once

#include "harness/campaign/known_replay.hpp"
#include "harness/report/overview.hpp"

namespace warpsmith {

inline constexpr i64 kHistoryFormat = 1;

bool is_history(const fs::path& folder);
fs::path night_folder(const fs::path& history, u64 number);

struct NightRecord {
  enum class State : u8 {
    Open,    ///< It runs, or was cut off and may be resumed.
    Cut,     ///< It was cut off, and a night with another build has followed.
    Done,    ///< It has ended, and has given its verdict.
    Joined,  ///< It was run elsewhere.
  };

  u64 number = 0;
  State state = State::Open;
  double started = 0;   ///< In seconds of Unix time.
  std::string build{};  ///< The compiler's fingerprint. Empty for a campaign of an earlier release.
  std::string setup{};  ///< All else that must stay the same within a night.
  std::string label{};  ///< As compiler_label gives it.
  std::string target{};
  std::string arch{};
  double seconds = 0;
  u64 programs = 0;
  u64 failures = 0;

  [[nodiscard]] bool same_build(const NightRecord& other) const { return build == other.build && setup == other.setup; }
};

inline constexpr std::array<std::string_view, 4> kNightStateNames{"open", "cut", "done", "joined"};

/// Whether a night's build has a bug. The numbers are stored.
enum class Presence : u8 { NotTried, Shows, Gone };

inline constexpr std::array<std::string_view, 3> kPresenceNames{"not-tried", "shows", "gone"};

struct BugRecord {
  bool given_as_known = false;     ///< When it was first met.
  u64 first_night = 0;             ///< The number of the night that has brought it in.
  std::vector<Presence> nights{};  ///< One for each of the history's.
  u64 count = 0;                   ///< How often testing has met it. A replay does not count.
  u64 last_count = 0;              ///< In the last night.
  std::string detail{};            ///< Why the last night has not tried it, or how it shows.
};

struct Records {
  std::vector<NightRecord> nights;  ///< In order of their start.
  std::map<std::string, BugRecord> bugs;
};

/// A bug that a night's testing has met.
struct Sighting {
  std::string id;
  u64 count = 0;
  bool given_as_known = false;
};

class Ledger {
 public:
  /// Takes no lock. Throws UsageError if there is no history that this version can read.
  static Ledger for_reading(const fs::path& folder);
  /// Opens or creates the history, and locks it. Throws UsageError if the folder is in use or holds something else.
  static Ledger for_writing(const fs::path& folder);

  std::vector<NightRecord> nights();
  Records read();

  /// Gives the night its number, if it has none.
  void save(NightRecord& night);
  void forget(const std::string& id);
  /// The replay of a bug never undoes a sighting.
  void save_replays(u64 night, const Replays& replays);
  void save_sightings(u64 night, std::span<const Sighting> sightings);
  /// The bugs that testing has met with the night's build, in any night.
  std::set<std::string> met_with_build_of(const NightRecord& night);

  /// The night that has any of these runs of a campaign; or zero.
  u64 night_with(std::span<const u64> runs);
  void save_runs(u64 night, std::span<const u64> runs);

 private:
  Ledger(FileDescriptor lock, Database db) : lock_(std::move(lock)), db_(std::move(db)) {}
  i64 number_of(const std::string& id, u64 night, bool given_as_known);

  FileDescriptor lock_;
  Database db_;
};

}  // namespace warpsmith
