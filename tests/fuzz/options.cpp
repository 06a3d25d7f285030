// The input as --levels, --arch, --flag and a version is refused, or else it reads back from its printed form.
#include "generator/core/text.hpp"
#include "harness/compilers/nvrtc.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/support/errors.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

namespace {

void read_levels(std::string_view text) {
  auto names = [](std::string_view list) {
    std::string all;
    for (const Level& level : nvrtc().parse_levels(list)) all += level.name + ",";
    return all;
  };
  fuzz::expect(names(names(text)) == names(text), "levels read back");
}

void read_arch(std::string_view text) {
  const Arch arch = parse_arch(text);
  fuzz::expect(parse_arch(arch.name()) == arch, "an architecture reads back");
}

void read_version(std::string_view text) {
  fuzz::expect(version_parts(text).size() >= 2, "a version has a major and a minor part");
}

void read_flags(std::string_view text) {
  const std::vector<std::string> flags = split(text, '\n');
  check_flags(flags);
  fuzz::expect(!flags.empty() || (floats_under(flags) == Floats::All && flags_for_ptxas(flags).empty()),
               "no flag means nothing");
  floats_under(flags);
  for (const std::string& option : flags_for_ptxas(flags))
    fuzz::expect(printable(option, 5000) == trim(option), "an option is plain text");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  for (auto* read : {read_levels, read_arch, read_version, read_flags}) {
    try {
      read(fuzz::text_of(data, size));
    } catch (const UsageError&) {
      continue;
    }
  }
  return 0;
}
