// Prints the definitions of a program's records.
#pragma once

#include <string>

#include "generator/cuda/program/program.hpp"

namespace warpsmith {

std::string record_definitions(const Program& program);

/// What stands between a record and the name of its field: mostly a dot.
std::string field_access(const Program& program, const Type& record);

}  // namespace warpsmith
