// The reference for PTX programs: the emulator, with its sanitizer in strict mode.
#pragma once

#include "generator/ptx/machine/machine.hpp"
#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

/// For each launch. Bytes whose value the ISA leaves open, such as a NaN's, are not compared. Throws UndefinedProgram
/// for an unset read, a race, a fault or a hang, and where such a value steers a branch or an address.
std::vector<ExpectedOutput> expected_of(const Program& program);
/// Nothing in place of the exception.
std::optional<std::vector<ExpectedOutput>> try_expected(const Program& program);

/// Runs one launch, and tells of each access to an argument's buffer.
void watch(const Program& program, u32 launch, const AccessWatcher& watcher);

}  // namespace warpsmith::ptx
