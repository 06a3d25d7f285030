#include "harness/check/data_file.hpp"

#include <bit>
#include <charconv>
#include <cmath>

#include "generator/core/launch.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/files.hpp"
#include "harness/support/words.hpp"

namespace warpsmith {
namespace {

std::string low_bytes(u64 bits, unsigned count) { return {reinterpret_cast<const char*>(&bits), count}; }
bool is_hex(std::string_view word) { return word.starts_with("0x") || word.starts_with("0X"); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

template <class T>
std::optional<T> parse_real(std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  if (word.size() > 1 && (word.back() == 'f' || word.back() == 'F') &&
      word.find_first_of(".eE") != std::string_view::npos)
    word.remove_suffix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

std::optional<u64> real_bits(std::string_view word, std::string_view type) {
  if (type == "f64") {
    const auto value = parse_real<double>(word);
    return value ? std::optional(std::bit_cast<u64>(*value)) : std::nullopt;
  }
  const auto value = parse_real<float>(word);
  if (!value || type == "f32") return value ? std::optional<u64>(std::bit_cast<u32>(*value)) : std::nullopt;
  const u16 bits = type == "f16" ? std::bit_cast<u16>(static_cast<_Float16>(*value))
                                 : std::bit_cast<u16>(static_cast<__bf16>(*value));
  const bool infinite = (bits & 0x7fff) == (type == "f16" ? 0x7c00 : 0x7f80);
  return infinite && std::isfinite(*value) ? std::nullopt : std::optional<u64>(bits);
}

bool has_fraction(std::string_view word) {
  return !is_hex(word) && word.find_first_not_of("+-0123456789") != std::string_view::npos && parse_real<double>(word);
}

/// A comma may part two numbers, or be the decimal point or the mark of thousands in one.
void refuse_ambiguity(const DataText& data, bool reals) {
  bool tight = false;
  bool other_separator = false;
  bool several_in_a_field = false;
  size_t number = 0;
  for (const std::string& whole :
       split(replace_all(replace_all(std::string(data.text), "\r\n", "\n"), "\r", "\n"), '\n')) {
    const std::string_view line = trim(std::string_view(whole).substr(0, whole.find('#')));
    ++number;
    if (line.find_first_not_of(",;") == std::string_view::npos) continue;
    char last = ',';
    unsigned commas = 0;
    for (size_t at = 0; at < line.size(); ++at) {
      const char c = line[at];
      const bool separator = c == ',' || c == ';';
      if (separator && (last == ',' || last == ';'))
        throw UsageError(fmt::format("{}, line {}: a cell is empty; write a number in it, or take its {:?} out",
                                     data.origin, number, c));
      const bool inside =
          c == ',' && at > 0 && at + 1 < line.size() && is_digit(line[at - 1]) && is_digit(line[at + 1]);
      tight = tight || inside;
      other_separator = other_separator || c == ';' || c == '\t';
      commas = c == ' ' ? 0 : commas + (inside ? 1 : 0);
      several_in_a_field = several_in_a_field || commas > 1 || c == '.' || c == 'x';
      if (c != ' ' && c != '\t') last = c;
    }
  }
  if (tight && (other_separator || (reals && !several_in_a_field)))
    throw UsageError(data.origin +
                     " is ambiguous: a comma between digits may be a decimal point, or part two numbers; write 1.5 for "
                     "the one and 1, 5 for the other");
}

struct Survey {
  bool fractions = false;
  bool hex = false;
  double largest = 0;
};

Survey survey(std::string_view text) {
  Survey found;
  each_word(text, [&](std::string_view word, size_t) {
    found.fractions = found.fractions || has_fraction(word);
    found.hex = found.hex || is_hex(word);
    found.largest = std::max(found.largest, std::fabs(parse_real<double>(word).value_or(0)));
  });
  return found;
}

/// The type of each number. Empty: it is a 32-bit word.
std::string type_of_numbers(const DataText& data, const Announce& note) {
  const std::string& element = data.element;
  if (data.typed || element == kRecordElement) return element;
  const Survey found = survey(data.text);
  if (found.fractions) return is_float_type(element) ? element : (element.empty() ? "f32" : "");
  if (element.empty() || found.hex) return "";
  // As bits, a smaller whole number is a subnormal float, which nobody means.
  const double least_bits = bytes_of_number(element) == 2 ? 1 << 10 : 1 << 23;
  if (is_float_type(element) && found.largest < least_bits) return element;
  if (element != "i32" && element != "u32")
    note(fmt::format("{0} is read as 32-bit words; for one {1} in each number, give {1}:{0}", data.origin, element));
  return "";
}

}  // namespace

unsigned bytes_of_number(std::string_view type) {
  static const std::map<std::string_view, unsigned> sizes{{"i8", 1},  {"u8", 1},   {"i16", 2}, {"u16", 2},
                                                          {"i32", 4}, {"u32", 4},  {"i64", 8}, {"u64", 8},
                                                          {"f16", 2}, {"bf16", 2}, {"f32", 4}, {"f64", 8}};
  const auto found = sizes.find(type);
  return found == sizes.end() ? 0 : found->second;
}

std::optional<std::string> number_bytes(std::string_view word, std::string_view type) {
  const unsigned size = bytes_of_number(type);
  if (size == 0) return std::nullopt;
  const auto bits = is_float_type(type) && !is_hex(word) ? real_bits(word, type) : parse_integer(word, size);
  return bits ? std::optional(low_bytes(*bits, size)) : std::nullopt;
}

std::string parse_data(const DataText& data, const Announce& note) {
  if (contains(data.text, std::string_view("\0", 1)))
    throw UsageError(data.origin + " holds a NUL byte; save it as UTF-8 text");
  refuse_ambiguity(data, is_float_type(data.element));
  const std::string type = type_of_numbers(data, note);
  std::string bytes;
  each_word(data.text, [&](std::string_view word, size_t line) {
    const std::string_view own =
        type == kRecordElement ? (has_fraction(word) ? "f32" : "u32") : (type.empty() ? "u32" : std::string_view(type));
    const auto number = number_bytes(word, own);
    if (!number && own == "u32") {
      throw UsageError(fmt::format("{}, line {}: {:?} is no 32-bit word; {}", data.origin, line, word.substr(0, 40),
                                   has_fraction(word)
                                       ? "the kernel takes integers there, so give f32:FILE if these are its bits"
                                       : "write words like 0x1f, 31 or -1, in UTF-8"));
    }
    if (!number)
      throw UsageError(fmt::format("{}, line {}: {:?} is no {}", data.origin, line, word.substr(0, 40), own));
    if (bytes.size() / 4 >= kMaxBufferWords)
      throw UsageError(fmt::format("{} is over the limit of {} words", data.origin, kMaxBufferWords));
    bytes += *number;
  });
  if (bytes.empty()) throw UsageError(data.origin + " holds no words");
  return bytes;
}

std::string read_data(const std::string& spec, const std::string& element, const Announce& note) {
  const std::string start = spec.substr(0, spec.find(':'));
  std::error_code absent;
  const bool typed = start != spec && bytes_of_number(start) != 0 && !fs::exists(spec, absent);
  const std::string path = typed ? spec.substr(start.size() + 1) : spec;
  return parse_data({read_file(path), path, typed ? start : element, typed}, note);
}

}  // namespace warpsmith
