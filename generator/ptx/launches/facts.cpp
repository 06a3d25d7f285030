#include "generator/ptx/launches/facts.hpp"

#include <map>
#include <set>

#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"
#include "generator/ptx/launches/flow.hpp"

namespace warpsmith::ptx {
namespace {

constexpr size_t kMostConstants = 8;

/// How often a value is used as each kind of number: by a float's format, or zero for an integer.
using Uses = std::map<Taint, u32>;

Origins origins_of(std::span<const Origins> origins, std::span<const Node> nodes) {
  Origins all;
  for (const Node node : nodes) all |= origins[node];
  return all;
}

/// The types that an opcode names, in their order.
std::vector<std::string> types_in(const Statement& s) {
  std::vector<std::string> types = split(s.word, '.');
  std::erase_if(types, [](const std::string& part) {
    const size_t digit = part.find_first_of("123456789");
    return digit == std::string::npos ||
           !has_word("b s u f e bf tf", part.empty() || digit == 0 ? "-" : part.substr(0, digit));
  });
  return types;
}

/// The kind of number that an instruction takes its operand for. Nothing if it only moves bits.
std::optional<Taint> kind_of_operand(const Statement& s, size_t operand) {
  const std::vector<std::string> types = types_in(s);
  if (types.empty()) return std::nullopt;
  const std::string& type = contains(s.mnemonic(), "mma") ? types[std::min(operand, types.size() - 1)] : types.back();
  const Taint format = effect_of("add." + type).format;
  const Sort sort = effect_of(s.word).sort;
  const bool moves = sort == Sort::Copy || sort == Sort::Select || sort == Sort::Load || sort == Sort::Store;
  return format == 0 && (moves || type.starts_with('b')) ? std::nullopt : std::optional(format);
}

class FieldReader {
 public:
  FieldReader(const Module& module, std::span<const Function* const> functions)
      : kernel_(*functions[0]), flow_(module, functions), fields_(flow_.fields) {}

  std::vector<Field> run(std::span<const ParameterHint> hints) {
    std::vector<Origins> own(flow_.edges.size());
    for (size_t i = 0; i < fields_.size(); ++i) own[flow_.field_nodes[i]].set(i);
    for (size_t i = 0; i < flow_.variables.size(); ++i) own[flow_.variables[i]].set(kMaxFields + i);
    bases_ = flow_.spread(own, Passes::Address);
    find_pointers(flow_.spread(own, Passes::Bits), hints);

    // From here on, a pointer's bit stands for what is loaded through it.
    for (Origins& origins : own) origins &= ~regions_;
    follow_loads(own);
    const std::vector<Uses> direct = count_uses(flow_.spread(own, Passes::Bits));
    follow_variables(own);
    const std::vector<Uses> through_memory = count_uses(flow_.spread(own, Passes::Bits));
    for (size_t i = 0; i < fields_.size(); ++i)
      choose_number(fields_[i], direct[i].empty() ? through_memory[i] : direct[i]);
    find_influence(flow_.spread(own, Passes::Influence));
    return std::move(fields_);
  }

 private:
  void each_field(const Origins& origins, const auto& visit) {
    for (size_t i = 0; origins.any() && i < fields_.size(); ++i) {
      if (origins[i]) visit(fields_[i], i);
    }
  }

  void find_pointers(std::span<const Origins> copies, std::span<const ParameterHint> hints) {
    Origins numbers;
    for (const Step& step : flow_.steps) {
      const std::string_view name = step.statement->mnemonic();
      const bool takes_pointers = step.address || has_word("mov selp add sub and setp cvta isspacep", name);
      for (size_t i = 1; i < step.operands.size(); ++i) {
        const Origins used = origins_of(copies, step.operands[i]);
        if (name == "cvta") regions_ |= used;
        if (!step.address &&
            (kind_of_operand(*step.statement, i).value_or(0) != 0 || (!takes_pointers && (name != "mad" || i != 3))))
          numbers |= used;
      }
    }
    for (size_t i = 0; i < fields_.size(); ++i) {
      const Field& field = fields_[i];
      const bool hinted = field.parameter < hints.size() && !hints[field.parameter].element.empty() &&
                          (hints[field.parameter].pointer || hints[field.parameter].element != kRecordElement);
      if (field.bytes != sizeof(u64) || (hinted && !hints[field.parameter].pointer)) {
        numbers.set(i), regions_.reset(i);
      } else if (hinted || !kernel_.parameters[field.parameter].pointer.empty()) {
        regions_.set(i);
      }
    }
    for (size_t i = kMaxFields; i < regions_.size(); ++i) regions_.set(i);
    // Each address needs one pointer. What else is added to it is an offset.
    for (const Step& step : flow_.steps) {
      const Origins parts = step.address ? origins_of(bases_, step.operands[*step.address]) : Origins();
      each_field(parts & ~numbers, [&](const Field&, size_t i) {
        if ((parts & regions_).none()) regions_.set(i);
      });
    }
    for (size_t i = 0; i < fields_.size(); ++i) {
      fields_[i].pointer = regions_[i];
      fields_[i].may_be_pointer = !regions_[i] && !numbers[i];
      fields_[i].width = regions_[i] ? 0 : fields_[i].bytes;
    }
  }

  [[nodiscard]] Origins regions_at(const Step& step, size_t operand) const {
    return origins_of(bases_, step.operands[operand]) & regions_;
  }

  /// A copy has its target first, and then its source.
  static bool is_copy(const Step& step) {
    return step.statement->mnemonic() == "cp" && step.operands.size() > 1 && step.address == 0;
  }

  void follow_loads(std::vector<Origins>& own) {
    for (const Step& step : flow_.steps) {
      if (!step.address) continue;
      const Effect effect = effect_of(step.statement->word);
      const bool updates = effect.sort == Sort::Atomic;
      if (step.statement->mnemonic() == "tensormap") mapped_ |= regions_at(step, step.operands.size() - 1);
      const Origins regions = regions_at(step, is_copy(step) ? 1 : *step.address);
      each_field(regions, [&](Field& field, size_t i) {
        field.read = field.read || updates || is_copy(step) || step.address == 1;
        field.updated = field.updated || updates;
        if (!is_copy(step) && effect.bytes != 0 && step.statement->mnemonic() != "tensormap")
          field.width = std::min<u32>(effect.bytes, field.width != 0 ? field.width : sizeof(u64));
        for (const Node result : step.address == 1 ? step.operands[0] : std::vector<Node>()) own[result].set(i);
      });
    }
  }

  /// Gives each variable a node for all that it holds.
  void follow_variables(std::vector<Origins>& own) {
    each_field(mapped_, [](Field& field, size_t) { field.read = true; });
    for (size_t i = 0; i < flow_.variables.size(); ++i) {
      const std::array content{contents_.emplace_back(flow_.add_node())};
      Origins copied = mapped_;
      for (const Step& step : flow_.steps) {
        if (!step.address || step.operands.size() < 2 || !regions_at(step, *step.address)[kMaxFields + i]) continue;
        if (is_copy(step)) {
          copied |= regions_at(step, 1);
        } else if (step.address == 0) {
          flow_.connect(step.operands[1], content, Passes::Bits);
        } else {
          flow_.connect(content, step.operands[0], Passes::Bits);
        }
      }
      own.push_back(copied);
    }
  }

  std::vector<Uses> count_uses(std::span<const Origins> copies) {
    std::vector<Uses> uses(fields_.size());
    for (const Step& step : flow_.steps) {
      for (size_t i = 0; i < step.operands.size(); ++i) {
        Origins used =
            i == step.address ? regions_at(step, i) : (i == 0 ? Origins() : origins_of(copies, step.operands[i]));
        // A stride or a cache policy is not of the type that is moved.
        if (step.address && i > 1 && step.statement->mnemonic() != "atom") break;
        // It reads shared memory through descriptors.
        if (i == 1 && step.statement->mnemonic() == "wgmma") used |= origins_of(copies, contents_);
        if (const auto kind = used.any() ? kind_of_operand(*step.statement, i) : std::nullopt)
          each_field(used, [&](const Field&, size_t field) { ++uses[field][*kind]; });
      }
    }
    return uses;
  }

  static void choose_number(Field& field, const Uses& uses) {
    // A float is also taken apart as an integer, as by the math library.
    u32 most = 0;
    for (const auto& [format, count] : uses) {
      const u32 weight = format == 0 ? count : 4 * count;
      if (weight > most && field.pointer) field.format = format;
      if (weight > most && !field.pointer && format != 0) field.format = format;
      most = std::max(most, weight);
    }
    if (field.width == 0) field.width = 4;
    // A shift makes a single of it.
    if (field.format == kTaintSingle && field.width == 2) field.format = kTaintBrainFloat;
    if (field.format != 0 && (field.pointer ? field.width == 1 : field.bytes < format_of(field.format).bits() / 8))
      field.format = 0;
    if (field.format != 0) field.width = format_of(field.format).bits() / 8;
  }

  void find_influence(std::span<const Origins> influence) {
    for (const Step& step : flow_.steps) {
      const Statement& s = *step.statement;
      for (size_t i = 0; i < step.operands.size(); ++i) {
        if (s.operands[i].kind == Operand::Kind::Address)
          each_field(origins_of(influence, step.operands[i]), [](Field& field, size_t) { field.indexes = true; });
      }
      if (s.mnemonic() != "setp" || step.operands.size() < 3 || kind_of_operand(s, 1).value_or(0) != 0) continue;
      const auto literal = literal_in(s.operands[2].text);
      each_field(origins_of(influence, step.operands[1]) | origins_of(influence, step.operands[2]),
                 [&](Field& field, size_t) {
                   field.compared = true;
                   field.bounds = field.bounds || (!contains(s.word, ".eq.") && !contains(s.word, ".ne."));
                   if (literal && field.constants.size() < kMostConstants &&
                       std::ranges::count(field.constants, static_cast<i64>(literal->bits)) == 0)
                     field.constants.push_back(static_cast<i64>(literal->bits));
                 });
    }
  }

  const Function& kernel_;
  Flow flow_;
  std::vector<Field> fields_;
  Origins regions_;             ///< The fields that are pointers, and the variables.
  Origins mapped_;              ///< The pointers that go into tensor maps, from where any variable may get their data.
  std::vector<Origins> bases_;  ///< By node: what it may be an address in.
  std::vector<Node> contents_;  ///< By variable.
};

std::optional<std::array<u32, 3>> block_in(const Function& kernel, std::string_view directive) {
  const auto found = std::ranges::find(kernel.tuning, directive, &Statement::word);
  if (found == kernel.tuning.end()) return std::nullopt;
  std::vector<u64> sizes = numbers_of(*found);
  sizes.resize(3, 1);
  return std::array{static_cast<u32>(sizes[0]), static_cast<u32>(sizes[1]), static_cast<u32>(sizes[2])};
}

}  // namespace

KernelFacts facts_of(const Module& module, const Function& kernel, std::span<const ParameterHint> hints) {
  KernelFacts facts{.functions = {&kernel},
                    .required_block = block_in(kernel, ".reqntid"),
                    .largest_block = block_in(kernel, ".maxntid")};
  std::map<std::string_view, const Function*> uncalled;
  std::set<std::string_view> dynamic;
  auto note_dynamic = [&](const Statement& s) {
    for (const Declaration& d : s.declared) {
      if (d.space == "shared" && !d.bytes()) dynamic.insert(d.name);
    }
  };
  for (const auto& item : module.items) {
    const auto* function = std::get_if<Function>(&item);
    if (function == nullptr) note_dynamic(std::get<Statement>(item));
    if (function != nullptr && function->body && !function->kernel && function->name != kernel.name)
      uncalled[function->name] = function;
  }
  auto note_name = [&](const Operand& name) {
    if (auto callee = uncalled.extract(name.text)) facts.functions.push_back(callee.mapped());
    facts.dynamic_shared = facts.dynamic_shared || dynamic.contains(name.text);
    const auto axis = static_cast<size_t>(name.text.empty() ? 3 : name.text.back() - 'x');
    if (axis < 3 && name.text.starts_with("%tid.")) facts.thread_axes.at(axis) = true;
    if (axis < 3 && (name.text.starts_with("%ctaid.") || name.text.starts_with("%clusterid.")))
      facts.block_axes.at(axis) = true;
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t i = 0; i < facts.functions.size(); ++i) {
    for (const Statement& s : *facts.functions[i]->body) {
      note_dynamic(s);
      for (const Operand& operand : s.operands) each_name(operand, note_name);
    }
  }
  facts.fields = FieldReader(module, facts.functions).run(hints);
  return facts;
}

}  // namespace warpsmith::ptx
