#include "harness/campaign/campaign_bugs.hpp"

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/mark_file.hpp"
#include "harness/bugs/reading_order.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/languages/languages.hpp"
#include "harness/report/report_files.hpp"
#include "harness/support/errors.hpp"
#include "harness/triage/evidence.hpp"
#include "harness/triage/investigate.hpp"
#include "harness/triage/pipeline.hpp"

namespace warpsmith {
namespace {

/// A meter whose time is added to another when it goes, also if triage is cut short.
struct SubMeter {
  Meter& total;
  Meter meter = 0;
  ~SubMeter() { total += meter; }
};

}  // namespace

CampaignBugs::CampaignBugs(const Lab& lab, Store& store, Announce announce)
    : lab_(lab), store_(store), announce_(std::move(announce)) {
  for (const fs::path& folder : finding_folders(store.crashes())) {
    try {
      Bug& bug = bugs_.add(load_bug(folder));
      // A failure that still waits may be the one that has made this folder, and will count it.
      if (store.tally(bug.id).count == 0 && store.totals().waiting == 0) {
        announce_(fmt::format("crashes/{} is not in the database, and is taken up again", bug.id));
        store.adopt(bug);
      }
      if (std::exchange(bug.tally, store.tally(bug.id)).count != bug.tally.count) stale_.insert(&bug);
      // What has kept a suspect one from being cleared may be over.
      if (!bug.report.investigated() || (bug.report.suspect_reference && !bug.is_settled()))
        to_investigate_.push_back(&bug);
    } catch (const UsageError& error) {
      announce_(fmt::format("skipped: {}", error.what()));
      unread_.insert(folder.filename());
    }
  }
  for (const std::string& id : store.bugs()) {
    if (!fs::exists(store.crashes() / id))
      announce_(fmt::format("crashes/{} is gone, so that bug is no longer listed", id));
  }
}

void CampaignBugs::adopt(std::vector<Bug> known) {
  BugIndex index = index_of(known);
  if (!index.empty()) write_file(store_.crashes().parent_path() / kKnownIndexFile, index_text(index));
  const std::scoped_lock lock(mutex_);
  known_ = std::move(index);
  for (Bug& bug : known) adopt_known(std::move(bug));
}

void CampaignBugs::adopt_known(Bug known) {
  for (Bug& bug : bugs_) {
    if (bug.id != known.id && (bug.tally.count == 0 || !same_bug(bug, known))) continue;
    bug.known = true;
    bug.known_as = known.id;
    bug.take_mark_of(known);
    if (bug.title.empty()) bug.title = known.title;
    if (bug.public_report.empty()) bug.public_report = known.public_report;
    stale_.insert(&bug);
  }
  known.known = true;
  known.known_as = known.id;
  earlier_[known.id] = std::exchange(known.tally, {}).count;
  // Findings of one bug may have nothing in common but a user's mark, so each stays to catch its own repeats.
  if (Bug* listed = bugs_.with_id(known.id)) {
    listed->take_in(known);
  } else {
    bugs_.add(std::move(known));
  }
}

std::vector<KnownBug> CampaignBugs::known_bugs() {
  const std::scoped_lock lock(mutex_);
  std::vector<KnownBug> known;
  for (const Bug& bug : bugs_) {
    known.push_back(known_bug(bug));
    if (const auto found = earlier_.find(bug.id); found != earlier_.end()) known.back().earlier = found->second;
  }
  return known;
}

std::vector<Bug> CampaignBugs::met() {
  const std::scoped_lock lock(mutex_);
  std::vector<Bug> found;
  std::ranges::copy_if(bugs_, std::back_inserter(found), [](const Bug& bug) { return bug.tally.count != 0; });
  put_in_reading_order(found, known_);
  return found;
}

size_t CampaignBugs::new_bugs() {
  const std::scoped_lock lock(mutex_);
  return static_cast<size_t>(
      std::ranges::count_if(bugs_, [](const Bug& bug) { return bug.tally.count != 0 && bug.is_new(); }));
}

size_t CampaignBugs::uninvestigated() {
  const std::scoped_lock lock(mutex_);
  return static_cast<size_t>(std::ranges::count_if(bugs_, [&](const Bug& bug) {
    const bool has_turn = investigating_.contains(&bug) || std::ranges::count(to_investigate_, &bug) != 0;
    return has_turn && !bug.is_settled();
  }));
}

void CampaignBugs::save(const Bug& bug, Part changed) {
  stale_.erase(&bug);
  if (!unread_.contains(bug.id)) update_finding(store_.crashes() / bug.id, bug, changed == Part::Report);
}

const OtherToolkits& CampaignBugs::others(const Lab& lab) {
  const std::scoped_lock lock(others_mutex_);
  const Compiler* compiler = &lab.compiler();
  if (!others_.contains(compiler)) others_[compiler] = OtherToolkits::find(lab);
  return others_[compiler];
}

void CampaignBugs::save_counts() {
  const std::scoped_lock lock(mutex_);
  for (Bug& bug : bugs_) {
    if (bug.tally.count == 0 || unread_.contains(bug.id) || is_of_newer_format(store_.crashes() / bug.id)) continue;
    // The user may have marked it meanwhile.
    bug.take_mark(read_mark(store_.crashes() / bug.id));
    if (stale_.contains(&bug)) save(bug, Part::Tally);
  }
}

void CampaignBugs::count_repeat(Bug& bug, const RawFailure& raw, double seconds) {
  bug.keep_sample("repeat", raw.unit[raw.focus]);
  // The folder comes before the count. Stopped in between, the failure is triaged again and finds its folder.
  if (++bug.tally.count <= kSamplesKept + 1) save(bug, Part::Tally);
  bug.tally = store_.settle(raw.id, bug.id, seconds);
  stale_.insert(&bug);
}

bool CampaignBugs::record(Bug found, const RawFailure& raw, double seconds) {
  if (Bug* same = bugs_.match_fresh(found)) {
    if (add_reduction(*same, std::move(found.report))) {
      save(*same, Part::Report);
      if (std::ranges::count(to_investigate_, same) == 0) to_investigate_.push_back(same);
    }
    count_repeat(*same, raw, seconds);
    return false;
  }
  save(found, Part::Report);
  store_.settle(raw.id, found.id, 0);
  Bug& bug = bugs_.add(std::move(found));
  to_investigate_.push_back(&bug);
  announce_(fmt::format("{} {}: {}", bug.is_new() ? "new bug" : "suspect-reference", bug.id, title_of(bug)));
  return bug.is_new();
}

std::unique_lock<std::mutex> CampaignBugs::wait_for_turn(const Failure& failure) {
  if (!ends_executor(failure.kind) && !known_by_message(failure)) return {};
  std::unique_lock lock(mutex_);
  std::mutex& turn = turns_[{failure.kind, known_by_message(failure) ? failure.detail : ""}];
  lock.unlock();
  return std::unique_lock(turn);
}

bool CampaignBugs::triage(const RawFailure& raw, Meter& spent) {
  const std::unique_lock turn = wait_for_turn(raw.failure);
  SubMeter own{spent};
  auto match = [&](const Bug& draft) {
    const std::scoped_lock lock(mutex_);
    return bugs_.take_as_repeat(draft);
  };
  const Language* language = language_of(raw.unit.at(raw.focus));
  const Lab lab = language != nullptr ? lab_.for_source(language->source) : lab_;
  Triaged verdict = warpsmith::triage(lab.elsewhere(raw.elsewhere), raw, known_bugs(), match, others(lab), own.meter);
  const std::scoped_lock lock(mutex_);
  if (Bug* found = std::get_if<Bug>(&verdict)) return record(std::move(*found), raw, own.meter);
  if (const auto* repeat = std::get_if<Repeat>(&verdict)) {
    count_repeat(bugs_[repeat->known], raw, own.meter);
  } else if (std::holds_alternative<Postponed>(verdict)) {
    ++postponed_;
    announce_("a failure could not be tried again; it stays stored for the next run");
  } else {
    store_.settle(raw.id, "", 0);
  }
  return false;
}

bool CampaignBugs::investigate_next(Meter& spent) {
  std::unique_lock lock(mutex_);
  if (to_investigate_.empty()) return false;
  Bug& bug = *to_investigate_.front();
  to_investigate_.pop_front();
  const auto turn = investigating_.insert(&bug);
  Sample sample = bug.report;
  lock.unlock();

  const Lab lab = lab_.for_source(*sample.subject.format);
  investigate(sample.setup.arch == lab.arch() ? lab : lab.elsewhere(sample.setup.arch), sample, others(lab), &spent);

  lock.lock();
  investigating_.erase(turn);
  // A better sample may have taken over meanwhile, and then has its own turn.
  if (bug.report.subject.source != sample.subject.source) return true;
  const bool was_new = bug.is_new();
  bug.report = std::move(sample);
  if (bug.is_new() && !was_new) announce_(fmt::format("new bug {}, no longer suspect: {}", bug.id, title_of(bug)));
  if (bug.report.held_up())
    announce_(bug.id +
              " stays suspect, since the machine has kept a second opinion from running; the next run tries again");
  save(bug, Part::Report);
  return true;
}

}  // namespace warpsmith
