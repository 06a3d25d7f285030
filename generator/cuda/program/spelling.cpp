#include "generator/cuda/program/spelling.hpp"

#include "generator/cuda/program/spellings/rows.hpp"

namespace warpsmith {

std::span<const Spelling> spellings() {
  static const Spellings table = [] {
    Spellings rows;
    for (const auto add : {add_operation_spellings, add_object_spellings, add_record_spellings, add_function_spellings,
                           add_statement_spellings, add_library_spellings, add_collective_spellings})
      add(rows);
    return rows;
  }();
  return table;
}

const Spelling* find_spelling(std::string_view name) {
  const auto found = std::ranges::find(spellings(), name, &Spelling::name);
  return found == spellings().end() ? nullptr : &*found;
}

std::optional<Form> form_of(const Node& node, const Spelling* spelling) {
  if (spelling == nullptr || spelling->kind != node.kind || (spelling->cpp20 && !node.program.cpp20))
    return std::nullopt;
  return spelling->form(node);
}

bool any_spelling(const Program& program, const SpellingTest& test) {
  bool found = false;
  each_node(program, [&](const Node& node, const Spelling* spelling) {
    found = found || (spelling != nullptr && test(*spelling) && form_of(node, spelling));
  });
  return found;
}

void drop_spellings(Program& program, const SpellingTest& test) {
  each_node(program, [&](const Node&, const Spelling*& spelling) {
    if (spelling != nullptr && test(*spelling)) spelling = nullptr;
  });
}

}  // namespace warpsmith
