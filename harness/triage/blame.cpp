#include "harness/triage/blame.hpp"

#include "generator/triggers/workarounds.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/triage/stage.hpp"

namespace warpsmith {
namespace {

void fill_tables(const Lab& lab, const Sample& sample, const OtherToolkits& others, const Trial& trial, Blame& b) {
  const Level& own = lab.compiler().level(sample.failure.level);
  std::vector<std::function<void()>> questions;
  auto ask = [&](std::vector<Row>& table, const std::string& name, const Lab& where, const Level& level) {
    table.push_back({name, {}});
    questions.emplace_back([&, where, row = table.size() - 1] {
      table[row].cell = try_cell(where, sample.subject, level, trial, sample.tries_needed());
    });
  };
  for (const Level& level : lab.compiler().levels()) {
    if (!lab.lacks(level) && !Lab::lacks(sample.subject, level)) ask(b.levels, level.name, lab, level);
  }
  const bool compiling = is_compile_time(sample.failure.kind);
  // The host target runs nothing that another toolkit made.
  if (compiling || lab.can().sees_front_end) {
    for (const Toolkit& toolkit : others.toolkits) ask(b.toolkits, toolkit.version, lab.with_toolkit(toolkit), own);
  }
  // The sibling spells some flags in another way, and then says so in its row.
  if (others.sibling && (compiling || lab.can().sees_back_end))
    ask(b.nvcc, others.sibling->version, lab.with_toolkit(*others.sibling), own);
  for (int number : compiling || lab.can().stops_at_ptx() ? lab.toolkit().architectures : std::vector<int>{}) {
    const Arch arch{static_cast<unsigned>(number)};
    if (arch.number >= kOldestArch) ask(b.architectures, arch.name(), lab.with_arch(arch), own);
  }
  parallel_for(questions.size(), 4, [&](size_t i) { questions[i](); });
}

void summarize(const Sample& sample, Blame& b) {
  auto is_bad = [&](const Row& row) { return sample.shows_in(row.cell); };
  const auto lowest = std::ranges::find_if(b.levels, is_bad);
  b.lowest_level = lowest != b.levels.end() ? lowest->name : sample.failure.level;
  for (const Row& row : b.toolkits) {
    if (is_bad(row) && b.first_bad.empty()) b.first_bad = row.name;
    if (is_bad(row)) b.first_fixed.clear();
    if (row.cell.ok() && !b.first_bad.empty() && b.first_fixed.empty()) b.first_fixed = row.name;
  }
}

void find_workarounds(const Lab& lab, const Sample& sample, const Trial& trial, Blame& b) {
  std::vector<Rewritten> rewrites =
      sample.subject.program ? workarounds_for(*sample.subject.program) : std::vector<Rewritten>{};
  std::vector<char> works(rewrites.size());
  const Level& level = lab.compiler().level(sample.failure.level);
  parallel_for(rewrites.size(), 4, [&](size_t i) {
    const auto changed = try_case(std::move(rewrites[i].program));
    const bool same_output = changed && std::ranges::equal(changed->expected, sample.subject.expected, {},
                                                           &ExpectedOutput::buffers, &ExpectedOutput::buffers);
    works[i] = same_output && try_cell(lab, *changed, level, trial, sample.tries_needed()).ok() ? 1 : 0;
  });
  for (size_t i = 0; i < rewrites.size(); ++i) {
    if (works[i] != 0 && std::ranges::count(b.workarounds, rewrites[i].advice) == 0)
      b.workarounds.push_back(rewrites[i].advice);
  }
  if (const Level* good = best_good_level(lab.compiler(), b))
    b.workarounds.push_back(fmt::format("compile with `{}`", shell_command(good->flags())));
}

}  // namespace

OtherToolkits OtherToolkits::find(const Lab& lab) {
  std::vector<Toolkit> all = lab.compiler().installed(lab.sandbox());
  all.insert(all.begin(), lab.toolkit());
  OtherToolkits found{by_version(std::move(all))};
  if (const std::string& name = lab.compiler().info().sibling; !name.empty()) {
    const std::vector<Toolkit> siblings = find_compiler(name).installed(lab.sandbox());
    const auto same = std::ranges::find(siblings, lab.toolkit().version, &Toolkit::version);
    if (!siblings.empty()) found.sibling = same != siblings.end() ? *same : siblings.back();
  }
  return found;
}

const Level* best_good_level(const Compiler& compiler, const Blame& blame) {
  auto height = [](const Level& level) { return std::pair(level.optimizes.front_end, level.effort); };
  const Level* best = nullptr;
  for (const Level& level : compiler.levels()) {
    if (level.effort && is_ok(blame.levels, level.name) && (best == nullptr || height(level) > height(*best)))
      best = &level;
  }
  return best;
}

Blame blame(const Lab& lab, const Sample& sample, const OtherToolkits& others, Meter* meter) {
  const Trial trial = quick_trial(sample.failure, meter);
  Blame b;
  fill_tables(lab, sample, others, trial, b);
  find_stage(lab, sample, b, meter);
  summarize(sample, b);
  find_workarounds(lab, sample, trial, b);
  return b;
}

}  // namespace warpsmith
