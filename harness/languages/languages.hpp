// The languages that warpsmith knows, and their programs as files.
#pragma once

#include "harness/model/unit.hpp"

namespace warpsmith {

inline constexpr const char* kDefaultLanguage = "cuda";

std::span<const Language* const> languages();
/// Throws UsageError for an unknown name.
const Language& find_language(std::string_view name);
/// Adds one more, which must live as long as the process. Call it before any thread starts.
void register_language(const Language& language);

/// From the first language that knows the trigger.
TriggerFacts about(const Trigger& trigger);

/// Null if the text does not start as a program does.
const Language* language_of(std::string_view text);
/// Throws MalformedProgram.
ProgramPtr parse_any_program(std::string_view text);
/// The text in a program file, which may be packed with gzip. Throws UsageError that names `origin`.
std::string program_text(std::string_view bytes, const std::string& origin);
inline std::string read_program_text(const fs::path& path) { return program_text(read_file(path), path); }
/// Null for a file that is no program, or cannot be read.
const Language* language_of_file(const fs::path& path);

/// Throws UsageError if the file is malformed or the reference refuses it.
ProgramPtr read_program(const fs::path& path);
inline Case load_program(const fs::path& path) { return make_case(read_program(path)); }

}  // namespace warpsmith
