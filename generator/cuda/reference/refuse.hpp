// How the parts of the reference stop a run.
#pragma once

#include "generator/cuda/reference/reference.hpp"

namespace warpsmith {

struct Refused : std::runtime_error {
  Refused(Violation v, const std::string& message) : std::runtime_error(message), violation(v) {}
  Violation violation;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse(Violation violation, std::string_view message) {
  throw Refused(violation, std::string(message));
}

}  // namespace warpsmith
