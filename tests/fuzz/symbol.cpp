// Any text as a kernel's symbol, and as its demangled name.
#include "harness/check/launch.hpp"
#include "harness/support/demangle.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const std::string text(fuzz::text_of(data, size));
  fuzz::expect(text.starts_with("_Z") || !demangle(text), "a name with C linkage has no parameters");
  for (const std::string& type : demangle(text).value_or(split_parameters(text)).parameters) parameter_of(type, 8);
  return 0;
}
