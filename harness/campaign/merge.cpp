#include "harness/campaign/merge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/bug_set.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/campaign/folder.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/report/report_files.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// By name: the value, and the first folder that has it.
using Settings = std::map<std::string, std::pair<std::string, fs::path>>;

void check_sound_and_alike(const fs::path& folder, Settings& settings) {
  Database db = open_for_reading(folder);
  if (db.query("PRAGMA quick_check(1)")[0].text(0) != "ok")
    throw UsageError((folder / "campaign.db").string() + " is damaged; leave it out");
  for (const char* name : kSetupNames) {
    const std::string value = read_setting(db, name);
    if (value.empty()) continue;
    const auto& [expected, origin] = settings.try_emplace(name, value, folder).first->second;
    if (value != expected) {
      throw UsageError(
          fmt::format("{} has {} {}, and {} has {}; merge each set-up by itself, into a folder of its own or with "
                      "--history into one history",
                      origin.string(), name, expected, folder.string(), value));
    }
  }
}

class Merger {
 public:
  explicit Merger(const fs::path& into) : into_(into), lock_(lock_campaign(into)), db_(open_for_writing(into)) {
    for (const fs::path& folder : finding_folders(into / "crashes")) {
      if (auto bug = load(folder)) bugs_.add(std::move(*bug));
    }
  }

  /// Files come first and the commit last, as in a campaign.
  void take(const fs::path& source) {
    db_.transaction_with(source / "campaign.db", [&] {
      db_.query("INSERT OR IGNORE INTO settings SELECT * FROM other.settings");
      note_shared_seeds(source);
      take_bugs(source);
      take_failures();
      take_runs();
      take_corpus(source);
      for (const auto& range : db_.query("SELECT first, end FROM other.seeds"))
        add_seeds(db_, range.number(0), range.number(1));
    });
  }

  std::vector<std::string> finish() {
    for (Bug& bug : bugs_) {
      const Tally tally = read_tally(db_, bug.id);
      // The bug that a mark names may have another id here.
      const std::string of = alias_of(bug.mark.of);
      const bool renamed = !of.empty() && of != bug.mark.of && of != bug.id;
      if (renamed) bug.mark = {bug.mark.as, bug.mark.url, of, bug.mark.note, bug.mark.time + 1};
      if (tally.count == bug.tally.count && !renamed) continue;
      bug.tally = tally;
      save(bug, false);
    }
    return notes_;
  }

 private:
  std::optional<Bug> load(const fs::path& folder) {
    try {
      return load_steadily(folder);
    } catch (const UsageError& error) {
      notes_.emplace_back(error.what());
      return std::nullopt;
    }
  }

  void save(const Bug& bug, bool new_report) { update_finding(into_ / "crashes" / bug.id, bug, new_report); }

  /// Campaigns that share a run share its seeds rightly.
  void note_shared_seeds(const fs::path& source) {
    if (db_.query("SELECT 1 FROM other.runs JOIN main.runs USING (id) LIMIT 1").empty() &&
        !db_.query("SELECT 1 FROM other.seeds o, main.seeds m WHERE o.first < m.end AND m.first < o.end LIMIT 1")
             .empty()) {
      notes_.push_back(source.string() + " has seeds that were run in another campaign too; both runs are counted");
    }
  }

  /// Once a merged id is mapped to a bug, later merges keep that mapping, unless a mark has since set the two apart.
  void take_bugs(const fs::path& source) {
    std::vector<Bug> all;
    std::map<std::string, Mark> marks;
    for (const auto& row : db_.query("SELECT DISTINCT bug FROM other.failures WHERE bug > '' ORDER BY 1")) {
      std::optional<Bug> theirs = load(source / "crashes" / row.text(0));
      if (!theirs) continue;
      theirs->id = row.text(0);
      marks[theirs->id] = theirs->mark;
      all.push_back(std::move(*theirs));
    }
    std::ranges::stable_sort(all, {}, [&](const Bug& bug) { return steps_to_original(bug.id, marks); });
    for (Bug& theirs : all) take_bug(std::move(theirs));
  }

  std::string alias_of(const std::string& id) {
    return db_.query("SELECT max(bug) FROM main.aliases WHERE name = ?", {id})[0].text(0);
  }

  void take_bug(Bug theirs) {
    const std::string name = theirs.id;
    const std::string alias = alias_of(name);
    Bug* ours = alias.empty() ? nullptr : bugs_.with_id(alias);
    if (ours != nullptr && alias != name && (theirs.mark.sets_apart_from(alias) || ours->mark.sets_apart_from(name))) {
      db_.query(
          "UPDATE main.failures SET bug = ?1 WHERE (run, number) IN (SELECT run, number FROM other.failures WHERE bug "
          "= ?1)",
          {name});
      ours = bugs_.with_id(name);
    } else if (alias.empty()) {
      const bool follows = theirs.mark.as == Mark::As::Duplicate && bugs_.with_id(name) == nullptr;
      if (follows) ours = bugs_.with_id(alias_of(theirs.mark.of));
      if (ours == nullptr) ours = bugs_.match(theirs);
      // An original that comes after its duplicate must not vanish under that one's mark.
      if (ours != nullptr && ours->id != name && ours->mark.as == Mark::As::Duplicate && ours->mark.of == name)
        ours = nullptr;
    } else if (ours == nullptr) {
      // The folder of the bug that it is mapped to has gone, so this one takes its place.
      theirs.id = alias;
    }
    db_.query("REPLACE INTO main.aliases VALUES (?, ?)", {name, ours == nullptr ? theirs.id : ours->id});
    if (ours == nullptr) return save(bugs_.add(std::move(theirs)), true);
    const bool new_report = absorb(*ours, std::move(theirs));
    save(*ours, new_report);
  }

  /// Returns whether their report has taken over.
  static bool absorb(Bug& ours, Bug theirs) {
    if (theirs.known && !std::exchange(ours.known, true)) ours.known_as = theirs.known_as;
    ours.take_mark_of(theirs);
    if (ours.report.investigated() || !theirs.report.investigated()) return false;
    ours.report = std::move(theirs.report);
    ours.samples.merge(theirs.samples);
    return true;
  }

  /// A failure that both have counts once, and the first verdict on it stands.
  void take_failures() {
    db_.query(
        "INSERT INTO main.failures (run, number, time, source, bug, repeat_seconds, kind, level, detail, focus, unit) "
        "SELECT run, number, time, source, bug, repeat_seconds, kind, level, detail, focus, unit "
        "FROM other.failures WHERE true ORDER BY id "
        "ON CONFLICT (run, number) DO UPDATE SET bug = excluded.bug, repeat_seconds = excluded.repeat_seconds, "
        "unit = NULL WHERE bug IS NULL AND excluded.bug IS NOT NULL");
    // Those of an earlier merge too: they keep their own name while their finding cannot be read.
    db_.query(
        "UPDATE main.failures SET bug = a.bug FROM main.aliases a WHERE a.name = failures.bug AND a.name != a.bug");
  }

  /// Only the process of a run ever counts for it, so the later revision holds all of the earlier one.
  void take_runs() {
    for (const auto& row : db_.query("SELECT o.id FROM other.runs o LEFT JOIN main.runs m USING (id) "
                                     "WHERE o.revision > coalesce(m.revision, 0)")) {
      const i64 run = stored(row.number(0));
      db_.query("REPLACE INTO main.runs SELECT * FROM other.runs WHERE id = ?", {run});
      db_.query("REPLACE INTO main.moments SELECT * FROM other.moments WHERE run = ?", {run});
      db_.query("REPLACE INTO main.amounts SELECT * FROM other.amounts WHERE run = ?", {run});
    }
    db_.query(
        "INSERT INTO main.features SELECT * FROM other.features WHERE true "
        "ON CONFLICT DO UPDATE SET time = excluded.time WHERE excluded.time < time");
  }

  void take_corpus(const fs::path& source) {
    add_files(into_ / "corpus", [&](const FileSink& write) {
      for (const auto& row : db_.query("SELECT name FROM other.corpus ORDER BY rowid")) {
        const std::string name = fs::path(row.text(0)).filename();
        try {
          if (!fs::exists(into_ / "corpus" / name)) write(name, read_file(source / "corpus" / name));
          db_.query("INSERT OR IGNORE INTO main.corpus VALUES (?)", {name});
        } catch (const UsageError& error) {
          notes_.emplace_back(error.what());
        }
      }
      // Those that the source has not tested stay so here.
      for (const fs::path& file : matching_paths(source / "corpus", "*")) {
        if (!fs::is_regular_file(file) || fs::exists(into_ / "corpus" / file.filename())) continue;
        const std::string name = file.filename();
        if (!db_.query("SELECT 1 FROM other.corpus WHERE name = ?", {name}).empty()) continue;
        try {
          write(name, read_file(file));
        } catch (const UsageError& error) {
          notes_.emplace_back(error.what());
        }
      }
    });
    // With these, the next run in the merged folder brings its corpus back under the limit.
    if (!db_.query("SELECT 1 FROM other.sqlite_master WHERE name = 'own_entries'").empty())
      db_.query("INSERT OR IGNORE INTO main.own_entries SELECT * FROM other.own_entries");
  }

  fs::path into_;
  FileDescriptor lock_;
  Database db_;
  BugSet bugs_;
  std::vector<std::string> notes_;
};

}  // namespace

void check_mergeable(std::span<const fs::path> sources) {
  Settings settings;
  for (const fs::path& source : sources) check_sound_and_alike(source, settings);
}

std::vector<std::string> merge_campaigns(std::span<const fs::path> sources, const fs::path& into) {
  std::vector<fs::path> others;
  std::error_code absent;
  // A pattern such as night/* takes in the merged folder itself the second time.
  std::ranges::copy_if(sources, std::back_inserter(others),
                       [&](const fs::path& source) { return !fs::equivalent(source, into, absent); });
  Settings settings;
  for (const fs::path& source : others) check_sound_and_alike(source, settings);
  Merger merger(into);
  check_sound_and_alike(into, settings);
  for (const fs::path& source : others) merger.take(source);
  return merger.finish();
}

}  // namespace warpsmith
