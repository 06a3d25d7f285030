// The scanners of output features take any bytes as PTX and as a cubin.
#include "harness/feedback/features.hpp"

#include "tests/fuzz/target.hpp"

using namespace warpsmith;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const std::string_view input = fuzz::text_of(data, size);
  for (const auto scan : {scan_ptx, scan_cubin}) {
    size_t facts = 0;
    for (const FunctionFacts& function : scan(input)) {
      fuzz::expect(input.find(function.name) != std::string_view::npos, "a name is part of the input");
      facts += function.facts.size();
    }
    fuzz::expect(facts <= size, "there are no more facts than bytes");
  }
  return 0;
}
