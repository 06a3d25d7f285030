#include "harness/model/message.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include "generator/core/text.hpp"

namespace warpsmith {

std::string error_line(std::string_view log) { return line_with(log, {"error", "Error", "fatal"}); }

std::string signal_in(std::string_view message) {
  return std::string(message.starts_with("SIG") ? message.substr(0, message.find(' ')) : "");
}

std::string without_places(std::string_view line) {
  static const std::regex in_source(R"(\S*\.cu(\(\d+\):?|:\d+:\d+:) *)");
  static const std::regex in_ptx(R"( (application ptx input|\S+\.ptx), line \d+;)");
  return std::regex_replace(std::regex_replace(printable(line, 400), in_source, ""), in_ptx, "");
}

std::string normalize_message(std::string_view line) {
  static const std::array<std::pair<std::regex, const char*>, 7> rules{{
      {std::regex(R"((/[\w.+-]+)+/)"), ""},
      // Quoted names of the program, but not a quoted sentence.
      {std::regex(R"('[\w$%.]*'|"[\w$%.]*")"), "'_'"},
      {std::regex(R"(%\w+)"), "%_"},
      // LLVM's nodes, and mangled names.
      {std::regex(R"(\bt\d+\b)"), "tN"},
      {std::regex(R"(\b_Z\w+)"), "_"},
      // An error code such as C7907 is no word of digits, and stays.
      {std::regex(R"(\b(0x[0-9a-fA-F]+|\d+)\b)"), "N"},
      {std::regex(R"( +)"), " "},
  }};
  std::string text = without_places(line);
  for (const auto& [pattern, replacement] : rules) text = std::regex_replace(text, pattern, replacement);
  return printable(text);
}

bool hang_in_one_place(std::string_view one, std::string_view other) {
  auto lies_on_way_to = [](std::string_view place, std::string_view inner) {
    const std::vector<std::string> way = split(replace_all(std::string(inner), kCalledFrom, "\nat "), '\n');
    return std::ranges::count(way, place.substr(0, place.find(kCalledFrom))) != 0;
  };
  return lies_on_way_to(one, other) || lies_on_way_to(other, one);
}

}  // namespace warpsmith
