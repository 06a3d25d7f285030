// Checks one kernel that may have come from anywhere, and says whose fault a failure is.
#pragma once

#include "harness/triage/confirm.hpp"

namespace warpsmith {

/// A CUDA file whose kernel takes (const unsigned* in, unsigned* out).
struct SourceFile {
  std::string source;
  std::string kernel;  ///< Empty: the file's only `extern "C"` kernel.
  Shape shape;
  std::string input;  ///< Bytes. Empty: zeros.
  std::optional<std::string> expected;
};

/// Throws UsageError if there is no such kernel. A kernel with other parameters gets no launch, and a note.
Case case_from_source(Lab& lab, const SourceFile& file, std::vector<std::string>& notes);

struct CheckResult {
  std::vector<Row> levels;
  std::vector<Finding> findings;
  std::string source_fault;  ///< Not empty: the source or the expected output is at fault, not the compiler.
  std::vector<std::string> notes;
};

CheckResult check(Lab& lab, Case subject);

}  // namespace warpsmith
