#include "harness/campaign/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <thread>

#include "harness/campaign/campaign_bugs.hpp"
#include "harness/campaign/coverage_counts.hpp"
#include "harness/campaign/level_turns.hpp"
#include "harness/compilers/fingerprint.hpp"
#include "harness/lab/offer.hpp"
#include "harness/lab/self_test.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

using namespace std::chrono_literals;

/// With more failures waiting than this, testing pauses and triage gets all the time.
constexpr u64 kLongestQueue = 200;
/// The same for those that end the executor. Only once they are triaged can steering keep them away.
constexpr i64 kMostFaultsWaiting = 3;
constexpr unsigned kFruitlessBatches = 20;
constexpr u64 kUnsteeredBatch = 32;

/// Findings of two toolkits or targets in one folder would be counted together.
void check_same_setup(Store& store, const Lab& lab, const fs::path& folder) {
  const auto values = setup_values(lab);
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string_view name = kSetupNames[i];
    const std::string stored = store.remember(kSetupNames[i], values[i]);
    if (stored == values[i]) continue;
    if (name == "target" && stored == kGpuTarget.name && !lab.untested().empty())
      throw MachineError(
          fmt::format("the campaign in {} has target {}, and here {}", folder.string(), stored, lab.notes()[0]));
    const bool is_option = stored != kNotGiven && name != "flags" && name != "compiler-version";
    throw UsageError(fmt::format("the campaign in {} has {} {}, and this run would have {}; give {}, or another --dir",
                                 folder.string(), name, replace_all(stored, "\n", " "),
                                 replace_all(values[i], "\n", " "),
                                 is_option ? fmt::format("--{} {}", name, stored) : "the same"));
  }
  if (const std::string gpu = lab.setup().gpu; !gpu.empty()) store.remember("device", gpu);
}

/// Each language's name, once for each of its turns.
std::vector<std::string> turns_of(const std::deque<Track>& tracks) {
  std::vector<std::string> names;
  for (const Track& track : tracks) {
    const Language& language = track.language();
    names.insert(names.end(), track.lab.can().sees_back_end ? language.turns() : 1, std::string(language.name));
  }
  return names;
}

class Campaign {
 public:
  Campaign(const Lab& lab, Store& store, std::deque<Track>& tracks, const CampaignOptions& options,
           const Announce& announce)
      : lab_(lab),
        store_(store),
        options_(options),
        announce_(announce),
        bugs_(lab, store, announce),
        known_(lab, options.known, options.watch, announce),
        tracks_(tracks),
        supply_(tracks, store, options.guidance, announce),
        language_turns_(turns_of(tracks)),
        before_(store.totals()),
        claimed_(before_.programs) {
    const u64 chosen = options.seed.value_or(u64{std::random_device{}()} * 1000000);
    const u64 stored = std::stoull(store.remember("seed", std::to_string(chosen)));
    first_seed_ = options.seed.value_or(stored);
  }

  CampaignResult run(const std::function<void(const Progress&)>& watch) {
    const unsigned cores = lab_.cores().count();
    testers_ = tester_threads(lab_);
    {
      std::vector<std::jthread> threads;
      threads.emplace_back([this] { guarded(&Campaign::prepare_triage); });
      for (unsigned i = testers_; i > 0; --i) threads.emplace_back([this] { guarded(&Campaign::test_batches); });
      for (unsigned i = cores; i > 0; --i)
        threads.emplace_back([this, i] { guarded([i](Campaign* self) { self->triage_failures(i); }); });
      guarded([&](Campaign*) { supervise(watch); });
      interrupted_ = lab_.sandbox().cancelled() && !error_;
      lab_.sandbox().cancel();
    }
    guarded([&](Campaign*) {
      store_.add({{{kCoreSeconds, "triage"}, unrecorded_triage()}});
      bugs_.save_counts();
    });
    return {progress(),         bugs_.met(),    triage_spent_,
            first_seed_,        interrupted_,   error_,
            supply_.untested(), bugs_.unread(), supply_.useless_corpora()};
  }

 private:
  /// The first error stops all threads.
  template <class Work>
  void guarded(const Work& work) {
    try {
      std::invoke(work, this);
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the work is taken up again by the next run.
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
      lab_.sandbox().cancel();
    }
  }

  /// Postponed failures do not count, since this run will not take them off the queue.
  [[nodiscard]] bool too_many(u64 waiting) const {
    return waiting > kLongestQueue + bugs_.postponed() || faults_waiting_ > kMostFaultsWaiting;
  }

  Progress progress() {
    const Totals totals = store_.totals();
    return {.totals = totals,
            .seconds = clock_.seconds(),
            .programs_per_second =
                static_cast<double>(totals.programs - before_.programs) / std::max(testing_seconds_, 1e-3),
            .new_bugs = bugs_.new_bugs(),
            .waiting = totals.waiting + bugs_.uninvestigated(),
            .finishing = testers_ == 0,
            .known = known_.total(),
            .replayed = known_.done()};
  }

  /// All that would keep testing from starting at once.
  void prepare_triage() {
    record_offer(store_, tracks_);
    store_.set("profile", options_.profile);
    const std::string build = options_.build.empty() ? build_of(lab_) : options_.build;
    store_.set("build", build);
    bugs_.adopt(known_.run(options_.folder / kReplayCacheFile, build));
    prepared_ = true;
  }

  /// Once the time is up, the replay goes on only if something depends on it.
  [[nodiscard]] bool needs_replay(const Progress& now) const {
    const bool time_is_up = options_.seconds && now.seconds >= *options_.seconds;
    return !time_is_up || now.known == 0 || now.totals.failures != 0 || !options_.watch.findings.empty();
  }

  void supervise(const std::function<void(const Progress&)>& watch) {
    // When the time is up, triage gets a little more to finish what it has.
    const double grace = options_.seconds ? std::clamp(*options_.seconds / 10, 45.0, 600.0) : 0;
    for (bool testing = true; !lab_.sandbox().cancelled(); std::this_thread::sleep_for(50ms)) {
      if (std::exchange(testing, testers_ != 0)) testing_seconds_ = clock_.seconds();
      const bool prepared = prepared_;
      const Progress now = progress();
      const unsigned cores = lab_.cores().count();
      triage_cores_ = !testing || too_many(now.waiting)
                          ? cores
                          : std::max(static_cast<unsigned>(options_.triage_share * cores), 1U);
      lab_.cores().limit_urgent(triage_cores_);
      std::ranges::for_each(lab_.target().take_notes(), announce_);
      watch(now);
      if ((!testing && now.waiting == bugs_.postponed() && (prepared || !needs_replay(now))) ||
          (options_.seconds && now.seconds > *options_.seconds + grace))
        return;
    }
  }

  [[nodiscard]] u64 batch_size(const Track& track) const {
    // Each unit pays for its headers once, and they cost as much as dozens of kernels.
    const bool heavy = std::ranges::all_of(track.profiles.grammars(), &Grammar::heavy_on_headers);
    return options_.batch.value_or(heavy ? kLargestBatch : track.lab.compiler().info().unit_size);
  }

  /// Files of the corpus come first. Each language has a turn before time shifts to the one that yields.
  Track& next_track() {
    const u64 turn = turns_taken_++;
    for (Track& track : tracks_) {
      if (supply_.untested(&track.language()) != 0) return track;
    }
    Random random(first_seed_ + turn);
    if (!options_.guidance.guided || turn < tracks_.size()) return tracks_[turn % tracks_.size()];
    return *std::ranges::find(tracks_, language_turns_.name(language_turns_.pick(random)),
                              [](const Track& track) { return track.language().name; });
  }

  std::optional<SeedRange> next_seeds(Track*& track) {
    auto out_of_time = [&] {
      return lab_.sandbox().cancelled() || (options_.seconds && clock_.seconds() >= *options_.seconds);
    };
    while (!out_of_time() && too_many(store_.totals().waiting)) std::this_thread::sleep_for(100ms);
    const std::scoped_lock lock(mutex_);
    track = &next_track();
    const u64 left = options_.count ? *options_.count - std::min(*options_.count, claimed_) : kLargestBatch;
    if (left == 0 || out_of_time()) return std::nullopt;
    // Until the known bugs are replayed, nothing steers around them.
    const u64 most = prepared_ || known_.total() == 0 || options_.batch ? left : std::min(left, kUnsteeredBatch);
    const SeedRange seeds = store_.claim(first_seed_, std::min(most, batch_size(*track)));
    claimed_ += seeds.count;
    return seeds;
  }

  double unrecorded_triage() {
    const std::scoped_lock lock(mutex_);
    const double spent = triage_spent_;
    return spent - std::exchange(recorded_triage_, spent);
  }

  void test(Track& track, SeedRange seeds) {
    Batch batch{seeds};
    const u64 round = seeds.first / batch_size(track);
    const Levels levels = track.level_turns.pick(round);
    const std::string trouble = test_batch(track, supply_, bugs_.known_bugs(), round, levels, kCampaignTrial, batch);
    const double seconds = batch.amounts[{kCoreSeconds, kCompiling}];
    track.level_turns.credit_batch(levels, static_cast<double>(seeds.count), seconds);
    // Turns are taken by the batch, so each counts the same.
    language_turns_.credit(std::string(track.language().name), {.programs = 32, .seconds = seconds});
    batch.amounts[{kCoreSeconds, "triage"}] = unrecorded_triage();
    for (const RawFailure& raw : batch.failures) count_fault(raw, 1);
    store_.finish(batch);
    for (const auto& [key, count] : batch.amounts) {
      if (key.first == kUnsupportedPrograms)
        say_once("the emulator does not know " + key.second + ", so programs with it are only compiled");
    }
    note_trouble(trouble, !trouble.empty() && batch.incomplete + batch.invalid == seeds.count);
  }

  void count_fault(const RawFailure& raw, i64 change) {
    const std::scoped_lock lock(mutex_);
    // One that an earlier run has left was never counted.
    if (ends_executor(raw.failure.kind)) faults_waiting_ = std::max<i64>(faults_waiting_ + change, 0);
  }

  void say_once(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (said_.size() < 20 && said_.insert(line).second) announce_(line);
  }

  void note_trouble(const std::string& trouble, bool whole_batch) {
    if (!trouble.empty()) say_once("not the compiler's fault: " + trouble);
    const std::scoped_lock lock(mutex_);
    fruitless_ = whole_batch ? fruitless_ + 1 : 0;
    if (fruitless_ >= kFruitlessBatches) throw MachineError("no program can be tested: " + trouble);
  }

  void test_batches() {
    Track* track = nullptr;
    while (const auto seeds = next_seeds(track)) test(*track, *seeds);
    --testers_;
  }

  /// One thread keeps about one core busy. Most threads take new failures first: the sooner a
  /// bug is known, the sooner it stops costing.
  void triage_failures(unsigned rank) {
    while (!lab_.sandbox().cancelled()) {
      if (prepared_ && rank <= triage_cores_) {
        if (rank % 4 == 1 && bugs_.investigate_next(triage_spent_)) continue;
        if (const auto raw = store_.take()) {
          triage(*raw);
          continue;
        }
        if (bugs_.investigate_next(triage_spent_)) continue;
      }
      std::this_thread::sleep_for(50ms);
    }
  }

  void credit_bug(const RawFailure& raw) {
    for (Track& track : tracks_) {
      if (&track.language() != language_of(raw.unit.at(raw.focus))) continue;
      language_turns_.credit(std::string(track.language().name), {.bugs = 1});
      track.profile_turns.credit(raw.source, {.bugs = 1});
      track.level_turns.credit_bug(raw.failure.level);
    }
  }

  void triage(const RawFailure& raw) {
    try {
      if (bugs_.triage(raw, triage_spent_)) credit_bug(raw);
    } catch (const MalformedProgram& error) {
      announce_(fmt::format("dropped a stored failure whose program is not valid: {}", error.what()));
      store_.settle(raw.id, "", 0);
    }
    count_fault(raw, -1);
  }

  const Lab& lab_;
  Store& store_;
  const CampaignOptions& options_;
  const Announce& announce_;
  CampaignBugs bugs_;
  KnownReplay known_;
  std::deque<Track>& tracks_;
  Supply supply_;
  Schedule language_turns_;
  Totals before_;
  u64 first_seed_ = 0;
  Stopwatch clock_;
  double testing_seconds_ = 0;
  std::atomic<unsigned> testers_ = 0;
  std::atomic<unsigned> triage_cores_ = 0;
  std::atomic<i64> faults_waiting_ = 0;
  std::atomic<bool> prepared_ = false;
  Meter triage_spent_ = 0;
  bool interrupted_ = false;

  std::mutex mutex_;
  u64 claimed_;
  u64 turns_taken_ = 0;
  double recorded_triage_ = 0;
  unsigned fruitless_ = 0;
  std::set<std::string> said_;
  std::exception_ptr error_;
};

}  // namespace

std::string build_of(const Lab& lab) {
  std::vector<fs::path> others;
  if (lab.other_ptxas()) others.push_back(lab.other_ptxas()->path);
  return fingerprint_of(lab.toolkit(), others);
}

std::array<std::string, kSetupNames.size()> setup_values(const Lab& lab) {
  const Setup setup = lab.setup();
  auto given = [](const std::string& value) { return value.empty() ? kNotGiven : value; };
  return {setup.compiler,
          given(setup.compiler_version),
          setup.toolkit,
          given(setup.ptxas),
          given(fmt::to_string(fmt::join(setup.flags, "\n"))),
          setup.target,
          setup.arch.name()};
}

CampaignResult run_campaign(const Lab& lab, const std::vector<ProfileMix>& mixes, const CampaignOptions& options,
                            const Announce& announce, const std::function<void(const Progress&)>& watch) {
  std::deque<Track> tracks;
  for (const ProfileMix& mix : mixes) {
    self_test(tracks.emplace_back(lab, mix, options.guidance.guided).lab);
    if (const std::string note = note_on(lab, mix.language().source); !note.empty()) announce("note: " + note);
  }
  Store store(options.folder);
  check_same_setup(store, lab, options.folder);
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const TextRow& row : levels_left_out(tracks[0].lab)) by_reason[row.text].push_back(row.name);
  for (const auto& [reason, names] : by_reason)
    announce(fmt::format("note: without the level {}: {}", fmt::join(names, ", "), reason));
  return Campaign(lab, store, tracks, options, announce).run(watch);
}

}  // namespace warpsmith
