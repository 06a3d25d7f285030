#include "harness/campaign/replay_cache.hpp"

#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr i64 kBuildsRemembered = 8;

/// Covers all that a result depends on, besides the build.
u64 replay_key(const Lab& lab, const Bug& bug, bool thorough) {
  const Setup here = lab.setup();
  const Sample& sample = bug.report;
  const std::array parts{here.warpsmith,
                         here.compiler,
                         here.target,
                         here.arch.name(),
                         here.gpu,
                         here.driver,
                         shell_command(here.flags),
                         bug.id,
                         sample.failure.level,
                         sample.failure.detail,
                         sample.subject.source};
  std::string text = fmt::format("{}\n{} {}\n", fmt::join(parts, "\n"), thorough, lab.compile_limit());
  for (const auto& [name, program] : bug.samples) text += program;
  return stable_hash(text);
}

}  // namespace

ReplayCache::ReplayCache(const fs::path& file, std::string build) : build_(std::move(build)) {
  try {
    open(file);
  } catch (const UsageError&) {
    db_.reset();
    results_.clear();
    fs::remove(file);
    open(file);
  }
}

void ReplayCache::open(const fs::path& file) {
  Database& db = db_.emplace(file, Database::Access::Write);
  db.query("PRAGMA synchronous = OFF");
  if (db.query("PRAGMA user_version")[0].number(0) > 1 || db.query("PRAGMA quick_check(1)")[0].text(0) != "ok")
    throw UsageError(file.string() + " cannot be used");
  db.transaction([&] {
    db.query("PRAGMA user_version = 1");
    db.query("CREATE TABLE IF NOT EXISTS builds (turn INTEGER PRIMARY KEY AUTOINCREMENT, build TEXT UNIQUE)");
    db.query(
        "CREATE TABLE IF NOT EXISTS replays (build TEXT, key INTEGER, result TEXT, detail TEXT, only_in_samples "
        "INTEGER, PRIMARY KEY (build, key)) WITHOUT ROWID");
    db.query("REPLACE INTO builds (build) VALUES (?)", {build_});
    db.query("DELETE FROM builds WHERE turn NOT IN (SELECT turn FROM builds ORDER BY turn DESC LIMIT ?)",
             {kBuildsRemembered});
    db.query("DELETE FROM replays WHERE build NOT IN (SELECT build FROM builds)");
  });
  db.each("SELECT key, result, detail, only_in_samples FROM replays WHERE build = ?", {build_}, [&](const auto& r) {
    if (const auto result = find_named<Replay::Result>(kReplayNames, r.text(1)))
      results_[r.number(0)] = {*result, r.text(2), r.number(3) != 0};
  });
}

Replay ReplayCache::replay(const Lab& lab, const Bug& bug, bool thorough) {
  const u64 key = replay_key(lab, bug, thorough);
  std::unique_lock lock(mutex_);
  if (const auto found = results_.find(key); found != results_.end()) return found->second;
  lock.unlock();
  Replay made = thorough ? replay_in_full(lab, bug) : replay_quickly(lab, bug);
  // What has kept it from being tried may be over by the next run.
  if (made.result == Replay::Result::NotTried) return made;
  lock.lock();
  results_[key] = made;
  db_->query("REPLACE INTO replays VALUES (?, ?, ?, ?, ?)",
             {build_, stored(key), std::string(kReplayNames.at(static_cast<size_t>(made.result))), made.detail,
              i64{made.only_in_samples ? 1 : 0}});
  return made;
}

}  // namespace warpsmith
