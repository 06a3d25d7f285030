// What bulk copies, tensor copies and `wgmma` share.
#pragma once

#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {

/// Asynchronous work moves shared memory in chunks of so many bytes.
inline constexpr u32 kChunk = 16;

/// Where a shared address leads when the chunks of each row of `span` bytes are swizzled. A span of one chunk is none.
constexpr u64 swizzled(u64 address, u32 span) { return address ^ (address >> 3 & (span - kChunk)); }

/// A copy into shared memory, whose bytes an mbarrier counts. `copy(address, job)` makes it, and returns those bytes.
/// With `blocks`, a mask of ranks, that happens at the same places of each of them.
void copy_counted(Thread& thread, const Term& to, const Term& barrier, std::optional<u32> blocks,
                  const std::function<u32(u64, Job)>& copy);

}  // namespace warpsmith::ptx
