#include "harness/bugs/spelling.hpp"

#include "harness/compilers/registry.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

constexpr std::string_view kProbably = "probably ";
constexpr std::string_view kVerified = "verified: repro.sh showed the bug in an empty folder, with ";
constexpr std::string_view kUnverified = "not verified: ";
constexpr std::string_view kEarlier = "; on another run, ";

/// Takes the start off the text, if it is there.
bool take(std::string_view& text, std::string_view start) {
  const bool found = text.starts_with(start);
  if (found) text.remove_prefix(start.size());
  return found;
}

std::string stage_name(Stage stage, const Compiler& compiler) {
  const std::string& optimizer = compiler.info().optimizer;
  switch (stage) {
    case Stage::Unknown: break;
    case Stage::FrontEnd: return "front end";
    case Stage::Optimizer: return optimizer;
    case Stage::FrontEndOrOptimizer: return "front end or " + optimizer;
    case Stage::OptimizerOrBackEnd: return optimizer + " or ptxas";
    case Stage::BackEnd: return "ptxas";
    case Stage::Linker: return "nvJitLink";
    case Stage::Driver: return "driver's JIT";
    case Stage::HostPass: return "host pass";
    case Stage::HostCompiler: return "host compiler";
    case Stage::Header: return "header";
  }
  return "";
}

[[noreturn]] void unknown(const char* what, std::string_view text) {
  throw UsageError(fmt::format("{:?} is no {}", text.substr(0, 40), what));
}

}  // namespace

std::string text_of(const Level& level) {
  const std::string flags = shell_command(level.flags());
  return level.remark.empty() ? flags : fmt::format("{}{}({})", flags, flags.empty() ? "" : " ", level.remark);
}

std::string versioned(const Sample& sample) {
  return sample.setup.compiler_version.empty() ? compiler_of(sample).info().title : "CUDA";
}

std::string compiler_label(const Setup& setup) {
  std::string text = find_compiler(setup.compiler).label(setup.compiler_version, setup.toolkit);
  if (!setup.ptxas.empty()) text += " and ptxas " + setup.ptxas;
  return setup.flags.empty() ? text : text + " (" + shell_command(setup.flags) + ")";
}

std::string reliability_of(const Sample& sample) {
  return sample.flaky() ? fmt::format("flaky ({} of {})", sample.reproduced, sample.tries) : "deterministic";
}

std::string stage_of(const Sample& sample) {
  return std::string(sample.blame.certain ? "" : kProbably) + stage_name(sample.blame.stage, compiler_of(sample));
}

void read_stage(std::string_view text, Sample& sample) {
  sample.blame.certain = !take(text, kProbably);
  // For PTX, ptxas is the optimizer too.
  sample.blame.stage = Stage::BackEnd;
  if (stage_name(Stage::BackEnd, compiler_of(sample)) == text) return;
  for (u8 i = 0; i <= static_cast<u8>(Stage::Header); ++i) {
    sample.blame.stage = static_cast<Stage>(i);
    if (stage_name(sample.blame.stage, compiler_of(sample)) == text) return;
  }
  unknown("stage", text);
}

std::string text_of(const Verification& verification) {
  std::string shown = std::string(kVerified) + verification.shown_with;
  switch (verification.state) {
    case Verification::State::NotTried: return "";
    case Verification::State::Verified: return shown;
    case Verification::State::Unverified: break;
  }
  return fmt::format("{}{}{}", kUnverified, verification.why_not,
                     verification.ever_shown() ? std::string(kEarlier) + shown : "");
}

Verification read_verification(std::string_view text) {
  if (text.empty()) return {};
  if (take(text, kVerified)) return {.state = Verification::State::Verified, .shown_with = std::string(text)};
  if (!take(text, kUnverified)) unknown("result of a reproducer", text);
  const std::string marker = fmt::format("{}{}", kEarlier, kVerified);
  const size_t earlier = std::min(text.find(marker), text.size());
  return {Verification::State::Unverified, std::string(text.substr(0, earlier)),
          std::string(text.substr(std::min(earlier + marker.size(), text.size())))};
}

Cell read_cell(std::string_view text) {
  const size_t end = std::min(text.find_first_of(":;"), text.size());
  const std::string detail(text.substr(std::min(end + 2, text.size())));
  if (const auto kind = find_named<Kind>(kKindNames, text.substr(0, end))) return Cell::failing(*kind, detail);
  for (const Cell::State state : {Cell::State::Ok, Cell::State::Compiles, Cell::State::NotTried}) {
    if (Cell{state}.text() == text.substr(0, end)) return {.state = state, .detail = detail};
  }
  unknown("result", text);
}

}  // namespace warpsmith
