// A PTX module: its variables, and its functions as text. A function is decoded when it is first called.
#pragma once

#include <memory>
#include <unordered_map>

#include "harness/ptx/lexer.hpp"
#include "harness/ptx/memory.hpp"

namespace warpsmith::ptx {

inline constexpr size_t kMaxModuleBytes = size_t{64} << 20;
inline constexpr size_t kMaxUnits = 16;
/// Of all its variables together.
inline constexpr size_t kMaxVariableBytes = size_t{128} << 20;

/// As in `.align 8 .b8 name[24]`.
struct Declaration {
  std::string_view name;
  std::string_view type;  ///< Without its dot.
  u32 element_bytes = 0;
  u32 alignment = 1;
  std::optional<u32> size;  ///< In bytes. Nothing for `name[]`.
};

/// Reads what follows a state space, up to the initializer.
Declaration read_declaration(Lexer& lexer);
/// Reads a list in brackets, if the lexer is at one.
std::vector<Declaration> read_parameters(Lexer& lexer);
std::optional<Space> space_named(std::string_view word);

struct Function {
  std::string_view name;
  bool kernel = false;
  std::vector<Declaration> results{};
  std::vector<Declaration> parameters{};
  std::optional<std::string_view> body{};
  std::unique_ptr<const Code> code{};
  size_t unit = 0;
  u32 cluster_blocks = 1;
};

struct Symbol {
  Space space = Space::Generic;  ///< Generic for a function.
  u64 address = 0;
};

class Module {
 public:
  /// The text must outlive the module. Each `.version` in it starts a unit, and the units are linked.
  /// Throws Unsupported.
  explicit Module(std::string_view text);

  [[nodiscard]] const Symbol* find(std::string_view name) const;
  /// Null if no function starts there.
  Function* function_at(u64 address);
  /// Throws Unsupported, as for a function that the driver would supply.
  const Code& code_of(Function& function);

  /// Reads the initializer too, if the lexer is at one.
  Symbol add_variable(Space space, const Declaration& declaration, Lexer& lexer);
  [[nodiscard]] const std::deque<Variable>& variables() const { return variables_; }

  /// A file and a line as one number that is not zero, from the `.loc` that the lexer is at.
  [[nodiscard]] u32 read_place(Lexer lexer) const;
  /// Whether it is in a file of the user's, and not in a header of the toolkit or the system.
  [[nodiscard]] bool is_users(u32 place) const { return files_.contains(place >> kLineBits); }
  /// As in "k.cu(3)". Empty if it is not the user's.
  [[nodiscard]] std::string place_name(u32 place) const;

 private:
  static constexpr u32 kLineBits = 20;
  [[nodiscard]] u32 file_key(u32 number) const;
  void read_file_name(Lexer lexer);
  using Symbols = std::unordered_map<std::string_view, Symbol>;

  void read_function(Lexer& lexer, bool kernel, Symbols& symbols);
  void read_variable(Lexer& lexer, Space space, Symbols& symbols, bool defines);
  std::string read_initializer(Lexer& lexer, const Declaration& declaration) const;
  u64 read_address(Lexer& lexer) const;

  std::unordered_map<u32, std::string_view> files_;
  Symbols linked_;
  std::deque<Symbols> own_{1};  ///< By unit.
  size_t unit_ = 0;             ///< The one that is being read or decoded.
  std::vector<Function> functions_;
  std::deque<Variable> variables_;
  size_t variable_bytes_ = 0;
};

}  // namespace warpsmith::ptx
