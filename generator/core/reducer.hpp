// The reducer: runs small passes to a fixed point. All that it knows of the failure is a predicate.
#pragma once

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "generator/core/edit.hpp"
#include "generator/core/language.hpp"

namespace warpsmith {

/// A program that the reference has accepted.
template <class Program>
struct Checked {
  Program program;
  std::vector<ExpectedOutput> expected;
};

/// `Rules` has what is particular to a language:
///   Program
///   kCoarse, kFine, kLast: lists of passes. Those that remove much are coarse. The last run when no other helps.
///   kCleanup: the pass that follows each fine one that has changed something.
///   tidy(Program&): runs after edits, and may throw MalformedProgram.
///   check(Program&): the expected output, or nothing if the program is not well defined. It may repair the program.
///   size(program): what each accepted step lowers.
///   key(program): a hash.
///   sum(program): a sum of hashes of its parts, so that the difference of two sums stands for the edit between them.
template <class Rules>
class Reducer {
 public:
  using Program = Rules::Program;
  using Pass = std::vector<EditOf<Program>> (*)(const Program&);

  Reducer(Program program, const FailureTest<Checked<Program>>& still_fails, const ReduceOptions& options)
      : best_{std::move(program)}, still_fails_(still_fails), options_(options) {}

  ReducedTo<Program> run() {
    while (run_round() && options_.thorough) cures_.clear();
    return std::move(best_);
  }

 private:
  using Edit = EditOf<Program>;
  using Edits = std::vector<Edit>;
  using Choice = std::vector<const Edit*>;

  /// Candidates, and the edits that made each.
  struct Candidates {
    std::vector<Checked<Program>> candidates;
    std::vector<Choice> choices;
  };

  /// Until no edit is left that is not among the cures. Returns whether that has changed the program.
  bool run_round() {
    const size_t steps = best_.earlier.size();
    for (bool progress = true; progress;) {
      // A small program makes every later candidate cheap to compile.
      while (run_passes(Rules::kCoarse, false)) {
      }
      progress = run_passes(Rules::kFine, true) || run_passes(Rules::kLast, false);
    }
    return best_.earlier.size() != steps;
  }

  /// `with_cleanup` removes the code that a pass has made dead before the next pass looks at it.
  bool run_passes(std::span<const Pass> list, bool with_cleanup) {
    bool progress = false;
    for (Pass pass : list) {
      if (!run_pass(pass)) continue;
      progress = true;
      if (with_cleanup) run_pass(Rules::kCleanup);
    }
    return progress;
  }

  bool run_pass(Pass pass) {
    bool progress = false;
    Edits edits = pass(best_.program);
    for (size_t next = 0; next < edits.size() && !options_.out_of_time();) {
      const size_t first = next;
      Candidates batch;
      while (next < edits.size() && batch.candidates.size() < options_.batch) add(batch, {&edits[next++]});
      if (options_.failures_are_costly) add_combinations(batch, std::vector(batch.choices));
      // Edits of the whole program cannot be combined, so only the simplest that fails is of use.
      const bool first_only = options_.failures_are_costly || std::ranges::all_of(batch.choices, [](const Choice& one) {
                                return one[0]->site == kWholeProgram;
                              });
      const std::vector<size_t> failing = test(batch, first_only);
      if (failing.empty()) continue;
      const bool took_all = accept(batch, failing) && !first_only;
      progress = true;
      // Edits that came after the batch are still as many, and still at the end of the list.
      const size_t untried = edits.size() - next;
      edits = pass(best_.program);
      next = took_all ? std::max(first, edits.size() - std::min(untried, edits.size())) : first;
    }
    return progress;
  }

  /// Adds the edited program to the batch, if it is simpler, valid and not yet tried.
  void add(Candidates& batch, const Choice& choice) const {
    Program program = best_.program;
    try {
      for (auto edit = choice.rbegin(); edit != choice.rend(); ++edit) (*edit)->apply(program);
      Rules::tidy(program);
    } catch (const MalformedProgram&) {
      return;
    }
    const auto limit = Rules::size(best_.program);
    if (Rules::size(program) >= limit) return;
    std::optional<std::vector<ExpectedOutput>> expected = Rules::check(program);
    if (!expected || Rules::size(program) >= limit || passed_.contains(Rules::key(program)) ||
        cures_.contains(edit_to(program)))
      return;
    if (std::ranges::count(batch.candidates, program, &Checked<Program>::program) != 0) return;
    batch.candidates.push_back({std::move(program), std::move(*expected)});
    batch.choices.push_back(choice);
  }

  /// Adds all the single edits together, then each half of them, and so on. It takes one edit a site.
  void add_combinations(Candidates& batch, const std::vector<Choice>& singles) const {
    Choice all;
    for (const Choice& single : singles) {
      if (std::ranges::count(all, single[0]->site, &Edit::site) == 0) all.push_back(single[0]);
    }
    std::ranges::sort(all, {}, &Edit::site);
    for (size_t parts = 1; parts <= 4 && all.size() >= 2 * parts; parts *= 2) {
      for (size_t part = 0; part < parts; ++part) {
        add(batch, {all.begin() + static_cast<std::ptrdiff_t>(all.size() * part / parts),
                    all.begin() + static_cast<std::ptrdiff_t>(all.size() * (part + 1) / parts)});
      }
    }
  }

  /// Sorts the batch, the simplest first, and returns the positions of the candidates that fail.
  std::vector<size_t> test(Candidates& batch, bool first_only) {
    std::vector<std::pair<decltype(Rules::size(best_.program)), size_t>> order;
    order.reserve(batch.candidates.size());
    for (size_t i = 0; i < batch.candidates.size(); ++i)
      order.emplace_back(Rules::size(batch.candidates[i].program), i);
    std::ranges::sort(order);
    Candidates sorted;
    for (const auto& [size, i] : order) {
      sorted.candidates.push_back(std::move(batch.candidates[i]));
      sorted.choices.push_back(std::move(batch.choices[i]));
    }
    batch = std::move(sorted);
    std::vector<size_t> failing;
    if (order.empty()) return failing;
    const std::vector<bool> fails = still_fails_(batch.candidates, first_only);
    for (size_t i = 0; i < fails.size() && (!first_only || failing.empty()); ++i, ++best_.candidates) {
      if (fails[i]) {
        failing.push_back(i);
      } else {
        passed_.insert(Rules::key(batch.candidates[i].program));
        if (const u64 edit = edit_to(batch.candidates[i].program); edit != 0) new_cures_.insert(edit);
      }
    }
    return failing;
  }

  /// Takes the simplest failing candidate, or a combination of several. Returns whether none is left over.
  bool accept(Candidates& batch, const std::vector<size_t>& failing) {
    Program result = std::move(batch.candidates[failing[0]].program);
    bool took_all = failing.size() == 1;
    std::vector<Choice> singles;
    singles.reserve(failing.size());
    for (size_t i : failing) singles.push_back(batch.choices[i]);
    Candidates combined;
    if (singles.size() > 1) add_combinations(combined, singles);
    const std::vector<size_t> together = test(combined, true);
    if (!together.empty() && Rules::size(combined.candidates[together[0]].program) < Rules::size(result)) {
      result = std::move(combined.candidates[together[0]].program);
      took_all = together[0] == 0;
    }
    cures_.merge(std::exchange(new_cures_, {}));
    best_.earlier.push_back(std::exchange(best_.program, std::move(result)));
    return took_all;
  }

  [[nodiscard]] u64 edit_to(const Program& program) const { return Rules::sum(program) - Rules::sum(best_.program); }

  ReducedTo<Program> best_;
  const FailureTest<Checked<Program>>& still_fails_;
  const ReduceOptions& options_;
  std::unordered_set<size_t> passed_;
  /// The edits that have made the failure go in earlier programs. They nearly always do so again.
  std::unordered_set<u64> cures_;
  std::unordered_set<u64> new_cures_;  ///< In the best one. The same edit at another site still gets its turn there.
};

/// AnyProgram::reduce by these rules. `wrap` takes a Program and, where that is known, its expected output.
template <class Rules>
ReducedTo<ProgramPtr> reduce_any(const typename Rules::Program& program, const FailureTest<ProgramPtr>& still_fails,
                                 const ReduceOptions& options, const auto& wrap) {
  using Program = Rules::Program;
  const FailureTest<Checked<Program>> test = [&](std::span<const Checked<Program>> candidates, bool first_only) {
    std::vector<ProgramPtr> wrapped;
    for (const Checked<Program>& one : candidates) wrapped.push_back(wrap(one.program, one.expected));
    return still_fails(wrapped, first_only);
  };
  ReducedTo<Program> reduced = Reducer<Rules>(program, test, options).run();
  ReducedTo<ProgramPtr> result{wrap(std::move(reduced.program), {}), reduced.candidates};
  for (Program& step : reduced.earlier) result.earlier.push_back(wrap(std::move(step), {}));
  return result;
}

}  // namespace warpsmith
