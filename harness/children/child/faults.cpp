// Names the place where a compiler crashed or hangs. The libraries are stripped, so the place is an offset.
//
// What the handlers call is not safe in a handler in general. The process is lost either way, and the parent limits its
// time.
#include <dlfcn.h>
#include <execinfo.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <ranges>
#include <span>
#include <string_view>

#include "harness/children/child/roles.hpp"
#include "harness/sandbox/compile_protocol.hpp"

namespace warpsmith {
namespace {

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
constexpr size_t kDeepestStack = 4096;
constexpr unsigned kHangSamples = 16;
constexpr suseconds_t kSampleMicroseconds = 4000;

void handle(int signal, void (*handler)(int), unsigned flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_ONSTACK | flags);
  ::sigaction(signal, &action, nullptr);
}

/// Prints nothing, and is false, unless the address lies in the compiler.
bool print_address(void* address, const char* marker) {
  Dl_info library{};
  if (::dladdr(address, &library) == 0 || library.dli_fname == nullptr) return false;
  std::string_view name = library.dli_fname;
  name.remove_prefix(name.rfind('/') + 1);
  // A crash in abort() or memcpy() belongs to their caller.
  if (name.starts_with("warpsmith-child") || name.starts_with("libc.") || name.starts_with("libpthread")) return false;
  name = name.substr(0, name.find(".so"));
  ::dprintf(STDERR_FILENO, "\n%s%.*s+%#tx\n", marker, static_cast<int>(name.size()), name.data(),
            static_cast<char*>(address) - static_cast<char*>(library.dli_fbase));
  return true;
}

void on_crash(int signal) {
  std::array<void*, 32> frames{};
  const int depth = ::backtrace(frames.data(), frames.size());
  std::ignore = std::ranges::any_of(std::span(frames).first(static_cast<size_t>(depth)),
                                    [](void* frame) { return print_address(frame, kFaultMarker); });
  std::raise(signal);
}

void end_as_hang(int /*signal*/) {
  handle(SIGXCPU, SIG_DFL, 0);
  std::raise(SIGXCPU);
}

/// The functions that are under way, the outermost first. None if they do not fit.
std::span<void*> functions_into(std::array<void*, kDeepestStack>& room) {
  const auto depth = static_cast<size_t>(::backtrace(room.data(), kDeepestStack));
  const std::span<void*> functions = std::span(room).first(depth == kDeepestStack ? 0 : depth);
  for (void*& frame : functions) frame = _Unwind_FindEnclosingFunction(frame);
  std::ranges::reverse(functions);
  return functions;
}

/// A compiler hangs in the innermost call that is under way at each of several moments. A recursion belongs to its
/// caller, since the program decides which of its functions run. A loop may spend nearly all its time in one callee,
/// which is then taken for the place, so the caller is named too.
void sample_hang(int /*signal*/) {
  static std::array<void*, kDeepestStack> first;
  static std::array<void*, kDeepestStack> latest;
  static std::span<void*> lasting;
  static unsigned samples = 0;
  if (samples++ == 0) lasting = functions_into(first);
  const std::span<void*> now = functions_into(latest);
  lasting = {lasting.begin(), std::ranges::mismatch(lasting, now).in1};
  if (samples < kHangSamples) return;
  constexpr std::array markers{kFaultMarker, kCallerMarker};
  for (size_t named = 0; void* function : lasting | std::views::reverse) {
    if (named < markers.size() && std::ranges::count(now, function) == 1 && print_address(function, markers[named]))
      ++named;
  }
  end_as_hang(SIGXCPU);
}

void on_time_limit(int /*signal*/) {
  // If the unwinder trips, that is no crash of the compiler.
  for (int signal : kFatalSignals) handle(signal, end_as_hang, 0);
  handle(SIGPROF, sample_hang, SA_RESTART);
  const itimerval often{{0, kSampleMicroseconds}, {0, kSampleMicroseconds}};
  ::setitimer(ITIMER_PROF, &often, nullptr);
}

}  // namespace

void report_faults() {
  // The first backtrace loads the unwinder, which must not happen in a handler.
  void* frame = nullptr;
  ::backtrace(&frame, 1);
  // A stack of its own, since the crash may be a stack overflow.
  static std::array<char, 1 << 16> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  ::sigaltstack(&alternate, nullptr);
  for (int signal : kFatalSignals) handle(signal, on_crash, SA_RESETHAND | SA_NODEFER);
  handle(SIGXCPU, on_time_limit, SA_RESETHAND | SA_RESTART);
}

}  // namespace warpsmith
