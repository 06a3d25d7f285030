// Starts child processes, all from one thread that lives as long as the spawner. Boost.Process is not safe to
// spawn from several threads, and a child's parent-death signal fires when the thread that started it ends.
#pragma once

#include <sys/types.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace warpsmith {

class Spawner {
 public:
  Spawner();
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner();

  struct Request {
    std::vector<std::string> argv;
    std::vector<std::string> environment;  ///< NAME=value
    std::string folder;
    std::array<int, 3> stdio;
  };

  /// The child leads a process group of its own, and dies with this process. The caller must reap it.
  pid_t spawn(const Request& request);

 private:
  struct Thread;
  std::unique_ptr<Thread> thread_;
};

}  // namespace warpsmith
