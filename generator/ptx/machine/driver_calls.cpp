#include "generator/ptx/machine/driver_calls.hpp"

#include <fmt/printf.h>

#include <cstring>
#include <regex>

#include "generator/ptx/machine/sanitizer.hpp"

namespace warpsmith::ptx {
namespace {

constexpr size_t kMaxPrinted = size_t{8} << 20;
/// Allocations are the objects from here down, so that an access which leaves one is seen.
constexpr u32 kFirstAllocation = kReservedShared - 1;
/// Together they then stay within the 8 MiB of the driver's heap, so none would fail on a GPU.
constexpr u64 kMaxAllocationBytes = 2048;

/// Where a 64-bit argument or result of the call lies in the thread's local memory.
size_t word_of(const Thread& t, const std::vector<Place>& places, size_t n) {
  if (n >= places.size() || places[n].size != sizeof(u64) || places[n].slot)
    throw Unsupported("a function of the driver with other parameters");
  return t.frames.back().first_local + places[n].offset;
}

u64 argument_of(const Thread& t, const Call& call, size_t n) {
  u64 value = 0;
  std::memcpy(&value, &t.local[word_of(t, call.arguments, n)], sizeof value);
  return value;
}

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

void print(Thread& thread, const Call& call) {
  if (thread.printed == nullptr) return;
  std::array pointers{argument_of(thread, call, 0), argument_of(thread, call, 1)};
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

/// No object is used twice, so an access after `free` is seen too.
void allocate(Thread& t, const Call& call) {
  const u64 size = argument_of(t, call, 0);
  const size_t result = word_of(t, call.results, 0);
  if (size == 0 || size > kMaxAllocationBytes)
    throw Unsupported(fmt::format("a malloc of no bytes, or of over {}", kMaxAllocationBytes));
  u32 object = kFirstAllocation;
  while (t.memory->whole(object).space != Space::Generic) {
    if (--object < kFirstVariable + t.image->variables().size()) throw Unsupported("so many calls of malloc");
  }
  t.memory->place(object, Space::Global, std::string(size, static_cast<char>(t.fill)));
  const u64 address = address_of(object, Space::Global);
  std::memcpy(&t.local[result], &address, sizeof address);
  if (t.sanitizer == nullptr) return;
  std::fill_n(&t.local_taint[result], sizeof address, kTaintAddress);
  std::ranges::fill(t.sanitizer->taints(t.memory->whole(object)), kTaintUnset);
  t.sanitizer->name(object, "memory from `malloc`");
}

void give_back(Thread& t, u64 address) {
  if (address == 0) return;
  const Spot spot = t.memory->spot(Space::Global, address, {});
  if (spot.object < kFirstVariable + t.image->variables().size() || spot.offset != 0 || spot.bytes.empty())
    throw Fault("a free of what malloc has not given, or of what is free");
  t.memory->place(spot.object, Space::Global, "");
}

}  // namespace

bool call_driver(Thread& thread, std::string_view name, const Call& call) {
  if (name == "__assertfail") throw Fault("an assert that fails");
  if (name == "vprintf") {
    print(thread, call);
  } else if (name == "malloc") {
    allocate(thread, call);
  } else if (name == "free") {
    give_back(thread, argument_of(thread, call, 0));
  } else {
    return false;
  }
  return true;
}

}  // namespace warpsmith::ptx
