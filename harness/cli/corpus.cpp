// warpsmith corpus minimize | replay
#include "harness/bugs/title.hpp"
#include "harness/campaign/campaign_corpus.hpp"
#include "harness/campaign/corpus_replay.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/gate.hpp"
#include "harness/cli/output.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/corpus/minimize.hpp"
#include "harness/lab/offer.hpp"
#include "harness/support/duration.hpp"

namespace warpsmith::cli {
namespace {

/// A replay is meant to be quick. A program enters a corpus only if it has compiled in less.
constexpr double kReplayCompileSeconds = 15;

struct CorpusArguments {
  LabOptions lab;
  std::string from;
  std::string to;
  std::optional<u64> max_programs;
  bool without_failed = false;
  bool shrink = false;
  double shrink_seconds = 1.5;
  GateFiles gate;
  bool json = false;
};

void print_minimized(const CorpusArguments& options, const Minimized& result) {
  for (const std::string& line : result.skipped) say("skipped: " + line);
  Json growth = Json::array();
  std::vector<TextRow> rows;
  for (const CorpusSize& size : result.growth) {
    growth.push_back({{"programs", size.programs}, {"features", size.features}});
    rows.push_back({std::to_string(size.programs),
                    fmt::format("{} ({}%)", size.features, 100 * size.features / result.before.features)});
  }
  if (options.json) {
    return print_json({{"programs_before", result.before.programs},
                       {"programs_after", result.after.programs},
                       {"features_before", result.before.features},
                       {"features_after", result.after.features},
                       {"bytes_before", result.before.bytes},
                       {"bytes_after", result.after.bytes},
                       {"failed_programs", result.failed},
                       {"growth", growth},
                       {"skipped", result.skipped}});
  }
  for (const auto& [folder, size] : {std::pair{options.from, result.before}, {options.to, result.after}})
    fmt::println("{}: {} programs, {} output features, {} KB", folder, size.programs, size.features, size.bytes / 1000);
  if (result.failed != 0) fmt::println("{} of them have once failed", result.failed);
  print_rows("Features of the most valuable programs", rows);
}

int minimize(CorpusArguments& options) {
  check_minimize_folders(options.from, options.to);
  const bool of_campaign = fs::exists(fs::path(options.from) / "campaign.db");
  if (of_campaign) options.lab = options_of_campaign(options.from, options.lab);
  InterruptibleSandbox sandbox;
  // Nothing runs. With no --arch, a GPU still says what to build for.
  if (options.lab.target == kAutoTarget && !options.lab.arch.empty()) options.lab.target = kCompileTarget.name;
  const Lab lab(sandbox, options.lab);
  const bool once = options.max_programs && options.lab.levels.empty();
  const MinimizeOptions wanted{.levels = once ? Levels{lab.compiler().main_level()} : all_levels(lab),
                               .max_programs = options.max_programs,
                               .shrink_seconds = options.shrink ? std::optional(options.shrink_seconds) : std::nullopt,
                               .keep_failed = !options.without_failed,
                               .failed = of_campaign ? failed_programs(options.from, say) : std::vector<std::string>{}};
  say(fmt::format("{} for {}, {} level{}, {} jobs", lab.toolkit().label(), lab.arch().name(), wanted.levels.size(),
                  wanted.levels.size() == 1 ? "" : "s", lab.cores().count()));
  print_minimized(options, minimize_corpus(lab, options.from, options.to, wanted, say));
  return kExitDone;
}

std::vector<GateCase> program_cases(std::span<const fs::path> files, const ReplayedCorpus& result) {
  std::vector<GateCase> cases;
  for (const fs::path& file : files) {
    const auto failed = std::ranges::find(result.failed, file, &FailedProgram::file);
    const auto untested = result.untested.find(file);
    if (failed != result.failed.end()) {
      cases.push_back({file, GateCase::Result::Failed, std::string(name_of(failed->bug.report.failure.kind)),
                       title_of(failed->bug)});
    } else if (untested != result.untested.end()) {
      cases.push_back({file, GateCase::Result::Skipped, "not-tried", "", untested->second});
    } else {
      cases.push_back({file, GateCase::Result::Passed, "passes"});
    }
  }
  std::ranges::stable_partition(cases, [](const GateCase& one) { return one.result != GateCase::Result::Passed; });
  return cases;
}

int replay_programs(const CorpusArguments& options, Gate& gate) {
  if (corpus_files(options.from).empty()) throw UsageError("there is no program under " + options.from);
  InterruptibleSandbox sandbox;
  const Lab lab(sandbox, options.lab);
  introduce(lab);
  const Stopwatch clock;
  const GivenCorpus given(lab, options.from, say);
  const ReplayedCorpus result = replay_corpus(lab, given, say);
  std::vector<fs::path> files;
  for (const fs::path& file : given.files()) files.emplace_back(given.as_given(file));
  for (const auto& [name, why] : given.left_out()) files.push_back(name);
  const double seconds = clock.seconds();
  std::vector<std::string> untested;
  for (const auto& [file, why] : result.untested) say("not tested: " + untested.emplace_back(why));

  const Totals totals{.programs = files.size(),
                      .invalid = result.invalid,
                      .incomplete = result.untested.size() - result.invalid,
                      .failures = result.failed.size() + result.dismissed,
                      .dismissed = result.dismissed,
                      .corpus = files.size()};
  const double per_second = static_cast<double>(files.size()) / seconds;
  const std::string summary =
      fmt::format("Done after {}: {} ({} not tested), {:.1f} a second; {} failed", format_duration(seconds),
                  counted(files.size(), "program"), result.untested.size(), per_second, result.failed.size());
  gate = {gate_subject(lab), summary, program_cases(files, result)};
  if (options.json) {
    say(summary);
    Json findings = Json::array();
    for (const auto& [file, bug] : result.failed) findings.push_back(bug_json(bug, file));
    print_json(with(campaign_json(lab.target().name(), lab.toolkit().version, totals, per_second, {}, ""),
                    {{"findings", findings},
                     {"new_bugs", result.failed.size()},
                     {"compiler", lab.compiler().info().name},
                     {"flags", options.lab.flags},
                     {"seconds", seconds},
                     {"untested", untested}}));
  } else {
    fmt::println("{}", summary);
    for (const auto& [file, bug] : result.failed) print_bug(bug, file);
  }
  if (!result.failed.empty()) {
    say("To reduce and group them, give this folder to `warpsmith run --corpus`.");
    return kExitBug;
  }
  if (!result.untested.empty()) throw MachineError("some programs could not be tested, so they may fail");
  return pass_gate(lab);
}

}  // namespace

void add_corpus(Arguments& top) {
  const auto o = std::make_shared<CorpusArguments>();
  Arguments corpus = top.command(
      "corpus", "Work on a folder of programs",
      "  warpsmith corpus minimize night suite --max-programs 1000\n  warpsmith corpus replay suite --toolkit 13.4");
  Arguments a =
      corpus.command("minimize", "Keep every output feature with few and small programs, or the most valuable N",
                     "  warpsmith corpus minimize night suite --max-programs 1000\n"
                     "  warpsmith corpus minimize found small --levels O0,O3 --shrink");
  a.text("FROM", o->from, "A folder of programs or of your own PTX, or a campaign. It is only read");
  a.text("TO", o->to, "A new or empty folder");
  a.number(
      "--max-programs", [o](u64 n) { o->max_programs = n; },
      "Keep the most valuable N, by the main level unless --levels is given", 1, kMaxCount);
  a.flag("--without-failed", o->without_failed, "Leave out the programs that have once failed");
  a.flag("--shrink", o->shrink,
         "Also reduce each program to what its features need. The same command goes on after a stop");
  a.duration(
      "--shrink-time",
      [o](double seconds) {
        o->shrink = true;
        o->shrink_seconds = seconds;
      },
      "Shrink, for about this much CPU time a program (default: 1.5s)");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return minimize(*o); });

  Arguments replay =
      corpus.command("replay", "Test every program once. Exit with 1 if any fails, or else 3 if any was not tested",
                     "  warpsmith corpus replay suite --toolkit 13.4");
  const auto r = std::make_shared<CorpusArguments>();
  r->lab.compile_seconds = kReplayCompileSeconds;
  replay.text("DIR", r->from, "A folder of programs or of your own PTX, or a campaign");
  r->gate.declare(replay);
  replay.lab(r->lab);
  replay.json(r->json);
  replay.on_run(
      [r] { return run_gate(r->gate, "corpus replay", [&](Gate& gate) { return replay_programs(*r, gate); }); });
}

}  // namespace warpsmith::cli
