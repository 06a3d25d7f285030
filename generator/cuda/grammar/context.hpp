// The state that productions share while they build one program, and the productions themselves.
#pragma once

#include "generator/cuda/grammar/policy.hpp"
#include "generator/cuda/program/build.hpp"

namespace warpsmith::grammar {

/// A scalar local. It is set before the body starts, so any statement may read it.
struct Var {
  Expr ref;
  bool unread = true;   ///< Its value has not been used yet. Overwriting it would make dead code.
  bool frozen = false;  ///< The code around relies on its value.
};

/// An integer that is known to lie in [0, bound).
struct Ranged {
  Expr value;
  u32 bound;
  bool uniform = false;
};

enum class Access : u8 {
  Private,  ///< The thread may read and write all of it.
  ReadOnly,
  Owned,     ///< The thread may read and write the element `slot`.
  WarpRead,  ///< The thread may read the elements of its warp's threads.
};

/// An array, a record or a pointer through which scalars are reached.
struct Object {
  Expr base;
  Access access = Access::Private;
  u32 extent = 1;  ///< The elements behind a pointer.
  Expr slot{};
  bool addressable = true;
  bool exchanged = false;  ///< It changes owner at barriers, so no pointer may rest on it.
};

/// Cells on which all threads run atomics of one class.
struct Counter {
  Expr cells;
  Menu rows;
  std::vector<Expr> fixed{};  ///< The operands, where they must be the same for all.
  std::optional<Expr> ledger{};
  bool shared = false;
};

/// Which threads are sure to be at a statement together.
enum class Together : u8 { Thread, Warp, Block };

/// What holds at one place in a function. A production changes it for a nested block through Nested.
struct Scope {
  Together together = Together::Block;
  u32 trips = 1;  ///< How often the place may run.
  u32 depth = 0;
  bool may_break = false;
  bool may_continue = false;
  bool may_return = false;
  bool uniform_loop = false;  ///< All threads that are together take the same trips of the innermost loop.
  bool jumped_into = false;   ///< A goto may land anywhere here, so no statement may rely on the one before it.
  bool claimed = false;       ///< A production around is using the workspace.
  std::vector<Ranged> ranged{};
  std::vector<Object> objects{};
  std::vector<Expr> recent{};  ///< Expressions that can be used again here.
};

/// The parts of the workspace, which workspace.hpp describes.
enum class Part : u8 { Tile, Source, Target, Gates };
inline constexpr size_t kParts = 4;

/// How a function's parameter is filled. A view is a record with pointers in it.
struct Parameter {
  enum Kind : u8 { Value, Depth, Elements, Whole, View, Exchange, Workspace } kind;
  u32 extent = 1;
  Part part = Part::Tile;
};

struct Callee {
  u32 id;
  std::vector<Parameter> params;
  bool cooperative = false;  ///< It holds barriers.
};

struct Context {
  Context(u64 seed, const Profile& profile, const Platform& platform)
      : random(seed), policy(profile, platform, random) {}

  Random random;
  Policy policy;
  Program program;
  std::vector<Callee> callees;
  std::vector<Counter> counters;
  std::vector<Expr> views;  ///< The kernel's records for such parameters.
  u32 labels = 0;
  Scalar exchanged_type = Scalar::U32;  ///< Of the first shared array, which functions may be given.

  // Of the function being built.
  Function function;
  bool in_kernel = true;
  Block prologue;
  std::vector<Var> vars;
  Scope scope;
  std::array<std::optional<Expr>, kParts> workspace;
  i32 budget = 0;        ///< Statements left to make.
  bool uniform = false;  ///< Expressions must be the same for all threads of the block.
};

/// Restores the scope when a nested block is done.
class Nested {
 public:
  explicit Nested(Context& g) : g_(g), saved_(g.scope) { ++g.scope.depth; }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;
  ~Nested() { g_.scope = std::move(saved_); }

 private:
  Context& g_;
  Scope saved_;
};

inline Expr thread() { return builtin(Builtin::Thread); }
inline void append(Block& block, Block more) {
  block.insert(block.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

// expressions.cpp
Expr expression(Context& g, Scalar type, u32 depth);
/// Of a usual depth.
Expr expression(Context& g, Scalar type);
Expr uniform_expression(Context& g, Scalar type, u32 depth);
Expr leaf(Context& g, Scalar type);
Expr random_constant(Context& g, Scalar type);
Expr operand(Context& g, const Operation& op, size_t position, u32 depth);
Expr condition(Context& g, u32 depth = 1);
Expr uniform_condition(Context& g);
/// An integer in [0, bound).
Expr in_range(Context& g, u32 bound);
/// Mixes `extra` into `old`, which gives the type, and loses little of either.
Expr combine(Context& g, Expr old, Expr extra);

// idioms.cpp
Expr chain(Context& g, Scalar type, u32 depth);
Expr clamp(Context& g, Scalar type, u32 depth);
Expr masked(Context& g, Scalar type, u32 depth);
Expr from_halves(Context& g, Scalar type, u32 depth);
Expr partly_known(Context& g, Scalar type, u32 depth);

// reals.cpp

/// Comparisons of floats, alone or joined.
Expr real_condition(Context& g, u32 depth);
/// A sum of products that may be fused, or a comparison as 1 or 0.
Expr real_idiom(Context& g, Scalar type, u32 depth);

// places.cpp
/// A scalar in the object that the thread may access.
Expr place_in(Context& g, const Object& object);
/// All scalars in a variable. Of a union, those of its first member, which is the active one between statements.
std::vector<Expr> leaves_of(const Context& g, const Expr& place);
/// The objects in scope that satisfy `test`.
template <class Test>
std::vector<Object> objects_where(const Context& g, const Test& test) {
  std::vector<Object> found;
  for (const Object& object : g.scope.objects) {
    if (test(object)) found.push_back(object);
  }
  return found;
}
inline bool is_writable(const Object& o) { return o.access == Access::Private || o.access == Access::Owned; }
inline bool is_exact(const Object& o) { return o.base.type.scalar != Scalar::Approx; }
Var& assignable_var(Context& g);
/// The address of an element of this type that the thread may always access.
std::optional<Expr> pointer_to_own(Context& g, Scalar type);

// buffers.cpp
/// This thread's value in a new row of inputs.
Expr new_input(Context& g, Scalar type);
Expr new_parameter(Context& g, const Type& type);
Expr new_buffer(Context& g, Storage storage, const Type& type);
/// Adds rows to the output buffer of this type, and returns this thread's element in the row `first + offset`.
Expr new_output(Context& g, const Type& type, u32 rows = 1, const std::optional<Expr>& offset = {});
/// Stores any scalar to new_output.
Block write_out(Context& g, Expr value, u32 rows = 1, const std::optional<Expr>& offset = {});

// workspace.cpp
/// The kernel declares it at its first use.
Expr workspace_part(Context& g, Part part);

// cooperation.cpp
/// No thread may leave the nested block early, and no expression from before is known to be allowed in it.
void seal(Context& g);
/// Mixes the value into a variable.
Stmt absorb(Context& g, Expr value);
/// A one-to-one map of the block's threads.
Expr permuted_thread(Context& g);

// declarations.cpp
void declare_records(Context& g);
/// A new struct of numbers and of pointers to integers of one type.
Type declare_view_type(Context& g);
/// A local of such a type, and what it points to.
void declare_view(Context& g, const Type& type);
Expr declare_var(Context& g, Scalar type, Expr initial);
Expr declare_array(Context& g, const Type& type, bool may_be_volatile = true);
Expr declare_record(Context& g, const Type& type);
void declare_kernel_memory(Context& g);
/// Stores every variable and object of the kernel to the outputs.
Block write_everything_out(Context& g);

// statements.cpp
/// About `size` statements, as far as the budget goes, and at least one.
Block statements(Context& g, u32 size);
/// One production that works on the workspace, if any fits.
Block hardware_statement(Context& g);
Stmt update(Context& g, const Expr& place);
/// Runs an effect, and mixes its result into a variable.
Block keep_result(Context& g, Expr effect);

// Productions. Each gives no statements where it does not fit the scope.
Block branch(Context& g);
Block implied_branch(Context& g);
Block loop(Context& g);
Block loop_exit(Context& g);
Block switch_cases(Context& g);
Block dense_switch(Context& g);
Block early_return(Context& g);
Block jump(Context& g);

Block array_loop(Context& g);
Block object_store(Context& g);
Block record_copy(Context& g);
Block union_excursion(Context& g);
Block byte_access(Context& g);
Block retarget_pointer(Context& g);
Block approximate_loop(Context& g);
Block math_call(Context& g);
Block change_shared_record(Context& g);
Block copy_from_table(Context& g);
Block print(Context& g);
Block assertion(Context& g);
Block array_operation(Context& g);

void declare_functions(Context& g, u32 budget);
/// Gives the kernel the arrays and records that the functions take.
void declare_arguments(Context& g);
/// A function of integer operators alone, and the statements that call it on constants and write its results out.
Block constant_calls(Context& g);
Block function_call(Context& g);
/// A call of each function that `body` does not call, since a compiler drops those unseen.
Block remaining_calls(Context& g, const Block& body);

void declare_counters(Context& g);
Block contended_atomic(Context& g);
Block private_atomic(Context& g);
Block read_counter(Context& g);
Block scoped_fence(Context& g);

Block exchange(Context& g);
Block block_vote(Context& g);
Block shared_scan(Context& g);
Block leader_loop(Context& g);
Block leader_section(Context& g);
Block last_block(Context& g);

Block warp_operation(Context& g);
Block warp_exchange(Context& g);

Block copy_and_wait(Context& g);
Block copy_pipeline(Context& g);
Block bulk_load(Context& g);
Block bulk_store(Context& g);

Block mbarrier_exchange(Context& g);
Block named_exchange(Context& g);
Block message(Context& g);
Block election(Context& g);

Block cluster_barrier(Context& g);
Block cluster_exchange(Context& g);

}  // namespace warpsmith::grammar
