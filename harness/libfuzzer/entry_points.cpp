// The functions that libFuzzer calls. They take no context, so here alone state is global.
#include <unistd.h>

#include <cstring>

#include "harness/libfuzzer/fuzzer.hpp"
#include "harness/support/errors.hpp"

namespace {

using namespace warpsmith;
using libfuzzer::Fuzzer;

/// libFuzzer reads this section after each input.
__attribute__((used, section("__libfuzzer_extra_counters"))) std::array<u8, kOutputFeatureSpace> counters;

/// Its own feature is eight times a counter's place plus the bucket of the count, modulo 2^21. Putting the top three
/// bits into the bucket keeps all features apart.
void count(OutputFeature feature) {
  constexpr std::array<u8, 8> kBuckets{1, 2, 3, 4, 8, 16, 32, 128};
  counters[feature] = kBuckets[feature >> (kOutputFeatureBits - 3)];
}

/// Ends the process without an artifact: trouble of the machine or the command line is no crash.
template <class Work>
auto or_exit(const Work& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpsmith-libfuzzer: %s\n", error.what());
    ::_exit(dynamic_cast<const UsageError*>(&error) != nullptr ? kExitUsage : kExitMachine);
  }
}

/// It is never destroyed, since libFuzzer may exit at any time. Its children die with it.
Fuzzer* fuzzer = nullptr;

std::string_view text_of(const u8* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

size_t give(const std::string& text, u8* out) {
  std::ranges::copy(text, out);
  return text.size();
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  occupy_standard_descriptors();
  static std::vector<char*> arguments(*argv, *argv + *argc);
  auto given = [&](std::string_view flag) {
    return std::ranges::any_of(arguments, [&](std::string_view argument) { return argument == flag; });
  };
  if (given("--help") || given("-help=1")) {
    std::fputs(libfuzzer::usage().c_str(), stdout);
    if (given("--help")) std::exit(kExitDone);
    return 0;
  }
  // Made here, also in the parent of jobs and merges: those would take a child's error for an input's crash.
  fuzzer = or_exit([&] { return new Fuzzer(libfuzzer::parse_options(arguments)); });
  // libFuzzer's usual limit would cut programs short. A later flag wins over this one.
  static std::string length = "-max_len=1048576";
  arguments.insert(arguments.begin() + 1, length.data());
  *argc = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  *argv = arguments.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  const Fuzzer::Result result = or_exit([&] { return fuzzer->test(text_of(data, size)); });
  if (!result.bug.empty()) {
    std::fprintf(stderr, "warpsmith: %s\nwarpsmith: `warpsmith check ARTIFACT --dir DIR` makes a finding of it\n",
                 result.bug.c_str());
    std::abort();
  }
  // libFuzzer starts with an empty input and a line break.
  if (!result.unfit.empty() && size > 1) std::fprintf(stderr, "warpsmith: input skipped: %s\n", result.unfit.c_str());
  std::ranges::for_each(result.features, count);
  return result.unfit.empty() ? 0 : -1;
}

extern "C" size_t LLVMFuzzerCustomMutator(u8* data, size_t size, size_t limit, unsigned seed) {
  return give(or_exit([&] { return fuzzer->next(text_of(data, size), "", limit, seed); }), data);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const u8* first, size_t first_size, const u8* second, size_t second_size,
                                            u8* out, size_t limit, unsigned seed) {
  return give(
      or_exit([&] { return fuzzer->next(text_of(first, first_size), text_of(second, second_size), limit, seed); }),
      out);
}
