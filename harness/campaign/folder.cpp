#include "harness/campaign/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <thread>

#include "generator/core/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// Each run counts under a random id of its own, and each failure keeps a row. So a merge can tell what it has
/// already, whichever way that came.
constexpr std::array kTables{
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE seeds (first INTEGER PRIMARY KEY, end INTEGER NOT NULL UNIQUE)",
    "CREATE TABLE runs (id INTEGER PRIMARY KEY, revision INTEGER, started REAL, ended REAL, programs INTEGER, "
    "invalid INTEGER, incomplete INTEGER)",
    "CREATE TABLE moments (run INTEGER, time REAL, programs INTEGER, PRIMARY KEY (run, time)) WITHOUT ROWID",
    "CREATE TABLE amounts (run INTEGER, kind TEXT, name TEXT, value REAL, PRIMARY KEY (run, kind, name)) WITHOUT ROWID",
    "CREATE TABLE failures (id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER, number INTEGER, time REAL, source TEXT, "
    "bug TEXT, repeat_seconds REAL, kind TEXT, level TEXT, detail TEXT, focus INTEGER, unit TEXT, UNIQUE (run, "
    "number))",
    "CREATE INDEX failures_by_bug ON failures (bug, repeat_seconds)",
    "CREATE TABLE aliases (name TEXT PRIMARY KEY, bug TEXT NOT NULL)",
    "CREATE TABLE features (id INTEGER PRIMARY KEY, time REAL)",
    "CREATE TABLE corpus (name TEXT NOT NULL UNIQUE)",
};

constexpr const char* kTableOfFormat3 =
    "CREATE TABLE own_entries (name TEXT PRIMARY KEY, features INTEGER, bytes INTEGER)";

/// The children of a process that was just killed may hold its lock a moment longer.
constexpr unsigned kLockTries = 20;

struct flock whole_file() {
  struct flock range{};
  range.l_type = F_WRLCK;
  return range;
}

/// Format 1 had only NVRTC as it comes, and so lacks these.
constexpr std::array<std::pair<const char*, const char*>, 4> kSettingsOfFormat1{
    {{"compiler", kDefaultCompiler}, {"compiler-version", kNotGiven}, {"ptxas", kNotGiven}, {"flags", kNotGiven}}};

/// Whether it has tables.
bool check_format(Database& db, const fs::path& folder) {
  const u64 format = db.query("PRAGMA user_version")[0].number(0);
  if (format == 0 && db.query("SELECT 1 FROM sqlite_master").empty()) return false;
  if (format != 0 && format <= kCampaignFormat) return true;
  throw UsageError(fmt::format("{} has campaign format {}, and this warpsmith reads up to {}; use a newer one",
                               (folder / "campaign.db").string(), format, kCampaignFormat));
}

}  // namespace

FileDescriptor lock_campaign(const fs::path& folder, std::string_view option) {
  make_folder(folder / "crashes");
  make_folder(folder / "corpus");
  FileDescriptor lock(::open((folder / "campaign.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock)
    throw MachineError(
        fmt::format("cannot write to {}: {}; choose another {}", folder.string(), error_text(errno), option));
  const struct flock range = whole_file();
  for (unsigned tries = 1; ::fcntl(lock.get(), F_OFD_SETLK, &range) != 0; ++tries) {
    if (errno != EAGAIN && errno != EACCES)
      throw MachineError(fmt::format("cannot lock {}: {}; choose a {} on a file system that has locks", folder.string(),
                                     error_text(errno), option));
    if (tries == kLockTries)
      throw UsageError(
          fmt::format("another warpsmith is running in {}; stop it, or choose another {}", folder.string(), option));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  for (const char* part : {"crashes", "corpus"}) {
    for (const auto& entry : fs::directory_iterator(folder / part)) {
      if (entry.path().filename().string().starts_with(kPartialPrefix)) fs::remove_all(entry.path());
    }
  }
  return lock;
}

bool is_running(const fs::path& folder) {
  const FileDescriptor lock(::open((folder / "campaign.lock").c_str(), O_RDONLY | O_CLOEXEC));
  struct flock range = whole_file();
  return lock && ::fcntl(lock.get(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

Database open_for_writing(const fs::path& folder) {
  if (fs::exists(folder / "history.db"))
    throw UsageError(folder.string() + " is a history; give it as --history, and not as --dir");
  Database db(folder / "campaign.db", Database::Access::Write);
  const bool has_tables = check_format(db, folder);
  // WAL mode needs shared memory, which a network file system does not give.
  if (const std::string mode = db.query("PRAGMA journal_mode = DELETE")[0].text(0); mode != "delete") {
    throw MachineError(fmt::format("{} stays in the journal mode {}; close what else has it open",
                                   (folder / "campaign.db").string(), mode));
  }
  // What a finding's folder shows must still be counted after a loss of power.
  db.query("PRAGMA synchronous = EXTRA");
  if (db.query("PRAGMA user_version")[0].number(0) != kCampaignFormat) {
    db.transaction([&] {
      for (const char* table : has_tables ? std::span<const char* const>{} : kTables) db.query(table);
      db.query(kTableOfFormat3);
      db.query(fmt::format("PRAGMA user_version = {}", kCampaignFormat).c_str());
    });
  }
  return db;
}

Database open_for_reading(const fs::path& folder) {
  std::error_code error;
  const bool found = fs::is_regular_file(folder / "campaign.db", error);
  if (error == std::errc::permission_denied)
    throw UsageError("cannot read " + folder.string() + ": " + error.message());
  if (!found)
    throw UsageError(folder.string() + " is no campaign: it has no campaign.db; give the --dir of a `warpsmith run`");
  Database db(folder / "campaign.db", Database::Access::Read);
  if (!check_format(db, folder))
    throw UsageError("the campaign in " + folder.string() + " has not begun; run it first");
  return db;
}

bool has_begun(const fs::path& folder) {
  if (!fs::exists(folder / "campaign.db")) return false;
  Database db(folder / "campaign.db", Database::Access::Read);
  return check_format(db, folder) && !read_setting(db, kSetupNames.back()).empty();
}

Bug load_steadily(const fs::path& folder) {
  try {
    return load_bug(folder);
  } catch (const std::exception&) {
    return load_bug(folder);
  }
}

std::string read_setting(Database& db, const std::string& name) {
  auto stored = [&](const std::string& key) {
    return db.query("SELECT max(value) FROM settings WHERE name = ?", {key})[0].text(0);
  };
  for (const auto& [added, value] : kSettingsOfFormat1) {
    if (name == added && stored("compiler").empty() && !stored("toolkit").empty()) return value;
  }
  return stored(name);
}

std::string remember_setting(Database& db, const std::string& name, const std::string& value) {
  if (read_setting(db, name).empty()) db.query("INSERT OR IGNORE INTO settings VALUES (?, ?)", {name, value});
  return read_setting(db, name);
}

Totals read_totals(Database& db) {
  const Database::Record r = db.query(
      "SELECT sum(programs), sum(invalid), sum(incomplete), (SELECT count(*) FROM failures), "
      "(SELECT count(*) FROM failures WHERE bug = ''), (SELECT count(*) FROM failures WHERE bug IS NULL), "
      "(SELECT count(*) FROM corpus), (SELECT count(*) FROM features) FROM runs")[0];
  return {r.number(0), r.number(1), r.number(2), r.number(3), r.number(4), r.number(5), r.number(6), r.number(7)};
}

void add_seeds(Database& db, u64 first, u64 end) {
  for (const auto& range : db.query("DELETE FROM main.seeds WHERE end >= ? AND first <= ? RETURNING first, end",
                                    {stored(first), stored(end)})) {
    first = std::min(first, range.number(0));
    end = std::max(end, range.number(1));
  }
  db.query("INSERT INTO main.seeds VALUES (?, ?)", {stored(first), stored(end)});
}

Tally read_tally(Database& db, const std::string& bug) {
  const Database::Record r = db.query("SELECT count(*), total(repeat_seconds) FROM failures WHERE bug = ?", {bug})[0];
  return {r.number(0), r.real(1)};
}

}  // namespace warpsmith
