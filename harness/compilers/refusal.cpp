#include "harness/compilers/refusal.hpp"

#include <regex>

#include "generator/core/text.hpp"
#include "generator/ptx/form/entries.hpp"
#include "harness/model/message.hpp"
#include "harness/support/demangle.hpp"

namespace warpsmith {

RefusedFor refusal_in(std::string_view log) {
  const std::string first = error_line(log).substr(0, 1000);
  auto says = [](std::string_view text, std::initializer_list<std::string_view> words) {
    return !line_with(text, words).empty();
  };
  if (says(log, {"undefined reference to `main'", "undefined symbol: main"})) return RefusedFor::NoMain;
  if (says(first, {"JIT mode", "considered a host"})) return RefusedFor::HostCode;
  if (says(first, {"open source file", "No such file", "file not found", "Unresolved extern", "ndefined reference",
                   "undefined symbol", "ultiple definition", "ld returned", "linker command failed", "requires .target",
                   "not supported on .target", "higher than default SM", "cannot be compiled for",
                   "requires separate compilation", "requires relocatable"}))
    return RefusedFor::Missing;
  if (says(first, {"uses too much", "nsufficient registers", "egister allocation failed", "max regcount",
                   "parameter space overflowed"}))
    return RefusedFor::Resources;
  if (says(first, {"ptxas"})) return RefusedFor::InPtx;
  // Headers that do not suit each other fail with no line of the user's in the message.
  if (first.starts_with('/') && !says(log, {".cu(", ".cu:", " of kernel.cu", "at line"})) return RefusedFor::Missing;
  static const std::regex place(R"((\(\d+\)|:\d+(:\d+)?): (catastrophic |fatal )?error)");
  return std::regex_search(first, place) ? RefusedFor::InSource : RefusedFor::Unplaced;
}

std::string refusal_words(std::string_view log) {
  const std::string lacking = line_with(log, {"ndefined reference", "undefined symbol"});
  // A linker starts its line with the paths of its own files.
  std::string words = printable(lacking.empty() ? error_line(log) : lacking.substr(lacking.find("ndefined") - 1), 400);
  static const std::regex symbol(R"(\b_Z\w+)");
  if (std::smatch found; std::regex_search(words, found, symbol)) {
    if (const auto name = demangle(found.str()))
      words = fmt::format("{}{}({}){}", found.prefix().str(), name->name, fmt::join(name->parameters, ", "),
                          found.suffix().str());
  }
  return words;
}

bool lacks_registers(const Outcome& outcome) {
  return outcome.failed_as(Kind::CompilerReject) && contains(outcome.log, " register target");
}

bool leaves_function_undefined(std::string_view ptx) { return !ptx::entries_of(ptx).undefined.empty(); }

}  // namespace warpsmith
