// What is compared of a program with its own main.
#pragma once

#include "harness/model/outcome.hpp"

namespace warpsmith {

/// What a whole program leaves: its standard output, and a summary with its exit status and its count of lines.
Launch program_launch();
/// What the executable is called in its working folder.
inline constexpr const char* kProgramName = "program";
/// The folder of a finding and of its reproducer that has a program's data files.
inline constexpr const char* kDataFolder = "files";
inline constexpr size_t kMaxDataFiles = 64;
inline constexpr size_t kMaxDataBytes = size_t{64} << 20;  ///< Of all together.

/// Whether a data file can have this path: a plain one that stays in the working folder, and is not the executable's.
bool is_data_path(const std::string& path);

/// A time or a rate that a program prints, by its unit and by its label: the pattern and the replacement of `sed -E`.
inline constexpr std::array<std::pair<const char*, const char*>, 2> kPrintedTimes{
    {{"(^|[^0-9A-Za-z_. ]|[^ ] ) *[0-9][0-9.e+-]*"
      "( ?([mun]?s|[mu]?secs?|[a-z]*seconds|[A-Za-z]*/s|[A-Za-z]*/sec|[KMGT]?(FLOP|flop|Flop)[Ss]?)($|[,;.)]| +$| "
      "+[^0-9 =]))",
      R"(\1TIME\2)"},
     {"(^|[^A-Za-z])([Tt]ime|[Ee]lapsed|[Tt]ook|[Ss]peedup|[(][mun]?s[)])([ :=])[ :=]*[0-9][0-9.e+-]*",
      R"(\1\2\3TIME)"}}};
/// Each time in the output becomes "TIME".
RunOutput program_output(const std::string& printed, int status);

}  // namespace warpsmith
