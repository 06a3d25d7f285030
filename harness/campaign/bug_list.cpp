#include "harness/campaign/bug_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "generator/program/text.hpp"
#include "generator/rewrite/complexity.hpp"
#include "harness/report/dossier.hpp"
#include "harness/support/errors.hpp"
#include "harness/triage/reduction.hpp"

namespace warpsmith {
namespace {

constexpr u64 kSamples = 4;
constexpr unsigned kSecondChances = 4;

/// A recognized repeat is still reduced now and then, in case another bug hides behind the same trigger.
bool due_for_audit(u64 count) { return count >= 4 && std::has_single_bit(count) && std::countr_zero(count) % 2 == 0; }

std::vector<Case> parse_cases(std::span<const std::string> texts) {
  std::vector<Case> cases;
  for (const std::string& text : texts) {
    auto made = try_case(parse_program(text));
    if (!made) throw MalformedProgram("the reference refuses it");
    cases.push_back(std::move(*made));
  }
  return cases;
}

void add_sample(Finding& bug, const std::string& stem, const std::string& text) {
  for (u64 n = 1; n <= kSamples; ++n) {
    if (bug.attachments.try_emplace(fmt::format("samples/{}{}.wsp", stem, n), text).second) return;
  }
}

/// Whether a new reduction of a bug would make a clearly better report than the one that stands for it.
bool tells_more(const Finding& fresh, const Finding& standing) {
  // The bug's name has its kind.
  if (!fresh.subject.program || fresh.flaky() || fresh.failure.kind != standing.failure.kind) return false;
  if (!standing.subject.program) return standing.needs_unit;
  const bool usual = fresh.failure.level == "O3";
  if (usual != (standing.failure.level == "O3")) return usual;
  return 3 * complexity(*fresh.subject.program).code < 2 * complexity(*standing.subject.program).code;
}

/// Adds a meter's time to another when it goes, also if triage is cut short.
struct Bill {
  Meter& total;
  Meter meter = 0;
  ~Bill() { total += meter; }
};

}  // namespace

BugList::BugList(Lab& lab, Store& store, std::span<const fs::path> known, Announce announce)
    : lab_(lab), store_(store), announce_(std::move(announce)) {
  for (const fs::path& folder : finding_folders(store.crashes())) {
    try {
      Finding finding = load_finding(folder);
      const Tally tally = store.tally(finding.id);
      const bool stale = std::exchange(finding.count, tally.count) != tally.count;
      finding.repeat_seconds = tally.repeat_seconds;
      const bool investigated = !finding.standalone.empty();
      entries_.push_back({std::move(finding), investigated, stale});
    } catch (const UsageError& error) {
      announce_(fmt::format("skipped: {}", error.what()));
    }
  }
  for (const std::string& id : store.bugs()) {
    if (!fs::exists(store.crashes() / id))
      announce_(fmt::format("crashes/{} is gone, so that bug is no longer listed", id));
  }
  for (Finding& finding : load_known(lab, known, announce_)) adopt_known(std::move(finding));
}

void BugList::adopt_known(Finding finding) {
  bool listed = false;
  for (Entry& entry : entries_) {
    if (entry.finding.id != finding.id && !same_bug(entry.finding, finding)) continue;
    if (!std::exchange(entry.finding.known, true)) entry.stale = true;
    listed = true;
  }
  if (listed) return;
  finding.known = true;
  finding.count = 0;
  finding.repeat_seconds = 0;
  entries_.push_back({std::move(finding), true});
}

std::vector<KnownBug> BugList::known_bugs() {
  const std::scoped_lock lock(mutex_);
  std::vector<KnownBug> bugs;
  bugs.reserve(entries_.size());
  for (const Entry& entry : entries_)
    bugs.push_back({entry.finding.failure, entry.finding.signature, entry.finding.count});
  return bugs;
}

std::vector<Finding> BugList::findings() {
  const std::scoped_lock lock(mutex_);
  std::vector<Finding> met;
  for (const Entry& entry : entries_) {
    if (entry.finding.count != 0) met.push_back(entry.finding);
  }
  std::ranges::stable_sort(met, {}, &Finding::rank);
  return met;
}

size_t BugList::new_bugs() {
  const std::scoped_lock lock(mutex_);
  return static_cast<size_t>(
      std::ranges::count_if(entries_, [](const Entry& e) { return e.finding.count != 0 && e.finding.is_new(); }));
}

size_t BugList::uninvestigated() {
  const std::scoped_lock lock(mutex_);
  return static_cast<size_t>(
      std::ranges::count_if(entries_, [](const Entry& e) { return !e.finding.known && e.finding.standalone.empty(); }));
}

void BugList::save(Entry& entry) {
  save_finding(store_.crashes() / entry.finding.id, entry.finding);
  entry.stale = false;
}

void BugList::save_counts() {
  const std::scoped_lock lock(mutex_);
  for (Entry& entry : entries_) {
    if (entry.stale && entry.finding.count != 0) save(entry);
  }
}

void BugList::count_repeat(Entry& entry, const RawFailure& raw, double seconds) {
  Finding& bug = entry.finding;
  add_sample(bug, "repeat", raw.unit[raw.focus]);
  // The folder comes before the count. Stopped in between, the failure is triaged again and finds its folder.
  if (++bug.count <= kSamples + 1) save(entry);
  const Tally tally = store_.settle(raw.id, bug.id, seconds);
  bug.count = tally.count;
  bug.repeat_seconds = tally.repeat_seconds;
  entry.stale = true;
}

std::optional<Finding> BugList::isolate_in_unit(const RawFailure& raw, Meter& meter) {
  if (raw.unit.size() == 1 || raw.failure.kind == Kind::CompilerHang) return std::nullopt;
  const auto company = smallest_company(lab_, {parse_cases(raw.unit), raw.focus}, raw.failure, {.meter = &meter});
  if (!company) return std::nullopt;
  // Once it is small, it may no longer need the others.
  const Case& focus = company->cases[company->focus];
  if (which_fail(lab_, {&focus, 1}, raw.failure, brisk_trial(raw.failure, &meter))[0]) {
    if (auto alone = isolate(raw, focus, meter)) return alone;
  }
  std::optional<Finding> finding = confirm(lab_, company->whole(), raw.failure, &meter);
  if (!finding) return finding;
  finding->needs_unit = true;
  finding->signature = signature_of(lab_, *finding, &meter, &*company);
  return finding;
}

std::optional<Finding> BugList::isolate(const RawFailure& raw, const Case& subject, Meter& meter) {
  const Failure& failure = raw.failure;
  // A compile that is only slow is not worth reducing.
  if (failure.kind == Kind::CompilerHang && !confirm(lab_, subject, failure, &meter)) return std::nullopt;
  std::optional<Finding> finding = reduce_failure(lab_, subject, failure, {.meter = &meter});
  if (finding && finding->flaky()) {
    if (auto again =
            reduce_failure(lab_, finding->subject, finding->failure, {.tries = tries_for(*finding), .meter = &meter})) {
      again->attachments[kOriginalFile] = raw.unit[raw.focus];
      again->reduction.from_statements = std::max(again->reduction.from_statements, finding->reduction.from_statements);
      finding = std::move(again);
    }
  }
  if (finding) finding->signature = signature_of(lab_, *finding, &meter);
  return finding;
}

/// Makes `finding` the bug's report, and leaves the former one in its place.
void BugList::represent(Entry& entry, Finding& finding) {
  Finding& bug = entry.finding;
  std::swap(bug, finding);
  std::erase_if(finding.attachments, [](const auto& file) { return !file.first.starts_with("samples/"); });
  bug.attachments.merge(finding.attachments);
  std::tie(bug.id, bug.count, bug.repeat_seconds, bug.signature) =
      std::tie(finding.id, finding.count, finding.repeat_seconds, finding.signature);
  entry.claimed = false;
}

bool BugList::file(Finding finding, const RawFailure& raw, Meter& meter) {
  name_finding(finding);
  const std::scoped_lock lock(mutex_);
  for (Entry& entry : entries_) {
    if (entry.finding.id != finding.id && !same_bug(entry.finding, finding)) continue;
    widen(entry.finding.signature, finding.signature);
    if (!entry.finding.known && tells_more(finding, entry.finding)) represent(entry, finding);
    if (finding.subject.program) add_sample(entry.finding, "reduced", to_text(*finding.subject.program));
    count_repeat(entry, raw, meter);
    return false;
  }
  Entry entry{std::move(finding)};
  save(entry);
  store_.settle(raw.id, entry.finding.id, 0);
  announce_(fmt::format("{} {}: {}", entry.finding.suspect_reference ? "suspect-reference" : "new bug",
                        entry.finding.id, entry.finding.title()));
  entries_.push_back(std::move(entry));
  return !entries_.back().finding.suspect_reference;
}

bool BugList::triage(const RawFailure& raw, Meter& spent) {
  Bill bill{spent};
  Meter& meter = bill.meter;
  const Failure& failure = raw.failure;
  const std::vector<Case> subject = parse_cases({&raw.unit.at(raw.focus), 1});
  const std::vector<KnownBug> bugs = known_bugs();

  // A crash is known by its message. Anything else must first show alone.
  std::optional<size_t> repeat =
      goes_by_message(failure.kind) ? recognize(lab_, subject[0], failure, bugs, &meter) : std::nullopt;
  const Trial trial = brisk_trial(failure, &meter);
  bool fails_alone = repeat || which_fail(lab_, subject, failure, trial)[0];
  if (fails_alone && !repeat) {
    repeat = recognize(lab_, subject[0], failure, bugs, &meter);
    if (repeat && due_for_audit(bugs[*repeat].count)) repeat.reset();
  }
  if (repeat) {
    const std::scoped_lock lock(mutex_);
    count_repeat(entries_[*repeat], raw, meter);
    return false;
  }
  if (!fails_alone) {
    const Answer answer = try_cases(lab_, subject, failure, trial, {.tries = kSecondChances, .first_only = true})[0];
    if (answer == Answer::Unknown) {
      ++postponed_;
      announce_("a failure could not be tried again; it stays stored for the next run");
      return false;
    }
    fails_alone = answer == Answer::Fails;
  }
  if (auto finding = fails_alone ? isolate(raw, subject[0], meter) : isolate_in_unit(raw, meter))
    return file(std::move(*finding), raw, meter);
  store_.settle(raw.id, "", 0);
  return false;
}

bool BugList::investigate_next(Meter& spent) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find(entries_, false, &Entry::claimed);
  if (found == entries_.end()) return false;
  Entry& entry = *found;
  entry.claimed = true;
  Finding copy = entry.finding;
  lock.unlock();
  std::call_once(compilers_found_, [&] { compilers_ = Compilers::find(lab_); });
  investigate(lab_, copy, compilers_, &spent);
  lock.lock();
  // Repeats may have come in meanwhile, and a better one may have taken over.
  Finding& bug = entry.finding;
  if (bug.subject.source != copy.subject.source) return true;
  copy.attachments.merge(bug.attachments);
  std::tie(copy.count, copy.repeat_seconds, copy.signature) = std::tie(bug.count, bug.repeat_seconds, bug.signature);
  bug = std::move(copy);
  save(entry);
  return true;
}

}  // namespace warpsmith
