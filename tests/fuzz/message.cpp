// Whatever a compiler prints becomes one short line that is safe on a terminal.
#include "harness/model/message.hpp"

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/compilers/refusal.hpp"
#include "harness/support/privacy.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const std::string_view log = fuzz::text_of(data, size);
  refusal_in(log);
  for (const std::string& text : {std::string(log), scrub(log), line_with(log, {"error", "fatal"})}) {
    const std::string line = normalize_message(text);
    fuzz::expect(line.size() <= 200 && std::ranges::all_of(line, [](char c) { return c >= ' ' && c <= '~'; }),
                 "a message is one short printable line");
  }
  return 0;
}
