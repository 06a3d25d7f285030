// warpsmith-child: the process in which a compiler, the driver or another tool runs.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <span>

#include "generator/core/text.hpp"
#include "harness/children/child/roles.hpp"
#include "harness/sandbox/confine.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

void play(std::span<char*> arguments) {
  const std::string role = arguments.size() > 1 ? arguments[1] : "";
  if (role == "gaps") {
    for (const std::string& gap : confine(false)) std::puts(gap.c_str());
    std::fflush(stdout);
    return;
  }
  if (role == "execute" || role == "execute-watched") return serve_executor(role == "execute");
  if (role == "emulate") return serve_emulator();
  if (role == "jit") return serve_jit();
  if (role == "link" && arguments.size() > 3) return serve_link(arguments[2], arguments[3]);
  if (arguments.size() > 2) {
    if (role == "compile") return serve_compile(arguments[2]);
    if (role == "probe") return serve_probe(arguments[2]);
    if (role.ends_with("tool")) {
      if (role != "free-tool") confine(role == "gpu-tool");
      std::signal(SIGPIPE, SIG_DFL);
      ::execvp(arguments[2], &arguments[2]);
      throw MachineError(std::string("cannot start ") + arguments[2] + ": " + error_text(errno));
    }
  }
  throw UsageError("this is a helper that warpsmith starts by itself");
}

}  // namespace
}  // namespace warpsmith

int main(int argc, char** argv) {
  try {
    warpsmith::play({argv, static_cast<size_t>(argc)});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    ::_exit(warpsmith::kChildCannotRun);
  }
  // The libraries' destructors take time and do nothing of use.
  ::_exit(0);
}
