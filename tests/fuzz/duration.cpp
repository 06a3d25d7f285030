// A duration is refused, or else it reads back from its printed form, to the minute.
#include "harness/support/duration.hpp"

#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const auto seconds = parse_duration(fuzz::text_of(data, size));
  if (!seconds) return 0;
  fuzz::expect(*seconds > 0, "a duration is positive");
  const double again = parse_duration(format_duration(*seconds)).value_or(0);
  fuzz::expect(again <= *seconds && *seconds - again < 60, "a duration reads back");
  return 0;
}
