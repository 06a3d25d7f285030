#include "harness/model/bug.hpp"

#include <fmt/format.h>

namespace warpsmith {

void Bug::keep_sample(std::string_view sort, const std::string& program) {
  for (u64 n = 1; n <= kSamplesKept; ++n) {
    if (samples.try_emplace(fmt::format("{}{}.wsp", sort, n), program).second) return;
  }
}

void Bug::take_mark(const Mark& other) {
  // A duplicate that is folded into its original must not bring its mark along.
  if (other.of != id) mark.update(other);
  if (known_as != id && mark.sets_apart_from(known_as)) known = false;
}

Bug make_bug(Sample sample, Signature signature) {
  const Failure& failure = sample.failure;
  const std::string& anchor = signature.anchor;
  Bug bug;
  bug.id = fmt::format(
      "{}-{}{:06x}", name_of(failure.kind), anchor.empty() ? "" : replace_all(anchor, "_", "-") + "-",
      stable_hash(known_by_message(failure) ? failure.detail : sample.subject.source + failure.level) & 0xffffff);
  bug.signature = std::move(signature);
  bug.report = std::move(sample);
  return bug;
}

}  // namespace warpsmith
