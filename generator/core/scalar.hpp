// The scalar types of generated programs, and how their values are held as bits.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

namespace warpsmith {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using i128 = __int128;
using u128 = unsigned __int128;

/// Any scalar value: its object representation, zero-extended.
using Bits = u128;

inline constexpr u32 kWarpSize = 32;

/// 16-bit floats are opaque: only operations look inside, so a NaN's payload cannot leak out.
struct Half {
  u16 bits;
};
struct BFloat {
  u16 bits;
};

/// A `double` known only to within `error`. No operation turns one into another type.
struct Approx {
  double value;
  double error;
};

enum class Scalar : u8 { Void, Bool, I8, U8, I16, U16, I32, U32, I64, U64, I128, U128, F16, BF16, F32, F64, Approx };

struct ScalarInfo {
  std::string_view name;
  std::string_view cuda;
  u32 bytes;
};

inline constexpr std::array<ScalarInfo, 17> kScalars{{
    {"void", "void", 0},
    {"bool", "bool", 1},
    {"i8", "signed char", 1},
    {"u8", "unsigned char", 1},
    {"i16", "short", 2},
    {"u16", "unsigned short", 2},
    {"i32", "int", 4},
    {"u32", "unsigned", 4},
    {"i64", "long long", 8},
    {"u64", "unsigned long long", 8},
    {"i128", "__int128", 16},
    {"u128", "unsigned __int128", 16},
    {"f16", "unsigned short", 2},
    {"bf16", "unsigned short", 2},
    {"f32", "float", 4},
    {"f64", "double", 8},
    {"approx", "double", 8},
}};

constexpr const ScalarInfo& info(Scalar s) { return kScalars[static_cast<size_t>(s)]; }
constexpr u32 width(Scalar s) { return s == Scalar::Bool ? 1 : info(s).bytes * 8; }
constexpr bool is_integer(Scalar s) { return s >= Scalar::I8 && s <= Scalar::U128; }
constexpr bool is_signed(Scalar s) { return is_integer(s) && static_cast<u8>(s) % 2 == 0; }
constexpr bool is_float(Scalar s) { return s == Scalar::F32 || s == Scalar::F64; }
constexpr Scalar as_unsigned(Scalar s) { return is_signed(s) ? static_cast<Scalar>(static_cast<u8>(s) + 1) : s; }

constexpr std::optional<Scalar> find_scalar(std::string_view name) {
  for (size_t i = 0; i < kScalars.size(); ++i) {
    if (kScalars[i].name == name) return static_cast<Scalar>(i);
  }
  return std::nullopt;
}

constexpr Bits low_bits(Bits value, u32 count) { return count >= 128 ? value : value & ((Bits{1} << count) - 1); }
constexpr i128 sign_extend(Bits value, u32 count) { return static_cast<i128>(value << (128 - count)) >> (128 - count); }

/// The value of an integer or bool. An unsigned 128-bit value keeps its bits.
constexpr i128 integer_value(Bits value, Scalar type) {
  return is_signed(type) ? sign_extend(value, width(type)) : static_cast<i128>(value);
}

/// C++ conversion among the integers and bool.
constexpr Bits convert_integer(Bits value, Scalar from, Scalar to) {
  if (to == Scalar::Bool) return value != 0 ? 1 : 0;
  return low_bits(static_cast<Bits>(integer_value(value, from)), width(to));
}

template <class T>
constexpr Scalar scalar_of() {
  constexpr std::array matches{std::is_void_v<T>,         std::is_same_v<T, bool>,   std::is_same_v<T, i8>,
                               std::is_same_v<T, u8>,     std::is_same_v<T, i16>,    std::is_same_v<T, u16>,
                               std::is_same_v<T, i32>,    std::is_same_v<T, u32>,    std::is_same_v<T, i64>,
                               std::is_same_v<T, u64>,    std::is_same_v<T, i128>,   std::is_same_v<T, u128>,
                               std::is_same_v<T, Half>,   std::is_same_v<T, BFloat>, std::is_same_v<T, float>,
                               std::is_same_v<T, double>, std::is_same_v<T, Approx>};
  size_t index = 0;
  while (!matches.at(index)) ++index;
  return static_cast<Scalar>(index);
}

static_assert(std::endian::native == std::endian::little, "Bits are laid out as on the GPU");

template <class T>
Bits to_bits(T value) {
  Bits bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T from_bits(Bits bits) {
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace warpsmith
