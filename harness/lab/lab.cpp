#include "harness/lab/lab.hpp"

#include <cmath>

#include "generator/program/walk.hpp"
#include "harness/targets/emulator.hpp"

namespace warpsmith {
namespace {

constexpr double kSecondsPerExtraKernel = 0.3;

}  // namespace

struct Lab::Shared {
  Shared(Sandbox& own_sandbox, const LabOptions& options)
      : sandbox(own_sandbox),
        cores(options.jobs != 0 ? options.jobs : available_cores()),
        emulator(std::make_shared<EmulatorTarget>(sandbox)),
        watchdog_seconds(options.watchdog_seconds),
        compile_seconds(options.compile_seconds) {}

  Sandbox& sandbox;
  Cores cores;
  std::shared_ptr<EmulatorTarget> emulator;
  double watchdog_seconds;
  double compile_seconds;
  Meter compiler_cpu_seconds = 0;
};

Lab::Lab(Sandbox& sandbox, const LabOptions& options)
    : chosen_(choose_setup(sandbox, options)), shared_(std::make_shared<Shared>(sandbox, options)) {}

Lab Lab::with_toolkit(Toolkit toolkit) const {
  Lab other = *this;
  other.chosen_.toolkit = std::move(toolkit);
  return other;
}

Lab Lab::with_arch(Arch arch) const {
  Lab other = *this;
  other.chosen_.arch = arch;
  return other;
}

Lab Lab::emulated() const {
  Lab other = *this;
  other.chosen_.target = shared_->emulator;
  return other;
}

Sandbox& Lab::sandbox() const { return shared_->sandbox; }
Cores& Lab::cores() const { return shared_->cores; }
double Lab::compiler_cpu_seconds() const { return shared_->compiler_cpu_seconds; }
double Lab::emulator_cpu_seconds() const { return shared_->emulator->cpu_seconds(); }

Setup Lab::setup() const {
  const std::vector<Device> devices = target().devices();
  return {.warpsmith = WARPSMITH_VERSION,
          .toolkit = toolkit().version,
          .target = target().name(),
          .arch = arch(),
          .gpu = devices.empty() ? "" : devices[0].name,
          .driver = devices.empty() ? "" : devices[0].driver,
          .compiler = compiler().info().name};
}

std::optional<std::string> Lab::lacks(const Case& subject) const {
  std::optional<std::string> lack;
  if (!subject.program) return lack;
  const Platform here = platform();
  each_expr(*subject.program, [&](const Expr& e) {
    if (e.op == nullptr || here.has(*e.op)) return;
    lack = e.op->toolkit > here.toolkit ? fmt::format("{} is newer than CUDA {}", e.op->name, toolkit().version)
                                        : fmt::format("{} needs sm_{}", e.op->name, e.op->arch);
  });
  return lack;
}

Levels Lab::all_levels() const {
  if (!chosen_.levels.empty()) return chosen_.levels;
  Levels all;
  std::ranges::copy_if(compiler().levels(), std::back_inserter(all),
                       [&](const Level& level) { return toolkit().has(level); });
  return all;
}

Levels Lab::levels(u64 round) const {
  if (!chosen_.levels.empty()) return chosen_.levels;
  Levels chosen{compiler().witness(), compiler().main_level()};
  if (const Levels others = rotation(all_levels()); !others.empty()) chosen.push_back(others[round % others.size()]);
  return chosen;
}

BuildRequest Lab::request(const Unit& unit, const Level& level, const BuildOptions& options) const {
  const double share = std::max(options.time_share, compiler().info().least_time_share);
  const double seconds =
      (shared_->compile_seconds * share) + (kSecondsPerExtraKernel * static_cast<double>(unit.cases.size() - 1));
  return {.sources = {unit.source},
          .needs = unit.needs,
          .level = level,
          .arch = arch(),
          .product = options.product,
          .minimal = options.minimal || unit.minimal,
          .cpu_seconds = static_cast<unsigned>(std::ceil(seconds))};
}

std::vector<std::string> Lab::options(const Case& subject, const Level& level) const {
  return compiler().options(toolkit(), request(make_unit({&subject}), level, {}));
}

Build Lab::build(const Unit& unit, const Level& level, const Trial& trial, const std::string& ptx) const {
  const MeteredCore core(cores(), trial.queue, trial.meter);
  const BuildRequest wanted = request(unit, level, trial.build);
  Build made = ptx.empty() ? compiler().build(sandbox(), toolkit(), wanted)
                           : compiler().assemble(sandbox(), toolkit(), ptx, wanted);
  shared_->compiler_cpu_seconds += made.cpu_seconds;
  return made;
}

std::vector<Outcome> Lab::execute(const Unit& unit, const Level& level, const Compiled& code,
                                  const Trial& trial) const {
  // A GPU only makes its caller wait.
  std::optional<MeteredCore> core;
  if (target().devices().empty()) core.emplace(cores(), trial.queue, nullptr);
  const Timed timed(trial.run.meter != nullptr ? trial.run.meter : trial.meter);
  return target().execute({.unit = unit,
                           .code = code,
                           .level = level,
                           .queue = trial.queue,
                           .watchdog_seconds = shared_->watchdog_seconds * trial.run.time_share,
                           .stop_at_fault = trial.run.stop_at_fault});
}

}  // namespace warpsmith
