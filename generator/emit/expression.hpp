// Prints types and expressions, and collects the helper functions that they need.
#pragma once

#include <map>
#include <string>

#include "generator/program/program.hpp"

namespace warpsmith {

struct Helper {
  Helper(std::string head, std::string rest) : signature(std::move(head)), body(std::move(rest)) {}
  std::string signature;
  std::string body;
};

/// The functions that spellings need, by name.
using Helpers = std::map<std::string, Helper>;

std::string type_name(const Program& program, const Type& type);
std::string declaration(const Program& program, const Type& type, std::string_view name);
std::string field_name(const Record& record, size_t id);
std::string function_name(u32 id);
std::string literal(Scalar type, Bits value);

class ExpressionPrinter {
 public:
  ExpressionPrinter(const Program& program, const Function& function, Helpers& helpers);

  [[nodiscard]] const std::string& name(u32 local) const { return names_[local]; }
  std::string value(const Expr& e) { return print(e).text; }
  std::string place(const Expr& e) { return print_place(e).text; }
  /// For where C++ converts by itself: leaves out a cast at the top.
  std::string converted(const Expr& e);
  /// `a = b`, or `a += b` and the like where that means the same.
  std::string assignment(const Expr& to, const Expr& from);

 private:
  /// How tightly a text binds. Every nested binary operator gets parentheses.
  enum class Binding : u8 { Primary, Unary, Binary };
  struct Text {
    std::string text;
    Binding binding = Binding::Primary;
    [[nodiscard]] std::string at_most(Binding limit) const { return binding <= limit ? text : "(" + text + ")"; }
  };

  static Binding binding_of(std::string_view spelling);
  static Text fill(std::string_view spelling, std::span<const Text> operands);

  Text print(const Expr& e);
  Text print_place(const Expr& e);
  Text print_apply(const Expr& e);
  Text print_index(const Expr& e);
  Text print_call(const Expr& e);
  Text subscript(const Expr& e);
  std::string spelling(const Operation& op, bool guarded);
  [[nodiscard]] bool is_bit_field(const Expr& e) const;
  [[nodiscard]] Qualifier qualifier(const Expr& place) const;

  const Program& program_;
  const Function& function_;
  Helpers& helpers_;
  std::vector<std::string> names_;
};

}  // namespace warpsmith
