// A profile is refused, or else the grammar makes a valid program from it.
#include "generator/cuda/grammar/generate.hpp"
#include "generator/cuda/program/validate.hpp"
#include "harness/languages/profile_file.hpp"
#include "harness/support/errors.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  try {
    validate(generate(size, parse_profile(fuzz::text_of(data, size), "profile.toml"), {}));
  } catch (const UsageError& error) {
    fuzz::expect(std::string_view(error.what()).starts_with("profile.toml"), "an error names the file");
  }
  return 0;
}
