#include "generator/ptx/program/program.hpp"

#include <algorithm>
#include <charconv>

namespace warpsmith::ptx {
namespace {

auto& kernel_in(auto& module) {
  for (auto& item : module.items) {
    auto* function = std::get_if<Function>(&item);
    if (function != nullptr && function->kernel && function->name == kKernel && function->body) return *function;
  }
  throw MalformedProgram("it has no kernel `k`");
}

u32 number_at(std::string_view text, size_t at) {
  u32 number = 0;
  std::from_chars(text.data() + std::min(at, text.size()), text.data() + text.size(), number);
  return number;
}

}  // namespace

const Function& Program::kernel() const { return kernel_in(module); }

Function& Program::kernel() { return kernel_in(module); }

std::optional<size_t> Program::argument(std::string_view name) const {
  if (launches.empty()) return std::nullopt;
  const std::vector<warpsmith::Argument>& all = launches[0].arguments;
  const auto found = std::ranges::find(all, name, &warpsmith::Argument::name);
  return found != all.end() ? std::optional(found - all.begin()) : std::nullopt;
}

Sections::Sections(const Body& body) : test(0), outputs(body.size()) {
  for (size_t i = 0; i < outputs; ++i) {
    if (body[i].kind != Statement::Kind::Note) continue;
    if (body[i].word == kTestNote) test = i + 1;
    if (body[i].word == kOutputsNote) outputs = i;
  }
}

Body& At::body(Program& program) const {
  std::optional<Body>& own = std::get<Function>(program.module.items.at(item)).body;
  if (!own) throw MalformedProgram("a function has no body");
  return *own;
}

size_t count_tested(const Program& program) {
  size_t count = 0;
  each_tested(program, [&](At, const Statement&) { ++count; });
  return count;
}

std::optional<u32> register_bytes(const Function& function, std::string_view name) {
  std::optional<u32> bytes;
  auto look_in = [&](const std::vector<Declaration>& list) {
    for (const Declaration& d : list) {
      const bool numbered = d.registers && name.starts_with(d.name) && name.size() > d.name.size() &&
                            name.find_first_not_of("0123456789", d.name.size()) == std::string_view::npos;
      if (d.space == "reg" && (numbered || name == d.name)) bytes = d.element_bytes();
    }
  };
  look_in(function.results);
  look_in(function.parameters);
  for (size_t i = 0; function.body && i < function.body->size() && !bytes; ++i) look_in((*function.body)[i].declared);
  return bytes;
}

void insert(Body& body, size_t index, std::string_view text) {
  const Body more = parse_statements(text);
  body.insert(body.begin() + static_cast<std::ptrdiff_t>(index), more.begin(), more.end());
}

Platform needs_of(const Module& module) {
  Platform needs{.arch = 0, .toolkit = 0};
  for (const auto& item : module.items) {
    const auto* s = std::get_if<Statement>(&item);
    if (s != nullptr && s->word == ".target") {
      needs.arch = number_at(s->rest(), 3);
      needs.specific = s->rest().substr(0, s->rest().find(',')).ends_with('a');
    }
    if (s == nullptr || s->word != ".version") continue;
    // PTX 8.0 came with CUDA 12.0, and PTX 8.5 with both 12.5 and 12.6.
    const u32 version = (100 * number_at(s->rest(), 0)) + number_at(s->rest(), 2);
    needs.toolkit = version + 400 + (version > 805 && version < 900 ? 1 : 0);
  }
  return needs;
}

}  // namespace warpsmith::ptx
