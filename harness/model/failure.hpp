// One way of failing, and a failure that has not been triaged.
#pragma once

#include "harness/model/arch.hpp"
#include "harness/model/message.hpp"
#include "harness/model/oracle.hpp"

namespace warpsmith {

/// Two runs fail in the same way if kind and level match and, at compile time, the detail.
struct Failure {
  Kind kind = Kind::WrongOutput;
  std::string level;
  std::string detail{};
};

/// Whether its message tells it from other bugs. The mere name of a signal does not.
inline bool known_by_message(const Failure& failure) {
  return goes_by_message(failure.kind) && signal_in(failure.detail) != failure.detail;
}

struct RawFailure {
  i64 id = 0;
  Failure failure;
  std::vector<std::string> unit;    ///< The text of each program that was in the compile.
  size_t focus = 0;                 ///< The one that failed.
  std::string source{};             ///< Where that one came from.
  std::optional<Arch> elsewhere{};  ///< It failed when built for this architecture and emulated.
};

}  // namespace warpsmith
