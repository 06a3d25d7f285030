#include "harness/model/arch.hpp"

#include <fmt/format.h>

#include <charconv>

#include "generator/core/text.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

std::string Arch::name(std::string_view prefix) const {
  return fmt::format("{}_{}{}", prefix, number, std::string_view(&suffix, suffix != 0 ? 1 : 0));
}

Arch Arch::for_ptx(std::string_view module) const {
  const Arch specific{number, 'a'};
  return contains(module.substr(0, module.find(".address_size")), ".target " + specific.name()) ? specific : *this;
}

Arch parse_arch(std::string_view text) {
  std::string_view digits = text.starts_with("sm_") ? text.substr(3) : text;
  Arch arch;
  if (digits.ends_with('a') || digits.ends_with('f')) {
    arch.suffix = digits.back();
    digits.remove_suffix(1);
  }
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), arch.number);
  if (error != std::errc{} || end != digits.data() + digits.size() || arch.number < kOldestArch)
    throw UsageError(fmt::format("--arch {:?} is no architecture from sm_70 on; write it like sm_90 or sm_90a", text));
  return arch;
}

}  // namespace warpsmith
