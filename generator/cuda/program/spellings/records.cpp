// A struct as a class. These change its layout, so they are only for records that never leave their thread.
//
//   $name    the record's name
//   $0, $1   the declarations of its fields
#include "generator/cuda/program/spellings/rows.hpp"

namespace warpsmith {
namespace {

bool has_inside(const Program& program, const Type& type, u32 record) {
  return type.record >= 0 && (std::cmp_equal(type.record, record) ||
                              std::ranges::any_of(program.record(type).fields,
                                                  [&](const Field& f) { return has_inside(program, f.type, record); }));
}

/// A union may hold no class with a constructor.
bool is_private(const Node& node) {
  const Program& program = node.program;
  for (size_t id = 0; id < program.records.size(); ++id) {
    if (program.records[id].kind != RecordKind::Struct && has_inside(program, Type::of_record(id), node.id))
      return false;
  }
  return std::ranges::none_of(program.globals, [&](const Variable& v) { return has_inside(program, v.type, node.id); });
}

using Fields = std::span<const Field>;

bool has_only_numbers(Fields fields) {
  return std::ranges::all_of(fields, [](const Field& f) { return f.type.record < 0; });
}

/// The lines that declare the fields from `first` up to `end`.
std::string members(size_t first, size_t end, std::string_view after = "") {
  std::string lines;
  for (size_t i = first; i < end; ++i) lines += fmt::format("  ${}{};\n", i, after);
  return lines;
}

std::string definition(std::string_view head, const std::string& lines) {
  return fmt::format("struct {} {{\n{}}};\n", head, lines);
}

Fit one_base(const Node& /*node*/, Fields fields) {
  const size_t half = (fields.size() + 1) / 2;
  // A base with a constructor lends its tail padding to the fields after it.
  return Form{definition("$name_base", members(0, half) + "  __device__ $name_base() {}\n") +
              definition("$name : $name_base", members(half, fields.size()))};
}

Fit many_bases(const Node& /*node*/, Fields fields) {
  std::string text;
  std::vector<std::string> bases;
  for (size_t i = 0; i < fields.size(); ++i)
    text += definition(bases.emplace_back(fmt::format("$name_base{}", i)), members(i, i + 1));
  return Form{text + fmt::format("struct $name : {} {{}};\n", fmt::join(bases, ", "))};
}

Fit empty_base(const Node& /*node*/, Fields fields) {
  return Form{"struct $name_tag {};\n" + definition("$name : $name_tag", members(0, fields.size()))};
}

Fit overlapping_member(const Node& /*node*/, Fields fields) {
  return Form{
      "struct $name_tag {};\n" +
      definition("$name", members(0, 1) + "  [[no_unique_address]] $name_tag tag;\n" + members(1, fields.size()))};
}

/// The initializer makes the field the active member.
Fit anonymous_union(const Node& /*node*/, Fields fields) {
  if (fields[0].bits != 0 || fields[0].type.record >= 0) return std::nullopt;
  return Form{definition("$name", "  union {\n    $0{};\n    char spare[5];\n  };\n" + members(1, fields.size()))};
}

template <u32 Bytes>
Fit aligned(const Node& /*node*/, Fields fields) {
  if (Bytes < 32 && !has_only_numbers(fields)) return std::nullopt;
  return Form{definition(fmt::format("alignas({}) $name", Bytes), members(0, fields.size()))};
}

/// No pointer or reference may lead to a field, which would be misaligned.
Fit packed(const Node& node, Fields fields) {
  auto is_own_field = [&](const Expr& e) {
    return e.kind == ExprKind::Field && std::cmp_equal(e.args[0].type.record, node.id);
  };
  auto leads_to_field = [&](const Expr& e) {
    return std::ranges::any_of(e.args, [&](const Expr& arg) {
      return (e.kind == ExprKind::Address || (e.kind == ExprKind::Call && arg.type.is_array())) &&
             any_expr(arg, is_own_field);
    });
  };
  if (!has_only_numbers(fields) || any_expr(node.program, leads_to_field)) return std::nullopt;
  return Form{definition("__attribute__((packed)) $name", members(0, fields.size()))};
}

Fit initializers(const Node& /*node*/, Fields fields) {
  if (std::ranges::any_of(fields, &Field::bits)) return std::nullopt;
  return Form{definition("$name", members(0, fields.size(), "{}"))};
}

/// The fields are reached through a pointer that each constructor sets, so a copy that skips one shows.
Fit copy_constructor(const Node& /*node*/, Fields fields) {
  return Form{.text = definition("$name_fields", members(0, fields.size())) + R"(struct $name : $name_fields {
  $name_fields* self = this;
  __device__ $name() : $name_fields() {}
  __device__ $name(const $name& other) : $name_fields(*other.self) {}
  __device__ $name& operator=(const $name& other) {
    *self = *other.self;
    return *this;
  }
  __device__ ~$name() { *self = $name_fields(); }
};
)",
              .use = ".self->"};
}

Fit polymorphic(const Node& /*node*/, Fields fields) {
  return Form{.text = definition("$name_fields", members(0, fields.size())) + R"(struct $name_base {
  virtual __device__ $name_fields& fields() = 0;
};
struct $name : $name_base {
  $name_fields own{};
  __device__ $name_fields& fields() override { return own; }
};
)",
              .use = ".fields()."};
}

}  // namespace

void add_record_spellings(Spellings& rows) {
  auto add = [&](const char* name, const char* description, Fit (*form)(const Node&, Fields)) -> Spelling& {
    return rows.emplace_back(name, description, Feature::Class, Node::Kind::Record, [form](const Node& node) {
      return is_private(node) ? form(node, node.program.records[node.id].fields) : std::nullopt;
    });
  };
  add("base-class", "a base class", one_base);
  add("multiple-bases", "several base classes", many_bases);
  add("empty-base", "an empty base class", empty_base);
  add("no-unique-address", "`[[no_unique_address]]`", overlapping_member).cpp20 = true;
  add("anonymous-union", "an anonymous union", anonymous_union);
  add("alignas-16", "a struct with `alignas(16)`", aligned<16>);
  add("alignas-32", "a struct with `alignas(32)`", aligned<32>);
  add("packed-struct", "a packed struct", packed);
  add("member-initializer", "member initializers", initializers);
  add("copy-constructor", "a copy constructor and a destructor", copy_constructor);
  add("polymorphic", "a class with a virtual function", polymorphic).indirect = true;
}

}  // namespace warpsmith
