#include "harness/history/nights.hpp"

#include <ranges>

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/bug_set.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/campaign/merge.hpp"
#include "harness/campaign/read_overview.hpp"
#include "harness/history/history.hpp"
#include "harness/history/kept_corpus.hpp"
#include "harness/report/report_files.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

using NightState = NightRecord::State;

/// Each that still fails costs the night a failure to triage.
constexpr size_t kFailedProgramsHandedOn = 200;

double unix_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string setup_text(std::span<const std::string> values) { return fmt::to_string(fmt::join(values, "\t")); }

std::vector<u64> runs_of(const fs::path& campaign) {
  std::vector<u64> runs;
  for (const auto& row : open_for_reading(campaign).query("SELECT id FROM runs")) runs.push_back(row.number(0));
  return runs;
}

/// What a campaign that was run elsewhere says of itself. Throws UsageError if it has not begun.
NightRecord night_of(const fs::path& campaign) {
  Database db = open_for_reading(campaign);
  if (!has_begun(campaign)) throw UsageError("the campaign in " + campaign.string() + " has not begun; run it first");
  std::vector<std::string> values;
  values.reserve(kSetupNames.size());
  for (const char* name : kSetupNames) values.push_back(read_setting(db, name));
  const double started = db.query("SELECT min(started) FROM runs")[0].real(0);
  return {.state = NightState::Joined,
          .started = started > 0 ? started : unix_time(),
          .build = read_setting(db, "build"),
          .setup = setup_text(values)};
}

/// The programs of fixed bugs come first: they pass, and so get mutated.
std::vector<std::string> worth_testing_again(const Records& records, const std::set<std::string>& met_with_build) {
  std::vector<std::string> ids;
  for (const auto& [id, bug] : records.bugs) {
    if (!met_with_build.contains(id)) ids.push_back(fs::path(id).filename());
  }
  std::ranges::stable_sort(ids, {}, [&](const std::string& id) {
    const auto bug = records.bugs.find(id);
    if (bug == records.bugs.end()) return std::pair(true, u64{0});
    return std::pair(presence_in(bug->second.nights) != Presence::Gone, ~bug->second.first_night);
  });
  ids.resize(std::min(ids.size(), kFailedProgramsHandedOn));
  return ids;
}

/// A fixed bug must not swallow a new one.
BugSet unfixed_bugs(const fs::path& crashes, const Records& records, const Announce& announce) {
  BugSet bugs;
  for (const fs::path& finding : finding_folders(crashes)) {
    const auto record = records.bugs.find(finding.filename());
    if (record != records.bugs.end() && presence_in(record->second.nights) == Presence::Gone) continue;
    try {
      bugs.add(load_bug(finding)).id = finding.filename();
    } catch (const UsageError& error) {
      announce("skipped: " + printable(error.what(), 1000));
    }
  }
  return bugs;
}

}  // namespace

Nights::Nights(const fs::path& folder, Announce announce)
    : folder_(folder), announce_(std::move(announce)), ledger_(Ledger::for_writing(folder)) {}

void Nights::begin(const Lab& lab, CampaignOptions& options) {
  const std::vector<NightRecord> earlier = ledger_.nights();
  tonight_ = {.started = std::max(unix_time(), earlier.empty() ? 0 : earlier.back().started),
              .build = build_of(lab),
              .setup = setup_text(setup_values(lab)),
              .label = compiler_label(lab.setup()),
              .target = lab.target().name(),
              .arch = lab.arch().name()};
  const bool resumes =
      !earlier.empty() && earlier.back().state == NightState::Open && earlier.back().same_build(tonight_);
  if (resumes) tonight_ = earlier.back();
  give_up_open_nights(tonight_.number);
  ledger_.save(tonight_);
  for (const NightRecord& night : earlier) take_marks(night);
  announce_(
      fmt::format("{} night {} with {}", resumes ? "resuming" : "starting", tonight_.number, build_name(tonight_)));

  Records records = ledger_.read();
  std::erase_if(records.bugs, [&](const auto& bug) {
    if (fs::exists(folder_ / "crashes" / bug.first)) return false;
    forget_failed_program(folder_, bug.first);
    ledger_.forget(bug.first);
    return true;
  });
  Watch& watch = options.watch;
  watch.met_with_this_build = ledger_.met_with_build_of(tonight_);
  for (const fs::path& finding : finding_folders(folder_ / "crashes")) {
    // The campaign has its own bugs already, and they must stay new.
    const auto record = records.bugs.find(finding.filename());
    const bool is_own = record != records.bugs.end()
                            ? record->second.first_night == tonight_.number
                            : fs::exists(campaign_of(tonight_) / "crashes" / finding.filename());
    if (!is_own) watch.findings.push_back(finding);
  }
  watch.cache = folder_ / kReplayCacheFile;
  watch.tell = [this](const Replays& replays) { ledger_.save_replays(tonight_.number, replays); };
  options.folder = campaign_of(tonight_);
  options.build = tonight_.build;
  if (has_begun(options.folder)) return;
  hand_corpus_on(folder_, options.folder, worth_testing_again(records, watch.met_with_this_build));
  if (earlier.size() <= (resumes ? 1 : 0)) return;
  const NightRecord& last = earlier[earlier.size() - (resumes ? 2 : 1)];
  try {
    if (last.setup == tonight_.setup && has_begun(campaign_of(last)))
      hand_failures_on(campaign_of(last), options.folder);
  } catch (const UsageError& error) {
    announce_("skipped: " + printable(error.what(), 1000));
  }
}

void Nights::give_up_open_nights(u64 except) {
  for (NightRecord& night : ledger_.nights()) {
    if (night.state != NightState::Open || night.number == except) continue;
    try {
      if (has_begun(campaign_of(night))) {
        record(night);
        take_corpus_back(folder_, campaign_of(night));
      }
    } catch (const UsageError& error) {
      announce_("skipped: " + printable(error.what(), 1000));
    }
    night.state = NightState::Cut;
    ledger_.save(night);
    announce_(fmt::format("night {} was cut off, and cannot go on; what it has found is kept", night.number));
  }
}

/// A user may mark a bug in the folder of a night, as while that runs.
void Nights::take_marks(const NightRecord& night) {
  for (const fs::path& mark : matching_paths(campaign_of(night) / "crashes", std::string("*/") + kMarkFile)) {
    const fs::path kept = folder_ / "crashes" / mark.parent_path().filename();
    try {
      if (fs::exists(kept)) save_mark(kept, read_mark(mark.parent_path()));
    } catch (const UsageError& error) {
      announce_("skipped: " + printable(error.what(), 1000));
    }
  }
}

void Nights::keep_bug(const std::string& id, const Bug& met, const BugRecord* record, u64 night) {
  const fs::path kept = folder_ / "crashes" / id;
  if (!fs::exists(kept / "finding.json")) {
    keep_failed_program(folder_, id, met);
    return update_finding(kept, met, true);
  }
  if (met.known && met.mark.time == 0) return;
  try {
    Bug stored = load_bug(kept);
    stored.take_mark_of(met);
    save_mark(kept, stored.mark);
    if (met.known) return;
    const AnyProgram* program = met.report.subject.program();
    if (met.id == id && met.report.investigated() && !stored.report.investigated()) {
      keep_failed_program(folder_, id, met);
      update_finding(kept, met, true);
    } else if (record != nullptr && record->first_night != night && program != nullptr &&
               met.report.subject.source != stored.report.subject.source &&
               std::ranges::count(stored.samples | std::views::values, program->text()) == 0) {
      // The stored kernel has not shown it, so later replays need this one.
      stored.keep_sample("later", program->text());
      update_finding(kept, stored, false);
    }
  } catch (const UsageError& error) {
    announce_("skipped: " + printable(error.what(), 1000));
  }
}

void Nights::record(NightRecord& night) {
  const Overview overview = read_overview(campaign_of(night));
  const Records records = ledger_.read();
  const fs::path crashes = folder_ / "crashes";
  // A night of this history has been told of the earlier bugs. A campaign from elsewhere may not have been.
  BugSet candidates = night.state == NightState::Joined ? unfixed_bugs(crashes, records, announce_) : BugSet();
  std::map<std::string, Sighting> by_id;
  for (const MetBug& one : overview.bugs) {
    const Bug& met = one.bug;
    std::string id = met.id;
    if (!fs::exists(crashes / id)) {
      const bool is_of_history = met.known && records.bugs.contains(met.known_as) && fs::exists(crashes / met.known_as);
      if (is_of_history) {
        id = met.known_as;
      } else if (const Bug* same = candidates.match(met)) {
        id = same->id;
      }
    }
    // The folder comes first, so that the ledger names no bug that is not there.
    const auto record = records.bugs.find(id);
    keep_bug(id, met, record == records.bugs.end() ? nullptr : &record->second, night.number);
    by_id.try_emplace(id, id, 0, met.known).first->second.count += met.tally.count;
  }
  std::vector<Sighting> sightings;
  sightings.reserve(by_id.size());
  for (const auto& [id, seen] : by_id) sightings.push_back(seen);
  ledger_.save_sightings(night.number, sightings);
  ledger_.save_runs(night.number, runs_of(campaign_of(night)));
  take_marks(night);

  night.label = overview.label;
  night.target = overview.target;
  night.arch = overview.arch;
  night.seconds = overview.seconds;
  night.programs = overview.totals.programs;
  night.failures = overview.totals.failures;
  ledger_.save(night);
}

void Nights::record() { record(tonight_); }

void Nights::keep_corpus(const Lab* lab) {
  lab != nullptr ? take_minimized_corpus(folder_, campaign_of(tonight_), *lab, announce_)
                 : take_corpus_back(folder_, campaign_of(tonight_));
}

void Nights::end() {
  remove_old_campaigns();
  tonight_.state = NightState::Done;
  ledger_.save(tonight_);
}

void Nights::remove_old_campaigns() {
  const std::vector<NightRecord> nights = ledger_.nights();
  for (size_t i = 0; i + kCampaignsKept < nights.size(); ++i) {
    const fs::path campaign = campaign_of(nights[i]);
    if (!fs::exists(campaign) || nights[i].state == NightState::Open) continue;
    take_marks(nights[i]);
    fs::remove_all(campaign);
  }
}

void Nights::join(std::span<const fs::path> campaigns) {
  NightRecord joined = night_of(campaigns[0]);
  std::vector<u64> runs;
  for (const fs::path& campaign : campaigns) {
    const NightRecord one = night_of(campaign);
    if (one.build != joined.build)
      throw UsageError(fmt::format("{} and {} have different builds of the compiler; join each by itself",
                                   campaigns[0].string(), campaign.string()));
    joined.started = std::min(joined.started, one.started);
    std::ranges::copy(runs_of(campaign), std::back_inserter(runs));
  }
  const std::vector<NightRecord> nights = ledger_.nights();
  const auto same = std::ranges::find(nights, ledger_.night_with(runs), &NightRecord::number);
  tonight_ = same != nights.end() ? *same : joined;
  ledger_.save(tonight_);
  ledger_.save_runs(tonight_.number, runs);
  for (const std::string& note : merge_campaigns(campaigns, campaign_of(tonight_)))
    announce_("note: " + printable(note, 1000));
  record();
  keep_corpus(nullptr);
  remove_old_campaigns();
}

}  // namespace warpsmith
