// Gets second opinions on whether many programs are well defined.
#pragma once

#include "harness/audit/programs.hpp"

namespace warpsmith {

struct OpinionAudit {
  struct Counts {
    u64 clean = 0;
    u64 not_run = 0;
    u64 objections = 0;
  };
  u64 invalid = 0;
  std::map<std::string, Counts> by_tool;
  std::vector<TextRow> objections;  ///< By program.
};

struct OpinionsWanted {
  bool host = true;
  bool races = false;
};

/// compute-sanitizer is asked too, where it can run. `note` gets each reason why a tool could not run, once.
OpinionAudit audit_opinions(const Lab& lab, const AuditedPrograms& programs, OpinionsWanted wanted,
                            const Announce& note);

}  // namespace warpsmith
