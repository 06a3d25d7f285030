#include "harness/check/leeway.hpp"

#include <cmath>

#include "harness/ptx/nature.hpp"

namespace warpsmith {
namespace {

/// For code that the emulator cannot run: all marks that its instructions could give.
Marks possible_marks(const Lab& lab, const Case& subject, const std::string& ptx) {
  Marks marks = names_inexact_math(subject.source) ? kMarkInexact : 0;
  if (ptx.empty()) return kMarkRounded | kMarkInexact | (contains(subject.source, "atomic") ? kMarkOrder : 0);
  for (const std::string& line : split(ptx, '\n')) {
    std::string_view text = trim(line);
    if (text.starts_with('@') || text.starts_with('{'))
      text = trim(text.substr(std::min(text.find_first_of(" \t"), text.size())));
    const std::string_view word = text.substr(0, text.find_first_of(" \t;"));
    if (word == ".func" || word == ".weak") marks |= names_inexact_math(text) ? kMarkInexact : 0;
    if (word.empty() || std::islower(static_cast<unsigned char>(word[0])) == 0) continue;
    const ptx::Nature nature = ptx::nature_of(word);
    marks |= nature.adds & (kMarkRounded | kMarkInexact);
    const bool reads_time = contains(text, "%clock") || contains(text, "%globaltimer") || contains(text, "%smid") ||
                            contains(text, "%warpid");
    if (nature.sort == ptx::Sort::Atomic || reads_time || word.starts_with("activemask")) marks |= kMarkOrder;
    if (contains(word, "mma") && contains(word, "f")) marks |= kMarkInexact;
  }
  return (marks & kMarkRounded) != 0 && lab.platform().floats != Floats::All ? marks | kMarkInexact : marks;
}

}  // namespace

Leeway::Leeway(const Lab& lab, const Case& subject, const Screening& screening)
    : subject_(subject),
      screening_(screening),
      everywhere_(screening.emulated ? screening.emulated->marked.everywhere
                                     : possible_marks(lab, subject, screening.code.ptx)),
      lab_(lab) {}

const std::vector<RunOutput>& Leeway::nudged() const {
  if (!nudged_) nudged_ = nudged_runs(lab_, subject_, screening_);
  return *nudged_;
}

std::string Leeway::doubt() const {
  Marks all = everywhere_;
  for (const std::string& marks :
       screening_.emulated ? screening_.emulated->marked.buffers : std::vector<std::string>{}) {
    for (const char one : marks) all |= static_cast<Marks>(one);
  }
  std::vector<std::string> causes;
  if ((all & kMarkOrder) != 0) causes.emplace_back("the order in which threads run");
  if ((all & (kMarkInexact | kMarkRounded)) != 0) causes.emplace_back("the last bits of inexact floats");
  if ((all & kMarksUnset) != 0 || !screening_.emulated) causes.emplace_back("padding or other unset bytes");
  if (subject_.whole_program) causes.emplace_back("what the program asks of the machine");
  return fmt::format("{}", fmt::join(causes, ", or "));
}

bool are_close(double one, double other, double share) {
  if (!std::isfinite(one) || !std::isfinite(other)) return one == other || (std::isnan(one) && std::isnan(other));
  return std::fabs(one - other) <= share * std::max(std::fabs(one), std::fabs(other));
}

}  // namespace warpsmith
