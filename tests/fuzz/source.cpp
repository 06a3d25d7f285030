// A user's source, with headers that include each other, is refused or inlined, and then wrapped for the host.
#include <algorithm>

#include "harness/check/source_file.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"
#include "harness/targets/host_source.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  static const TemporaryFolder folder;
  // Without a slash, no include leads out of the folder.
  std::string text(fuzz::text_of(data, size));
  std::ranges::replace(text, '/', '_');
  const std::vector<std::string> parts = split(text, '\f');
  size_t next = 0;
  for (const char* name : {"k.cu", "a.h", "b.h"}) {
    write_scratch_file(folder.path() / name, next < parts.size() ? parts[next] : "");
    ++next;
  }
  try {
    const Case subject = read_source({.path = folder.path() / "k.cu", .include_folders = {folder.path()}});
    fuzz::expect(!contains(subject.source, std::string_view("\0", 1)), "a source is a C string");
    host_source(make_unit({&subject}));
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
