// What the names in a function's body stand for, scope by scope, and the slots that they get.
#pragma once

#include "generator/ptx/machine/image.hpp"

namespace warpsmith::ptx {

inline constexpr size_t kMaxFunctionSlots = 0xffff;
inline constexpr size_t kMaxFunctionNames = 4096;

class Names {
 public:
  /// Fills in the slots and the local memory of `code`.
  Names(const Image& image, Code& code);

  void open_scope();
  void close_scope();

  /// With a count, the names are `name0`, `name1` and so on. A `.b128` has two slots, the low half first.
  void add_registers(std::string_view name, std::optional<u32> count, std::string_view type);
  Place add_local(const Declaration& declaration);
  void add_symbol(std::string_view name, u64 address);

  // These throw Unsupported for a name that is not declared, or is of another kind.
  Slot target(std::string_view name);
  /// A register, or the address of what is named plus `offset`.
  Slot value(std::string_view name, u64 offset = 0);
  Slot constant(u64 bits);
  [[nodiscard]] Place place(std::string_view name) const;
  [[nodiscard]] bool is_local(std::string_view name) const;
  [[nodiscard]] bool is_predicate(std::string_view name) const;

 private:
  struct Entry {
    enum class Kind : u8 { Register, Registers, Local, Symbol };
    std::string_view name;
    Kind kind = Kind::Register;
    u64 number = 0;  ///< A register's or the first one's, or a symbol's address.
    u32 count = 1;
    Place place{};
    std::string_view type{};
  };

  struct Scope {
    size_t entries;
    u32 local_bytes;
  };

  void add(const Entry& entry);
  /// Also gives the name's index among registers that were declared together.
  [[nodiscard]] std::pair<const Entry*, u32> find(std::string_view name) const;
  Slot register_slot(const Entry& entry, u32 index);
  Slot address(u64 bits);
  Slot new_slot(u64 initial, Taint taint = 0);

  const Image& image_;
  Code& code_;
  std::vector<Entry> entries_;
  std::vector<Scope> scopes_;
  u32 local_bytes_ = 0;
  std::vector<Slot> registers_;  ///< Zero until the first use: most that are declared have none.
  std::unordered_map<u64, Slot> constants_;
  std::unordered_map<u64, Slot> addresses_;
};

}  // namespace warpsmith::ptx
