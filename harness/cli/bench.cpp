// warpsmith bench
#include <fmt/format.h>

#include "harness/bench/night.hpp"
#include "harness/bench/speed.hpp"
#include "harness/bench/year.hpp"
#include "harness/campaign/campaign.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/history_output.hpp"
#include "harness/cli/output.hpp"
#include "harness/history/history_page.hpp"
#include "harness/history/nights.hpp"
#include "harness/lab/offer.hpp"

namespace warpsmith::cli {
namespace {

struct BenchArguments {
  LabOptions lab{.levels = "O0,O3"};
  ProgramChoice programs;
  double seconds = 15;
  unsigned batch = 0;  ///< Zero: the compiler's.
  u64 liveness_tries = 1000;
  unsigned store_percent = 0;
  bool json = false;
};

/// Until the first programs of a new night are tested, though none of the history's bugs is replayed yet.
double seconds_to_start(const fs::path& history, BenchArguments options) {
  const Stopwatch clock;
  const std::vector<ProfileMix> mixes = options.programs.mixes(options.lab);
  InterruptibleSandbox sandbox;
  const Lab lab(sandbox, options.lab);
  auto quiet = [](const std::string&) {};
  Nights nights(history, quiet);
  CampaignOptions campaign{.batch = 1};
  nights.begin(lab, campaign);
  double seconds = 0;
  const CampaignResult result = run_campaign(lab, mixes, campaign, quiet, [&](const Progress& progress) {
    if (progress.totals.programs == 0) return;
    seconds = clock.seconds();
    sandbox.cancel();
  });
  if (result.error) std::rethrow_exception(result.error);
  if (seconds == 0) throw Cancelled();
  return seconds;
}

std::vector<std::pair<const char*, double>> measure_year(const BenchArguments& options) {
  YearSize size;
  for (u64* count : {&size.nights, &size.bugs}) *count = *count * options.store_percent / 100;
  say(fmt::format("Making a history of {} and {}", counted(size.nights, "night"), counted(size.bugs, "bug")));
  const TemporaryFolder folder;
  make_year(folder.path(), size);
  const Stopwatch status;
  std::ignore = history_json(read_history(folder.path())).dump(2);
  const double status_seconds = status.seconds();
  const Stopwatch report;
  write_file(folder.path() / "report.html", history_page(read_history(folder.path()), last_coverage(folder.path())));
  std::vector<std::pair<const char*, double>> figures{{"history_status", status_seconds},
                                                      {"history_report", report.seconds()}};
  try {
    figures.emplace_back("history_start", seconds_to_start(folder.path(), options));
  } catch (const MachineError& error) {
    say(fmt::format("note: a night's start is not timed: {}", error.what()));
  }
  return figures;
}

int bench_store(const BenchArguments& options) {
  NightSize size;
  for (u64* count : {&size.programs, &size.corpus, &size.features, &size.failures, &size.bugs})
    *count = *count * options.store_percent / 100;
  say(fmt::format("Making a store of {} programs, {} corpus entries, {} features, {} failures and {} bugs",
                  size.programs, size.corpus, size.features, size.failures, size.bugs));
  const MorningSeconds seconds = measure_morning(size);
  Json json;
  std::vector<TextRow> rows;
  std::vector<std::pair<const char*, double>> figures{{"status", seconds.status},
                                                      {"report", seconds.report},
                                                      {"merge", seconds.merge},
                                                      {"merge_again", seconds.merge_again}};
  std::ranges::copy(measure_year(options), std::back_inserter(figures));
  for (const auto& [name, value] : figures) {
    json[std::string(name) + "_seconds"] = value;
    rows.push_back({name, fmt::format("{:.2f}", value)});
  }
  options.json ? print_json(json) : print_rows("Seconds", rows);
  return kExitDone;
}

/// Kernels a second on 1, 4, 16 and so on of the cores, below all of them.
std::map<unsigned, double> scaling(Sandbox& sandbox, const BenchArguments& options, const ProfileMix& profiles,
                                   unsigned cores) {
  std::map<unsigned, double> kernels;
  for (LabOptions fewer = options.lab; (fewer.jobs = 1U << (2 * kernels.size())) < cores;) {
    const Lab lab = lab_for(Lab(sandbox, fewer), profiles.language().source);
    kernels[fewer.jobs] = measure_speed(lab, profiles, {options.seconds, options.batch}).kernels;
  }
  return kernels;
}

/// Prints the figures, unless they are wanted as JSON.
Json bench_language(Sandbox& sandbox, BenchArguments options, const ProfileMix& profiles) {
  std::optional<Lab> lab = lab_for(Lab(sandbox, options.lab), profiles.language().source);
  introduce(*lab);
  const std::string target = lab->target().name();
  const std::string compiler = lab->compiler().info().name;
  const unsigned cores = lab->cores().count();
  if (options.batch == 0) options.batch = lab->compiler().info().unit_size;
  const Speed many = measure_speed(*lab, profiles, {options.seconds, options.batch});
  const Speed one = measure_speed(*lab, profiles, {.seconds = options.seconds, .plain = true});
  const double bare = measure_bare(*lab, profiles, {options.seconds, options.batch});
  const double alive = measure_liveness(*lab, profiles, options.liveness_tries);
  // A GPU in exclusive mode has room for one lab.
  lab.reset();
  std::map<unsigned, double> by_cores = scaling(sandbox, options, profiles, cores);
  by_cores[cores] = many.kernels;

  std::vector<TextRow> rows{{fmt::format("{} kernels a compile", options.batch),
                             fmt::format("{:.1f} kernels/s, {:.0f} statements/s", many.kernels, many.statements)},
                            {"the compiler run bare", fmt::format("{:.1f} kernels/s", bare)},
                            {"one kernel a compile", fmt::format("{:.1f} kernels/s", one.kernels)},
                            {"speedup", fmt::format("{:.2f}", many.kernels / one.kernels)},
                            {"CPU time in the compiler", fmt::format("{:.1f}%", 100 * many.compiler_share)},
                            {"cores busy", fmt::format("{:.1f}%", 100 * many.busy_share)},
                            {"threads that wait for the GPU", fmt::format("{:.1f}", many.waiting_threads)},
                            {"peak memory, with children", fmt::format("{} MiB", many.peak_bytes >> 20)},
                            {"changed operations that show", fmt::format("{:.1f}%", 100 * alive)}};
  Json scaling_json = Json::array();
  for (const auto& [jobs, kernels] : by_cores) {
    rows.push_back({fmt::format("on {} of {} cores", jobs, cores),
                    fmt::format("{:.1f} kernels/s, {:.1f} times one core", kernels, kernels / by_cores[1])});
    scaling_json.push_back({{"jobs", jobs}, {"kernels_per_second", kernels}});
  }
  if (!options.json) print_rows(fmt::format("{} at {}", profiles.language().name, options.lab.levels), rows);
  return {{"language", profiles.language().name},
          {"target", target},
          {"compiler", compiler},
          {"bare_kernels_per_second", bare},
          {"jobs", cores},
          {"batch", options.batch},
          {"kernels_per_second", many.kernels},
          {"statements_per_second", many.statements},
          {"baseline_kernels_per_second", one.kernels},
          {"speedup", many.kernels / one.kernels},
          {"compiler_share", many.compiler_share},
          {"busy_share", many.busy_share},
          {"peak_memory_bytes", many.peak_bytes},
          {"scaling", std::move(scaling_json)},
          {"threads_waiting_for_gpu", many.waiting_threads},
          {"liveness", alive}};
}

int bench_command(BenchArguments options) {
  if (options.store_percent != 0) return bench_store(options);
  InterruptibleSandbox sandbox;
  Json all = Json::array();
  for (const ProfileMix& mix : options.programs.mixes(options.lab))
    all.push_back(bench_language(sandbox, options, mix));
  if (options.json) print_json(with(all[0], {{"languages", all}}));
  return kExitDone;
}

}  // namespace

void add_bench(Arguments& top) {
  const auto o = std::make_shared<BenchArguments>();
  Arguments a = top.command("bench", "Measure kernels checked a second, the use of the cores, scaling and memory",
                            "  warpsmith bench --time 30s\n  warpsmith bench --store 100");
  a.duration("--time", [o](double seconds) { o->seconds = seconds; }, "For each measurement (default: 15s)");
  a.number("--batch", o->batch, "Kernels in one compile (default: 32, and more for nvcc, clang and PTX)", 1,
           kLargestBatch);
  a.number("--liveness", o->liveness_tries,
           "Programs in which one operation is changed, to see whether it shows (default: 1000)", 1, 1000000);
  a.number("--store", o->store_percent,
           "Instead, time status, report and merge on this percentage of a night's store and of a year's history", 1,
           1000);
  a.programs(o->programs);
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return bench_command(*o); });
}

}  // namespace warpsmith::cli
