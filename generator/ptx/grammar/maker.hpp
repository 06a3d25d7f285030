// The state of the grammar while it writes one program, as text.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <set>

#include "generator/ptx/grammar/profile.hpp"
#include "generator/ptx/grammar/values.hpp"
#include "generator/ptx/program/program.hpp"

namespace warpsmith::ptx {

/// Each thread has so many bytes of its own in local, shared and global memory.
inline constexpr u32 kWindow = 64;
/// The bytes of the parameter `n`, and of the constant table.
inline constexpr u32 kUniformBytes = 64;
/// A register's first value lies up to so many threads' places further on in its row of `in`.
inline constexpr u32 kSpread = 8;

/// What one program does much or little of. Each is drawn anew, so that programs differ widely.
struct Policy {
  std::array<u32, kPools.size()> registers{};  ///< Zero: the program has none of that pool.
  std::vector<u32> weights{};                  ///< By group of forms.
  /// Where first values come from: a load, a parameter, a constant, or the thread's or block's number.
  std::array<u32, 4> origins{};
  // In percent.
  u32 guards = 0;
  u32 constants = 0;
  u32 newest = 0;  ///< Operands that are the latest result of their pool.
  u32 wider = 0;
  u32 flow = 0;
  u32 tangled = 0;   ///< Branches and loops that need not nest.
  u32 echoes = 0;    ///< Instructions that are an earlier one with a small change.
  u32 in_place = 0;  ///< Results that replace one of their own operands.
  u32 bounded = 0;   ///< Operands whose range, or some of whose bits, ptxas can work out.
  u32 related = 0;   ///< Constants that are made from the previous one.
  u32 kept = 100;    ///< Results that are stored if nothing has read them.

  u32 steps = 0;
  u32 functions = 0;
  u32 most_registers = 0;     ///< For `.maxnreg`, or zero.
  bool typed_floats = false;  ///< Float registers are declared as such, and not as bits.
  bool may_exit = false;
  bool bounds_block = false;  ///< The kernel has `.maxntid`.
  Shape shape;
};

Policy draw_policy(const Profile& profile, const Platform& platform, Random& random);

struct Callee {
  enum class Passing : u8 { Registers, Scalars, Record };

  std::string name;
  Passing passing;
  std::vector<Pool> parameters;
  Pool result;
  bool takes_pointer = false;  ///< To a window, as its last parameter.
  bool cooperates = false;     ///< All threads of the block must call it together.
  bool recursive = false;      ///< The low bits of its first parameter say how deep it goes.
};

/// A branch or a loop that is open.
struct Region {
  u32 steps_left;
  std::string closing;
  std::string exit;  ///< The label at its end.
  bool divergent;
  std::optional<u32> counter{};  ///< Of a loop.
  bool has_else = false;
  std::string induction{};  ///< The register that a strided loop steps.
  Pool induction_pool = Pool::B32;

  [[nodiscard]] bool is_loop() const { return counter || !induction.empty(); }
};

/// What a register holds at this point of the text.
enum class Value : u8 { First, Unread, Read };

/// An instruction as it was written. An operand that cannot be used again is empty.
struct Written {
  const Form* form;
  std::string guard;
  std::vector<std::string> operands;
};

/// One function while it is written.
struct Draft {
  bool kernel = false;
  bool cooperates = false;  ///< As for a Callee.
  std::string prologue;
  std::string test;
  std::string epilogue;
  std::array<std::vector<bool>, kPools.size()> used{};
  std::array<std::vector<Value>, kPools.size()> values{};
  std::array<u32, kPools.size()> newest{};
  std::set<std::string> prepared;  ///< The parts of the prologue that it has.
  std::vector<Region> open;
  std::vector<Written> written;
  u32 labels = 0;
  u32 counters = 0;
  char carry = 0;  ///< The first letter of the instruction that has last set the flag in this block.
  bool has_exited = false;
  bool has_pointer = false;
};

struct Maker {
  Random& random;
  const Platform& platform;
  Policy policy;
  Draft f{};
  std::vector<Callee> callees{};
  std::vector<Pool> input_rows{};
  u32 output_rows = 0;
  bool needs_stack = false;
  u64 last_constant = 0;
  std::array<std::string_view, kWindow / 8> cell_updates{};  ///< The one kind of atomic that each cell gets.
  bool only_used_registers = false;                          ///< For a mutation, which cannot add to the prologue.
  std::vector<std::function<void(Program&)>> completions{};  ///< Changes to the program once its text has been read.

  template <class... Args>
  void emit(fmt::format_string<Args...> pattern, Args&&... arguments) {
    fmt::format_to(std::back_inserter(f.test), pattern, std::forward<Args>(arguments)...);
  }
  /// Adds the text to the prologue, the first time.
  void prepare(const std::string& name, std::string_view text) {
    if (f.prepared.insert(name).second) f.prologue += text;
  }
  [[nodiscard]] bool has(Pool pool) const { return policy.registers[static_cast<size_t>(pool)] != 0; }
  /// Whether all threads of the block are sure to get here together.
  [[nodiscard]] bool converged() const;
};

// registers.cpp
/// A register that has a value.
std::string read_register(Maker& m, Pool pool);
/// One for a result.
std::string write_register(Maker& m, Pool pool);
/// The same for a register that is given.
std::string rewrite_register(Maker& m, Pool pool, const std::string& name);
/// A register or a constant.
std::string source(Maker& m, Pool pool);
/// A constant, which is often related to the previous one.
u64 draw_constant(Maker& m, Pool pool);
/// "@%p1 ", "@!%p1 " or nothing.
std::string guard(Maker& m);
/// A predicate that is the same in all threads.
std::string uniform_predicate(Maker& m);
/// The offset in `in` of a row with values for the pool.
u32 input_row(Maker& m, Pool pool);
/// Stores the register, or what a predicate says, in a new row of `out`.
void store_output(Maker& m, Pool pool, const std::string& name);
std::string declarations(const Maker& m);

// instructions.cpp
bool is_possible(const Maker& m, const Form& form);
/// With `like`, most operands are those of that instruction.
void add_instruction(Maker& m, const Form& form, const Written* like = nullptr);
/// Of a random form. With `pure`, of one that only changes registers.
void add_instruction(Maker& m, bool pure = false);

/// A warp operation among the lanes for which a predicate holds.
void add_partial_collective(Maker& m);

// related.cpp
/// Writes a recent instruction again with a small change, to tempt ptxas to take the two for one. False if it cannot.
bool add_echo(Maker& m, bool pure);
/// Adds an instruction whose result has a range or bits that ptxas can work out, and returns its register.
std::string bounded_register(Maker& m, Pool pool);

// loops.cpp
/// These add a loop's head, and return it with all but its length.
Region counted_loop(Maker& m);
Region strided_loop(Maker& m);

// memory.cpp
/// Adds the instructions that work an address out, and returns it in its brackets.
std::string address_for(Maker& m, const Form& form, u32 bytes);
/// A register with the address of the thread's window in that space; with no space, a generic one.
std::string window(Maker& m, std::string_view space);
void add_exchange(Maker& m);
void add_contended_atomic(Maker& m);
void add_async_copy(Maker& m);
void add_mbarrier(Maker& m);

// flow.cpp
std::string new_label(Maker& m);
/// So many steps, with all that they open closed again.
void add_steps(Maker& m, u32 steps);

// The instructions of Hopper and Blackwell, for a platform that has recent instructions. See pipeline.hpp.
bool has_recent_instructions(const Platform& platform);
/// All of a kernel's test part.
void add_pipeline(Maker& m);
/// Of floats, or sparse. All lanes of a warp must get here together.
void add_warp_product(Maker& m);
void add_paired_singles(Maker& m);

// calls.cpp
/// The text of a new function, which later ones may call.
std::string make_function(Maker& m);
void add_call(Maker& m);

}  // namespace warpsmith::ptx
