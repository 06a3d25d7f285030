#include "harness/campaign/supply.hpp"

#include <ranges>

#include "generator/core/text.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/corpus/given_corpus.hpp"
#include "harness/lab/offer.hpp"
#include "harness/languages/users_ptx.hpp"
#include "harness/support/archive.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr u32 kSplicePercent = 33;
constexpr unsigned kMutationTries = 8;
constexpr unsigned kSteeringTries = 8;
constexpr size_t kFewFiles = 4;

}  // namespace

Supply::Supply(const std::deque<Track>& tracks, Store& store, const Guidance& guidance, Announce announce)
    : folder_(store.corpus()), guidance_(guidance), announce_(std::move(announce)) {
  if (guidance.max_corpus) store.set("max-corpus", std::to_string(*guidance.max_corpus));
  max_corpus_ = std::stoull(store.remember("max-corpus", std::to_string(kDefaultMaxCorpus)));
  for (const fs::path& folder : guidance.starting_corpus) copy_in(folder, tracks);
  store.each_feature([&](OutputFeature feature) { seen_.insert(feature); });
  std::set<std::string> on_disk;
  for (const fs::path& file : corpus_files(folder_)) {
    if (file.parent_path() == folder_) on_disk.insert(file.filename());
  }
  for (OwnEntry& entry : store.own_entries())
    on_disk.contains(entry.name) ? add_own(std::move(entry)) : gone_.push_back(entry.name);
  for (std::string& name : store.corpus_entries()) {
    if (on_disk.erase(name) == 0) continue;
    if (given_users_kernels_.contains(name)) users_kernels_.push_back(name);
    entries_.push_back(std::move(name));
  }
  for (const Track& track : tracks) untested_[&track.language()];
  for (const std::string& name : std::views::reverse(on_disk)) {
    const Language* language = language_of_file(folder_ / name);
    // The first track says what is wrong with a file of no language.
    const auto own = untested_.find(language != nullptr ? language : &tracks[0].language());
    if (own != untested_.end()) own->second.push_back(name);
  }
}

void Supply::copy_in(const fs::path& folder, const std::deque<Track>& tracks) {
  auto can_test = [&](const Case& one) {
    return std::ranges::any_of(tracks, [&](const Track& track) { return !lacks(track.lab, one); });
  };
  bool useful = false;
  const GivenCorpus given(tracks[0].lab, folder, announce_);
  for (const std::string& line : given.left_out_lines()) announce_("skipped: " + line);
  add_files(folder_, [&](const FileSink& write) {
    for (const fs::path& file : given.files()) {
      try {
        const std::string text = read_program_text(file);
        const bool is_there = fs::exists(folder_ / corpus_name(text));
        // Programs for a newer GPU or toolkit are no damage, and go without a word.
        if (!is_there && !can_test(load_program(file))) continue;
        if (!is_there) write(corpus_name(text), gzip(text));
        if (has_users_kernel(text)) given_users_kernels_.insert(corpus_name(text));
        useful = true;
      } catch (const UsageError& error) {
        announce_("skipped: " + printable(error.what(), 1000));
      }
    }
  });
  if (!useful) useless_.push_back(folder);
}

std::optional<Case> Supply::next_untested(const Track& track, Origin& origin) {
  std::unique_lock lock(mutex_);
  std::vector<std::string>& names = untested_[&track.language()];
  while (!names.empty()) {
    origin = {"corpus", std::move(names.back())};
    names.pop_back();
    lock.unlock();
    try {
      if (Case loaded = load_program(folder_ / origin.entry); !lacks(track.lab, loaded)) return loaded;
    } catch (const UsageError& error) {
      announce_("skipped: " + printable(error.what(), 1000));
    }
    lock.lock();
  }
  return std::nullopt;
}

ProgramPtr Supply::pick_parent(const Language& language, Random& random) {
  std::unique_lock lock(mutex_);
  if (entries_.empty()) return nullptr;
  // Later entries have the rarer features, and have had fewer turns.
  const u32 one = random.below(entries_.size());
  const std::string name = entries_[std::max(one, random.below(entries_.size()))];
  lock.unlock();
  try {
    return language_of_file(folder_ / name) == &language ? read_program(folder_ / name) : nullptr;
  } catch (const UsageError&) {
    return nullptr;
  }
}

ProgramPtr Supply::mutant_of_users_kernel(const Track& track, std::span<const KnownBug> known, Random& random) {
  std::unique_lock lock(mutex_);
  if (users_kernels_.empty() || &track.language().source != &kPtxSource || !guidance_.guided ||
      !random.percent(guidance_.users_percent))
    return nullptr;
  const std::string name = random.pick(users_kernels_);
  lock.unlock();
  try {
    const ProgramPtr parent = read_program(folder_ / name);
    const Platform platform = track.lab.platform();
    for (unsigned i = 0; i < kMutationTries; ++i) {
      ProgramPtr child = parent->mutate(nullptr, platform, triggers_to_avoid(known, random), random);
      if (child && !child->lacks(platform)) return child;
    }
    return nullptr;
  } catch (const UsageError&) {
    return nullptr;
  }
}

ProgramPtr Supply::offspring(const Track& track, std::span<const KnownBug> known, Random& random, Origin& origin) {
  const ProgramPtr parent = pick_parent(track.language(), random);
  if (!parent) return nullptr;
  const ProgramPtr other = random.percent(kSplicePercent) ? pick_parent(track.language(), random) : nullptr;
  origin = {other ? "splice" : "mutation"};
  return parent->mutate(other.get(), track.lab.platform(), triggers_to_avoid(known, random), random);
}

std::optional<Case> Supply::make(Track& track, u64 seed, std::span<const KnownBug> known, Origin& origin) {
  if (auto untested = next_untested(track, origin)) return untested;
  Random random(~seed);
  if (const ProgramPtr child = mutant_of_users_kernel(track, known, random)) {
    origin = {"mutation"};
    return make_case(child);
  }
  const Platform platform = track.lab.platform();
  const bool mutates = guidance_.guided && random.percent(guidance_.mutate_percent);
  for (unsigned i = 0; mutates && i < kMutationTries; ++i) {
    if (const ProgramPtr child = offspring(track, known, random, origin); child && !child->lacks(platform))
      return make_case(child);
  }
  const Grammar& grammar =
      guidance_.guided ? track.profiles.grammars()[track.profile_turns.pick(random)] : track.profiles.turn_of(seed);
  origin = {grammar.name};
  ProgramPtr made;
  // Taking a trigger out can break a program that was valid. The seed's program as it was would bring the bug back.
  for (u64 i = 0; !made && i < (known.empty() ? 1 : kSteeringTries); ++i) {
    const u64 own_seed = i == 0 ? seed : random.next();
    made = grammar.generate(own_seed, platform, triggers_to_avoid(known, random));
  }
  return made && !made->lacks(platform) ? std::optional(make_case(made)) : std::nullopt;
}

size_t Supply::untested(const Language* language) {
  const std::scoped_lock lock(mutex_);
  size_t count = 0;
  for (const auto& [own, names] : untested_) count += language == nullptr || language == own ? names.size() : 0;
  return count;
}

void Supply::add_own(OwnEntry entry) {
  own_bytes_ += entry.bytes;
  own_.emplace(entry.features, std::move(entry));
}

void Supply::make_room(Batch& batch) {
  while (own_.size() > max_corpus_ || own_bytes_ / kBytesAnEntry > max_corpus_) {
    const OwnEntry weakest = std::move(own_.extract(own_.begin()).mapped());
    own_bytes_ -= weakest.bytes;
    // A file that the user has changed is the user's.
    if (!remove_if_unchanged(folder_ / weakest.name)) continue;
    std::erase(entries_, weakest.name);
    gone_.push_back(weakest.name);
  }
  std::ranges::move(std::exchange(gone_, {}), std::back_inserter(batch.removed));
}

void Supply::learn(Track& track, const Case& tested, const Origin& origin, bool passed,
                   std::span<const OutputFeature> features, double cpu_seconds, Batch& batch) {
  if (!passed) features = {};
  std::unique_lock lock(mutex_);
  const size_t before = batch.features.size();
  std::ranges::copy_if(features, std::back_inserter(batch.features), [&](OutputFeature f) { return seen_.insert(f); });
  const u64 gained = batch.features.size() - before;
  const bool has_room = own_.size() < max_corpus_ || (!own_.empty() && own_.begin()->first <= gained);
  if (!origin.entry.empty() && !features.empty()) entries_.push_back(origin.entry);
  if (given_users_kernels_.contains(origin.entry) && passed) users_kernels_.push_back(origin.entry);
  lock.unlock();
  batch.amounts[{kSourceFeatures, origin.source}] += static_cast<double>(gained);
  track.profile_turns.credit(origin.source,
                             {.programs = 1, .seconds = cpu_seconds, .features = static_cast<double>(gained)});

  if (!origin.entry.empty()) return batch.entries.push_back(origin.entry);
  if (gained == 0 || !has_room) return;
  const std::string text = tested.program()->text();
  const std::string name = corpus_name(text);
  if (fs::exists(folder_ / name)) return;
  batch.own.push_back({name, gained, (batch.files[name] = gzip(text)).size()});
  batch.entries.push_back(name);
}

void Supply::keep(Batch& batch) {
  auto each_file = [&](const FileSink& write) {
    for (const auto& [name, packed] : batch.files) write(name, packed);
  };
  // One wait for the whole disk is quicker than many for single files.
  if (batch.files.size() > kFewFiles) {
    add_files(folder_, each_file);
  } else {
    each_file([&](const std::string& name, std::string_view packed) { write_file(folder_ / name, packed); });
  }
  const std::scoped_lock lock(mutex_);
  for (const OwnEntry& entry : batch.own) {
    entries_.push_back(entry.name);
    add_own(entry);
  }
  make_room(batch);
}

}  // namespace warpsmith
