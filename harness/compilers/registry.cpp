#include "harness/compilers/registry.hpp"

#include "harness/compilers/nvcc.hpp"
#include "harness/compilers/nvrtc.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

std::vector<const Compiler*>& registered() {
  static std::vector<const Compiler*> all{&nvrtc(), &nvcc()};
  return all;
}

}  // namespace

std::span<const Compiler* const> compilers() { return registered(); }

const Compiler& find_compiler(std::string_view name) {
  std::vector<std::string> names;
  for (const Compiler* compiler : compilers()) {
    if (compiler->info().name == name) return *compiler;
    names.push_back(compiler->info().name);
  }
  throw UsageError(fmt::format("there is no compiler {:?}; choose from {}", name, fmt::join(names, ", ")));
}

void register_compiler(const Compiler& compiler) { registered().push_back(&compiler); }

}  // namespace warpsmith
