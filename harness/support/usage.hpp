// What processes have used of the machine.
#pragma once

#include <sys/types.h>

#include <cstddef>

namespace warpsmith {

/// Of a process and its descendants. Pages that they share count for each.
size_t resident_bytes(pid_t pid);

/// Of this process and all its children, ended or not.
double cpu_seconds_with_children();

/// The most that this process alone has had resident, in bytes.
size_t peak_memory();

}  // namespace warpsmith
