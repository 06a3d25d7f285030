// All that is known of one bug, and its folder. docs/formats.md describes the files.
#pragma once

#include "generator/rewrite/triggers.hpp"
#include "harness/execute/unit.hpp"
#include "harness/oracle/oracle.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

inline constexpr unsigned kFindingFormat = 1;

/// One way of failing. Two runs fail in the same way if kind and level match and, at compile time, the detail.
struct Failure {
  Kind kind = Kind::WrongOutput;
  std::string level;
  std::string detail{};
};

struct Versions {
  std::string warpsmith;
  std::string toolkit;
  std::string target;
  unsigned arch = 0;
  std::string gpu{};
  std::string driver{};
};

/// What tells a bug apart from others of its kind.
struct Signature {
  Traits traits;                      ///< Of the reduced program.
  Traits cures;                       ///< The triggers whose hiding makes the failure go.
  std::string anchor;                 ///< The rarest trait that takes part in a cure.
  bool fails_unoptimized = false;     ///< Also at O0, which puts the cause in another part of the compiler.
  std::vector<std::string> triggers;  ///< The most telling cure of each reduced program in the group.
};

/// A line of a table, as in {"12.6.85", "wrong-output"}.
struct Row {
  std::string name;
  std::string result;
  bool operator==(const Row&) const = default;
};
inline constexpr std::string_view kOk = "ok";
inline constexpr std::string_view kNotTried = "not tried";

struct Blame {
  std::string stage;  ///< Empty until blame has run.
  std::string lowest_level;
  std::vector<Row> levels;
  std::vector<Row> toolkits;
  std::string first_bad;
  std::string first_fixed;
  std::vector<Row> architectures;
  std::vector<Row> nvcc;  ///< One row, or none where there is no nvcc.
  std::vector<std::string> workarounds;
  std::string ptx{};  ///< What the PTX of the failing level computes, as a sentence. Empty if it was not emulated.
};

struct Reduction {
  size_t from_statements = 0;  ///< Zero if it has not been reduced.
  size_t to_statements = 0;
  size_t candidates = 0;
  double seconds = 0;
};

struct Finding {
  std::string id;
  Failure failure;
  Case subject;
  std::vector<std::string> options;  ///< All of the failing compile.
  Versions versions;

  std::optional<Mismatch> mismatch;
  std::vector<RunOutput> actual;
  std::string log;
  unsigned reproduced = 0;
  unsigned tries = 0;
  bool suspect_reference = false;
  bool needs_unit = false;

  Signature signature;
  Reduction reduction;
  Blame blame;
  std::vector<Row> evidence;  ///< That the source is well defined.
  std::string standalone;     ///< What the reproducer did when it was run by itself. Empty: not tried yet.

  bool known = false;
  u64 count = 1;
  double repeat_seconds = 0;  ///< The core-seconds that its repeats have cost.
  FileSet attachments;        ///< The program before reduction, samples and listings.

  [[nodiscard]] bool is_new() const { return !known && !suspect_reference; }
  /// Sorts new bugs first, then known and then suspect ones, each by falling count.
  [[nodiscard]] auto rank() const { return std::tuple(suspect_reference, known, ~count); }
  [[nodiscard]] bool flaky() const { return reproduced < tries; }
  /// The failure was seen in the emulator, and on no GPU.
  [[nodiscard]] bool emulated() const { return versions.target == kPtxTarget && !is_compile_time(failure.kind); }
  /// "deterministic", or as in "flaky (3 of 10)".
  [[nodiscard]] std::string reliability() const;
  [[nodiscard]] std::string title() const;
  /// Whether a row of its blame shows this bug. A toolkit that fails in another way has another one.
  [[nodiscard]] bool shows_in(const Row& row) const;
};

inline constexpr const char* kOriginalFile = "original.wsp";
inline constexpr const char* kProgramFile = "program.wsp";

/// The files that load_finding reads back. They hold no user name, host name or local path.
FileSet finding_files(const Finding& finding);
/// Throws UsageError for a folder that holds no finding or a damaged one.
Finding load_finding(const fs::path& folder);
/// The finding folders at or under a path, in order of their names.
std::vector<fs::path> finding_folders(const fs::path& root);

/// Reads a program file. Throws UsageError if it is malformed or the reference refuses it.
Case load_program(const fs::path& path);

}  // namespace warpsmith
