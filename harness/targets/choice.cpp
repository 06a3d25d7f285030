#include "harness/targets/choice.hpp"

#include "harness/support/errors.hpp"
#include "harness/targets/emulator.hpp"
#include "harness/targets/gpu.hpp"
#include "harness/targets/host.hpp"

namespace warpsmith {
namespace {

class CompileTarget : public Target {
 public:
  CompileTarget() : Target(kCompileTarget) {}
  std::vector<Outcome> execute(const Execution& execution) override {
    return {execution.unit.cases.size(), {.state = Outcome::State::Built}};
  }
};

std::shared_ptr<Target> make_target(Sandbox& sandbox, std::string_view name, std::optional<Arch> arch,
                                    const std::string& host_compiler) {
  if (name == kEmulatorTarget.name) return std::make_shared<EmulatorTarget>(sandbox);
  if (name == kCompileTarget.name) return compile_target();
  if (name == kHostTarget.name) {
    const auto mode = host_compiler.empty() ? HostTarget::Mode::Sanitizers : HostTarget::Mode::UnderTest;
    return std::make_shared<HostTarget>(sandbox, mode, host_compiler);
  }
  auto gpu = std::make_shared<GpuTarget>(sandbox);
  if (const u32 own = gpu->devices()[0].arch; arch && !arch->runs_on(own))
    throw MachineError(fmt::format("the GPU is sm_{} and cannot run {}", own, arch->name()));
  return gpu;
}

}  // namespace

std::shared_ptr<Target> compile_target() { return std::make_shared<CompileTarget>(); }

void check_target_name(const std::string& name, const std::string& host_compiler) {
  std::vector<std::string_view> names{kAutoTarget};
  for (const TargetKind& kind : kTargetKinds) names.push_back(kind.name);
  if (std::ranges::count(names, name) == 0)
    throw UsageError(fmt::format("there is no target {:?}; choose from {}", name, fmt::join(names, ", ")));
  if (!host_compiler.empty() && name != kHostTarget.name) throw UsageError("--host-compiler needs --target host");
}

TargetChoice choose_target(Sandbox& sandbox, const std::string& name, std::optional<Arch> arch,
                           const std::string& host_compiler) {
  const bool automatic = name == kAutoTarget;
  try {
    return {make_target(sandbox, automatic ? kGpuTarget.name : name, arch, host_compiler)};
  } catch (const MachineError& error) {
    if (!automatic)
      throw MachineError(fmt::format("the {} target cannot run here: {}; try --target auto", name, error.what()));
    // The emulator needs nothing of the machine.
    return {std::make_shared<EmulatorTarget>(sandbox), error.what()};
  }
}

void refuse_mps(const Target& target) {
  if (std::ranges::any_of(target.devices(), &Device::mps))
    throw MachineError(
        "the GPU is shared through MPS, where a kernel that warpsmith makes fault can end other people's jobs; use a "
        "GPU without MPS, or give --allow-mps if nobody else uses it");
}

}  // namespace warpsmith
