#include "harness/bench/speed.hpp"

#include <unistd.h>

#include <thread>

#include "harness/campaign/batch.hpp"
#include "harness/lab/offer.hpp"
#include "harness/support/usage.hpp"

namespace warpsmith {

Speed measure_speed(const Lab& lab, const ProfileMix& profiles, const SpeedOptions& options) {
  const TemporaryFolder folder;
  Store store(folder.path());
  const Guidance guidance{.guided = false};
  std::deque<Track> tracks;
  Track& track = tracks.emplace_back(lab, profiles, false);
  Supply supply(tracks, store, guidance, [](const std::string&) {});
  Trial trial = kCampaignTrial;
  trial.build.share_front_end = !options.plain;

  Speed speed;
  const double cpu_before = cpu_seconds_with_children();
  const double compiler_before = lab.compiler_cpu_seconds();
  const Stopwatch clock;
  auto watch = [&] {
    for (; clock.seconds() < options.seconds && !lab.sandbox().cancelled();
         std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
      speed.peak_bytes = std::max(speed.peak_bytes, resident_bytes(::getpid()));
    }
    speed.busy_share = (cpu_seconds_with_children() - cpu_before) / (clock.seconds() * lab.cores().count());
  };
  std::atomic<u64> tested = 0;
  std::atomic<u64> tested_statements = 0;
  Meter hung = 0;
  Meter waiting = 0;
  auto test = [&] {
    while (clock.seconds() < options.seconds) {
      Batch batch{store.claim(0, options.batch)};
      test_batch(track, supply, {}, batch.seeds.first / options.batch, usual_levels(lab), trial, batch);
      store.finish(batch);
      waiting += batch.amounts[{kCoreSeconds, kWaitingForGpu}];
      if (std::ranges::any_of(batch.failures,
                              [](const RawFailure& raw) { return raw.failure.kind == Kind::CompilerHang; })) {
        hung += batch.amounts[{kCoreSeconds, kCompiling}];
        continue;
      }
      tested += batch.seeds.count - batch.invalid - batch.incomplete;
      tested_statements += batch.statements;
    }
  };
  const unsigned threads = tester_threads(lab) + 1;
  parallel_for(threads, threads, [&](size_t i) { i == 0 ? watch() : test(); });

  // The last batches end one by one, with cores idle. They count for the time that they would take at full load.
  const double cpu = cpu_seconds_with_children() - cpu_before;
  const double seconds =
      speed.busy_share > 0 ? std::max(cpu - hung, 1e-3) / (speed.busy_share * lab.cores().count()) : clock.seconds();
  speed.kernels = static_cast<double>(tested) / seconds;
  speed.statements = static_cast<double>(tested_statements) / seconds;
  speed.waiting_threads = waiting / clock.seconds();
  speed.compiler_share = (lab.compiler_cpu_seconds() - compiler_before) / cpu;
  return speed;
}

double measure_bare(const Lab& lab, const ProfileMix& profiles, const SpeedOptions& options) {
  const unsigned cores = lab.cores().count();
  std::vector<std::vector<Case>> units(cores);
  parallel_for(cores, cores,
               [&](size_t i) { units[i] = profiles.cases(i * options.batch, options.batch, lab.platform()); });
  std::atomic<u64> kernels = 0;
  Meter core_seconds = 0;
  const Stopwatch clock;
  parallel_for(cores, cores, [&](size_t i) {
    const Unit unit = make_unit(pointers_to(units[i]));
    while (clock.seconds() < options.seconds && !units[i].empty()) {
      const Stopwatch own;
      auto builds = [&](const Level& level) { return lab.build(unit, level, kCampaignTrial).ok(); };
      if (!std::ranges::all_of(usual_levels(lab), builds)) continue;
      kernels += units[i].size();
      core_seconds += own.seconds();
    }
  });
  return static_cast<double>(kernels) * cores / std::max(core_seconds.load(), 1e-3);
}

double measure_liveness(const Lab& lab, const ProfileMix& profiles, u64 tries) {
  std::array<std::atomic<u64>, 2> by_answer{};
  parallel_for(tries, lab.cores().count(), [&](size_t seed) {
    Random random(seed);
    for (const Case& one : profiles.cases(seed, 1, lab.platform())) {
      if (const auto shows = one.program()->change_shows(random)) ++by_answer[*shows ? 1 : 0];
    }
  });
  return static_cast<double>(by_answer[1]) / static_cast<double>(std::max<u64>(by_answer[0] + by_answer[1], 1));
}

}  // namespace warpsmith
