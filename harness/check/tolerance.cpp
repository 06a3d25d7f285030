#include "harness/check/tolerance.hpp"

#include <cmath>

#include "generator/ptx/form/text.hpp"
#include "generator/ptx/machine/effect.hpp"

namespace warpsmith {
namespace {

/// For code that the emulator cannot run: all taint that its instructions could give.
Taint possible_taint(const Case& subject, const std::string& ptx) {
  Taint taint = names_inexact_math(subject.source) ? kTaintInexact : 0;
  if (ptx.empty()) return kTaintRounded | kTaintInexact | kTaintOrder;
  const ptx::Module module = ptx::parse_leniently(ptx);
  ptx::each_function(module, [&](const ptx::Function& function) {
    if (!function.kernel && names_inexact_math(function.name)) taint |= kTaintInexact;
    for (const ptx::Statement& s : function.body.value_or(ptx::Body{})) {
      if (!s.is_instruction()) continue;
      const ptx::Effect effect = ptx::effect_of(s.word);
      taint |= effect.adds & (kTaintRounded | kTaintInexact);
      const bool reads_time = !line_with(ptx::print(s), {"%clock", "%globaltimer", "%smid", "%warpid"}).empty();
      if (effect.sort == ptx::Sort::Atomic || reads_time || s.mnemonic() == "activemask") taint |= kTaintOrder;
    }
  });
  return taint;
}

}  // namespace

Tolerances::Tolerances(const Lab& lab, const Case& subject, const Screening& screening)
    : subject_(subject), screening_(screening), relaxed_(lab.platform().floats != Floats::All), lab_(lab) {
  if (!screening.emulated) {
    anywhere_ = possible_taint(subject, screening.code.ptx);
    return;
  }
  anywhere_ = everywhere_ = screening.emulated->trace.everywhere;
  for (const Taints& taints : screening.emulated->trace.buffers) {
    for (const Taint taint : taints) anywhere_ |= taint;
  }
}

const std::vector<RunOutput>& Tolerances::nudged() const {
  if (!nudged_) nudged_ = nudged_runs(lab_, subject_, screening_);
  return *nudged_;
}

bool Tolerances::nudge_further() const {
  if (!nudged_ || nudged_->empty() || std::exchange(nudged_further_, true)) return false;
  std::vector<RunOutput> further = nudged_runs(lab_, subject_, screening_, true);
  if (further.empty()) nudged_->clear();
  std::ranges::move(further, std::back_inserter(*nudged_));
  return true;
}

std::string Tolerances::doubt() const {
  if (!screening_.emulated) return "what only the emulator could trace, and it cannot run the source";
  std::vector<std::string> causes;
  if ((anywhere_ & kTaintOrder) != 0) causes.emplace_back("the order in which threads run");
  if ((anywhere_ & (kTaintInexact | kTaintRounded)) != 0) causes.emplace_back("the last bits of inexact floats");
  if (flags_change_floats()) causes.emplace_back("the flags, which change the domain and the precision of functions");
  if (subject_.is<UserProgram>()) causes.emplace_back("what the program asks of the machine");
  if ((anywhere_ & kTaintsUnset) != 0 || causes.empty()) causes.emplace_back("padding or other unset bytes");
  return fmt::format("{}", fmt::join(causes, ", or "));
}

bool are_close(double one, double other, double share) {
  if (!std::isfinite(one) || !std::isfinite(other)) return one == other || (std::isnan(one) && std::isnan(other));
  return std::fabs(one - other) <= share * std::max(std::fabs(one), std::fabs(other));
}

}  // namespace warpsmith
