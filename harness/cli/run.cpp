// warpsmith run
#include <fmt/format.h>

#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/campaign/campaign.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/history_output.hpp"
#include "harness/cli/output.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/history/nights.hpp"
#include "harness/support/duration.hpp"
#include "harness/support/usage.hpp"

namespace warpsmith::cli {
namespace {

struct RunArguments {
  LabOptions lab;
  CampaignOptions campaign;
  std::string folder;
  std::string history;
  GateFiles gate;
  ProgramChoice programs;
  std::vector<std::string> known;
  std::vector<std::string> corpora;
  std::optional<unsigned> mutate;
  bool unguided = false;
  bool fail_on_new = false;
  bool json = false;
};

/// What a run has come to.
struct RunResult {
  CampaignResult campaign;
  std::optional<History> history{};

  [[nodiscard]] u64 new_bugs() const {
    return history ? static_cast<u64>(std::ranges::count_if(history->bugs, &Bug::is_new, &TrackedBug::bug))
                   : campaign.progress.new_bugs;
  }
};

std::string summary_of(const RunResult& run) {
  const Progress& p = run.campaign.progress;
  return fmt::format("{} after {}: {} ({} invalid, {} not fully tried), {:.1f} a second; {}, {}",
                     run.campaign.interrupted || run.campaign.error ? "Stopped" : "Done", format_duration(p.seconds),
                     counted(p.totals.programs, "program"), p.totals.invalid, p.totals.incomplete,
                     p.programs_per_second, counted(p.totals.failures, "failure"), counted(run.new_bugs(), "new bug"));
}

void summarize(const RunArguments& options, const Lab& lab, const RunResult& run) {
  const CampaignResult& result = run.campaign;
  const Progress& p = result.progress;
  const fs::path crashes = options.campaign.folder / "crashes";
  if (options.json) {
    say(summary_of(run));
    const Json json = with(campaign_json(lab.target().name(), lab.toolkit().version, p.totals, p.programs_per_second,
                                         result.bugs, crashes),
                           {{"compiler", lab.compiler().info().name},
                            {"flags", options.lab.flags},
                            {"seconds", p.seconds},
                            {"triage_core_seconds", result.triage_seconds},
                            {"peak_memory_bytes", peak_memory()},
                            {"untested_corpus_programs", result.untested},
                            {"seed", result.first_seed},
                            {"interrupted", result.interrupted}});
    print_json(run.history ? with(json, history_json(*run.history)) : json);
  } else {
    fmt::println("{}", summary_of(run));
    if (run.history) {
      print_changes(*run.history);
    } else {
      for (const Bug& bug : result.bugs) print_bug(bug, crashes / bug.id);
    }
  }
  std::fflush(stdout);
  if (result.untested != 0)
    say(fmt::format("{} of the corpus {} not tested yet. `warpsmith corpus replay` tests all of a corpus.",
                    counted(result.untested, "program"), result.untested == 1 ? "is" : "are"));
  if (p.waiting != 0 && !run.history)
    say(fmt::format("Triage of {} more is not finished. They are stored: the next run in this folder takes them up.",
                    p.waiting));
  if (p.totals.waiting != 0 && run.history)
    say(fmt::format("Triage of {} is not finished. The next run takes that up.", counted(p.totals.waiting, "failure")));
  if (p.waiting > p.totals.waiting && run.history)
    say(fmt::format("The report of {} is not finished. `warpsmith blame FINDING` finishes one.",
                    counted(p.waiting - p.totals.waiting, "bug")));
}

Gate gate_of(const RunArguments& options, const Lab& lab, const RunResult& run) {
  Gate gate{gate_subject(lab), summary_of(run)};
  if (run.history) {
    const NightRecord& night = run.history->nights.back();
    gate.summary = fmt::format("{} in night {}, with build {}. {}", changes_of(*run.history), night.number,
                               night.build.substr(0, 6), gate.summary);
    gate.cases = gate_cases(*run.history);
    return gate;
  }
  for (const Bug& bug : run.campaign.bugs) {
    gate.cases.push_back({bug.id, bug.is_new() ? GateCase::Result::Failed : GateCase::Result::Skipped, label_of(bug),
                          title_of(bug), options.campaign.folder / "crashes" / bug.id});
  }
  return gate;
}

bool was_stopped_short(const CampaignOptions& options, const CampaignResult& result) {
  const bool reached = (options.count && result.progress.totals.programs >= *options.count) ||
                       (options.seconds && result.progress.seconds >= *options.seconds);
  return result.interrupted && !reached && (options.count || options.seconds);
}

std::string suspect_without_mark(const Bug& bug) {
  return bug.id +
         " is suspect-reference, and may be a new bug; look at it, and give your verdict with `warpsmith mark`";
}

/// Why a campaign with no new bug has not shown that there is none. Empty if it has.
std::string why_no_pass(const CampaignOptions& options, const CampaignResult& result) {
  const Totals& totals = result.progress.totals;
  if (was_stopped_short(options, result))
    return fmt::format("it was stopped after {}, before its --count or --time; run the command again",
                       counted(totals.programs, "program"));
  if (totals.waiting != 0 || std::ranges::any_of(result.bugs, &Bug::awaits_triage))
    return "triage is not finished, so there may be a new bug; run the command again";
  if (result.unread != 0) return "some findings could not be read, so they may be new bugs";
  for (const Bug& bug : result.bugs) {
    if (bug.report.suspect_reference && !bug.is_settled()) return suspect_without_mark(bug);
  }
  if (!result.useless_corpora.empty())
    return fmt::format("--corpus {} has no program that can be tested here", result.useless_corpora[0].string());
  return totals.programs == totals.invalid + totals.incomplete ? "no program was tested in full" : "";
}

/// The same for a night in which no bug is new or back.
std::string why_no_pass(const History& history, const Progress& progress) {
  if (progress.replayed < progress.known)
    return fmt::format("only {} of {} were replayed, so one may be back; run the command again", progress.replayed,
                       counted(progress.known, "known bug"));
  if (!history.notes.empty())
    return "some findings could not be read, so they may be back: " + printable(history.notes[0], 1000);
  for (const TrackedBug& one : history.bugs) {
    const Bug& bug = one.bug();
    const bool shows = one.record.nights.back() == Presence::Shows;
    if (shows && bug.report.suspect_reference && !bug.mark.settles() && !one.record.given_as_known)
      return suspect_without_mark(bug);
  }
  return "";
}

int verdict_of(const RunArguments& options, const Lab& lab, const RunResult& run) {
  if (run.campaign.error) std::rethrow_exception(run.campaign.error);
  if (!options.fail_on_new) return kExitDone;
  if (run.history ? std::ranges::any_of(run.history->bugs, &TrackedBug::fails_gate) : run.new_bugs() != 0)
    return kExitBug;
  std::string why = why_no_pass(options.campaign, run.campaign);
  if (why.empty() && run.history) why = why_no_pass(*run.history, run.campaign.progress);
  if (!why.empty()) throw MachineError(why);
  return pass_gate(lab);
}

/// Checks the arguments, and fills in the campaign's options.
void settle_options(RunArguments& options) {
  if (!options.history.empty() && !options.folder.empty())
    throw UsageError("--history chooses each night's folder, so leave --dir out");
  if (!options.folder.empty()) options.campaign.folder = options.folder;

  for (const std::string& folder : options.known) {
    if (!fs::is_directory(folder)) throw UsageError("--known " + folder + " is no folder");
    if (std::error_code absent; !fs::equivalent(folder, options.history, absent))
      options.campaign.known.emplace_back(folder);
  }
  Guidance& guidance = options.campaign.guidance;
  for (const std::string& folder : options.corpora) {
    if (!fs::is_directory(folder)) throw UsageError("--corpus " + folder + " is no folder");
    guidance.starting_corpus.emplace_back(folder);
  }
  if (options.unguided && options.mutate.value_or(0) != 0) throw UsageError("--unguided does not go with --mutate");
  guidance.guided = !options.unguided;
  const bool mixed = options.programs.profile == kMixedProfile;
  // Mutations know nothing of profiles, and would bring in what the user has turned off.
  guidance.mutate_percent = options.mutate.value_or(mixed ? kDefaultMutatePercent : 0);
  guidance.users_percent = options.mutate.value_or(mixed ? kDefaultUsersPercent : 0);
  if (!mixed) options.campaign.profile = fs::path(options.programs.profile).filename();
}

/// A campaign ends by cancelling its sandbox, so this needs one of its own.
void minimize_tonight(Nights& nights, LabOptions options, Arch arch) {
  options.target = kCompileTarget.name;
  options.arch = arch.name();
  options.host_compiler.clear();
  try {
    InterruptibleSandbox sandbox;
    const Lab lab(sandbox, options);
    nights.keep_corpus(&lab);
  } catch (const std::runtime_error& error) {
    say("note: tonight's corpus is kept as it is, since it could not be minimized: " + printable(error.what(), 1000));
    nights.keep_corpus(nullptr);
  }
}

/// `ended` gets the history if tonight's part of it is complete.
int run_with_gate(RunArguments& options, Gate& gate, std::unique_ptr<Nights>& ended) {
  const std::vector<ProfileMix> mixes = options.programs.mixes(options.lab, kAllLanguages);
  settle_options(options);
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options.lab);
  introduce(lab);
  std::unique_ptr<Nights> nights = options.history.empty() ? nullptr : std::make_unique<Nights>(options.history, say);
  if (nights) nights->begin(lab, options.campaign);

  RunResult run{[&] {
    ProgressLine line(options.campaign);
    return run_campaign(
        lab, mixes, options.campaign, [&](const std::string& text) { line.announce(text); },
        [&](const Progress& progress) { line.show(progress); });
  }()};
  const bool complete = !run.campaign.error && !was_stopped_short(options.campaign, run.campaign);
  if (nights) {
    nights->record();
    if (complete) minimize_tonight(*nights, options.lab, lab.arch());
    run.history = read_history(options.history);
  }
  summarize(options, lab, run);
  gate = gate_of(options, lab, run);
  if (complete) ended = std::move(nights);
  return verdict_of(options, lab, run);
}

/// A night ends only once its verdict is out. Killed before that, it is resumed, and its news is still news.
int run_command(RunArguments& options) {
  std::unique_ptr<Nights> ended;
  int status = kExitDone;
  std::exception_ptr error;
  try {
    status = run_gate(options.gate, "run", [&](Gate& gate) { return run_with_gate(options, gate, ended); });
  } catch (...) {
    error = std::current_exception();
  }
  if (ended) ended->end();
  if (error) std::rethrow_exception(error);
  return status;
}

}  // namespace

void add_run(Arguments& top) {
  const auto o = std::make_shared<RunArguments>();
  Arguments a = top.command("run", "Run a campaign: test random kernels, then reduce, group and report what fails",
                            "  warpsmith run --time 8h --dir night\n  warpsmith run --time 8h --history history "
                            "--fail-on-new --junit night.xml\n  warpsmith run --count 10000 --profile atomics "
                            "--known crashes --fail-on-new");
  a.text("--dir", o->folder, "The campaign's folder. A campaign that is there is continued (default: campaign)", "DIR");
  a.text("--history", o->history, "Run tonight's campaign under this folder, and say which bugs are new, fixed or back",
         "DIR");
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
  a.texts("--corpus", o->corpora, "Test the programs and your own PTX under this folder first, and then mutate them",
          "DIR");
  a.number(
      "--mutate", [o](u64 n) { o->mutate = static_cast<unsigned>(n); },
      fmt::format("The percentage of programs that are made from the corpus (default: {}; of your own PTX: {}; with "
                  "--profile: 0)",
                  kDefaultMutatePercent, kDefaultUsersPercent),
      0, 100);
  a.number(
      "--max-corpus", [o](u64 n) { o->campaign.guidance.max_corpus = n; },
      fmt::format("The most programs that the campaign keeps of its own (default: as in its last run, or {})",
                  kDefaultMaxCorpus),
      0, kMaxCount);
  a.flag("--unguided", o->unguided, "Test only fresh programs, from each profile in turn");
  a.flag("--fail-on-new", o->fail_on_new,
         "Exit with 1 if a bug is new or back, or else 3 if anything is untested or unsettled");
  a.number(
      "--batch", [o](u64 n) { o->campaign.batch = static_cast<unsigned>(n); },
      "Kernels in one compile (default: 32, and more for nvcc, clang, libraries and PTX)", 1, kLargestBatch);
  a.number(
      "--triage-share", [o](u64 n) { o->campaign.triage_share = static_cast<double>(n) / 100; },
      "The most that triage takes of the cores, in percent (default: 50)", 1, 100);
  o->gate.declare(a);
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run_command(*o); });
}

}  // namespace warpsmith::cli
