#include "generator/ptx/launches/flow.hpp"

#include <map>
#include <set>

#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"

namespace warpsmith::ptx {
namespace {

Passes what_passes(const Statement& s, const Effect& effect, size_t operand) {
  const std::string_view name = s.mnemonic();
  if (name == "selp" || name == "slct") return operand < 3 ? Passes::Bits : Passes::Influence;
  if (name == "shfl" || name == "shl" || name == "shr" || name == "bfe")
    return operand == 1 ? Passes::Bits : Passes::Influence;
  if (effect.sort == Sort::Copy) return Passes::Bits;
  const bool offsets =
      name == "add" || name == "xor" || (name == "sub" && operand == 1) || (name == "mad" && operand == 3);
  return offsets && effect.format == 0 ? Passes::Address : Passes::Influence;
}

class FlowReader {
 public:
  FlowReader(Flow& flow, const Module& module, std::span<const Function* const> functions) : flow_(flow) {
    for (const auto& item : module.items) {
      const auto* s = std::get_if<Statement>(&item);
      for (const Declaration& d : s != nullptr ? std::span(s->declared) : std::span<const Declaration>())
        declare(globals_, d);
    }
    for (const Function* function : functions) {
      Signature& signature = signatures_[function->name];
      signature.results.resize(function->results.size());
      signature.parameters.resize(function->parameters.size());
      for (auto* nodes : {&signature.results, &signature.parameters})
        std::ranges::generate(*nodes, [&] { return flow_.add_node(); });
    }
  }

  void read(const Function& function) {
    names_ = globals_;
    in_parameter_.clear();
    const Signature& signature = signatures_[function.name];
    for (size_t i = 0; i < function.results.size(); ++i) names_[function.results[i].name] = signature.results.at(i);
    for (u32 i = 0; i < function.parameters.size(); ++i) {
      names_[function.parameters[i].name] = signature.parameters.at(i);
      if (function.kernel) in_parameter_[signature.parameters[i]] = {i, 0};
    }
    for (const Statement& s : *function.body) {
      for (const Declaration& d : s.declared) declare(names_, d);
      if (s.is_instruction()) add(s, function);
    }
  }

 private:
  using Nodes = std::map<std::string_view, Node>;

  struct Signature {
    std::vector<Node> results;
    std::vector<Node> parameters;
  };

  void declare(Nodes& names, const Declaration& d) {
    const Node node = names[d.name] = flow_.add_node();
    if ((d.space == "shared" || d.space == "local") && kMaxFields + flow_.variables.size() < Origins().size())
      flow_.variables.push_back(node);
  }

  void add(const Statement& s, const Function& function) {
    Step step{&s, {}};
    for (const Operand& operand : s.operands) {
      if (operand.kind == Operand::Kind::Address && !step.address) step.address = step.operands.size();
      std::vector<Node>& nodes = step.operands.emplace_back();
      each_name(operand, [&](const Operand& name) {
        const auto [found, is_new] = names_.try_emplace(name.text);
        nodes.push_back(is_new ? found->second = flow_.add_node() : found->second);
      });
    }
    const bool loads = s.mnemonic() == "ld" && step.address == 1;
    if (s.mnemonic() == "call") return call(step);
    if (loads && in_parameter_.contains(step.operands[1][0])) return load_fields(step, function);
    if (contains(s.word, ".param") && step.address && step.operands.size() > 1)
      return flow_.connect(step.operands[1], step.operands[0], Passes::Bits);
    if (!step.address && writes_first_operand(s)) compute(step);
    flow_.steps.push_back(std::move(step));
  }

  void compute(const Step& step) {
    const Statement& s = *step.statement;
    const Effect effect = effect_of(s.word);
    for (size_t i = 1; i < step.operands.size(); ++i)
      flow_.connect(step.operands[i], step.operands[0], what_passes(s, effect, i));
    // A record is often read through a register that has its address.
    if (step.operands.size() < 2 || step.operands[0].size() != 1 || step.operands[1].size() != 1) return;
    const auto from = in_parameter_.find(step.operands[1][0]);
    if (from == in_parameter_.end()) return;
    const auto added = s.mnemonic() == "add" ? literal_in(s.operands.back().text) : std::nullopt;
    in_parameter_[step.operands[0][0]] = {from->second.argument,
                                          from->second.offset + static_cast<u32>(added.value_or(Literal{}).bits)};
  }

  void load_fields(const Step& step, const Function& kernel) {
    const Effect effect = effect_of(step.statement->word);
    const PlaceInRecord start = in_parameter_.at(step.operands[1][0]);
    u64 offset = start.offset + static_cast<u64>(step.statement->operands[1].offset.value_or(0));
    const u64 size = kernel.parameters[start.argument].bytes().value_or(0);
    for (const Node result : step.operands[0]) {
      if (effect.bytes == 0 || effect.bytes > sizeof(u64) || offset >= size || offset + effect.bytes > size) return;
      const auto index =
          static_cast<size_t>(std::ranges::find_if(flow_.fields,
                                                   [&](const Field& field) {
                                                     return field.parameter == start.argument && field.offset == offset;
                                                   }) -
                              flow_.fields.begin());
      if (index == kMaxFields) return;
      if (index == flow_.fields.size()) {
        flow_.fields.push_back(
            {.parameter = start.argument, .offset = static_cast<u32>(offset), .format = effect.format});
        flow_.field_nodes.push_back(flow_.add_node());
      }
      flow_.fields[index].bytes = std::max<u32>(flow_.fields[index].bytes, effect.bytes);
      flow_.connect({&flow_.field_nodes[index], 1}, {&result, 1}, Passes::Bits);
      offset += effect.bytes;
    }
  }

  void call(const Step& step) {
    const std::vector<Operand>& operands = step.statement->operands;
    const size_t callee = !operands.empty() && operands[0].kind == Operand::Kind::List ? 1 : 0;
    const auto found = callee < operands.size() ? signatures_.find(operands[callee].text) : signatures_.end();
    if (found == signatures_.end()) return;
    if (callee == 1) flow_.connect(found->second.results, step.operands[0], Passes::Bits);
    for (size_t i = 0; callee + 1 < operands.size() &&
                       i < std::min(step.operands[callee + 1].size(), found->second.parameters.size());
         ++i)
      flow_.connect({&step.operands[callee + 1][i], 1}, {&found->second.parameters[i], 1}, Passes::Bits);
  }

  Flow& flow_;
  Nodes globals_;
  Nodes names_;
  std::map<std::string_view, Signature> signatures_;
  std::map<Node, PlaceInRecord> in_parameter_;  ///< Where those point that hold an address in a kernel's parameter.
};

}  // namespace

Flow::Flow(const Module& module, std::span<const Function* const> functions) {
  FlowReader reader(*this, module, functions);
  for (const Function* function : functions) reader.read(*function);
}

Node Flow::add_node() {
  edges.emplace_back();
  return static_cast<Node>(edges.size() - 1);
}

void Flow::connect(std::span<const Node> from, std::span<const Node> to, Passes what) {
  for (const Node source : from) {
    for (const Node target : to) edges[source].emplace_back(target, what);
  }
}

std::vector<Origins> Flow::spread(std::vector<Origins> origins, Passes least) const {
  origins.resize(edges.size());
  // Nodes are numbered in the order of the text, so the lowest goes first.
  std::set<Node> pending;
  for (Node node = 0; node < origins.size(); ++node) {
    if (origins[node].any()) pending.insert(node);
  }
  while (!pending.empty()) {
    const Node from = pending.extract(pending.begin()).value();
    for (const auto& [to, what] : edges[from]) {
      if (what < least || (origins[from] & ~origins[to]).none()) continue;
      origins[to] |= origins[from];
      pending.insert(to);
    }
  }
  return origins;
}

}  // namespace warpsmith::ptx
