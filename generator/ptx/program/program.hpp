// A PTX program: a module with the kernel `k`, and its launches.
//
// Two notes divide a function. Before `//! test` stands its prologue, which gives each register its first value. After
// `//! outputs` stands its epilogue, which stores them. So any line between the two can be deleted.
#pragma once

#include "generator/core/launch.hpp"
#include "generator/core/platform.hpp"
#include "generator/ptx/form/text.hpp"

namespace warpsmith::ptx {

inline constexpr std::string_view kKernel = "k";
inline constexpr std::string_view kTestNote = "test";
inline constexpr std::string_view kOutputsNote = "outputs";

/// A thread's place in each row of the buffers `in` and `out` is this many bytes after the previous thread's. The
/// prologue leaves the places in the first rows in `%src` and `%dst`.
inline constexpr u32 kStride = 8;

struct Program {
  Module module;
  std::vector<warpsmith::Launch>
      launches;  ///< They differ only in the bytes of their arguments. None: it is only compiled.

  bool operator==(const Program&) const = default;
  /// Throws MalformedProgram if there is none.
  [[nodiscard]] const Function& kernel() const;
  Function& kernel();
  [[nodiscard]] u32 row_bytes() const { return kStride * launches.at(0).shape.block_threads() * launches[0].blocks(); }
  /// The place of an argument.
  [[nodiscard]] std::optional<size_t> argument(std::string_view name) const;
};

/// Where the test part of a body starts and ends. With no notes, that is all of it.
struct Sections {
  size_t test;
  size_t outputs;

  explicit Sections(const Body& body);
};

/// The place of a statement.
struct At {
  size_t item;  ///< In the module.
  size_t index;

  Body& body(Program& program) const;
  Statement& in(Program& program) const { return body(program).at(index); }
};

/// Visits each body, with its place in the module.
void each_body(const Program& program, const auto& visit) {
  for (size_t item = 0; item < program.module.items.size(); ++item) {
    const auto* function = std::get_if<Function>(&program.module.items[item]);
    if (function != nullptr && function->body) visit(item, *function->body);
  }
}

/// Visits the instructions of all test parts, in order.
void each_tested(const Program& program, const auto& visit) {
  each_body(program, [&](size_t item, const Body& body) {
    const Sections sections(body);
    for (size_t i = sections.test; i < sections.outputs; ++i) {
      if (body[i].is_instruction()) visit(At{item, i}, body[i]);
    }
  });
}

size_t count_tested(const Program& program);

/// Visits the names that an instruction reads, its guard too; and those that it writes.
void each_read(const Statement& s, const auto& visit) {
  if (!s.guard.empty()) visit(std::string_view(s.guard));
  // A `wgmma` adds to its results.
  for (size_t i = writes_first_operand(s) && s.mnemonic() != "wgmma" ? 1 : 0; i < s.operands.size(); ++i) {
    // Without a selector, as in `%r1.b0`.
    each_name(s.operands[i], [&](const Operand& o) { visit(std::string_view(o.text).substr(0, o.text.find('.'))); });
  }
}
void each_written(const Statement& s, const auto& visit) {
  if (writes_first_operand(s)) each_name(s.operands[0], [&](const Operand& o) { visit(std::string_view(o.text)); });
}

/// The size of a register: zero for a predicate, and nothing for a name that is no register.
std::optional<u32> register_bytes(const Function& function, std::string_view name);
/// Puts PTX text before the statement at `index`.
void insert(Body& body, size_t index, std::string_view text);

/// Stands in the place of a deleted statement until the program is tidied.
inline const Statement kDeleted{Statement::Kind::Note};

/// Removes what nothing uses: lines of the prologue, labels, declarations, functions and arguments. Gives the module
/// the oldest version and target that have its instructions.
void tidy(Program& program);

/// The oldest architecture and toolkit that take the module.
Platform needs_of(const Module& module);

}  // namespace warpsmith::ptx
