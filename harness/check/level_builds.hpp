// A user's file, built once at each level for all of its kernels and launches.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

/// Safe to use from many threads.
class LevelBuilds {
 public:
  LevelBuilds(const Lab& lab, const Case& source, Levels levels);

  [[nodiscard]] const Lab& lab() const { return lab_; }
  /// One for each level. The case has the same source. Levels that make the same code run once.
  [[nodiscard]] std::vector<Outcome> run(const Case& subject) const;

 private:
  Lab lab_;
  Levels levels_;
  std::vector<Build> builds_;
};

}  // namespace warpsmith
