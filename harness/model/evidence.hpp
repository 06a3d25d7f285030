// What was measured of one sample. Grouping is a pure function of such records.
#pragma once

#include "harness/model/sample.hpp"

namespace warpsmith {

struct Evidence {
  std::string language;  ///< Empty for a user's source.
  u64 source_hash = 0;
  bool reduced = true;
  Failure failure;
  std::string optimizer;         ///< Of its compiler, as in "NVVM".
  Stage stage = Stage::Unknown;  ///< Unknown also where blame is not certain.
  std::string header;            ///< For Stage::Header: the faulty line.
  std::vector<Row> levels;
  std::vector<Row> toolkits;  ///< The oldest first.
  Signature signature;
  std::vector<Explanation> explanations;
  std::set<std::string> partial_explanations;
};

}  // namespace warpsmith
