// Makes new programs from old ones. The same state of `random` gives the same result on every machine.
#pragma once

#include <optional>

#include "generator/core/random.hpp"
#include "generator/cuda/grammar/profile.hpp"
#include "generator/cuda/program/program.hpp"

namespace warpsmith {

/// A changed copy that passes `validate` and uses nothing that the platform lacks. It still needs its guards and the
/// reference's consent (try_case / guard_and_run). Nothing if no mutation applied.
std::optional<Program> mutate(const Program& program, const Platform& platform, Random& random);

/// `into` with code of `from` in it, on the same terms.
std::optional<Program> splice(const Program& into, const Program& from, const Platform& platform, Random& random);

/// Whether the platform has every operation of the program.
bool fits(const Program& program, const Platform& platform);

}  // namespace warpsmith
