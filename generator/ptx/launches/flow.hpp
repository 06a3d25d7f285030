// Where the values of a kernel's registers may come from, in whatever order its instructions run.
#pragma once

#include <bitset>

#include "generator/ptx/launches/facts.hpp"

namespace warpsmith::ptx {

/// A register, a variable's address, a parameter of a call, or a field.
using Node = u32;
/// A bit for each field, and then one for each of the first variables in shared or local memory.
using Origins = std::bitset<kMaxFields + 16>;

/// How much of an operand is in a result. Each includes those before it.
enum class Passes : u8 { Influence, Address, Bits };

struct Step {
  const Statement* statement;
  std::vector<std::vector<Node>> operands;  ///< The names in each.
  std::optional<size_t> address{};          ///< The first operand that is one.
};

struct Flow {
  std::vector<Step> steps;
  std::vector<Field> fields;                                ///< Only with their places.
  std::vector<Node> field_nodes;                            ///< One for each field.
  std::vector<Node> variables;                              ///< In shared or local memory.
  std::vector<std::vector<std::pair<Node, Passes>>> edges;  ///< By the node that they leave.

  /// The first function is the kernel.
  Flow(const Module& module, std::span<const Function* const> functions);

  Node add_node();
  void connect(std::span<const Node> from, std::span<const Node> to, Passes what);
  /// Carries the origins of each node along all edges that pass at least so much.
  [[nodiscard]] std::vector<Origins> spread(std::vector<Origins> origins, Passes least) const;
};

}  // namespace warpsmith::ptx
