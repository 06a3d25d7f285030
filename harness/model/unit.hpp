// A kernel with all that is needed to test it, and many of them as one translation unit.
#pragma once

#include <fmt/format.h>

#include <map>
#include <variant>

#include "generator/core/language.hpp"
#include "harness/model/outcome.hpp"
#include "harness/support/files.hpp"

namespace warpsmith {

/// A reduced kernel with more statements is costly to try, so triage asks fewer questions of it.
inline constexpr size_t kLargeKernel = 40;
inline constexpr size_t kMostVariantsOfLarge = 8;

/// Files of a user's. Nothing is known of what they compute.
struct UserSource {
  std::vector<std::string> parts{};         ///< Empty if there is only one file.
  bool must_link = false;                   ///< The parts call each other's device code, so every level links them.
  std::vector<fs::path> include_folders{};  ///< Never stored: a finding has the user's headers in its source.
};
struct UserKernel : UserSource {};
/// It has its own main. Its one launch has the "buffers" of program_launch.
struct UserProgram : UserSource {
  std::vector<std::string> arguments{};
  std::map<std::string, std::string> data{};  ///< The files in its working folder, by their paths from there.
};

struct Generated {
  ProgramPtr program;
};
/// Several generated programs in one source, of which one runs.
struct GeneratedUnit {
  const Language* language = nullptr;
  std::vector<std::string> parts{};  ///< The source as units to link.
};

using Subject = std::variant<UserKernel, UserProgram, Generated, GeneratedUnit>;

struct Case {
  std::string source;
  std::string kernel;
  SourceNeeds needs{};
  bool minimal = false;  ///< Its failure needs the compiler to leave its headers out, as in a campaign.
  std::vector<Launch> launches{};
  std::vector<ExpectedOutput> expected{};  ///< One for each launch; none if only levels are compared.
  const SourceFormat* format = &kCudaSource;
  Subject origin{};

  template <class Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(origin);
  }
  [[nodiscard]] bool from_user() const { return is<UserKernel>() || is<UserProgram>(); }
  [[nodiscard]] bool is_ptx() const { return format == &kPtxSource; }
  /// Null unless it is Generated.
  [[nodiscard]] const AnyProgram* program() const;
  /// Null for a user's source.
  [[nodiscard]] const Language* language() const;
  /// Empty for a user's source.
  [[nodiscard]] std::string_view language_name() const { return language() != nullptr ? language()->name : ""; }
  /// An empty one for a generated source.
  [[nodiscard]] const UserSource& user() const;
  /// A generated source becomes a user's kernel.
  UserSource& as_users();

  /// The files that it is made of.
  [[nodiscard]] std::vector<std::string> files() const {
    return user().parts.empty() ? std::vector{source} : user().parts;
  }
  void set_files(std::vector<std::string> all);
  /// Whether it is generated, and includes a library's headers.
  [[nodiscard]] bool has_libraries() const { return !from_user() && !leading_includes(source).empty(); }
};

inline constexpr size_t kMaxParts = 16;

Case make_case(ProgramPtr program);
std::vector<Case> make_cases(std::span<const ProgramPtr> programs);

struct Unit {
  std::vector<const Case*> cases;
  std::string source;
  std::vector<std::string> kernels;  ///< The name of each case's kernel in `source`.
  SourceNeeds needs;
  bool minimal = false;

  /// The namespace around a case's CUDA source, with "::".
  [[nodiscard]] std::string scope(size_t index) const {
    return cases.size() == 1 ? "" : fmt::format("case{}::", index);
  }
};

/// A single case is its own unit. Several, all of one format, each get names of their own.
Unit make_unit(std::vector<const Case*> cases);

/// The sources for a level that links: two, or the one of a user's file.
std::vector<std::string> linked_sources(const Unit& unit);
/// The file of such a source, as in "unit1.cu".
std::string part_file(size_t index);

/// One kernel of a unit as a case that carries the whole unit's source.
Case case_in_unit(const Unit& unit, size_t index);

std::vector<const Case*> pointers_to(std::span<const Case> cases);

}  // namespace warpsmith
