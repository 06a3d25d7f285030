#include "harness/support/usage.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

#include "harness/support/files.hpp"

namespace warpsmith {
namespace {

/// Bounds the walk if a tool forks without end.
constexpr size_t kMaxDescendants = 4096;

std::vector<pid_t> with_descendants(pid_t root) {
  std::vector<pid_t> all{root};
  for (size_t i = 0; i < std::min(all.size(), kMaxDescendants); ++i) {
    std::error_code gone;
    for (fs::directory_iterator task(fmt::format("/proc/{}/task", all[i]), gone); !gone && task != end(task);
         task.increment(gone)) {
      std::ifstream children(task->path() / "children");
      for (pid_t child = 0; children >> child;) {
        if (std::ranges::count(all, child) == 0) all.push_back(child);
      }
    }
  }
  return all;
}

double cpu_seconds_of(pid_t pid) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), line);
  // The name may hold spaces. After it, the times are the twelfth and thirteenth field.
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int i = 0; i < 11; ++i) fields >> skipped;
  double user = 0;
  double system = 0;
  fields >> user >> system;
  return (user + system) / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

}  // namespace

size_t resident_bytes(pid_t pid) {
  size_t all = 0;
  for (const pid_t one : with_descendants(pid)) {
    size_t pages = 0;
    std::ifstream(fmt::format("/proc/{}/statm", one)) >> pages >> pages;
    all += pages;
  }
  return all * static_cast<size_t>(::sysconf(_SC_PAGESIZE));
}

double cpu_seconds_with_children() {
  rusage ended{};
  ::getrusage(RUSAGE_CHILDREN, &ended);
  double seconds = 0;
  for (const timeval& time : {ended.ru_utime, ended.ru_stime})
    seconds += static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
  for (const pid_t pid : with_descendants(::getpid())) seconds += cpu_seconds_of(pid);
  return seconds;
}

size_t peak_memory() {
  // getrusage would count the process that started this one too.
  std::ifstream status("/proc/self/status");
  size_t kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  return kilobytes << 10;
}

}  // namespace warpsmith
