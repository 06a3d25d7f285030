// A function in the form that is run: each instruction has a handler, and each operand is a slot of the frame.
#pragma once

#include <string>
#include <vector>

#include "generator/core/scalar.hpp"
#include "generator/ptx/machine/effect.hpp"

namespace warpsmith::ptx {

struct Thread;
struct Instruction;
using Handler = void (*)(Thread&, const Instruction&);

/// Registers, literals and the addresses of variables all have a slot, so a handler need not tell them apart.
using Slot = u16;
inline constexpr Slot kTrueSlot = 0;
inline constexpr Slot kSinkSlot = 1;
inline constexpr Slot kFrameSlot = 2;  ///< The address of the frame's local memory.

inline constexpr u32 kWarpgroup = 128;

/// Every byte of a register or of memory that nothing has set. Reading one is no fault: optimized code does so
/// wherever the value is thrown away.
inline constexpr u8 kUnset = kUsualFill;
inline constexpr u64 kUnsetRegister = 0x0101'0101'0101'0101U * kUnset;

enum class Space : u8 { Generic, Global, Shared, Constant, Param, Local };
enum class Rounding : u8 { Nearest, Zero, Down, Up, Away };
enum class Combine : u8 { None, And, Or, Xor };

/// How two values compare. A comparison is the set of these for which it holds.
enum Relation : u8 { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

struct Modifiers {
  Space space = Space::Generic;
  Rounding rounding = Rounding::Nearest;
  Combine combine = Combine::None;
  u8 comparison = 0;
  u8 elements = 1;
  bool integral = false;  ///< The rounding is to a whole number.
  bool flush = false;
  bool saturate = false;
  bool finite = false;  ///< A result that is too large becomes the greatest number.
  bool relu = false;
  bool ordered = false;  ///< Volatile or stronger: a thread may be waiting for another through it.
  bool noncoherent = false;
  bool has_policy = false;  ///< A cache policy follows the operands.
};

struct Instruction {
  Handler run = nullptr;
  /// What is added to an address; the index of a branch's target; or one into the lists of its Code.
  u64 immediate = 0;
  std::array<Slot, 9> slots{};  ///< The operands in the order of the text.
  Slot guard = kTrueSlot;
  bool guard_negated = false;
  bool operand_negated = false;  ///< No instruction has more than one operand that may have a `!`.
  u8 operands = 0;
  u8 results = 0;
  u16 written = 0;  ///< A bit for each operand that it sets.
  Modifiers modifiers;
};

/// A part of a frame's local memory; or, for a value that a call passes, maybe a slot.
struct Place {
  u32 offset = 0;
  u32 size = 0;
  u32 alignment = 1;
  std::optional<Slot> slot{};
};

/// An operand in a list of any length.
struct Term {
  Slot slot = kSinkSlot;
  bool predicate = false;
  u64 offset = 0;  ///< Of an address.
};

struct OperandList {
  std::vector<Term> terms;  ///< Each element of a vector is one, and so is each coordinate after its address.
  u32 variant = 0;          ///< The row's.
  u32 results = 0;          ///< The terms of the first operand, unless that is an address.
};

struct Call {
  std::vector<Place> results;
  std::vector<Place> arguments;
};

// clang-format off
inline constexpr std::array<std::string_view, 34> kSpecialRegisters{
    "%tid.x", "%tid.y", "%tid.z", "%ntid.x", "%ntid.y", "%ntid.z",
    "%ctaid.x", "%ctaid.y", "%ctaid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z",
    "%laneid", "%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge",
    "%dynamic_smem_size", "WARP_SZ",
    "%cluster_ctarank", "%cluster_ctaid.x", "%cluster_ctaid.y", "%cluster_ctaid.z",
    "%cluster_nctarank", "%cluster_nctaid.x", "%cluster_nctaid.y", "%cluster_nctaid.z",
    "%clusterid.x", "%clusterid.y", "%clusterid.z", "%nclusterid.x", "%nclusterid.y", "%nclusterid.z"};
// clang-format on

/// What only the sanitizer needs of an instruction.
struct Note {
  Effect effect{};
  u32 place = 0;                 ///< As Image::read_place gives it.
  bool leaves_variable = false;  ///< Its address names a local or a parameter, and lies outside that.
};

struct Code {
  std::vector<Instruction> instructions;  ///< The last one returns.
  std::vector<Note> notes;                ///< One for each instruction.
  bool in_library = false;                ///< It is a function of the math library.
  std::vector<u64> slots;                 ///< What a new frame starts with.
  Taints taints;                          ///< Of those slots.
  /// The slots that differ between frames: with an index into kSpecialRegisters, and with an offset in local memory.
  std::vector<std::pair<Slot, u32>> special_slots;
  std::vector<std::pair<Slot, u32>> local_slots;
  std::vector<Place> local_variables;  ///< Those that are no parameters.
  u32 local_bytes = 0;

  u32 local_alignment = 16;
  u32 most_registers = 0;  ///< From `.maxnreg`, or zero.
  Call signature;          ///< For a kernel only the sizes count, since its parameters are not in its frame.

  std::vector<Call> calls;
  std::vector<OperandList> lists;
  std::vector<std::vector<u32>> jump_tables;
  std::vector<std::string> unsupported;
};

}  // namespace warpsmith::ptx
