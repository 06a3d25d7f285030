#include "harness/compilers/pipeline.hpp"

#include "generator/ptx/form/inliner.hpp"
#include "harness/compilers/diagnosis.hpp"
#include "harness/compilers/ptxas.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/sandbox/compile_protocol.hpp"
#include "harness/sandbox/handshake.hpp"

namespace warpsmith {
namespace {

/// A build that is taken from a cache tests nothing.
constexpr const char* kNoCache = "CUDA_CACHE_DISABLE=1";

class Pipeline {
 public:
  Pipeline(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request)
      : sandbox_(sandbox), toolkit_(toolkit), request_(request) {}

  Build run(const std::string& ptx) {
    if (!ptx.empty()) return back_end(ptx);
    if (request_.product == Product::Program) return toolkit_.compiler->build(sandbox_, toolkit_, request_);
    return request_.level.links() || request_.sources.size() > 1 ? linked() : one_unit(request_.sources.at(0));
  }

 private:
  Build compile(const std::string& source, Product product) {
    BuildRequest own = request_;
    own.sources = {source};
    own.product = product;
    return toolkit_.compiler->build(sandbox_, toolkit_, own);
  }

  Build one_unit(const std::string& source) {
    const Route route = request_.level.route;
    if (route != Route::Driver && route != Route::RawPtx && !request_.ptxas) return compile(source, request_.product);
    Build front = compile(source, Product::Ptx);
    if (route == Route::RawPtx) front.code.ptx = inline_wrappers(front.code.ptx);
    if (request_.product == Product::Ptx) return front;
    return followed_by(std::move(front), [&](const Compiled& code) { return back_end(code.ptx); });
  }

  Build back_end(const std::string& ptx) {
    if (request_.level.route == Route::Driver) return by_driver(ptx);
    const bool raw = request_.level.route == Route::RawPtx;
    if (request_.ptxas || (raw && !toolkit_.parts.ptxas.empty())) return run_ptxas(sandbox_, toolkit_, ptx, request_);
    if (!raw) return toolkit_.compiler->assemble(sandbox_, toolkit_, ptx, request_);
    Build made = toolkit_.compiler->assemble(sandbox_, toolkit_, ptx, for_own_back_end(request_));
    made.stage = Stage::BackEnd;
    return made;
  }

  Build by_driver(const std::string& ptx) {
    // Making a context takes CPU time too.
    const Command command{.arguments = {"jit"},
                          .limits = compile_limits(request_.cpu_seconds + 2),
                          .environment = {kNoCache, fmt::format("{}={}", kDeviceVariable, request_.device)}};
    Build made =
        diagnose_child(sandbox_.run(command, wire::pack(CompileRequest{ptx, tuning_options(request_)})), "the driver");
    made.code.ptx = ptx;
    made.stage = Stage::Driver;
    return made;
  }

  Build link(const std::vector<std::string>& inputs, bool to_ptx) {
    LinkRequest asked{inputs, linker_options(request_), request_.level.route == Route::LinkTime, to_ptx};
    if (to_ptx) asked.options.emplace_back("-ptx");
    if (toolkit_.cuda() >= 1209) asked.options.emplace_back("-no-cache");
    const Command command{.arguments = {"link", toolkit_.parts.linker, std::to_string(toolkit_.cuda() / 100)},
                          .limits = compile_limits(request_.cpu_seconds),
                          .environment = {kNoCache}};
    Build made = diagnose_child(sandbox_.run(command, wire::pack(asked)), "nvJitLink");
    made.stage = Stage::Linker;
    return made;
  }

  Build linked() {
    const bool late = request_.level.route == Route::LinkTime;
    Build made{{.state = Outcome::State::Built}};
    std::vector<std::string> inputs;
    std::string ptx;
    for (const std::string& source : request_.sources) {
      made = followed_by(std::move(made), [&](const Compiled&) {
        return late ? compile(source, Product::LinkTimeIr) : one_unit(source);
      });
      inputs.push_back(std::exchange(made.code.cubin, {}));
      ptx += std::exchange(made.code.ptx, {});
    }
    made.code.ptx = std::move(ptx);
    const bool only_ptx = request_.product == Product::Ptx;
    if (late && (only_ptx || request_.keep_ptx))
      made = followed_by(std::move(made), [&](const Compiled&) { return link(inputs, true); });
    return only_ptx ? made : followed_by(std::move(made), [&](const Compiled&) { return link(inputs, false); });
  }

  Sandbox& sandbox_;
  const Toolkit& toolkit_;
  const BuildRequest& request_;
};

}  // namespace

Build build_level(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request, const std::string& ptx) {
  Build made = Pipeline(sandbox, toolkit, request).run(ptx);
  made.code.cuda = request.ptxas ? cuda_number(request.ptxas->version) : toolkit.cuda();
  return made;
}

std::optional<std::string> missing_for(const Toolkit& toolkit, const Level& level, bool other_ptxas) {
  for (const std::string& flag : level.flags()) {
    if (!toolkit.knows(flag)) return "it lacks " + flag;
  }
  if (other_ptxas && level.route != Route::Direct && level.route != Route::RawPtx)
    return "its back end cannot be replaced by --ptxas";
  const std::string remedy = fmt::format("`warpsmith toolkits add {}.{}` brings what conda-forge has",
                                         toolkit.cuda() / 100, toolkit.cuda() % 100);
  if (level.links() && toolkit.parts.linker.empty()) return "it has no nvJitLink; " + remedy;
  if (level.route == Route::RawPtx && !other_ptxas && toolkit.parts.ptxas.empty() &&
      !toolkit.compiler->info().holds_ptxas)
    return "it has no ptxas of its own; give --ptxas, or " + remedy;
  return std::nullopt;
}

BuildRequest for_own_back_end(BuildRequest request) {
  request.level.front_end.clear();
  request.level.back_end.clear();
  for (const std::string& option : request.level.assembler) request.level.back_end.push_back("-Xptxas=" + option);
  return request;
}

std::vector<std::string> linker_options(const BuildRequest& request) {
  std::vector<std::string> options{"-arch=" + request.arch.name()};
  if (request.level.route != Route::LinkTime) return options;
  options.emplace_back("-lto");
  if (request.needs.no_contraction && floats_under(request.flags) == Floats::All) options.emplace_back("-fma=0");
  for (const std::string& option : tuning_options(request)) options.push_back("-Xptxas=" + option);
  return options;
}

}  // namespace warpsmith
