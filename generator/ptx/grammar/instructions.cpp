// Writes one instruction from its form.
#include <fmt/ranges.h>

#include <algorithm>

#include "generator/core/text.hpp"
#include "generator/ptx/grammar/maker.hpp"

namespace warpsmith::ptx {
namespace {

using Kind = OperandForm::Kind;

constexpr u32 kTries = 40;

/// One that the program has, and that can hold the operand. Nothing if there is none.
std::optional<Pool> pool_for(const Maker& m, const OperandForm& o, bool widest) {
  if (!o.may_be_wider) return m.has(o.pool) ? std::optional(o.pool) : std::nullopt;
  std::optional<Pool> found;
  for (const Pool pool : {Pool::B16, Pool::B32, Pool::B64}) {
    if (pool >= o.pool && m.has(pool) &&
        (!found || (widest && (pool == Pool::B32 || found == o.pool || m.random.percent(50)))))
      found = pool;
  }
  return found;
}

std::string scalar_source(Maker& m, const OperandForm& o, Pool pool, u32& temporaries) {
  Random& random = m.random;
  if (o.may_be_negated && random.percent(30)) return "!" + read_register(m, pool);
  if (o.may_select && random.percent(50)) {
    const char* part = random.one_of({".b0", ".b1", ".b2", ".b3", ".h0", ".h1"});
    return read_register(m, pool) + part;
  }
  if (o.only_registers || pool != o.pool || o.bits == 8) return read_register(m, pool);
  if ((o.counts_bits || o.most != 0) && (m.only_used_registers || random.percent(60))) {
    u64 count =
        random.percent(50) ? random.below(34) : random.one_of({0, 1, 7, 8, 15, 16, 24, 31, 32, 33, 48, 63, 64, 255});
    if (m.last_constant <= 32 && random.percent(m.policy.related))
      count = random.one_of({m.last_constant, 32 - m.last_constant});
    m.last_constant = count;
    return std::to_string(o.most == 0 ? count : (o.most > 255 ? random.next() : count) & o.most);
  }
  if (o.most == 0 && (!o.counts_bits || random.percent(50))) return source(m, pool);
  const u64 mask = o.counts_bits ? random.one_of({15, 31, 63}) : o.most;
  m.emit("and.b32 %s{}, {}, {};", ++temporaries, read_register(m, pool), mask);
  return fmt::format("%s{}", temporaries);
}

std::string source_operand(Maker& m, const OperandForm& o, Pool pool, u32& temporaries) {
  if (o.elements == 0) return scalar_source(m, o, pool, temporaries);
  std::vector<std::string> elements(o.elements);
  // A vector needs one register, which gives it its type.
  for (std::string& element : elements)
    element = &element == elements.data() ? read_register(m, pool) : scalar_source(m, o, pool, temporaries);
  std::swap(elements[0], m.random.pick(elements));
  return fmt::format("{{{}}}", fmt::join(elements, ", "));
}

/// No register is written twice by one instruction.
std::string result_operand(Maker& m, const OperandForm& o, Pool pool) {
  std::vector<std::string> names;
  auto add = [&](Pool from) {
    std::string name = write_register(m, from);
    for (u32 i = 0; i < kTries && std::ranges::count(names, name) != 0; ++i) name = write_register(m, from);
    names.push_back(std::ranges::count(names, name) == 0 ? name : "_");
  };
  for (u32 i = 0; i < std::max(o.elements, 1U); ++i) add(pool);
  if (o.elements != 0) return fmt::format("{{{}}}", fmt::join(names, ", "));
  if (o.has_predicate || (o.may_have_predicate && m.random.percent(25))) add(Pool::Pred);
  return fmt::to_string(fmt::join(names, "|"));
}

bool is_plain(const OperandForm& result) { return result.elements == 0 && !result.has_predicate; }

bool is_collective(const Form& form) { return form.theme == Theme::Warps || form.theme == Theme::Matrices; }

/// The flag means something else in a chain of sums than in one of differences.
void prepare_carry(Maker& m, const Form& form) {
  const char chain = form.word[0] == 's' ? 's' : 'a';
  if (form.word[3] == 'c' && m.f.carry != chain) {
    const std::string a = source(m, Pool::B32);
    const std::string b = source(m, Pool::B32);
    m.emit("{}.cc.u32 {}, {}, {};", chain == 's' ? "sub" : "add", write_register(m, Pool::B32), a, b);
    m.f.carry = chain;
  }
}

}  // namespace

bool is_possible(const Maker& m, const Form& form) {
  const bool addresses = std::ranges::count(form.operands, Kind::Address, &OperandForm::kind) != 0;
  const bool reaches = m.f.kernel || contains(form.word, ".local") || contains(form.word, ".const") ||
                       (m.f.has_pointer && form.theme == Theme::Memory && std::ranges::count(form.word, '.') == 1);
  return (!is_collective(form) || m.converged()) && (!addresses || reaches) &&
         std::ranges::all_of(form.operands, [&](const OperandForm& o) {
           if (o.kind > Kind::Source) return true;
           const std::optional<Pool> pool = pool_for(m, o, false);
           const u32 results =
               o.kind == Kind::Result ? std::max(o.elements, o.has_predicate && pool == Pool::Pred ? 2U : 1U) : 1;
           return pool && m.policy.registers.at(static_cast<size_t>(*pool)) >= results;
         });
}

void add_instruction(Maker& m, const Form& form, const Written* like) {
  if (form.theme == Theme::Carries) prepare_carry(m, form);
  std::vector<std::string> operands(form.operands.size());
  u32 temporaries = 0;
  u32 bytes = form.theme == Theme::Matrices ? 16 : 0;
  for (const OperandForm& o : form.operands) {
    if (bytes == 0 && o.kind <= Kind::Source) bytes = o.bits / 8 * std::max(o.elements, 1U);
  }
  const bool starts_chain = contains(form.word, ".cc") && m.f.carry != (form.word[0] == 's' ? 's' : 'a');
  std::string start = is_collective(form) || starts_chain ? "" : (like != nullptr ? like->guard : guard(m));
  if (is_collective(form) && m.f.kernel && !contains(form.word, "matrix") && m.random.percent(m.policy.guards / 2))
    start = "@" + uniform_predicate(m) + " ";
  // The result comes last, so that it is not the newest register yet.
  for (size_t i = operands.size(); i-- > 0;) {
    const OperandForm& o = form.operands[i];
    if (like != nullptr && !like->operands[i].empty()) {
      operands[i] = like->operands[i];
      continue;
    }
    if (o.kind == Kind::Result && is_plain(o) && operands.size() > 1 && pool_of(operands[1]) == o.pool &&
        m.random.percent(m.policy.in_place)) {
      operands[i] = rewrite_register(m, o.pool, operands[1]);
      continue;
    }
    Pool pool = pool_for(m, o, o.elements < 4 && m.random.percent(m.policy.wider)).value_or(o.pool);
    if (o.kind == Kind::Result && m.policy.registers.at(static_cast<size_t>(pool)) < o.elements)
      pool = pool_for(m, o, false).value_or(pool);
    switch (o.kind) {
      case Kind::Result: operands[i] = result_operand(m, o, pool); break;
      case Kind::Source: operands[i] = source_operand(m, o, pool, temporaries); break;
      case Kind::Immediate: operands[i] = std::to_string(o.least + m.random.below(o.most - o.least + 1)); break;
      case Kind::Address: operands[i] = address_for(m, form, bytes); break;
    }
  }
  // Each lane's row of a matrix goes to other lanes.
  const char* fence = contains(form.word, "matrix") && contains(form.word, ".shared") ? "bar.warp.sync -1;" : "";
  m.emit("{3}{0}{1} {2};{3}", start, form.word, fmt::join(operands, ", "), fence);
  if (contains(form.word, ".cc")) m.f.carry = form.word[0] == 's' ? 's' : 'a';
  m.f.written.push_back({&form, is_collective(form) ? "" : start, std::move(operands)});
}

void add_partial_collective(Maker& m) {
  const Form& form = m.random.pick(form_groups()[m.random.weighted(m.policy.weights)].forms);
  if (form.theme != Theme::Warps || form.operands.back().most != UINT32_MAX || !is_possible(m, form)) return;
  const std::string skip = new_label(m);
  m.emit("vote.sync.ballot.b32 %lanes, {0}, -1; @!{0} bra {1};", read_register(m, Pool::Pred), skip);
  m.f.carry = 0;
  for (u32 i = m.random.below(3); i > 0; --i) add_instruction(m, true);
  Written like{&form, "", std::vector<std::string>(form.operands.size())};
  like.operands.back() = "%lanes";
  if (form.word.starts_with("shfl")) {
    // Only a lane that takes part has a value to give.
    like = {find_form("shfl.sync.idx.b32"), "", {"", "", "%s3", "31", "%lanes"}};
    m.emit("bfind.u32 %s3, %lanes;");
  }
  add_instruction(m, *like.form, &like);
  m.f.written.pop_back();
  m.emit("{}:", skip);
  m.f.carry = 0;
}

void add_instruction(Maker& m, bool pure) {
  if (m.random.percent(m.policy.echoes) && add_echo(m, pure)) return;
  const bool has_forms = std::ranges::any_of(m.policy.weights, [](u32 weight) { return weight != 0; });
  for (u32 i = 0; has_forms && i < kTries; ++i) {
    const Form& form = m.random.pick(form_groups()[m.random.weighted(m.policy.weights)].forms);
    if ((!pure || form.theme < Theme::Memory) && is_possible(m, form)) return add_instruction(m, form);
  }
}

}  // namespace warpsmith::ptx
