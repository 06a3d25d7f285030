// Child processes under limits of time, memory and output.
#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "harness/sandbox/spawner.hpp"
#include "harness/support/files.hpp"
#include "harness/support/parallel.hpp"

namespace warpsmith {

struct Limits {
  double seconds = 120;             ///< Of the clock, for one wait, while warpsmith itself runs.
  unsigned cpu_seconds = 0;         ///< For the process's life; zero for no limit.
  size_t memory = size_t{4} << 30;  ///< Resident, with its descendants. The driver maps far more than it uses.
  size_t output = size_t{512} << 20;
};

enum class Ending : std::uint8_t {
  Exited,
  Signalled,
  CpuLimit,
  TimeLimit,
  MemoryLimit,
  OutputLimit,
  Killed,  ///< From outside, as by the kernel when memory runs out.
};

struct Exit {
  Ending ending = Ending::Exited;
  int code = 0;  ///< The status or the signal.
  double cpu_seconds = 0;
  std::string output;
  std::string errors;  ///< The start and the end, if there was much.

  [[nodiscard]] bool ok() const { return ending == Ending::Exited && code == 0; }
  /// As in "was killed by SIGSEGV".
  [[nodiscard]] std::string describe() const;
};

struct Command {
  /// The arguments of warpsmith-child. tool() makes those that run another program.
  std::vector<std::string> arguments;
  Limits limits{};
  /// The one folder that the child may write to, and its working folder. Empty: it may write nowhere.
  fs::path scratch{};
  std::vector<std::string> environment{};  ///< NAME=value, on top of this process's.
};

enum class Reach : std::uint8_t {
  Scratch,
  Gpu,         ///< Also the GPU's device files.
  Everything,  ///< No confinement: for an installer that the user asked for.
};

/// The arguments that run another program in the sandbox.
std::vector<std::string> tool(std::vector<std::string> argv, Reach reach = Reach::Scratch);

/// Owns what all children share.
class Sandbox {
 public:
  Sandbox();

  /// Runs a command to its end.
  Exit run(const Command& command, std::string_view input = "");
  /// The protections that this machine lacks.
  std::vector<std::string> gaps();

  /// Makes every wait, now and later, kill its child and throw Cancelled.
  void cancel() { cancelled_ = true; }
  [[nodiscard]] bool cancelled() const { return cancelled_; }
  [[nodiscard]] const fs::path& child_program() const { return child_; }

 private:
  friend class Process;
  Spawner spawner_;
  fs::path child_;
  std::atomic<bool> cancelled_ = false;
};

/// A running child. Destroying it kills its whole process group.
class Process {
 public:
  Process(Sandbox& sandbox, const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void send(std::string_view bytes) { input_.append(bytes); }
  /// Feeds and drains the child until `enough` accepts its output. False if the child ended or was ended first.
  bool await(const std::function<bool(std::string_view)>& enough);
  std::string& output() { return exit_.output; }
  /// Closes the child's input and waits for its end.
  Exit finish();

 private:
  void transfer();
  void enforce(double waited);
  void stop(Ending why);
  bool reap(bool block);

  Sandbox& sandbox_;
  Limits limits_;
  pid_t pid_ = 0;
  FileDescriptor stdin_;
  FileDescriptor stdout_;
  FileDescriptor stderr_;
  std::string input_;
  size_t sent_ = 0;
  bool last_input_ = false;
  Stopwatch since_memory_check_;
  Exit exit_;
};

}  // namespace warpsmith
