#include "generator/cuda/emit/cuda.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "generator/cuda/emit/declarations.hpp"
#include "generator/cuda/emit/expression.hpp"
#include "generator/cuda/emit/records.hpp"
#include "generator/cuda/program/layout.hpp"
#include "generator/cuda/program/walk.hpp"

namespace warpsmith {
namespace {

/// Shared memory is aligned for the widest access that the program's operations may make to it.
std::string shared_keywords(const Program& program) {
  u32 widest = 0;
  each_expr(program, [&](const Expr& e) {
    for (size_t i = 0; e.op != nullptr && i < e.op->passing.size(); ++i) {
      const Passing& passing = e.op->passing[i];
      if (passing.is_shared() || passing.region == Region::Common) widest = std::max(widest, passing.alignment);
    }
  });
  return widest > 4 ? fmt::format("__shared__ __align__({})", std::max(widest, 16U)) : "__shared__";
}

std::string kernel_parameter(const Program& program, u32 id, Helpers& helpers) {
  Variable variable = program.globals[id];
  const Node node{.kind = Node::Kind::Variable, .program = program, .id = id};
  if (const auto form = form_of(node, variable.spelling))
    return helpers.write(form->text, *form, variable_words(node, global_name(program, id)));
  if (is_buffer(variable.storage)) variable.type = variable.type.base().pointer_to(variable.storage == Storage::Input);
  return declare(program, variable,
                 (variable.qualifier == Qualifier::Restrict ? "__restrict__ " : "") + global_name(program, id));
}

/// Takes its scalars from the front of `values`.
std::string initializer(const Program& program, const Type& type, std::span<const Bits>& values) {
  if (type.is_scalar()) return literal(type.scalar, std::exchange(values, values.subspan(1))[0]);
  std::vector<std::string> parts(type.is_array() ? type.dims[0] : program.record(type).fields.size());
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i] = initializer(program, type.is_array() ? type.element() : program.record(type).fields[i].type, values);
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

std::string file_scope_global(const Program& program, u32 id, bool defines = true) {
  Variable variable = program.globals[id];
  if (variable.storage == Storage::DynamicShared) {
    variable.type = variable.type.base();
    return fmt::format("extern {} {}[];\n", shared_keywords(program),
                       declare(program, variable, global_name(program, id)));
  }
  if (variable.storage != Storage::Constant) return "";
  const bool in_each_unit = variable.qualifier == Qualifier::DeviceConst;
  const std::string declared = fmt::format(
      "{} {}",
      in_each_unit ? "static const __device__" : (is_device(variable.qualifier) ? "__device__" : "__constant__"),
      declare(program, variable, global_name(program, id)));
  if (!defines && !in_each_unit) return "extern " + declared + ";\n";
  std::span<const Bits> values = variable.data[0];
  const std::string value = initializer(program, variable.type, values);
  return fmt::format("{} = {};\n", declared, variable.type.is_scalar() ? "{" + value + "}" : value);
}

class FunctionPrinter {
 public:
  /// `linked`: other translation units call it.
  FunctionPrinter(const Program& program, u32 id, Helpers& helpers, bool linked = false)
      : linked_(linked),
        program_(program),
        id_(id),
        function_(program.functions[id]),
        helpers_(helpers),
        print_(program, function_, helpers),
        declarations_(place_declarations(function_)) {}

  std::string run() {
    const std::optional<Form> form = function_form(program_, id_);
    if (!function_.targets.empty()) return form ? expand(form->text, function_words()) : table();
    line((form ? expand(form->text, function_words()) : signature()) + " {");
    ++depth_;
    thread_indices();
    for (u32 id = 0; is_kernel() && id < program_.globals.size(); ++id) {
      const Variable& variable = program_.globals[id];
      if (variable.storage == Storage::Shared)
        line(fmt::format("{} {};", shared_keywords(program_), declare(program_, variable, global_name(program_, id))));
    }
    // Before C++20, each variable of a constexpr function needs an initializer.
    for (u32 id : declarations_.at_top) line(print_.declared(id, nullptr) + (form && form->evaluated ? "{};" : ";"));
    --depth_;
    body(function_.body, "}");
    return out_;
  }

  [[nodiscard]] std::string sequel() const {
    const std::optional<Form> form = function_form(program_, id_);
    return form && !form->sequel.empty() ? "\n" + expand(form->sequel, function_words()) : "";
  }

  [[nodiscard]] std::string prototype() const {
    if (function_.targets.empty()) return signature() + ";\n";
    return fmt::format("extern __device__ {} (*{}[{}])({});\n", type_name(program_, function_.result),
                       function_name(id_), function_.targets.size(), parameters(1));
  }

 private:
  [[nodiscard]] bool is_kernel() const { return &function_ == &program_.kernel(); }

  void line(std::string_view text) { out_.append(2 * depth_, ' ').append(text).append("\n"); }

  [[nodiscard]] std::string parameters(u32 first) const {
    std::vector<std::string> list;
    for (u32 id = first; id < function_.params; ++id) {
      const Type& type = function_.locals[id].type;
      list.push_back(declaration(program_, type, type.is_array() ? "(&" + print_.name(id) + ")" : print_.name(id)));
    }
    for (u32 id : is_kernel() ? kernel_parameters(program_) : std::vector<u32>{})
      list.push_back(kernel_parameter(program_, id, helpers_));
    return fmt::format("{}", fmt::join(list, ", "));
  }

  [[nodiscard]] std::string inlining() const {
    // An inline function would have to be defined in each unit.
    const std::array attributes{"", "__noinline__ ", linked_ ? "" : "__forceinline__ "};
    return attributes.at(static_cast<size_t>(function_.inlining));
  }

  [[nodiscard]] Words function_words() const {
    std::vector<std::string> names;
    for (u32 id = 1; id < function_.params; ++id) names.push_back(print_.name(id));
    Words words{{"name", fixed(function_name(id_))},
                {"R", fixed(type_name(program_, function_.result))},
                {"inlining", fixed(inlining())},
                {"params", fixed(parameters(0))},
                {"T", [this] { return type_name(program_, function_.locals.at(0).type); }},
                {"first", [this] { return print_.name(0); }},
                {"rest", fixed(names.empty() ? "" : ", " + parameters(1))},
                {"tail", fixed(parameters(1))},
                {"names", fixed(fmt::format("{}", fmt::join(names, ", ")))}};
    for (size_t i = 0; i < function_.targets.size(); ++i)
      words[std::to_string(i)] = fixed(function_name(function_.targets[i]));
    return words;
  }

  [[nodiscard]] std::string table() const {
    std::vector<std::string> targets;
    targets.reserve(function_.targets.size());
    for (u32 target : function_.targets) targets.push_back(function_name(target));
    return fmt::format("__device__ {} (*{}[])({}) = {{{}}};\n", type_name(program_, function_.result),
                       function_name(id_), parameters(1), fmt::join(targets, ", "));
  }

  [[nodiscard]] std::string signature() const {
    if (!is_kernel()) {
      return fmt::format("{}__device__ {}{} {}({})", linked_ ? "" : "static ", inlining(),
                         type_name(program_, function_.result), function_name(id_), parameters(0));
    }
    const auto [threads, blocks] = program_.launch_bounds;
    const std::string bounds =
        fmt::format("__launch_bounds__({}{}) ", threads, blocks == 0 ? "" : fmt::format(", {}", blocks));
    // Bounds limit a kernel's registers, and the linker rightly refuses a callee from another unit that has more.
    return fmt::format("extern \"C\" __global__ void {}{}{}({})", threads == 0 || linked_ ? "" : bounds,
                       is_cluster(program_) ? fmt::format("__cluster_dims__({}, 1, 1) ", program_.shape.grid) : "",
                       kKernelName, parameters(0));
  }

  void thread_indices() {
    auto uses = [&](Builtin which) {
      return any_expr(function_.body,
                      [&](const Expr& e) { return e.kind == ExprKind::Builtin && e.id == static_cast<u32>(which); });
    };
    const auto& block = program_.shape.block;
    std::string thread = "threadIdx.x";
    std::string size = "blockDim.x";
    if (block[1] > 1 || block[2] > 1) {
      thread = block[2] > 1 ? "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x"
                            : "threadIdx.y * blockDim.x + threadIdx.x";
      size = std::to_string(program_.shape.block_threads());
    }
    const bool implied = any_stmt(function_.body, [](const Stmt& s) { return s.info().needs_thread_index; });
    if (uses(Builtin::Thread) || uses(Builtin::GlobalThread) || uses(Builtin::Lane) || implied)
      line("unsigned t = " + thread + ";");
    if (uses(Builtin::GlobalThread) && program_.shape.grid > 1) line("unsigned gid = blockIdx.x * " + size + " + t;");
    if (uses(Builtin::Lane)) line("unsigned lane = t % 32;");
  }

  void body(const Block& block, std::string_view closing) {
    ++depth_;
    for (const Stmt& s : block) statement(s);
    --depth_;
    line(closing);
  }

  std::string first_assignment(const Stmt& s) {
    const Expr& to = s.exprs[0];
    if (!declarations_.declaring.contains(&s)) return print_.assignment(to, s.exprs[1]);
    return print_.declared(to.id, &s.exprs[1]);
  }

  void loop(const Stmt& s) {
    if (s.number != 0) line(s.number == kUnrollFully ? "#pragma unroll" : fmt::format("#pragma unroll {}", s.number));
    if (s.kind == StmtKind::For) {
      line(fmt::format("for ({}; {}; {}) {{", first_assignment(s), print_.converted(s.exprs[2]),
                       print_.assignment(s.exprs[0], s.exprs[3])));
      return body(s.blocks[0], "}");
    }
    const std::string test = "while (" + print_.converted(s.exprs[0]) + ")";
    line(s.kind == StmtKind::While ? test + " {" : "do {");
    body(s.blocks[0], s.kind == StmtKind::While ? "}" : "} " + test + ";");
  }

  void branch(const Stmt& s) {
    line("if (" + print_.converted(s.exprs[0]) + ") {");
    body(s.blocks[0], s.blocks[1].empty() ? "}" : "} else {");
    if (!s.blocks[1].empty()) body(s.blocks[1], "}");
  }

  void choose(const Stmt& s) {
    line("switch (" + print_.value(s.exprs[0]) + ") {");
    for (size_t i = 0; i < s.blocks.size(); ++i) {
      const std::string label = i < s.cases.size() ? "case " + literal(s.exprs[0].type.scalar, s.cases[i]) : "default";
      if (s.blocks[i].empty()) {
        line(label + ":;");
      } else {
        line(label + ": {");
        body(s.blocks[i], "}");
      }
    }
    line("}");
  }

  /// The fences and barriers put every block's earlier writes before the last block's reads.
  void last_block(const Stmt& s) {
    for (const char* text : {"__shared__ bool is_last;", "__threadfence();", "__syncthreads();", "if (t == 0) {"})
      line(text);
    line(fmt::format("  is_last = atomicAdd({}, 1u) == gridDim.x - 1;", print_.place(s.exprs[0])));
    for (const char* text : {"  __threadfence();", "}", "__syncthreads();", "if (is_last) {"}) line(text);
    body(s.blocks[0], "}");
  }

  void statement(const Stmt& s) {
    const std::optional<Form> form =
        form_of({.kind = Node::Kind::Statement, .program = program_, .function = &function_, .stmt = &s}, s.spelling);
    if (!form) return plain_statement(s);
    const Words words{{"T", [&] { return type_name(program_, s.exprs.at(0).type); }},
                      {"place", [&] { return print_.place(s.exprs.at(0)); }},
                      {"value", [&] { return print_.converted(s.exprs.at(1)); }},
                      {"count", [&] { return fmt::format("{}", s.exprs.at(2).args.at(1).value); }}};
    for (const auto piece : std::views::split(form->text, '\n')) {
      const std::string_view text(piece.begin(), piece.end());
      if (text != "$statement" && text != "$body") {
        line(helpers_.write(text, *form, words));
        continue;
      }
      ++depth_;
      if (text == "$statement") {
        plain_statement(s);
      } else {
        for (const Stmt& inner : s.blocks[0]) statement(inner);
      }
      --depth_;
    }
  }

  void plain_statement(const Stmt& s) {
    using enum StmtKind;
    switch (s.kind) {
      case Assign: return line(first_assignment(s) + ";");
      case Eval: return line(print_.value(s.exprs[0]) + ";");
      case If: return branch(s);
      case For:
      case While:
      case DoWhile: return loop(s);
      case Switch: return choose(s);
      case Break: return line("break;");
      case Continue: return line("continue;");
      case Return: return line(s.exprs.empty() ? "return;" : "return " + print_.converted(s.exprs[0]) + ";");
      case Goto: return line(fmt::format("goto label{};", s.number));
      case Label: return line(fmt::format("label{}:;", s.number));
      case Copy:
        return line(
            fmt::format("memcpy({}, {}, {});", print_.converted(s.exprs[0]), print_.converted(s.exprs[1]), s.number));
      case LastBlock: return last_block(s);
    }
  }

  bool linked_;
  const Program& program_;
  u32 id_;
  const Function& function_;
  Helpers& helpers_;
  ExpressionPrinter print_;
  Declarations declarations_;
  std::string out_;
  size_t depth_ = 0;
};

}  // namespace

std::string to_cuda(const Program& program) {
  Helpers helpers;
  std::string functions;
  std::string sequels;
  for (u32 id = 0; id < program.functions.size(); ++id) {
    FunctionPrinter printer(program, id, helpers);
    functions += (id == 0 ? "" : "\n") + printer.run();
    sequels += printer.sequel();
  }
  functions += sequels;
  std::string head = includes_of(program) + record_definitions(program);
  for (u32 id = 0; id < program.globals.size(); ++id) head += file_scope_global(program, id);
  const bool evaluates = any_spelling(program, [](const Spelling& s) { return s.feature == Feature::Constexpr; });
  for (const auto& [name, helper] : helpers.functions) {
    head += fmt::format("static {}__device__ __forceinline__ {}{}", evaluates && helper.constant ? "constexpr " : "",
                        helper.signature, helper.body);
  }
  for (const std::string& support : helpers.support) head += support;
  return head.empty() ? functions : head + "\n" + functions;
}

std::vector<std::string> to_cuda_units(Program program) {
  // A template or a class cannot be called through a prototype.
  drop_spellings(program, [](const Spelling& s) { return s.kind == Node::Kind::Function; });
  Helpers helpers;
  std::string prototypes;
  std::array<std::string, 2> bodies;
  for (u32 id = 0; id < program.functions.size(); ++id) {
    FunctionPrinter printer(program, id, helpers, true);
    // Functions call those before them, so each is in the other unit than the next.
    const size_t before_kernel = program.functions.size() - 1 - id;
    if (before_kernel != 0) prototypes += printer.prototype();
    bodies.at(before_kernel % 2) += "\n" + printer.run();
  }
  for (const auto& [name, helper] : helpers.functions) {
    prototypes += "__device__ " + helper.signature + ";\n";
    bodies[1] += "\n__device__ " + helper.signature + helper.body;
  }
  for (const std::string& support : helpers.support) prototypes += support;
  std::vector<std::string> units(bodies.size());
  for (size_t unit = 0; unit < units.size(); ++unit) {
    units[unit] = includes_of(program) + record_definitions(program);
    for (u32 id = 0; id < program.globals.size(); ++id) units[unit] += file_scope_global(program, id, unit == 1);
    units[unit] += prototypes + bodies.at(unit);
  }
  return units;
}

SourceNeeds needs_of(const Program& program) {
  bool real = false;
  bool huge = false;
  auto note = [&](const Type& type) { huge = huge || width(type.scalar) == 128; };
  each_expr(program, [&](const Expr& e) {
    note(e.type);
    real = real || (e.kind == ExprKind::Apply && (is_float(e.type.scalar) || e.type == Scalar::Approx));
  });
  for (const Variable& variable : program.globals) note(variable.type);
  for (const Record& record : program.records) {
    for (const Field& f : record.fields) note(f.type);
  }
  for (const Function& function : program.functions) {
    note(function.result);
    for (const Variable& variable : function.locals) note(variable.type);
  }
  return {.int128 = huge, .no_contraction = real && program.floats == FloatRules::Separate, .cpp20 = program.cpp20};
}

}  // namespace warpsmith
