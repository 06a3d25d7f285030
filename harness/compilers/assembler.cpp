#include "harness/compilers/assembler.hpp"

#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/compilers/ptxas.hpp"
#include "harness/compilers/staged_reproducer.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

Levels assembler_levels() {
  auto level = [](std::string name, const std::string& flag) {
    return Level{.name = std::move(name), .back_end = {flag}, .assembler = {flag}, .optimizes = {false, true}};
  };
  Levels levels;
  for (unsigned effort = 0; effort <= 3; ++effort) {
    levels.push_back(level(fmt::format("O{}", effort), fmt::format("-O{}", effort)));
    levels.back().effort = effort;
  }
  levels.front().role = Level::Role::Witness;
  levels.front().optimizes.back_end = false;
  levels.back().role = Level::Role::Main;
  levels.push_back(level("low-registers", "--maxrregcount=24"));
  levels.push_back(
      {.name = "jit", .route = Route::Driver, .remark = "compiled by the driver", .optimizes = {false, true}});
  return levels;
}

class Assembler : public Compiler {
 public:
  Assembler()
      : Compiler(
            {.name = "ptxas", .title = "ptxas", .optimizer = "ptxas", .least_time_share = 0.2, .source = &kPtxSource},
            assembler_levels()) {}

  [[nodiscard]] Toolkit choose(Sandbox& sandbox, const std::string& wanted) const override {
    return toolkit_of(sandbox, choose_ptxas(sandbox, wanted), "given");
  }

  [[nodiscard]] std::vector<Toolkit> installed(Sandbox& sandbox) const override {
    std::vector<Toolkit> found;
    for (const CudaHome& home : cuda_homes()) {
      if (const auto ptxas = ptxas_of(sandbox, home.parts)) found.push_back(toolkit_of(sandbox, *ptxas, home.origin));
    }
    return by_version(std::move(found));
  }

  [[nodiscard]] std::vector<std::string> options(const Toolkit& /*toolkit*/,
                                                 const BuildRequest& request) const override {
    return ptxas_options(request);
  }

  [[nodiscard]] Build build(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) const override {
    if (request.product == Product::Ptx) return {{.state = Outcome::State::Built}, {.ptx = request.sources.at(0)}};
    return assemble(sandbox, toolkit, request.sources.at(0), request);
  }

  [[nodiscard]] Build assemble(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx,
                               const BuildRequest& request) const override {
    return run_ptxas(sandbox, toolkit, ptx, request);
  }

  [[nodiscard]] Reproducer reproducer(const Sample& sample, const std::string& title) const override {
    return staged_reproducer(*this, sample, title, {});
  }

  [[nodiscard]] std::vector<std::string> reproducer_environment(const Sample& /*sample*/,
                                                                const Toolkit& toolkit) const override {
    // The reproducer's own program needs the driver's header.
    for (const CudaHome& home : cuda_homes()) {
      if (toolkit.parts.headers.empty() && !home.parts.headers.empty())
        return {"CUDA_HOME=" + home.parts.root.string()};
    }
    return {"CUDA_HOME=" + toolkit.parts.root.string()};
  }

 private:
  Toolkit toolkit_of(Sandbox& sandbox, const Ptxas& ptxas, const std::string& origin) const {
    Toolkit toolkit{.compiler = this,
                    .path = ptxas.path,
                    .version = ptxas.version,
                    .origin = origin,
                    .architectures = ptxas_architectures(sandbox, ptxas.path),
                    .parts = parts_around(ptxas.path)};
    toolkit.parts.ptxas = ptxas.path;
    return toolkit;
  }
};

}  // namespace

const Compiler& assembler() {
  static const Assembler only;
  return only;
}

}  // namespace warpsmith
