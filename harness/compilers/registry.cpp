#include "harness/compilers/registry.hpp"

#include "generator/core/text.hpp"
#include "harness/compilers/assembler.hpp"
#include "harness/compilers/clang.hpp"
#include "harness/compilers/nvcc.hpp"
#include "harness/compilers/nvrtc.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

std::vector<const Compiler*>& registered() {
  static std::vector<const Compiler*> all{&nvrtc(), &nvcc(), &clang()};
  return all;
}

}  // namespace

std::span<const Compiler* const> compilers() { return registered(); }

const Compiler& find_compiler(std::string_view name) {
  if (name == assembler().info().name) return assembler();
  std::vector<std::string> names;
  for (const Compiler* compiler : compilers()) {
    if (compiler->info().name == name) return *compiler;
    names.push_back(compiler->info().name);
  }
  throw UsageError(fmt::format("there is no compiler {:?}; choose from {}", name, fmt::join(names, ", ")));
}

CompilerChoice choose_compiler(Sandbox& sandbox, const std::string& wanted, const std::string& toolkit) {
  const auto named = std::ranges::find(compilers(), wanted.empty() ? kDefaultCompiler : wanted,
                                       [](const Compiler* c) { return c->info().name; });
  if (wanted == assembler().info().name) return {&assembler(), toolkit};
  if (named != compilers().end()) return {*named, toolkit};
  auto alone = [&](const Compiler& compiler, const fs::path& path) {
    // A finding's version comes along with a path, and is then only a hint.
    if (!toolkit.empty() && !is_version(toolkit))
      throw UsageError("--compiler and --toolkit both name a toolkit; give one");
    return CompilerChoice{&compiler, path};
  };
  if (fs::path(wanted).filename().string().starts_with("libnvrtc")) return alone(nvrtc(), wanted);
  const auto program = find_program(wanted);
  if (!program) {
    throw UsageError(
        fmt::format("there is no compiler {:?}; choose from nvrtc, nvcc, clang, or give a program's path", wanted));
  }
  const fs::path path = fs::absolute(*program);
  if (clang_version(sandbox, path)) return {&clang_at(path), toolkit};
  if (contains(sandbox.run({.arguments = tool({path, "--version"})}).output, "Cuda compiler driver"))
    return alone(nvcc(), path);
  throw UsageError(fmt::format("--compiler {:?} is neither nvcc nor clang", wanted));
}

void register_compiler(const Compiler& compiler) { registered().push_back(&compiler); }

}  // namespace warpsmith
