// A kernel with all that is needed to test it, and many of them as one translation unit.
#pragma once

#include <memory>
#include <span>

#include "generator/program/layout.hpp"

namespace warpsmith {

struct Case {
  std::string source;
  std::string kernel;
  std::vector<std::string> options{};  ///< That the source needs.
  std::vector<Launch> launches{};
  std::vector<ExpectedOutput> expected{};  ///< One for each launch; none if only configurations are compared.
  /// Null for a source that did not come from a program.
  std::shared_ptr<const Program> program{};
};

Case make_case(Program program, std::vector<ExpectedOutput> expected);
/// Adds the guards that the program needs. Nothing if the reference refuses it.
std::optional<Case> try_case(Program program);

struct Unit {
  std::vector<const Case*> cases;
  std::string source;
  std::vector<std::string> kernels;  ///< The name of each case's kernel in `source`.
  std::vector<std::string> scopes;   ///< The namespace around it, with "::".
  std::vector<std::string> options;
};

/// A single case is its own unit. Several each get a namespace and a kernel name.
Unit make_unit(std::vector<const Case*> cases);

/// One kernel of a unit as a case that carries the whole unit's source.
Case case_in_unit(const Unit& unit, size_t index);

std::vector<const Case*> pointers_to(std::span<const Case> cases);

}  // namespace warpsmith
