// A program as plain data: one kernel with its functions, memory, launch shape and inputs.
#pragma once

#include <stdexcept>
#include <vector>

#include "generator/core/launch.hpp"
#include "generator/core/platform.hpp"
#include "generator/cuda/program/floats.hpp"
#include "generator/cuda/program/operation.hpp"
#include "generator/cuda/program/statement_kind.hpp"

namespace warpsmith {

/// Another way to write a node, in spelling.hpp. Null is plain C.
struct Spelling;

/// A scalar or record, optionally behind a pointer, optionally in an array of one or two dimensions.
struct Type {
  Scalar scalar = Scalar::Void;
  i16 record = -1;
  bool pointer = false;
  bool readonly = false;  ///< Of what the pointer points to.
  std::array<u32, 2> dims{};

  Type() = default;
  Type(Scalar s) : scalar(s) {}  // NOLINT(google-explicit-constructor): every scalar is a type.
  bool operator==(const Type&) const = default;

  [[nodiscard]] bool is_array() const { return dims[0] != 0; }
  [[nodiscard]] bool is_pointer() const { return pointer && !is_array(); }
  [[nodiscard]] bool is_record() const { return record >= 0 && !pointer && !is_array(); }
  [[nodiscard]] bool is_scalar() const { return record < 0 && !pointer && !is_array(); }
  [[nodiscard]] bool is_int() const { return is_scalar() && is_integer(scalar); }
  [[nodiscard]] u32 count() const { return (dims[0] == 0 ? 1 : dims[0]) * (dims[1] == 0 ? 1 : dims[1]); }

  [[nodiscard]] Type array(u32 outer, u32 inner = 0) const {
    Type result = *this;
    result.dims = {outer, inner};
    return result;
  }
  [[nodiscard]] Type pointer_to(bool to_const = false) const {
    Type result = *this;
    result.pointer = true;
    result.readonly = to_const;
    return result;
  }
  /// The type without its array dimensions.
  [[nodiscard]] Type base() const { return array(0); }
  /// What indexing this array or pointer gives.
  [[nodiscard]] Type element() const {
    Type result = array(dims[1]);
    if (!is_array()) result.pointer = result.readonly = false;
    return result;
  }
  static Type of_record(size_t id) {
    Type result;
    result.record = static_cast<i16>(id);
    return result;
  }
};

struct Field {
  Type type;
  u32 bits = 0;  ///< The width of a bit-field.
  bool operator==(const Field&) const = default;
};

enum class RecordKind : u8 { Struct, Union, Vector };
inline constexpr std::array<std::string_view, 3> kRecordKindNames{"struct", "union", "vector"};

/// Fields refer only to earlier records.
struct Record {
  RecordKind kind = RecordKind::Struct;
  std::vector<Field> fields;
  const Spelling* spelling = nullptr;
  bool operator==(const Record&) const = default;
};

enum class Storage : u8 {
  Local,
  Input,   ///< A buffer that is only read.
  Output,  ///< A buffer that starts poisoned.
  Global,  ///< A buffer with initial values, read and written.
  Param,   ///< A kernel parameter passed by value.
  Constant,
  Shared,
  DynamicShared,
};
inline constexpr std::array<std::string_view, 8> kStorageNames{"local", "input",    "output", "global",
                                                               "param", "constant", "shared", "dynamic-shared"};

constexpr bool is_buffer(Storage s) { return s == Storage::Input || s == Storage::Output || s == Storage::Global; }
constexpr bool is_shared(Storage s) { return s == Storage::Shared || s == Storage::DynamicShared; }
constexpr bool is_readonly(Storage s) { return s == Storage::Input || s == Storage::Param || s == Storage::Constant; }
constexpr bool has_inputs(Storage s) { return s == Storage::Input || s == Storage::Global || s == Storage::Param; }

/// The last two put a constant into global memory, as a `__device__` variable that is `const` or not.
enum class Qualifier : u8 { None, Volatile, Restrict, Ldg, Device, DeviceConst };
constexpr bool is_device(Qualifier q) { return q == Qualifier::Device || q == Qualifier::DeviceConst; }
inline constexpr std::array<std::string_view, 6> kQualifierNames{"plain", "volatile", "restrict",
                                                                 "ldg",   "device",   "device-const"};

struct Variable {
  Type type;
  Storage storage = Storage::Local;
  Qualifier qualifier = Qualifier::None;
  /// The initial value of each scalar in it: one list for each input set, or a single list for a constant.
  std::vector<std::vector<Bits>> data{};
  const Spelling* spelling = nullptr;
  bool operator==(const Variable&) const = default;
};

enum class Builtin : u8 { Thread, GlobalThread, Lane, ThreadX, ThreadY, ThreadZ, Block, BlockDimX, BlockDimY, GridDim };
inline constexpr std::array<std::string_view, 10> kBuiltinNames{"thread",      "global-thread", "lane",  "thread-x",
                                                                "thread-y",    "thread-z",      "block", "block-dim-x",
                                                                "block-dim-y", "grid-dim"};

enum class ExprKind : u8 {
  Constant,
  Local,   ///< `id` is a local of the enclosing function.
  Global,  ///< `id` is one of the program's globals.
  Builtin,
  Apply,   ///< `op` on `args`.
  Cast,    ///< Among integers and bool, or between a pointer to an integer and a pointer to its bytes.
  Select,  ///< args[0] ? args[1] : args[2]
  Index,   ///< args[0][args[1]], of an array or a pointer.
  Field,   ///< Field `id` of args[0].
  Address,
  Call,  ///< Function `id`.
};

/// Expressions are pure. A call, an atomic or a collective stands only as the whole value of a statement, so no
/// result depends on the order of evaluation.
struct Expr {
  ExprKind kind = ExprKind::Constant;
  bool guarded = false;  ///< Use the operation's guarded spelling.
  u32 id = 0;
  Type type{};
  const Operation* op = nullptr;
  Bits value = 0;
  std::vector<Expr> args{};
  const Spelling* spelling = nullptr;
  bool operator==(const Expr&) const = default;
};

/// As a loop's `number`: `#pragma unroll` with no factor. Zero is no pragma.
inline constexpr u32 kUnrollFully = 1000;

struct Stmt;
using Block = std::vector<Stmt>;

struct Stmt {
  StmtKind kind = StmtKind::Break;
  u32 number = 0;
  std::vector<Expr> exprs{};
  std::vector<Block> blocks{};
  std::vector<u32> cases{};
  const Spelling* spelling = nullptr;
  bool operator==(const Stmt&) const = default;

  [[nodiscard]] const StmtKindInfo& info() const { return kStmtKinds[static_cast<size_t>(kind)]; }
  [[nodiscard]] bool is_loop() const { return info().loop; }
};

enum class Inlining : u8 { Default, Never, Always };
inline constexpr std::array<std::string_view, 3> kInliningNames{"default", "noinline", "forceinline"};

/// A function calls only itself and earlier ones. Arrays are passed by reference, all else by value.
struct Function {
  Type result{};
  Inlining inlining = Inlining::Default;
  u32 params = 0;  ///< The first locals.
  std::vector<Variable> locals{};
  Block body{};
  /// Not empty: this is a table of function pointers, with no body. The first argument picks the target.
  std::vector<u32> targets{};
  const Spelling* spelling = nullptr;
  bool operator==(const Function&) const = default;
};

struct Program {
  Shape shape;
  std::array<u32, 2> launch_bounds{};  ///< Most threads and least blocks; zero for none.
  u32 input_sets = 1;
  bool cpp20 = false;  ///< It is built as C++20, and not as the C++17 that compilers take by default.
  FloatRules floats = FloatRules::Separate;
  std::vector<Record> records;
  std::vector<Variable> globals;
  std::vector<Function> functions;  ///< The last is the kernel.
  bool operator==(const Program&) const = default;

  [[nodiscard]] const Function& kernel() const { return functions.back(); }
  Function& kernel() { return functions.back(); }
  [[nodiscard]] const Record& record(const Type& type) const { return records.at(static_cast<size_t>(type.record)); }
};

}  // namespace warpsmith
