// The inliner takes any text, and a text with no call stays as it is.
#include "generator/ptx/form/inliner.hpp"

#include "generator/core/text.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const std::string_view text = fuzz::text_of(data, size);
  const std::string inlined = inline_wrappers(text);
  fuzz::expect(contains(text, "call") || contains(text, "/*") || inlined == text, "only calls change a text");
  return 0;
}
