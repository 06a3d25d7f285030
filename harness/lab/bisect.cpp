#include "harness/lab/bisect.hpp"

#include <algorithm>

namespace warpsmith {

bool bisect(const Part& part, const std::function<PartResult(const Part&)>& attempt, std::span<Outcome> outcomes) {
  PartResult result = attempt(part);
  if (!result.failed_whole || part.size() == 1) {
    for (size_t i = 0; i < part.size(); ++i) outcomes[part[i]] = std::move(result.outcomes[i]);
    return !result.failed_whole;
  }
  // Halving would wait for a hang again at each step. And many kernels take longer than few, so a time limit that
  // only the whole unit passes is no finding.
  const Outcome& whole = result.outcomes[0];
  const bool hang = whole.failed_as(Kind::CompilerHang);
  const size_t step = hang ? 1 : (part.size() + 1) / 2;
  bool pieces_work = true;
  for (size_t first = 0; first < part.size(); first += step) {
    const auto piece = std::span(part).subspan(first, std::min(step, part.size() - first));
    pieces_work = bisect({piece.begin(), piece.end()}, attempt, outcomes) && pieces_work;
  }
  if (pieces_work && !hang && whole.state == Outcome::State::Failed) {
    outcomes[part[0]] = whole;
    outcomes[part[0]].needs_unit = part;
  }
  return false;
}

}  // namespace warpsmith
