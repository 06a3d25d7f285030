#include "generator/ptx/form/entries.hpp"

#include <algorithm>
#include <set>

#include "generator/ptx/form/text.hpp"

namespace warpsmith::ptx {
namespace {

Entry entry_of(const Function& kernel) {
  Entry entry{kernel.name};
  for (const Declaration& parameter : kernel.parameters)
    entry.parameter_bytes.push_back(static_cast<u32>(parameter.bytes().value_or(0)));
  for (const Statement& directive : kernel.tuning) {
    if (directive.word != ".reqntid") continue;
    std::vector<u64> sizes = numbers_of(directive);
    sizes.resize(3, 1);
    entry.block = {static_cast<u32>(sizes[0]), static_cast<u32>(sizes[1]), static_cast<u32>(sizes[2])};
  }
  return entry;
}

}  // namespace

Entries entries_of(std::string_view text) {
  Entries found;
  std::set<std::string> defined{"vprintf", "malloc", "free", "__assertfail"};
  const Module module = parse_leniently(text);
  for (const auto& item : module.items) {
    const auto* directive = std::get_if<Statement>(&item);
    if (directive != nullptr && directive->word == ".target")
      found.target = directive->rest().substr(0, directive->rest().find_first_of(", \t\n/"));
  }
  each_function(module, [&](const Function& function) {
    if (!function.body) {
      if (!function.kernel) found.undefined.push_back(function.name);
    } else if (defined.insert(function.name).second && function.kernel) {
      found.kernels.push_back(entry_of(function));
    }
  });
  std::erase_if(found.undefined, [&](const std::string& name) { return defined.contains(name); });
  return found;
}

}  // namespace warpsmith::ptx
