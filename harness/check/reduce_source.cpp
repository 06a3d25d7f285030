#include "harness/check/reduce_source.hpp"

#include "harness/check/interesting.hpp"
#include "harness/languages/languages.hpp"
#include "harness/support/parallel.hpp"
#include "harness/triage/in_ptx.hpp"

namespace warpsmith {
namespace {

std::optional<Sample> cut_lines(const Lab& lab, Sample sample, double seconds) {
  const ProgramPtr whole = find_language("ptx").adopt({.source = sample.subject.source, .name = sample.subject.kernel});
  if (!whole)
    throw UsageError("this PTX cannot be reduced: it has no such kernel, or syntax that warpsmith does not read");
  const Stopwatch clock;
  sample.subject.kernel = whole->kernel().name;
  auto interesting = [&](const ProgramPtr& program) {
    return still_interesting(lab, sample, {program->kernel().source});
  };
  const FailureTest<ProgramPtr> still_fails = [&](std::span<const ProgramPtr> candidates, bool first_only) {
    std::vector<char> fails(candidates.size());
    std::atomic<bool> found = false;
    parallel_for(candidates.size(), lab.cores().count(), [&](size_t i) {
      if (!(first_only && found) && clock.seconds() < seconds && interesting(candidates[i])) found = true, fails[i] = 1;
    });
    return std::vector<bool>(fails.begin(), fails.end());
  };
  const ReducedTo<ProgramPtr> reduced = whole->reduce(
      still_fails, {.failures_are_costly = true, .out_of_time = [&] { return clock.seconds() > seconds; }});
  const std::optional<Case> smaller = interesting(reduced.program);
  std::optional<Sample> result = smaller ? confirm(lab, *smaller, sample.failure) : std::nullopt;
  if (result)
    result->reduction = {whole->statements(), reduced.program->statements(), reduced.candidates, clock.seconds()};
  return result;
}

}  // namespace

std::optional<Sample> reduce_users_ptx(const Lab& lab, const Sample& sample, double seconds) {
  // A crash is left to the ptxas that the user has named, and not to the one in NVRTC.
  std::optional<Sample> result = is_compile_time(sample.failure.kind)
                                     ? std::nullopt
                                     : reduce_in_ptx(lab, sample, {.seconds = seconds, .tries = sample.tries_needed()});
  if (!result) result = cut_lines(lab, sample, seconds);
  if (result) result->original = {{"original.ptx", sample.subject.source}};
  return result;
}

}  // namespace warpsmith
