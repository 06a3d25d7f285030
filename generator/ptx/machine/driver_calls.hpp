// The functions that the driver supplies to a kernel: vprintf, __assertfail, malloc and free.
#pragma once

#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {

/// Runs the call, if `name` is one of them. Throws Fault or Unsupported.
bool call_driver(Thread& thread, std::string_view name, const Call& call);

}  // namespace warpsmith::ptx
