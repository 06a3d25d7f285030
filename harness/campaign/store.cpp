#include "harness/campaign/store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

/// No program's text has a form feed in it.
constexpr char kProgramSeparator = '\f';

i64 stored(u64 value) { return static_cast<i64>(value); }
u64 number(const Database::Value& value) { return static_cast<u64>(std::get<i64>(value)); }

FileDescriptor lock_folder(const fs::path& folder) {
  make_folder(folder / "crashes");
  make_folder(folder / "corpus");
  FileDescriptor lock(::open((folder / "campaign.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock)
    throw MachineError(fmt::format("cannot write to {}: {}; choose another --dir", folder.string(), error_text(errno)));
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw UsageError("another warpsmith is running in " + folder.string() + "; stop it, or choose another --dir");
  }
  return lock;
}

}  // namespace

Store::Store(const fs::path& folder) : folder_(folder), lock_(lock_folder(folder)), db_(folder / "campaign.db") {
  open_schema();
  for (const auto& row : db_.query("SELECT first, end FROM seeds")) claimed_[number(row[0])] = number(row[1]);
  for (const auto& entry : fs::directory_iterator(crashes())) {
    if (entry.path().filename().string().starts_with(kPartialPrefix)) fs::remove_all(entry.path());
  }
}

void Store::open_schema() {
  const i64 format = std::get<i64>(db_.query("PRAGMA user_version")[0][0]);
  if (format != kCampaignFormat && (format != 0 || !db_.query("SELECT 1 FROM sqlite_master").empty())) {
    throw UsageError(
        fmt::format("{} has campaign format {}, and this warpsmith reads {}; use a newer one, or another --dir",
                    (folder_ / "campaign.db").string(), format, kCampaignFormat));
  }
  db_.query("PRAGMA journal_mode = WAL");
  db_.query("PRAGMA synchronous = NORMAL");
  if (format != 0) return;
  db_.transaction([&] {
    db_.query("CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)");
    db_.query("CREATE TABLE seeds (first INTEGER PRIMARY KEY, end INTEGER NOT NULL UNIQUE)");
    db_.query(
        "CREATE TABLE totals (programs INTEGER, invalid INTEGER, incomplete INTEGER, failures INTEGER, dismissed "
        "INTEGER, seconds REAL)");
    db_.query("INSERT INTO totals VALUES (0, 0, 0, 0, 0, 0)");
    db_.query(
        "CREATE TABLE failures (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, level TEXT, detail TEXT, focus "
        "INTEGER, unit TEXT)");
    db_.query("CREATE TABLE bugs (id TEXT PRIMARY KEY, count INTEGER, repeat_seconds REAL)");
    db_.query(fmt::format("PRAGMA user_version = {}", kCampaignFormat).c_str());
  });
}

std::string Store::remember(const std::string& setting, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  db_.query("INSERT OR IGNORE INTO settings VALUES (?, ?)", {setting, value});
  return std::get<std::string>(db_.query("SELECT value FROM settings WHERE name = ?", {setting})[0][0]);
}

SeedRange Store::claim(u64 from, u64 count) {
  const std::scoped_lock lock(mutex_);
  auto next = claimed_.begin();
  for (; next != claimed_.end() && next->first <= from; ++next) from = std::max(from, next->second);
  if (next != claimed_.end()) count = std::min(count, next->first - from);
  // Ranges that touch are joined, so there are never more than a stopped campaign has left gaps.
  const bool joins = next != claimed_.begin() && std::prev(next)->second == from;
  (joins ? std::prev(next)->second : claimed_[from]) = from + count;
  return {from, count};
}

void Store::finish(SeedRange seeds, const Totals& added, std::span<const RawFailure> failures) {
  const std::scoped_lock lock(mutex_);
  db_.transaction([&] {
    i64 first = stored(seeds.first);
    i64 end = stored(seeds.first + seeds.count);
    for (const auto& row :
         db_.query("DELETE FROM seeds WHERE end = ? OR first = ? RETURNING first, end", {first, end})) {
      first = std::min(first, std::get<i64>(row[0]));
      end = std::max(end, std::get<i64>(row[1]));
    }
    db_.query("INSERT INTO seeds VALUES (?, ?)", {first, end});
    db_.query(
        "UPDATE totals SET programs = programs + ?, invalid = invalid + ?, incomplete = incomplete + ?, failures = "
        "failures + ?",
        {stored(seeds.count), stored(added.invalid), stored(added.incomplete), stored(failures.size())});
    for (const RawFailure& raw : failures) {
      db_.query("INSERT INTO failures (kind, level, detail, focus, unit) VALUES (?, ?, ?, ?, ?)",
                {std::string(name_of(raw.failure.kind)), raw.failure.level, raw.failure.detail, stored(raw.focus),
                 fmt::to_string(fmt::join(raw.unit, std::string(1, kProgramSeparator)))});
    }
  });
}

void Store::add_seconds(double seconds) {
  const std::scoped_lock lock(mutex_);
  db_.query("UPDATE totals SET seconds = seconds + ?", {seconds});
}

Totals Store::totals() {
  const std::scoped_lock lock(mutex_);
  const auto row = db_.query("SELECT programs, invalid, incomplete, failures, dismissed, seconds FROM totals").at(0);
  return {number(row[0]), number(row[1]), number(row[2]), number(row[3]), number(row[4]), std::get<double>(row[5])};
}

std::optional<RawFailure> Store::take() {
  const std::scoped_lock lock(mutex_);
  const auto rows = db_.query(
      "SELECT id, kind, level, detail, focus, unit FROM failures WHERE id > ? ORDER BY id LIMIT 1", {last_taken_});
  if (rows.empty()) return std::nullopt;
  auto text = [&](size_t i) { return std::get<std::string>(rows[0][i]); };
  last_taken_ = std::get<i64>(rows[0][0]);
  return RawFailure{last_taken_,
                    {find_named<Kind>(kKindNames, text(1)).value_or(Kind::WrongOutput), text(2), text(3)},
                    split(text(5), kProgramSeparator),
                    number(rows[0][4])};
}

u64 Store::waiting() {
  const std::scoped_lock lock(mutex_);
  return number(db_.query("SELECT count(*) FROM failures")[0][0]);
}

Tally Store::settle(i64 failure, const std::string& bug, double repeat_seconds) {
  const std::scoped_lock lock(mutex_);
  db_.transaction([&] {
    db_.query("DELETE FROM failures WHERE id = ?", {failure});
    if (bug.empty()) {
      db_.query("UPDATE totals SET dismissed = dismissed + 1");
    } else {
      db_.query(
          "INSERT INTO bugs VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET count = count + 1, repeat_seconds = "
          "repeat_seconds + ?2",
          {bug, repeat_seconds});
    }
  });
  return tally_of(bug);
}

Tally Store::tally(const std::string& bug) {
  const std::scoped_lock lock(mutex_);
  return tally_of(bug);
}

Tally Store::tally_of(const std::string& bug) {
  const auto rows = db_.query("SELECT count, repeat_seconds FROM bugs WHERE id = ?", {bug});
  return rows.empty() ? Tally{} : Tally{number(rows[0][0]), std::get<double>(rows[0][1])};
}

}  // namespace warpsmith
