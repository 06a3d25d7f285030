#include "harness/sandbox/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "generator/core/text.hpp"
#include "harness/sandbox/confine.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/usage.hpp"

namespace warpsmith {
namespace {

constexpr int kTickMilliseconds = 25;
/// A step of a wait that takes longer, in seconds, has been stopped or frozen from outside. That time is not the
/// child's.
constexpr double kLongestStep = 0.5;
constexpr size_t kErrorsKept = size_t{64} << 10;

struct Pipe {
  FileDescriptor read;
  FileDescriptor write;

  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
      throw MachineError("cannot make a pipe: " + error_text(errno) + "; lower --jobs");
    read = FileDescriptor(ends[0]);
    write = FileDescriptor(ends[1]);
  }
};

std::vector<std::string> child_environment(const Command& command) {
  std::vector<std::string> entries = command.environment;
  entries.push_back(fmt::format("{}={}", kScratchVariable, command.scratch.string()));
  entries.push_back(fmt::format("{}={}", kCpuSecondsVariable, command.limits.cpu_seconds));
  if (!command.scratch.empty()) entries.push_back("TMPDIR=" + command.scratch.string());
  // A cache would write outside the sandbox, and could answer in the compiler's place.
  entries.insert(entries.end(), {"CUDA_CACHE_DISABLE=1", "LC_ALL=C"});
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view entry = *inherited;
    const std::string_view name = entry.substr(0, entry.find('=') + 1);
    if (std::ranges::none_of(entries, [&](const std::string& own) { return own.starts_with(name); }))
      entries.emplace_back(entry);
  }
  return entries;
}

void drain(FileDescriptor& from, std::string& to) {
  std::array<char, 1 << 16> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init): read fills it.
  const ssize_t got = ::read(from.get(), chunk.data(), chunk.size());
  if (got > 0) to.append(chunk.data(), static_cast<size_t>(got));
  if (got == 0 || (got < 0 && errno != EINTR)) from.close();
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

}  // namespace

std::string Exit::describe() const {
  switch (ending) {
    case Ending::Exited: return fmt::format("exited with status {}", code);
    case Ending::Signalled:
      return fmt::format("was killed by SIG{}", ::sigabbrev_np(code) != nullptr ? ::sigabbrev_np(code) : "?");
    case Ending::CpuLimit: return "ran past its limit of CPU time";
    case Ending::TimeLimit: return "ran past its time limit";
    case Ending::MemoryLimit: return "ran past its memory limit";
    case Ending::OutputLimit: return "wrote too much";
    case Ending::Killed: break;
  }
  return "was killed from outside, perhaps for lack of memory";
}

std::vector<std::string> tool(std::vector<std::string> argv, Reach reach) {
  constexpr std::array roles{"tool", "gpu-tool", "free-tool"};
  argv.insert(argv.begin(), roles.at(static_cast<size_t>(reach)));
  return argv;
}

Sandbox::Sandbox() : child_(program_folder() / "warpsmith-child") {
  if (!fs::exists(child_))
    throw MachineError(child_.string() + " is missing; keep it beside warpsmith, or run scripts/build");
  // A child may die before it has read its input.
  std::signal(SIGPIPE, SIG_IGN);
}

Exit Sandbox::run(const Command& command, std::string_view input) {
  Process process(*this, command);
  process.send(input);
  return process.finish();
}

std::vector<std::string> Sandbox::gaps() { return split(run({.arguments = {"gaps"}}).output, '\n'); }

Process::Process(Sandbox& sandbox, const Command& command) : sandbox_(sandbox), limits_(command.limits) {
  if (sandbox.cancelled()) throw Cancelled();
  Pipe in;
  Pipe out;
  Pipe err;
  std::vector<std::string> argv{sandbox.child_};
  argv.insert(argv.end(), command.arguments.begin(), command.arguments.end());
  pid_ = sandbox.spawner_.spawn({.argv = argv,
                                 .environment = child_environment(command),
                                 .folder = command.scratch.empty() ? "/" : command.scratch.string(),
                                 .stdio = {in.read.get(), out.write.get(), err.write.get()}});
  ::fcntl(in.write.get(), F_SETFL, O_NONBLOCK);
  stdin_ = std::move(in.write);
  stdout_ = std::move(out.read);
  stderr_ = std::move(err.read);
}

Process::~Process() {
  if (pid_ != 0) stop(Ending::Killed);
}

void Process::stop(Ending why) {
  ::kill(-pid_, SIGKILL);
  reap(true);
  exit_.ending = why;
  stdout_.close();
  stderr_.close();
}

bool Process::reap(bool block) {
  // Until the child is reaped its id cannot be given to another process, so its group is killed in between.
  siginfo_t seen{};
  while (::waitid(P_PID, static_cast<id_t>(pid_), &seen, WEXITED | WNOWAIT | (block ? 0 : WNOHANG)) != 0 &&
         errno == EINTR) {
  }
  if (seen.si_pid == 0 && !block) return false;
  ::kill(-pid_, SIGKILL);
  int status = 0;
  rusage usage{};
  ::wait4(std::exchange(pid_, 0), &status, 0, &usage);
  exit_.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  exit_.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  if (!WIFSIGNALED(status)) return true;
  const bool out_of_time = limits_.cpu_seconds != 0 && exit_.cpu_seconds >= limits_.cpu_seconds;
  exit_.ending = Ending::Signalled;
  if (std::ranges::count(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP}, exit_.code) != 0) exit_.ending = Ending::Killed;
  if (exit_.code == SIGXCPU || (exit_.code == SIGKILL && out_of_time)) exit_.ending = Ending::CpuLimit;
  if (exit_.code == SIGXFSZ) exit_.ending = Ending::OutputLimit;
  return true;
}

void Process::transfer() {
  if (sent_ == input_.size()) {
    input_.clear();
    sent_ = 0;
    if (last_input_) stdin_.close();
  }
  std::array<pollfd, 3> fds{
      {{input_.empty() ? -1 : stdin_.get(), POLLOUT, 0}, {stdout_.get(), POLLIN, 0}, {stderr_.get(), POLLIN, 0}}};
  if (::poll(fds.data(), fds.size(), kTickMilliseconds) <= 0) {
    // A descendant may hold the pipes open after the child has ended.
    if (pid_ != 0 && !reap(false)) return;
    if (::poll(&fds[1], 2, 0) > 0) return;
    stdout_.close();
    stderr_.close();
    return;
  }
  if (fds[0].revents != 0) {
    const ssize_t written = ::write(stdin_.get(), input_.data() + sent_, input_.size() - sent_);
    if (written > 0) sent_ += static_cast<size_t>(written);
    if (written < 0 && errno == EPIPE) sent_ = input_.size();
  }
  if (fds[1].revents != 0) drain(stdout_, exit_.output);
  if (fds[2].revents != 0) drain(stderr_, exit_.errors);
  if (exit_.errors.size() > 2 * kErrorsKept) exit_.errors.erase(kErrorsKept / 2, exit_.errors.size() - kErrorsKept);
}

void Process::enforce(double waited) {
  if (sandbox_.cancelled()) throw Cancelled();
  if (pid_ == 0) return;
  if (waited > limits_.seconds) return stop(Ending::TimeLimit);
  if (exit_.output.size() > limits_.output) return stop(Ending::OutputLimit);
  if (since_memory_check_.seconds() < 0.1) return;
  since_memory_check_ = {};
  if (resident_bytes(pid_) > limits_.memory) stop(Ending::MemoryLimit);
}

bool Process::await(const std::function<bool(std::string_view)>& enough) {
  double waited = 0;
  while (!enough(exit_.output)) {
    const Stopwatch step;
    if (stdout_ || stderr_) {
      transfer();
    } else if (pid_ == 0 || reap(false)) {
      return false;
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    enforce(waited += std::min(step.seconds(), kLongestStep));
  }
  return true;
}

Exit Process::finish() {
  last_input_ = true;
  await([](std::string_view) { return false; });
  return std::move(exit_);
}

}  // namespace warpsmith
