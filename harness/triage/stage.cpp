#include "harness/triage/stage.hpp"

#include "harness/compilers/refusal.hpp"
#include "harness/support/privacy.hpp"

namespace warpsmith {
namespace {

struct Guess {
  Stage stage;
  bool certain = true;
};

class StageFinder {
 public:
  StageFinder(const Lab& lab, const Sample& sample, Blame& blame, Meter* meter)
      : lab_(lab),
        sample_(sample),
        blame_(blame),
        level_(lab.compiler().level(sample.failure.level)),
        trial_(quick_trial(sample.failure, meter)) {}

  Guess run() {
    if (sample_.subject.is_ptx()) return {level_.needs_driver() ? Stage::Driver : Stage::BackEnd};
    if (is_compile_time(sample_.failure.kind)) return {failing_step()};
    if (!lab_.can().sees_front_end) return {Stage::HostCompiler};
    const std::optional<Guess> settled = by_ptx();
    if (!lab_.can().sees_back_end)
      return settled && settled->stage != Stage::BackEnd ? *settled : Guess{Stage::FrontEndOrOptimizer};
    Guess guess = settled ? *settled : by_levels();
    if (guess.stage == Stage::BackEnd && level_.needs_driver()) guess.stage = Stage::Driver;
    return guess;
  }

 private:
  [[nodiscard]] Stage failing_step() const {
    const Unit unit = make_unit({&sample_.subject});
    Trial trial = trial_;
    trial.build.product = Product::Ptx;
    const Build front = lab_.build(unit, level_, trial);
    // ptxas and the linker are right to refuse a function that the front end has left undefined.
    if (sample_.failure.kind == Kind::CompilerReject && leaves_function_undefined(front.code.ptx))
      return Stage::FrontEndOrOptimizer;
    if (level_.links() || level_.needs_driver()) {
      const Stage stage = lab_.build(unit, level_, trial_).stage;
      if (stage == Stage::Linker || stage == Stage::Driver) return stage;
    }

    if (level_.builds_for_host() && lab_.build(unit, level_.plain(), trial_).ok()) return Stage::HostPass;
    return front.ok() ? Stage::BackEnd : Stage::FrontEndOrOptimizer;
  }

  [[nodiscard]] Outcome emulate(const Level& level) const {
    // A hang that is only seen here is not confirmed by anything else, so it gets the full limit.
    Trial trial = trial_;
    trial.run.time_share = 1;
    trial.build.product = Product::AllPtx;

    return lab_.emulated().run(sample_.subject, level, trial);
  }

  std::optional<Guess> by_ptx() {
    const Case& subject = sample_.subject;
    const Outcome own = emulate(level_);
    const Cell cell = cell_of(subject.expected, own);
    if (cell.ok()) {
      blame_.ptx = "Emulated, the PTX computes the expected output.";
      return Guess{Stage::BackEnd};
    }
    if (cell.state != Cell::State::Fails || is_compile_time(cell.kind)) {
      blame_.ptx = fmt::format("The PTX could not be emulated ({}).", scrub(own.reason()));
      return std::nullopt;
    }
    const Outcome seen = sample_.failure.kind == Kind::WrongOutput
                             ? Outcome{.state = Outcome::State::Ran, .outputs = sample_.actual}
                             : failed(sample_.failure.kind, sample_.failure.detail);
    const bool on_gpu = lab_.can().sees_back_end;
    const bool alike = !on_gpu || fail_alike(subject, own, seen);
    const char* how = !on_gpu ? "fails" : (alike ? "fails as on the GPU" : "fails, but not as on the GPU");
    blame_.ptx = fmt::format("Emulated, the PTX {} ({}).", how, cell.text());

    // At this level the optimizer only translates what the front end gives it.
    const Level& unoptimized = lab_.compiler().unoptimized();
    const std::string flags = shell_command(unoptimized.front_end);
    const bool is_own = level_.front_end == unoptimized.front_end && level_.shares_ptx();
    const Outcome plain = is_own ? own : emulate(unoptimized);
    if (cell_of(subject.expected, plain).ok()) {
      blame_.ptx += fmt::format(" That of {} computes the expected output.", flags);
      return Guess{Stage::Optimizer, alike};
    }
    // A GPU may get away with an invalid access, or give wrong values for it, as the back end happens to translate it.
    if (!alike && cell.kind == Kind::DeviceFault) return Guess{Stage::FrontEndOrOptimizer, false};
    if (!alike) return std::nullopt;
    if (!fail_alike(subject, own, plain)) return Guess{Stage::FrontEndOrOptimizer};
    if (!is_own)
      blame_.ptx +=
          fmt::format(" So does that of {}, which {} does not optimize.", flags, lab_.compiler().info().optimizer);
    return Guess{Stage::FrontEnd};
  }

  /// If the same PTX comes out right when the back end works otherwise, the back end is at fault.
  [[nodiscard]] Guess by_levels() const {
    const Compiler& compiler = lab_.compiler();
    if (level_.optimizes.back_end &&
        try_cell(lab_, sample_.subject, compiler.with_plain_back_end(level_), trial_, sample_.tries_needed()).ok())
      return {Stage::BackEnd};
    if (level_.front_end_sets_back_end) return {Stage::OptimizerOrBackEnd};
    const bool same_ptx_is_right = std::ranges::any_of(compiler.levels(), [&](const Level& other) {
      return other.front_end == level_.front_end && is_ok(blame_.levels, other.name);
    });
    return same_ptx_is_right ? Guess{Stage::BackEnd} : Guess{Stage::FrontEndOrOptimizer, false};
  }

  const Lab& lab_;
  const Sample& sample_;
  Blame& blame_;
  const Level& level_;
  Trial trial_;
};

}  // namespace

void find_stage(const Lab& lab, const Sample& sample, Blame& blame, Meter* meter) {
  const Guess guess = StageFinder(lab, sample, blame, meter).run();
  blame.stage = guess.stage;
  blame.certain = guess.certain;
}

}  // namespace warpsmith
