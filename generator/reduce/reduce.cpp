#include "generator/reduce/reduce.hpp"

#include <algorithm>
#include <unordered_set>

#include "generator/edit/complexity.hpp"
#include "generator/edit/tidy.hpp"
#include "generator/program/text.hpp"
#include "generator/program/typing.hpp"
#include "generator/reduce/change.hpp"
#include "generator/reduce/passes.hpp"
#include "generator/reference/reference.hpp"

namespace warpsmith {
namespace {

using Pass = Edits (*)(const Program&);
using Choice = std::vector<const Edit*>;

/// Candidates, and the edits that made each.
struct Candidates {
  std::vector<Candidate> candidates;
  std::vector<Choice> choices;
};

class Reducer {
 public:
  Reducer(Program program, const StillFails& still_fails, const ReduceOptions& options)
      : best_{std::move(program)}, still_fails_(still_fails), options_(options) {}

  Reduced run() {
    while (run_round() && options_.thorough) cures_.clear();
    return std::move(best_);
  }

 private:
  /// Until no edit is left that is not among the cures. Returns whether that has changed the program.
  bool run_round() {
    const size_t steps = best_.earlier.size();
    using namespace passes;
    // The passes that remove much come first and reach their own fixed point, since a small program makes every
    // later candidate cheap to compile.
    const std::vector<Pass> coarse{drop_whole_spellings, keep_one_output,   shrink_launch,  simplify_tables,
                                   delete_runs,          delete_statements, delete_signals, unwrap_control_flow};
    const std::vector<Pass> fine{drop_single_spellings,
                                 read_values_from_inputs,
                                 simplify_expressions,
                                 simplify_functions,
                                 split_aggregates,
                                 inline_variables,
                                 simplify_declarations,
                                 show_one_value,
                                 show_wide_values,
                                 compute_values_plainly,
                                 name_idioms};
    for (bool progress = true; progress;) {
      while (run_passes(coarse, false)) {
      }
      progress = run_passes(fine, true) || run_passes({simplify_constants, simplify_inputs}, false);
    }
    return best_.earlier.size() != steps;
  }

  /// `with_cleanup` removes the code that a pass has made dead before the next pass looks at it.
  bool run_passes(const std::vector<Pass>& list, bool with_cleanup) {
    bool progress = false;
    for (Pass pass : list) {
      if (!run_pass(pass)) continue;
      progress = true;
      if (with_cleanup) run_pass(passes::keep_one_output);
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
      infer_types(program);
      remove_unused(program);
    } catch (const MalformedProgram&) {
      return;
    }
    const Complexity limit = complexity(best_.program);
    if (complexity(program) >= limit) return;
    ReferenceResult result = guard_and_run(program);
    if (!result || complexity(program) >= limit || passed_.contains(key(program)) || cures_.contains(edit_to(program)))
      return;
    if (std::ranges::count(batch.candidates, program, &Candidate::program) != 0) return;
    batch.candidates.push_back({std::move(program), std::move(result.outputs)});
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
    std::vector<std::pair<Complexity, size_t>> order;
    order.reserve(batch.candidates.size());
    for (size_t i = 0; i < batch.candidates.size(); ++i) order.emplace_back(complexity(batch.candidates[i].program), i);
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
        passed_.insert(key(batch.candidates[i].program));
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
    if (!together.empty() && complexity(combined.candidates[together[0]].program) < complexity(result)) {
      result = std::move(combined.candidates[together[0]].program);
      took_all = together[0] == 0;
    }
    cures_.merge(std::exchange(new_cures_, {}));
    best_.earlier.push_back(std::exchange(best_.program, std::move(result)));
    return took_all;
  }

  [[nodiscard]] u64 edit_to(const Program& program) const {
    return sum_of_nodes(program) - sum_of_nodes(best_.program);
  }
  static size_t key(const Program& program) { return std::hash<std::string>{}(to_text(program)); }

  Reduced best_;
  const StillFails& still_fails_;
  const ReduceOptions& options_;
  std::unordered_set<size_t> passed_;
  /// The edits that have made the failure go in earlier programs. They nearly always do so again.
  std::unordered_set<u64> cures_;
  std::unordered_set<u64> new_cures_;  ///< In the best one. The same edit at another site still gets its turn there.
};

}  // namespace

Reduced reduce(Program program, const StillFails& still_fails, const ReduceOptions& options) {
  return Reducer(std::move(program), still_fails, options).run();
}

}  // namespace warpsmith
