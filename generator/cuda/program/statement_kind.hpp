// The kinds of statement, and what each means to the passes that do not look inside it. The three passes that do
// (validation, the printer and the reference) each have one switch with no default, which a new kind must extend.
#pragma once

#include <array>
#include <string_view>

#include "generator/core/scalar.hpp"

namespace warpsmith {

enum class StmtKind : u8 {
  Assign,   ///< exprs: place, value.
  Eval,     ///< exprs: an effect whose result is dropped.
  If,       ///< exprs: condition. blocks: then, else.
  For,      ///< exprs: counter, start, condition, next value. blocks: body.
  While,    ///< exprs: condition. blocks: body.
  DoWhile,  ///< exprs: condition. blocks: body.
  Switch,   ///< exprs: selector. blocks: one for each of `cases`, then the default. They fall through.
  Break,
  Continue,
  Return,  ///< exprs: the result, if the function has one.
  Goto,    ///< Forward, to the label `number`.
  Label,
  Copy,       ///< memcpy of `number` bytes. exprs: to, from.
  LastBlock,  ///< Ends the kernel. The block that arrives last runs blocks[0]. exprs: the counter of arrivals.
};

struct StmtKindInfo {
  StmtKind kind;
  std::string_view name;         ///< In the text form.
  std::string_view construct{};  ///< The row of triggers/constructs.cpp that stands for it, if any.
  u32 complexity = 20;           ///< What it costs a reader, for the reducer.
  bool numbered = false;         ///< The text form has its `number` after the name.
  bool names_label = false;      ///< Its `number` is a label.
  bool names_place = false;      ///< Its first expression is a place, and is not read as a value.
  bool assigns = false;          ///< It writes that place.
  bool loop = false;
  bool fixed = false;               ///< It cannot be copied, or moved into a branch.
  bool ends_kernel = false;         ///< It stands last in the kernel, and depends on the shape of the launch.
  bool convergent = false;          ///< All threads of the block must reach it together.
  bool wrapper = false;             ///< The reducer may put its first block in its place.
  bool needs_thread_index = false;  ///< Its CUDA spelling uses `t`.
};

// clang-format off
inline constexpr std::array kStmtKinds = std::to_array<StmtKindInfo>({
    {.kind = StmtKind::Assign, .name = "set", .names_place = true, .assigns = true},
    {.kind = StmtKind::Eval, .name = "do"},
    {.kind = StmtKind::If, .name = "if", .construct = "branch", .complexity = 30},
    {.kind = StmtKind::For, .name = "for", .construct = "loop", .complexity = 120, .names_place = true, .assigns = true, .loop = true},
    {.kind = StmtKind::While, .name = "while", .construct = "loop", .complexity = 120, .loop = true},
    {.kind = StmtKind::DoWhile, .name = "do-while", .construct = "loop", .complexity = 120, .loop = true},
    {.kind = StmtKind::Switch, .name = "switch", .construct = "switch", .complexity = 80},
    {.kind = StmtKind::Break, .name = "break", .construct = "break"},
    {.kind = StmtKind::Continue, .name = "continue", .construct = "break"},
    {.kind = StmtKind::Return, .name = "return"},
    {.kind = StmtKind::Goto, .name = "goto", .construct = "goto", .numbered = true, .names_label = true},
    {.kind = StmtKind::Label, .name = "label", .numbered = true, .names_label = true, .fixed = true},
    {.kind = StmtKind::Copy, .name = "copy", .construct = "copy", .numbered = true},
    {.kind = StmtKind::LastBlock, .name = "last-block", .construct = "last-block", .complexity = 200, .names_place = true,
     .fixed = true, .ends_kernel = true, .convergent = true, .wrapper = true, .needs_thread_index = true},
});
// clang-format on

inline constexpr auto kStmtNames = [] {
  std::array<std::string_view, kStmtKinds.size()> names{};
  for (size_t i = 0; i < names.size(); ++i) names[i] = kStmtKinds[i].name;
  return names;
}();

static_assert(
    [] {
      for (size_t i = 0; i < kStmtKinds.size(); ++i) {
        if (static_cast<size_t>(kStmtKinds[i].kind) != i) return false;
      }
      return true;
    }(),
    "the rows stand in the order of StmtKind");

}  // namespace warpsmith
