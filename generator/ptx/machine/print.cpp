#include "generator/ptx/machine/print.hpp"

#include <fmt/printf.h>

#include <cstring>
#include <regex>

namespace warpsmith::ptx {
namespace {

constexpr size_t kMaxPrinted = size_t{8} << 20;

std::string string_at(Thread& t, u64 address) {
  std::string text;
  while (const char c = *t.memory->reach(Space::Generic, address++, 1, Access::Load, t.local)) text += c;
  return text;
}

/// The next of the packed arguments.
template <class T>
T next_argument(Thread& t, u64& address) {
  T value{};
  address = ((address + sizeof value - 1) & -sizeof value) + sizeof value;
  std::memcpy(&value, t.reach(Space::Generic, address - sizeof value, sizeof value, Access::Load), sizeof value);
  return value;
}

std::string converted(Thread& t, const std::string& spec, u64& arguments) {
  const char type = spec.back();
  if (type == '%') return "%";
  if (type == 's') return fmt::sprintf(spec, string_at(t, next_argument<u64>(t, arguments)));
  if (type == 'p') return fmt::format("{:#x}", next_argument<u64>(t, arguments));
  if (std::strchr("eEfFgGaA", type) != nullptr) return fmt::sprintf(spec, next_argument<double>(t, arguments));
  return spec.find('l') != std::string::npos ? fmt::sprintf(spec, next_argument<i64>(t, arguments))
                                             : fmt::sprintf(spec, next_argument<i32>(t, arguments));
}

}  // namespace

void print(Thread& thread, const Call& call) {
  if (thread.printed == nullptr) return;
  std::array<u64, 2> pointers{};
  for (size_t n = 0; n < pointers.size(); ++n) {
    if (n >= call.arguments.size() || call.arguments[n].size != sizeof(u64)) throw Unsupported("another vprintf");
    std::memcpy(&pointers[n], &thread.local[thread.frames.back().first_local + call.arguments[n].offset], sizeof(u64));
  }
  static const std::regex conversion(R"(%[-+ #0]{0,5}\d{0,3}(\.\d{0,3})?(h|l|ll)?[%cdiouxXpeEfFgGaAs])");
  const std::string format = string_at(thread, pointers[0]);
  for (auto at = format.begin(); at != format.end();) {
    std::smatch spec;
    if (*at != '%') {
      *thread.printed += *at++;
    } else if (std::regex_search(at, format.end(), spec, conversion, std::regex_constants::match_continuous)) {
      *thread.printed += converted(thread, spec.str(), pointers[1]);
      at = spec[0].second;
    } else {
      throw Unsupported("a format of printf that is not known");
    }
    if (thread.printed->size() > kMaxPrinted) throw Unsupported("a kernel that prints over 8 MiB");
  }
}

}  // namespace warpsmith::ptx
