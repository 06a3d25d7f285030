#include "generator/cuda/emit/records.hpp"

#include <fmt/format.h>

#include "generator/cuda/emit/expression.hpp"

namespace warpsmith {
namespace {

std::optional<Form> record_form(const Program& program, u32 id) {
  return form_of({.kind = Node::Kind::Record, .program = program, .id = id}, program.records[id].spelling);
}

std::string record_definition(const Program& program, u32 id) {
  const Record& record = program.records[id];
  if (record.kind == RecordKind::Vector) return "";
  Words words{{"name", fixed(type_name(program, Type::of_record(id)))}};
  std::string plain = record.kind == RecordKind::Union ? "union $name {\n" : "struct $name {\n";
  for (size_t i = 0; i < record.fields.size(); ++i) {
    const Field& f = record.fields[i];
    words[std::to_string(i)] =
        fixed(declaration(program, f.type, field_name(record, i)) + (f.bits == 0 ? "" : fmt::format(" : {}", f.bits)));
    plain += fmt::format("  ${};\n", i);
  }
  return expand(record_form(program, id).value_or(Form{plain + "};\n"}).text, words);
}

}  // namespace

std::string record_definitions(const Program& program) {
  std::string text;
  for (u32 id = 0; id < program.records.size(); ++id) text += record_definition(program, id);
  return text;
}

std::string field_access(const Program& program, const Type& record) {
  const auto form = record_form(program, static_cast<u32>(record.record));
  return form && !form->use.empty() ? form->use : ".";
}

}  // namespace warpsmith
