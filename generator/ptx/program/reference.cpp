#include "generator/ptx/program/reference.hpp"

#include <algorithm>
#include <cmath>

#include "generator/core/language.hpp"

namespace warpsmith::ptx {
namespace {

/// For all threads of a launch together, or for each warp of a block of warpgroups. On a GPU that is far below the
/// watchdog.
constexpr u64 kSteps = 4'000'000;

Output run(Image& image, const warpsmith::Launch& given, SanitizerOptions::Nudge nudge,
           const AccessWatcher& watcher = {}) {
  const u64 steps =
      kSteps * (given.shape.block_threads() < kWarpgroup ? 1 : std::min(given.shape.threads() / kWarpSize, 24U));
  Launch launch = launch_for(kKernel, given, steps, {.enabled = true, .nudge = nudge, .strict = true});
  launch.watcher = watcher;
  return emulate(image, launch);
}

double double_at(const std::string& bytes, size_t offset) {
  double value = 0;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

ExpectedOutput expected_of(Image& image, const warpsmith::Launch& launch) {
  using enum SanitizerOptions::Nudge;
  Output output = run(image, launch, None);
  if (output.trace.everywhere != 0) throw UndefinedProgram("its output depends on the order of its threads");
  ExpectedOutput expected{std::move(output.buffers)};
  std::optional<Output> at_bound;
  for (u32 argument = 0; argument < expected.buffers.size(); ++argument) {
    const Taints& taints = output.trace.buffers[argument];
    for (u32 at = 0; at < taints.size(); ++at) {
      if (without(taints[at], kTaintsFormat) == 0) continue;
      const auto rest = std::span(taints).subspan(at);
      if (at % 8 == 0 && rest.size() >= 8 && std::ranges::count(rest.first(8), kTaintInexact | kTaintDouble) == 8) {
        if (!at_bound) at_bound = run(image, launch, Up);
        const double error = double_at(at_bound->buffers[argument], at) - double_at(expected.buffers[argument], at);
        expected.tolerances.push_back({argument, std::exchange(at, at + 7), std::fabs(error)});
      } else if (OpenBytes* last = expected.open.empty() ? nullptr : &expected.open.back();
                 last != nullptr && last->argument == argument && last->offset + last->size == at) {
        ++last->size;
      } else {
        expected.open.push_back({argument, at, 1});
      }
    }
  }
  return expected;
}

}  // namespace

std::vector<ExpectedOutput> expected_of(const Program& program) {
  if (program.launches.empty()) return {};
  try {
    Image image(program.module);
    // ptxas also compiles what no thread reaches.
    image.decode_all();
    std::vector<ExpectedOutput> all;
    all.reserve(program.launches.size());
    for (const warpsmith::Launch& launch : program.launches) all.push_back(expected_of(image, launch));
    return all;
  } catch (const std::runtime_error& error) {
    throw UndefinedProgram(error.what());
  }
}

std::optional<std::vector<ExpectedOutput>> try_expected(const Program& program) {
  try {
    return expected_of(program);
  } catch (const UndefinedProgram&) {
    return std::nullopt;
  }
}

void watch(const Program& program, u32 launch, const AccessWatcher& watcher) {
  Image image(program.module);
  run(image, program.launches.at(launch), SanitizerOptions::Nudge::None, watcher);
}

}  // namespace warpsmith::ptx
