#include "generator/cuda/grammar/generate.hpp"

#include <algorithm>

#include "generator/cuda/grammar/context.hpp"
#include "generator/cuda/grammar/spell.hpp"
#include "generator/cuda/grammar/variants.hpp"
#include "generator/cuda/program/typing.hpp"

namespace warpsmith {
namespace {

using namespace grammar;

/// Seeds in a row share a standard, so that the programs of a batch can share a unit.
constexpr u64 kSeedsPerStandard = 256;
/// One such run of seeds in so many is built with `--fmad=false`, where no product needs a guard.
constexpr u64 kRunsPerUnfused = 7;

/// The reference's time grows with the threads, so only programs in which they cooperate get many.
Shape random_shape(Context& g) {
  using enum Feature;
  const bool cooperative =
      std::ranges::any_of(std::array{Barrier, Atomic, Mbarrier, NamedBarrier, Scan, BlockVote, LeaderLoop, LastBlock},
                          [&](Feature f) { return g.policy.has(f); });
  Shape shape{.grid = cooperative ? g.random.one_of<u32>({1, 2, 2, 2, 3}) : g.random.between(1, 2)};
  shape.block[0] = cooperative && shape.grid < 3 ? g.random.one_of<u32>({64, 64, 64, 96, 128}) : 64;
  if (g.policy.has(Cluster)) shape.grid = std::max(shape.grid, 2U);
  const u32 group =
      g.policy.on_arrays().empty() ? 0 : std::ranges::max(g.policy.on_arrays().rows, {}, &Operation::aligned)->aligned;
  if (group > kWarpSize && g.random.percent(70)) {
    shape = {.grid = std::min(shape.grid, 2U), .block = {group, 1, 1}};
  } else if (g.policy.has(BlockShape)) {
    shape.block = g.random.one_of<std::array<u32, 3>>({{33, 1, 1},
                                                       {47, 1, 1},
                                                       {70, 1, 1},
                                                       {95, 1, 1},
                                                       {16, 4, 1},
                                                       {32, 2, 1},
                                                       {10, 7, 1},
                                                       {8, 4, 2},
                                                       {5, 3, 3},
                                                       {2, 2, 16}});
  }
  return shape;
}

}  // namespace

Program generate(u64 seed, const Profile& profile, const Platform& platform) {
  using enum Feature;
  Context g(seed, profile, platform);
  const Policy& p = g.policy;
  g.program.shape = random_shape(g);
  g.program.input_sets = profile.input_sets;
  const bool unfused = platform.floats == Floats::All && (seed / kSeedsPerStandard + 1) % kRunsPerUnfused == 0;
  g.program.floats = unfused ? FloatRules::Separate : rules_for(platform);
  if (p.has(LaunchBounds))
    g.program.launch_bounds = {g.random.one_of<u32>({128, 256}), g.random.one_of<u32>({0, 1, 4})};
  g.exchanged_type = p.integer_type(g.random, 64);
  declare_records(g);

  const u32 drawn = profile.statements * 2 / 5;
  const u32 in_functions = p.has(Call) ? drawn / 4 : 0;
  if (p.has(Call)) declare_functions(g, in_functions);
  if (p.has(Constexpr)) g.prologue = constant_calls(g);
  // Threads that have returned miss every later barrier. So a kernel has its early returns in its last part.
  const bool returns = p.has(Return) && !p.has(LastBlock);
  g.scope.may_return = returns;
  declare_kernel_memory(g);
  declare_arguments(g);
  declare_counters(g);
  g.scope.may_return = false;

  const u32 size = std::max(drawn - in_functions, 1U);
  g.budget = static_cast<i32>(size);
  Block body = statements(g, returns ? (size + 1) / 2 : size);
  append(body, remaining_calls(g, body));
  if (returns) {
    g.scope.together = Together::Thread;
    g.scope.may_return = true;
    append(body, statements(g, size));
  }
  append(body, write_everything_out(g));
  if (p.has(LastBlock)) append(body, last_block(g));
  g.function.body = std::move(g.prologue);
  append(g.function.body, std::move(body));
  g.program.functions.push_back(std::move(g.function));
  // The buffers have gained rows since the first expressions on them were made.
  infer_types(g.program);
  for (u32 n = p[Variant]; n > 0; --n) make_variant(g.program, g.random);
  g.program.cpp20 = platform.standard == 0 ? seed / kSeedsPerStandard % 2 == 1 : platform.standard >= 20;
  spell(g.program, p, platform, g.random);
  g.program.cpp20 = g.program.cpp20 && any_spelling(g.program, [](const Spelling& s) { return is_cpp(s.feature); });
  return std::move(g.program);
}

}  // namespace warpsmith
