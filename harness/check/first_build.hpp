// Finds out how a user's source builds: as a program or as a kernel, with which compiler, and with which flags.
#pragma once

#include "harness/check/launch.hpp"
#include "harness/check/program.hpp"
#include "harness/lab/lab.hpp"

namespace warpsmith {

struct SourceOptions {
  std::string kernel{};  ///< As in the source, or its symbol. Empty: the only one, or k.
  LaunchOptions launch{};
  bool keep_compiler = false;  ///< The user has chosen it.
  bool keep_levels = false;
  bool every_kernel = false;  ///< None is singled out, and a main is ignored.
  bool keep_toolkit = false;
  ProgramOptions program{};
};

/// To PTX, and not optimized.
Build first_compile(const Lab& lab, const Case& subject);
/// Gives the case its kind. Returns the lab whose compiler takes it, and the build.
std::pair<Lab, Build> choose_build(const Lab& lab, Case& subject, const SourceOptions& given, const Announce& note);

}  // namespace warpsmith
