// What a lab can build: which programs, at which levels, and whose turn it is.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

/// Why such a case cannot be built at the level.
std::optional<std::string> lacks(const Case& subject, const Level& level);
/// Why a generated program cannot be built here: it has an operation that is too new, or whose result cannot be
/// foretold.
std::optional<std::string> lacks(const Lab& lab, const Case& subject);
/// Why nothing can be built at the level here. Where that is in doubt, an empty kernel is tried, once.
std::optional<std::string> lacks(const Lab& lab, const Level& level);
/// That reason, as far as it is known without a try.
std::optional<std::string> plainly_lacks(const Lab& lab, const Level& level);
/// Throws UsageError or MachineError if what the user has chosen builds nothing.
void check_choice(const Lab& lab);

/// The lab for each kind of source. Throws as check_choice does, and UsageError if there is none.
Lab lab_for(const Lab& lab, const SourceFormat& format);

/// What the user should know of generated sources of that kind here. Mostly empty.
std::string note_on(const Lab& lab, const SourceFormat& format);

/// The user's levels, or else the witness and the main level.
Levels basic_levels(const Lab& lab);
/// Those, without a witness that the toolkit lacks.
Levels usual_levels(const Lab& lab);
/// The other levels in their rotation; none if the user has chosen.
Levels third_levels(const Lab& lab);
/// The user's levels, or else all that the toolkit has.
Levels all_levels(const Lab& lab);
/// The levels of these names that the lab has; or else its main level.
Levels same_levels(const Lab& lab, std::span<const Level> levels);
/// Those that all_levels leaves out, each with why.
std::vector<TextRow> levels_left_out(const Lab& lab);
/// The other architecture whose turn it is. On a GPU few rounds have one. Where PTX is only compiled, all do.
std::optional<Arch> other_arch(const Lab& lab, u64 round);

}  // namespace warpsmith
