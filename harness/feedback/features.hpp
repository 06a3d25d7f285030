// Output features: what a compiler made of a kernel, as far as that shows in its PTX and SASS. NVRTC is closed, so
// these stand in for coverage of the compiler, which they are not.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith {

/// A hash. There are as many as libFuzzer tells apart, which also bounds a campaign's memory and corpus.
using OutputFeature = u32;
inline constexpr unsigned kOutputFeatureBits = 21;
inline constexpr size_t kOutputFeatureSpace = size_t{1} << kOutputFeatureBits;

/// Sorted, and without repeats.
using OutputFeatures = std::vector<OutputFeature>;

inline void sort_unique(OutputFeatures& features) {
  std::ranges::sort(features);
  features.erase(std::ranges::unique(features).begin(), features.end());
}

/// What a fact about a function says.
enum class Aspect : u8 { PtxOpcode, PtxPair, PtxLoop, SassOpcode, SassPair, Registers, Spills };

/// Two numbers whose meaning depends on the aspect. With a level's name it makes a feature.
struct Fact {
  Aspect aspect;
  u64 first;
  u64 second = 0;
  auto operator<=>(const Fact&) const = default;
};

struct FunctionFacts {
  std::string name;
  std::vector<Fact> facts{};
  u32 local_bytes = 0;  ///< In PTX, what the function declares; in SASS, its whole frame.
};

/// Both scanners take any bytes, and pass over what they do not understand. They ignore a larger cubin, and PTX
/// that is too large to parse.
inline constexpr size_t kMaxScannedBytes = size_t{256} << 20;

std::vector<FunctionFacts> scan_ptx(std::string_view ptx);
std::vector<FunctionFacts> scan_cubin(std::string_view cubin);

/// 0, 1, 2 to 3, 4 to 7 and so on.
constexpr u64 bucket(u64 count) { return static_cast<u64>(std::bit_width(count)); }

}  // namespace warpsmith
