// Tries one thing that the sandbox limits. Exits with 0 if it was allowed.
#include <fcntl.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string_view>
#include <vector>

int main(int argc, char** argv) {
  const std::string_view what = argc > 1 ? argv[1] : "";
  // Making the socket is the test. It is never connected.
  if (what == "socket") return socket(AF_INET, SOCK_STREAM, 0) >= 0 || socket(AF_INET6, SOCK_DGRAM, 0) >= 0 ? 0 : 1;
  if (what == "write") return open(argv[2], O_WRONLY | O_CREAT, 0600) >= 0 ? 0 : 1;
  if (what == "remove") return unlink(argv[2]) == 0 ? 0 : 1;
  if (what == "huge-file") return ftruncate(open("huge", O_WRONLY | O_CREAT, 0600), off_t{2} << 30) == 0 ? 0 : 1;
  // Runs a program as on a kernel from before Landlock.
  if (what == "old-kernel") {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
    seccomp_load(filter);
    return execv(argv[2], argv + 2);
  }
  if (what == "crash") std::raise(SIGSEGV);
  if (what == "exit-11") return 11;
  if (what == "core") {
    rlimit limit{};
    getrlimit(RLIMIT_CORE, &limit);
    return limit.rlim_max > 1 ? 0 : 1;
  }
  for (volatile bool spin = what == "spin"; spin;) {
  }
  for (int line = 0; what == "flood" && line < 100000000; ++line) std::puts("more and more");
  const std::vector<char> hoard(what == "hoard" ? size_t{256} << 20 : 1, 1);
  if (what == "grandchild") {
    const pid_t child = fork();
    if (child != 0) std::printf("%d\n", child);
    std::fflush(stdout);
  }
  sleep(100);
  return hoard.back();
}
