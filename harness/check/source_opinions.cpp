#include "harness/check/source_opinions.hpp"

#include "harness/check/screening.hpp"
#include "harness/triage/in_ptx.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

void gather_for_source(const Lab& lab, Sample& sample) {
  sample.opinions.clear();
  if (is_compile_time(sample.failure.kind)) return;
  const Screening screening = screen(lab, sample.subject);
  sample.opinions = screening.opinions;
  const bool plain_is_right =
      is_ok(sample.blame.levels, lab.compiler().unoptimized().name) || sample.blame.levels.empty();
  if (plain_is_right && screening.fault().empty()) {
    Case subject = sample.subject;
    // What atomics add to is an input too.
    for (Argument& argument : subject.launches.at(0).arguments) {
      if (screening.emulated && screening.emulated->trace.accumulates && std::exchange(argument.unset, false))
        std::ranges::fill(argument.bytes, '\0');
    }
    std::ranges::copy(ask_compute_sanitizer(lab, std::array<const Case*, 1>{&subject}),
                      std::back_inserter(sample.opinions));
  }
  const Level& level = lab.compiler().level(sample.failure.level);
  if (level.edits_ptx()) sample.opinions.push_back(on_inlining(lab, sample.subject, level, nullptr));
  sample.suspect_reference = std::ranges::any_of(sample.opinions, &Opinion::objects);
}

}  // namespace

void investigate_any(const Lab& lab, Sample& sample, const OtherToolkits& others) {
  if (!sample.blame.done()) sample.blame = blame(lab, sample, others);
  if (sample.subject.from_user()) gather_for_source(lab, sample);
  // The PTX of a user's source may hold what the user keeps private, and is too large to reduce unasked.
  if (!sample.in_ptx && !sample.subject.from_user()) add_ptx_form(lab, sample, nullptr);
  investigate(lab, sample, others);
}

}  // namespace warpsmith
