#include "harness/compilers/assembler.hpp"

#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/compilers/nvrtc.hpp"
#include "harness/compilers/nvrtc_search.hpp"
#include "harness/compilers/pipeline.hpp"
#include "harness/compilers/ptxas.hpp"
#include "harness/compilers/reproducer.hpp"
#include "harness/compilers/staged_reproducer.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

Levels assembler_levels() {
  auto level = [](std::string name, const std::string& flag, unsigned turns) {
    return Level{
        .name = std::move(name), .turns = turns, .back_end = {flag}, .assembler = {flag}, .optimizes = {false, true}};
  };
  Levels levels;
  for (const unsigned turns : {0, 5, 1, 0}) {
    const auto effort = static_cast<unsigned>(levels.size());
    levels.push_back(level(fmt::format("O{}", effort), fmt::format("-O{}", effort), turns));
    levels.back().effort = effort;
  }
  levels.front().role = Level::Role::Witness;
  levels.front().optimizes.back_end = false;
  levels.back().role = Level::Role::Main;
  levels.push_back(level("low-registers", "--maxrregcount=24", 3));
  levels.push_back({.name = "jit",
                    .turns = 1,
                    .route = Route::Driver,
                    .remark = "compiled by the driver",
                    .optimizes = {false, true}});
  return levels;
}

class Assembler : public Compiler {
 public:
  Assembler()
      : Compiler({.name = "ptxas",
                  .title = "ptxas",
                  .optimizer = "ptxas",
                  .unit_size = 128,
                  .seconds_a_kernel = 0.03,
                  .kernels_interact = false,
                  .source = &kPtxSource,
                  .holds_ptxas = true},
                 assembler_levels()) {}

  [[nodiscard]] Toolkit choose(Sandbox& sandbox, const std::string& wanted) const override {
    const bool by_path = !wanted.empty() && !is_version(wanted);
    if (by_path && (fs::is_directory(wanted) ? parts_under(wanted).ptxas.empty() : contains(wanted, "libnvrtc")))
      return back_end_of(choose_nvrtc(sandbox, wanted));
    try {
      Toolkit toolkit = toolkit_of(sandbox, choose_ptxas(sandbox, wanted), "given");
      if (by_path && !fs::is_directory(wanted)) toolkit.parts.nvrtc.clear();
      return toolkit;
    } catch (const MachineError&) {
      for (const Toolkit& toolkit : installed_nvrtcs(sandbox)) {
        if (version_matches(toolkit.version, wanted)) return back_end_of(toolkit);
      }
      throw;
    }
  }

  [[nodiscard]] std::vector<Toolkit> installed(Sandbox& sandbox) const override {
    std::vector<Toolkit> found;
    for (const CudaHome& home : environment("WARPSMITH_TOOLKITS").empty() ? cuda_homes() : std::vector<CudaHome>{}) {
      if (const auto ptxas = ptxas_of(sandbox, home.parts)) found.push_back(toolkit_of(sandbox, *ptxas, home.origin));
    }
    std::ranges::transform(installed_nvrtcs(sandbox), std::back_inserter(found), back_end_of);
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
    if (toolkit.parts.nvrtc.empty() || (!request.generated && !toolkit.parts.ptxas.empty()))
      return run_ptxas(sandbox, toolkit, ptx, request);
    Toolkit library = toolkit;
    library.path = toolkit.parts.nvrtc;
    BuildRequest own = for_own_back_end(request);
    own.minimal = true;
    Build made = nvrtc().assemble(sandbox, library, ptx, own);
    made.stage = Stage::BackEnd;
    return made;
  }

  [[nodiscard]] Reproducer reproducer(const Sample& sample, const std::string& title) const override {
    return staged_reproducer(*this, sample, title, nvrtc_script());
  }

  [[nodiscard]] std::vector<std::string> reproducer_environment(const Sample& /*sample*/,
                                                                const Toolkit& toolkit) const override {
    // The reproducer's own programs need headers, which an NVRTC that was installed by itself lacks.
    fs::path home = toolkit.parts.root;
    for (const CudaHome& other : cuda_homes()) {
      if (!fs::exists(parts_under(home).headers / "cuda.h") && !other.parts.headers.empty()) home = other.parts.root;
    }
    return {"CUDA_HOME=" + home.string(), "NVRTC_LIBRARY=" + toolkit.parts.nvrtc.string()};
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
    if (toolkit.cuda() < 1209) toolkit.lacking.emplace_back("--no-cache");
    if (toolkit.cuda() < 1204) toolkit.lacking.emplace_back("-minimal");
    return toolkit;
  }
};

}  // namespace

Toolkit back_end_of(Toolkit toolkit) {
  toolkit.compiler = &assembler();
  toolkit.release.clear();
  if (!toolkit.parts.ptxas.empty()) toolkit.path = toolkit.parts.ptxas;
  return toolkit;
}

const Compiler& assembler() {
  static const Assembler only;
  return only;
}

}  // namespace warpsmith
