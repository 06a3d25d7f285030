// Where a campaign's programs come from, and what it learns from them: the corpus and the features seen so far.
#pragma once

#include <deque>

#include "harness/campaign/schedule.hpp"
#include "harness/campaign/store.hpp"
#include "harness/campaign/track.hpp"
#include "harness/corpus/observe.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/triage/steer.hpp"

namespace warpsmith {

/// docs/performance.md has the comparison behind it.
inline constexpr unsigned kDefaultMutatePercent = 10;
/// Of the PTX programs of a campaign that is given kernels of a user's, those that are mutants of these.
inline constexpr unsigned kDefaultUsersPercent = 50;
/// Of the entries that a campaign writes itself. One has about 8 KB.
inline constexpr u64 kDefaultMaxCorpus = 5000;
/// The corpus may take this much for each program that it may have.
inline constexpr u64 kBytesAnEntry = 20000;

struct Guidance {
  /// False: only fresh programs, from each profile in turn. Features are still counted, and the corpus kept.
  bool guided = true;
  unsigned mutate_percent = kDefaultMutatePercent;
  unsigned users_percent = kDefaultUsersPercent;
  std::vector<fs::path> starting_corpus{};
  std::optional<u64> max_corpus{};  ///< The campaign remembers it.
};

struct Origin {
  std::string source;   ///< A profile's name, "mutation", "splice" or "corpus".
  std::string entry{};  ///< For "corpus": the file.
};

/// Safe to use from many threads.
class Supply {
 public:
  /// Copies the starting corpus in. Those files, and any others that the store does not know, are tested first.
  Supply(const std::deque<Track>& tracks, Store& store, const Guidance& guidance, Announce announce);

  /// The seed's program, steered around the known bugs. Nothing if the reference refuses it.
  std::optional<Case> make(Track& track, u64 seed, std::span<const KnownBug> known, Origin& origin);
  /// Puts the new features into the batch, and their program too. One that has not passed is not mutated in this run,
  /// since its mutants would show the same bug.
  void learn(Track& track, const Case& tested, const Origin& origin, bool passed,
             std::span<const OutputFeature> features, double cpu_seconds, Batch& batch);

  /// Writes the batch's new programs to the corpus. A full one then loses those that have brought the fewest features.
  void keep(Batch& batch);

  /// The files of the corpus that have not had their turn.
  size_t untested(const Language* language = nullptr);
  /// The starting corpora of which every file was skipped.
  [[nodiscard]] const std::vector<fs::path>& useless_corpora() const { return useless_; }

 private:
  /// With the mutex held.
  void add_own(OwnEntry entry);
  void make_room(Batch& batch);
  void copy_in(const fs::path& folder, const std::deque<Track>& tracks);
  std::optional<Case> next_untested(const Track& track, Origin& origin);
  ProgramPtr pick_parent(const Language& language, Random& random);
  /// Null if it is not their turn, or no mutant is well defined.
  ProgramPtr mutant_of_users_kernel(const Track& track, std::span<const KnownBug> known, Random& random);
  ProgramPtr offspring(const Track& track, std::span<const KnownBug> known, Random& random, Origin& origin);

  fs::path folder_;
  const Guidance& guidance_;
  Announce announce_;

  std::vector<fs::path> useless_;

  std::mutex mutex_;
  FeatureSet seen_;
  std::deque<std::string> entries_;
  std::set<std::string> given_users_kernels_;
  std::vector<std::string> users_kernels_;  ///< Those of them that have passed.
  std::map<const Language*, std::vector<std::string>> untested_;
  std::multimap<u64, OwnEntry> own_;  ///< By their features; of equals, the oldest first.
  u64 own_bytes_ = 0;
  u64 max_corpus_ = 0;
  std::vector<std::string> gone_;  ///< Own entries that the store still has.
};

}  // namespace warpsmith
