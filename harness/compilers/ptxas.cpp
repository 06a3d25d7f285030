#include "harness/compilers/ptxas.hpp"

#include <set>

#include "generator/core/text.hpp"
#include "harness/compilers/diagnosis.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {

Ptxas choose_ptxas(Sandbox& sandbox, const std::string& wanted) {
  if (!wanted.empty() && !is_version(wanted)) {
    const auto path = fs::is_directory(wanted) ? find_program(parts_under(wanted).ptxas) : find_program(wanted);
    const auto version = path ? tool_version(sandbox, fs::absolute(*path)) : std::nullopt;
    if (!path || !version)
      throw UsageError(fmt::format("--ptxas {:?} is no ptxas that runs; give the program's path", wanted));
    return {fs::absolute(*path), *version};
  }
  for (const CudaHome& home : cuda_homes()) {
    if (const auto ptxas = ptxas_of(sandbox, home.parts); ptxas && version_matches(ptxas->version, wanted))
      return *ptxas;
  }
  throw MachineError(fmt::format("ptxas {}is not installed; run `warpsmith toolkits add {}`, or give --ptxas PATH",
                                 wanted.empty() ? "" : wanted + " ", wanted.empty() ? "13.0" : wanted));
}

std::optional<Ptxas> ptxas_of(Sandbox& sandbox, const CudaParts& parts) {
  const auto version = parts.ptxas.empty() ? std::nullopt : tool_version(sandbox, parts.ptxas);
  return version ? std::optional(Ptxas{parts.ptxas, *version}) : std::nullopt;
}

std::vector<int> ptxas_architectures(Sandbox& sandbox, const fs::path& ptxas) {
  std::set<int> numbers;
  for (const std::string& word : split(sandbox.run({.arguments = tool({ptxas, "--help"})}).output, '\'')) {
    if (word.starts_with("sm_")) numbers.insert(version_parts(word.substr(3))[0]);
  }
  return {numbers.begin(), numbers.end()};
}

std::vector<std::string> tuning_options(const BuildRequest& request) {
  std::vector<std::string> options = flags_for_ptxas(request.flags);
  std::ranges::copy(request.level.assembler, std::back_inserter(options));
  return options;
}

std::vector<std::string> ptxas_options(const BuildRequest& request) {
  std::vector<std::string> options = tuning_options(request);
  options.insert(options.begin(), "-arch=" + request.arch.name());
  if (request.needs.no_contraction && !sets_contraction(request.flags)) options.emplace_back("--fmad=false");
  if (request.level.route == Route::Separate) options.emplace_back("--compile-only");
  if (!request.flags.empty()) options.emplace_back("--disable-warnings");
  return options;
}

Build run_ptxas(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx, const BuildRequest& request) {
  const TemporaryFolder scratch;
  write_scratch_file(scratch.path() / kPtxFile, ptx);
  std::vector<std::string> argv = ptxas_options(request);
  argv.insert(argv.begin(), request.ptxas ? request.ptxas->path : toolkit.parts.ptxas);
  argv.insert(argv.end(), {kPtxFile, "-o", "kernel.cubin"});
  const Exit exit =
      sandbox.run({.arguments = tool(argv), .limits = compile_limits(request.cpu_seconds), .scratch = scratch.path()});
  Build made{.outcome = diagnose_program(exit),
             .code = {.ptx = ptx},
             .cpu_seconds = exit.cpu_seconds,
             .stage = Stage::BackEnd};
  collect(made, scratch.path() / "kernel.cubin", made.code.cubin);
  return made;
}

Build followed_by(Build first, const std::function<Build(const Compiled&)>& second) {
  if (!first.ok()) return first;
  Build made = second(first.code);
  made.cpu_seconds += first.cpu_seconds;
  if (made.ok()) made.outcome.log.insert(0, first.outcome.log);
  if (made.code.ptx.empty()) made.code.ptx = std::move(first.code.ptx);
  return made;
}

}  // namespace warpsmith
