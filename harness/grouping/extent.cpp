#include "harness/grouping/extent.hpp"

#include <ranges>

namespace warpsmith {
namespace {

/// One bit for each part that may be at fault.
unsigned parts_of(const Evidence& blame) {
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

}  // namespace

bool tables_fit(std::span<const Row> one, std::span<const Row> other) {
  const Overlap rows = overlap_of(one, other);
  return 4 * rows.differing <= rows.shared;
}

bool have_one_history(const Evidence& one, const Evidence& other) {
  const Overlap rows = overlap_of(one.toolkits, other.toolkits);
  return rows.shared > 1 && rows.differing == 0;
}

bool end_alike(const Evidence& one, const Evidence& other) {
  for (const Row& row : std::views::reverse(one.toolkits)) {
    if (const Overlap rows = overlap_of({&row, 1}, other.toolkits); rows.shared != 0) return rows.differing == 0;
  }
  return true;
}

bool stages_fit(const Evidence& one, const Evidence& other) { return (parts_of(one) & parts_of(other)) != 0; }

bool extents_fit(const Evidence& a, const Evidence& b) {
  if (!stages_fit(a, b)) return false;
  if (!a.shown_again || !b.shown_again) return true;
  // Another compiler or other flags give a level's name another meaning, and a bug of ptxas another way in.
  if (a.setup.compiler != b.setup.compiler || a.setup.flags != b.setup.flags) return true;
  // So does a level with other PTX.
  const bool other_way_in = a.stage == Stage::BackEnd && a.front_end != b.front_end;
  return (other_way_in || tables_fit(a.levels, b.levels)) && tables_fit(a.toolkits, b.toolkits) &&
         tables_fit(a.architectures, b.architectures);
}

}  // namespace warpsmith
