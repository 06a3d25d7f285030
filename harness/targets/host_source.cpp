#include "harness/targets/host_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>
#include <set>

#include "generator/core/text.hpp"
#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/language/cuda_language.hpp"
#include "generator/cuda/program/spelling.hpp"
#include "generator/cuda/program/walk.hpp"
#include "harness/support/demangle.hpp"
#include "harness/targets/host_library.hpp"

namespace warpsmith {
namespace {

/// It includes no header, which keeps builds quick. host_runtime/exports.cpp defines the functions that it declares.
constexpr std::string_view kPrelude = R"(
#define __global__
#define __device__
#define __host__
#define __constant__
#undef __grid_constant__
#define __grid_constant__
#define __forceinline__ inline
#ifndef __noinline__
#define __noinline__ __attribute__((noinline))
#endif
#define __launch_bounds__(...)
#undef __cluster_dims__
#define __cluster_dims__(...)
#define __align__(n) __attribute__((aligned(n)))
#define WS_GATHERED __attribute__((section("ws_shared"))) static
#ifndef __VECTOR_TYPES_H__
#define WS_VECTORS(T, name) \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
  struct name##3 { T x, y, z; }; \
  struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };
WS_VECTORS(signed char, char) WS_VECTORS(unsigned char, uchar) WS_VECTORS(short, short)
WS_VECTORS(unsigned short, ushort) WS_VECTORS(int, int) WS_VECTORS(unsigned, uint) WS_VECTORS(long long, longlong)
WS_VECTORS(unsigned long long, ulonglong) WS_VECTORS(float, float) WS_VECTORS(double, double)
#endif
typedef __SIZE_TYPE__ size_t;
struct ws_indices { uint3 thread, block, block_dim, grid_dim; };
struct ws_kernel { const char* name; void (*call)(void**); bool cluster; };
extern "C" {
const ws_indices* ws_here();
void ws_operate(int row, const void* const* operands, void* result);
void ws_site(int site);
void ws_trap();
int ws_serve(const ws_kernel* kernels, int count, char* shared_begin, char* shared_end);
#ifndef _STRING_H
void* memcpy(void*, const void*, size_t);
void* memset(void*, int, size_t);
#endif
extern char __start_ws_shared[], __stop_ws_shared[];
}
WS_GATHERED char ws_some_shared __attribute__((used));
#define threadIdx (ws_here()->thread)
#define blockIdx (ws_here()->block)
#define blockDim (ws_here()->block_dim)
#define gridDim (ws_here()->grid_dim)
#define __trap ws_trap
constexpr int warpSize = 32;
template <class T> static T __ldg(const T* p) { return *p; }
template <class R, class... A> static R ws_apply(int row, A... a) {
  const void* operands[] = {&a..., nullptr};
  R result;
  ws_operate(row, operands, &result);
  return result;
}
template <class... A> static void ws_call(void (*kernel)(A...), void** arguments) {
  struct Call { Call(void (*f)(A...), A... a) { f(a...); } };
  Call{kernel, *static_cast<A*>(*arguments++)...};
}
)";

/// What a user's source gets from the host's headers.
constexpr std::string_view kDriverCalls = R"(
extern "C" int printf(const char*, ...);
extern "C" void* malloc(size_t);
extern "C" void free(void*);
#define assert(c) ((c) ? (void)0 : ws_trap())
)";

/// The name in a spelling that is one call on the operands in order; empty for any other spelling.
std::string called_name(const Operation& op) {
  std::string_view cuda = op.cuda;
  if (op.effect == Effect::Driver) return "";
  for (const std::string_view cast : {"(bool)", "(double)"}) {
    if (cuda.starts_with(cast)) cuda.remove_prefix(cast.size());
  }
  std::string operands;
  for (size_t i = 0; i < op.params.size(); ++i) operands += fmt::format("{}{{{}}}", i == 0 ? "" : ", ", i);
  const size_t open = cuda.find('(');
  return open != std::string_view::npos && open != 0 && cuda.substr(open) == "(" + operands + ")"
             ? std::string(cuda.substr(0, open))
             : "";
}

std::string table_call(size_t row, const Operation& op) {
  std::string call = fmt::format("ws_apply<{}>({}", op.result == Scalar::Void ? "char" : info(op.result).cuda, row);
  for (size_t i = 0; i < op.params.size(); ++i) call += fmt::format(", {}", operand_name(i));
  return call + ")";
}

std::string stub(size_t row, const Operation& op, const std::string& name) {
  std::vector<std::string> params;
  params.reserve(op.params.size());
  for (size_t i = 0; i < op.params.size(); ++i) {
    params.push_back(operand_declaration(op, i) + (op.name == "syncwarp" ? " = ~0u" : ""));
  }
  return fmt::format("static inline {0} {1}({2}) {{ return ({0}){3}; }}\n", info(op.result).cuda, name,
                     fmt::join(params, ", "), table_call(row, op));
}

/// Makes a plain call of each launch.
std::string without_launches(std::string source) {
  for (size_t at = source.find("<<<"); at != std::string::npos; at = source.find("<<<", at + 1)) {
    const size_t end = std::min(source.find_first_of(";\"", at), source.find(">>>", at));
    for (size_t i = at; end != std::string::npos && source[end] == '>' && i < end + 3; ++i)
      source[i] = source[i] == '\n' ? '\n' : ' ';
  }
  return source;
}

/// The kernel as an expression.
std::string kernel_expression(const Unit& unit, size_t index) {
  const auto known = demangle(unit.kernels[index]);
  if (!known) return unit.scope(index) + unit.kernels[index];
  return fmt::format("static_cast<void (*)({})>(&{})", fmt::join(known->parameters, ", "), known->name);
}

}  // namespace

std::optional<std::string> beyond_host(const Case& subject) {
  if (subject.is_ptx()) return "it is PTX";
  if (!subject.from_user()) return std::nullopt;
  if (subject.is<UserProgram>() || subject.user().must_link) return "it is more than one kernel's file";
  if (contains(subject.source, "__cluster_dims__")) return "it is launched in clusters";
  if (!line_with(subject.source, {"<cuda/barrier>", "<cuda/pipeline>", "<cuda/semaphore>", "<cuda/latch>",
                                  "<cuda/std/barrier>", "<cuda/std/semaphore>", "<cuda/std/latch>"})
           .empty())
    return "libcu++ waits for other threads in a way that the host's fibers do not notice";
  if (contains(subject.source, "__CUDA_ARCH__")) return "it has other code for the GPU";
  const std::vector<std::string> statements = split(subject.source, ';');
  const auto arrays = std::ranges::count_if(statements, [](const std::string& text) {
    return has_word(text, "extern") && has_word(text, "__shared__") && trim(text).ends_with("[]");
  });
  return arrays > 1 ? std::optional("it has several names for its dynamic shared memory") : std::nullopt;
}

HostRules rules_for(const Case& subject) {
  if (!subject.from_user()) return HostRules::Strict;
  const bool returns = contains(subject.source, "return;") || contains(subject.source, "return ;") ||
                       contains(subject.source, "#include \"");
  return returns ? HostRules::Returns : HostRules::Cuda;
}

std::string host_source(const Unit& unit, bool gathered) {
  static const std::regex dynamic_shared(R"(extern\s+__shared__\s+([^;\[]+)\[\s*\])");
  const bool foreign = unit.cases[0]->from_user();
  u32 bytes = 16;
  for (const Case* one : unit.cases) {
    for (const Launch& launch : one->launches) bytes = std::max(bytes, launch.shared_bytes);
  }
  // As many elements as there are bytes is enough, whatever their type.
  const std::string dynamic = fmt::format("__shared__ $1[{}] __attribute__((aligned(128)))", bytes);
  std::string source;
  for (const std::string& line : split(unit.source, '\n')) {
    // std::regex takes stack for each character that it matches.
    source +=
        (line.size() < 500 && contains(line, "extern") ? std::regex_replace(line, dynamic_shared, dynamic) : line) +
        "\n";
  }
  if (foreign) source = without_launches(source);
  std::string stubs;
  std::set<std::string> collectives;
  std::set<std::pair<std::string, std::vector<Scalar>>> declared;
  const auto rows = operations();
  for (size_t row = 0; row < rows.size(); ++row) {
    const Operation& op = rows[row];
    if (!op.ptx.empty() && contains(source, op.ptx))
      source = replace_all(std::move(source), asm_statement(op),
                           (op.result == Scalar::Void ? "" : "r = ") + table_call(row, op) + ";");
    const std::string name = called_name(op);
    // A user's headers may call any.
    if (foreign ? !name.starts_with("__") || contains(kHostLibrary, " " + name + "(")
                : name.empty() || !contains(source, name))
      continue;
    // Rows with one spelling differ only in their bounds. The first has the widest domain.
    if (!declared.emplace(name, op.params).second) continue;
    stubs += stub(row, op, name);
    // Threads meet only at the same place in the source.
    if (op.gather != nullptr)
      collectives.insert(fmt::format("#define {0}(...) (ws_site(__COUNTER__), {0}(__VA_ARGS__))\n", name));
  }
  std::string table;
  for (size_t i = 0; i < unit.kernels.size(); ++i) {
    const Program* program = as_cuda(unit.cases[i]->program());
    table += fmt::format("  {{\"{0}\", [](void** arguments) {{ ws_call({1}, arguments); }}, {2}}},\n", unit.kernels[i],
                         kernel_expression(unit, i), program != nullptr && is_cluster(*program));
  }
  return fmt::format(
      "{}{}#define __shared__ {}\n{}{}{}#line 1 \"kernel.cu\"\n{}#undef main\nstatic const ws_kernel ws_kernels[] = "
      "{{\n{}}};\n"
      "int main() {{ return ws_serve(ws_kernels, {}, __start_ws_shared, __stop_ws_shared); }}\n",
      foreign ? kHostHeaders : "", kPrelude, foreign && !gathered ? "static" : "WS_GATHERED", stubs,
      foreign ? kHostLibrary : kDriverCalls, fmt::join(collectives, ""), source, table, unit.kernels.size());
}

bool leans_on_table(const Case& subject) {
  const Program* program = as_cuda(subject.program());
  if (program == nullptr) return false;
  return any_spelling(*program, is_from_library) || any_expr(*program, [](const Expr& e) {
           return e.kind == ExprKind::Apply &&
                  (!e.op->ptx.empty() || e.op->gather != nullptr || !called_name(*e.op).empty());
         });
}

}  // namespace warpsmith
