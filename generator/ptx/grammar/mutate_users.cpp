// The grammar writes its instructions for registers of its own. Those get their first values from the kernel's, and
// then new names that the kernel does not have.
#include "generator/ptx/grammar/mutate_users.hpp"

#include <map>

#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"
#include "generator/ptx/grammar/maker.hpp"
#include "generator/ptx/grammar/register_roles.hpp"
#include "generator/ptx/grammar/values.hpp"

namespace warpsmith::ptx {
namespace {

constexpr u32 kGraftRegisters = 3;
constexpr u32 kFormDraws = 200;
constexpr size_t kNearbyValues = 16;
/// Mutants of mutants stop growing here.
constexpr u32 kMostGrafts = 100;

struct LiveValue {
  std::string name;
  Pool pool;
};

/// What a register of this size holds, if an instruction takes it or makes it as this type.
std::optional<Pool> pool_holding(std::string_view type, u32 bytes) {
  using enum Pool;
  static const std::map<std::string_view, Pool> floats{{"f32", F32},   {"f64", F64},     {"f16", F16},
                                                       {"bf16", BF16}, {"f16x2", F16x2}, {"bf16x2", BF16x2}};
  if (const auto found = floats.find(type); found != floats.end() && info(found->second).bytes == bytes)
    return found->second;
  for (const Pool pool : {Pred, B16, B32, B64}) {
    if (info(pool).bytes == bytes) return pool;
  }
  return std::nullopt;
}

std::string last_type(const Statement& s) { return s.word.substr(s.word.rfind('.') + 1); }

/// The types of plain bits in a word. Only these go with a register of any declared type.
std::vector<std::string> bit_types_in(std::string_view word) {
  std::vector<std::string> parts = split(word, '.');
  std::erase_if(parts, [](const std::string& part) { return !has_word("b16 b32 b64", part); });
  return parts;
}

class KernelMutator {
 public:
  KernelMutator(const Function& kernel, Body& body, const Platform& platform, Random& random)
      : kernel_(kernel), body_(body), platform_(platform), random_(random), roles_(kernel, body) {
    const bool has_carries = std::ranges::any_of(body, [](const Statement& s) { return contains(s.word, ".cc"); });
    for (const FormGroup& group : form_groups()) {
      const Form& form = group.forms[0];
      const bool usable =
          form.fits(platform) && form.theme < Theme::Approximate && !(has_carries && form.theme == Theme::Carries);
      weights_.push_back(usable ? group.weight : 0);
    }
  }

  void mutate_once() {
    const std::vector<size_t> sites = find_sites();
    if (sites.empty()) return;
    const size_t at = random_.pick(sites);
    switch (random_.weighted({6, 3, 2})) {
      case 0: return change_operand(at);
      case 1: return change_form(body_[at]);
      default: return add_guard(at);
    }
  }

 private:
  /// Instructions outside all scopes whose result, or what they store, may be anything.
  [[nodiscard]] std::vector<size_t> find_sites() const {
    std::vector<size_t> sites;
    int depth = 0;
    for (size_t i = 0; i < body_.size(); ++i) {
      const Statement& s = body_[i];
      depth += s.kind == Statement::Kind::Open ? 1 : (s.kind == Statement::Kind::Close ? -1 : 0);
      const Form* form = s.is_instruction() && depth == 0 ? find_form(s.word) : nullptr;
      if (form == nullptr) continue;
      bool free = form->theme < Theme::Memory ? form->theme != Theme::Carries : s.word.starts_with("st.global");
      each_written(s, [&](std::string_view name) {
        free = free && !roles_.steering.contains(name) && !roles_.opaque.contains(name);
      });
      if (free) sites.push_back(i);
    }
    return sites;
  }

  [[nodiscard]] std::optional<LiveValue> value_of(std::string_view name, std::string_view type) const {
    const auto bytes = roles_.opaque.contains(name) ? std::nullopt : register_bytes(kernel_, name);
    const auto pool = bytes ? pool_holding(type, *bytes) : std::nullopt;
    return pool ? std::optional(LiveValue{std::string(name), *pool}) : std::nullopt;
  }

  /// The latest results on the one way that leads to the place.
  [[nodiscard]] std::vector<LiveValue> values_before(size_t at) const {
    std::vector<LiveValue> values;
    for (size_t i = at; i-- > 0 && values.size() < kNearbyValues;) {
      const Statement& s = body_[i];
      if (s.kind == Statement::Kind::Label || s.kind == Statement::Kind::Close) break;
      each_written(s, [&](std::string_view name) {
        if (const auto value = s.guard.empty() ? value_of(name, last_type(s)) : std::nullopt) values.push_back(*value);
      });
    }
    return values;
  }

  /// PTX that gives a register of the grammar's a value from around the place, or else a constant.
  std::string first_value_of(const std::string& name, Pool pool, std::span<const LiveValue> nearby) {
    std::vector<std::string> fitting;
    std::vector<std::string> words;
    for (const LiveValue& value : nearby) {
      if (value.pool == pool || (info(value.pool).bytes == info(pool).bytes && random_.percent(25)))
        fitting.push_back(value.name);
      if (info(value.pool).bytes == 4) words.push_back(value.name);
    }
    const u32 bytes = info(pool).bytes;
    if (!fitting.empty()) return fmt::format("mov.{} {}, {};", bit_type(bytes), name, random_.pick(fitting));
    if (pool != Pool::Pred) return fmt::format("mov.{} {}, {:#x};", bit_type(bytes), name, value_for(pool, random_));
    const std::string word = words.empty() ? "%tid.x" : random_.pick(words);
    return fmt::format("{{ .reg .b32 %bits; mov.b32 %bits, {}; and.b32 %bits, %bits, {}; setp.ne.b32 {}, %bits, 0; }}",
                       word, random_.one_of({1, 2, 6, 0x100000}), name);
  }

  /// A start of register names that the kernel does not have yet. Empty if it has grown enough.
  [[nodiscard]] std::string fresh_prefix() const {
    for (u32 n = 0; n < kMostGrafts; ++n) {
      std::string prefix = fmt::format("%m{}_", n);
      auto has_it = [&](const Statement& s) { return !s.declared.empty() && s.declared[0].name.starts_with(prefix); };
      if (std::ranges::none_of(body_, has_it)) return prefix;
    }
    return "";
  }

  /// Puts the grammar's text before the place. `start` is the value of the first register of its pool. Returns the new
  /// name of `result`, or nothing if it has done nothing.
  std::optional<std::string> graft(size_t at, const std::string& text, const LiveValue* start,
                                   const std::string& result) {
    const std::string prefix = fresh_prefix();
    if (prefix.empty()) return std::nullopt;
    std::set<std::string> own{result};
    Body added = parse_statements(text);
    auto rename = [&](std::string& name) {
      const std::string stem = name.substr(0, name.find('.'));
      if (!pool_of(stem) && !(stem.size() == 3 && stem.starts_with("%s"))) return;
      own.insert(stem);
      name.replace(0, 1, prefix);
    };
    for (Statement& s : added) {
      rename(s.guard);
      for (Operand& operand : s.operands) each_name(operand, [&](Operand& o) { rename(o.text); });
    }
    const std::vector<LiveValue> nearby = values_before(at);
    std::string first;
    for (const std::string& name : own) {
      const Pool pool = pool_of(name).value_or(Pool::B32);
      const std::string renamed = prefix + name.substr(1);
      const bool is_start = start != nullptr && name == std::string(info(start->pool).prefix) + "0";
      first += fmt::format(".reg .{} {};", bit_type(info(pool).bytes), renamed);
      first += first_value_of(renamed, pool, is_start ? std::span(start, 1) : std::span(nearby));
    }
    body_.insert(body_.begin() + static_cast<std::ptrdiff_t>(at), added.begin(), added.end());
    insert(body_, at, first);
    return prefix + result.substr(1);
  }

  /// Adds an instruction that takes a value of the one pool, and gives a value of the other if that is wanted.
  std::optional<Pool> add_link(Maker& m, Pool from, std::optional<Pool> to) {
    for (u32 i = 0; i < kFormDraws; ++i) {
      const Form& form = random_.pick(form_groups()[random_.weighted(weights_)].forms);
      const OperandForm& result = form.operands[0];
      auto takes_it = [&](const OperandForm& o) { return o.kind == OperandForm::Kind::Source && o.pool == from; };
      if (result.kind != OperandForm::Kind::Result || result.pool != to.value_or(result.pool) ||
          std::ranges::none_of(form.operands, takes_it) || !is_possible(m, form))
        continue;
      add_instruction(m, form);
      return result.pool;
    }
    return std::nullopt;
  }

  /// One operand first goes through a few new instructions, or becomes another value.
  void change_operand(size_t at) {
    auto sources_of = [&](Statement& s) {
      std::vector<Operand*> sources;
      for (Operand& operand : std::span(s.operands).subspan(1)) {
        each_name(operand, [&](Operand& o) {
          if (o.kind == Operand::Kind::Name && !o.offset && value_of(o.text, last_type(s))) sources.push_back(&o);
        });
      }
      return sources;
    };
    Statement changed = body_[at];
    const std::vector<Operand*> sources = changed.operands.empty() ? std::vector<Operand*>{} : sources_of(changed);
    if (sources.empty()) return;
    Operand& operand = *random_.pick(sources);
    const std::optional<LiveValue> start = value_of(operand.text, last_type(changed));
    if (!start) return;
    Maker m{random_, platform_, {.guards = random_.one_of({0U, 30U}), .constants = 25, .newest = 75, .shape = {}}};
    m.policy.registers.fill(kGraftRegisters);
    m.only_used_registers = true;
    m.f.used.fill(std::vector(kGraftRegisters, true));
    const u32 links = random_.below(5);
    Pool pool = start->pool;
    for (u32 left = links; left > 0; --left)
      pool = add_link(m, pool, left == 1 ? std::optional(start->pool) : std::nullopt).value_or(pool);
    const std::string result =
        fmt::format("{}{}", info(start->pool).prefix, m.f.newest.at(static_cast<size_t>(start->pool)));
    const size_t after = body_.size() - at;
    const auto name = graft(at, m.f.test, links == 0 ? nullptr : &*start, result);
    if (!name) return;
    operand.text = *name;
    body_[body_.size() - after] = changed;
  }

  /// Another instruction with the same kinds of operand.
  void change_form(Statement& s) {
    const Form* own = find_form(s.word);
    bool plain = own != nullptr && own->theme < Theme::Memory && own->operands.size() == s.operands.size() &&
                 s.mnemonic() != "mov";
    for (size_t i = 0; plain && i < s.operands.size(); ++i) {
      const Operand& o = s.operands[i];
      plain = own->operands[i].elements == 0 &&
              (o.kind == Operand::Kind::Number ? !own->operands[i].only_registers
                                               : o.kind == Operand::Kind::Name && register_bytes(kernel_, o.text));
    }
    for (u32 i = 0; plain && i < kFormDraws; ++i) {
      const Form& form = random_.pick(form_groups()[random_.weighted(weights_)].forms);
      const std::vector<std::string> bits = bit_types_in(s.word);
      if (form.operands != own->operands || form.theme == Theme::Carries ||
          (!bits.empty() && bits != bit_types_in(form.word)))
        continue;
      s.word = form.word;
      return;
    }
  }

  /// Where the guard is false, the result is another value.
  void add_guard(size_t at) {
    Statement changed = body_[at];
    const bool has_one_result = writes_first_operand(changed) && changed.operands[0].kind == Operand::Kind::Name;
    const auto result =
        has_one_result && changed.guard.empty() ? value_of(changed.operands[0].text, last_type(changed)) : std::nullopt;
    if (!result) return;
    const size_t after = body_.size() - at;
    const std::string other = first_value_of(result->name, result->pool, values_before(at));
    const auto guard = graft(at, "", nullptr, "%p0");
    if (!guard) return;
    insert(body_, body_.size() - after, other);
    changed.guard = *guard;
    changed.guard_negated = random_.percent(35);
    body_[body_.size() - after] = changed;
  }

  const Function& kernel_;
  Body& body_;
  const Platform& platform_;
  Random& random_;
  RegisterRoles roles_;
  std::vector<u32> weights_;
};

}  // namespace

void mutate_users_kernel(Program& program, const Platform& platform, Random& random) {
  Function& kernel = program.kernel();
  if (!kernel.body) return;
  KernelMutator mutator(kernel, *kernel.body, platform, random);
  for (u32 i = random.between(2, 8); i > 0; --i) mutator.mutate_once();
  tidy(program);
}

}  // namespace warpsmith::ptx
