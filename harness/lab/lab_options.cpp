#include "harness/lab/lab_options.hpp"

#include "harness/compilers/assembler.hpp"
#include "harness/compilers/ptxas.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr unsigned kDefaultArch = 90;

void note_blind_spots(ChosenSetup& setup) {
  const Abilities& can = setup.target->abilities();
  const std::string& title = setup.toolkit.compiler->info().title;
  if (can.stops_at_ptx())
    setup.notes.push_back("the PTX is emulated and the cubins are not run, so wrong code from ptxas cannot be found");
  if (!can.sees_front_end)
    setup.notes.push_back(title + "'s code is not run, so only its crashes, hangs and refusals can be found");
}

}  // namespace

ChosenSetup choose_setup(Sandbox& sandbox, const LabOptions& options) {
  const auto [chosen, version] = choose_compiler(sandbox, options.compiler, options.toolkit);
  const Compiler& compiler = *chosen;
  if (options.source != nullptr && compiler.info().source != options.source)
    throw UsageError(options.source == &kPtxSource
                         ? "the compiler of PTX is ptxas; choose one with --toolkit or --ptxas"
                         : "ptxas is the compiler only of PTX; for another back end, give --ptxas");
  check_flags(options.flags);
  Levels levels = compiler.parse_levels(options.levels);
  const std::optional<Arch> wanted = options.arch.empty() ? std::nullopt : std::optional(parse_arch(options.arch));
  check_target_name(options.target, options.host_compiler);

  Toolkit toolkit = compiler.choose(sandbox, version);
  const auto ptxas = options.ptxas.empty() ? std::nullopt : std::optional(choose_ptxas(sandbox, options.ptxas));

  auto [target, why_no_gpu] = choose_target(sandbox, options.target, wanted, options.host_compiler);
  const std::vector<Device> devices = target->devices();
  const Arch arch = wanted.value_or(Arch{devices.empty() ? kDefaultArch : devices[0].arch});
  if (!toolkit.builds_for(arch)) {
    const std::string message =
        fmt::format("{} cannot build for {}, only for sm_{}; choose another --arch or --toolkit", toolkit.label(),
                    arch.name(), fmt::join(toolkit.architectures, ", sm_"));
    if (!wanted) throw MachineError(message);
    throw UsageError(message);
  }
  ChosenSetup setup{std::move(toolkit), arch,  std::move(target), std::move(levels), {},
                    options.flags,      ptxas, why_no_gpu,        options.allow_mps, wanted.has_value()};
  if (!why_no_gpu.empty()) setup.notes.push_back("no gpu target: " + why_no_gpu);
  if (const std::string note = floats_note(options.flags); !note.empty() && !options.for_source)
    setup.notes.push_back(note);
  note_blind_spots(setup);
  return setup;
}

std::string floats_note(std::span<const std::string> flags) {
  switch (floats_under(flags)) {
    case Floats::All: break;
    case Floats::Doubles:
      return "the flags relax floating point, so programs depend on no subnormal float, and hold the math library only "
             "to the bounds of its fast intrinsics";
    case Floats::None: return "the flags may change any floating-point result, so programs have no floating point";
  }
  return "";
}

std::string language_implied(const LabOptions& options) {
  if (options.compiler == assembler().info().name) return "ptx";
  const std::vector<std::string> levels = split(options.levels, ',');
  const bool suits_ptx =
      options.compiler.empty() && options.target != kHostTarget.name &&
      as_ptxas_flags(options.flags) == options.flags &&
      std::ranges::all_of(levels, [](const std::string& name) { return assembler().find_level(trim(name)); });
  return suits_ptx ? "" : "cuda";
}

void restrict_to(const SourceFormat& format, LabOptions& options) {
  if (&format != &kPtxSource) return void(options.source = &format);
  if (options.target == kHostTarget.name) throw UsageError("the host target cannot run PTX; choose another --target");
  std::ignore = assembler().parse_levels(options.levels);
  options.flags = as_ptxas_flags(options.flags);
}

LabOptions options_for(const Sample& sample, LabOptions given) {
  if (given.compiler.empty()) given.compiler = sample.setup.compiler;
  if (given.toolkit.empty()) given.toolkit = sample.setup.toolkit;
  if (given.ptxas.empty()) given.ptxas = sample.setup.ptxas;
  if (given.flags.empty()) given.flags = sample.setup.flags;
  if (given.arch.empty()) given.arch = sample.setup.arch.name();
  given.source = sample.subject.format;
  given.for_source = sample.subject.from_user();
  const bool needs_driver = compiler_of(sample).level(sample.failure.level).needs_driver();
  if (given.target == kAutoTarget)
    given.target =
        is_compile_time(sample.failure.kind) && !needs_driver ? std::string(kCompileTarget.name) : sample.setup.target;
  return given;
}

}  // namespace warpsmith
