#include "harness/triage/guilty_pass.hpp"

namespace warpsmith {

void find_guilty_pass(const Lab& lab, Sample& sample, Meter* meter) {
  const PassControl* control = lab.compiler().pass_control();
  const Level& level = lab.compiler().level(sample.failure.level);
  if (control == nullptr || !sample.blame.shows_in_ptx() || level.links()) return;
  Trial trial = quick_trial(sample.failure, meter);
  trial.build.product = Product::Ptx;
  const Lab emulator = lab.emulated();
  auto fails_after = [&](size_t passes) {
    const Outcome outcome = emulator.run(sample.subject, control->limited(level, static_cast<unsigned>(passes)), trial);
    const auto kind = judge(sample.subject.expected, {&outcome, 1}).kind;
    return kind && is_compile_time(*kind) == is_compile_time(sample.failure.kind);
  };
  auto on_a_core = [&](const auto& work) {
    const MeteredCore core(lab.cores(), trial.queue, meter);
    return work();
  };
  const BuildRequest request = lab.request(make_unit({&sample.subject}), level, trial.build);
  const std::vector<std::string> passes =
      on_a_core([&] { return control->passes(lab.sandbox(), lab.toolkit(), request); });
  size_t bad = fails_after(0) ? 0 : passes.size();
  if (bad != 0 && !fails_after(bad)) return;
  for (size_t good = 0; bad - good > 1;) {
    const size_t middle = (good + bad) / 2;
    (fails_after(middle) ? bad : good) = middle;
  }
  Blame& blame = sample.blame;
  blame.pass_number = static_cast<unsigned>(bad);
  if (bad != 0) blame.pass = passes[bad - 1];
  if (auto ir = on_a_core([&] { return control->ir(lab.sandbox(), lab.toolkit(), request, blame.pass_number); })) {
    sample.listings[kIrFile] = std::move(ir->text);
    blame.ir_command = std::move(ir->command);
  }
}

}  // namespace warpsmith
