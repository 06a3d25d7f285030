// Cuts PTX text into tokens, for the parser.
#pragma once

#include "generator/ptx/form/text.hpp"

namespace warpsmith::ptx {

bool ends_with_semicolon(std::string_view directive);

/// A token is a word with its dots, as in `ld.shared::cta.u32`, a string, or one other character.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text), token_(text.substr(0, 0)) { take(); }

  /// Empty at the end.
  [[nodiscard]] std::string_view peek() const { return token_; }
  [[nodiscard]] bool at_name() const;
  [[nodiscard]] bool at_number() const { return !token_.empty() && token_[0] >= '0' && token_[0] <= '9'; }
  std::string_view take();
  /// Takes the token if it is this one.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::string_view name();
  /// A whole number from zero to `most`.
  u64 count(u64 most);
  /// Cuts a token such as `.reg.b32` after its first word.
  void split_directive();

  /// Where the next token starts.
  [[nodiscard]] const char* position() const { return token_.data(); }
  /// The text from there to the end of the last token that was taken.
  [[nodiscard]] std::string_view since(const char* start) const { return {start, std::max(start, taken_end_)}; }
  /// The blanks and comments before the next token.
  [[nodiscard]] std::string_view gap() const { return {taken_end_, position()}; }
  /// Takes tokens up to one of the characters of `ends` that is in no bracket.
  std::string_view until(std::string_view ends);

  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  void skip_blanks();

  std::string_view rest_;
  std::string_view token_;
  const char* taken_end_ = nullptr;
};

}  // namespace warpsmith::ptx
