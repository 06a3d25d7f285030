#include "harness/execute/lab.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "generator/program/walk.hpp"
#include "harness/execute/gpu.hpp"
#include "harness/execute/host.hpp"
#include "harness/execute/ptx.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr unsigned kDefaultArch = 90;
constexpr double kSecondsPerExtraKernel = 0.3;

/// The PTX that one call has made, by the cases of the unit and the front end's options.
struct FrontEndResults {
  std::mutex mutex;
  std::map<std::pair<std::vector<size_t>, std::vector<std::string>>, std::string> ptx;
};

}  // namespace

/// The work of one configuration.
struct Lab::Column {
  std::span<const Case* const> cases;
  const Configuration& level;
  const Trial& trial;
  bool execute;
  std::vector<Outcome>& outcomes;
  EmulatedUnits& emulated;
  FrontEndResults& front_end;
};

unsigned parse_arch(std::string_view text) {
  const std::string_view digits = text.starts_with("sm_") ? text.substr(3) : text;
  unsigned arch = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), arch);
  if (error != std::errc{} || end != digits.data() + digits.size() || arch < 70) {
    throw UsageError(fmt::format("--arch {:?} is no architecture from sm_70 on; write it like sm_90", text));
  }
  return arch;
}

Lab::Lab(Sandbox& sandbox, const LabOptions& options)
    : sandbox_(sandbox),
      settings_(options),
      chosen_levels_(parse_levels(options.levels)),
      cores_(options.jobs != 0 ? options.jobs : available_cores()),
      emulator_(std::make_unique<PtxTarget>(sandbox)),
      arch_(options.arch.empty() ? 0 : parse_arch(options.arch)) {
  if (std::ranges::count(kTargets, options.target) == 0) {
    throw UsageError(fmt::format("there is no target {:?}; choose from {}", options.target, fmt::join(kTargets, ", ")));
  }
  if (!options.host_compiler.empty() && options.target != "host")
    throw UsageError("--host-compiler needs --target host");
  toolkit_ = choose_toolkit(sandbox, options.toolkit);
  for (const Configuration& level : chosen_levels_) {
    if (!toolkit_.accepts(level))
      throw UsageError(fmt::format("NVRTC {} has no level {}; leave it out of --levels", toolkit_.version, level.name));
  }
  choose_target();
  choose_arch();
}

Lab::~Lab() = default;

void Lab::choose_target() {
  const bool automatic = settings_.target == "auto";
  auto attempt = [&](const char* name, const auto& make) {
    if (target_ || (!automatic && settings_.target != name)) return;
    try {
      target_ = make();
      target_name_ = name;
    } catch (const MachineError& error) {
      if (!automatic)
        throw MachineError(fmt::format("the {} target cannot run here: {}; try --target auto", name, error.what()));
      notes_.push_back(fmt::format("no {} target: {}", name, error.what()));
    }
  };
  attempt("gpu", [&] {
    auto gpu = std::make_unique<GpuTarget>(sandbox_);
    const u32 own = gpu->device().arch;
    if (arch_ != 0 && (arch_ / 10 != own / 10 || arch_ > own))
      throw MachineError(fmt::format("the GPU is sm_{} and cannot run sm_{}", own, arch_));
    gpu_ = gpu.get();
    return gpu;
  });
  // The emulator needs nothing of the machine, so `auto` never gets past it.
  if (!target_ && (automatic || settings_.target == kPtxTarget)) {
    target_name_ = kPtxTarget;
    notes_.emplace_back("NVRTC's PTX is emulated and its cubins are not run, so wrong code from ptxas cannot be found");
    return;
  }
  attempt("host", [&] {
    const auto mode = settings_.host_compiler.empty() ? HostTarget::Mode::Sanitizers : HostTarget::Mode::UnderTest;
    return std::make_unique<HostTarget>(sandbox_, mode, settings_.host_compiler);
  });
  if (!target_) target_name_ = "compile";
  if (gpu_ == nullptr)
    notes_.emplace_back("NVRTC's code is not run, so only its crashes, hangs and refusals can be found");
}

void Lab::choose_arch() {
  if (arch_ == 0) arch_ = gpu_ != nullptr ? gpu_->device().arch : kDefaultArch;
  if (toolkit_.builds_for(arch_)) return;
  const std::string message =
      fmt::format("NVRTC {} cannot build for sm_{}, only for sm_{}; choose another --arch or --toolkit",
                  toolkit_.version, arch_, fmt::join(toolkit_.architectures, ", sm_"));
  if (settings_.arch.empty()) throw MachineError(message);
  throw UsageError(message);
}

std::optional<std::string> Lab::lacks(const Case& subject, const Trial& trial) const {
  const unsigned arch = trial.arch != 0 ? trial.arch : arch_;
  const Toolkit& toolkit = trial.toolkit != nullptr ? *trial.toolkit : toolkit_;
  std::optional<std::string> lack;
  if (!subject.program) return lack;
  each_expr(*subject.program, [&](const Expr& e) {
    if (e.op != nullptr && e.op->arch > arch) lack = fmt::format("{} needs sm_{}", e.op->name, e.op->arch);
    if (e.op != nullptr && e.op->toolkit > toolkit.number())
      lack = fmt::format("{} is newer than CUDA {}", e.op->name, toolkit.version);
  });
  return lack;
}

std::vector<Configuration> Lab::all_levels() const {
  if (!chosen_levels_.empty()) return chosen_levels_;
  std::vector<Configuration> all;
  std::ranges::copy_if(configurations(), std::back_inserter(all),
                       [&](const Configuration& c) { return toolkit_.accepts(c); });
  return all;
}

std::vector<Configuration> Lab::levels(u64 round) const {
  if (!chosen_levels_.empty()) return chosen_levels_;
  const std::vector<Configuration> others = rotation(all_levels());
  return {configuration("O0"), configuration("O3"), others[round % others.size()]};
}

std::vector<std::string> Lab::options(std::span<const std::string> needed, const Configuration& level,
                                      const Trial& trial) const {
  std::vector<std::string> all{
      fmt::format("-arch={}_{}", trial.ptx_only ? "compute" : "sm", trial.arch != 0 ? trial.arch : arch_)};
  all.insert(all.end(), level.options.begin(), level.options.end());
  all.insert(all.end(), needed.begin(), needed.end());
  const Toolkit& toolkit = trial.toolkit != nullptr ? *trial.toolkit : toolkit_;
  if (trial.minimal && toolkit.accepts("-minimal") && std::ranges::count(all, "-minimal") == 0)
    all.emplace_back("-minimal");
  return all;
}

Build Lab::build(const Unit& unit, const Configuration& level, const Trial& trial) {
  const Work work(cores_, trial);
  const auto seconds =
      static_cast<unsigned>(std::ceil((settings_.compile_seconds * trial.compile_share) +
                                      (kSecondsPerExtraKernel * static_cast<double>(unit.cases.size() - 1))));
  Build result =
      compile(sandbox_, trial.toolkit != nullptr ? *trial.toolkit : toolkit_,
              {.source = unit.source, .options = options(unit.options, level, trial), .cpu_seconds = seconds});
  compiler_cpu_seconds_ += result.cpu_seconds;
  return result;
}

double Lab::emulator_cpu_seconds() const { return emulator_->cpu_seconds(); }

std::vector<Outcome> Lab::execute(const Column& column, const std::vector<size_t>& part, const Unit& unit,
                                  const Build& made) {
  Trial trial = column.trial;
  if (trial.run_meter != nullptr) trial.meter = trial.run_meter;
  auto run_on = [&](Target& target, const std::string& code) {
    // The other targets compute on a core. The GPU only makes its caller wait.
    std::optional<Work> work;
    if (&target != gpu_) work.emplace(cores_, trial);
    const Stopwatch clock;
    std::vector<Outcome> outcomes =
        target.execute({.unit = unit,
                        .code = code,
                        .configuration = column.level,
                        .lane = trial.lane,
                        .watchdog_seconds = settings_.watchdog_seconds * trial.watchdog_share,
                        .stop_at_fault = trial.stop_at_fault});
    if (!work && trial.meter != nullptr) *trial.meter += clock.seconds();
    return outcomes;
  };
  if (!emulates() && !trial.emulate) return run_on(*target_, made.cubin);
  return column.emulated.outcomes(part, made.ptx, [&] { return run_on(*emulator_, made.ptx); });
}

Build Lab::build_part(const Column& column, const std::vector<size_t>& part, const Unit& unit) {
  if (!column.trial.share_front_end) return build(unit, column.level, column.trial);
  std::unique_lock lock(column.front_end.mutex);
  std::string& known = column.front_end.ptx[{part, front_end_options(column.level)}];
  std::string ptx = known;
  lock.unlock();
  if (auto source = source_for_ptx(ptx)) {
    Unit from_ptx = unit;
    from_ptx.source = std::move(*source);
    Build made = build(from_ptx, column.level, column.trial);
    made.ptx = std::move(ptx);
    if (made.ok()) return made;
  }
  Build made = build(unit, column.level, column.trial);
  lock.lock();
  if (made.ok()) known = made.ptx;
  return made;
}

/// Returns whether every kernel of the part was built.
bool Lab::run_part(const Column& column, const std::vector<size_t>& part) {
  std::vector<const Case*> cases;
  cases.reserve(part.size());
  for (size_t i : part) cases.push_back(column.cases[i]);
  const Unit unit = make_unit(std::move(cases));
  const Trial& trial = column.trial;
  const Build made = build_part(column, part, unit);

  if (!made.ok() && part.size() > 1) {
    // Halving would wait for a hang again at each step. And many kernels take longer than few, so a time limit
    // that only the whole unit passes is no finding.
    const bool hang = made.outcome.state == Outcome::State::Failed && made.outcome.failure == Kind::CompilerHang;
    const size_t step = hang ? 1 : (part.size() + 1) / 2;
    bool all_built = true;
    for (size_t first = 0; first < part.size(); first += step) {
      const auto piece = std::span(part).subspan(first, std::min(step, part.size() - first));
      all_built = run_part(column, {piece.begin(), piece.end()}) && all_built;
    }
    if (all_built && !hang && made.outcome.state == Outcome::State::Failed) {
      column.outcomes[part[0]] = made.outcome;
      column.outcomes[part[0]].needs_unit = part;
    }
    return false;
  }

  if (made.ok() && trial.on_built != nullptr) (*trial.on_built)(unit, column.level, made);
  std::vector<Outcome> outcomes(part.size(), made.outcome);
  if (made.ok() && column.execute) {
    outcomes = execute(column, part, unit, made);
    if (part.size() == 1) outcomes[0].log.insert(0, made.outcome.log);
  }
  for (size_t i = 0; i < part.size(); ++i) column.outcomes[part[i]] = std::move(outcomes[i]);
  return made.ok();
}

Outcomes Lab::run(std::span<const Case* const> cases, std::span<const Configuration> levels, const Trial& trial) {
  std::vector<size_t> all(cases.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::vector<Outcome>> columns(levels.size(), std::vector(cases.size(), inconclusive("not tried")));
  EmulatedUnits emulated;
  FrontEndResults front_end;
  // The campaign has a thread for each core already. Other callers wait for the answer, and get it sooner so.
  parallel_for(levels.size(), trial.lane == Lane::Campaign ? 1 : 4, [&](size_t turn) {
    if (all.empty()) return;
    // The higher levels fail more often, and a failure from shared PTX is built a second time.
    const size_t i = trial.share_front_end ? levels.size() - 1 - turn : turn;
    const bool runs = trial.emulate || runs_each_level() || (target_ && i == 0);
    run_part({cases, levels[i], trial, runs && !trial.compile_only, columns[i], emulated, front_end}, all);
    // A compiler that hangs at one level mostly does so at the next, and each wait costs as much as many batches.
    if (!trial.share_front_end || trial.lane != Lane::Campaign) return;
    std::erase_if(all, [&](size_t one) {
      return columns[i][one].state == Outcome::State::Failed && columns[i][one].failure == Kind::CompilerHang;
    });
  });
  Outcomes outcomes(cases.size());
  for (size_t level = 0; level < levels.size(); ++level) {
    for (size_t i = 0; i < cases.size(); ++i) {
      outcomes[i].push_back(std::move(columns[level][i]));
      outcomes[i].back().configuration = levels[level].name;
    }
  }
  return outcomes;
}

std::vector<Outcome> Lab::run(const Case& one, std::span<const Configuration> levels, const Trial& trial) {
  return std::move(run(std::array{&one}, levels, trial)[0]);
}

}  // namespace warpsmith
