// Shares a campaign's time out among its profiles, or its levels, by what each has lately found.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "generator/core/random.hpp"

namespace warpsmith {

/// Safe to use from many threads.
class Schedule {
 public:
  /// A name may stand more than once, for a larger usual share.
  explicit Schedule(const std::vector<std::string>& names);

  struct Yield {
    double programs = 0;
    double seconds = 0;   ///< Of compiling.
    double features = 0;  ///< New ones.
    double bugs = 0;
  };

  /// An index into the names. Each gets from a quarter of its usual share of the time to four times that. So one that
  /// is slow to compile, as with headers, gets fewer programs.
  size_t pick(Random& random);
  [[nodiscard]] const std::string& name(size_t index) const { return names_.at(index); }
  /// Other names are ignored. Each count fades as the campaign goes on.
  void credit(const std::string& name, const Yield& more);

 private:
  std::mutex mutex_;
  std::vector<std::string> names_;
  std::map<std::string, Yield> yields_;
  Yield all_;
  double programs_ever_ = 0;
};

}  // namespace warpsmith
