// What the user's own flags mean: to the oracle, and to the steps of a build that are not the compiler itself.
#pragma once

#include <optional>

#include "generator/core/platform.hpp"

namespace warpsmith {

/// Throws UsageError for a flag that changes what is built, or under which generated programs are not well defined.
void check_flags(std::span<const std::string> flags);

/// nvcc hands its options on through a shell. Whether that shell would take a part of one for a command.
bool nvcc_would_evaluate(std::span<const std::string> options);

Floats floats_under(std::span<const std::string> flags);

/// Whether one of them says if operations may be fused, so that warpsmith must not say it too.
bool sets_contraction(std::span<const std::string> flags);

/// The C++ standard that they set, as in 17; zero if they set none.
u32 standard_under(std::span<const std::string> flags);

/// The flags for these macros, as NAME or NAME=VALUE, and for a standard such as "c++20". Throws UsageError.
std::vector<std::string> source_flags(std::span<const std::string> macros, const std::string& standard);
/// Those that any compiler takes and that change what the source says: macros, folders of headers and the standard.
std::vector<std::string> preprocessor_flags(std::span<const std::string> flags);
/// The flags for a ptxas that is the whole compiler, in the form that flags_for_ptxas reads.
std::vector<std::string> as_ptxas_flags(std::span<const std::string> flags);
/// Whether they link a library, which may use the GPU by itself.
bool links_libraries(std::span<const std::string> flags);
/// The flag that a refusal asks for, if it only turns a feature of the language on.
std::optional<std::string> flag_asked_for(std::string_view log);

/// What the flags mean to a ptxas that runs by itself.
std::vector<std::string> flags_for_ptxas(std::span<const std::string> flags);

}  // namespace warpsmith
