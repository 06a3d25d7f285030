// The input is a finding's mark.json. It is refused, or else it round-trips.
#include "harness/bugs/mark_file.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/unicode.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  static const TemporaryFolder folder;
  const std::string clean = clean_text(fuzz::text_of(data, size));
  fuzz::expect(clean_text(clean) == clean && clean.find('\0') == std::string::npos, "clean text stays as it is");
  write_scratch_file(folder.path() / kMarkFile, fuzz::text_of(data, size));
  Mark mark;
  try {
    mark = read_mark(folder.path());
  } catch (const UsageError&) {
    return 0;
  }
  write_scratch_file(folder.path() / kMarkFile, mark_file_text(mark));
  fuzz::expect(read_mark(folder.path()) == mark, "what was stored opens again");
  return 0;
}
