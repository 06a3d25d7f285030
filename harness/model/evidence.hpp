// What was measured of one sample. Grouping is a pure function of such records.
#pragma once

#include "harness/model/sample.hpp"

namespace warpsmith {

struct Evidence {
  std::string language;  ///< Empty for a user's source.
  u64 source_hash = 0;
  bool needs_unit = false;
  Failure failure;
  Setup setup;
  std::string optimizer;               ///< Of its compiler, as in "NVVM".
  std::vector<std::string> front_end;  ///< The flags of its level that shape the PTX.
  bool emulated = false;

  Stage stage = Stage::Unknown;
  bool certain = true;
  bool shown_again = true;
  std::string header;
  std::vector<Row> levels;
  std::vector<Row> toolkits;
  std::vector<Row> architectures;
  std::string regressed_in;  ///< The first version that has it, if an older one is right.

  Signature signature;
  Traits leftovers;
  std::vector<Explanation> explanations;
  std::set<std::string> partial_explanations;
};

}  // namespace warpsmith
