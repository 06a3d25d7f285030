// The input is an index of bugs. It is refused, or else it round-trips and can be ranked against.
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/bug_index.hpp"
#include "harness/bugs/reading_order.hpp"
#include "harness/support/errors.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  static const TemporaryFolder folder;
  static const Bug bug = load_bug(WARPSMITH_SOURCE_DIR "/tests/fixtures/formats/finding-1");
  const fs::path file = folder.path() / kKnownIndexFile;
  write_scratch_file(file, fuzz::text_of(data, size));
  BugIndex index;
  try {
    index = read_index(file);
  } catch (const UsageError&) {
    return 0;
  }
  write_scratch_file(file, index_text(index));
  fuzz::expect(read_index(file).size() == index.size(), "what was stored opens again");
  nearest_to(bug, index);
  return 0;
}
