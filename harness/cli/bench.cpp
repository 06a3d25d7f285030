// warpsmith bench
#include <fmt/format.h>

#include "generator/program/walk.hpp"
#include "generator/rewrite/liveness.hpp"
#include "harness/campaign/campaign.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  LabOptions lab{.levels = "O0,O3"};
  std::string profile = kMixedProfile;
  double seconds = 15;
  unsigned batch = kDefaultBatch;
  u64 liveness_tries = 1000;
  bool json = false;
};

struct Speed {
  double kernels = 0;  ///< A second.
  double statements = 0;
  double compiler_share = 0;
};

double own_cpu_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_nsec) / 1e9);
}

/// Generates, compiles, runs and judges as a campaign does, with no triage. Each thread's rate is taken over the
/// time that it ran, so the last batches do not count as idle cores.
Speed measure(Lab& lab, const ProfileMix& profiles, unsigned batch, double seconds) {
  const double cpu_before = own_cpu_seconds();
  const double compiler_before = lab.compiler_cpu_seconds();
  std::atomic<u64> next_seed = 0;
  Meter kernels = 0;
  Meter statements = 0;
  const Stopwatch clock;
  parallel_for(lab.cores().count(), lab.cores().count(), [&](size_t) {
    double own_kernels = 0;
    double own_statements = 0;
    while (clock.seconds() < seconds) {
      const u64 first = next_seed.fetch_add(batch);
      const std::vector<Case> cases = profiles.cases(first, batch, platform_of(lab));
      const Outcomes outcomes = lab.run(pointers_to(cases), lab.levels(first / batch), kCampaignTrial);
      for (size_t i = 0; i < cases.size(); ++i) {
        if (judge(cases[i].expected, outcomes[i]).incomplete) continue;
        own_kernels += 1;
        own_statements += static_cast<double>(count_statements(*cases[i].program));
      }
    }
    kernels += own_kernels / clock.seconds();
    statements += own_statements / clock.seconds();
  });
  const double compiler = lab.compiler_cpu_seconds() - compiler_before;
  return {kernels, statements, compiler / (compiler + own_cpu_seconds() - cpu_before)};
}

double liveness(Lab& lab, const ProfileMix& profiles, u64 tries) {
  std::array<std::atomic<u64>, 2> by_answer{};
  parallel_for(tries, lab.cores().count(), [&](size_t seed) {
    Random random(seed);
    for (const Case& one : profiles.cases(seed, 1, platform_of(lab))) {
      if (const auto shows = change_shows(*one.program, random)) ++by_answer[*shows ? 1 : 0];
    }
  });
  return static_cast<double>(by_answer[1]) / static_cast<double>(std::max<u64>(by_answer[0] + by_answer[1], 1));
}

int run(const Options& options) {
  const ProfileMix profiles(options.profile);
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options.lab);
  introduce(lab);
  const Speed many = measure(lab, profiles, options.batch, options.seconds);
  const Speed one = measure(lab, profiles, 1, options.seconds);
  const double alive = liveness(lab, profiles, options.liveness_tries);
  if (options.json) {
    JsonObject{{"target", lab.target_name()},
               {"jobs", u64{lab.cores().count()}},
               {"batch", u64{options.batch}},
               {"kernels_per_second", many.kernels},
               {"statements_per_second", many.statements},
               {"baseline_kernels_per_second", one.kernels},
               {"speedup", many.kernels / one.kernels},
               {"compiler_share", many.compiler_share},
               {"liveness", alive}}
        .print();
    return kExitDone;
  }
  print_rows("Levels " + options.lab.levels,
             std::vector<Row>{{fmt::format("{} kernels a compile", options.batch),
                               fmt::format("{:.1f} kernels/s, {:.0f} statements/s", many.kernels, many.statements)},
                              {"one kernel a compile", fmt::format("{:.1f} kernels/s", one.kernels)},
                              {"speedup", fmt::format("{:.2f}", many.kernels / one.kernels)},
                              {"CPU time in compile processes",
                               fmt::format("{:.1f}% (the executor is not counted)", 100 * many.compiler_share)},
                              {"changed operations that show", fmt::format("{:.1f}%", 100 * alive)}});
  return kExitDone;
}

}  // namespace

void add_bench(Arguments& top) {
  const auto o = std::make_shared<Options>();
  Arguments a = top.command("bench", "Measure kernels checked a second, with many and with one kernel a compile",
                            "  warpsmith bench --time 30s");
  a.duration(
      "--time", [o](double seconds) { o->seconds = seconds; }, "For each of the two measurements (default: 15s)");
  a.number("--batch", o->batch, "Kernels in one compile (default: 24)", 1, 64);
  a.number("--liveness", o->liveness_tries,
           "Programs in which one operation is changed, to see whether it shows (default: 1000)", 1, 1000000);
  a.profile(o->profile);
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
