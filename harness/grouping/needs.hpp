// What the kernels of two bugs both need in order to fail.
#pragma once

#include "harness/model/evidence.hpp"

namespace warpsmith {

/// Whether threads part and meet wrongly. All else about such a bug is chance.
bool diverges(const Signature& signature);

/// Whether the kernel runs wrongly only with a warp operation that has several masks. Its threads part there too.
bool splits_warp(const Evidence& bug);

/// Almost any edit can hide a bug in a loop, or one that needs much code around it. So most of its cures are chance,
/// and so are the versions and levels at which one kernel shows it.
bool is_unstable(const Signature& signature);

/// Whether both need an instruction or construct that few kernels have.
bool share_rare_cure(const Evidence& a, const Evidence& b);

/// Whether both need a pair that few kernels have.
bool share_rare_pair(const Signature& a, const Signature& b);

/// A stable kernel has few pairs, and none of its cures is chance. So there even a common pair tells.
bool are_stable_and_share_pair(const Signature& a, const Signature& b);

/// Whether their triggers start at one intrinsic. A compiler keeps facts about each instruction's result, and many
/// rules use them. So one wrong fact shows with whatever takes that result.
bool start_at_one_intrinsic(const Signature& a, const Signature& b);

/// Whether what triggers one bug cures the other.
bool cures(const Signature& one, const Signature& other);

}  // namespace warpsmith
