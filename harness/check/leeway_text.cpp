// The leeway of what a whole program prints, line by line. Threads print in any order.
#include <charconv>
#include <cmath>

#include "harness/check/leeway.hpp"

namespace warpsmith {
namespace {

/// A line as its numbers and the text around them.
struct Printed {
  struct Number {
    double value = 0;
    double last_digit = 0;  ///< What one in its last place is worth.
  };
  std::string words;
  std::vector<Number> numbers;
};

Printed take_apart(std::string_view line) {
  Printed printed;
  while (!line.empty()) {
    const size_t hex =
        line.starts_with("0x") ? std::min(line.find_first_not_of("0123456789abcdef", 2), line.size()) : 0;
    double value = 0;
    const bool starts = std::isdigit(static_cast<unsigned char>(line[line[0] == '-' && line.size() > 1 ? 1 : 0])) != 0;
    const auto length =
        starts && hex == 0
            ? static_cast<size_t>(std::from_chars(line.data(), line.data() + line.size(), value).ptr - line.data())
            : 0;
    if (hex != 0) {
      // Twelve digits are an address.
      printed.words += hex == 14 ? "@" : line.substr(0, hex);
    } else if (length != 0) {
      const std::string_view number = line.substr(0, length);
      const size_t point = number.find('.');
      const bool fixed = point != std::string_view::npos && number.find_first_of("eE") == std::string_view::npos;
      printed.numbers.push_back({value, fixed ? std::pow(10.0, -static_cast<double>(length - point - 1)) : 0});
      printed.words += '#';
    } else if (line[0] != ' ') {
      printed.words += line[0];
    }
    line.remove_prefix(std::max({hex, length, size_t{1}}));
  }
  return printed;
}

bool tells_time(std::string line) {
  for (char& c : line)
    c = std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '/'
            ? static_cast<char>(std::tolower(static_cast<unsigned char>(c)))
            : ' ';
  constexpr std::array words{"ms",           "us",           "ns",   "msec",    "usec", "sec",    "secs",   "seconds",
                             "milliseconds", "microseconds", "time", "elapsed", "took", "cycles", "speedup"};
  return contains(line, "/s") || contains(line, "flop") ||
         std::ranges::any_of(words, [&](const char* word) { return has_word(line, word); });
}

bool near_lines(const Printed& one, const Printed& other) {
  return one.words == other.words &&
         std::ranges::equal(one.numbers, other.numbers, [](const Printed::Number& a, const Printed::Number& b) {
           return are_close(a.value, b.value, kSingleShare) ||
                  std::fabs(a.value - b.value) <= 1.5 * std::max(a.last_digit, b.last_digit);
         });
}

bool has_near_line(const std::string& text, const Printed& line) {
  return std::ranges::any_of(split(text, '\n'),
                             [&](const std::string& other) { return near_lines(line, take_apart(other)); });
}

bool has_line(const std::string& text, const std::string& line) { return contains("\n" + text, "\n" + line + "\n"); }

class TextLeeway : public Leeway {
 public:
  using Leeway::Leeway;

  [[nodiscard]] Likeness between(const RunOutput& one, const RunOutput& other) const override {
    Likeness worst = Likeness::Same;
    for (size_t i = 0; i < one.buffers.size(); ++i) {
      const Likeness forth = of_lines(one.buffers[i], other.buffers[i], i, kMarkInexact);
      const Likeness back = of_lines(other.buffers[i], one.buffers[i], i, kMarkInexact);
      worst = std::max({worst, forth, back});
    }
    return worst;
  }

  [[nodiscard]] Likeness to_expected(const ExpectedOutput& expected, const RunOutput& output) const override {
    Likeness worst = Likeness::Same;
    for (size_t i = 0; i < output.buffers.size(); ++i) {
      const Likeness likeness = of_lines(expected.buffers[i], output.buffers[i], i, kMarkInexact | kMarkRounded);
      const bool settled = (everywhere_ & (kMarkInexact | kMarkRounded | kMarkOrder)) == 0;
      worst = std::max(worst, likeness == Likeness::Doubtful && settled ? Likeness::Different : likeness);
      // What the program really prints in its place tells whether the difference is real.
      if (likeness == Likeness::Doubtful &&
          of_lines(output.buffers[i], expected.buffers[i], i, kMarkInexact | kMarkRounded) == Likeness::Different)
        worst = Likeness::Different;
    }
    return worst;
  }

  [[nodiscard]] ExpectedOutput expectation(std::span<const RunOutput* const> right,
                                           std::span<const RunOutput* const> wrong) const override {
    ExpectedOutput expected{.buffers = std::vector<std::string>(right[0]->buffers.size()), .lines = true};
    for (size_t i = 0; i < expected.buffers.size(); ++i) {
      std::string common = right[0]->buffers[i];
      for (const RunOutput* one : right) common = without(common, lines_lacking(common, one->buffers[i]));
      for (const std::string& line : split(common, '\n')) {
        auto differs = [&](const RunOutput* one) {
          return of_lines(line + "\n", one->buffers[i], i, kMarkInexact) == Likeness::Different;
        };
        const bool fixed = i != 0 || (everywhere_ & ~kMarkRounded) == 0;
        if (!tells_time(line) && !contains(take_apart(line).words, "@") &&
            (fixed || std::ranges::any_of(wrong, differs)))
          expected.buffers[i] += line + "\n";
      }
    }
    return expected;
  }

 private:
  /// Enough to tell, and it keeps the search from growing with the square of the output.
  static constexpr size_t kMostLinesSearched = 200;

  static std::string without(const std::string& text, const std::vector<std::string>& lines) {
    std::string rest;
    for (const std::string& line : lines_lacking(text, fmt::format("{}", fmt::join(lines, "\n")))) rest += line + "\n";
    return rest;
  }

  /// Of a line of one text that the other lacks, with what that has in its place.
  [[nodiscard]] Likeness of_line(const std::string& line, std::span<const Printed> instead, size_t i,
                                 Marks loose) const {
    const Printed printed = take_apart(line);
    const bool inexact = i == 0 && (everywhere_ & loose) != 0;
    for (const Printed& other : instead) {
      const bool same_numbers =
          std::ranges::equal(printed.numbers, other.numbers, {}, &Printed::Number::value, &Printed::Number::value);
      if (other.words == printed.words && (same_numbers || tells_time(line) || (inexact && near_lines(printed, other))))
        return Likeness::Allowed;
    }
    if ((everywhere_ & (kMarkOrder | kMarkFromUnset)) != 0) return Likeness::Doubtful;
    if (!screening_.emulated) {
      const bool asks = contains(subject_.source, "Attribute") || contains(subject_.source, "Occupancy") ||
                        contains(subject_.source, "MemGetInfo");
      return asks || (everywhere_ & loose) != 0 ? Likeness::Doubtful : Likeness::Different;
    }
    // A line that the emulator prints too cannot come from the machine, or from the build.
    if ((everywhere_ & loose) == 0)
      return has_line(screening_.emulated->buffers[i], line) ? Likeness::Different : Likeness::Doubtful;
    auto prints_it = [&](const RunOutput& run) { return has_near_line(run.buffers[i], printed); };
    return prints_it(*screening_.emulated) && !nudged().empty() && std::ranges::all_of(nudged(), prints_it)
               ? Likeness::Different
               : Likeness::Doubtful;
  }

  [[nodiscard]] Likeness of_lines(const std::string& text, const std::string& other, size_t i, Marks loose) const {
    const std::vector<std::string> missing = lines_lacking(text, other);
    std::vector<Printed> instead;
    for (const std::string& line : missing.empty() ? missing : lines_lacking(other, text))
      instead.push_back(take_apart(line));
    Likeness worst = Likeness::Same;
    size_t searches = 0;
    for (size_t n = 0; n < missing.size() && worst != Likeness::Different; ++n) {
      // Most often the two are in step.
      if (n < instead.size() && of_line(missing[n], std::span(instead).subspan(n, 1), i, loose) == Likeness::Allowed) {
        worst = std::max(worst, Likeness::Allowed);
        continue;
      }
      if (++searches > kMostLinesSearched) return Likeness::Doubtful;
      worst = std::max(worst, of_line(missing[n], instead, i, loose));
    }
    return worst;
  }
};

}  // namespace

std::unique_ptr<Leeway> leeway_in_text(const Lab& lab, const Case& subject, const Screening& screening) {
  return std::make_unique<TextLeeway>(lab, subject, screening);
}

}  // namespace warpsmith
