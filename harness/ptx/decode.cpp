#include "harness/ptx/decode.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "harness/ptx/names.hpp"
#include "harness/ptx/table.hpp"
#include "harness/ptx/thread.hpp"

namespace warpsmith::ptx {
namespace {

constexpr size_t kMaxInstructions = size_t{1} << 20;
constexpr size_t kMaxTerms = 64;

void give_up(Thread& thread, const Instruction& instruction) {
  throw Unsupported(thread.code().unsupported[instruction.immediate]);
}

/// Each reading is a microsecond later. libcu++ reads it while it waits at a barrier.
void read_timer(Thread& thread, const Instruction& instruction) {
  thread.set(instruction.slots[0], thread.timer += 1000);
}

class Decoder {
 public:
  Decoder(Module& module, const Function& function)
      : module_(module), lexer_(function.body.value_or("")), names_(module, code_) {
    code_.in_library = !function.kernel && names_inexact_math(function.name);
    for (const Declaration& result : function.results) code_.signature.results.push_back(names_.add_local(result));
    for (const Declaration& parameter : function.parameters) {
      std::vector<Place>& places = code_.signature.arguments;
      if (parameter.size > largest_object(Space::Param)) throw Unsupported("a parameter that is too large");
      if (function.kernel) names_.add_symbol(parameter.name, address_of(parameter_object(places.size()), Space::Param));
      places.push_back(function.kernel ? Place{.size = parameter.size.value_or(0)} : names_.add_local(parameter));
    }
  }

  Code run() {
    while (!lexer_.peek().empty()) statement();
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

  void statement() {
    if (lexer_.accept("{")) {
      names_.open_scope();
      outer_scopes_.push_back(scope_);
      scope_ = static_cast<u32>(outer_scopes_.size() - 1);
    } else if (scope_ != 0 && lexer_.accept("}")) {
      names_.close_scope();
      scope_ = outer_scopes_[scope_];
    } else if (lexer_.peek()[0] == '.') {
      directive();
    } else if (!lexer_.accept(";")) {
      Instruction instruction;
      if (lexer_.accept("@")) {
        instruction.guard_negated = lexer_.accept("!");
        instruction.guard = names_.value(lexer_.name());
      }
      const std::string_view word = lexer_.name();
      lexer_.accept(":") ? label(word) : add(word, instruction);
    }
  }

  void directive() {
    const std::string_view word = lexer_.peek();
    if (word == ".loc") place_ = module_.read_place(lexer_);
    if (word == ".loc" || word == ".file") return lexer_.skip_line();
    if (word == ".pragma") return lexer_.skip_past(";");
    // Inline PTX often leaves out the blank, as in `.reg.b32`.
    if (word == ".reg" || word.starts_with(".reg.")) return registers();
    const std::optional<Space> space = space_named(word.substr(1));
    if (!space) lexer_.refuse("a statement");
    lexer_.take();
    const Declaration declaration = read_declaration(lexer_);
    if (*space >= Space::Param) {
      names_.add_local(declaration);
    } else {
      names_.add_symbol(declaration.name, module_.add_variable(*space, declaration, lexer_).address);
    }
    lexer_.expect(";");
  }

  void registers() {
    std::string_view type = lexer_.take();
    if (type == ".reg") type = lexer_.take();
    do {
      const std::string_view name = lexer_.name();
      const bool many = lexer_.accept("<");
      names_.add_registers(name, many ? std::optional(lexer_.count(UINT32_MAX)) : std::nullopt, type);
      if (many) lexer_.expect(">");
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void label(std::string_view name) {
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) return lexer_.skip_past(";");
    if (!lexer_.accept(".branchtargets")) {
      labels_[{scope_, name}] = static_cast<u32>(code_.instructions.size());
      return;
    }
    tables_[name] = code_.jump_tables.size();
    do {
      uses_.push_back({.label = lexer_.name(), .scope = scope_, .table = code_.jump_tables.size()});
    } while (lexer_.accept(","));
    lexer_.expect(";");
    code_.jump_tables.emplace_back();
  }

  void add(std::string_view word, Instruction& instruction) {
    if (code_.instructions.size() == kMaxInstructions) throw Unsupported("over a million instructions in a function");
    auto leave_out = [&](std::string why) {
      instruction.run = give_up;
      instruction.immediate = code_.unsupported.size();
      code_.unsupported.push_back(std::move(why));
    };
    const Lexer start = lexer_;
    const Opcode* opcode = find_opcode(word);
    try {
      opcode != nullptr ? operands(*opcode, instruction) : leave_out(std::string(word.substr(0, 80)));
    } catch (const Unsupported& error) {
      leave_out(fmt::format("{}: {}", word.substr(0, 80), error.what()));
    }
    if (instruction.run == give_up) {
      lexer_ = start;
      lexer_.skip_past(";");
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

  void operands(const Opcode& opcode, Instruction& instruction) {
    instruction.run = opcode.row->run;
    instruction.modifiers = opcode.modifiers;
    for (size_t i = 0; i < opcode.form.size(); ++i) {
      if (opcode.form[i] == 'o' && lexer_.peek() != ",") break;
      if (i != 0 && (opcode.form[i] != '*' || lexer_.peek() != ";")) lexer_.expect(",");
      operand(opcode.form[i], opcode, instruction);
    }
    lexer_.expect(";");
  }

  void operand(char kind, const Opcode& opcode, Instruction& instruction) {
    auto push = [&](Slot slot) {
      if (instruction.operands == instruction.slots.size()) lexer_.refuse("fewer operands");
      instruction.slots[instruction.operands++] = slot;
    };
    if (kind == 'd' || kind == 'S' || kind == 'p')
      instruction.written |= static_cast<u16>((kind == 'p' ? 3 : 1) << instruction.operands);
    switch (kind) {
      case 'd': return push(names_.target(lexer_.name()));
      case 'p':
        push(names_.target(lexer_.name()));
        return push(lexer_.accept("|") ? names_.target(lexer_.name()) : kSinkSlot);
      case 'n': instruction.operand_negated = lexer_.accept("!"); [[fallthrough]];
      case 'o':
      case 'a':
        if (opcode.effect.sort != Sort::Copy || opcode.form != "da" || !lexer_.accept("%globaltimer"))
          return push(source(opcode.type));
        instruction.run = read_timer;
        return;
      case 'D':
      case 'A': {
        const u8 before = instruction.operands;
        const bool braces = lexer_.accept("{");
        do {
          operand(kind == 'D' ? 'd' : 'a', opcode, instruction);
        } while (braces && lexer_.accept(","));
        if (braces) lexer_.expect("}");
        if (kind == 'D') instruction.results = instruction.operands;
        if ((opcode.row->takes & kVector) != 0 && instruction.operands - before != opcode.modifiers.elements)
          throw Unsupported("a vector of another length");
        return;
      }
      case 'S':
        instruction.immediate = u64{opcode.row->variant} << kVariantShift;
        return push(names_.target(selected(instruction)));
      case 's': return push(lexer_.at_literal() ? source(opcode.type) : names_.value(selected(instruction)));
      case 'i': source(opcode.type); return;
      case '*': return list(opcode, instruction);
      case 'm': return push(address(instruction));
      case 'l': return uses_.push_back({lexer_.name(), scope_, code_.instructions.size()});
      case 't':
        if (!tables_.contains(lexer_.peek())) lexer_.refuse("a list of branch targets");
        instruction.immediate = tables_[lexer_.take()];
        return;
      default: return push(call(instruction));
    }
  }

  /// The next operand's register. Its selector goes into the instruction.
  std::string_view selected(Instruction& instruction) {
    const std::string_view name = lexer_.name();
    for (u64 n = 0; n < kSelectors.size(); ++n) {
      if (!name.ends_with(kSelectors[n])) continue;
      instruction.immediate |= (n + 1) << (kSelectorBits * instruction.operands);
      return name.substr(0, name.size() - kSelectors[n].size());
    }
    return name;
  }

  void list(const Opcode& opcode, Instruction& instruction) {
    OperandList made{.terms = {}, .variant = opcode.row->variant};
    bool braced = false;
    bool in_first = lexer_.peek() != "[";
    for (bool more = lexer_.peek() != ";"; more; more = lexer_.accept(",")) {
      if (made.terms.size() == kMaxTerms) lexer_.refuse("fewer operands");
      braced = lexer_.accept("{") || braced;
      Term& term = made.terms.emplace_back();
      if (lexer_.peek() == "[") {
        Instruction part;
        part.modifiers = instruction.modifiers;
        term.slot = address(part);
        term.offset = part.immediate;
        instruction.modifiers.space = part.modifiers.space;
      } else if (!lexer_.accept("_")) {
        term.predicate = names_.is_predicate(lexer_.peek());
        term.slot = source(opcode.type);
      }
      braced = !lexer_.accept("}") && braced;
      made.results += in_first ? 1 : 0;
      in_first = in_first && braced;
    }
    named_.reset();
    instruction.immediate = code_.lists.size();
    code_.lists.push_back(std::move(made));
  }

  u64 offset() { return lexer_.accept("+") || lexer_.peek() == "-" ? lexer_.literal().bits : 0; }

  Slot source(std::string_view type) {
    if (lexer_.at_literal()) return names_.constant(lexer_.literal().as(type));
    const std::string_view name = lexer_.name();
    return names_.value(name, offset());
  }

  Slot address(Instruction& instruction) {
    lexer_.expect("[");
    Slot base = kFrameSlot;
    if (lexer_.at_literal()) {
      base = names_.constant(lexer_.literal().bits);
    } else if (const std::string_view name = lexer_.name(); names_.is_local(name)) {
      instruction.immediate = named_.emplace(names_.place(name)).offset;
      if (instruction.modifiers.space == Space::Generic) instruction.modifiers.space = Space::Local;
    } else {
      base = names_.value(name);
      // A variable's name stands for its generic address where the instruction names no space.
      const Symbol* symbol = instruction.modifiers.space == Space::Generic ? module_.find(name) : nullptr;
      if (symbol != nullptr) instruction.modifiers.space = symbol->space;
    }
    instruction.immediate += offset();
    lexer_.expect("]");
    return base;
  }

  std::vector<Place> places() {
    std::vector<Place> list;
    lexer_.expect("(");
    while (!lexer_.accept(")")) {
      if (!list.empty()) lexer_.expect(",");
      list.push_back(names_.place(lexer_.name()));
    }
    return list;
  }

  /// `(results), callee, (arguments), prototype`, of which only the callee must be there.
  Slot call(Instruction& instruction) {
    Call made;
    if (lexer_.peek() == "(") {
      made.results = places();
      lexer_.expect(",");
    }
    const Slot callee = names_.value(lexer_.name());
    bool more = lexer_.accept(",");
    if (more && lexer_.peek() == "(") {
      made.arguments = places();
      more = lexer_.accept(",");
    }
    if (more) lexer_.name();
    instruction.immediate = code_.calls.size();
    code_.calls.push_back(std::move(made));
    return callee;
  }

  Module& module_;
  Lexer lexer_;
  Code code_;
  Names names_;
  u32 place_ = 0;
  std::optional<Place> named_;  ///< The local that the address of the current instruction names.
  u32 scope_ = 0;
  std::vector<u32> outer_scopes_{0};
  std::map<std::pair<u32, std::string_view>, u32> labels_;
  std::map<std::string_view, size_t> tables_;
  std::vector<Use> uses_;
};

}  // namespace

Code decode(Module& module, const Function& function) { return Decoder(module, function).run(); }

}  // namespace warpsmith::ptx
