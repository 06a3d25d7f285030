// Cuts PTX text into tokens, and reads its literals.
#pragma once

#include <stdexcept>
#include <string>

#include "generator/program/scalar.hpp"

namespace warpsmith::ptx {

/// The emulator cannot tell what the PTX does. The message names what it does not know, without the operands.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Of braces, in a function's body and in an initializer.
inline constexpr size_t kMaxNesting = 64;

struct Literal {
  enum class Kind : u8 { Integer, Single, Double };
  Kind kind = Kind::Integer;
  u64 bits = 0;

  /// The bits that it has where a value of this type is wanted, as in "f32".
  [[nodiscard]] u64 as(std::string_view type) const;
};

/// A token is a word with its dots, as in `ld.shared::cta.u32`, a string, or one other character.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { take(); }

  /// Empty at the end.
  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] bool at_literal() const;
  std::string_view take();
  /// Takes the token if it is this one.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::string_view name();
  Literal literal();
  /// A whole number from zero to `most`.
  u32 count(u32 most);

  /// For the directives that end with their line.
  void skip_line();
  void skip_past(std::string_view token);
  /// Takes `{ ... }` and returns what is between.
  std::string_view block();

  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  void skip_blanks();

  std::string_view rest_;
  std::string_view token_;
};

}  // namespace warpsmith::ptx
