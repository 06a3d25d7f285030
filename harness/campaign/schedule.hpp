// Shares a campaign's fresh programs out among its profiles, by what each has lately found.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "generator/grammar/random.hpp"

namespace warpsmith {

/// Safe to use from many threads.
class Schedule {
 public:
  /// A name may stand more than once, for a larger usual share.
  explicit Schedule(const std::vector<std::string>& names);

  /// An index into the names. Each gets from a quarter of its usual weight to four times that.
  size_t pick(Random& random);
  /// Other names are ignored.
  void credit(const std::string& name, double programs, double new_features, double new_bugs);

 private:
  /// Each count fades as the campaign goes on.
  struct Yield {
    double programs = 0;
    double features = 0;
    double bugs = 0;
  };

  std::mutex mutex_;
  std::vector<std::string> names_;
  std::map<std::string, Yield> yields_;
  Yield all_;
  double programs_ever_ = 0;
};

}  // namespace warpsmith
