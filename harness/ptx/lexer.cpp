#include "harness/ptx/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace warpsmith::ptx {
namespace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr auto kInWord = [] {
  std::array<bool, 256> table{};
  for (char c : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%."))
    table[static_cast<u8>(c)] = true;
  return table;
}();

size_t token_length(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] == '"') return std::min(text.find('"', 1), text.size() - 1) + 1;
  size_t n = 0;
  while (n < text.size()) {
    if (kInWord[static_cast<u8>(text[n])]) {
      ++n;
    } else if (n != 0 && text.substr(n).starts_with("::")) {
      n += 2;
    } else {
      break;
    }
  }
  return std::max<size_t>(n, 1);
}

template <class T, class... Base>
bool read_whole(std::string_view text, T& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

std::optional<Literal> read_literal(std::string_view text) {
  Literal literal;
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  if (prefix == 'f' || prefix == 'd') {
    literal.kind = prefix == 'f' ? Literal::Kind::Single : Literal::Kind::Double;
    return read_whole(text.substr(2), literal.bits, 16) ? std::optional(literal) : std::nullopt;
  }
  if (double value = 0; text.find('.') != std::string_view::npos && read_whole(text, value))
    return Literal{Literal::Kind::Double, std::bit_cast<u64>(value)};
  if (text.ends_with('U')) text.remove_suffix(1);
  const bool read = prefix == 'x' || prefix == 'b' ? read_whole(text.substr(2), literal.bits, prefix == 'x' ? 16 : 2)
                                                   : read_whole(text, literal.bits, text.starts_with('0') ? 8 : 10);
  return read ? std::optional(literal) : std::nullopt;
}

}  // namespace

u64 Literal::as(std::string_view type) const {
  if (kind == Kind::Double && type == "f32") return std::bit_cast<u32>(static_cast<float>(std::bit_cast<double>(bits)));
  if (kind == Kind::Single && type == "f64")
    return std::bit_cast<u64>(static_cast<double>(std::bit_cast<float>(static_cast<u32>(bits))));
  return bits;
}

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    if (static_cast<u8>(rest_[0]) <= ' ') {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("//")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      rest_.remove_prefix(std::min(rest_.find("*/", 2), rest_.size() - 2) + 2);
    } else {
      return;
    }
  }
}

std::string_view Lexer::take() {
  const std::string_view taken = token_;
  skip_blanks();
  token_ = rest_.substr(0, token_length(rest_));
  rest_.remove_prefix(token_.size());
  return taken;
}

bool Lexer::at_literal() const { return !token_.empty() && (is_digit(token_[0]) || token_[0] == '-'); }

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) refuse(fmt::format("`{}`", token));
}

std::string_view Lexer::name() {
  if (token_.empty() || !kInWord[static_cast<u8>(token_[0])] || is_digit(token_[0]) || token_[0] == '.')
    refuse("a name");
  return take();
}

Literal Lexer::literal() {
  const bool negative = accept("-");
  std::optional<Literal> literal = read_literal(token_);
  if (!literal) refuse("a number");
  take();
  if (negative && literal->kind == Literal::Kind::Integer) literal->bits = -literal->bits;
  if (negative && literal->kind == Literal::Kind::Single) literal->bits ^= u64{1} << 31;
  if (negative && literal->kind == Literal::Kind::Double) literal->bits ^= u64{1} << 63;
  return *literal;
}

u32 Lexer::count(u32 most) {
  const std::optional<Literal> literal = read_literal(token_);
  if (!literal || literal->kind != Literal::Kind::Integer || literal->bits > most)
    refuse(fmt::format("a number up to {}", most));
  take();
  return static_cast<u32>(literal->bits);
}

void Lexer::skip_line() {
  rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  take();
}

void Lexer::skip_past(std::string_view token) {
  while (!token_.empty() && token_ != token) take();
  expect(token);
}

std::string_view Lexer::block() {
  if (token_ != "{") refuse("`{`");
  const auto start = rest_.begin();
  for (size_t depth = 1; depth != 0;) {
    // Most of a module is bodies and debug sections, so this looks at no more than it must.
    rest_ = {std::ranges::find_if(rest_, [](char c) { return c == '{' || c == '}' || c == '/' || c == '"'; }),
             rest_.end()};
    take();
    if (token_.empty()) refuse("`}`");
    if (token_ == "}") --depth;
    if (token_ == "{" && ++depth > kMaxNesting) throw Unsupported(fmt::format("braces over {} deep", kMaxNesting));
  }
  return {start, take().begin()};
}

void Lexer::refuse(std::string_view wanted) const {
  throw Unsupported(fmt::format("PTX with {} in place of {}",
                                token_.empty() ? "its end" : fmt::format("{:?}", token_.substr(0, 40)), wanted));
}

}  // namespace warpsmith::ptx
