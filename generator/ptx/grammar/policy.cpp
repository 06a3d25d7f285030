#include <algorithm>

#include "generator/ptx/grammar/maker.hpp"

namespace warpsmith::ptx {
namespace {

using Weights = std::array<u32, kThemes>;

Weights draw_themes(const Profile& profile, Random& random) {
  using enum Theme;
  Weights weights{};
  auto weight = [&](Theme theme) -> u32& { return weights.at(static_cast<size_t>(theme)); };
  for (u32& one : weights) one = random.percent(profile.themes.empty() ? 30 : 8) ? random.between(1, 6) : 0;
  // These bring values from one pool to another, and choose between them.
  for (const Theme theme : {Predicates, Arithmetic}) weight(theme) = std::max(weight(theme), 1U);
  for (const Theme theme : profile.themes) weight(theme) = random.between(4, 12);
  if (weight(Halves) != 0 || weight(Approximate) != 0) weight(Floats) = std::max(weight(Floats), 1U);
  return weights;
}

void draw_registers(Policy& policy, const Weights& themes, bool pressure, Random& random) {
  using enum Pool;
  auto has = [&](Theme theme) { return themes.at(static_cast<size_t>(theme)) != 0; };
  auto give = [&](Pool pool, u32 percent, u32 least, u32 most) {
    const u32 count = random.between(least, most);
    if (random.percent(percent))
      policy.registers.at(static_cast<size_t>(pool)) = count * (pressure ? random.between(2, 8) : 1);
  };
  give(Pred, 100, 2, 4);
  give(B32, 100, 3, 5);
  give(B64, 55, 2, 3);
  give(B16, has(Theme::Widths) ? 90 : 35, 2, 4);
  give(F32, has(Theme::Floats) ? 92 : 0, 2, 5);
  give(F64, has(Theme::Floats) ? 45 : 0, 2, 3);
  for (const Pool pool : {F16, BF16, F16x2, BF16x2})
    give(pool, !has(Theme::Halves) ? 0 : (pool == F16 ? 75 : 45), 2, 3);
  give(Approximate, has(Theme::Approximate) ? 100 : 0, 2, 3);
  // More predicates than the machine's seven.
  if (!pressure && random.percent(10)) give(Pred, 100, 8, 14);
}

}  // namespace

Policy draw_policy(const Profile& profile, const Platform& platform, Random& random) {
  Policy policy;
  const Weights themes = draw_themes(profile, random);
  const bool pressure = random.below(1000) < profile.pressure;
  draw_registers(policy, themes, pressure, random);
  // Few kinds of instruction meet each other more often.
  const u32 kept = random.one_of({25, 50, 100});
  for (const FormGroup& group : form_groups()) {
    const Form& form = group.forms[0];
    const u32 boost = random.percent(kept) ? random.one_of({2, 2, 2, 8}) : 0;
    policy.weights.push_back(form.fits(platform) ? themes.at(static_cast<size_t>(form.theme)) * group.weight * boost
                                                 : 0);
  }
  using Origins = std::array<u32, 4>;
  policy.origins =
      random.one_of<Origins>({{8, 1, 1, 1}, {8, 1, 1, 1}, {3, 3, 2, 2}, {1, 0, 0, 0}, {0, 8, 1, 0}, {1, 6, 2, 1}});
  policy.guards = random.one_of({0, 10, 20, 35});
  policy.constants = random.one_of({8, 20, 35});
  policy.newest = pressure ? 25 : random.one_of({35, 50, 70});
  policy.wider = random.one_of({0, 20, 50});
  policy.flow = random.percent(profile.flow > 10 ? 100 : 60) ? random.between(profile.flow / 3, profile.flow) : 0;
  policy.tangled = random.one_of({0, 0, 20, 60});
  policy.echoes = random.one_of({0, 10, 20, 40});
  policy.in_place = random.one_of({0, 10, 30});
  policy.bounded = random.one_of({0, 0, 8, 20});
  policy.related = random.one_of({0, 25, 50});
  policy.kept = random.percent(6) ? 30 : 100;
  policy.steps = pressure ? random.between(120, 320) : random.between(12, 48);
  policy.functions = random.percent(pressure ? 40 : profile.calls) ? random.between(1, 3) : 0;
  if (random.percent(pressure ? 70 : 4)) policy.most_registers = random.one_of({24, 24, 32, 40, 64});
  // A matrix instruction holds all its operands at once.
  if (policy.most_registers != 0 && themes.at(static_cast<size_t>(Theme::Matrices)) != 0) policy.most_registers += 16;
  policy.typed_floats = random.percent(50);
  policy.bounds_block = policy.most_registers == 0 && random.percent(25);
  policy.may_exit = policy.flow != 0 && random.percent(15);
  const bool cooperates =
      themes.at(static_cast<size_t>(Theme::Warps)) + themes.at(static_cast<size_t>(Theme::Atomics)) != 0;
  if (cooperates && random.percent(40)) policy.shape.block[0] = 64;
  if (policy.shape.block[0] == kWarpSize && random.percent(10)) policy.shape.grid = 2;
  return policy;
}

}  // namespace warpsmith::ptx
