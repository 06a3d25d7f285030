#include "harness/triage/in_ptx.hpp"

#include "harness/compilers/user_flags.hpp"
#include "harness/languages/languages.hpp"
#include "harness/triage/signature.hpp"

namespace warpsmith {
namespace {

constexpr double kSecondsInPtx = 30;

ProgramPtr as_program(const Lab& lab, const Sample& sample, Meter* meter) {
  Trial trial = quick_trial(sample.failure, meter);
  trial.build.product = Product::Ptx;
  const Build build = lab.build(make_unit({&sample.subject}), lab.compiler().level(sample.failure.level), trial);
  if (!build.ok()) return nullptr;
  const MeteredCore core(lab.cores(), Queue::Triage, meter);
  Kernel kernel{.source = build.code.ptx, .name = sample.subject.kernel, .launches = sample.subject.launches};
  ProgramPtr program = find_language("ptx").adopt(kernel);
  kernel.launches.clear();
  return !program && is_compile_time(sample.failure.kind) ? find_language("ptx").adopt(kernel) : program;
}

/// The level of ptxas that has these options; or else its main one, with them as flags.
std::pair<Lab, Level> same_back_end(const Lab& usual, const Level& level) {
  const Lab lab = usual.for_source(kPtxSource);
  const std::span<const Level> all = lab.compiler().levels();
  const auto same = std::ranges::find_if(all, [&](const Level& own) {
    return own.assembler == level.assembler && own.needs_driver() == level.needs_driver();
  });
  if (same != all.end()) return {lab, *same};
  std::vector<std::string> flags = lab.flags();
  std::ranges::copy(as_ptxas_flags(level.assembler), std::back_inserter(flags));
  return {lab.with_flags(flags), lab.compiler().main_level()};
}

}  // namespace

std::optional<Sample> reduce_in_ptx(const Lab& lab, const Sample& sample, const ReductionBudget& budget) {
  const Level& level = lab.compiler().level(sample.failure.level);
  const bool in_ptxas = sample.subject.is_ptx() || sample.blame.stage == Stage::BackEnd;
  const bool is_one_kernel =
      !sample.needs_unit && !sample.subject.is<UserProgram>() && !sample.subject.user().must_link;
  const ProgramPtr program =
      in_ptxas && is_one_kernel && !level.links() ? as_program(lab, sample, budget.meter) : nullptr;
  if (!program) return std::nullopt;
  const auto [own, own_level] = same_back_end(lab, level);
  const Case subject = make_case(program);
  // A crash has other words from a ptxas that runs by itself.
  const Cell cell = try_cell(own, subject, own_level, quick_trial(sample.failure, budget.meter), sample.tries_needed());
  if (!cell.fails_as(sample.failure.kind)) return std::nullopt;
  const Outcome outcome = goes_by_message(cell.kind)
                              ? own.run(subject, own_level, quick_trial(sample.failure, budget.meter))
                              : Outcome{.detail = sample.failure.detail};
  std::optional<Sample> reduced = reduce_failure(own, subject, {cell.kind, own_level.name, outcome.detail}, budget);
  if (reduced) reduced->signature = signature_of(own, *reduced, budget.meter);
  return reduced;
}

void add_ptx_form(const Lab& lab, Sample& sample, Meter* meter) {
  const AnyProgram* program = sample.subject.program();
  if (sample.subject.is_ptx() || (program != nullptr && program->statements() > kLargeKernel)) return;
  std::optional<Sample> form =
      reduce_in_ptx(lab, sample, {.seconds = kSecondsInPtx, .tries = sample.tries_needed(), .meter = meter});
  if (!form) return;
  form->original.clear();
  sample.in_ptx = std::make_shared<const Sample>(std::move(*form));
}

Lab lab_of_ptx_form(const Lab& lab, const Sample& form) {
  return lab.for_source(kPtxSource).with_flags(form.setup.flags);
}

}  // namespace warpsmith
