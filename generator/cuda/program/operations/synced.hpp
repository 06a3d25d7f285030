// Builds the rows whose meaning is a kind of Sync.
#pragma once

#include "generator/cuda/program/operations/rows.hpp"

namespace warpsmith {

struct SyncOperand {
  Scalar type = Scalar::U32;
  Passing passing{};
};

inline SyncOperand source_in(Region region, u32 alignment) {
  return {.passing = {Passing::Mode::Source, 1, true, region, alignment}};
}
inline SyncOperand target_in(Region region, u32 alignment) {
  return {.passing = {Passing::Mode::Target, 1, true, region, alignment}};
}
inline SyncOperand gate_in(Region region) { return {Scalar::U64, target_in(region, 8).passing}; }

/// What the rows of one family have in common.
struct SyncFamily {
  Feature feature;
  std::string family;
  u32 arch;
  u32 toolkit = 0;
  SyncScope scope = SyncScope::Block;

  Operation operator()(Sync sync, const std::string& name, const std::string& ptx,
                       const std::vector<SyncOperand>& operands = {}, u32 amount = 0) const {
    Operation row{.name = name,
                  .ptx = ptx,
                  .feature = feature,
                  .family = family,
                  .arch = arch,
                  .toolkit = toolkit,
                  .effect = Effect::Sync,
                  .sync = sync,
                  .amount = amount,
                  .scope = scope};
    for (const SyncOperand& operand : operands) {
      row.params.push_back(operand.type);
      row.passing.push_back(operand.passing);
    }
    return row;
  }
};

}  // namespace warpsmith
