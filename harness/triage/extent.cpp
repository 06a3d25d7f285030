#include "harness/triage/extent.hpp"

#include <ranges>

#include "harness/compilers/registry.hpp"

namespace warpsmith {
namespace {

/// One bit for each part that may be at fault.
unsigned parts_of(const Blame& blame) {
  enum : u8 { Front = 1, Optimizer = 2, Back = 4, Host = 8, Header = 16, All = 31 };
  if (!blame.certain) return All;
  switch (blame.stage) {
    case Stage::Unknown: break;
    case Stage::FrontEnd: return Front;
    case Stage::Optimizer: return Optimizer;
    case Stage::FrontEndOrOptimizer: return Front | Optimizer;
    case Stage::OptimizerOrBackEnd: return Optimizer | Back;
    case Stage::BackEnd:
    case Stage::Driver: return Back;
    case Stage::Linker: return Optimizer | Back;
    case Stage::HostPass:
    case Stage::HostCompiler: return Host;
    // Without clang, a header's fault looks like the optimizer's.
    case Stage::Header: return Header | Optimizer;
  }
  return All;
}

/// Counts the rows that have a verdict in both tables.
struct Overlap {
  size_t shared = 0;
  size_t differing = 0;
};

Overlap overlap_of(std::span<const Row> one, std::span<const Row> other) {
  Overlap rows;
  for (const Row& row : one) {
    const auto same = std::ranges::find(other, row.name, &Row::name);
    if (same == other.end() || !row.cell.has_verdict() || !same->cell.has_verdict()) continue;
    ++rows.shared;
    if (row.cell.ok() != same->cell.ok()) ++rows.differing;
  }
  return rows;
}

/// Then no "ok" in its tables says anything.
bool is_elusive(const Blame& blame) {
  return std::ranges::any_of(blame.levels, [](const Row& row) { return row.cell.detail == kNotShownAgain; });
}

}  // namespace

bool tables_fit(std::span<const Row> one, std::span<const Row> other) {
  const Overlap rows = overlap_of(one, other);
  return 4 * rows.differing <= rows.shared;
}

bool have_one_history(const Sample& one, const Sample& other) {
  const Overlap rows = overlap_of(one.blame.toolkits, other.blame.toolkits);
  return rows.shared > 1 && rows.differing == 0;
}

bool end_alike(const Sample& one, const Sample& other) {
  for (const Row& row : std::views::reverse(one.blame.toolkits)) {
    if (const Overlap rows = overlap_of({&row, 1}, other.blame.toolkits); rows.shared != 0) return rows.differing == 0;
  }
  return true;
}

bool stages_fit(const Sample& one, const Sample& other) { return (parts_of(one.blame) & parts_of(other.blame)) != 0; }

bool extents_fit(const Sample& one, const Sample& other) {
  const Blame& a = one.blame;
  const Blame& b = other.blame;
  if (!stages_fit(one, other)) return false;
  if (is_elusive(a) || is_elusive(b)) return true;
  // Another compiler or other flags give a level's name another meaning, and a bug of ptxas another way in.
  if (one.setup.compiler != other.setup.compiler || one.setup.flags != other.setup.flags) return true;
  // So does a level with other PTX.
  auto front_end = [](const Sample& s) { return compiler_of(s).level(s.failure.level).front_end; };
  const bool other_way_in = a.stage == Stage::BackEnd && front_end(one) != front_end(other);
  return (other_way_in || tables_fit(a.levels, b.levels)) && tables_fit(a.toolkits, b.toolkits) &&
         tables_fit(a.architectures, b.architectures);
}

}  // namespace warpsmith
