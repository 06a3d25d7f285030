// Asks the compiler which kernel a user's source has, and with what parameters.
#pragma once

#include "harness/check/first_build.hpp"
#include "harness/check/launch.hpp"
#include "harness/lab/lab.hpp"

namespace warpsmith {

/// A kernel whose launch is still to be made up.
struct OpenKernel {
  std::string symbol;
  std::string name;  ///< As in the source.
  std::vector<Parameter> parameters;
  bool fixed_block = false;
};

/// Gives the case its kernel and launch; none if it can only be compiled. Returns the lab whose compiler takes it.
/// `open`, unless it is null, gets the kernels for which the user has given no data.
/// Throws UsageError.
Lab bind_source(const Lab& lab, Case& subject, const SourceOptions& given, const Announce& note,
                std::vector<OpenKernel>* open = nullptr);

/// Whether the PTX has the case's kernel, with parameters of the sizes that its launch has.
bool has_kernel(const Case& subject, std::string_view ptx);

}  // namespace warpsmith
