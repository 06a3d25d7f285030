// The device's printf.
#pragma once

#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {

/// Runs a call of `vprintf`. Throws Unsupported for a format that it does not know, or past 8 MiB of text.
void print(Thread& thread, const Call& call);

}  // namespace warpsmith::ptx
