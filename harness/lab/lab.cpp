#include "harness/lab/lab.hpp"

#include <cmath>

#include "harness/compilers/assembler.hpp"
#include "harness/compilers/pipeline.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/lab/offer.hpp"
#include "harness/lab/shared.hpp"
#include "harness/model/message.hpp"
#include "harness/support/errors.hpp"
#include "harness/targets/whole_program.hpp"

namespace warpsmith {
namespace {

constexpr double kHeadersShare = 2;

}  // namespace

Lab::Lab(Sandbox& sandbox, const LabOptions& options)
    : chosen_(choose_setup(sandbox, options)), shared_(std::make_shared<Shared>(sandbox, options)) {
  check_choice(*this);
}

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

Lab Lab::elsewhere(std::optional<Arch> other) const {
  return other ? with_arch(*other).emulated().for_source(*compiler().info().source) : *this;
}

Lab Lab::for_source(const SourceFormat& format) const {
  Lab other = *this;
  if (&format != &kPtxSource) return other;
  if (!can().sees_back_end) other.chosen_.target = compile_target();
  if (takes(format)) return other;
  other.chosen_.toolkit = back_end_of(toolkit());
  other.chosen_.flags = as_ptxas_flags(flags_for_ptxas(flags()));
  other.chosen_.levels.clear();
  for (const Level& level : chosen_levels()) {
    if (const Level* same = assembler().find_level(level.name)) other.chosen_.levels.push_back(*same);
  }
  return other;
}

Lab Lab::with_flags(std::vector<std::string> flags) const {
  Lab other = *this;
  other.chosen_.flags = std::move(flags);
  return other;
}

Lab Lab::with_own_ptxas() const {
  Lab other = *this;
  other.chosen_.ptxas.reset();
  return other;
}

std::optional<Lab> Lab::with_compiler(const Compiler& other) const {
  std::vector<Toolkit> toolkits;
  try {
    toolkits = other.installed(sandbox());
  } catch (const MachineError&) {
    return std::nullopt;
  }
  std::erase_if(toolkits, [&](const Toolkit& one) { return !one.builds_for(arch()); });
  std::ranges::reverse(toolkits);
  std::ranges::stable_partition(toolkits, [&](const Toolkit& one) { return one.cuda() == toolkit().cuda(); });
  const bool same_flags = other.info().name == compiler().info().sibling;
  for (const Toolkit& one : toolkits) {
    Lab lab = with_toolkit(one).with_flags(same_flags ? flags() : preprocessor_flags(flags()));
    // clang cannot read the headers of a CUDA that is much newer than itself.
    if (&one == &toolkits.back() || !lab.refuses_empty_kernel(other.unoptimized())) return lab;
  }
  return std::nullopt;
}

std::optional<std::string> Lab::refuses_empty_kernel(const Level& level) const {
  std::unique_lock all(shared_->mutex);
  Shared::Probe& probe =
      shared_->probes[fmt::format("{}\n{}\n{}\n{}\n{}\n{}", toolkit().path.string(), toolkit().version, arch().name(),
                                  level.name, chosen_.ptxas.has_value(), shell_command(chosen_.flags))];
  all.unlock();
  const std::scoped_lock lock(probe.mutex);
  if (probe.done) return probe.refusal;
  const Case empty{
      .source = compiler().info().source->copy_kernel(false), .kernel = "k", .needs = {.no_contraction = true}};
  BuildRequest wanted = request(make_unit({&empty}), level, {});
  wanted.cpu_seconds = std::max(wanted.cpu_seconds, 30U);
  try {
    const Outcome outcome = build_level(sandbox(), toolkit(), wanted).outcome;
    const std::string line = error_line(outcome.log);
    if (outcome.state != Outcome::State::Built) probe.refusal = printable(line.empty() ? outcome.detail : line, 300);
  } catch (const MachineError& error) {
    probe.refusal = error.what();
  }
  probe.done = true;
  return probe.refusal;
}

Sandbox& Lab::sandbox() const { return shared_->sandbox; }
Cores& Lab::cores() const { return shared_->cores; }
double Lab::compile_limit() const { return shared_->compile_seconds; }
double Lab::compiler_cpu_seconds() const { return shared_->compiler_cpu_seconds; }
double Lab::emulator_cpu_seconds() const { return shared_->emulator->cpu_seconds(); }

std::string Lab::untested() const {
  if (chosen_.why_no_gpu.empty()) return "";
  return fmt::format("the code of ptxas was not run, since there is no GPU ({}); `--target ptx` accepts the emulator",
                     chosen_.why_no_gpu);
}

void Lab::refuse_mps() const {
  if (!chosen_.allow_mps) warpsmith::refuse_mps(target());
}

Setup Lab::setup() const {
  const std::vector<Device> devices = target().devices();
  return {.warpsmith = WARPSMITH_VERSION,
          .toolkit = toolkit().version,
          .target = target().name(),
          .arch = arch(),
          .gpu = devices.empty() ? "" : devices[0].name,
          .driver = devices.empty() ? "" : devices[0].driver,
          .compiler = compiler().info().name,
          .compiler_version = toolkit().release,
          .flags = chosen_.flags,
          .ptxas = chosen_.ptxas ? chosen_.ptxas->version : ""};
}

Platform Lab::platform() const {
  return {arch().number,
          toolkit().cuda(),
          floats_under(chosen_.flags),
          compiler().info().inexact,
          arch().suffix != 0,
          compiler().info().clusters,
          standard_under(chosen_.flags),
          toolkit().cuda() >= compiler().info().generic_lambdas_from};
}

BuildRequest Lab::request(const Unit& unit, const Level& level, const BuildOptions& options) const {
  // A source may take seconds for its headers alone.
  const Case& first = *unit.cases[0];
  const bool has_main = first.is<UserProgram>();
  const bool is_program = has_main && (options.product == Product::Cubin || options.product == Product::AllPtx);
  const bool has_headers = has_main || contains(unit.source, "#include");
  const double share = has_headers ? kHeadersShare : std::max(options.time_share, compiler().info().least_time_share);
  const double seconds = (shared_->compile_seconds * share) +
                         (compiler().info().seconds_a_kernel * static_cast<double>(unit.cases.size() - 1));
  const std::vector<Device> devices = target().devices();
  const bool links = level.links() || first.user().must_link || has_main;
  return {
      .sources = links ? linked_sources(unit) : std::vector{unit.source},
      .needs = unit.needs,
      .level = compiler().level_for(first, level),
      .arch = first.is_ptx() ? arch().for_ptx(unit.source) : arch(),
      .product = is_program ? Product::Program : (options.product == Product::AllPtx ? Product::Ptx : options.product),
      .minimal = (options.minimal || unit.minimal) && !has_headers,
      .generated = options.minimal || !first.from_user(),
      .cpu_seconds = static_cast<unsigned>(std::ceil(seconds)),
      .flags = chosen_.flags,
      .ptxas = chosen_.ptxas,
      .keep_ptx = can().stops_at_ptx(),
      .quick_start = options.minimal || options.time_share < 1,
      .device = devices.empty() ? 0 : devices[0].ordinal,
      .include_folders = first.user().include_folders,
      .runtime = options.for_emulator && has_main ? emulated_runtime() : ""};
}

std::vector<std::string> Lab::options(const Case& subject, const Level& level) const {
  return compiler().options(toolkit(), request(make_unit({&subject}), level, {}));
}

Build Lab::build(const Unit& unit, const Level& level, const Trial& trial, const std::string& ptx) const {
  if (trial.build.share_host_pass && unit.cases[0]->is<UserProgram>())
    return build_on_shared_host_pass(unit, level, trial);
  const MeteredCore core(cores(), trial.queue, trial.meter);
  Build made = build_level(sandbox(), toolkit(), request(unit, level, trial.build), ptx);
  shared_->compiler_cpu_seconds += made.cpu_seconds;
  return made;
}

std::vector<std::string> Lab::host_flags(const Case& subject) const {
  if (!subject.from_user()) return {};
  std::vector<std::string> all = preprocessor_flags(chosen_.flags);
  for (const fs::path& folder : subject.user().include_folders) all.push_back("-I" + folder.string());
  for (const fs::path& folder : {toolkit().parts.headers, toolkit().parts.cccl}) {
    if (!folder.empty()) all.push_back("-isystem" + folder.string());
  }
  return all;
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
                           .stop_at_fault = trial.run.stop_at_fault,
                           .hide_gpu = trial.run.hide_gpu,
                           .shares_gpu = trial.run.shares_gpu,
                           .sanitizer = trial.run.sanitizer,
                           .host_flags = host_flags(*unit.cases[0])});
}

}  // namespace warpsmith
