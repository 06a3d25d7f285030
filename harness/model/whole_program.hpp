// What is compared of a program with its own main.
#pragma once

#include "harness/model/outcome.hpp"

namespace warpsmith {

/// What a whole program leaves: its standard output, and a summary with its exit status and its count of lines.
Launch program_launch();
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
