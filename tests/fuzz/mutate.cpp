// Mutate, validate, print, parse again. The input gives a seed, and then one byte for each generation.
#include "generator/cuda/mutate/mutate.hpp"

#include <fuzzer/FuzzedDataProvider.h>

#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/grammar/generate.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/program/validate.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  constexpr int kGenerations = 6;
  FuzzedDataProvider input(data, size);
  Random random(input.ConsumeIntegral<u32>());
  auto fresh = [&](const Platform& platform) {
    const Profile& profile = random.pick(named_profiles());
    return generate(random.next(), profile, platform);
  };
  const Platform platform = input.ConsumeBool() ? Platform{} : Platform{.arch = 70, .toolkit = 1180};
  Program program = fresh(platform);
  for (int generation = 0; generation < kGenerations && input.remaining_bytes() > 0; ++generation) {
    const auto step = input.ConsumeIntegral<u8>();
    random = Random(random.next() + step);
    auto child = step % 3 == 0 ? splice(program, fresh({}), platform, random) : mutate(program, platform, random);
    if (!child) continue;
    validate(*child);
    fuzz::expect(fits(*child, platform), "a mutant fits the platform");
    const bool defined = static_cast<bool>(guard_and_run(*child));
    fuzz::expect(parse_program(to_text(*child)) == *child, "a mutant round-trips");
    to_cuda(*child);
    if (defined) program = std::move(*child);
  }
  return 0;
}
