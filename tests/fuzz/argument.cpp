// An --arg, a --grid and a --block are refused, or else they give a launch with one argument of some bytes.
#include "harness/check/launch.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/files.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  static const TemporaryFolder folder;
  const fs::path path = folder.path() / "words";
  write_scratch_file(path, "1 2 3");
  std::vector<std::string> lines = split(fuzz::text_of(data, size), '\n');
  lines.resize(4);
  // A spec that names a file gets the one in the folder.
  std::string& spec = lines[0];
  for (const std::string kind : {"buffer:", "struct:", "out:"}) {
    if (spec.starts_with(kind)) spec = kind + path.string();
  }
  try {
    Case subject;
    describe_launch(subject, {.grid = lines[1], .block = lines[2], .arguments = {spec}, .output_words = 8},
                    std::array{parameter_of(lines[3], 8)}, [](const std::string&) {});
    const std::vector<Argument>& arguments = subject.launches.at(0).arguments;
    fuzz::expect(arguments.size() == 1 && !arguments[0].bytes.empty(), "a spec gives one argument");
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
