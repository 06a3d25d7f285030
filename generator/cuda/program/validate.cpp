#include "generator/cuda/program/validate.hpp"

#include <algorithm>
#include <set>

#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/typing.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

/// Checks a type that may refer to the first `sizes.size()` records, and counts the scalars in it.
u64 checked_scalars(const Type& type, const std::vector<u64>& sizes) {
  require(type.record < 0 ? type.scalar != Scalar::Void
                          : type.scalar == Scalar::Void && static_cast<size_t>(type.record) < sizes.size(),
          "a type is void or names a record that is not declared yet");
  require((type.pointer || !type.readonly) && (type.dims[0] != 0 || type.dims[1] == 0), "a type is malformed");
  require(type.dims[0] <= kMaxScalars && u64{type.dims[0]} * type.dims[1] <= kMaxScalars,
          "an array is over the limit of 262144 scalars");
  const u64 count = u64{type.count()} * (type.record < 0 || type.pointer ? 1 : sizes[static_cast<size_t>(type.record)]);
  require(count <= kMaxScalars, "a type is over the limit of 262144 scalars");
  return count;
}

std::vector<u64> validate_records(const Program& program) {
  require(program.records.size() <= 64, "there are more than 64 records");
  std::vector<u64> sizes;
  for (const Record& record : program.records) {
    require(!record.fields.empty(), "a record has no fields");
    u64 size = 1;
    for (const Field& f : record.fields) {
      size += checked_scalars(f.type, sizes);
      require(size <= kMaxScalars, "a record is over the limit of 262144 scalars");
      require((!f.type.pointer || f.type.record < 0) && f.type.scalar != Scalar::Approx,
              "a field points to a record or is approximate");
      require(f.bits == 0 || (f.type.is_int() && f.bits <= width(f.type.scalar) && width(f.type.scalar) <= 64),
              "a bit-field is no integer or too wide");
      require(record.kind != RecordKind::Union || (f.bits == 0 && is_plain(program, f.type)),
              "a union holds a union or a bit-field");
      require(record.kind != RecordKind::Vector ||
                  (f == record.fields[0] && f.bits == 0 &&
                   (f.type.is_int() || (f.type.is_scalar() && is_float(f.type.scalar))) && width(f.type.scalar) <= 64 &&
                   record.fields.size() >= 2 && record.fields.size() <= 4 &&
                   record.fields.size() * width(f.type.scalar) <= 128),
              "CUDA has no such vector type");
    }
    sizes.push_back(size);
  }
  return sizes;
}

void validate_qualifier(const Variable& v) {
  const bool scalars = v.type.base().is_scalar();
  const bool input = v.storage == Storage::Input;
  require(
      v.qualifier != Qualifier::Volatile || (scalars && v.storage != Storage::Param && v.storage != Storage::Constant),
      "only scalars and their arrays may be volatile");
  require(!is_device(v.qualifier) || v.storage == Storage::Constant, "only a constant may be a device variable");
  require(v.qualifier != Qualifier::Restrict || input, "only an input may be restrict");
  require(v.qualifier != Qualifier::Ldg ||
              (input && scalars && v.type.scalar != Scalar::Bool && width(v.type.scalar) <= 64),
          "only an input of numbers may be read through __ldg");
}

void validate_data(const Program& program, const Variable& v, const Layout& layout) {
  const size_t lists = has_inputs(v.storage) ? program.input_sets : size_t{v.storage == Storage::Constant};
  require(v.data.size() == lists, "a global has the wrong number of data lists");
  for (const auto& list : v.data) {
    require(list.size() == layout.leaves.size(), "a data list has the wrong length");
    for (size_t i = 0; i < list.size(); ++i) {
      const Scalar s = layout.leaves[i].scalar;
      require(s != Scalar::Approx && list[i] == low_bits(list[i], width(s)),
              "a value in a data list does not fit its type");
      require(v.storage != Storage::Constant || is_integer(s) || (is_float(s) && is_finite(s, list[i])),
              "a constant holds something other than integers and finite floats");
    }
  }
}

/// Whether all fields are the same, as in a vector.
bool is_uniform(const Record& record) {
  return std::ranges::count(record.fields, record.fields[0]) == std::ssize(record.fields);
}

void validate_globals(const Program& program, const std::vector<u64>& sizes) {
  std::array<u64, kStorageNames.size()> bytes{};
  auto total = [&](Storage storage) -> u64& { return bytes[static_cast<size_t>(storage)]; };
  u64 scalars = 0;
  for (const Variable& v : program.globals) {
    scalars += checked_scalars(v.type, sizes);
    require(scalars <= kMaxScalars, "the globals are over the limit of 262144 scalars");
    // The reference would miss a race between two bit-fields of one word.
    const bool fits_shared = v.storage == Storage::Shared && !v.type.pointer && !has_pointer_field(program, v.type) &&
                             !has_bit_field(program, v.type);
    require(v.storage != Storage::Local && (is_plain(program, v.type) || fits_shared),
            "a global holds a union, bit-field or pointer");
    require(v.storage != Storage::Param || !v.type.is_array(), "a by-value parameter is an array");
    require(!is_buffer(v.storage) || v.type.is_array(), "a buffer is no array");

    require(v.storage != Storage::DynamicShared || (total(v.storage) == 0 && v.type.is_array() && v.type.dims[1] == 0),
            "dynamic shared memory is not one array of one dimension");
    if (v.storage == Storage::Output || v.storage == Storage::Global) {
      // These are compared bit for bit, so they must hold no padding and no NaN. The reference looks at the floats of a
      // buffer with initial values, which are the cells of atomics.
      const bool uniform = v.type.record >= 0 && is_uniform(program.record(v.type));
      const Scalar s = uniform ? program.record(v.type).fields[0].type.scalar : v.type.scalar;
      require(is_integer(s) || s == Scalar::Approx || (is_float(s) && v.storage == Storage::Global),
              "a written buffer holds something other than integers or approximations");
    }
    validate_qualifier(v);
    const Layout layout = layout_of(program, v.type);
    validate_data(program, v, layout);
    total(v.storage) += layout.size + layout.alignment;
    if (is_buffer(v.storage)) total(Storage::Param) += 16;
  }
  require(total(Storage::Shared) + total(Storage::DynamicShared) <= kMaxSharedBytes,
          "shared memory is too large: the limit is 40 KiB");
  require(total(Storage::Param) <= kMaxParameterBytes, "the kernel's parameters are over the limit of 2 KiB");
  require(total(Storage::Constant) <= kMaxConstantBytes, "constant memory is over the limit of 512 bytes");
}

void validate_signature(const Program& program, const Function& function, const std::vector<u64>& sizes) {
  require(function.params <= function.locals.size(), "a parameter is not declared");
  if (function.result != Scalar::Void) checked_scalars(function.result, sizes);
  // With no pointer returned or behind another pointer, none can outlive its target.
  require(!function.result.pointer && !function.result.is_array() && !has_pointer_field(program, function.result),
          "a function returns a pointer or an array");
  u64 scalars = 0;
  for (size_t i = 0; i < function.locals.size(); ++i) {
    const Variable& v = function.locals[i];
    scalars += checked_scalars(v.type, sizes);
    validate_qualifier(v);
    require(v.storage == Storage::Local && v.data.empty(), "a local has the storage or data of a global");
    require(i >= function.params || (v.qualifier == Qualifier::None && !(v.type.is_array() && v.type.pointer)),
            "a parameter is volatile or an array of pointers");
    require(!has_pointer_field(program, v.type) || (!v.type.pointer && (i >= function.params || !v.type.is_array())),
            "a record with a pointer in it is reached by reference");
  }
  require(scalars <= 4096, "a function's locals are over the limit of 4096 scalars");
  for (u32 id : function.targets) {
    require(id < program.functions.size() && &program.functions[id] < &function, "a table names a later function");
    const Function& target = program.functions[id];
    require(function.body.empty() && target.targets.empty() && target.inlining != Inlining::Always &&
                target.result == function.result && function.params == target.params + 1 &&
                function.locals[0].type == Scalar::U32 &&
                std::equal(target.locals.begin(), target.locals.begin() + target.params, function.locals.begin() + 1),
            "a table's targets do not match its signature");
  }
}

class BodyChecker {
 public:
  BodyChecker(const Program& program, const Function& function) : program_(program), function_(function) {}

  void run() {
    check(function_.body, {});
    require(wanted_.empty(), "a goto has no label after it");
    require(function_.result == Scalar::Void || !function_.targets.empty() ||
                (!function_.body.empty() && function_.body.back().kind == StmtKind::Return),
            "a function does not end with a return");
  }

 private:
  struct Context {
    bool in_loop = false;
    bool breakable = false;
  };

  static void expect(const Stmt& s, size_t exprs, size_t blocks) {
    require(s.exprs.size() == exprs && s.blocks.size() == blocks, "a statement has the wrong number of parts");
  }

  static void expect_condition(const Expr& e) { require(e.type == Scalar::Bool, "a condition is no bool"); }

  void check_store(const Expr& place, const Expr& value) const {
    require(is_place(place) && !is_readonly_place(program_, place), "what is assigned to cannot be written");
    require(!place.type.is_array() && assignable(place.type, value.type), "an assignment has the wrong type");
    require(!has_effect(value) || place.kind == ExprKind::Local,
            "an effect's result goes to something other than a local");
  }

  void check_switch(const Stmt& s) const {
    expect(s, 1, s.cases.size() + 1);
    require(s.exprs[0].type == Scalar::I32 || s.exprs[0].type == Scalar::U32, "a switch is not on a 32-bit integer");
    require(std::set(s.cases.begin(), s.cases.end()).size() == s.cases.size(), "a switch has a case twice");
  }

  /// No run can tell which block was last: the body sees neither the block's index nor its locals or shared memory.
  void check_last_block(const Stmt& s) const {
    expect(s, 1, 1);
    require(&function_ == &program_.kernel() && &s == &function_.body.back(), "last-block does not end the kernel");
    const Expr& counter = s.exprs[0];
    require(counter.kind == ExprKind::Global && counter.type == Type(Scalar::U32).array(1),
            "last-block has no counter");
    const Variable& variable = program_.globals[counter.id];
    require(variable.storage == Storage::Global && variable.qualifier == Qualifier::None &&
                std::ranges::all_of(variable.data, [](const auto& list) { return list[0] == 0; }),
            "last-block's counter does not start at zero");
    size_t uses = 0;
    each_expr(function_.body, [&](const Expr& e) { uses += e == counter ? 1 : 0; });
    require(uses == 1, "last-block's counter is used elsewhere");
    auto reveals_block = [](const Expr& e) {
      const auto which = static_cast<Builtin>(e.id);
      return e.kind == ExprKind::Call ||
             (e.kind == ExprKind::Builtin && (which == Builtin::Block || which == Builtin::GlobalThread));
    };
    require(wanted_.empty() && !any_expr(s.blocks[0], reveals_block),
            "last-block's body could tell which block runs it");
  }

  void check_parts(const Stmt& s, Context context) {
    using enum StmtKind;
    switch (s.kind) {
      case Assign: expect(s, 2, 0); return check_store(s.exprs[0], s.exprs[1]);
      case Eval: expect(s, 1, 0); return require(has_effect(s.exprs[0]), "a statement has no effect");
      case If: expect(s, 1, 2); return expect_condition(s.exprs[0]);
      case For:
        expect(s, 4, 1);
        require(s.exprs[0].kind == ExprKind::Local && s.exprs[0].type.is_int(), "a loop's counter is no local integer");
        check_store(s.exprs[0], s.exprs[1]);
        check_store(s.exprs[0], s.exprs[3]);
        return expect_condition(s.exprs[2]);
      case While:
      case DoWhile: expect(s, 1, 1); return expect_condition(s.exprs[0]);
      case Switch: return check_switch(s);
      case Break: expect(s, 0, 0); return require(context.breakable, "a break stands outside a loop or switch");
      case Continue: expect(s, 0, 0); return require(context.in_loop, "a continue stands outside a loop");
      case Return:
        expect(s, function_.result == Scalar::Void ? 0 : 1, 0);
        return require(s.exprs.empty() || s.exprs[0].type == function_.result, "a return has the wrong type");
      case Goto:
        expect(s, 0, 0);
        wanted_.insert(s.number);
        return require(!placed_.contains(s.number), "a goto jumps backward");
      case Label:
        expect(s, 0, 0);
        wanted_.erase(s.number);
        return require(placed_.insert(s.number).second, "a label stands twice");
      case Copy:
        expect(s, 2, 0);
        return require(s.exprs[0].type == Type(Scalar::U8).pointer_to() &&
                           assignable(Type(Scalar::U8).pointer_to(true), s.exprs[1].type) && s.number > 0 &&
                           s.number <= 4096,
                       "a copy is not of 1 to 4096 bytes between byte pointers");
      case LastBlock: return check_last_block(s);
    }
  }

  void check(const Block& block, Context context) {
    for (const Stmt& s : block) {
      for (const Expr& root : s.exprs) {
        each_expr(root, [&](const Expr& e) {
          require(e.type == derive_type(program_, function_, e), "an expression carries the wrong type");
        });
        require(
            !has_effect(root) || s.kind == StmtKind::Eval || (s.kind == StmtKind::Assign && &root == &s.exprs.back()),
            "an effect stands inside a statement");
      }
      check_parts(s, context);
      require(!s.is_loop() || s.number <= 64 || s.number == kUnrollFully, "an unroll factor is over the limit of 64");
      const Context inner{.in_loop = context.in_loop || s.is_loop(),
                          .breakable = context.breakable || s.is_loop() || s.kind == StmtKind::Switch};
      for (const Block& nested : s.blocks) check(nested, inner);
    }
  }

  const Program& program_;
  const Function& function_;
  std::set<u32> wanted_;
  std::set<u32> placed_;
};

}  // namespace

void validate_declarations(const Program& program) {
  const Shape& shape = program.shape;
  require(shape.grid >= 1 && shape.grid <= kMaxGrid && shape.block[2] <= 64 &&
              std::ranges::all_of(shape.block, [](u32 n) { return n >= 1 && n <= kMaxBlockThreads; }) &&
              shape.block_threads() <= kMaxBlockThreads,
          "the launch is empty, or has more than 64 blocks or 512 threads a block");
  const auto [most_threads, least_blocks] = program.launch_bounds;
  require(most_threads == 0 ? least_blocks == 0
                            : most_threads >= shape.block_threads() && least_blocks <= 16 &&
                                  u64{most_threads} * std::max(least_blocks, 1U) <= 1024,
          "the launch bounds do not fit the launch");
  require(program.input_sets >= 1 && program.input_sets <= kMaxInputSets, "there are not 1 to 16 input sets");
  require(!program.functions.empty() && program.kernel().params == 0 && program.kernel().result == Scalar::Void &&
              program.kernel().targets.empty() && program.kernel().inlining == Inlining::Default,
          "there is no kernel");
  require(program.functions.size() <= kMaxFunctions, "there are more than 64 functions");
  const std::vector<u64> sizes = validate_records(program);
  validate_globals(program, sizes);
  for (const Function& function : program.functions) validate_signature(program, function, sizes);
}

void validate(const Program& program) {
  validate_declarations(program);
  size_t statements = 0;
  each_stmt(program, [&](const Stmt&) { ++statements; });
  require(statements <= kMaxProgramStatements, "there are more than 10000 statements");
  for (const Function& function : program.functions) BodyChecker(program, function).run();
  require(!is_cluster(program) || (program.shape.grid <= kMaxCluster && !any_stmt(program, ends_kernel)),
          "a cluster has more than 8 blocks, or a last-block statement");
}

}  // namespace warpsmith
