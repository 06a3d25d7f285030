#include "harness/cli/commands.hpp"

#include <fmt/format.h>

#include <csignal>

#include "harness/execute/gpu.hpp"

namespace warpsmith::cli {
namespace {

/// A signal handler can reach nothing but a global.
std::atomic<Sandbox*> interruptible = nullptr;

void on_signal(int signal) {
  if (Sandbox* sandbox = interruptible) sandbox->cancel();
  std::signal(signal, SIG_DFL);
}

}  // namespace

InterruptibleSandbox::InterruptibleSandbox() {
  interruptible = this;
  for (int signal : {SIGINT, SIGTERM}) std::signal(signal, on_signal);
}

InterruptibleSandbox::~InterruptibleSandbox() { interruptible = nullptr; }

void say(std::string_view line) { std::fputs(fmt::format("{}\n", line).c_str(), stderr); }

void introduce(Lab& lab) {
  const std::string device = lab.gpu() != nullptr ? fmt::format(" ({} x {}, driver {})", lab.gpu()->count(),
                                                                lab.gpu()->device().name, lab.gpu()->device().driver)
                                                  : "";
  say(fmt::format("NVRTC {} for sm_{}, target {}{}, {} jobs", lab.toolkit().version, lab.arch(), lab.target_name(),
                  device, lab.cores().count()));
  for (const std::string& note : lab.notes()) say("note: " + note);
  if (lab.gpu() != nullptr) {
    for (const std::string& note : lab.gpu()->take_notes()) say("note: " + note);
  }
  for (const std::string& gap : lab.sandbox().gaps()) say("note: " + gap);
}

MachineError does_not_show(const Finding& finding) {
  return MachineError{
      fmt::format("the bug does not show here, so nothing was changed; it was found with NVRTC {} on the {} target",
                  finding.versions.toolkit, finding.versions.target)};
}

LabOptions options_for(const Finding& finding, LabOptions given) {
  if (given.toolkit.empty()) given.toolkit = finding.versions.toolkit;
  if (given.arch.empty()) given.arch = fmt::format("sm_{}", finding.versions.arch);
  if (given.target == "auto")
    given.target = is_compile_time(finding.failure.kind) ? "compile" : finding.versions.target;
  return given;
}

}  // namespace warpsmith::cli
