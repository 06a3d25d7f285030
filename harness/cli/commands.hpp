// The commands, each in a file of its own, and what they share.
#pragma once

#include "harness/cli/arguments.hpp"
#include "harness/model/bug.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith::cli {

void add_run(Arguments& top);
void add_status(Arguments& top);
void add_report(Arguments& top);
void add_show(Arguments& top);
void add_mark(Arguments& top);
void add_compare(Arguments& top);
void add_merge(Arguments& top);
void add_corpus(Arguments& top);
void add_completion(Arguments& top);
void add_generate(Arguments& top);
void add_check(Arguments& top);
void add_reduce(Arguments& top);
void add_interesting(Arguments& top);
void add_group(Arguments& top);
void add_blame(Arguments& top);
void add_export(Arguments& top);
void add_catalogue(Arguments& top);
void add_audit(Arguments& top);
void add_toolkits(Arguments& top);
void add_doctor(Arguments& top);
void add_bench(Arguments& top);

/// A sandbox that Ctrl-C and SIGTERM cancel. A second signal ends the process at once.
class InterruptibleSandbox : public Sandbox {
 public:
  InterruptibleSandbox();
  InterruptibleSandbox(const InterruptibleSandbox&) = delete;
  InterruptibleSandbox& operator=(const InterruptibleSandbox&) = delete;
  ~InterruptibleSandbox();

 private:
  Sandbox* outer_;
};

/// A line on standard error.
void say(std::string_view line);
/// Says which toolkit and target were chosen, and what goes unchecked or unprotected. Throws as Lab::refuse_mps does.
void introduce(const Lab& lab);

/// As in "NVRTC 13.0.88 for sm_90, target gpu".
std::string gate_subject(const Lab& lab);

/// The status of a gate at which nothing has failed. Throws MachineError if the lab has left ptxas untested.
int pass_gate(const Lab& lab);

/// Chooses the compiler of the bugs, if they all have one and the user has given none.
LabOptions with_common_compiler(LabOptions given, std::span<const Bug> bugs);
/// For a command that would change a finding which it cannot reproduce.
MachineError does_not_show(const Sample& sample);

}  // namespace warpsmith::cli
