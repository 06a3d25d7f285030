#include "harness/triage/reduction.hpp"

#include "generator/program/text.hpp"
#include "generator/program/walk.hpp"
#include "generator/reduce/reduce.hpp"
#include "generator/reference/reference.hpp"

namespace warpsmith {
namespace {

Case case_of(Program program) {
  ReferenceResult result = run_reference(program);
  return make_case(std::move(program), std::move(result.outputs));
}

/// A compile that passes this share of the limit will pass the limit itself again, also on a less busy machine.
constexpr double kSafelyOverLimit = 1.5;

/// The rounds of one reduction, which share its time.
class Rounds {
 public:
  Rounds(const Lab& lab, Program program, const Failure& failure, const ReductionBudget& budget)
      : lab_(lab), failure_(failure), budget_(budget), reduced_{std::move(program)} {}

  void shrink(Trial trial, bool alone) {
    trial.build.minimal = !alone;
    const StillFails still_fails = [&](std::span<const Candidate> candidates, bool first_only) {
      std::vector<Case> cases;
      cases.reserve(candidates.size());
      for (const Candidate& candidate : candidates) cases.push_back(make_case(candidate.program, candidate.expected));
      return which_fail(lab_, cases, failure_, trial, {budget_.tries, first_only, alone});
    };
    std::vector<Program> earlier = std::move(reduced_.earlier);
    reduced_ = reduce(std::move(reduced_.program), still_fails,
                      {.failures_are_costly = is_costly(failure_.kind),
                       .out_of_time = [&] { return clock_.seconds() > budget_.seconds; }});
    // A stricter test may have to step back past the start of this round.
    std::ranges::move(reduced_.earlier, std::back_inserter(earlier));
    reduced_.earlier = std::move(earlier);
    candidates_ += reduced_.candidates;
    seconds_ = clock_.seconds();
  }

  /// Steps back to the last program that also fails alone in a new process. Returns whether it had to.
  /// A step can make a failure lean on the kernels around it, or on what earlier ones left in registers.
  bool step_back(Trial trial) {
    trial.queue = Queue::Fresh;
    auto stands = [&](const Program& program) {
      return static_cast<bool>(which_fail(lab_, std::array{case_of(program)}, failure_, trial,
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

  [[nodiscard]] Case smallest() const { return case_of(reduced_.program); }
  [[nodiscard]] Reduction figures(const Program& from, const Program& to) const {
    return {count_statements(from), count_statements(to), candidates_, seconds_};
  }

 private:
  const Lab& lab_;
  const Failure& failure_;
  const ReductionBudget& budget_;
  Reduced reduced_;
  Stopwatch clock_;
  size_t candidates_ = 0;
  double seconds_ = 0;
};

}  // namespace

std::optional<Sample> reduce_failure(const Lab& lab, const Case& original, const Failure& failure,
                                     const ReductionBudget& budget) {
  Trial trial = quick_trial(failure, budget.meter);
  Rounds rounds(lab, *original.program, failure, budget);
  auto confirm_smallest = [&](Queue queue) {
    const Case smallest = rounds.smallest();
    // A rare level is not part of the bug if the usual one now fails too.
    Failure plainest = failure;
    plainest.level = lab.compiler().main_level().name;
    if (failure.level == plainest.level ||
        !which_fail(lab, {&smallest, 1}, plainest, trial, {.tries = budget.tries})[0])
      plainest = failure;
    return confirm(lab, smallest, plainest, budget.meter, queue);
  };
  rounds.shrink(trial, false);
  if (budget.is_enough && failure.kind == Kind::WrongOutput) {
    std::optional<Sample> draft = confirm_smallest(Queue::Triage);
    if (draft && !draft->flaky() && budget.is_enough(*draft)) return draft;
  }
  // Where a try is cheap, it may as well be the one that confirms.
  std::optional<Sample> sample = is_costly(failure.kind) ? std::nullopt : confirm_smallest(Queue::Fresh);
  if (!sample || sample->flaky()) {
    const bool stepped = rounds.step_back(trial);
    if (stepped) {
      rounds.shrink(trial, true);
      rounds.step_back(trial);
    }
    if (stepped || !sample) sample = confirm_smallest(Queue::Fresh);
  }
  // Where the compiler's time grows with the program, the last steps leave one that is only slow.
  if (!sample && failure.kind == Kind::CompilerHang) {
    trial.build.time_share = kSafelyOverLimit;
    rounds.step_back(trial);
    rounds.shrink(trial, true);
    sample = confirm(lab, rounds.smallest(), failure, budget.meter);
  }
  if (!sample) sample = confirm(lab, original, failure, budget.meter);
  if (!sample) return sample;
  sample->reduction = rounds.figures(*original.program, *sample->subject.program);
  sample->original[kOriginalFile] = to_text(*original.program);
  return sample;
}

}  // namespace warpsmith
