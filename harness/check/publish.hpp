// Cuts a finding down to what its bug needs, before it leaves the user's machine.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/languages/users_ptx.hpp"

namespace warpsmith {

/// Whether the sample has a user's source or flags, and so anything to cut.
inline bool has_users_parts(const Sample& sample) {
  return sample.subject.from_user() || has_users_kernel(sample.subject.source) || !sample.setup.flags.empty();
}

/// Preprocesses the source, and drops the flags and the declarations of the user's headers that the bug does not
/// need. Each step is kept only if the bug still shows. Where it cannot be run, the machine code must stay the same.
Sample with_only_what_it_needs(const Lab& lab, Sample sample);

/// Without the macros and the folders of headers that its source cannot read. This needs no compiler.
Sample without_unread_flags(Sample sample);

/// What `cut` has from the user's headers, folders and macros, a line for each. `stored` is the sample that it was
/// made from, or the same.
std::vector<std::string> private_parts(const Sample& cut, const Sample& stored);

}  // namespace warpsmith
