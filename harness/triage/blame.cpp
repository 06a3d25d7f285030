#include "harness/triage/blame.hpp"

#include "harness/compilers/assembler.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/lab/offer.hpp"
#include "harness/triage/header.hpp"
#include "harness/triage/replay.hpp"
#include "harness/triage/stage.hpp"

namespace warpsmith {
namespace {

constexpr unsigned kTriesInDoubt = 12;

void fill_tables(const Lab& lab, const Sample& sample, const OtherToolkits& others, const Trial& trial, unsigned tries,
                 Blame& b) {
  const Level& own = lab.compiler().level(sample.failure.level);
  std::vector<std::function<void()>> questions;
  auto ask = [&](std::vector<Row>& table, const std::string& name, const Lab& where, const Level& level) {
    table.push_back({name, {}});
    questions.emplace_back(
        [&, where, row = table.size() - 1] { table[row].cell = try_cell(where, sample.subject, level, trial, tries); });
  };
  for (const Level& level : lab.compiler().levels()) {
    if (!lacks(lab, level) && !lacks(sample.subject, level)) ask(b.levels, level.name, lab, level);
  }
  const bool compiling = is_compile_time(sample.failure.kind);
  // The host target runs nothing that another toolkit made.
  if (compiling || lab.can().sees_front_end) {
    for (const Toolkit& toolkit : others.toolkits) ask(b.toolkits, toolkit.version, lab.with_toolkit(toolkit), own);
  }
  for (int number : compiling || lab.can().stops_at_ptx() ? lab.toolkit().architectures : std::vector<int>{}) {
    const Arch arch{static_cast<unsigned>(number)};
    if (arch.number >= kOldestArch) ask(b.architectures, arch.name(), lab.with_arch(arch), own);
  }
  parallel_for(questions.size(), 4, [&](size_t i) { questions[i](); });
}

/// Whether a table says that all is well with the very build that the bug was found with.
bool denies_it(const Lab& lab, const Sample& sample, const Blame& b) {
  return is_ok(b.levels, sample.failure.level) || is_ok(b.toolkits, lab.toolkit().version) ||
         is_ok(b.architectures, lab.arch().name());
}

void summarize(const Sample& sample, Blame& b) {
  auto is_bad = [&](const Row& row) { return sample.shows_in(row.cell); };
  const auto lowest = std::ranges::find_if(b.levels, is_bad);
  b.lowest_level = lowest != b.levels.end() ? lowest->name : sample.failure.level;
  b.first_bad = b.first_fixed = "";
  for (const Row& row : b.toolkits) {
    if (is_bad(row) && b.first_bad.empty()) b.first_bad = row.name;
    if (is_bad(row) || std::ranges::count(b.samples_fail_with, row.name) != 0) {
      b.first_fixed.clear();
    } else if (row.cell.ok() && !b.first_bad.empty() && b.first_fixed.empty()) {
      b.first_fixed = row.name;
    }
  }
}

/// What was tried is the good level's flags in the place of the failing one's, and not beside them.
std::string level_advice(const Sample& sample, const Level& good) {
  const Level& bad = compiler_of(sample).level(sample.failure.level);
  const std::string flags = shell_command(good.flags());
  if (bad.role == Level::Role::Main) return fmt::format("compile with `{}`", flags);
  if (!bad.is_plain()) return fmt::format("compile in one step, with `{}` alone", flags);
  const std::string own = shell_command(bad.flags());
  // The back end's main level is what it takes by itself.
  return good.role == Level::Role::Main && good.front_end.empty()
             ? fmt::format("drop `{}`", own)
             : fmt::format("compile with `{}` in the place of `{}`", flags, own);
}

void find_workarounds(const Lab& lab, const Sample& sample, const Trial& trial, Blame& b) {
  const AnyProgram* program = sample.subject.program();
  std::vector<Rewrite> rewrites = program != nullptr ? program->workarounds() : std::vector<Rewrite>{};
  if (rewrites.size() > kMostVariantsOfLarge && program->statements() > kLargeKernel)
    rewrites.resize(kMostVariantsOfLarge);
  std::vector<char> works(rewrites.size());
  const Level& level = lab.compiler().level(sample.failure.level);
  parallel_for(rewrites.size(), 4, [&](size_t i) {
    const Case changed = make_case(rewrites[i].program);
    const bool same_output = std::ranges::equal(changed.expected, sample.subject.expected, {}, &ExpectedOutput::buffers,
                                                &ExpectedOutput::buffers);
    works[i] = same_output && try_cell(lab, changed, level, trial, sample.tries_to_clear()).ok() ? 1 : 0;
  });
  for (size_t i = 0; i < rewrites.size(); ++i) {
    if (works[i] != 0 && std::ranges::count(b.workarounds, rewrites[i].advice) == 0)
      b.workarounds.push_back(rewrites[i].advice);
  }
  if (const Level* good = best_good_level(lab.compiler(), b)) b.workarounds.push_back(level_advice(sample, *good));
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

OtherToolkits OtherToolkits::back_ends() const {
  OtherToolkits all;
  std::ranges::transform(toolkits, std::back_inserter(all.toolkits), back_end_of);
  return all;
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

void update_level_advice(Sample& sample) {
  if (const Level* good = best_good_level(compiler_of(sample), sample.blame))
    std::ranges::replace(sample.blame.workarounds, fmt::format("compile with `{}`", shell_command(good->flags())),
                         level_advice(sample, *good));
}

Blame locate(const Lab& lab, const Sample& sample, const OtherToolkits& others, Meter* meter) {
  const Trial trial = quick_trial(sample.failure, meter);
  Blame b;
  fill_tables(lab, sample, others, trial, sample.tries_to_clear(), b);
  if (denies_it(lab, sample, b)) {
    // Then it is flakier than it has seemed, and no other "ok" can be trusted either.
    fill_tables(lab, sample, others, trial, std::max(2 * sample.tries_to_clear(), kTriesInDoubt), b = {});
    b.shown_again = !is_ok(b.levels, sample.failure.level);
    const Cell seen = Cell::failing(sample.failure.kind, "it showed when it was found, and not in these tries");
    for (const auto& [table, own] : {std::pair{&b.levels, sample.failure.level},
                                     {&b.toolkits, lab.toolkit().version},
                                     {&b.architectures, lab.arch().name()}})
      std::ranges::replace(*table, Row{own, Cell::passed()}, Row{own, seen});
  }
  find_stage(lab, sample, b, meter);
  find_faulty_header(lab, sample, b, meter);
  summarize(sample, b);
  return b;
}

void advise(const Lab& lab, const Sample& sample, const OtherToolkits& others, Meter* meter, Blame& blame) {
  const Trial trial = quick_trial(sample.failure, meter);
  // The sibling spells some flags in another way, and then says so in its row.
  if (others.sibling && (is_compile_time(sample.failure.kind) || lab.can().sees_back_end)) {
    blame.nvcc = {{others.sibling->version,
                   try_cell(lab.with_toolkit(*others.sibling), sample.subject,
                            lab.compiler().level(sample.failure.level), trial, sample.tries_to_clear())}};
  }
  find_workarounds(lab, sample, trial, blame);
}

Blame blame(const Lab& lab, const Sample& sample, const OtherToolkits& others, Meter* meter) {
  Blame b = locate(lab, sample, others, meter);
  advise(lab, sample, others, meter, b);
  return b;
}

void try_samples_where_it_passes(const Lab& lab, Bug& bug, const OtherToolkits& others) {
  Blame& b = bug.report.blame;
  b.samples_fail_with.clear();
  for (const Toolkit& toolkit : others.toolkits) {
    if (is_ok(b.toolkits, toolkit.version) &&
        try_samples(lab.with_toolkit(toolkit), bug, quick_trial(bug.report.failure, nullptr)).failing != 0)
      b.samples_fail_with.push_back(toolkit.version);
  }
  summarize(bug.report, b);
}

}  // namespace warpsmith
