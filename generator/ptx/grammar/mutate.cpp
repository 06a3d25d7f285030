// Mutations. They work on the kernel's test part, with the registers that its prologue has set.
#include <algorithm>
#include <ranges>

#include "generator/ptx/grammar/generate.hpp"
#include "generator/ptx/grammar/maker.hpp"
#include "generator/ptx/grammar/mutate_users.hpp"
#include "generator/ptx/program/users_code.hpp"

namespace warpsmith::ptx {
namespace {

constexpr size_t kMostInstructions = 500;

bool is_pure(const Statement& s) {
  const Form* form = s.is_instruction() ? find_form(s.word) : nullptr;
  bool has_own_registers = form != nullptr && form->theme < Theme::Memory;
  auto check = [&](std::string_view name) { has_own_registers = has_own_registers && pool_of(name); };
  each_read(s, check);
  each_written(s, check);
  return has_own_registers;
}

std::vector<size_t> pure_places(const Body& body) {
  std::vector<size_t> places;
  const Sections sections(body);
  for (size_t i = sections.test; i < sections.outputs; ++i) {
    if (is_pure(body[i])) places.push_back(i);
  }
  return places;
}

void take_registers(Maker& m, const Body& body) {
  m.policy.registers = {};
  m.only_used_registers = true;
  for (const Statement& s : std::span(body).first(Sections(body).test)) {
    each_written(s, [&](std::string_view name) {
      const std::optional<Pool> pool = name.size() < 6 ? pool_of(name) : std::nullopt;
      if (!pool) return;
      const auto number = static_cast<u32>(std::stoul(std::string(name.substr(2))));
      const auto p = static_cast<size_t>(*pool);
      m.f.used.at(p).resize(m.policy.registers.at(p) = std::max(m.policy.registers.at(p), number + 1));
      m.f.used.at(p)[number] = true;
    });
  }
}

/// Gives each register, with this chance, another name of its pool. False if the program lacks a pool.
bool rename(Maker& m, Statement& s, u32 percent) {
  bool possible = true;
  auto change = [&](std::string& name) {
    const size_t end = std::min(name.find('.'), name.size());
    const std::optional<Pool> pool = pool_of(name.substr(0, end));
    possible = possible && (!pool || m.has(*pool));
    if (pool && possible && m.random.percent(percent)) name.replace(0, end, read_register(m, *pool));
  };
  change(s.guard);
  for (Operand& operand : s.operands) each_name(operand, [&](Operand& o) { change(o.text); });
  return possible;
}

void mutate_once(Maker& m, Body& body, const Program* donor) {
  const std::vector<size_t> places = pure_places(body);
  if (places.empty()) return;
  const size_t at = m.random.pick(places);
  const Body* other = donor != nullptr && donor->kernel().body ? &*donor->kernel().body : nullptr;
  const std::vector<size_t> offered = other != nullptr ? pure_places(*other) : std::vector<size_t>{};
  const u32 room = places.size() < kMostInstructions ? 1 : 0;
  m.f.test.clear();
  m.f.carry = 0;
  switch (m.random.weighted({4 * room, 3, 3, 2, 2, offered.empty() ? 0 : 12 * room})) {
    case 0: add_instruction(m, true); break;
    case 1: add_instruction(m, true); [[fallthrough]];
    case 2: body[at] = kDeleted; break;
    case 3: rename(m, body[at], 35); break;
    case 4: body[at].guard = body[at].guard.empty() ? read_register(m, Pool::Pred) : ""; break;
    default:
      for (const size_t i : std::span(offered).subspan(m.random.below(offered.size())) | std::views::take(6)) {
        if (Statement s = (*other)[i]; rename(m, s, 100)) m.f.test += print(s);
      }
  }
  insert(body, at, m.f.test);
}

/// Renaming can make one instruction write a register twice, and the ISA does not say which value stays.
void drop_double_writes(Body& body) {
  for (Statement& s : body) {
    std::set<std::string_view> written;
    bool twice = false;
    each_written(s, [&](std::string_view name) { twice = twice || (name != "_" && !written.insert(name).second); });
    if (twice) s = kDeleted;
  }
}

}  // namespace

void mutate(Program& program, const Program* donor, const Platform& platform, Random& random) {
  if (is_private(program)) return mutate_users_kernel(program, platform, random);
  // A user's code must not get into a program that has no such mark.
  if (donor != nullptr && is_private(*donor)) donor = nullptr;
  const Profile& profile = random.pick(profiles());
  Maker m{random, platform, draw_policy(profile, platform, random)};
  std::optional<Body>& body = program.kernel().body;
  if (!body) return;
  take_registers(m, *body);
  if (!m.has(Pool::Pred) || !m.has(Pool::B32)) return;
  for (u32 i = random.between(2, 10); i > 0; --i) mutate_once(m, *body, donor);
  drop_double_writes(*body);
  tidy(program);
}

}  // namespace warpsmith::ptx
