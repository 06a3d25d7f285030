// warpsmith run
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/campaign/campaign.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/usage.hpp"

namespace warpsmith::cli {
namespace {

struct RunArguments {
  LabOptions lab;
  CampaignOptions campaign;
  std::string folder = "campaign";
  ProgramChoice programs;
  std::vector<std::string> known;
  std::vector<std::string> corpora;
  std::optional<unsigned> mutate;
  bool unguided = false;
  bool fail_on_new = false;
  bool json = false;
};

std::string describe(const Progress& p) {
  return fmt::format("{}  {} programs, {:.1f}/s  {} features  {} failures  {} new bugs  {} in triage{}",
                     format_duration(p.seconds), p.totals.programs, p.programs_per_second, p.totals.features,
                     p.totals.failures, p.new_bugs, p.waiting, p.finishing ? ", finishing" : "");
}

/// On a terminal, one line that is redrawn. In a log, a plain line now and then.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  void announce(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    erase();
    say(line);
  }

  void show(const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    if (progress.seconds < next_) return;
    next_ = progress.seconds + (terminal_ ? 0.25 : std::clamp(progress.seconds / 10, 10.0, 300.0));
    if (!terminal_) return say(describe(progress));
    winsize size{};
    ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    erase();
    std::fputs(describe(progress).substr(0, size.ws_col > 1 ? size.ws_col - 1U : 79).c_str(), stderr);
  }

 private:
  void erase() const {
    if (terminal_) std::fputs("\r\033[K", stderr);
  }

  bool terminal_ = ::isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
  double next_ = terminal_ ? 0 : 10;
  std::mutex mutex_;
};

void summarize(const RunArguments& options, const Lab& lab, const CampaignResult& result) {
  const Progress& p = result.progress;
  const fs::path crashes = fs::path(options.folder) / "crashes";
  const std::string summary = fmt::format(
      "{} after {}: {} programs ({} invalid, {} not fully tried), {:.1f} a second; {} failures, {} new bugs",
      result.interrupted || result.error ? "Stopped" : "Done", format_duration(p.seconds), p.totals.programs,
      p.totals.invalid, p.totals.incomplete, p.programs_per_second, p.totals.failures, p.new_bugs);
  if (options.json) {
    say(summary);
    print_json(with(campaign_json(lab.target().name(), lab.toolkit().version, p.totals, p.programs_per_second,
                                  result.bugs, crashes),
                    {{"compiler", lab.compiler().info().name},
                     {"flags", options.lab.flags},
                     {"seconds", p.seconds},
                     {"triage_core_seconds", result.triage_seconds},
                     {"peak_memory_bytes", peak_memory()},
                     {"untested_corpus_programs", result.untested},
                     {"seed", result.first_seed},
                     {"interrupted", result.interrupted}}));
  } else {
    fmt::println("{}", summary);
    for (const Bug& bug : result.bugs) print_bug(bug, crashes / bug.id);
  }
  std::fflush(stdout);
  if (result.untested != 0)
    say(fmt::format("{} programs of the corpus are not tested yet. `warpsmith corpus replay` tests all of a corpus.",
                    result.untested));
  if (p.waiting != 0)
    say(fmt::format("Triage of {} more is not finished. They are stored: the next run in this folder takes them up.",
                    p.waiting));
}

/// Why a campaign with no new bug has not shown that there is none. Empty if it has.
std::string why_no_pass(const CampaignOptions& options, const CampaignResult& result) {
  const Totals& totals = result.progress.totals;
  const bool reached = (options.count && totals.programs >= *options.count) ||
                       (options.seconds && result.progress.seconds >= *options.seconds);
  if (result.interrupted && !reached && (options.count || options.seconds))
    return fmt::format("it was stopped after {} programs, before its --count or --time; run the command again",
                       totals.programs);
  if (totals.waiting != 0 || std::ranges::any_of(result.bugs, &Bug::awaits_triage))
    return "triage is not finished, so there may be a new bug; run the command again";
  if (result.unread != 0) return "some findings could not be read, so they may be new bugs";
  for (const Bug& bug : result.bugs) {
    if (bug.report.suspect_reference && !bug.is_settled())
      return bug.id +
             " is suspect-reference, and may be a new bug; look at it, and give your verdict with `warpsmith mark`";
  }
  if (!result.useless_corpora.empty())
    return fmt::format("--corpus {} has no program that can be tested here", result.useless_corpora[0].string());
  return totals.programs == totals.invalid + totals.incomplete ? "no program was tested in full" : "";
}

int run_command(RunArguments& options) {
  const std::vector<ProfileMix> mixes = options.programs.mixes(options.lab, kAllLanguages);
  options.campaign.folder = options.folder;
  for (const std::string& folder : options.known) {
    if (!fs::is_directory(folder)) throw UsageError("--known " + folder + " is no folder");
    options.campaign.known.emplace_back(folder);
  }
  Guidance& guidance = options.campaign.guidance;
  for (const std::string& folder : options.corpora) {
    if (!fs::is_directory(folder)) throw UsageError("--corpus " + folder + " is no folder");
    guidance.starting_corpus.emplace_back(folder);
  }
  if (options.unguided && options.mutate.value_or(0) != 0) throw UsageError("--unguided does not go with --mutate");
  guidance.guided = !options.unguided;
  // Mutations know nothing of profiles, and would bring in what the user has turned off.
  guidance.mutate_percent =
      options.mutate.value_or(options.programs.profile == kMixedProfile ? kDefaultMutatePercent : 0);
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options.lab);
  introduce(lab);
  const CampaignResult result = [&] {
    ProgressLine line;
    return run_campaign(
        lab, mixes, options.campaign, [&](const std::string& text) { line.announce(text); },
        [&](const Progress& progress) { line.show(progress); });
  }();
  summarize(options, lab, result);
  if (result.error) std::rethrow_exception(result.error);
  if (!options.fail_on_new) return kExitDone;
  if (result.progress.new_bugs != 0) return kExitBug;
  if (const std::string why = why_no_pass(options.campaign, result); !why.empty()) throw MachineError(why);
  return pass_gate(lab);
}

}  // namespace

void add_run(Arguments& top) {
  const auto o = std::make_shared<RunArguments>();
  Arguments a = top.command("run", "Run a campaign: test random kernels, then reduce, group and report what fails",
                            "  warpsmith run --time 8h --dir night\n  warpsmith run --count 10000 --profile atomics "
                            "--known crashes --fail-on-new");
  a.text("--dir", o->folder, "The campaign's folder. A campaign that is there is continued", "DIR");
  a.duration(
      "--time", [o](double seconds) { o->campaign.seconds = seconds; },
      "Stop testing after this long (default: at Ctrl-C)");
  a.number(
      "--count", [o](u64 n) { o->campaign.count = n; }, "Stop when the campaign has this many programs in all", 0,
      kMaxCount);
  a.number(
      "--seed", [o](u64 n) { o->campaign.seed = n; }, "The first seed (default: random for a new campaign)", 0,
      kMaxSeed);
  a.programs(o->programs, "all, unless another option speaks only of CUDA");
  a.texts("--known", o->known, "Take the findings under this folder as known", "DIR");
  a.texts("--corpus", o->corpora, "Copy the programs under this folder into the corpus, and test them first", "DIR");
  a.number(
      "--mutate", [o](u64 n) { o->mutate = static_cast<unsigned>(n); },
      fmt::format("The percentage of programs that are made from the corpus (default: {}; with --profile: 0)",
                  kDefaultMutatePercent),
      0, 100);
  a.number(
      "--max-corpus", [o](u64 n) { o->campaign.guidance.max_corpus = n; },
      fmt::format("The most programs that the campaign keeps of its own (default: as in its last run, or {})",
                  kDefaultMaxCorpus),
      0, kMaxCount);
  a.flag("--unguided", o->unguided, "Test only fresh programs, from each profile in turn");
  a.flag("--fail-on-new", o->fail_on_new,
         "Exit with 1 if the campaign has a new bug, or else 3 if anything is untested or unsettled");
  a.number(
      "--batch", [o](u64 n) { o->campaign.batch = static_cast<unsigned>(n); },
      "Kernels in one compile (default: 32, and more for nvcc, clang, libraries and PTX)", 1, kLargestBatch);
  a.number(
      "--triage-share", [o](u64 n) { o->campaign.triage_share = static_cast<double>(n) / 100; },
      "The most that triage takes of the cores, in percent (default: 50)", 1, 100);
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run_command(*o); });
}

}  // namespace warpsmith::cli
