// The table of spellings: other ways to write a node of the tree in C++, which leave its meaning alone. The reference
// never looks at them. The rows are in spellings/.
#pragma once

#include "generator/cuda/program/walk.hpp"

namespace warpsmith {

/// Something that can have a spelling, and where it stands.
struct Node {
  enum class Kind : u8 { Value, Statement, Variable, Record, Function };

  Kind kind;
  const Program& program;
  const Function* function = nullptr;  ///< Itself, or the one around it. Null for a record or a global.
  const Expr* expr = nullptr;
  const Stmt* stmt = nullptr;
  u32 id = 0;  ///< Of a variable, record or function.

  [[nodiscard]] const Variable& variable() const {
    return function != nullptr ? function->locals[id] : program.globals[id];
  }
};

/// How one node is written. The printer fills in the words that start with `$`; each file of rows lists its own.
struct Form {
  std::string text;        ///< An expression, a statement, a declaration or a definition.
  std::string support{};   ///< Definitions that it needs. Equal ones are printed once.
  std::string use{};       ///< A variable as a value, what stands before a field's name, or a call.
  std::string store{};     ///< An assignment to a variable whose `use` is no lvalue.
  std::string sequel{};    ///< What a function brings along, to stand after the kernel.
  bool evaluated = false;  ///< The compiler runs this function itself.
};

struct Spelling {
  std::string name;
  std::string description;  ///< For a person, as in "a mutable lambda".
  Feature feature;
  Node::Kind kind;
  /// Nothing where it does not fit the node. A node keeps its spelling through edits, and is then printed plainly.
  std::function<std::optional<Form>(const Node&)> form;
  std::vector<std::string> headers{};
  u32 arch = 0;  ///< As for an operation.
  bool cpp20 = false;
  bool generic = false;   ///< It has a generic lambda.
  bool indirect = false;  ///< It calls through a pointer, so the compiler cannot work out the stack.
};

/// All rows. Their addresses are stable.
std::span<const Spelling> spellings();
/// Null for any other name.
const Spelling* find_spelling(std::string_view name);

/// Nothing if the spelling is null or does not fit.
std::optional<Form> form_of(const Node& node, const Spelling* spelling);

/// Calls `visit(node, spelling)` for each node, with a reference to its spelling.
template <MaybeConst<Program> P, class Visit>
void each_node(P& program, const Visit& visit) {
  using Kind = Node::Kind;
  for (u32 id = 0; id < program.records.size(); ++id)
    visit(Node{.kind = Kind::Record, .program = program, .id = id}, program.records[id].spelling);
  for (u32 id = 0; id < program.globals.size(); ++id)
    visit(Node{.kind = Kind::Variable, .program = program, .id = id}, program.globals[id].spelling);
  for (u32 f = 0; f < program.functions.size(); ++f) {
    auto& function = program.functions[f];
    visit(Node{.kind = Kind::Function, .program = program, .function = &function, .id = f}, function.spelling);
    for (u32 id = 0; id < function.locals.size(); ++id)
      visit(Node{.kind = Kind::Variable, .program = program, .function = &function, .id = id},
            function.locals[id].spelling);
    each_stmt(function.body, [&](auto& s) {
      visit(Node{.kind = Kind::Statement, .program = program, .function = &function, .stmt = &s}, s.spelling);
    });
    each_expr(function.body, [&](auto& e) {
      visit(Node{.kind = Kind::Value, .program = program, .function = &function, .expr = &e}, e.spelling);
    });
  }
}

using SpellingTest = std::function<bool(const Spelling&)>;

/// Whether a spelling that passes the test is printed.
bool any_spelling(const Program& program, const SpellingTest& test);
void drop_spellings(Program& program, const SpellingTest& test);

inline bool is_any(const Spelling& /*spelling*/) { return true; }
inline bool is_from_library(const Spelling& spelling) { return !spelling.headers.empty(); }

}  // namespace warpsmith
