// Takes the files of a corpus through a lab, a unit at a time.
#pragma once

#include "harness/lab/lab.hpp"

namespace warpsmith {

struct LoadedBatch {
  const SourceFormat* format;  ///< Of all its cases.
  std::vector<Case> cases{};
  std::vector<size_t> places{};  ///< Of each case, among the files.
};

/// Calls `work` on all cores, and tells `progress` now and then how many programs are `done`, as in "built".
/// Returns, for each file, why it is left out: it is damaged, or one of the labs cannot build it. Mostly that is empty.
std::vector<std::string> in_batches(std::span<const Lab> labs, std::span<const fs::path> files, std::string_view done,
                                    const Announce& progress, const std::function<void(const LoadedBatch&)>& work);

/// Tells the user how far a long job is, every ten seconds. Safe to use from many threads.
class Ticker {
 public:
  Ticker(const Announce& progress, std::string_view verb, size_t total)
      : progress_(progress), verb_(verb), total_(total) {}
  void add(size_t programs);

 private:
  const Announce& progress_;
  std::string_view verb_;
  size_t total_;
  std::mutex mutex_;
  size_t done_ = 0;
  Stopwatch since_line_;
};

}  // namespace warpsmith
