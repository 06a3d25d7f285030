// The tolerances of what a whole program prints, line by line. Threads print in any order.
#include <charconv>
#include <cmath>

#include "harness/check/tolerance.hpp"
#include "harness/support/words.hpp"

namespace warpsmith {
namespace {

/// A line as its numbers and the text around them.
struct Printed {
  struct Number {
    double value = 0;
    double last_digit = 0;    ///< What one in its last place is worth.
    bool is_pointer = false;  ///< It is written as `%p` writes one.
  };
  std::string words;
  std::vector<Number> numbers;
};

constexpr size_t kPointerLength = 14;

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
    if (hex == kPointerLength) {
      printed.numbers.push_back({static_cast<double>(parse_integer(line.substr(0, hex), 8).value_or(0)), 0, true});
      printed.words += '@';
    } else if (hex != 0) {
      printed.words += line.substr(0, hex);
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

bool are_near(const Printed::Number& a, const Printed::Number& b) {
  return are_close(a.value, b.value, kSingleShare) ||
         std::fabs(a.value - b.value) <= 1.5 * std::max(a.last_digit, b.last_digit);
}

std::vector<Printed> lines_in(const RunOutput& output) {
  std::vector<Printed> lines;
  for (const std::string& line : split(output.buffers[0], '\n')) lines.push_back(take_apart(line));
  return lines;
}

/// The words of a line with its whole numbers, which mostly say which result it gives.
std::string label_of(const Printed& line) {
  std::string label = line.words;
  for (const Printed::Number& number : line.numbers) {
    if (!number.is_pointer && number.last_digit == 0 && number.value == std::floor(number.value))
      label += fmt::format(" {}", number.value);
  }
  return label;
}

bool has_line(const std::string& text, const std::string& line) { return contains("\n" + text, "\n" + line + "\n"); }

class TextTolerances : public Tolerances {
 public:
  using Tolerances::Tolerances;

  [[nodiscard]] Likeness between(const RunOutput& one, const RunOutput& other) const override {
    Likeness worst = Likeness::Same;
    for (size_t i = 0; i < one.buffers.size(); ++i) {
      const Likeness forth = of_lines(one.buffers[i], other.buffers[i], i, kTaintInexact);
      const Likeness back = of_lines(other.buffers[i], one.buffers[i], i, kTaintInexact);
      worst = std::max({worst, forth, back});
    }
    return worst;
  }

  [[nodiscard]] Likeness to_expected(const ExpectedOutput& expected, const RunOutput& output) const override {
    Likeness worst = Likeness::Same;
    for (size_t i = 0; i < output.buffers.size(); ++i) {
      const Likeness likeness = of_lines(expected.buffers[i], output.buffers[i], i, kTaintInexact | kTaintRounded);
      const bool settled = screening_.emulated && (everywhere_ & (kTaintInexact | kTaintRounded | kTaintOrder)) == 0;
      worst = std::max(worst, likeness == Likeness::Doubtful && settled ? Likeness::Different : likeness);
      // What the program really prints in its place tells whether the difference is real.
      if (likeness == Likeness::Doubtful &&
          of_lines(output.buffers[i], expected.buffers[i], i, kTaintInexact | kTaintRounded) == Likeness::Different)
        worst = Likeness::Different;
    }
    return flags_change_floats() ? std::min(worst, Likeness::Doubtful) : worst;
  }

  [[nodiscard]] ExpectedOutput expectation(std::span<const RunOutput* const> right,
                                           std::span<const RunOutput* const> wrong) const override {
    ExpectedOutput expected{.buffers = std::vector<std::string>(right[0]->buffers.size()), .lines = true};
    for (size_t i = 0; i < expected.buffers.size(); ++i) {
      std::string common = right[0]->buffers[i];
      for (const RunOutput* one : right) common = without_lines(common, lines_lacking(common, one->buffers[i]));
      for (const std::string& line : split(common, '\n')) {
        auto differs = [&](const RunOutput* one) {
          return of_lines(line + "\n", one->buffers[i], i, kTaintInexact) == Likeness::Different;
        };
        const bool fixed = i != 0 || without(everywhere_, kTaintRounded | kTaintsFormat) == 0;
        if (!contains(take_apart(line).words, "@") && (fixed || std::ranges::any_of(wrong, differs)))
          expected.buffers[i] += line + "\n";
      }
    }
    return expected;
  }

 private:
  /// Enough to tell, and it keeps the search from growing with the square of the output.
  static constexpr size_t kMostLinesSearched = 200;

  static std::string without_lines(const std::string& text, const std::vector<std::string>& lines) {
    std::string rest;
    for (const std::string& line : lines_lacking(text, fmt::format("{}", fmt::join(lines, "\n")))) rest += line + "\n";
    return rest;
  }

  /// How far each number of such a line moves in the nudged runs. Empty if that cannot be told.
  [[nodiscard]] const std::vector<double>& spread_of(const Printed& line) const {
    if (spreads_.empty()) measure_spreads();
    for (const std::string& key : {label_of(line), line.words}) {
      if (const auto found = spreads_.find(key); found != spreads_.end()) return found->second;
    }
    return spreads_.at("\n");
  }

  void measure_spreads() const {
    spreads_["\n"] = {};
    const std::vector<Printed> usual = lines_in(*screening_.emulated);
    for (const RunOutput& run : nudged()) {
      const std::vector<Printed> lines = lines_in(run);
      for (size_t n = 0; n < usual.size(); ++n) {
        const bool in_step = lines.size() == usual.size() && lines[n].words == usual[n].words;
        for (const std::string& key : {label_of(usual[n]), usual[n].words}) {
          std::vector<double>& spread = spreads_[key];
          spread.resize(usual[n].numbers.size());
          for (size_t k = 0; k < spread.size(); ++k)
            spread[k] = in_step ? std::max(spread[k], std::fabs(lines[n].numbers[k].value - usual[n].numbers[k].value))
                                : HUGE_VAL;
        }
      }
    }
  }

  /// Of two lines with the same words. A number may differ only if it moves in the nudged runs.
  [[nodiscard]] Likeness of_numbers(const Printed& one, const Printed& other, bool inexact) const {
    Likeness worst = Likeness::Allowed;
    for (size_t k = 0; k < one.numbers.size(); ++k) {
      const Printed::Number& a = one.numbers[k];
      const Printed::Number& b = other.numbers[k];
      if (a.value == b.value) continue;
      if (!inexact && !a.is_pointer) return Likeness::Different;
      const double spread = k < spread_of(one).size() ? spread_of(one)[k] : HUGE_VAL;
      const bool moves = spread != 0 && std::isfinite(spread);
      if (moves && (a.is_pointer || are_near(a, b) || std::fabs(a.value - b.value) <= spread)) continue;
      const bool steady = spread <= kSingleShare * std::fabs(a.value) + a.last_digit;
      const bool is_real = steady && (a.is_pointer || a.last_digit == 0 ? spread == 0 : !are_near(a, b));
      worst = std::max(worst, is_real ? Likeness::Different : Likeness::Doubtful);
    }
    return worst;
  }

  /// Of a line of one text that the other lacks, with what that has in its place.
  [[nodiscard]] Likeness of_line(const std::string& line, std::span<const Printed> instead, size_t i,
                                 Taint loose) const {
    if (!screening_.emulated) return untraced();
    const Printed printed = take_apart(line);
    const bool inexact = i == 0 && (everywhere_ & loose) != 0;
    std::optional<Likeness> best;
    for (const Printed& other : instead) {
      if (other.words == printed.words && other.numbers.size() == printed.numbers.size())
        best = std::min(best.value_or(Likeness::Different), of_numbers(printed, other, inexact));
    }
    if (best && best < Likeness::Different) return *best;
    if ((everywhere_ & (kTaintOrder | kTaintFromUnset)) != 0) return Likeness::Doubtful;
    // A line that the emulator prints too cannot come from the machine, or from the build.
    auto prints_it = [&](const RunOutput& run) { return has_line(run.buffers[i], line); };
    if ((everywhere_ & loose) == 0) return prints_it(*screening_.emulated) ? Likeness::Different : Likeness::Doubtful;
    auto prints_nearly = [&](const Printed& own) {
      return own.words == printed.words && std::ranges::equal(own.numbers, printed.numbers, are_near);
    };
    const bool is_steady = best && inexact ? std::ranges::any_of(lines_in(*screening_.emulated), prints_nearly)
                                           : prints_it(*screening_.emulated) && !nudged().empty() &&
                                                 std::ranges::all_of(nudged(), prints_it);
    return is_steady ? Likeness::Different : Likeness::Doubtful;
  }

  [[nodiscard]] Likeness of_lines(const std::string& text, const std::string& other, size_t i, Taint loose) const {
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

  mutable std::map<std::string, std::vector<double>> spreads_;  ///< By a line's label, and by its words.
};

}  // namespace

std::unique_ptr<Tolerances> tolerances_in_text(const Lab& lab, const Case& subject, const Screening& screening) {
  return std::make_unique<TextTolerances>(lab, subject, screening);
}

}  // namespace warpsmith
