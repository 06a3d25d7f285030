// The table of the ISA's instruction forms: how each is written. What it means is in the emulator alone.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "generator/core/platform.hpp"

namespace warpsmith::ptx {

/// Registers by what they hold. `Approximate` ones only take results that have an error bound.
enum class Pool : u8 { Pred, B16, B32, B64, F32, F64, F16, BF16, F16x2, BF16x2, Approximate };

struct PoolInfo {
  std::string_view prefix;  ///< Of its registers' names.
  u32 bytes;
};
inline constexpr std::array<PoolInfo, 11> kPools{{{"%p", 0},
                                                  {"%h", 2},
                                                  {"%r", 4},
                                                  {"%d", 8},
                                                  {"%f", 4},
                                                  {"%e", 8},
                                                  {"%x", 2},
                                                  {"%y", 2},
                                                  {"%v", 4},
                                                  {"%w", 4},
                                                  {"%a", 4}}};
constexpr const PoolInfo& info(Pool pool) { return kPools[static_cast<size_t>(pool)]; }
constexpr bool is_integer(Pool pool) { return pool >= Pool::B16 && pool <= Pool::B64; }
/// Of a register such as "%r3".
std::optional<Pool> pool_of(std::string_view name);
/// As in "b32", or "pred".
std::string bit_type(u32 bytes);

struct OperandForm {
  enum class Kind : u8 { Result, Source, Immediate, Address };

  Kind kind = Kind::Source;
  Pool pool = Pool::B32;
  u32 bits = 32;     ///< Of its type, which may be narrower than any register.
  u32 elements = 0;  ///< Zero unless it is a vector.
  u64 least = 0;     ///< Of an immediate.
  u64 most = 0;      ///< Of an immediate; or, unless it is zero, of a source.
  bool only_registers = false;
  bool may_be_wider = false;
  bool may_be_negated = false;
  bool may_have_predicate = false;  ///< As in `d|p`.
  bool has_predicate = false;
  bool may_select = false;   ///< As in `r.b0`.
  bool counts_bits = false;  ///< Small values are the interesting ones.

  bool operator==(const OperandForm&) const = default;
};

/// Profiles weigh forms by these.
enum class Theme : u8 {
  Arithmetic,
  Bits,
  Widths,
  Carries,
  Packed,
  Predicates,
  Floats,
  Halves,
  Approximate,
  Memory,
  Atomics,
  Warps,
  Matrices
};
inline constexpr size_t kThemes = 13;

struct Form {
  std::string word;  ///< As in "mul.hi.u32".
  std::vector<OperandForm> operands;
  Theme theme;
  u32 arch;
  u32 toolkit;
  u32 group = 0;  ///< Its place in form_groups().

  [[nodiscard]] bool fits(const Platform& platform) const {
    return arch <= platform.arch && toolkit <= platform.toolkit;
  }
};

/// The forms of one line of the table.
struct FormGroup {
  std::vector<Form> forms;
  u32 weight;
};

std::span<const FormGroup> form_groups();
/// One of the forms that are written so. Null if there is none.
const Form* find_form(std::string_view word);

/// The instructions that ptxas is likely to treat in one place, as in "mul.hi.i32", "neg.half" or "cvt.sat.int.int".
/// Signs, roundings and hints do not count, nor do the types of a comparison, a choice or a copy.
std::string family_of(std::string_view word);

/// A line of the table, in rows.cpp.
struct FormRow {
  Theme theme;
  u32 weight;
  std::string words;
  std::string operands;
  u32 arch = 70;
  u32 toolkit = 1200;
};
std::vector<FormRow> form_rows();

}  // namespace warpsmith::ptx
