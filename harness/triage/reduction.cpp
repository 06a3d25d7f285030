#include "harness/triage/reduction.hpp"

namespace warpsmith {
namespace {

/// A compile that passes this share of the limit will pass the limit itself again, also on a less busy machine.
constexpr double kSafelyOverLimit = 1.5;

}  // namespace

FailureReducer::FailureReducer(const Lab& lab, const Case& original, const Failure& failure,
                               const ReductionBudget& budget)
    : lab_(lab),
      original_(original),
      failure_(failure),
      budget_(budget),
      trial_(quick_trial(failure, budget.meter)),
      reduced_{std::get<Generated>(original.origin).program},
      figures_{.from_statements = original.program()->statements()},
      last_size_(figures_.from_statements),
      last_shrank_(spent()) {}

bool FailureReducer::out_of_time() const {
  return clock_.seconds() > budget_.seconds || (last_size_ > kLargeKernel && spent() - last_shrank_ > budget_.patience);
}

void FailureReducer::shrink(bool alone, bool thorough) {
  Trial trial = trial_;
  trial.build.minimal = !alone;
  const FailureTest<ProgramPtr> still_fails = [&](std::span<const ProgramPtr> candidates, bool first_only) {
    std::vector<bool> fails =
        which_fail(lab_, make_cases(candidates), failure_, trial, {budget_.tries, first_only, alone});
    for (size_t i = 0; i < fails.size(); ++i) {
      if (!fails[i] || 10 * candidates[i]->statements() > 9 * last_size_) continue;
      last_size_ = candidates[i]->statements();
      last_shrank_ = spent();
    }
    return fails;
  };
  std::vector<ProgramPtr> earlier = std::move(reduced_.earlier);
  reduced_ = reduced_.program->reduce(still_fails, {.failures_are_costly = is_costly(failure_.kind),
                                                    .thorough = thorough,
                                                    .out_of_time = [&] { return out_of_time(); }});
  // A stricter test may have to step back past the start of this round.
  std::ranges::move(reduced_.earlier, std::back_inserter(earlier));
  reduced_.earlier = std::move(earlier);
  figures_.candidates += reduced_.candidates;
  figures_.seconds = clock_.seconds();
}

/// Steps back to the last program that also fails alone in a new process. Returns whether it had to.
/// A step can make a failure lean on the kernels around it, or on what earlier ones left in registers.
bool FailureReducer::step_back() {
  Trial trial = trial_;
  trial.queue = Queue::Fresh;
  auto stands = [&](const ProgramPtr& program) {
    return static_cast<bool>(which_fail(lab_, std::array{make_case(program)}, failure_, trial,
                                        {.tries = budget_.tries, .first_only = true})[0]);
  };
  if (reduced_.earlier.empty() || stands(reduced_.program)) return false;
  // Programs that stand need not all come first, so this is a bisection that only ever keeps one that does.
  size_t good = 0;
  for (size_t bad = reduced_.earlier.size(); bad - good > 1;) {
    const size_t middle = (good + bad) / 2;
    (stands(reduced_.earlier[middle]) ? good : bad) = middle;
  }
  reduced_.program = std::move(reduced_.earlier[good]);
  reduced_.earlier.resize(good);
  return true;
}

std::optional<Sample> FailureReducer::confirm_smallest(Queue queue) const {
  const Case smallest = make_case(reduced_.program);
  // A rare level is not part of the bug if the usual one now fails too.
  Failure plainest = failure_;
  plainest.level = lab_.compiler().main_level().name;
  if (failure_.level == plainest.level ||
      !which_fail(lab_, {&smallest, 1}, plainest, trial_, {.tries = budget_.tries})[0])
    plainest = failure_;
  return confirm(lab_, smallest, plainest, budget_.meter, queue);
}

std::optional<Sample> FailureReducer::draft() {
  shrink(false, false);
  return confirm_smallest(Queue::Triage);
}

std::optional<Sample> FailureReducer::finish() {
  shrink(false);
  // Where a try is cheap, it may as well be the one that confirms.
  std::optional<Sample> sample = is_costly(failure_.kind) ? std::nullopt : confirm_smallest(Queue::Fresh);
  if (!sample || sample->flaky()) {
    const bool stepped = step_back();
    if (stepped) {
      shrink(true);
      step_back();
    }
    if (stepped || !sample) sample = confirm_smallest(Queue::Fresh);
  }
  // Where the compiler's time grows with the program, the last steps leave one that is only slow.
  if (!sample && failure_.kind == Kind::CompilerHang) {
    trial_.build.time_share = kSafelyOverLimit;
    step_back();
    shrink(true);
    sample = confirm(lab_, make_case(reduced_.program), failure_, budget_.meter);
  }
  if (!sample) sample = confirm(lab_, original_, failure_, budget_.meter);
  if (!sample) return sample;
  sample->reduction = figures_;
  sample->reduction.to_statements = sample->subject.program()->statements();
  sample->original[kOriginalFile] = original_.program()->text();
  return sample;
}

}  // namespace warpsmith
