#include "harness/history/ledger.hpp"

#include "harness/campaign/folder.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr std::array kLedgerTables{
    "CREATE TABLE nights (number INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT, started REAL, build TEXT, setup TEXT, "
    "label TEXT, target TEXT, arch TEXT, seconds REAL, programs INTEGER, failures INTEGER)",
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, night INTEGER)",
    "CREATE TABLE bugs (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, first_night INTEGER, given_as_known "
    "INTEGER)",
    "CREATE TABLE results (night INTEGER, bug INTEGER, presence INTEGER, count INTEGER, detail TEXT, PRIMARY KEY "
    "(night, bug)) WITHOUT ROWID",
};

/// Whether it has tables.
bool check_history_format(Database& db, const fs::path& folder) {
  const u64 format = db.query("PRAGMA user_version")[0].number(0);
  if (format == 0 && db.query("SELECT 1 FROM sqlite_master").empty()) return false;
  if (format != 0 && format <= kHistoryFormat) return true;
  throw UsageError(fmt::format("{} has history format {}, and this warpsmith reads up to {}; use a newer one",
                               (folder / kHistoryFile).string(), format, kHistoryFormat));
}

/// A history removes old files from its folders, so it must not take over any of the user's.
void refuse_foreign(const fs::path& folder) {
  if (fs::exists(folder / "campaign.db"))
    throw UsageError(fmt::format("{0} is a campaign; to add it to a history, run `warpsmith merge {0} --history DIR`",
                                 folder.string()));
  for (const char* part : {"crashes", "corpus", "nights"}) {
    if (fs::exists(folder / part) && !fs::is_empty(folder / part))
      throw UsageError(
          fmt::format("{} is no history, and has a {}/ already; choose a new folder", folder.string(), part));
  }
}

Presence presence_of(const Replay& replay) {
  switch (replay.result) {
    case Replay::Result::Remains: return Presence::Shows;
    case Replay::Result::Fixed:
    case Replay::Result::Absent: return Presence::Gone;
    // Another failure may hide it.
    case Replay::Result::FailsOtherwise:
    case Replay::Result::NotTried: break;
  }
  return Presence::NotTried;
}

std::string detail_of(const Replay& replay) {
  if (replay.result == Replay::Result::FailsOtherwise) return "it fails in another way: " + replay.detail;
  return replay.result == Replay::Result::NotTried || replay.only_in_samples ? replay.detail : "";
}

}  // namespace

bool is_history(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / kHistoryFile, unreadable);
}

fs::path night_folder(const fs::path& history, u64 number) { return history / "nights" / fmt::format("{:04}", number); }

Ledger Ledger::for_reading(const fs::path& folder) {
  if (!is_history(folder)) throw UsageError(folder.string() + " is no history: it has no history.db");
  Database db(folder / kHistoryFile, Database::Access::Read);
  if (!check_history_format(db, folder))
    throw UsageError("the history in " + folder.string() + " has not begun; run it first");
  return {FileDescriptor(), std::move(db)};
}

Ledger Ledger::for_writing(const fs::path& folder) {
  if (!is_history(folder)) refuse_foreign(folder);
  FileDescriptor lock = lock_campaign(folder, "--history");
  Database db(folder / kHistoryFile, Database::Access::Write);
  db.query("PRAGMA synchronous = EXTRA");
  if (!check_history_format(db, folder)) {
    db.transaction([&] {
      for (const char* table : kLedgerTables) db.query(table);
      db.query(fmt::format("PRAGMA user_version = {}", kHistoryFormat).c_str());
    });
  }
  return {std::move(lock), std::move(db)};
}

std::vector<NightRecord> Ledger::nights() {
  std::vector<NightRecord> all;
  db_.each(
      "SELECT number, state, started, build, setup, label, target, arch, seconds, programs, failures FROM nights ORDER "
      "BY started, number",
      {}, [&](const Database::Record& r) {
        all.push_back({r.number(0),
                       find_named<NightRecord::State>(kNightStateNames, r.text(1)).value_or(NightRecord::State::Done),
                       r.real(2), r.text(3), r.text(4), r.text(5), r.text(6), r.text(7), r.real(8), r.number(9),
                       r.number(10)});
      });
  return all;
}

Records Ledger::read() {
  Records records;
  db_.transaction([&] {
    records.nights = nights();
    const size_t count = records.nights.size();
    std::unordered_map<u64, size_t> places;
    for (size_t i = 0; i < count; ++i) places[records.nights[i].number] = i;
    std::unordered_map<u64, BugRecord*> by_number;
    db_.each("SELECT number, id, given_as_known, first_night FROM bugs", {}, [&](const Database::Record& r) {
      BugRecord& bug = records.bugs[r.text(1)];
      bug = {r.number(2) != 0, r.number(3), std::vector(count, Presence::NotTried)};
      by_number[r.number(0)] = &bug;
    });
    db_.each("SELECT night, bug, presence, count, detail FROM results", {}, [&](const Database::Record& r) {
      const auto place = places.find(r.number(0));
      const auto bug = by_number.find(r.number(1));
      if (place == places.end() || bug == by_number.end() || r.number(2) >= kPresenceNames.size()) return;
      bug->second->nights[place->second] = static_cast<Presence>(r.number(2));
      bug->second->count += r.number(3);
      if (place->second + 1 != count) return;
      bug->second->last_count = r.number(3);
      bug->second->detail = r.text(4);
    });
  });
  return records;
}

void Ledger::save(NightRecord& night) {
  night.number = db_.query("REPLACE INTO nights VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
                           {stored(night.number), std::string(kNightStateNames.at(static_cast<size_t>(night.state))),
                            night.started, night.build, night.setup, night.label, night.target, night.arch,
                            night.seconds, stored(night.programs), stored(night.failures)})[0]
                     .number(0);
}

i64 Ledger::number_of(const std::string& id, u64 night, bool given_as_known) {
  auto found = db_.query("SELECT number FROM bugs WHERE id = ?", {id});
  if (found.empty())
    found = db_.query("INSERT INTO bugs VALUES (NULL, ?, ?, ?) RETURNING number",
                      {id, stored(night), i64{given_as_known ? 1 : 0}});
  return stored(found[0].number(0));
}

void Ledger::forget(const std::string& id) {
  db_.transaction([&] {
    db_.query("DELETE FROM results WHERE bug IN (SELECT number FROM bugs WHERE id = ?)", {id});
    db_.query("DELETE FROM bugs WHERE id = ?", {id});
  });
}

void Ledger::save_replays(u64 night, const Replays& replays) {
  db_.transaction([&] {
    for (const auto& [id, replay] : replays) {
      // A finding that the user has put among the history's has no first night.
      db_.query(
          "INSERT INTO results VALUES (?1, ?2, ?3, 0, ?4) ON CONFLICT DO UPDATE SET presence = ?3, detail = ?4 WHERE "
          "count = 0",
          {stored(night), number_of(id, 0, true), static_cast<i64>(presence_of(replay)), printable(detail_of(replay))});
    }
  });
}

void Ledger::save_sightings(u64 night, std::span<const Sighting> sightings) {
  db_.transaction([&] {
    for (const Sighting& seen : sightings) {
      db_.query(
          "INSERT INTO results VALUES (?1, ?2, ?3, ?4, '') ON CONFLICT DO UPDATE SET presence = ?3, count = max(count, "
          "?4), detail = ''",
          {stored(night), number_of(seen.id, night, seen.given_as_known), static_cast<i64>(Presence::Shows),
           stored(seen.count)});
    }
  });
}

std::set<std::string> Ledger::met_with_build_of(const NightRecord& night) {
  std::set<std::string> ids;
  db_.each(
      "SELECT id FROM bugs WHERE number IN (SELECT bug FROM results WHERE count > 0 AND night IN (SELECT number FROM "
      "nights WHERE build = ? AND setup = ?))",
      {night.build, night.setup}, [&](const Database::Record& r) { ids.insert(r.text(0)); });
  return ids;
}

u64 Ledger::night_with(std::span<const u64> runs) {
  for (const u64 run : runs) {
    if (const auto found = db_.query("SELECT night FROM runs WHERE id = ?", {stored(run)}); !found.empty())
      return found[0].number(0);
  }
  return 0;
}

void Ledger::save_runs(u64 night, std::span<const u64> runs) {
  db_.transaction([&] {
    for (const u64 run : runs) db_.query("INSERT OR IGNORE INTO runs VALUES (?, ?)", {stored(run), stored(night)});
  });
}

}  // namespace warpsmith
