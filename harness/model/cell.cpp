#include "harness/model/cell.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpsmith {

std::string Cell::text() const {
  auto with_detail = [&](std::string_view head, std::string_view between) {
    return fmt::format("{}{}{}", head, detail.empty() ? "" : between, detail);
  };
  switch (state) {
    case State::Ok: return "ok";
    case State::Compiles: return with_detail("compiles", "; ");
    case State::NotTried: return with_detail("not tried", ": ");
    case State::Fails: break;
  }
  return with_detail(name_of(kind), ": ");
}

Cell cell_of(std::span<const ExpectedOutput> expected, const Outcome& outcome) {
  const Verdict verdict = judge(expected, {&outcome, 1});
  if (verdict.mismatch && !expected.empty() && expected[0].lines)
    return Cell::failing(Kind::WrongOutput, difference_in_lines(expected[0], outcome.outputs[0], *verdict.mismatch));
  if (const auto& m = verdict.mismatch; m && m->wrong_words != 0)
    return Cell::failing(Kind::WrongOutput,
                         fmt::format("word {} is {:#x} for {:#x}", m->offset / 4, m->actual, m->expected));
  if (verdict.kind) return Cell::failing(*verdict.kind, verdict.detail);
  if (outcome.stopped_by(Obstacle::NotLaunched)) return {.state = Cell::State::Compiles, .detail = outcome.reason()};
  if (verdict.incomplete) return Cell::not_tried(outcome.reason());
  return {outcome.state == Outcome::State::Ran ? Cell::State::Ok : Cell::State::Compiles};
}

bool is_ok(std::span<const Row> table, std::string_view name) {
  return std::ranges::any_of(table, [&](const Row& row) { return row.name == name && row.cell.ok(); });
}

std::vector<TextRow> as_text(std::span<const Row> table) {
  std::vector<TextRow> rows;
  for (const Row& row : table) rows.push_back({row.name, row.cell.text()});
  return rows;
}

}  // namespace warpsmith
