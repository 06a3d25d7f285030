// An --arg is refused, or else it gives the launch one argument with some bytes.
#include <algorithm>

#include "harness/check/source_file.hpp"
#include "harness/support/errors.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  static const TemporaryFolder folder;
  const fs::path path = folder.path() / "words";
  write_scratch_file(path, "1 2 3");
  // A spec that names a file gets the one in the folder.
  std::string spec(fuzz::text_of(data, size));
  if (spec.starts_with("buffer:") || spec.starts_with("struct:")) spec = spec.substr(0, 7) + path.string();
  try {
    const std::vector<Argument> arguments = read_source({.path = path, .arguments = {spec}}).launches.at(0).arguments;
    fuzz::expect(arguments.size() == 1 && !arguments[0].bytes.empty(), "a spec gives one argument");
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
