// Prints types and expressions, and collects the helper functions that they need.
#pragma once

#include <map>
#include <string>

#include "generator/cuda/emit/spelled.hpp"

namespace warpsmith {

struct Helper {
  std::string signature;
  std::string body;
  bool constant = false;  ///< It could be `constexpr`.
};

/// What the printed code needs before it.
struct Helpers {
  std::map<std::string, Helper> functions;  ///< Of operations, by name.
  std::vector<std::string> support;         ///< Of spellings. These may call the functions.

  /// Fills in one of the form's texts, and keeps its support.
  std::string write(std::string_view text, const Form& form, const Words& words);
};

std::string type_name(const Program& program, const Type& type);
std::string declaration(const Program& program, const Type& type, std::string_view name);
std::string declare(const Program& program, const Variable& variable, std::string_view name);
std::optional<Form> function_form(const Program& program, u32 id);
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
  /// A local with its type, and with its first value unless that is null.
  std::string declared(u32 local, const Expr* first);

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
  Text print_plain(const Expr& e);
  Text print_variable(const Expr& e);
  Text print_place(const Expr& e);
  Text print_apply(const Expr& e);
  Text print_index(const Expr& e);
  Text print_call(const Expr& e);
  Text subscript(const Expr& e);
  std::string spelling(const Operation& op, bool guarded);
  [[nodiscard]] bool is_bit_field(const Expr& e) const;
  [[nodiscard]] Qualifier qualifier(const Expr& place) const;

  // In spelled.cpp.
  [[nodiscard]] std::optional<Form> spelled(const Expr& e) const;
  Text print_spelled(const Expr& e, const Form& form);
  std::string bindable(const Expr& e);

  [[nodiscard]] Node variable_node(const Expr& variable) const;

  const Program& program_;
  const Function& function_;
  Helpers& helpers_;
  std::vector<std::string> names_;
};

}  // namespace warpsmith
