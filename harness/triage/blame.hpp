// Finds where a bug lies: in which stage, levels, versions and architectures; and what gets around it.
#pragma once

#include "harness/model/bug.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {

/// What a bug is tried on, besides the lab's own toolkit.
struct OtherToolkits {
  std::vector<Toolkit> toolkits{};  ///< The versions of the lab's compiler, oldest first.
  std::optional<Toolkit> sibling{};

  static OtherToolkits find(const Lab& lab);
  /// The ptxas of each.
  [[nodiscard]] OtherToolkits back_ends() const;
};

/// What grouping needs: the stage, and the levels, versions and architectures.
Blame locate(const Lab& lab, const Sample& sample, const OtherToolkits& others, Meter* meter);
/// Adds what only a report needs: the sibling compiler's row, and the workarounds.
void advise(const Lab& lab, const Sample& sample, const OtherToolkits& others, Meter* meter, Blame& blame);
/// Both.
Blame blame(const Lab& lab, const Sample& sample, const OtherToolkits& others, Meter* meter = nullptr);

/// A version has fixed a bug only if the bug's other samples pass too. This tries them, and mends the blame.
void try_samples_where_it_passes(const Lab& lab, Bug& bug, const OtherToolkits& others);

/// For a finding of format 1 to 3, which may advise the good level's flags alone.
void update_level_advice(Sample& sample);

/// Of the levels that differ only in effort, the highest at which the bug does not show. Null if there is none.
const Level* best_good_level(const Compiler& compiler, const Blame& blame);

}  // namespace warpsmith
