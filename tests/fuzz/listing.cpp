// Any text can be compared as a listing, and none is suspect beside itself.
#include "harness/feedback/suspect_lines.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const std::string_view text = fuzz::text_of(data, size);
  fuzz::expect(suspect_lines(text, text).empty(), "a listing lacks none of its own lines");
  return 0;
}
