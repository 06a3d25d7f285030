// Makes random PTX programs. The same arguments give the same program on every machine.
#pragma once

#include "generator/core/random.hpp"
#include "generator/ptx/grammar/profile.hpp"
#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

/// It aims to be well defined. The reference makes sure.
Program generate(Random& random, const Profile& profile, const Platform& platform);
/// A few instructions of the form, each on values of its own.
Program probe_program(const Form& form, const Platform& platform, Random& random);

/// Changes a few instructions, with some of `donor` if that is not null. It too needs the reference's consent.
void mutate(Program& program, const Program* donor, const Platform& platform, Random& random);

}  // namespace warpsmith::ptx
