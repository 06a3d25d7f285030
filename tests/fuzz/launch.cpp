// Any text as Triton's JSON, and as PTX for whose kernel `k` launches are made up.
#include "generator/ptx/form/text.hpp"
#include "generator/ptx/launches/launches.hpp"
#include "harness/check/launch_notes.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const std::string_view text = fuzz::text_of(data, size);
  fuzz::expect(parse_launch_notes(text).shared_bytes.value_or(0) <= kMostSharedBytes, "the notes are within limits");
  ptx::Module module;
  try {
    module = ptx::parse(text);
  } catch (const ptx::Unsupported&) {
    return 0;
  }
  const ptx::MadeLaunches made =
      ptx::make_launches(module, "k", {.block = {{2, 1, 1}}, .most_launches = 1, .steps = 1});
  fuzz::expect(!made.launches.empty() || !made.obstacle.empty(), "it says why there is no launch");
  return 0;
}
