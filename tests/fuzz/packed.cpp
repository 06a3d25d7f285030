// Any bytes unpack within the limit, or are refused. Packed, they unpack to the same.
#include "generator/core/scalar.hpp"
#include "harness/support/archive.hpp"
#include "harness/support/errors.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  constexpr size_t kLimit = size_t{1} << 20;
  try {
    const std::string plain = gunzip_if_packed(fuzz::text_of(data, size), kLimit, "it");
    fuzz::expect(plain.size() <= kLimit, "it keeps to the limit");
    fuzz::expect(gunzip_if_packed(gzip(plain), kLimit, "it") == plain, "it round-trips");
  } catch (const UsageError&) {
    return 0;
  }
  return 0;
}
