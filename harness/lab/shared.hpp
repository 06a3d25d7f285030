// What the copies of a Lab have in common.
#pragma once

#include <map>
#include <mutex>

#include "harness/lab/lab.hpp"
#include "harness/targets/emulator.hpp"

namespace warpsmith {

struct Lab::Shared {
  Shared(Sandbox& own_sandbox, const LabOptions& options)
      : sandbox(own_sandbox),
        cores(options.jobs != 0 ? options.jobs : available_cores()),
        emulator(std::make_shared<EmulatorTarget>(sandbox)),
        watchdog_seconds(options.watchdog_seconds),
        compile_seconds(options.compile_seconds),
        progress(options.progress) {}

  /// Passes the line on, unless the last one is only a moment ago.
  void tell(const std::string& line) {
    constexpr double kSecondsBetweenLines = 2;
    const std::scoped_lock lock(mutex);
    if (!progress || (since_line && since_line->seconds() < kSecondsBetweenLines)) return;
    since_line.emplace();
    progress(line);
  }

  Sandbox& sandbox;
  Cores cores;
  std::shared_ptr<EmulatorTarget> emulator;
  double watchdog_seconds;
  double compile_seconds;
  Announce progress;
  std::optional<Stopwatch> since_line;
  Meter compiler_cpu_seconds = 0;

  /// One try of an empty kernel.
  struct Probe {
    std::mutex mutex;
    bool done = false;
    std::optional<std::string> refusal;
  };
  std::mutex mutex;
  std::map<std::string, Probe> probes;

  /// A build of a whole program that other levels start from.
  struct Kept {
    std::mutex mutex;
    std::optional<Build> build;
  };
  std::map<std::string, Kept> programs;
};

}  // namespace warpsmith
