// Functions and calls. Values are passed in registers, as scalar parameters, or in one array of bytes.
#include <fmt/ranges.h>

#include "generator/ptx/grammar/maker.hpp"

namespace warpsmith::ptx {
namespace {

using Passing = Callee::Passing;

std::string type_of(Pool pool) { return bit_type(info(pool).bytes); }

Pool draw_pool(Maker& m, Passing passing) {
  while (true) {
    const auto pool = static_cast<Pool>(m.random.below(static_cast<size_t>(Pool::Approximate)));
    // The ABI has no room in registers for anything narrower than a word.
    if (m.has(pool) && info(pool).bytes >= (passing == Passing::Registers ? 4 : 2)) return pool;
  }
}

/// The parameters are `stem0`, `stem1` and so on.
std::vector<std::string> declared(const Callee& c, std::span<const Pool> values, std::string_view stem) {
  if (c.passing == Passing::Record) return {fmt::format(".param .align 8 .b8 {}0[{}]", stem, 8 * values.size())};
  std::vector<std::string> list;
  for (const Pool pool : values)
    list.push_back(fmt::format(".{} .{} {}{}", c.passing == Passing::Registers ? "reg" : "param", type_of(pool), stem,
                               list.size()));
  return list;
}

std::string place_of(const Callee& c, std::string_view stem, size_t value) {
  return c.passing == Passing::Record ? fmt::format("[{}0+{}]", stem, 8 * value) : fmt::format("[{}{}]", stem, value);
}

std::vector<Pool> values_of(const Callee& c) {
  std::vector<Pool> values = c.parameters;
  if (c.takes_pointer) values.push_back(Pool::B64);
  return values;
}

/// An instruction that copies from a parameter to a register, or the other way.
std::string passed(const Callee& c, Pool pool, const std::string& name, std::string_view stem, size_t value, bool in) {
  const std::string place =
      c.passing == Passing::Registers ? fmt::format("{}{}", stem, value) : place_of(c, stem, value);
  const char* word = c.passing == Passing::Registers ? "mov" : (in ? "ld.param" : "st.param");
  return fmt::format("{}.{} {}, {};", word, type_of(pool), in ? name : place, in ? place : name);
}

std::string signature(const Callee& c, std::string_view name, std::string_view result, std::string_view parameter) {
  return fmt::format("({}) {} ({})", declared(c, {&c.result, 1}, result)[0], name,
                     fmt::join(declared(c, values_of(c), parameter), ", "));
}

bool is_alike(const Callee& a, const Callee& b) {
  return a.passing == b.passing && a.parameters == b.parameters && a.result == b.result &&
         a.takes_pointer == b.takes_pointer && a.cooperates == b.cooperates;
}

/// Where it can, a pointer chooses between the two functions. `first` is the first argument, unless it is empty.
void call(Maker& m, const Callee& c, const Callee& other, const std::string& first) {
  std::vector<std::string> arguments;
  arguments.reserve(c.parameters.size() + 1);
  for (const Pool pool : c.parameters) arguments.push_back(is_integer(pool) ? source(m, pool) : read_register(m, pool));
  if (!first.empty()) arguments[0] = first;
  if (c.takes_pointer) arguments.push_back(window(m, ""));
  if (c.passing == Passing::Registers) {
    const std::string start = c.cooperates ? "" : guard(m);
    return m.emit("{}call ({}), {}, ({});", start, write_register(m, c.result), c.name, fmt::join(arguments, ", "));
  }
  // Under a limit of registers, ptxas would refuse the functions of other kernels that a pointer may lead to.
  const bool indirect =
      &c != &other && is_alike(c, other) && !c.cooperates && m.f.kernel && m.policy.most_registers == 0;
  std::string targets;
  if (indirect) {
    m.needs_stack = true;
    targets = fmt::format(", T{}", m.f.labels++);
    m.emit("mov.u64 %l0, {}; mov.u64 %l1, {}; selp.b64 %l0, %l0, %l1, {};", c.name, other.name,
           read_register(m, Pool::Pred));
    m.emit("{}: .calltargets {}, {};", targets.substr(2), c.name, other.name);
  }
  const std::vector<Pool> values = values_of(c);
  const std::vector<std::string> parameters = declared(c, values, "given");
  m.emit("{{ {}; {};", fmt::join(parameters, "; "), declared(c, {&c.result, 1}, "taken")[0]);
  std::vector<std::string> names;
  for (size_t i = 0; i < values.size(); ++i) {
    m.f.test += passed(c, values[i], arguments[i], "given", i, false);
    if (i < parameters.size()) names.push_back(fmt::format("given{}", i));
  }
  m.emit("call{} (taken0), {}, ({}){};", c.cooperates && m.random.percent(50) ? ".uni" : "", indirect ? "%l0" : c.name,
         fmt::join(names, ", "), targets);
  // A caller may take only a part of the result.
  const Pool taken = c.result == Pool::B64 && m.random.percent(25) ? Pool::B32 : c.result;
  m.emit("{} }}", passed(c, taken, write_register(m, taken), "taken", 0, true));
}

}  // namespace

std::string make_function(Maker& m) {
  Callee c{.name = {}, .passing = static_cast<Passing>(m.random.below(3)), .parameters = {}, .result = {}};
  c.result = draw_pool(m, c.passing);
  for (u32 i = m.random.between(1, 5); i > 0; --i) c.parameters.push_back(draw_pool(m, c.passing));
  c.takes_pointer = m.random.percent(25);
  c.cooperates = m.random.percent(25);
  c.recursive = !c.cooperates && m.random.percent(20);
  if (c.recursive) c.parameters[0] = Pool::B32;
  // Functions of one type can be called through a pointer.
  if (!m.callees.empty() && m.random.percent(50)) c = m.callees.back();
  c.name = fmt::format("k_f{}", m.callees.size());

  m.f = {};
  m.f.has_pointer = c.takes_pointer;
  m.f.cooperates = c.cooperates;
  if (c.takes_pointer) m.f.prologue += passed(c, Pool::B64, "%any0", "arg", c.parameters.size(), true);
  for (size_t i = 0; i < c.parameters.size(); ++i) {
    const std::string name = write_register(m, c.parameters[i]);
    m.f.prologue += passed(c, c.parameters[i], name, "arg", i, true);
    if (i == 0 && c.recursive) m.f.prologue += fmt::format("and.b32 %depth, {}, 3;", name);
  }
  add_steps(m, m.random.between(2, m.policy.steps > 100 ? 30 : 8));
  if (c.recursive) {
    const std::string done = new_label(m);
    m.emit("setp.eq.u32 %q, %depth, 0; @%q bra {}; sub.u32 %depth, %depth, 1;", done);
    call(m, c, c, "%depth");
    m.emit("{}:", done);
    m.f.carry = 0;
    m.needs_stack = true;
    add_steps(m, m.random.below(4));
  }
  const std::string result = read_register(m, c.result);
  m.callees.push_back(c);
  return fmt::format(".func {} {{{}{}\n//! {}\n{}\n//! {}\n{} ret; }}\n", signature(c, c.name, "result", "arg"),
                     declarations(m), m.f.prologue, kTestNote, m.f.test, kOutputsNote,
                     passed(c, c.result, result, "result", 0, false));
}

void add_call(Maker& m) {
  const Callee& c = m.random.pick(m.callees);
  const Callee& other = m.random.pick(m.callees);
  if ((!c.takes_pointer || m.f.kernel || m.f.has_pointer) && (!c.cooperates || m.converged())) call(m, c, other, "");
}

}  // namespace warpsmith::ptx
