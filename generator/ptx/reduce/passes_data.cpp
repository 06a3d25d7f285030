// Passes that change launches, inputs and outputs.
#include <fmt/format.h>

#include <map>

#include "generator/core/text.hpp"
#include "generator/ptx/program/forms.hpp"
#include "generator/ptx/program/reference.hpp"
#include "generator/ptx/reduce/reduce.hpp"

namespace warpsmith::ptx {
namespace {

/// Each of these passes costs a candidate for each instruction, so longer programs must first lose some.
constexpr size_t kMostInstructions = 64;

struct Result {
  At at;
  std::string name;
  u32 bytes;  ///< Zero for a predicate.
};

/// Those of the kernel's tested instructions.
std::vector<Result> results_of(const Program& program) {
  std::vector<Result> all;
  each_tested(program, [&](At at, const Statement& s) {
    const Function& function = std::get<Function>(program.module.items[at.item]);
    each_written(s, [&](std::string_view name) {
      const std::optional<u32> bytes = register_bytes(function, name);
      if (function.kernel && bytes && *bytes != 1 && *bytes <= kStride) all.push_back({at, std::string(name), *bytes});
    });
  });
  return all.size() <= kMostInstructions && !program.launches.empty() ? all : std::vector<Result>{};
}

/// Gives the buffer a new row, and returns its address. The prologue gets all that it needs for that.
std::string add_row(Program& program, bool output) {
  const std::string name = output ? "out" : "in";
  const std::string base = output ? "%dst" : "%src";
  Function& kernel = program.kernel();
  if (!kernel.body) throw MalformedProgram("the kernel has no body");
  if (!program.argument(name)) {
    kernel.parameters.push_back({"param", "u64", name});
    for (warpsmith::Launch& launch : program.launches)
      launch.arguments.push_back({.name = name, .bytes = {}, .element = "u32", .unset = output});
  }
  if (!register_bytes(kernel, base)) {
    const Shape& shape = program.launches[0].shape;
    const std::string index = base + "_index";
    std::string text = fmt::format(".reg .b64 {0}; .reg .b32 {1}, {1}_high; mov.u32 {1}, %tid.x;", base, index);
    u32 factor = shape.block[0];
    for (const auto& [special, size] :
         {std::pair{"%tid.y", shape.block[1]}, {"%tid.z", shape.block[2]}, {"%ctaid.x", shape.grid}}) {
      if (size > 1)
        text += fmt::format("mov.u32 {0}_high, {1}; mad.lo.u32 {0}, {0}_high, {2}, {0};", index, special, factor);
      factor *= size;
    }
    insert(*kernel.body, 0,
           text + fmt::format("ld.param.u64 {0}, [{1}]; mad.wide.u32 {0}, {2}, {3}, {0};", base, name, index, kStride));
  }
  size_t offset = 0;
  for (warpsmith::Launch& launch : program.launches) {
    std::string& bytes = launch.arguments.at(program.argument(name).value_or(0)).bytes;
    offset = (bytes.size() + kStride - 1) / kStride * kStride;
    bytes.resize(offset + program.row_bytes(), output ? kPoison : '\0');
  }
  return fmt::format("[{}+{}]", base, offset);
}

/// Adds a row, and returns its address and the instruction's place, which may have moved.
std::pair<std::string, size_t> add_row_at(Program& program, const At& at, bool output) {
  const size_t before = at.body(program).size();
  std::string address = add_row(program, output);
  return {std::move(address), at.index + at.body(program).size() - before};
}

std::string store_of(const Result& r, const std::string& address) {
  if (r.bytes != 0) return fmt::format("st.global.{} {}, {};", bit_type(r.bytes), address, r.name);
  return fmt::format("{{ .reg .b32 %shown; selp.b32 %shown, 1, 0, {}; st.global.b32 {}, %shown; }}", r.name, address);
}

/// For each launch, a row with what each thread last has in the register after the instruction.
std::vector<std::string> values_after(Program probe, const Result& r) {
  const auto [address, index] = add_row_at(probe, r.at, true);
  insert(r.at.body(probe), index + 1, store_of(r, address));
  std::vector<std::string> rows;
  for (const ExpectedOutput& expected : expected_of(probe)) {
    const std::string& out = expected.buffers.at(probe.argument("out").value_or(0));
    rows.push_back(out.substr(out.size() - probe.row_bytes()));
  }
  return rows;
}

void load_result(Program& program, const Result& r) {
  const std::vector<std::string> rows = values_after(program, r);
  const auto [address, index] = add_row_at(program, r.at, false);
  for (size_t i = 0; i < rows.size(); ++i) {
    std::string& in = program.launches[i].arguments.at(program.argument("in").value_or(0)).bytes;
    in.replace(in.size() - rows[i].size(), rows[i].size(), rows[i]);
  }
  Body& body = r.at.body(program);
  body.at(index) = kDeleted;
  if (r.bytes != 0) return insert(body, index, fmt::format("ld.global.{} {}, {};", bit_type(r.bytes), r.name, address));
  // A predicate takes two instructions, so it only gets simpler in the prologue.
  insert(body, std::max<size_t>(Sections(body).test, 1) - 1,
         fmt::format("{{ .reg .b32 %given; ld.global.b32 %given, {}; setp.ne.b32 {}, %given, 0; }}", address, r.name));
}

/// With the value that the first thread has.
void make_constant(Program& program, const Result& r) {
  u64 value = 0;
  values_after(program, r).at(0).copy(reinterpret_cast<char*>(&value), std::max(r.bytes, 1U));
  r.at.in(program) = kDeleted;
  insert(r.at.body(program), r.at.index,
         fmt::format("mov.{} {}, {:#x};", bit_type(r.bytes), r.name, r.bytes == 0 ? value & 1 : value));
}

void compact(Program& program, const std::string& name, const std::string& base) {
  const std::optional<size_t> argument = program.argument(name);
  std::optional<Body>& body = program.kernel().body;
  if (!argument || !body) return;
  std::map<i64, i64> moved;
  for (Statement& s : *body) {
    for (Operand& o : s.operands) {
      // A row keeps its alignment.
      if (o.kind != Operand::Kind::Address || o.text != base) continue;
      const i64 within = o.offset.value_or(0) % kStride;
      o.offset =
          moved.try_emplace(o.offset.value_or(0) - within, std::ssize(moved) * program.row_bytes()).first->second +
          within;
    }
  }
  for (warpsmith::Launch& launch : program.launches) {
    std::string& bytes = launch.arguments[*argument].bytes;
    std::string rows(moved.size() * program.row_bytes(), kPoison);
    for (const auto& [from, to] : moved) {
      if (from >= 0 && from < std::ssize(bytes)) bytes.copy(&rows[to], program.row_bytes(), from);
    }
    if (!rows.empty()) bytes = std::move(rows);
  }
}

/// Of an argument that is passed by value.
void zero_unnamed(Program& program, size_t argument) {
  std::vector<bool> read(program.launches[0].arguments[argument].bytes.size());
  for (const Statement& s : program.kernel().body.value_or(Body{})) {
    if (s.operands.empty() || s.operands.back().text != program.launches[0].arguments[argument].name) continue;
    if (s.mnemonic() != "ld") return;
    const size_t first = static_cast<size_t>(s.operands.back().offset.value_or(0));
    for (size_t at = first; at < std::min(read.size(), first + (contains(s.word, ".v") ? 16 : 8)); ++at)
      read[at] = true;
  }
  for (warpsmith::Launch& launch : program.launches) {
    for (size_t at = 0; at < read.size(); ++at) {
      if (!read[at]) launch.arguments[argument].bytes[at] = '\0';
    }
  }
}

void zero_unread(Program& program) {
  if (const std::optional<size_t> n = program.argument("n")) zero_unnamed(program, *n);
  const std::optional<size_t> in = program.argument("in");
  if (!in || !try_expected(program)) return;
  for (u32 i = 0; i < program.launches.size(); ++i) {
    const std::string& bytes = program.launches[i].arguments[*in].bytes;
    std::string kept(bytes.size(), '\0');
    watch(program, i, [&](const BufferAccess& a) {
      if (a.argument == *in) bytes.copy(&kept[a.offset], a.size, a.offset);
    });
    program.launches[i].arguments[*in].bytes = std::move(kept);
  }
}

}  // namespace

Edits shrink_launch(const Program& program) {
  Edits edits;
  for (size_t i = 0; program.launches.size() > 1 && i < program.launches.size(); ++i)
    edits.push_back({kWholeProgram, [i](Program& p) { p.launches = {p.launches[i]}; }});
  if (program.launches.empty()) return edits;
  const Shape& shape = program.launches[0].shape;
  for (const Shape& smaller : {Shape{}, Shape{1, shape.block}}) {
    edits.push_back({kWholeProgram, [smaller](Program& p) {
                       for (warpsmith::Launch& launch : p.launches) launch.shape = smaller;
                     }});
  }
  return edits;
}

Edits keep_one_thread(const Program& program) {
  Edits edits;
  const std::optional<size_t> in = program.argument("in");
  for (u32 thread = 0; thread < (in ? program.launches[0].shape.threads() : 1); ++thread) {
    edits.push_back({kWholeProgram, [in, thread](Program& p) {
                       for (warpsmith::Launch& launch : p.launches) {
                         launch.shape = {1, {1, 1, 1}};
                         if (in) launch.arguments[*in].bytes.erase(0, size_t{kStride} * thread);
                       }
                     }});
  }
  return edits;
}

Edits show_one_value(const Program& program) {
  Edits edits;
  for (const Result& r : results_of(program)) {
    edits.push_back({kWholeProgram, [r](Program& p) {
                       const auto [address, index] = add_row_at(p, r.at, true);
                       Body& body = r.at.body(p);
                       for (Statement& s : std::span(body).subspan(index + 1)) {
                         if (s.is_instruction() || s.kind == Statement::Kind::Note) s = kDeleted;
                       }
                       insert(body, body.size(), fmt::format("//! {}\n{} ret;", kOutputsNote, store_of(r, address)));
                       remove_dead_code(p);
                     }});
  }
  return edits;
}

Edits read_values_from_inputs(const Program& program) {
  Edits edits;
  for (const Result& r : results_of(program)) {
    for (const auto replace : {make_constant, load_result}) {
      edits.push_back({kWholeProgram, [r, replace](Program& p) {
                         replace(p, r);
                         remove_dead_code(p);
                       }});
    }
  }
  return edits;
}

Edits compact_buffers(const Program& /*program*/) {
  return {{kWholeProgram, [](Program& p) { compact(p, "out", "%dst"); }},
          {kWholeProgram, [](Program& p) { compact(p, "in", "%src"); }},
          {kWholeProgram, zero_unread}};
}

}  // namespace warpsmith::ptx
