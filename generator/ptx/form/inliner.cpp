#include "generator/ptx/form/inliner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "generator/ptx/form/text.hpp"

namespace warpsmith {
namespace {

using namespace ptx;

/// The register that stands for each parameter, by the parameter's name.
using Registers = std::map<std::string, Declaration, std::less<>>;

/// By NVPTX's names for registers. A constant fits any width.
bool has_width(const Operand& operand, u32 bytes) {
  if (operand.kind != Operand::Kind::Name) return operand.kind == Operand::Kind::Number;
  const std::string kind = operand.text.substr(0, operand.text.find_first_of("0123456789"));
  return bytes == 4 ? kind == "%r" || kind == "%f" : kind == "%rd" || kind == "%fd";
}

/// Adds the statement, with a move in place of a load or store of one of the parameters. False if it uses one in
/// another way.
bool add_with_registers(const Statement& s, const Registers& registers, Body& out) {
  if (s.declared.size() == 1 && registers.contains(s.declared[0].name)) return true;
  bool names_one = false;
  for (const Operand& operand : s.operands)
    each_name(operand, [&](const Operand& name) { names_one = names_one || registers.contains(name.text); });
  Statement& made = out.emplace_back(s);
  if (!names_one) return true;
  const bool loads = s.word.starts_with("ld.param.");
  if ((!loads && !s.word.starts_with("st.param.")) || s.operands.size() != 2) return false;
  Operand& address = made.operands[loads ? 1 : 0];
  const auto found = registers.find(address.text);
  const std::string type = s.word.substr(9);
  if (found == registers.end() || address.offset.value_or(0) != 0 || type.size() != 3 ||
      type.substr(1) != found->second.type.substr(1) ||
      !has_width(s.operands[loads ? 0 : 1], found->second.element_bytes()))
    return false;
  made.word = "mov." + type;
  address = {.text = found->second.name};
  return true;
}

bool is_call(const Statement& s) { return s.is_instruction() && s.mnemonic() == "call"; }

bool hinders_inlining(const Statement& s) {
  const bool has_memory = !s.declared.empty() && (s.declared[0].space == "local" || s.declared[0].space == "shared");
  return has_memory || is_call(s) || s.word == ".loc" ||
         (s.is_instruction() && (s.mnemonic() == "ret" || s.mnemonic() == "alloca"));
}

std::vector<Declaration> values_of(const Function& function) {
  std::vector<Declaration> values = function.results;
  values.insert(values.end(), function.parameters.begin(), function.parameters.end());
  return values;
}

class Inliner {
 public:
  /// Returns whether a call was inlined.
  bool run(Module& module) {
    each_function(module, [&](Function& function) {
      if (function.body) callees_[function.name] = {&function};
    });
    for (auto& [name, callee] : callees_) expand(callee, 0);
    return sites_ != 0;
  }

 private:
  struct Callee {
    Function* function = nullptr;
    enum class State : u8 { Untouched, Busy, Expanded } state = State::Untouched;
  };

  void expand(Callee& callee, size_t depth) {
    if (callee.state != Callee::State::Untouched || !callee.function->body) return;
    callee.state = Callee::State::Busy;
    Body out;
    std::vector<size_t> opened;
    for (Statement& s : *callee.function->body) {
      if (s.kind == Statement::Kind::Open) opened.push_back(out.size());
      if (out.emplace_back(std::move(s)).kind != Statement::Kind::Close) continue;
      const auto block = std::span(out).subspan(opened.back());
      if (auto replacement = block.size() <= kMaxInlinedStatements ? inlined(block, depth) : std::nullopt) {
        out.resize(opened.back());
        std::ranges::move(*replacement, std::back_inserter(out));
      }
      opened.pop_back();
    }
    callee.function->body = std::move(out);
    callee.state = Callee::State::Expanded;
  }

  /// The callee's statements without its return, if it may be inlined.
  std::optional<std::span<const Statement>> wrapper(Callee& callee, size_t depth) {
    const bool scalar = std::ranges::all_of(values_of(*callee.function), [](const Declaration& d) {
      return d.space == "param" && d.dimensions.empty() && (d.bytes() == 4 || d.bytes() == 8);
    });
    if (scalar && depth < kMaxInlineDepth) expand(callee, depth + 1);
    const std::optional<Body>& body = callee.function->body;
    if (!scalar || callee.state != Callee::State::Expanded || !callee.function->tuning.empty() || !body ||
        body->empty() || body->size() > kMaxInlinedStatements || body->back() != Statement{.word = "ret"})
      return std::nullopt;
    const auto rest = std::span(*body).first(body->size() - 1);
    return std::ranges::any_of(rest, hinders_inlining) ? std::nullopt : std::optional(rest);
  }

  /// For a block with one call: the same block with registers for its parameters, and the callee in it.
  std::optional<Body> inlined(std::span<const Statement> block, size_t depth) {
    if (std::ranges::count_if(block, is_call) != 1 || added_ > kMaxAddedStatements) return std::nullopt;
    const auto call = std::ranges::find_if(block, is_call);
    auto callee = callees_.end();
    std::vector<std::string> names;
    for (const Operand& operand : call->operands) {
      if (operand.kind == Operand::Kind::Name) callee = callees_.find(operand.text);
      for (const Operand& item : operand.items) names.push_back(item.text);
    }
    if (callee == callees_.end() || !call->guard.empty()) return std::nullopt;
    const std::vector<Declaration> values = values_of(*callee->second.function);
    const auto body = names.size() == values.size() ? wrapper(callee->second, depth) : std::nullopt;
    if (!body) return std::nullopt;

    Body out{block.front()};
    Registers outer;
    Registers inner;
    for (size_t i = 0; i < names.size(); ++i) {
      const Declaration value{"reg", fmt::format("b{}", 8 * values[i].element_bytes()),
                              fmt::format("%inlined{}_{}", sites_, i)};
      outer[names[i]] = inner[values[i].name] = value;
      out.push_back({.kind = Statement::Kind::Declaration, .declared = {value}});
    }
    auto append = [&](std::span<const Statement> part, const Registers& registers) {
      return std::ranges::all_of(part, [&](const Statement& s) { return add_with_registers(s, registers, out); });
    };
    if (!append({block.begin() + 1, call}, outer)) return std::nullopt;
    out.push_back(block.front());
    if (!append(*body, inner)) return std::nullopt;
    out.push_back(block.back());
    if (!append({call + 1, block.end()}, outer)) return std::nullopt;
    ++sites_;
    added_ += out.size();
    return out;
  }

  std::map<std::string, Callee> callees_;
  size_t sites_ = 0;
  size_t added_ = 0;
};

}  // namespace

std::string inline_wrappers(std::string_view text) {
  try {
    Module module = parse(text);
    return Inliner().run(module) ? print(module) : std::string(text);
  } catch (const Unsupported&) {
    return std::string(text);
  }
}

}  // namespace warpsmith
