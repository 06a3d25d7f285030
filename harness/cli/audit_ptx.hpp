// warpsmith audit --ptx: compares the emulator with the reference, and asks the GPU about each difference.
#pragma once

#include <map>
#include <mutex>

#include "harness/cli/output.hpp"
#include "harness/execute/lab.hpp"

namespace warpsmith::cli {

class PtxAudit {
 public:
  /// Programs that differ are saved in `folder`, unless that is empty.
  PtxAudit(Lab& lab, fs::path folder, bool rotate_levels);

  /// `round` chooses the levels. Safe to call from many threads.
  void add(std::span<const Case> cases, std::span<const std::string> names, u64 round);
  /// Prints the result, and returns the exit status.
  [[nodiscard]] int report(u64 programs, u64 invalid, bool json) const;

 private:
  struct Difference {
    std::string program;
    std::string level;
    std::string emulated;
    std::string on_gpu;
    bool confirmed = false;
    bool same = false;  ///< The GPU fails in the very same way.
    std::string file{};
  };

  [[nodiscard]] std::vector<Configuration> levels(u64 round) const;
  Difference examine(const Case& subject, const std::string& name, const Outcome& emulated);

  Lab& lab_;
  fs::path folder_;
  bool rotate_levels_;
  std::mutex mutex_;
  u64 agreed_ = 0;
  std::map<std::string, u64> unsupported_;
  std::vector<Row> not_run_;
  std::vector<Difference> differences_;
};

}  // namespace warpsmith::cli
