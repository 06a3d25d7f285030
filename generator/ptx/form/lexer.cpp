#include "generator/ptx/form/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace warpsmith::ptx {
namespace {

constexpr auto kInWord = [] {
  std::array<bool, 256> table{};
  for (char c : std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$%."))
    table[static_cast<u8>(c)] = true;
  return table;
}();

size_t token_length(std::string_view text) {
  if (text.empty()) return 0;
  if (text[0] == '"') {
    const size_t end = text.find('"', 1);
    if (end == std::string_view::npos) throw Unsupported("PTX with a string that does not end");
    return end + 1;
  }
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

}  // namespace

std::optional<Literal> literal_in(std::string_view text) {
  if (text.starts_with('-')) {
    std::optional<Literal> number = text.starts_with("--") ? std::nullopt : literal_in(text.substr(1));
    if (number && number->kind == Literal::Kind::Integer) number->bits = -number->bits;
    if (number && number->kind != Literal::Kind::Integer)
      number->bits ^= u64{1} << (number->kind == Literal::Kind::Single ? 31 : 63);
    return number;
  }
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
  taken_end_ = taken.data() + taken.size();
  skip_blanks();
  token_ = rest_.substr(0, token_length(rest_));
  rest_.remove_prefix(token_.size());
  return taken;
}

bool Lexer::at_name() const {
  return !token_.empty() && kInWord[static_cast<u8>(token_[0])] && !at_number() && token_[0] != '.';
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) refuse(fmt::format("`{}`", token));
}

std::string_view Lexer::name() {
  if (!at_name()) refuse("a name");
  return take();
}

u64 Lexer::count(u64 most) {
  const std::optional<Literal> literal = literal_in(token_);
  if (!literal || literal->kind != Literal::Kind::Integer || literal->bits > most)
    refuse(fmt::format("a number up to {}", most));
  take();
  return literal->bits;
}

void Lexer::split_directive() {
  const size_t end = token_.starts_with('.') ? token_.find_first_of(".%$", 1) : std::string_view::npos;
  if (end == std::string_view::npos) return;
  rest_ = {token_.data() + end, rest_.data() + rest_.size()};
  token_ = token_.substr(0, end);
}

std::string_view Lexer::until(std::string_view ends) {
  const char* start = position();
  for (size_t depth = 0; !token_.empty(); take()) {
    const char c = token_[0];
    if (depth == 0 && ends.find(c) != std::string_view::npos) break;
    if (c == '{' || c == '(' || c == '[') ++depth;
    if ((c == '}' || c == ')' || c == ']') && depth-- == 0) break;
  }
  return since(start);
}

void Lexer::refuse(std::string_view wanted) const {
  throw Unsupported(fmt::format("PTX with {} in place of {}",
                                token_.empty() ? "its end" : fmt::format("{:?}", token_.substr(0, 40)), wanted));
}

}  // namespace warpsmith::ptx
