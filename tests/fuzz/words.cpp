// A file of words is refused, or else it round-trips.
#include "harness/support/words.hpp"

#include "harness/support/errors.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  std::string bytes;
  try {
    bytes = parse_words(fuzz::text_of(data, size), "words");
  } catch (const UsageError&) {
    return 0;
  }
  std::string text;
  for (const std::string& line : format_words(bytes)) text += line + "\n";
  fuzz::expect(parse_words(text, "words") == bytes, "words round-trip");
  return 0;
}
