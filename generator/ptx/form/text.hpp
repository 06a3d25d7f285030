// The one parser and the one printer of PTX.
#pragma once

#include <stdexcept>

#include "generator/ptx/form/module.hpp"

namespace warpsmith::ptx {

/// warpsmith cannot tell what the PTX does. The message names what it does not know, without the operands.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr size_t kMaxModuleBytes = size_t{64} << 20;
/// Of braces and brackets.
inline constexpr size_t kMaxNesting = 64;
inline constexpr size_t kMaxStatements = size_t{1} << 21;

/// Comments are dropped, but for notes. Throws Unsupported.
Module parse(std::string_view text);
/// As much of the text as is understood.
Module parse_leniently(std::string_view text);
/// A part of a function's body, as far as it is understood.
Body parse_statements(std::string_view text);

std::string print(const Module& module);
/// With its semicolon, and no line break.
std::string print(const Statement& statement);

struct Literal {
  enum class Kind : u8 { Integer, Single, Double };

  Kind kind = Kind::Integer;
  u64 bits = 0;

  /// The bits that it has where a value of this type is wanted, as in "f32".
  [[nodiscard]] u64 as(std::string_view type) const;
};
std::optional<Literal> literal_in(std::string_view text);
/// The whole numbers that a directive starts with, as in `.reqntid 32, 2`.
std::vector<u64> numbers_of(const Statement& directive);

/// One element of an initializer: a number, or some bits of a symbol's address plus that number.
struct InitialValue {
  Literal number{};
  std::string_view symbol{};
  bool generic = false;
  u64 mask = ~u64{0};
};
/// They point into the declaration. Throws Unsupported.
std::vector<InitialValue> initial_values(const Declaration& declaration);

}  // namespace warpsmith::ptx
