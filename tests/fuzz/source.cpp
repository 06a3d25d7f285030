// A user's source is refused, or else it is wrapped for the host, and a preprocessor's line markers cannot harm it.
#include "generator/core/text.hpp"
#include "harness/check/own_headers.hpp"
#include "harness/check/source_file.hpp"
#include "harness/check/source_reasons.hpp"
#include "harness/support/errors.hpp"
#include "harness/targets/host_source.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  static const TemporaryFolder folder;
  const std::string path = folder.path() / "k.cu";
  const std::string text(fuzz::text_of(data, size));
  write_scratch_file(path, text);
  try {
    const Case subject = read_source({&path, 1}, {});
    fuzz::expect(!contains(subject.source, std::string_view("\0", 1)), "a source is a C string");
    beyond_host(subject);
    fuzz::expect(with_strict_assembly(text).size() >= text.size(), "strict assembly only adds words");
    host_source(make_unit({&subject}));
    const std::string whole = splice_headers(text, "k.cu", text, [](const fs::path&) { return "#pragma once\nx\n"; });
    fuzz::expect(whole.size() <= kMaxSourceBytes, "a source with its headers keeps the limit");
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
