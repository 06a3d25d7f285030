// What the registers of a function that someone else has written are used for.
#pragma once

#include <set>

#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

/// It takes no account of the order of instructions, and so errs on the side of more members.
struct RegisterRoles {
  using Names = std::set<std::string, std::less<>>;

  /// These lead to an address, a lane, a barrier or a size. A wild value there can land in another buffer of the
  /// emulator's, and so seem valid.
  Names steering;
  /// These may hold other bits on a GPU than in the emulator, as an address does, or be in use by a matrix unit.
  Names opaque;

  RegisterRoles(const Function& function, const Body& body);
};

}  // namespace warpsmith::ptx
