#include "generator/ptx/machine/decode.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "generator/ptx/machine/names.hpp"
#include "generator/ptx/machine/table.hpp"
#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {
namespace {

constexpr size_t kMaxInstructions = size_t{1} << 20;
constexpr size_t kMaxTerms = 160;

void give_up(Thread& thread, const Instruction& instruction) {
  throw Unsupported(thread.code().unsupported[instruction.immediate]);
}

/// Each reading is a microsecond later. libcu++ reads it while it waits at a barrier.
void read_timer(Thread& thread, const Instruction& instruction) {
  thread.set(instruction.slots[0], thread.timer += 1000);
}

class Decoder {
 public:
  Decoder(Image& image, const Function& function) : image_(image), names_(image, code_) {
    code_.in_library = !function.kernel && names_inexact_math(function.name);
    for (const Statement& directive : function.tuning) {
      if (directive.word == ".maxnreg" && !numbers_of(directive).empty())
        code_.most_registers = static_cast<u32>(numbers_of(directive)[0]);
    }
    for (const Declaration& result : function.results) code_.signature.results.push_back(names_.add_local(result));
    for (const Declaration& parameter : function.parameters) {
      std::vector<Place>& places = code_.signature.arguments;
      if (parameter.bytes() > largest_object(Space::Param)) throw Unsupported("a parameter that is too large");
      if (function.kernel) names_.add_symbol(parameter.name, address_of(parameter_object(places.size()), Space::Param));
      places.push_back(function.kernel ? Place{.size = place_of(parameter).size} : names_.add_local(parameter));
    }
  }

  Code run(const Body& body) {
    for (const Statement& s : body) statement(s);
    code_.instructions.push_back({.run = find_opcode("ret")->row->run, .modifiers = {}});
    code_.notes.push_back({.effect = find_opcode("ret")->effect});
    for (const Use& use : uses_) {
      const u32 target = resolve(use.label, use.scope);
      if (use.table) {
        code_.jump_tables[*use.table].push_back(target);
      } else if (code_.instructions[use.instruction].run != give_up) {
        code_.instructions[use.instruction].immediate = target;
      }
    }
    return std::move(code_);
  }

 private:
  /// A label that a branch or a jump table names, maybe before it is defined.
  struct Use {
    std::string_view label;
    u32 scope;
    size_t instruction = 0;
    std::optional<size_t> table{};
  };

  [[nodiscard]] u32 resolve(std::string_view label, u32 scope) const {
    for (;; scope = outer_scopes_[scope]) {
      if (const auto found = labels_.find({scope, label}); found != labels_.end()) return found->second;
      if (scope == 0) throw Unsupported("a branch to a label that is not defined");
    }
  }

  void statement(const Statement& s) {
    switch (s.kind) {
      case Statement::Kind::Open:
        names_.open_scope();
        outer_scopes_.push_back(scope_);
        scope_ = static_cast<u32>(outer_scopes_.size() - 1);
        return;
      case Statement::Kind::Close:
        names_.close_scope();
        scope_ = outer_scopes_[scope_];
        return;
      case Statement::Kind::Label:
        last_label_ = s.word;
        if (!labels_.try_emplace({scope_, s.word}, static_cast<u32>(code_.instructions.size())).second)
          throw Unsupported("a label that is defined twice");
        return;
      case Statement::Kind::Declaration:
        for (const Declaration& declaration : s.declared) declare(declaration);
        return;
      case Statement::Kind::Note: return;
      case Statement::Kind::Directive: return directive(s);
      case Statement::Kind::Instruction: return add(s);
    }
  }

  void declare(const Declaration& d) {
    const std::optional<Space> space = space_named(d.space);
    if (d.space == "reg" && d.vector.empty()) return names_.add_registers(d.name, d.registers, d.type);
    if (!space)
      throw Unsupported(fmt::format("a declaration of .{:.20} .{:.20}", d.space, d.vector.empty() ? d.type : d.vector));
    if (*space >= Space::Param) {
      names_.add_local(d);
    } else {
      names_.add_symbol(d.name, image_.add_variable(*space, d).address);
    }
  }

  void directive(const Statement& s) {
    if (s.word == ".loc") place_ = image_.read_place(s);
    if (s.word != ".branchtargets") return;
    tables_[last_label_] = code_.jump_tables.size();
    for (const Operand& target : s.operands)
      uses_.push_back({.label = target.text, .scope = scope_, .table = code_.jump_tables.size()});
    code_.jump_tables.emplace_back();
  }

  void add(const Statement& s) {
    if (code_.instructions.size() == kMaxInstructions) throw Unsupported("over a million instructions in a function");
    Instruction instruction{.guard = s.guard.empty() ? kTrueSlot : names_.value(s.guard),
                            .guard_negated = s.guard_negated && !s.guard.empty(),
                            .modifiers = {}};
    auto leave_out = [&](std::string why) {
      instruction.run = give_up;
      instruction.immediate = code_.unsupported.size();
      code_.unsupported.push_back(std::move(why));
    };
    const Opcode* opcode = find_opcode(s.word);
    try {
      opcode != nullptr ? operands(*opcode, s.operands, instruction) : leave_out(s.word.substr(0, 80));
    } catch (const Unsupported& error) {
      leave_out(fmt::format("{:.80}: {}", s.word, error.what()));
    }
    code_.instructions.push_back(instruction);
    Note note{instruction.run != give_up ? opcode->effect : Effect{.sort = Sort::Branch}, place_};
    if (instruction.run == read_timer) note.effect.adds |= kTaintOrder;
    if (const auto named = std::exchange(named_, {}); named && note.effect.bytes != 0) {
      // A copy of a record may take its padding along.
      const u64 room = (named->size + named->alignment - 1) & -named->alignment;
      const u64 offset = instruction.immediate - named->offset;
      note.leaves_variable =
          offset >= room || offset + (u64{note.effect.bytes} * instruction.modifiers.elements) > room;
    }
    code_.notes.push_back(note);
  }

  void operands(const Opcode& opcode, std::span<const Operand> given, Instruction& instruction) {
    instruction.run = opcode.row->run;
    instruction.modifiers = opcode.modifiers;
    for (const char kind : opcode.form) {
      if (kind == '*') return list(opcode, given, instruction);
      if (kind == 'c') return call(given, instruction);
      if (given.empty() && kind == 'o') break;
      if (given.empty()) throw Unsupported("too few operands");
      operand(kind, opcode, given[0], instruction);
      given = given.subspan(1);
    }
    if (!given.empty()) throw Unsupported("too many operands");
  }

  static std::string_view name(const Operand& o) {
    if (o.kind != Operand::Kind::Name || o.negated || o.offset) throw Unsupported("an operand that is no plain name");
    return o.text;
  }

  static void push(Instruction& instruction, Slot slot) {
    if (instruction.operands == instruction.slots.size()) throw Unsupported("too many operands");
    instruction.slots[instruction.operands++] = slot;
  }

  static std::span<const Operand> elements(const Operand& o) {
    return o.kind == Operand::Kind::Vector || o.kind == Operand::Kind::Pair ? std::span(o.items) : std::span(&o, 1);
  }

  void operand(char kind, const Opcode& opcode, const Operand& o, Instruction& instruction) {
    if (kind == 'd' || kind == 'S' || kind == 'p')
      instruction.written |= static_cast<u16>((kind == 'p' ? 3 : 1) << instruction.operands);
    switch (kind) {
      case 'd': return push(instruction, names_.target(name(o)));
      case 'p':
        if (o.kind != Operand::Kind::Pair) {
          push(instruction, names_.target(name(o)));
          return push(instruction, kSinkSlot);
        }
        for (const Operand& item : o.items) push(instruction, names_.target(name(item)));
        return;
      case 'n':

        instruction.operand_negated = o.negated;
        return push(instruction, o.negated ? names_.value(o.text) : source(o, opcode.type));
      case 'o':
      case 'a':
        if (opcode.effect.sort != Sort::Copy || opcode.form != "da" || o.text != "%globaltimer")
          return push(instruction, source(o, instruction.operands < 3 ? opcode.first_type : opcode.type));
        instruction.run = read_timer;
        return;
      case 'D':
      case 'A':
        for (const Operand& item : elements(o)) operand(kind == 'D' ? 'd' : 'a', opcode, item, instruction);
        if (kind == 'D') instruction.results = instruction.operands;
        if ((opcode.row->takes & kVector) != 0 && elements(o).size() != opcode.modifiers.elements)
          throw Unsupported("a vector of another length");
        return;
      case 'S':
        instruction.immediate = u64{opcode.row->variant} << kVariantShift;
        return push(instruction, names_.target(selected(o, instruction)));
      case 's':
        return push(instruction,
                    o.kind == Operand::Kind::Number ? source(o, opcode.type) : names_.value(selected(o, instruction)));
      case 'm':
        if (!o.items.empty()) throw Unsupported("an address with coordinates");
        return push(instruction, address(o, instruction));
      case 'l': return uses_.push_back({name(o), scope_, code_.instructions.size()});
      case 't':
        if (!tables_.contains(name(o))) throw Unsupported("no list of branch targets");
        instruction.immediate = tables_[o.text];
        return;
      default: source(o, opcode.type);
    }
  }

  /// The operand's register. Its selector goes into the instruction.
  static std::string_view selected(const Operand& o, Instruction& instruction) {
    const std::string_view text = name(o);
    for (u64 n = 0; n < kSelectors.size(); ++n) {
      if (!text.ends_with(kSelectors[n])) continue;
      instruction.immediate |= (n + 1) << (kSelectorBits * instruction.operands);
      return text.substr(0, text.size() - kSelectors[n].size());
    }
    return text;
  }

  void list(const Opcode& opcode, std::span<const Operand> given, Instruction& instruction) {
    OperandList made{.terms = {}, .variant = opcode.row->variant};
    if (!given.empty() && given[0].kind != Operand::Kind::Address && given[0].kind != Operand::Kind::Number)
      made.results = static_cast<u32>(elements(given[0]).size());
    for (const Operand& whole : given) {
      for (const Operand& o : elements(whole)) {
        if (made.terms.size() + o.items.size() >= kMaxTerms) throw Unsupported("too many operands");
        Term& term = made.terms.emplace_back();
        if (o.kind == Operand::Kind::Address) {
          Instruction part;
          part.modifiers = instruction.modifiers;
          term.slot = address(o, part);
          term.offset = part.immediate;
          instruction.modifiers.space = part.modifiers.space;
          for (const Operand& coordinate : o.items) made.terms.push_back({source(coordinate, "s32")});
        } else if (o.text != "_") {
          term.predicate = names_.is_predicate(o.text);
          term.slot = source(o, opcode.type);
        }
      }
    }
    named_.reset();
    instruction.immediate = code_.lists.size();
    code_.lists.push_back(std::move(made));
  }

  Slot source(const Operand& o, std::string_view type) {
    if (o.kind == Operand::Kind::Name && !o.negated)
      return names_.value(o.text, static_cast<u64>(o.offset.value_or(0)));
    const auto literal = o.kind == Operand::Kind::Number ? literal_in(o.text) : std::nullopt;
    if (!literal) throw Unsupported("an operand that is neither a name nor a number");
    return names_.constant(literal->as(type));
  }

  Slot address(const Operand& o, Instruction& instruction) {
    if (o.kind != Operand::Kind::Address) throw Unsupported("an address of another form");
    Slot base = kFrameSlot;
    if (const auto literal = literal_in(o.text)) {
      base = names_.constant(literal->bits);
    } else if (names_.is_local(o.text)) {
      instruction.immediate = named_.emplace(names_.place(o.text)).offset;
      if (instruction.modifiers.space == Space::Generic) instruction.modifiers.space = Space::Local;
    } else {
      base = names_.value(o.text);
      // A variable's name stands for its generic address where the instruction names no space.
      const Symbol* symbol = instruction.modifiers.space == Space::Generic ? image_.find(o.text) : nullptr;
      if (symbol != nullptr) instruction.modifiers.space = symbol->space;
    }
    instruction.immediate += static_cast<u64>(o.offset.value_or(0));
    return base;
  }

  /// `(results), callee, (arguments), prototype`, of which only the callee must be there.
  void call(std::span<const Operand> given, Instruction& instruction) {
    Call made;
    for (const Operand& o : given) {
      if (o.kind != Operand::Kind::List && instruction.operands == 0) push(instruction, names_.value(name(o)));
      const bool results = instruction.operands == 0;
      for (const Operand& item : o.items) {
        (results ? made.results : made.arguments)
            .push_back(
                names_.is_local(item.text)
                    ? names_.place(name(item))
                    : Place{.size = sizeof(u64), .slot = results ? names_.target(name(item)) : source(item, "")});
      }
    }
    if (instruction.operands == 0) throw Unsupported("too few operands");
    instruction.immediate = code_.calls.size();
    code_.calls.push_back(std::move(made));
  }

  Image& image_;

  Code code_;
  Names names_;
  u32 place_ = 0;
  std::string_view last_label_;
  std::optional<Place> named_;  ///< The local that the address of the current instruction names.
  u32 scope_ = 0;
  std::vector<u32> outer_scopes_{0};
  std::map<std::pair<u32, std::string_view>, u32> labels_;
  std::map<std::string_view, size_t> tables_;
  std::vector<Use> uses_;
};

}  // namespace

Code decode(Image& image, const Function& function) {
  static const Body none;
  return Decoder(image, function).run(function.body ? *function.body : none);
}

}  // namespace warpsmith::ptx
