// Cache hints, which change no result, on any instruction that reaches global memory.
#pragma once

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {

/// An instruction, in the parts between which a hint goes.
struct Hintable {
  std::string opcode;
  std::string type;
  std::string operands;
  std::string address;   ///< The operand that is in global memory.
  std::string before{};  ///< Declarations and instructions.

  [[nodiscard]] std::string plain() const {
    const std::string instruction = opcode + type + " " + operands + ";";
    return before.empty() ? instruction : "{ " + before + instruction + " }";
  }
};

/// The row with another spelling. `family` is added to its own.
inline Operation with_hint(Operation row, const Hintable& hinted, const std::string& name, const std::string& family) {
  row.plain = row.name;
  row.name += "_" + name;
  row.family += "_" + family;
  row.feature = Feature::CacheControl;
  row.arch = std::max(row.arch, 80U);
  row.ptx = hinted.plain();
  return row;
}

/// With a qualifier such as "L1::evict_last".
inline Operation with_qualifier(Operation row, Hintable instruction, const std::string& qualifier,
                                const std::string& family) {
  instruction.opcode += "." + qualifier;
  return with_hint(std::move(row), instruction, qualifier.substr(qualifier.rfind(':') + 1), family);
}

/// With a cache policy. Rows take the kinds of policy in turn. Stored programs rely on which row has which, so add
/// new rows after those of the same file.
inline Operation with_policy(Operation row, Hintable instruction, size_t turn) {
  const std::array<std::string, 7> policies{
      "fractional.L2::evict_first.b64 policy, 1.0",
      "fractional.L2::evict_last.b64 policy, 0.5",
      "fractional.L2::evict_normal.b64 policy",
      "fractional.L2::evict_last.L2::evict_first.b64 policy, 0.25",
      "range.global.L2::evict_last.L2::evict_first.b64 policy, [" + instruction.address + "], 16, 32",
      "fractional.L2::evict_unchanged.b64 policy, 1.0",
      "fractional.L2::evict_first.L2::evict_unchanged.b64 policy, 0.75"};
  instruction.before += ".reg .b64 policy; createpolicy." + policies.at(turn % policies.size()) + "; ";
  instruction.opcode += ".L2::cache_hint";
  instruction.operands += ", policy";
  return with_hint(std::move(row), instruction, "policy", "policy");
}

}  // namespace warpsmith
