#include "harness/campaign/store.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "generator/core/text.hpp"

namespace warpsmith {
namespace {

/// No program's text has a form feed in it.
constexpr char kProgramSeparator = '\f';
constexpr double kSecondsBetweenCoverage = 10;

i64 random_id() {
  std::random_device device;
  return std::uniform_int_distribution<i64>(1)(device);
}

}  // namespace

std::vector<std::string> waiting_programs(Database& db) {
  std::vector<std::string> texts;
  db.each("SELECT unit, focus FROM failures WHERE bug IS NULL", {}, [&](const Database::Record& r) {
    if (std::vector<std::string> unit = split(r.text(0), kProgramSeparator); r.number(1) < unit.size())
      texts.push_back(std::move(unit[r.number(1)]));
  });
  return texts;
}

Store::Store(const fs::path& folder)
    : folder_(folder),
      lock_(lock_campaign(folder)),
      db_(open_for_writing(folder)),
      totals_(read_totals(db_)),
      run_(random_id()),
      started_(std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count()) {
  for (const auto& range : db_.query("SELECT first, end FROM seeds")) claimed_[range.number(0)] = range.number(1);
}

std::string Store::remember(const std::string& setting, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  return remember_setting(db_, setting, value);
}

void Store::set(const std::string& setting, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  db_.query("REPLACE INTO settings VALUES (?, ?)", {setting, value});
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

void Store::revise_run(const Amounts& amounts) {
  db_.query("INSERT INTO runs VALUES (?1, 1, ?2, ?2, 0, 0, 0) ON CONFLICT DO UPDATE SET revision = revision + 1",
            {run_, started_});
  add_amounts(amounts);
}

void Store::add_amounts(const Amounts& amounts) {
  for (const auto& [key, value] : amounts) {
    db_.query("INSERT INTO amounts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET value = value + ?4",
              {run_, key.first, key.second, value});
  }
}

u64 Store::forget_entry(const std::string& name) {
  db_.query("DELETE FROM own_entries WHERE name = ?", {name});
  return db_.query("DELETE FROM corpus WHERE name = ? RETURNING 1", {name}).size();
}

void Store::finish(const Batch& batch) {
  const std::scoped_lock lock(mutex_);
  const double seconds = clock_.seconds();
  const double now = started_ + seconds;
  Totals after = totals_;
  for (const auto& [key, count] : batch.coverage) unsaved_coverage_[key] += count;
  const bool saves_coverage = seconds >= next_coverage_;
  db_.transaction([&] {
    add_seeds(db_, batch.seeds.first, batch.seeds.first + batch.seeds.count);
    revise_run(batch.amounts);
    if (saves_coverage) add_amounts(unsaved_coverage_);
    db_.query(
        "UPDATE runs SET ended = ?, programs = programs + ?, invalid = invalid + ?, incomplete = incomplete + ? "
        "WHERE id = ?",
        {now, stored(batch.seeds.count), stored(batch.invalid), stored(batch.incomplete), run_});
    if (seconds >= next_moment_)
      db_.query("INSERT OR REPLACE INTO moments SELECT id, ended, programs FROM runs WHERE id = ?", {run_});
    for (const RawFailure& raw : batch.failures) {
      db_.query(
          "INSERT INTO failures (run, number, time, source, kind, level, detail, focus, unit) "
          "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
          {run_, stored(++after.failures), now, raw.source, std::string(name_of(raw.failure.kind)),
           raw.failure.level + (raw.elsewhere ? "@" + raw.elsewhere->name() : ""), raw.failure.detail,
           stored(raw.focus), fmt::to_string(fmt::join(raw.unit, std::string(1, kProgramSeparator)))});
    }
    after.features += db_.query("INSERT OR IGNORE INTO features SELECT value, ? FROM json_each(?) RETURNING 1",
                                {now, fmt::format("[{}]", fmt::join(batch.features, ","))})
                          .size();
    for (const std::string& name : batch.entries)
      after.corpus += db_.query("INSERT OR IGNORE INTO corpus VALUES (?) RETURNING 1", {name}).size();
    for (const OwnEntry& entry : batch.own) {
      db_.query("INSERT OR IGNORE INTO own_entries VALUES (?, ?, ?)",
                {entry.name, stored(entry.features), stored(entry.bytes)});
      // Another batch may have replaced it already.
      if (!fs::exists(corpus() / entry.name)) after.corpus -= forget_entry(entry.name);
    }
    for (const std::string& name : batch.removed) after.corpus -= forget_entry(name);
  });
  if (saves_coverage) {
    unsaved_coverage_.clear();
    next_coverage_ = seconds + kSecondsBetweenCoverage;
  }
  // The steps grow with the run, so a week has hardly more of them than a night.
  if (seconds >= next_moment_) next_moment_ = seconds + std::max(2.0, seconds / 200);
  after.programs += batch.seeds.count;
  after.invalid += batch.invalid;
  after.incomplete += batch.incomplete;
  after.waiting += batch.failures.size();
  totals_ = after;
}

void Store::add(const Amounts& amounts) {
  const std::scoped_lock lock(mutex_);
  db_.transaction([&] {
    revise_run(amounts);
    add_amounts(unsaved_coverage_);
  });
  unsaved_coverage_.clear();
}

Totals Store::totals() {
  const std::scoped_lock lock(mutex_);
  return totals_;
}

std::vector<std::string> Store::corpus_entries() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  db_.each("SELECT name FROM corpus ORDER BY rowid", {}, [&](const auto& entry) { names.push_back(entry.text(0)); });
  return names;
}

std::vector<OwnEntry> Store::own_entries() {
  const std::scoped_lock lock(mutex_);
  std::vector<OwnEntry> entries;
  db_.each("SELECT name, features, bytes FROM own_entries ORDER BY rowid", {},
           [&](const auto& r) { entries.push_back({fs::path(r.text(0)).filename(), r.number(1), r.number(2)}); });
  return entries;
}

void Store::each_feature(const std::function<void(OutputFeature)>& visit) {
  const std::scoped_lock lock(mutex_);
  db_.each("SELECT id FROM features", {},
           [&](const auto& feature) { visit(static_cast<OutputFeature>(feature.number(0) % kOutputFeatureSpace)); });
}

std::optional<RawFailure> Store::take() {
  const std::scoped_lock lock(mutex_);
  if (totals_.waiting == 0) return std::nullopt;
  const auto found = db_.query(
      "SELECT id, kind, level, detail, unit, focus, source FROM failures WHERE id = "
      "(SELECT min(id) FROM failures INDEXED BY failures_by_bug WHERE bug IS NULL AND id > ?)",
      {last_taken_});
  if (found.empty()) return std::nullopt;
  const Database::Record& r = found[0];
  last_taken_ = stored(r.number(0));
  const std::string level = r.text(2);
  const size_t at = level.find('@');
  return RawFailure{
      last_taken_,
      {find_named<Kind>(kKindNames, r.text(1)).value_or(Kind::WrongOutput), level.substr(0, at), r.text(3)},
      split(r.text(4), kProgramSeparator),
      r.number(5),
      r.text(6),
      at == std::string::npos ? std::nullopt : std::optional(parse_arch(level.substr(at + 1)))};
}

Tally Store::settle(i64 failure, const std::string& bug, double repeat_seconds) {
  const std::scoped_lock lock(mutex_);
  const size_t settled =
      db_.query("UPDATE failures SET bug = ?, repeat_seconds = ?, unit = NULL WHERE id = ? AND bug IS NULL RETURNING 1",
                {bug, repeat_seconds, failure})
          .size();
  totals_.waiting -= settled;
  if (bug.empty()) totals_.dismissed += settled;
  return read_tally(db_, bug);
}

void Store::adopt(const Bug& bug) {
  // The count comes from a file.
  constexpr u64 kMostRows = 100000;
  const std::scoped_lock lock(mutex_);
  const Failure& failure = bug.report.failure;
  u64 number = totals_.failures;
  db_.transaction([&] {
    for (u64 n = std::clamp<u64>(bug.tally.count, 1, kMostRows); n > 0; --n) {
      db_.query(
          "INSERT INTO failures (run, number, time, source, bug, repeat_seconds, kind, level, detail, focus) VALUES "
          "(?, ?, ?, 'found earlier', ?, 0, ?, ?, ?, 0)",
          {run_, stored(++number), started_, bug.id, std::string(name_of(failure.kind)), failure.level,
           failure.detail});
    }
  });
  totals_.failures = number;
}

std::vector<std::string> Store::bugs() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> ids;
  db_.each("SELECT DISTINCT bug FROM failures WHERE bug > ''", {},
           [&](const auto& bug) { ids.push_back(bug.text(0)); });
  return ids;
}

Tally Store::tally(const std::string& bug) {
  const std::scoped_lock lock(mutex_);
  return read_tally(db_, bug);
}

}  // namespace warpsmith
