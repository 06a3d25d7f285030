#include "harness/check/made_up.hpp"

#include "generator/ptx/form/text.hpp"
#include "generator/ptx/launches/launches.hpp"
#include "harness/check/data_file.hpp"
#include "harness/check/launch_notes.hpp"
#include "harness/check/made_up_verdict.hpp"
#include "harness/compilers/refusal.hpp"

namespace warpsmith {
namespace {

std::string spelled_value(const Argument& argument) {
  u64 bits = 0;
  argument.bytes.copy(reinterpret_cast<char*>(&bits), sizeof bits);
  const size_t unused = 64 - (8 * std::clamp<size_t>(argument.bytes.size(), 1, sizeof bits));
  if (argument.element == "f32") return fmt::to_string(std::bit_cast<float>(static_cast<u32>(bits)));
  if (argument.element == "f64") return fmt::to_string(std::bit_cast<double>(bits));
  if (argument.element.starts_with('i')) return fmt::to_string(static_cast<i64>(bits << unused) >> unused);
  return argument.element.starts_with('u') ? fmt::to_string(bits) : fmt::format("{:#x}", bits);
}

std::string spelled_argument(const Argument& argument) {
  const unsigned width = bytes_of_number(argument.element);
  if (argument.by_value)
    return width == argument.bytes.size() ? argument.element + ":" + spelled_value(argument)
                                          : fmt::format("bytes:{}", argument.bytes.size());
  return fmt::format("{}{}[{}]", argument.held_in ? argument.name + "=" : "", width != 0 ? argument.element : "u8",
                     argument.bytes.size() / std::max(width, 1U));
}

UsedLaunch record_of(const Launch& launch, const std::string& data, u32 instructions_run, const CheckResult& result) {
  UsedLaunch used{launch.grid(), launch.shape.block, launch.shared_bytes, {},
                  data,          instructions_run,   result.ruling,       result.reason};
  std::ranges::transform(launch.arguments, std::back_inserter(used.arguments), spelled_argument);
  return used;
}

}  // namespace

struct LaunchMaker::Parts {
  Lab lab;
  Case source;
  ptx::LaunchHints hints{};
  std::optional<u32> warps{};
  ptx::Module optimized{};
  Compiled unoptimized{};
  std::string obstacle{};  ///< Not empty: no kernel of the file can get a launch.
};

struct LaunchMaker::Kernel::Launches {
  struct One {
    Case subject;
    Screening screening;
    ptx::InstructionCoverage coverage;
    std::string data;
  };

  Case unlaunched;
  std::vector<One> all{};
  std::string obstacle{};
};

LaunchMaker::LaunchMaker(const Lab& lab, Case source, const fs::path& file, const LaunchOptions& given) {
  source.launches.clear();
  source.expected.clear();
  const auto parts = std::make_shared<Parts>(lab, std::move(source));
  parts_ = parts;
  if (!lab.can().runs_kernels) return;
  const Launch shape = shape_of(given);
  const LaunchNotes notes = parts->source.is_ptx() ? read_launch_notes(file) : LaunchNotes{};
  if (!given.grid.empty()) parts->hints.grid = shape.grid();
  if (!given.block.empty()) parts->hints.block = shape.shape.block;
  parts->hints.shared_bytes = given.shared_bytes != 0 ? given.shared_bytes : notes.shared_bytes;
  parts->warps = notes.warps;
  // Optimized code shows most plainly what its parameters are.
  const Build optimized = build_for_emulator(lab, parts->source, lab.compiler().witness(), nullptr);
  const Build plain = build_for_emulator(lab, parts->source, lab.compiler().unoptimized(), nullptr);
  parts->unoptimized = plain.code;
  if (!plain.ok()) parts->obstacle = "it does not build for the emulator: " + refusal_words(plain.outcome.log);
  try {
    parts->optimized = ptx::parse((optimized.ok() ? optimized : plain).code.ptx);
  } catch (const ptx::Unsupported& error) {
    parts->obstacle = std::string("the emulator lacks ") + error.what();
  }
}

LaunchMaker::Kernel LaunchMaker::make(const OpenKernel& kernel) const {
  const Lab& lab = parts_->lab;
  const auto launches = std::make_shared<Kernel::Launches>(parts_->source);
  Kernel result;
  result.launches_ = launches;
  launches->unlaunched.kernel = kernel.symbol;
  launches->obstacle = parts_->obstacle;
  if (!lab.can().runs_kernels || !parts_->obstacle.empty()) return result;

  ptx::LaunchHints hints = parts_->hints;
  if (!hints.block && !kernel.fixed_block && parts_->warps) hints.block = {*parts_->warps * kWarpSize, 1, 1};
  for (const Parameter& parameter : kernel.parameters)
    hints.parameters.push_back({parameter.is == Parameter::Is::Pointer, parameter.element});
  ptx::MadeLaunches made = [&] {
    const MeteredCore core(lab.cores(), Queue::Triage, nullptr);
    return ptx::make_launches(parts_->optimized, kernel.symbol, hints);
  }();
  launches->obstacle = made.obstacle;
  for (ptx::MadeLaunch& one : made.launches) {
    Case subject = launches->unlaunched;
    subject.expected = {{std::vector<std::string>(one.launch.arguments.size())}};
    subject.launches = {std::move(one.launch)};
    Screening screening = screen_in_emulator(lab, subject, parts_->unoptimized);
    screening.extreme_data = one.extreme;
    if (const std::string why = why_unfit(screening); why.empty()) {
      launches->all.push_back({std::move(subject), std::move(screening), std::move(one.coverage), one.data});
    } else if (launches->all.empty()) {
      launches->obstacle = why;
    }
  }
  return result;
}

bool LaunchMaker::Kernel::has_launch() const { return !launches_->all.empty(); }

CheckResult LaunchMaker::Kernel::check(const LevelBuilds& builds) const {
  MadeUpUse use{.obstacle = launches_->obstacle};
  ptx::InstructionCoverage coverage;
  std::optional<CheckResult> verdict;
  for (const auto& [subject, screening, own, data] : launches_->all) {
    auto [result, set_aside] = judge_made_up(builds, subject, screening);
    use.launches.push_back(record_of(subject.launches[0], data, own.run(), result));
    use.instructions = own.all();
    if (set_aside) continue;
    if (result.ruling != Ruling::CompiledOnly) coverage.add(own);
    // Another launch may still prove what this one leaves open.
    if (!verdict || verdict->ruling == Ruling::NoBug || result.ruling == Ruling::CompilerBug)
      verdict = std::move(result);
    auto has_failed = [](const Row& row) { return row.cell.state == Cell::State::Fails; };
    if (verdict->ruling == Ruling::CompilerBug || std::ranges::any_of(verdict->levels, [&](const Row& row) {
          return has_failed(row) && is_costly(row.cell.kind);
        }))
      break;
  }
  if (!verdict) {
    const Case& subject = launches_->unlaunched;
    verdict = warpsmith::check(builds.lab(), subject, {}, builds.run(subject));
    if (verdict->ruling == Ruling::CompiledOnly && !use.launches.empty()) {
      verdict->ruling = Ruling::Undecided;
      verdict->reason = use.launches[0].reason;
    } else if (verdict->ruling == Ruling::CompiledOnly && !use.obstacle.empty()) {
      verdict->reason = fmt::format("no launch was found ({}); describe one with --arg", use.obstacle);
    }
  }
  use.instructions_run = coverage.run();
  verdict->made_up = std::move(use);
  return std::move(*verdict);
}

}  // namespace warpsmith
