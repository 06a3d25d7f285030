// Whether two failures are proven to have one cause. docs/grouping.md has the rules in words.
#pragma once

#include "harness/model/evidence.hpp"

namespace warpsmith {

bool same_cause(const Evidence& a, const Evidence& b);

/// Whether both crash with one message or address, hang in one function, or come from one line of a header.
bool share_place(const Evidence& a, const Evidence& b);

/// Whether one part of one compiler may be at fault in both.
bool may_lie_in_one_part(const Evidence& a, const Evidence& b);

}  // namespace warpsmith
