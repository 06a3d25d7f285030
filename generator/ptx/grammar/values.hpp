// Values that lie at the borders where compilers go wrong.
#pragma once

#include "generator/core/random.hpp"
#include "generator/ptx/program/forms.hpp"

namespace warpsmith::ptx {

u64 integer_value(u32 bits, Random& random);
/// The bits of one register of the pool.
u64 value_for(Pool pool, Random& random);
/// As PTX writes it for that pool.
std::string literal_of(Pool pool, u64 bits);

}  // namespace warpsmith::ptx
