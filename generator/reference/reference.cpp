// Runs the blocks one after another, and lets their threads meet.
#include "generator/reference/reference.hpp"

#include <algorithm>

#include "generator/program/validate.hpp"
#include "generator/program/walk.hpp"
#include "generator/reference/thread.hpp"

namespace warpsmith {
namespace {

bool waits_in(const Thread& thread, Effect effect) {
  const Instruction* at = thread.waiting();
  return at != nullptr && (at->step == Step::LastBlock ? Effect::Block : at->value->op->effect) == effect;
}

std::vector<const Bits*> operands_of(std::span<const Thread> threads) {
  std::vector<const Bits*> operands;
  operands.reserve(threads.size());
  for (const Thread& thread : threads) operands.push_back(thread.operands().data());
  return operands;
}

/// Completes the warp operation that `lane` waits in, if all lanes of its mask have arrived.
bool meet_warp(std::span<Thread> warp, u32 lane) {
  const Thread& leader = warp[lane];
  const auto mask = static_cast<u32>(leader.operands()[0]);
  const auto present = static_cast<u32>(low_bits(~Bits{0}, static_cast<u32>(warp.size())));
  if ((mask >> lane & 1) == 0 || (mask & ~present) != 0) {
    refuse(Violation::WarpMask, "a warp mask leaves out its own lane, or names one that does not exist");
  }
  for (u32 other = 0; other < warp.size(); ++other) {
    if ((mask >> other & 1) != 0 && !(warp[other].meets(leader) && warp[other].operands()[0] == mask)) return false;
  }
  const Operation& op = *leader.waiting()->value->op;
  const std::vector<const Bits*> operands = operands_of(warp);
  Operands arrays{};
  for (u32 other = 0; other < warp.size(); ++other) {
    if ((mask >> other & 1) == 0) continue;
    const std::optional<Bits> result = op.gather({operands, mask, &arrays}, other);
    if (!result) refuse(Violation::WarpMask, op.name + " reads a lane outside its mask, or has a bad width");
    if (op.feature == Feature::SyncWarp && mask == present) ++warp[other].actor().warp_epoch;
    warp[other].resume(*result, arrays);
  }
  return true;
}

bool meet_warps(std::span<Thread> threads) {
  bool progress = false;
  for (size_t first = 0; first < threads.size(); first += kWarpSize) {
    const auto warp = threads.subspan(first, std::min<size_t>(kWarpSize, threads.size() - first));
    for (u32 lane = 0; lane < warp.size(); ++lane) {
      if (waits_in(warp[lane], Effect::Warp) && meet_warp(warp, lane)) progress = true;
    }
  }
  return progress;
}

void meet_last_block(Machine& machine, std::span<Thread> threads) {
  Memory& memory = machine.memory;
  const u32 counter = memory.global(threads[0].waiting()->place->id);
  const Operation& add = *find_operation("atomic_add", std::array{Scalar::U32, Scalar::U32});
  if (memory.atomic(add, {counter, 1}, false, threads[0].actor()) + 1 != machine.program.shape.grid) {
    for (Thread& thread : threads) thread.finish();
    return;
  }
  memory.forget_history();
  memory.reset_shared();
  for (Thread& thread : threads) thread.enter_last_block();
}

void meet_block(Machine& machine, std::span<Thread> threads) {
  if (std::ranges::any_of(threads, [](const Thread& t) { return waits_in(t, Effect::Warp); })) {
    refuse(Violation::WarpMask, "a warp mask names a lane that never arrives");
  }
  if (!std::ranges::all_of(threads, [&](const Thread& t) { return t.meets(threads[0]); })) {
    refuse(Violation::DivergentBarrier, "not all threads of a block reach the same barrier");
  }
  if (threads[0].waiting()->step == Step::LastBlock) return meet_last_block(machine, threads);
  const Bits result = threads[0].waiting()->value->op->gather({operands_of(threads), 0}, 0).value_or(0);
  for (Thread& thread : threads) {
    ++thread.actor().block_epoch;
    thread.resume(result, thread.operands());
  }
}

void run_block(Machine& machine, u32 block) {
  machine.memory.reset_shared();
  std::vector<Thread> threads;
  threads.reserve(machine.program.shape.block_threads());
  for (u32 i = 0; i < machine.program.shape.block_threads(); ++i) threads.emplace_back(machine, block, i);
  while (true) {
    for (Thread& thread : threads) thread.run();
    if (std::ranges::all_of(threads, &Thread::done)) return;
    if (!meet_warps(threads)) meet_block(machine, threads);
  }
}

ReferenceResult run(const Program& program, Trace* trace, std::unordered_set<const Expr*>* guards) {
  ReferenceResult result;
  try {
    validate(program);
    Machine machine(program, trace, guards);
    for (u32 set = 0; set < program.input_sets; ++set) {
      machine.memory.load_inputs(set);
      for (u32 block = 0; block < program.shape.grid; ++block) run_block(machine, block);
      result.outputs.push_back(machine.memory.outputs(set));
      machine.trace = nullptr;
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

ReferenceResult guard_and_run(Program& program) {
  std::unordered_set<const Expr*> guards;
  ReferenceResult result = run(program, nullptr, &guards);
  each_expr(program, [&](Expr& e) { e.guarded = e.guarded || guards.contains(&e); });
  return result;
}

}  // namespace warpsmith
