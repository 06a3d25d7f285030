// Which levels a campaign's batch is built at: always the witness and the main level, and now and then a third.
#pragma once

#include "harness/campaign/schedule.hpp"
#include "harness/lab/lab.hpp"

namespace warpsmith {

/// Safe to use from many threads. Levels that the user has chosen are taken as they are.
class LevelTurns {
 public:
  /// If `guided`, time shifts toward the levels that have shown bugs which the main level does not.
  LevelTurns(const Lab& lab, bool guided);

  Levels pick(u64 round);
  void credit_batch(const Levels& levels, double programs, double seconds);
  void credit_bug(const std::string& level) { schedule_.credit(level, {.bugs = 1}); }

 private:
  const Lab& lab_;
  bool guided_;
  Levels rotation_;
  std::vector<std::string> names_;  ///< Those of the rotation, and then an empty one for each turn without a third.
  Schedule schedule_;
};

}  // namespace warpsmith
