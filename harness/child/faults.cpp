// Names the place where a compiler crashed. The libraries are stripped, so the place is an offset.
#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <string_view>

#include "harness/child/roles.hpp"
#include "harness/sandbox/compile_protocol.hpp"

namespace warpsmith {
namespace {

// These calls are not safe in a handler in general. The process is lost either way, and the parent limits its time.
void print_place(int signal) {
  std::array<void*, 32> frames{};
  const int depth = ::backtrace(frames.data(), frames.size());
  for (int i = 0; i < depth; ++i) {
    void* frame = frames[static_cast<size_t>(i)];
    Dl_info library{};
    if (::dladdr(frame, &library) == 0 || library.dli_fname == nullptr) continue;
    std::string_view name = library.dli_fname;
    name.remove_prefix(name.rfind('/') + 1);
    // A crash in abort() or memcpy() belongs to their caller.
    if (name.starts_with("warpsmith-child") || name.starts_with("libc.") || name.starts_with("libpthread")) continue;
    name = name.substr(0, name.find(".so"));
    ::dprintf(STDERR_FILENO, "\n%s%.*s+%#tx\n", kFaultMarker, static_cast<int>(name.size()), name.data(),
              static_cast<char*>(frame) - static_cast<char*>(library.dli_fbase));
    break;
  }
  std::raise(signal);
}

}  // namespace

void report_faults() {
  // The first backtrace loads the unwinder, which must not happen in the handler.
  void* frame = nullptr;
  ::backtrace(&frame, 1);
  // A stack of its own, since the crash may be a stack overflow.
  static std::array<char, 1 << 16> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  ::sigaltstack(&alternate, nullptr);
  struct sigaction action{};
  action.sa_handler = print_place;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND | SA_NODEFER);
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) ::sigaction(signal, &action, nullptr);
}

}  // namespace warpsmith
