// What a kernel asks of the driver: to print a line, or to stop it. No valid program is stopped.
#include <fmt/format.h>

#include <cmath>
#include <cstdio>

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {
namespace {

/// nvcc's host pass knows `printf` and `assert` only from headers, which a source inside a namespace cannot include.
std::string not_for_host(const std::string& code) {
  return "#if defined(__CUDA_ARCH__) || !defined(__NVCC__)\n" + code + "\n#endif";
}

/// The sign of a NaN is not fixed, so a zero is printed in its place.
template <class T>
auto printed_value(Bits bits) {
  const T value = from_bits<T>(bits);
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(value) ? 0 : double{value};
  } else {
    return value;
  }
}

/// The operands have the types of a helper's parameters, whatever a spelling makes of their expressions.
template <class... T>
Operation printing(const std::string& name, const std::string& format) {
  Operation row{.name = "printf_" + name,
                .body = "printf(\"" + format + "\\n\"",
                .feature = Feature::Print,
                .family = "printf",
                .eval = [](T...) {},
                .effect = Effect::Driver};
  for (char operand = 'a'; const Scalar type : row.eval.params)
    row.body += fmt::format(fmt::runtime(is_float(type) ? ", {0} != {0} ? 0 : {0}" : ", {0}"), operand++);
  row.body = not_for_host(row.body + ");");
  row.prints = [line = format + "\n"](const Operands& operands) {
    return [&]<size_t... I>(std::index_sequence<I...>) {
      std::array<char, 512> text{};
      std::snprintf(text.data(), text.size(), line.c_str(), printed_value<T>(operands[I])...);
      return std::string(text.data());
    }(std::index_sequence_for<T...>{});
  };
  return row;
}

}  // namespace

void add_driver_rows(Rows& rows) {
  // The first operand is mostly the thread. The others differ in how they are widened and aligned.
  // clang-format off
  append(rows, {
    printing<u32>("thread", "thread %u is here"),
    printing<u32, i32>("int", "thread %u: %d"),
    printing<u32, u32, i32, u32>("words", "thread %u: %08x %+d %u%%"),
    printing<u32, i8, u8, i16, u16>("narrow", "thread %u: %d %u %hd %hx"),
    printing<u32, i64>("long", "thread %u: %lld"),
    printing<u32, u16, u64, i8, i64>("mixed", "thread %u: %u %llx %d %lld"),
    printing<u32, float>("float", "thread %u: %.9g"),
    printing<u32, double, i32, float>("reals", "thread %u: %.17g %d %e"),
    // clang leaves the macro to a header.
    {.name = "assert",
     .body = not_for_host("#ifndef assert\n#define assert(c) ((c) ? (void)0 : __assert_fail(#c, __FILE__, __LINE__, __func__))\n#endif\nassert(a);"),
     .guarded = "(void){0}", .feature = Feature::Assert, .eval = [](bool) {}, .defined = [](bool holds) { return holds; }, .effect = Effect::Driver},
    {.name = "trap", .cuda = "__trap()", .guarded = "(void)0", .feature = Feature::Assert, .eval = [] {}, .defined = [] { return false; }, .effect = Effect::Driver},
  });
  // clang-format on
}

}  // namespace warpsmith
