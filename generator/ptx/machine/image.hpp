// A module as the emulator has loaded it: its variables and its functions. A function is decoded when it is first
// called.
#pragma once

#include <memory>
#include <unordered_map>

#include "generator/ptx/form/text.hpp"
#include "generator/ptx/machine/memory.hpp"

namespace warpsmith::ptx {

inline constexpr size_t kMaxUnits = 16;
/// Of all its variables together.
inline constexpr size_t kMaxVariableBytes = size_t{128} << 20;

/// The size and alignment of a variable or a parameter. Throws Unsupported.
Place place_of(const Declaration& declaration);
std::optional<Space> space_named(std::string_view word);

struct Routine {
  const Function* source = nullptr;
  std::unique_ptr<const Code> code{};
  size_t unit = 0;
  u32 cluster_blocks = 1;
};

struct Symbol {
  Space space = Space::Generic;  ///< Generic for a function.
  u64 address = 0;
};

class Image {
 public:
  /// Both throw Unsupported. A module must outlive its image.
  explicit Image(const Module& module) { load(module); }
  explicit Image(std::string_view text) : parsed_(std::make_unique<Module>(parse(text))) { load(*parsed_); }

  [[nodiscard]] const Symbol* find(std::string_view name) const;
  /// Null if no function starts there.
  Routine* function_at(u64 address);
  /// Throws Unsupported, as for a function that the driver would supply.
  const Code& code_of(Routine& function);
  /// Throws Unsupported unless every instruction of every function is understood.
  void decode_all();

  Symbol add_variable(Space space, const Declaration& declaration);
  [[nodiscard]] const std::deque<Variable>& variables() const { return variables_; }

  /// A file and a line as one number that is not zero, from a `.loc`.
  [[nodiscard]] u32 read_place(const Statement& loc) const;
  /// Whether it is in a file of the user's, and not in a header of the toolkit or the system.
  [[nodiscard]] bool is_users(u32 place) const { return files_.contains(place >> kLineBits); }
  /// As in "k.cu(3)". Empty if it is not the user's.
  [[nodiscard]] std::string place_name(u32 place) const;

 private:
  static constexpr u32 kLineBits = 20;
  using Symbols = std::unordered_map<std::string_view, Symbol>;

  void load(const Module& module);
  [[nodiscard]] u32 file_key(u64 number) const;
  void add_file(const Statement& directive);
  void add_function(const Function& function);
  void add_global(const Declaration& declaration);
  [[nodiscard]] std::string initial_bytes(const Declaration& declaration) const;

  std::unique_ptr<Module> parsed_;
  std::unordered_map<u32, std::string_view> files_;
  Symbols linked_;
  std::deque<Symbols> own_{1};  ///< By unit.
  size_t unit_ = 0;             ///< The one that is being read or decoded.
  std::vector<Routine> functions_;
  std::deque<Variable> variables_;
  size_t variable_bytes_ = 0;
  u32 next_skew_ = 0;
};

}  // namespace warpsmith::ptx
