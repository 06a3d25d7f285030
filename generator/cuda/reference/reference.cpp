#include "generator/cuda/reference/reference.hpp"

#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/validate.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reference/blocks.hpp"

namespace warpsmith {
namespace {

ExpectedOutput run_set(Machine& machine, u32 set) {
  machine.memory.load_inputs(set);
  machine.printed.clear();
  machine.printed_lines = 0;
  run_blocks(machine);
  machine.trace = nullptr;
  return machine.memory.outputs(set, machine.printed);
}

ReferenceResult run(const Program& program, Trace* trace, Repairs* repairs) {
  ReferenceResult result;
  try {
    validate(program);
    Machine machine(program, trace, repairs);
    for (u32 set = 0; set < program.input_sets; ++set) result.outputs.push_back(run_set(machine, set));
    machine.highest_leads =
        any_expr(program, [](const Expr& e) { return e.op != nullptr && e.op->feature == Feature::Elect; });
    for (u32 set = 0; machine.highest_leads && set < program.input_sets; ++set) {
      if (run_set(machine, set).buffers != result.outputs[set].buffers)
        refuse(Violation::Protocol, "the result depends on which lane is elected");
    }
  } catch (const MalformedProgram& error) {
    return {.refusal = Refusal{Violation::Malformed, error.what()}, .outputs = {}};
  } catch (const Refused& error) {
    return {.refusal = Refusal{error.violation, error.what()}, .outputs = {}};
  }
  return result;
}

}  // namespace

ReferenceResult run_reference(const Program& program, Trace* trace) { return run(program, trace, nullptr); }

void watch_reference(const Program& program, u32 input_set, Watcher watcher) {
  Machine machine(program, nullptr, nullptr);
  machine.memory.watch(std::move(watcher));
  run_set(machine, input_set);
}

ReferenceResult guard_and_run(Program& program) {
  Repairs repairs;
  ReferenceResult result = run(program, nullptr, &repairs);
  each_expr(program, [&](Expr& e) {
    e.guarded = e.guarded || repairs.guards.contains(&e);
    if (repairs.flushes.contains(&e)) e = operate("flush", {e});
  });
  return result;
}

}  // namespace warpsmith
