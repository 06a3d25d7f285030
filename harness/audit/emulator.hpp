// Compares the emulator with the reference, and asks the GPU about each difference.
#pragma once

#include "harness/audit/programs.hpp"

namespace warpsmith {

struct EmulatorAudit {
  struct Difference {
    std::string program;
    std::string level;
    Cell emulated;
    Cell on_gpu = Cell::not_tried("no GPU");
    bool confirmed = false;
    bool same = false;  ///< The GPU fails in the very same way.
    std::string file{};
  };
  u64 invalid = 0;
  u64 agreed = 0;
  std::map<std::string, u64> unsupported;  ///< Programs, by instruction.
  std::vector<Row> not_run;
  std::vector<Difference> differences;
};

/// Programs that differ are saved in `folder`, unless that is empty. With `rotate`, each batch is built at the main
/// level and at one more that has PTX of its own; otherwise at all of the lab's levels.
EmulatorAudit audit_emulator(const Lab& lab, const AuditedPrograms& programs, const fs::path& folder, bool rotate);

}  // namespace warpsmith
