// The cells of tables such as "result by level" and "result by version".
#pragma once

#include "generator/core/text.hpp"
#include "harness/model/oracle.hpp"

namespace warpsmith {

struct Cell {
  enum class State : u8 { Ok, Compiles, NotTried, Fails };
  State state = State::NotTried;
  Kind kind = Kind::WrongOutput;  ///< If it fails.
  std::string detail{};

  bool operator==(const Cell&) const = default;
  [[nodiscard]] bool ok() const { return state == State::Ok; }
  [[nodiscard]] bool has_verdict() const { return ok() || state == State::Fails; }
  [[nodiscard]] bool fails_as(Kind wanted) const { return state == State::Fails && kind == wanted; }
  /// As findings and JSON spell it: "ok", "not tried: WHY", "wrong-output" or "compiler-crash: MESSAGE".
  [[nodiscard]] std::string text() const;

  static Cell passed() { return {State::Ok}; }
  static Cell not_tried(std::string why) { return {.detail = std::move(why)}; }
  static Cell failing(Kind how, std::string message = "") { return {State::Fails, how, std::move(message)}; }
};

/// All that one run shows, with its first wrong word.
Cell cell_of(std::span<const ExpectedOutput> expected, const Outcome& outcome);

struct Row {
  std::string name;
  Cell cell;
  bool operator==(const Row&) const = default;
};

bool is_ok(std::span<const Row> table, std::string_view name);
std::vector<TextRow> as_text(std::span<const Row> table);

}  // namespace warpsmith
