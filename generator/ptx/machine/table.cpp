#include "generator/ptx/machine/table.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "generator/ptx/machine/image.hpp"

namespace warpsmith::ptx {
namespace {

using Words = std::initializer_list<std::string_view>;

std::optional<u8> index_in(std::string_view word, Words words) {
  const auto* found = std::ranges::find(words, word);
  return found != words.end() ? std::optional(static_cast<u8>(found - words.begin())) : std::nullopt;
}

/// The set of relations for which a comparison holds.
std::optional<u8> comparison_named(std::string_view word) {
  // Each stands at the index whose bits are its relations.
  const auto index =
      index_in(word, {"", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  return index ? index : index_in(word, {"", "lo", "", "ls", "hi", "", "hs"});
}

/// Returns the modifier's class, or zero for a part of the row's name.
unsigned read_modifier(std::string_view part, bool compares, Modifiers& m) {
  if (const auto mode = index_in(part, {"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"})) {
    m.rounding = static_cast<Rounding>(*mode % 4);
    m.integral = *mode >= 4;
    return kRounding;
  }
  if (part == "rna") {
    m.rounding = Rounding::Away;
    return kRounding;
  }
  if (part == "satfinite" || part == "relu") {
    (part == "relu" ? m.relu : m.finite) = true;
    return kClamp;
  }
  if (const auto space = space_named(part)) {
    m.space = *space;
    return kSpace;
  }
  if (const auto length = index_in(part, {"v2", "v4", "v8"})) {
    m.elements = static_cast<u8>(2 << *length);
    return kVector;
  }
  if (const auto relations = compares ? comparison_named(part) : std::nullopt) {
    m.comparison = *relations;
    return kComparison;
  }
  if (const auto combine = compares ? index_in(part, {"and", "or", "xor"}) : std::nullopt) {
    m.combine = static_cast<Combine>(*combine + 1);
    return kComparison;
  }
  if (index_in(part, {"volatile", "relaxed", "acquire", "release", "acq_rel", "sc", "cv", "cg"})) {
    m.ordered = true;
    return kOrdering;
  }
  m.has_policy = m.has_policy || part == "L2::cache_hint";
  m.noncoherent = m.noncoherent || part == "nc";
  if (index_in(part, {"weak", "cta", "cluster", "gpu", "gl", "sys", "nc", "ca", "cs", "lu", "wb", "wt"}) ||
      part.starts_with("L1::") || part.starts_with("L2::"))
    return kOrdering;
  m.flush = m.flush || part == "ftz";
  m.saturate = m.saturate || part == "sat";
  return part == "ftz" ? kFlush : (part == "sat" ? kSaturate : 0);
}

Opcode read_opcode(std::string_view word) {
  Opcode opcode;
  std::string name;
  unsigned used = 0;
  const bool compares = word.starts_with("setp.") || word.starts_with("set.");
  for (const auto piece : std::views::split(word, '.')) {
    const std::string_view part(piece.begin(), piece.end());
    if (part.empty()) return {};
    const unsigned kind = name.empty() ? 0 : read_modifier(part, compares, opcode.modifiers);
    used |= kind;
    if (kind != 0) continue;
    name.append(name.empty() ? "" : ".").append(part);
    const std::string before = std::exchange(opcode.type, part);
    opcode.first_type = name.starts_with("slct.") ? before : opcode.type;
  }
  if (opcode.modifiers.relu && table().contains(name + ".relu")) {
    name += ".relu";
    used &= ~unsigned{kClamp};
  }
  if (opcode.modifiers.saturate && table().contains(name + ".sat")) {
    name += ".sat";
    used &= ~unsigned{kSaturate};
  }
  const auto row = table().find(name);
  if (row == table().end() || (used & ~row->second.takes) != 0) return {};
  opcode.row = &row->second;
  opcode.effect = effect_of(word);
  opcode.form = opcode.row->form + (opcode.modifiers.combine != Combine::None ? "n" : "");
  if (opcode.modifiers.has_policy && !opcode.form.ends_with('*')) opcode.form += 'i';
  return opcode;
}

}  // namespace

const Table& table() {
  static const Table rows = [] {
    Table made;
    for (auto* add :
         {add_integer_rows, add_float_rows, add_conversion_rows, add_small_float_rows, add_memory_rows,
          add_control_rows, add_async_rows, add_matrix_rows, add_warpgroup_rows, add_tensor_rows, add_video_rows})
      add(made);
    return made;
  }();
  return rows;
}

const Opcode* find_opcode(std::string_view word) {
  // A module spells a few hundred opcodes tens of thousands of times.
  constexpr size_t kRemembered = 4096;
  thread_local std::unordered_map<std::string, Opcode> seen;
  if (seen.size() == kRemembered) seen.clear();
  const auto [entry, is_new] = seen.try_emplace(std::string(word));
  if (is_new) entry->second = read_opcode(word);
  return entry->second.row != nullptr ? &entry->second : nullptr;
}

}  // namespace warpsmith::ptx
