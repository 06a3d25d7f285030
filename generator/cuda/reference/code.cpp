#include "generator/cuda/reference/code.hpp"

#include <algorithm>
#include <map>

#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

/// A goto into a loop starts it at this trip, which no thread reaches by entering at the top.
constexpr u32 kSideEntry = 1U << 24;

class Flattener {
 public:
  Code run(const Function& function, const CellLayout& layout) {
    for (size_t i = 0; i < function.locals.size(); ++i) {
      const Type& type = function.locals[i].type;
      code_.offsets.push_back(code_.frame_cells);
      code_.frame_cells += i < function.params && type.is_array() ? 1 : layout.size(type);
    }
    block(function.body, {});
    emit({.step = Step::Return});
    return std::move(code_);
  }

 private:
  /// Jumps that wait for their target.
  using Pending = std::vector<size_t>;
  struct Exits {
    Pending* breaks = nullptr;
    Pending* continues = nullptr;
  };
  struct Goto {
    size_t jump;
    std::vector<u32> loops;
  };

  [[nodiscard]] u32 here() const { return static_cast<u32>(code_.instructions.size()); }

  size_t emit(Instruction instruction) {
    code_.instructions.push_back(std::move(instruction));
    return code_.instructions.size() - 1;
  }

  void land(const Pending& jumps) {
    for (size_t jump : jumps) code_.instructions[jump].target = here();
  }

  void block(const Block& statements, Exits exits) {
    for (const Stmt& s : statements) statement(s, exits);
  }

  void loop(const Stmt& s) {
    const bool counted = s.kind == StmtKind::For;
    const Expr* condition = &s.exprs[counted ? 2 : 0];
    Pending breaks;
    Pending continues;
    loops_.push_back(code_.frame_cells++);
    emit({.step = Step::EnterLoop, .target = loops_.back()});
    if (counted) emit({.step = Step::Assign, .place = s.exprs.data(), .value = &s.exprs[1]});
    const u32 top = here();
    if (s.kind != StmtKind::DoWhile) breaks.push_back(emit({.step = Step::JumpUnless, .value = condition}));
    block(s.blocks[0], {&breaks, &continues});
    land(continues);
    if (counted) emit({.step = Step::Assign, .place = s.exprs.data(), .value = &s.exprs[3]});
    if (s.kind == StmtKind::DoWhile) breaks.push_back(emit({.step = Step::JumpUnless, .value = condition}));
    emit({.step = Step::NextTrip, .target = loops_.back(), .number = top});
    land(breaks);
    loops_.pop_back();
  }

  void choose(const Stmt& s, Exits exits) {
    Pending entries;
    for (u32 value : s.cases)
      entries.push_back(emit({.step = Step::JumpIfCase, .number = value, .value = s.exprs.data()}));
    // With no case, the selector is still evaluated.
    if (s.cases.empty()) land({emit({.step = Step::JumpIfCase, .value = s.exprs.data()})});
    entries.push_back(emit({.step = Step::Jump}));
    Pending breaks;
    for (size_t i = 0; i < s.blocks.size(); ++i) {
      land({entries[i]});
      block(s.blocks[i], {&breaks, exits.continues});
    }
    land(breaks);
  }

  /// Each goto lands on a stub that marks the loops it has entered from the side.
  void label(u32 number) {
    Pending onward{emit({.step = Step::Jump})};
    for (const Goto& source : gotos_[number]) {
      land({source.jump});
      for (u32 counter : loops_) {
        if (std::ranges::count(source.loops, counter) == 0)
          emit({.step = Step::EnterLoop, .target = counter, .number = kSideEntry});
      }
      onward.push_back(emit({.step = Step::Jump}));
    }
    land(onward);
  }

  void statement(const Stmt& s, Exits exits) {
    using enum StmtKind;
    const Expr* first = s.exprs.empty() ? nullptr : s.exprs.data();
    const Expr* last = s.exprs.empty() ? nullptr : &s.exprs.back();
    switch (s.kind) {
      case Assign:
      case Eval:
        emit({.step = has_effect(s.exprs.back()) ? Step::Effect : Step::Assign,
              .place = s.kind == Assign ? first : nullptr,
              .value = last,
              .loops = loops_});
        break;
      case If: {
        const size_t skip = emit({.step = Step::JumpUnless, .value = first});
        block(s.blocks[0], exits);
        const Pending end = s.blocks[1].empty() ? Pending{} : Pending{emit({.step = Step::Jump})};
        land({skip});
        block(s.blocks[1], exits);
        land(end);
        break;
      }
      case For:
      case While:
      case DoWhile: loop(s); break;
      case Switch: choose(s, exits); break;
      case Break: exits.breaks->push_back(emit({.step = Step::Jump})); break;
      case Continue: exits.continues->push_back(emit({.step = Step::Jump})); break;
      case Return: emit({.step = Step::Return, .value = first}); break;
      case StmtKind::Goto: gotos_[s.number].push_back({emit({.step = Step::Jump}), loops_}); break;
      case Label: label(s.number); break;
      case Copy: emit({.step = Step::Copy, .number = s.number, .place = first, .value = last}); break;
      case LastBlock:
        emit({.step = Step::LastBlock, .place = first});
        block(s.blocks[0], {});
        break;
    }
  }

  Code code_;
  std::vector<u32> loops_;
  std::map<u32, std::vector<Goto>> gotos_;
};

}  // namespace

Code flatten(const Function& function, const CellLayout& layout) { return Flattener().run(function, layout); }

}  // namespace warpsmith
