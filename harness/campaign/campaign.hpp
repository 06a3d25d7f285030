// A campaign: threads that test batches of programs, and threads that triage what fails.
#pragma once

#include "harness/campaign/batch.hpp"
#include "harness/campaign/known_replay.hpp"

namespace warpsmith {

/// The kernels of a unit share 64 KiB of constant memory.
inline constexpr unsigned kLargestBatch = 128;

struct CampaignOptions {
  fs::path folder = "campaign";
  std::optional<double> seconds{};  ///< For this run.
  std::optional<u64> count{};       ///< For the campaign as a whole.
  std::optional<u64> seed{};
  std::optional<unsigned> batch{};  ///< By default, the compiler's.
  std::vector<fs::path> known{};
  Watch watch{};
  std::string build{};    ///< As build_of gives it, if the caller has that already.
  std::string profile{};  ///< For the account of what was tested. Empty for the default mix.
  Guidance guidance{};
  double triage_share = 0.5;  ///< Of the cores, while programs are being tested; at least one.
};

struct Progress {
  Totals totals;
  double seconds = 0;  ///< Of this run.
  double programs_per_second = 0;
  size_t new_bugs = 0;
  u64 waiting = 0;  ///< Failures and bugs whose triage is not finished.
  bool finishing = false;
  size_t known = 0;     ///< Findings that are given as known.
  size_t replayed = 0;  ///< Of those. Triage starts when all are.
};

struct CampaignResult {
  Progress progress;
  std::vector<Bug> bugs;
  double triage_seconds = 0;  ///< Core-seconds of this run.
  u64 first_seed = 0;
  bool interrupted = false;
  std::exception_ptr error;  ///< What stopped it early. All that was found is stored.
  size_t untested = 0;       ///< Files of the corpus.
  size_t unread = 0;         ///< Findings that are damaged, or of a newer format.
  std::vector<fs::path> useless_corpora{};
};

/// The fingerprint of the lab's compiler and back end.
std::string build_of(const Lab& lab);

/// The value of each of kSetupNames.
std::array<std::string, kSetupNames.size()> setup_values(const Lab& lab);

/// Runs until the time or the count is reached, or the sandbox is cancelled. `watch` is called a few times a second.
CampaignResult run_campaign(const Lab& lab, const std::vector<ProfileMix>& mixes, const CampaignOptions& options,
                            const Announce& announce, const std::function<void(const Progress&)>& watch);

}  // namespace warpsmith
