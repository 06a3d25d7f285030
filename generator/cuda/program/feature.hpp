// The tags by which operations and productions are switched on, weighted and reported.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "generator/core/text.hpp"

namespace warpsmith {

enum class Feature : std::uint8_t {
  // Operations.
  Arithmetic,
  Division,
  Logic,
  Shift,
  Compare,
  MinMax,
  WideMultiply,
  BitCount,
  Permute,
  Average,
  Packed,
  ThreeInput,
  DotProduct,
  InlinePtx,
  Float,
  Rounding,
  Half,
  SmallFloat,
  Transcendental,
  FloatCompare,
  Math,
  FastMath,
  // Types.
  Narrow,
  Wide,
  Int128,
  // Expression policies.
  Reuse,
  Chain,
  Clamp,
  Mask,
  Carry,
  Pressure,
  Uniform,
  KnownBits,
  // Control flow.
  Branch,
  Loop,
  Unroll,
  Break,
  Switch,
  Return,
  Goto,
  Implied,
  JumpTable,
  // Memory.
  Array,
  Struct,
  Union,
  BitField,
  Vector,
  ByValue,
  Constant,
  DynamicShared,
  Volatile,
  ReadOnly,
  Bytes,
  Pointer,
  SharedRecord,
  PointerField,
  DeviceData,
  // Calls into the driver.
  Print,
  Assert,
  Heap,
  // Functions.
  Call,
  FunctionPointer,
  Recursion,
  LaunchBounds,
  // Cooperation.
  Barrier,
  Atomic,
  CasLoop,
  Shuffle,
  Vote,
  SyncWarp,
  BlockVote,
  BlockShape,
  Scan,
  LeaderLoop,
  LastBlock,
  // The instructions of recent GPUs.
  AsyncCopy,
  BulkCopy,
  CacheControl,
  Mbarrier,
  NamedBarrier,
  Elect,
  Matrix,
  Cluster,
  Message,
  ScopedAtomic,
  // Rewrites that keep the output.
  Variant,
  // C++ and CUDA's libraries. Most are spellings of the same tree.
  Template,
  Lambda,
  Constexpr,
  Object,
  Class,
  Algorithm,
  HalfHeader,
  CooperativeGroups,
  Libcudacxx,
  Cub,
};

inline constexpr std::array kFeatureNames = std::to_array<std::string_view>({
    "arithmetic",     "division",
    "logic",          "shift",
    "compare",        "min-max",
    "wide-multiply",  "bit-count",
    "permute",        "average",
    "packed",         "three-input",
    "dot-product",    "inline-ptx",
    "float",          "rounding",
    "half",           "small-float",
    "transcendental", "float-compare",
    "math",           "fast-math",
    "narrow",         "wide",
    "int128",         "reuse",
    "chain",          "clamp",
    "mask",           "carry",
    "pressure",       "uniform",
    "known-bits",     "branch",
    "loop",           "unroll",
    "break",          "switch",
    "return",         "goto",
    "implied",        "jump-table",
    "array",          "struct",
    "union",          "bit-field",
    "vector",         "by-value",
    "constant",       "dynamic-shared",
    "volatile",       "read-only",
    "bytes",          "pointer",
    "shared-record",  "pointer-field",
    "device-data",    "printf",
    "assert",         "heap",
    "call",           "function-pointer",
    "recursion",      "launch-bounds",
    "barrier",        "atomic",
    "cas-loop",       "shuffle",
    "vote",           "syncwarp",
    "block-vote",     "block-shape",
    "scan",           "leader-loop",
    "last-block",     "async-copy",
    "bulk-copy",      "cache-control",
    "mbarrier",       "named-barrier",
    "elect",          "matrix",
    "cluster",        "message",
    "scoped-atomic",  "variant",
    "template",       "lambda",
    "constexpr",      "object",
    "class",          "algorithm",
    "half-header",    "cooperative-groups",
    "libcudacxx",     "cub",
});

inline constexpr size_t kFeatureCount = kFeatureNames.size();
static_assert(kFeatureCount == static_cast<size_t>(Feature::Cub) + 1);

constexpr std::string_view name_of(Feature feature) { return kFeatureNames[static_cast<size_t>(feature)]; }

constexpr bool is_one_of(Feature feature, std::initializer_list<Feature> group) {
  return std::ranges::find(group, feature) != group.end();
}

/// Sums, products and quotients of integers.
constexpr bool is_integer_arithmetic(Feature f) { return is_one_of(f, {Feature::Arithmetic, Feature::Division}); }
/// What C++ writes as an operator on integers.
constexpr bool is_integer_operator(Feature f) {
  return is_integer_arithmetic(f) || is_one_of(f, {Feature::Logic, Feature::Shift, Feature::Compare});
}
/// The operators with min, max and abs: what every kernel has, and nobody thinks of as an intrinsic.
constexpr bool is_basic(Feature f) { return is_integer_operator(f) || f == Feature::MinMax; }
/// What a GPU builds from 32-bit parts where the operands are wider.
constexpr bool is_split_when_wide(Feature f) { return is_basic(f) || f == Feature::WideMultiply; }
/// Operators, intrinsics and inline PTX on integers.
constexpr bool is_on_integers(Feature f) {
  using enum Feature;
  return is_split_when_wide(f) || is_one_of(f, {BitCount, Permute, Average, Packed, ThreeInput, DotProduct, InlinePtx});
}

/// The instructions of recent GPUs, which work on memory that the grammar sets aside for them.
constexpr bool is_hardware(Feature f) { return f >= Feature::AsyncCopy && f <= Feature::ScopedAtomic; }

/// C++ and the libraries, which a profile must ask for.
constexpr bool is_cpp(Feature f) { return f >= Feature::Template; }

}  // namespace warpsmith
