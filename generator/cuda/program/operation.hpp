// The operation table: one row holds all that the grammar, the reference, the printer and the host target know of
// an operation. The rows are in operations/.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "generator/core/scalar.hpp"
#include "generator/cuda/program/feature.hpp"
#include "generator/cuda/program/meaning.hpp"
#include "generator/cuda/program/sync.hpp"

namespace warpsmith {

enum class Effect : u8 {
  Pure,
  Atomic,  ///< Operand 0 points to the cell. `eval` takes the cell's value in its place and gives the new one.
  Warp,    ///< Waits for the lanes that operand 0 names, or for the threads that are `aligned`.
  Block,   ///< Waits for the whole block, and orders its memory accesses.
  Fence,
  Memory,  ///< Reads or writes the arrays among its operands, and nothing else.
  Sync,    ///< Copies asynchronously, signals or waits, as its `sync` says.
  Driver,  ///< Prints, or would stop the kernel where it is not defined.
};

/// Why unordered atomics of one class leave the same memory in any order.
enum class Commutes : u8 {
  Never,
  Always,        ///< With every atomic of the same `algebra`.
  SameOperands,  ///< With the same operation on the same operands.
  OwnBits,       ///< Each thread reads and changes only the bits of operand 1, and no other thread touches them.
};

/// The threads that meet in a collective operation.
struct Participants {
  std::span<const Bits* const> threads;  ///< By lane for a warp, by thread for a block.
  u32 mask;                              ///< The lanes that take part in a warp operation.
  Operands* results = nullptr;  ///< In a warp: takes the arrays that the operation writes for the thread at hand.
  bool highest_leads = false;   ///< Where the GPU may elect any lane.
};

/// The least and the greatest value of an operand.
using Domain = std::array<double, 2>;

struct Operation {
  /// Unique together with the operand types.
  std::string name;
  /// The CUDA expression, with `{0}` for the first operand. Give this, `ptx` or `body`.
  std::string cuda{};
  /// One `asm` statement. `%0` is the result, if there is one. Then come the registers that it writes, and then those
  /// that it reads.
  std::string ptx{};
  /// The statements of a helper function whose parameters are `a`, `b` and so on.
  std::string body{};
  /// A spelling that is defined for all operands, and equals `cuda` wherever that is defined.
  std::string guarded{};
  Feature feature = Feature::Arithmetic;
  /// Operations that a compiler lowers alike share a family. Triage tells bugs apart by it. Default: the name.
  std::string family{};
  /// The least architecture, as in 90 for sm_90.
  u32 arch = 0;
  /// The least toolkit, as in 1200 for 12.0.
  u32 toolkit = 0;
  /// It needs an architecture with a suffix, such as sm_100a.
  bool specific = false;
  /// The greatest architecture. Zero: all later ones have it.
  u32 last_arch = 0;
  /// The result for all operands: what `guarded` gives where `defined` is false.
  Meaning eval{};
  /// Whether `cuda` is defined for these operands. Empty: always.
  Meaning defined{};

  Effect effect = Effect::Pure;
  /// Derived from `eval` where it is given.
  Scalar result = Scalar::Void;
  std::vector<Scalar> params{};    ///< For an array, the type of its elements.
  std::vector<Passing> passing{};  ///< Empty if there is no array among them.

  Commutes commutes = Commutes::Never;
  std::string algebra{};
  /// The atomic's new value as a CUDA expression of `old` and `b`.
  std::string next{};
  /// The last operand points to a ledger that takes `ledger_entry` of the old and the new value.
  bool ledger = false;

  /// A collective's result for the thread `self`, or nothing where it is undefined.
  std::function<std::optional<Bits>(const Participants& group, u32 self)> gather{};
  /// So many threads, a warp or four, must run it together. There is no mask among its operands.
  u32 aligned = 0;

  Sync sync = Sync::None;
  u32 amount = 0;  ///< What `sync` says it is.
  SyncScope scope = SyncScope::Device;
  /// It reaches memory through the asynchronous proxy, so a proxy fence must follow the ordinary accesses before it.
  bool async_proxy = false;

  /// An atomic on floats gives one result in any order only for these operands. The cell starts as `start`.
  Meaning exact{};
  Bits start = 0;
  /// A row that takes the same operands, and does the same without a cache hint or a scope.
  std::string plain{};

  /// The bare spelling is always defined where no product is fused with a sum.
  bool fusable = false;
  /// The operands for which fast math may approximate the bare spelling. Empty: none.
  Meaning approximated{};
  /// Fast math puts an intrinsic in its place, which has a wider bound.
  bool needs_precise_math = false;
  /// For each operand of a function with an error bound, where that bound holds.
  std::vector<Domain> domains{};
  /// The line that it prints.
  std::function<std::string(const Operands&)> prints{};
};

/// All rows. Their addresses are stable.
std::span<const Operation> operations();

const Operation* find_operation(std::string_view name, std::span<const Scalar> params);

inline Passing passing_of(const Operation& op, size_t operand) {
  return op.passing.empty() ? Passing{} : op.passing[operand];
}

/// Whether this operand is a pointer to its type rather than a value: an array, or an atomic's cell or ledger.
inline bool takes_pointer(const Operation& op, size_t operand) {
  return passing_of(op, operand).is_array() ||
         (op.effect == Effect::Atomic && (operand == 0 || (op.ledger && operand + 1 == op.params.size())));
}

/// Calls `visit(operand, element, slot)` for each slot of the operands that are passed in this way.
template <class Visit>
void each_slot(const Operation& op, Passing::Mode mode, const Visit& visit) {
  for (size_t operand = 0, slot = 0; operand < op.params.size(); ++operand) {
    const Passing passing = passing_of(op, operand);
    for (u32 element = 0; element < passing.slots; ++element, ++slot) {
      if (passing.does(mode)) visit(operand, element, slot);
    }
  }
}

/// The lanes that a warp operation waits for.
inline u32 mask_of(const Operation& op, const Operands& operands) {
  return op.aligned != 0 ? ~0U : static_cast<u32>(operands[0]);
}

/// What an atomic's caller gets, given the old value of the cell.
inline Bits atomic_result(const Operation& op, Bits old, const Operands& operands) {
  return op.commutes == Commutes::OwnBits ? old & operands[1] : old;
}

/// Xored over a chain of updates, the entries cancel down to the first and last value. So a ledger is the same in
/// every order, yet changes if one atomic returns a wrong value.
inline constexpr u32 kLedgerFactor = 0x9e3779b1;
inline Bits ledger_entry(Bits old, Bits updated, Scalar type) {
  return low_bits((old * kLedgerFactor) ^ (updated * kLedgerFactor), width(type));
}

}  // namespace warpsmith
