#include "harness/cli/commands.hpp"

#include <fmt/format.h>

#include <csignal>

#include "harness/bugs/spelling.hpp"
#include "harness/compilers/registry.hpp"

namespace warpsmith::cli {
namespace {

/// A signal handler can reach nothing but a global.
std::atomic<Sandbox*> interruptible = nullptr;

void on_signal(int signal) {
  if (Sandbox* sandbox = interruptible) sandbox->cancel();
  std::signal(signal, SIG_DFL);
}

}  // namespace

InterruptibleSandbox::InterruptibleSandbox() : outer_(interruptible.exchange(this)) {
  for (int signal : {SIGINT, SIGTERM}) std::signal(signal, on_signal);
}

InterruptibleSandbox::~InterruptibleSandbox() { interruptible = outer_; }

void say(std::string_view line) { std::fputs(fmt::format("{}\n", line).c_str(), stderr); }

std::string gate_subject(const Lab& lab) {
  return fmt::format("{} for {}, target {}", compiler_label(lab.setup()), lab.arch().name(), lab.target().name());
}

void introduce(const Lab& lab) {
  lab.refuse_mps();
  const std::vector<Device> gpus = lab.target().devices();
  const std::string device =
      gpus.empty() ? "" : fmt::format(" ({} x {}, driver {})", gpus.size(), gpus[0].name, gpus[0].driver);
  say(fmt::format("{}{}, {}", gate_subject(lab), device, counted(lab.cores().count(), "job")));
  for (const std::string& note : lab.notes()) say("note: " + note);
  for (const std::string& note : lab.target().take_notes()) say("note: " + note);
  for (const std::string& gap : lab.sandbox().gaps()) say("note: " + gap);
}

int pass_gate(const Lab& lab) {
  if (!lab.untested().empty()) throw MachineError("nothing failed, but " + lab.untested());
  return kExitDone;
}

LabOptions with_common_compiler(LabOptions given, std::span<const Bug> bugs) {
  auto as_first = [&](const Bug& bug) { return bug.report.setup.compiler == bugs[0].report.setup.compiler; };
  if (given.compiler.empty() && !bugs.empty() && std::ranges::all_of(bugs, as_first))
    given.compiler = bugs[0].report.setup.compiler;
  return given;
}

MachineError does_not_show(const Sample& sample) {
  return MachineError{
      fmt::format("the bug does not show here, so nothing was changed; it was found with {} {} on the {} target",
                  compiler_of(sample).info().title, sample.setup.toolkit, sample.setup.target)};
}

}  // namespace warpsmith::cli
