#include "generator/cuda/grammar/probes.hpp"

#include <algorithm>

#include "generator/cuda/grammar/generate.hpp"
#include "generator/cuda/grammar/values.hpp"
#include "generator/cuda/program/build.hpp"
#include "generator/cuda/program/walk.hpp"
#include "generator/cuda/reference/reference.hpp"

namespace warpsmith {
namespace {

using enum Scalar;

constexpr Shape kShape{.grid = 4, .block = {128, 1, 1}};

/// All pairs of the first two operands' edges, then random draws.
std::vector<Operands> operand_sets(const Operation& op, bool only_defined) {
  Random random(op.params.size());
  std::vector<std::vector<Bits>> edges;
  edges.reserve(op.params.size());
  for (Scalar type : op.params) edges.push_back(boundary_values(type));
  std::vector<Operands> sets;
  for (size_t n = 0; sets.size() < kShape.threads(); ++n) {
    Operands operands{};
    size_t rest = n;
    for (size_t i = 0; i < edges.size(); ++i) {
      operands[i] = i < 2 ? edges[i][rest % edges[i].size()] : random.pick(edges[i]);
      if (i < 2) rest /= edges[i].size();
    }
    for (size_t i = 0; rest != 0 && i < edges.size(); ++i) {
      if (is_integer(op.params[i]) || is_float(op.params[i])) operands[i] = input_values(random, op.params[i], 1)[0];
    }
    if (op.effect == Effect::Warp && op.aligned == 0) operands[0] = ~0U;
    if (op.family == "shuffle")
      operands = {~0U, operands[1] ^ (op.params[1] <= U64 ? n : 0), n / kWarpSize * 5 % kWarpSize,
                  Bits{32} >> (n / kWarpSize % 5)};
    if (!only_defined || !op.defined || op.defined(operands) != 0) sets.push_back(operands);
  }
  return sets;
}

Program probe(const Operation& op, bool guarded, const Platform& platform) {
  Program program;
  program.floats = rules_for(platform);
  program.shape = kShape;
  Function& kernel = program.functions.emplace_back();
  const std::vector<Operands> sets = operand_sets(op, !guarded);
  auto own = [&](Variable variable) {
    return index(add_global(program, std::move(variable)), builtin(Builtin::GlobalThread));
  };
  std::vector<Expr> args;
  for (size_t i = 0; i < op.params.size(); ++i) {
    const bool approximate = op.params[i] == Approx;
    const u32 slots = passing_of(op, i).slots;
    Variable buffer{.type = Type(approximate ? I32 : op.params[i]).array(slots * kShape.threads()),
                    .storage = takes_pointer(op, i) ? Storage::Global : Storage::Input,
                    .data = {{}}};
    // The elements of an array are the operands of the next few threads.
    for (size_t n = 0; n < slots * sets.size(); ++n) {
      const Bits value = sets[((n / slots) + (n % slots)) % sets.size()][i];
      buffer.data[0].push_back(approximate ? low_bits(value >> 36, 32) : value);
    }
    Expr element = own(std::move(buffer));
    if (slots > 1) element.args[1] = operate("mul", {element.args[1], number(slots)});
    args.push_back(takes_pointer(op, i) ? address(program, element) : convert(op.params[i], element));
  }
  Expr result = operate(op, std::move(args));
  result.guarded = guarded;
  if (op.result == Void) {
    kernel.body.push_back(evaluate(std::exchange(result, builtin(Builtin::Thread))));
  } else {
    const Expr kept = add_local(kernel, op.result);
    kernel.body.push_back(assign(kept, std::exchange(result, op.result == Approx ? kept : as_integer(kept))));
  }
  if (result.type == Bool) result = cast(U32, std::move(result));
  const Expr output = own({.type = result.type.array(kShape.threads()), .storage = Storage::Output});
  kernel.body.push_back(assign(output, std::move(result)));
  return program;
}

/// Whether one call on any operands, with all arrays in one buffer each, is a valid program.
bool stands_alone(const Operation& op) {
  return op.effect != Effect::Sync && op.feature != Feature::Elect && op.feature != Feature::Assert && !op.exact &&
         op.aligned <= kWarpSize &&
         std::ranges::all_of(op.passing, [](const Passing& p) { return p.region == Region::Anywhere; }) &&
         (op.passing.empty() || std::ranges::count(op.params, Bool) == 0);
}

/// A short generated program that has the operation, and little else.
Program grown_around(const Operation& op, const Platform& platform) {
  using enum Feature;
  constexpr u64 kMostSeeds = 2000;
  Profile profile;
  profile.statements = 5;
  profile.input_sets = 1;
  profile.operations[op.name] = 100 * kUsualWeight;
  for (u64 seed = 0; seed < kMostSeeds; ++seed) {
    profile.features.fill(0);
    // Some rows of one feature serve the productions of another.
    const Feature helper = std::array{op.feature, AsyncCopy, BulkCopy}.at(seed % 3);
    for (Feature f : {Logic, Wide, op.feature, helper, op.scope == SyncScope::Cluster ? Cluster : Logic})
      profile.weight(f) = 100 * kUsualWeight;
    if (std::ranges::any_of(op.params, is_float)) profile.weight(Float) = 100 * kUsualWeight;
    Program program = generate(seed, profile, platform);
    if (any_expr(program, [&](const Expr& e) { return e.op == &op; }) && guard_and_run(program)) return program;
  }
  throw std::logic_error("no production uses " + op.name);
}

}  // namespace

std::vector<Program> probe_programs(const Operation& op, const Platform& platform) {
  if (!stands_alone(op)) return {grown_around(op, platform)};
  std::vector<Program> programs{probe(op, false, platform)};
  if (op.defined) programs.push_back(probe(op, true, platform));
  return programs;
}

}  // namespace warpsmith
