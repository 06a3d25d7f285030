#include "harness/model/bug.hpp"

#include <fmt/format.h>

namespace warpsmith {

void Bug::keep_sample(std::string_view sort, const std::string& program) {
  for (u64 n = 1; n <= kSamplesKept; ++n) {
    if (samples.try_emplace(fmt::format("{}{}.wsp", sort, n), program).second) return;
  }
}

void Bug::take_mark(const Mark& other) {
  mark.update(other);
  // Earlier releases did not store which known finding it was taken for.
  if (known_as != id && mark.sets_apart_from(known_as.empty() ? mark.of : known_as)) known = false;
}

void Bug::take_mark_of(const Bug& other) {
  const bool can_pass_on = mark.as == Mark::As::Unmarked && other.mark.settles() && other.mark.of != id;
  if (other.id == id || can_pass_on) take_mark(other.mark);
}

void Bug::take_in(const Bug& other) {
  // The triggers of one language mean nothing in another.
  if (other.report.subject.language() != report.subject.language()) return;
  signature.take_in(other.signature);
  if (const Failure& failure = other.report.failure;
      known_by_message(failure) && failure.detail != report.failure.detail)
    signature.add_message(failure.detail);
}

Bug make_bug(Sample sample) {
  const Signature& signature = sample.signature;
  const Failure& failure = sample.failure;
  const std::string& anchor = signature.anchor;
  Bug bug;
  bug.id = fmt::format("{}-{}{:06x}", name_of(failure.kind), anchor.empty() ? "" : replace_all(anchor, "_", "-") + "-",
                       stable_hash(known_by_message(failure) && !signature.triggers.empty()
                                       ? failure.detail + signature.triggers[0].text()
                                       : sample.subject.source + failure.level + failure.detail) &
                           0xffffff);
  bug.signature = signature;
  bug.report = std::move(sample);
  return bug;
}

}  // namespace warpsmith
