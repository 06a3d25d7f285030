// Checks one kernel that may have come from anywhere, and says whose fault a failure is.
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

/// What the source's own checks have found.
struct Screening {
  std::string fault;        ///< Not empty: the source or the expected output is at fault, not the compiler.
  std::string not_on_host;  ///< Why the host could not run it.
};

/// Runs a source on the host, so that the GPU gets no kernel that could hang or fault by its own doing.
Screening screen(const Lab& lab, const Case& subject);

/// Where nothing is expected of a buffer, or only of its start, expects what the first level that ran has left.
void adopt_witness(Case& subject, std::span<const Outcome> outcomes);

struct CheckResult {
  std::vector<Row> levels;
  std::vector<Sample> samples;  ///< One for each way of failing.
  std::string source_fault;
  std::vector<std::string> notes;
};

/// Tries every level with the lab's toolkit. `sanitize` asks compute-sanitizer even if nothing fails.
CheckResult check(const Lab& lab, Case subject, const Screening& screening, bool sanitize);

/// C-Vise's question: does the finding's failure show with this text as its source, through no fault of the text?
/// If so, the case with the new source and what is expected of it.
std::optional<Case> still_interesting(const Lab& lab, const Sample& sample, std::string source);

}  // namespace warpsmith
