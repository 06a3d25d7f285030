// A kernel with all that is needed to test it, and many of them as one translation unit.
#pragma once

#include <memory>
#include <span>

#include "generator/emit/cuda.hpp"
#include "generator/program/layout.hpp"
#include "harness/model/outcome.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

struct Case {
  std::string source;
  std::string kernel;
  SourceNeeds needs{};
  bool minimal = false;  ///< Its failure needs the compiler to leave its headers out, as in a campaign.
  std::vector<Launch> launches{};
  std::vector<ExpectedOutput> expected{};  ///< One for each launch; none if only levels are compared.
  /// Null for a source that did not come from a program.
  std::shared_ptr<const Program> program{};
  std::vector<std::string> parts{};  ///< The source as units to link, where no program can give them.

  // For a user's source.
  bool must_link = false;      ///< Its parts call each other's device code, so every level links them.
  bool whole_program = false;  ///< It has its own main. Its one launch has the "buffers" of program_launch.
  std::vector<fs::path> include_folders{};  ///< Never stored: a finding has the user's headers in its source.
  bool generated = false;                   ///< It is made of programs, though it may have none of its own.

  /// Whether nothing is known of its source.
  [[nodiscard]] bool foreign() const { return !program && !generated; }
  /// The files that it is made of.
  [[nodiscard]] std::vector<std::string> files() const {
    return foreign() && !parts.empty() ? parts : std::vector{source};
  }
  /// The `#include` lines that a generated source starts with.
  [[nodiscard]] std::string includes() const;
  void set_files(std::vector<std::string> all);
};

inline constexpr size_t kMaxParts = 16;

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
/// Whether the output is that of a program which ended with status 0.
bool ended_well(const RunOutput& output);

Case make_case(Program program, std::vector<ExpectedOutput> expected);
/// Adds the guards that the program needs. Nothing if the reference refuses it.
std::optional<Case> try_case(Program program);

/// The text in a program file, which may be packed with gzip. Throws UsageError that names `origin`.
std::string program_text(std::string_view bytes, const std::string& origin);
inline std::string read_program_text(const fs::path& path) { return program_text(read_file(path), path); }
/// Reads a program file. Throws UsageError if it is malformed or the reference refuses it.
Case load_program(const fs::path& path);

struct Unit {
  std::vector<const Case*> cases;
  std::string source;
  std::vector<std::string> kernels;  ///< The name of each case's kernel in `source`.
  std::vector<std::string> scopes;   ///< The namespace around it, with "::".
  SourceNeeds needs;
  bool minimal = false;
};

/// A single case is its own unit. Several each get a namespace and a kernel name.
Unit make_unit(std::vector<const Case*> cases);

/// The sources for a level that links: two, or the one of a user's file.
std::vector<std::string> linked_sources(const Unit& unit);
/// The file of such a source, as in "unit1.cu".
std::string part_file(size_t index);

/// One kernel of a unit as a case that carries the whole unit's source.
Case case_in_unit(const Unit& unit, size_t index);

std::vector<const Case*> pointers_to(std::span<const Case> cases);

}  // namespace warpsmith
