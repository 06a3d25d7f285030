// Says whose fault a failed compile is: the compiler's or the machine's.
#pragma once

#include "harness/compilers/compiler.hpp"

namespace warpsmith {

/// Where a compiler that is a library crashed or hangs, as in "at libnvrtc+0x1f00". The place of a hang goes on with
/// its caller. Empty if the log does not say.
std::string place_in(std::string_view log);

/// Compiling is bounded by CPU time, which a busy machine does not use up. The clock catches only a deadlock.
inline Limits compile_limits(unsigned cpu_seconds) {
  return {.seconds = 30 + (4.0 * cpu_seconds), .cpu_seconds = cpu_seconds};
}

/// For a compiler that ended by itself with an error. `internal`: it says that the fault is its own.
Outcome diagnose_refusal(const std::string& log, bool internal = false);

/// For a compiler that gave no answer.
Outcome diagnose_death(const Exit& exit);

/// For a compiler that is a program, and may run others.
Outcome diagnose_program(const Exit& exit);

/// For a child that answers with a CompileReply. `name` is that of the library in it.
Build diagnose_child(const Exit& exit, const std::string& name);

/// Reads a file that a build has made. A build that says it worked, and has not made it, becomes inconclusive.
void collect(Build& build, const fs::path& file, std::string& contents);

}  // namespace warpsmith
