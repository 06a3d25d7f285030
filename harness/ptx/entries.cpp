#include "harness/ptx/entries.hpp"

#include <algorithm>
#include <set>

#include "harness/ptx/module.hpp"

namespace warpsmith::ptx {
namespace {

Entry read_entry(Lexer& lexer) {
  Entry entry{std::string(lexer.name())};
  for (const Declaration& parameter : read_parameters(lexer))
    entry.parameter_bytes.push_back(parameter.size.value_or(0));
  while (lexer.peek() != "{" && lexer.peek() != ";" && !lexer.peek().empty()) {
    if (lexer.take() != ".reqntid") continue;
    std::array<u32, 3>& block = entry.block.emplace(std::array{lexer.count(1024), 1U, 1U});
    for (size_t i = 1; i < block.size() && lexer.accept(","); ++i) block[i] = lexer.count(1024);
  }
  return entry;
}

}  // namespace

Entries entries_of(std::string_view text) {
  Entries found;
  std::set<std::string> defined{"vprintf", "malloc", "free", "__assertfail"};
  try {
    for (Lexer lexer(text.substr(0, kMaxModuleBytes)); !lexer.peek().empty();) {
      const std::string_view word = lexer.take();
      if (word == ".target") found.target = lexer.take();
      if (word == ".func") {
        read_parameters(lexer);
        const std::string name(lexer.name());
        while (lexer.peek() != "{" && lexer.peek() != ";" && !lexer.peek().empty()) lexer.take();
        if (lexer.peek() == "{") defined.insert(name);
        found.undefined.push_back(name);
      }
      if (word != ".entry") continue;
      Entry entry = read_entry(lexer);
      if (lexer.peek() != ";" && std::ranges::count(found.kernels, entry.name, &Entry::name) == 0)
        found.kernels.push_back(std::move(entry));
    }
  } catch (const Unsupported&) {
    found.undefined.clear();
  }
  std::erase_if(found.undefined, [&](const std::string& name) { return defined.contains(name); });
  return found;
}

}  // namespace warpsmith::ptx
