// Asks the compiler what a user's source is: a program or a kernel, which kernel, and with what parameters.
#pragma once

#include "harness/check/launch.hpp"
#include "harness/lab/lab.hpp"

namespace warpsmith {

struct Wish {
  std::string kernel{};  ///< As in the source, or its symbol. Empty: the only one, or k.
  LaunchOptions launch{};
  bool keep_compiler = false;  ///< The user has chosen it.
  bool keep_levels = false;
};

/// Gives the case its kernel and launch; none if it can only be compiled. Returns the lab whose compiler takes it.
/// Throws UsageError.
Lab bind_source(const Lab& lab, Case& subject, const Wish& wish, const Announce& note);

/// Whether the PTX has the case's kernel, with parameters of the sizes that its launch has.
bool has_kernel(const Case& subject, std::string_view ptx);

}  // namespace warpsmith
