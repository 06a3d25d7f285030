// A data file is refused, or else it gives whole numbers of its type, and the same ones with Windows' line ends.
#include "harness/check/data_file.hpp"
#include "harness/support/errors.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const std::string text = replace_all(std::string(fuzz::text_of(data, size)), "\r", "");
  auto ignore = [](const std::string&) {};
  for (const char* type : {"", "i8", "u64", "f16", "bf16", "f32", "f64"}) {
    for (const bool typed : {false, *type != '\0'}) {
      std::string bytes;
      try {
        bytes = parse_data({text, "data", type, typed}, ignore);
      } catch (const UsageError&) {
        continue;
      }
      fuzz::expect(!typed || bytes.size() % bytes_of_number(type) == 0, "each number is one of the type");
      fuzz::expect(parse_data({replace_all(text, "\n", "\r\n"), "data", type, typed}, ignore) == bytes,
                   "line ends change nothing");
    }
  }
  return 0;
}
