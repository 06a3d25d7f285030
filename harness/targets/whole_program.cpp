#include "harness/targets/whole_program.hpp"

#include "generator/core/text.hpp"
#include "harness/model/whole_program.hpp"
#include "harness/sandbox/confine.hpp"
#include "harness/targets/host.hpp"

namespace warpsmith {
namespace {

/// The watchdog is meant for one kernel. A program also starts CUDA, and has host code and many launches.
constexpr double kProgramShare = 20;
constexpr double kLeastProgramSeconds = 10;
constexpr size_t kMaxProgramOutput = size_t{8} << 20;

Exit run_executable(Sandbox& sandbox, const Execution& execution, const fs::path& folder, std::vector<std::string> argv,
                    Reach reach, std::vector<std::string> variables) {
  const auto& program = std::get<UserProgram>(execution.unit.cases[0]->origin);
  write_scratch_file(folder / "built", execution.code.cubin);
  fs::permissions(folder / "built", fs::perms::owner_all);
  make_folder(folder / "work");
  write_scratch_files(folder / "work", program.data);
  // A process that another thread is just starting may hold the file open, and then it cannot be run. A copy can.
  argv.insert(argv.begin(), {"sh", "-c", fmt::format("cd work && cp ../built {} && exec \"$@\"", kProgramName), "sh"});
  argv.push_back(fmt::format("./{}", kProgramName));
  argv.insert(argv.end(), program.arguments.begin(), program.arguments.end());
  return sandbox.run({.arguments = tool(argv, reach),
                      .limits = {.seconds = std::max(kProgramShare * execution.watchdog_seconds, kLeastProgramSeconds),
                                 .memory = size_t{32} << 30,
                                 .output = kMaxProgramOutput},
                      .scratch = folder,
                      .environment = std::move(variables)});
}

Outcome program_outcome(const Exit& exit) {
  if (exit.ending == Ending::TimeLimit) return failed(Kind::KernelHang, "the program does not end", exit.errors);
  const bool started = exit.code != kChildCannotRun && !contains(exit.errors, "error while loading shared libraries") &&
                       !contains(exit.errors, fmt::format("exec: ./{}", kProgramName));
  if (!started || (exit.ending != Ending::Exited && exit.ending != Ending::Signalled))
    return inconclusive("the program " + exit.describe() + ": " + printable(exit.errors), exit.errors);
  return {.state = Outcome::State::Ran,
          .log = exit.errors,
          .outputs = {program_output(exit.output, exit.code + (exit.ending == Ending::Signalled ? 128 : 0))}};
}

}  // namespace

fs::path emulated_runtime() { return program_folder() / "libwarpsmith-cudart.so"; }

Outcome run_on_gpu(Sandbox& sandbox, const Execution& execution, const fs::path& folder,
                   std::vector<std::string> watcher) {
  std::vector<std::string> variables;
  if (execution.level.needs_driver()) variables.emplace_back(kForceJit);
  if (execution.hide_gpu) variables.emplace_back("CUDA_VISIBLE_DEVICES=");
  return program_outcome(run_executable(sandbox, execution, folder, std::move(watcher), Reach::Gpu, variables));
}

Outcome run_emulated(Sandbox& sandbox, const Execution& execution) {
  const TemporaryFolder scratch;
  write_scratch_file(scratch.path() / kRequestFile,
                     wire::pack(RunRequest{execution.code.ptx, execution.watchdog_seconds, {}, execution.sanitizer}));
  fs::create_directory_symlink(emulated_runtime().parent_path(), scratch.path() / "runtime");
  Execution patient = execution;
  patient.watchdog_seconds *= 3;
  const Exit exit = run_executable(sandbox, patient, scratch.path(), {}, Reach::Scratch,
                                   {"LD_LIBRARY_PATH=../runtime:" + environment("LD_LIBRARY_PATH"), kAsanOptions});
  if (auto complaint = sanitizer_outcome(exit.errors)) return *complaint;
  Outcome outcome = program_outcome(exit);
  if (outcome.state == Outcome::State::Inconclusive) return outcome;
  if (!fs::exists(scratch.path() / kReplyFile))
    return {.detail = "a program that " + exit.describe(), .obstacle = Obstacle::Unsupported};
  const std::string packed = read_file(scratch.path() / kReplyFile);
  std::string_view message = packed;
  const RunReply reply = wire::unpack<RunReply>(message).value_or(
      RunReply{.result = RunReply::Result::MachineFault, .message = "the emulator's answer is cut short"});
  if (reply.result != RunReply::Result::Done) return outcome_of(reply);
  if (!outcome.outputs.empty()) outcome.outputs[0].trace = reply.output.trace;
  return outcome;
}

}  // namespace warpsmith
