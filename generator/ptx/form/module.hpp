// PTX as plain data. It holds any module that ptxas takes, whether or not warpsmith knows its instructions.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "generator/core/scalar.hpp"

namespace warpsmith::ptx {

struct Operand {
  enum class Kind : u8 {
    Name,     ///< Of a register, a variable, a label or a function, plus `offset`.
    Number,   ///< `text` is the literal as it is written.
    Address,  ///< `[text+offset]`, where `text` is a name or a number; or `[text, {items}]`, with coordinates.
    Vector,   ///< `{items}`
    List,     ///< `(items)`
    Pair,     ///< `p|q`
    Other,    ///< `text` is all of it, as for a constant expression.
  };

  Kind kind = Kind::Name;
  std::string text{};
  std::optional<i64> offset{};  ///< Even `+0` changes the code of `-O0`.
  bool negated = false;         ///< As in `!p`.
  std::vector<Operand> items{};

  bool operator==(const Operand&) const = default;
};

/// A register, a variable or a parameter, as in `.shared .align 8 .b8 name[24]`. Words are kept without their dot.
struct Declaration {
  std::string space;
  std::string type;
  std::string name;
  u32 alignment = 0;               ///< Zero if none is given.
  std::vector<u64> dimensions{};   ///< Zero stands for `[]`.
  std::optional<u32> registers{};  ///< `name<3>` declares name0 to name2.
  std::string vector{};            ///< As in "v4".
  std::string linkage{};           ///< As in "extern".
  std::string attribute{};         ///< As in "(.managed)".
  std::string pointer{};           ///< What a parameter points to, as in ".ptr .global .align 1".
  std::string initializer{};       ///< As it is written. initial_values reads it.

  bool operator==(const Declaration&) const = default;
  /// Zero for a type that has no size, such as a predicate.
  [[nodiscard]] u32 element_bytes() const;
  /// Nothing for `name[]`. It stops growing at 2^40.
  [[nodiscard]] std::optional<u64> bytes() const;
};

struct Statement {
  /// A note is a comment in a body that starts with `//!`.
  enum class Kind : u8 { Instruction, Label, Declaration, Directive, Open, Close, Note };

  Kind kind = Kind::Instruction;
  std::string word{};  ///< The opcode, the label, the note, or the directive with its dot.
  /// `.branchtargets` has a name for each target. Any other directive has its whole text as one operand.
  std::vector<Operand> operands{};
  std::string guard{};
  bool guard_negated = false;
  std::vector<Declaration> declared{};

  bool operator==(const Statement&) const = default;
  [[nodiscard]] bool is_instruction() const { return kind == Kind::Instruction; }
  /// The opcode up to its first dot.
  [[nodiscard]] std::string_view mnemonic() const { return std::string_view(word).substr(0, word.find('.')); }
  [[nodiscard]] std::string_view rest() const { return operands.empty() ? std::string_view() : operands[0].text; }
};
using Body = std::vector<Statement>;

struct Function {
  std::string name;
  bool kernel = false;
  std::string linkage{};
  std::string attribute{};
  std::vector<Declaration> results{};
  std::vector<Declaration> parameters{};
  Body tuning{};               ///< The directives before the body, such as `.maxnreg`.
  std::optional<Body> body{};  ///< Nothing where the function is only declared.

  bool operator==(const Function&) const = default;
};

struct Module {
  /// Directives, variables and functions, in their order. Each `.version` starts a unit, and the units are linked.
  std::vector<std::variant<Statement, Function>> items;

  bool operator==(const Module&) const = default;
};

/// Visits the functions of a module, const or not.
void each_function(auto& module, const auto& visit) {
  for (auto& item : module.items) {
    if (auto* function = std::get_if<Function>(&item)) visit(*function);
  }
}

/// Visits the operands that hold a name, also in addresses and vectors.
void each_name(auto& operand, const auto& visit) {
  if (operand.kind == Operand::Kind::Name || operand.kind == Operand::Kind::Address) visit(operand);
  for (auto& item : operand.items) each_name(item, visit);
}

/// Whether the instruction sets the registers of its first operand.
bool writes_first_operand(const Statement& instruction);

}  // namespace warpsmith::ptx
