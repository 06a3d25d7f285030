#include "harness/sandbox/spawner.hpp"

#include <sys/prctl.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <boost/process/v2/process.hpp>
#include <csignal>
#include <future>
#include <thread>

#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

namespace bp = boost::process::v2;

/// Runs between vfork and exec, so it makes system calls and nothing else.
struct ChildSetup {
  const Spawner::Request& request;
  const char* const* environment;
  pid_t parent;

  template <class Launcher, class... Rest>
  boost::system::error_code on_setup(Launcher& launcher, Rest&&... /*unused*/) const {
    launcher.env = environment;
    return {};
  }

  template <class... Rest>
  boost::system::error_code on_exec_setup(Rest&&... /*unused*/) const {
    bool ok = ::setpgid(0, 0) == 0 && ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent &&
              ::chdir(request.folder.c_str()) == 0;
    for (int fd = 0; fd < 3; ++fd) ok = ok && ::dup2(request.stdio[static_cast<size_t>(fd)], fd) == fd;
    return {ok ? 0 : errno, boost::system::system_category()};
  }
};

pid_t launch(boost::asio::io_context& context, const Spawner::Request& request) {
  std::vector<const char*> environment;
  environment.reserve(request.environment.size() + 1);
  for (const std::string& entry : request.environment) environment.push_back(entry.c_str());
  environment.push_back(nullptr);
  const std::vector arguments(request.argv.begin() + 1, request.argv.end());
  boost::system::error_code error;
  auto child = bp::posix::vfork_launcher()(context.get_executor(), error, bp::filesystem::path(request.argv[0]),
                                           arguments, ChildSetup{request, environment.data(), ::getpid()});
  if (error)
    throw MachineError("cannot start " + request.argv[0] + ": " + error.message() +
                       (error.value() == EAGAIN ? "; raise `ulimit -u`, or lower --jobs" : ""));
  const pid_t pid = child.id();
  child.detach();
  return pid;
}

}  // namespace

struct Spawner::Thread {
  boost::asio::io_context context{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keep_running{context.get_executor()};
  std::jthread thread{[this] { context.run(); }};
};

Spawner::Spawner() : thread_(std::make_unique<Thread>()) {}

Spawner::~Spawner() { thread_->keep_running.reset(); }

pid_t Spawner::spawn(const Request& request) {
  std::packaged_task<pid_t()> task([&] { return launch(thread_->context, request); });
  std::future<pid_t> result = task.get_future();
  boost::asio::post(thread_->context, [started = std::move(task)]() mutable { started(); });
  return result.get();
}

}  // namespace warpsmith
