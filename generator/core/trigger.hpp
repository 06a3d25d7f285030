// Triggers: what a program is made of, in terms coarse enough to describe a compiler bug.
#pragma once

#include <map>
#include <set>
#include <string>

#include "generator/core/scalar.hpp"

namespace warpsmith {

/// A trait is an operation's family, as in "mul_hi", or a construct, as in "goto-into-loop".
using Traits = std::set<std::string>;

/// A trait, or a pair of them: a result of the first reaches an operand of the second.
struct Trigger {
  std::string first;
  std::string second;  ///< Empty unless it is a pair.

  // NOLINTBEGIN(google-explicit-constructor): every trait is a trigger.
  Trigger(std::string trait = "", std::string consumer = "") : first(std::move(trait)), second(std::move(consumer)) {}
  // NOLINTEND(google-explicit-constructor)
  bool operator==(const Trigger&) const = default;
  /// In the order of their texts.
  auto operator<=>(const Trigger& other) const {
    return first == other.first ? second <=> other.second : text() <=> other.text();
  }
  [[nodiscard]] bool is_pair() const { return !second.empty(); }
  /// As findings store it: "mul_hi" or "mul_hi>add64".
  [[nodiscard]] std::string text() const { return is_pair() ? first + ">" + second : first; }
  static Trigger from_text(const std::string& text) {
    const size_t arrow = text.find('>');
    return {text.substr(0, arrow), arrow == std::string::npos ? "" : text.substr(arrow + 1)};
  }
};
using Triggers = std::set<Trigger>;

/// What it says about a bug if hiding a trigger cures it.
enum class Role : u8 {
  Cause,
  Scaffolding,  ///< Little: it mostly carries a wrong value to the output.
  Divergence,   ///< Much: it changes how threads part and meet, so any change near it may cure its bug by chance.

};

struct TriggerFacts {
  u32 percent = 0;  ///< Of generated programs that have it.
  Role role = Role::Cause;
  bool intrinsic = false;  ///< An operation other than the operators of C++, min, max and abs.

  /// Hiding what most programs have changes too much to prove anything.
  [[nodiscard]] bool common() const { return percent >= 50; }
  /// Two failures seldom both need it by chance.
  [[nodiscard]] bool rare() const { return percent <= 6; }
};

/// How common each trigger is in a sample of programs.
class Shares {
 public:
  explicit Shares(const auto& triggers_of_program_number) {
    for (u32 i = 0; i < kPrograms; ++i) {
      for (const Trigger& trigger : triggers_of_program_number(i)) ++counts_[trigger];
    }
  }
  [[nodiscard]] u32 percent_with(const Trigger& trigger) const {
    const auto found = counts_.find(trigger);
    return found != counts_.end() ? 100 * found->second / kPrograms : 0;
  }

 private:
  static constexpr u32 kPrograms = 200;
  std::map<Trigger, u32> counts_;
};

}  // namespace warpsmith
