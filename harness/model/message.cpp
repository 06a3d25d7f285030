#include "harness/model/message.hpp"

#include <array>
#include <regex>

#include "harness/support/text.hpp"

namespace warpsmith {

std::string error_line(std::string_view log) { return line_with(log, {"error", "Error", "fatal"}); }

std::string normalize_message(std::string_view line) {
  static const std::array<std::pair<std::regex, const char*>, 7> rules{{
      {std::regex(R"(\S*kernel\.cu\(\d+\):? *)"), ""},
      {std::regex(R"( (application ptx input|\S+\.ptx), line \d+;)"), ""},
      {std::regex(R"((/[\w.+-]+)+/)"), ""},
      // Quoted names of the program, but not a quoted sentence.
      {std::regex(R"('[\w$%.]*'|"[\w$%.]*")"), "'_'"},
      {std::regex(R"(%\w+)"), "%_"},
      // An error code such as C7907 is no word of digits, and stays.
      {std::regex(R"(\b(0x[0-9a-fA-F]+|\d+)\b)"), "N"},
      {std::regex(R"( +)"), " "},
  }};
  std::string text = printable(line, 400);
  for (const auto& [pattern, replacement] : rules) text = std::regex_replace(text, pattern, replacement);
  return printable(text);
}

}  // namespace warpsmith
