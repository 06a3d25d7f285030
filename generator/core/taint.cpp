#include "generator/core/taint.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace warpsmith {
namespace {

bool is_inexact_function(std::string_view name) {
  static const std::set<std::string_view> stems{
      "acos",   "acosh",  "asin",    "asinh",         "atan",          "atan2", "atanh",   "cbrt",
      "cos",    "cosh",   "cospi",   "cyl_bessel_i0", "cyl_bessel_i1", "erf",   "erfc",    "erfcinv",
      "erfcx",  "erfinv", "exp",     "exp10",         "exp2",          "expm1", "fdivide", "hypot",
      "j0",     "j1",     "jn",      "lgamma",        "log",           "log10", "log1p",   "log2",
      "norm",   "norm3d", "norm4d",  "normcdf",       "normcdfinv",    "pow",   "powi",    "rcbrt",
      "rhypot", "rnorm",  "rnorm3d", "rnorm4d",       "rsqrt",         "sin",   "sincos",  "sincospi",
      "sinh",   "sinpi",  "tan",     "tanh",          "tgamma",        "y0",    "y1",      "yn"};
  for (const std::string_view prefix : {"__nv_", "fast_", "__"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return stems.contains(name) || (name.ends_with('f') && stems.contains(name.substr(0, name.size() - 1)));
}

}  // namespace

bool names_inexact_math(std::string_view text) {
  auto in_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), in_word)) != text.end();) {
    const auto* end = std::find_if_not(at, text.end(), in_word);
    if (is_inexact_function({at, end})) return true;
    at = end;
  }
  return false;
}

}  // namespace warpsmith
