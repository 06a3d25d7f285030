// What a host build calls in the runtime: the prelude's functions, and the hooks that -fsanitize=thread puts
// before every access.
#include "harness/children/host_runtime/runtime.hpp"

#define WARPSMITH_EXPORT extern "C"

using warpsmith::host::runtime;
using warpsmith::host::Touch;

WARPSMITH_EXPORT int ws_serve(const warpsmith::host::Kernel* kernels, int count, char* shared_begin, char* shared_end) {
  warpsmith::host::Runtime only({shared_begin, shared_end});
  runtime() = &only;
  only.serve({kernels, static_cast<size_t>(count)});
  runtime() = nullptr;
  return 0;
}

WARPSMITH_EXPORT const warpsmith::host::Indices* ws_here() { return &runtime()->here(); }
WARPSMITH_EXPORT void ws_site(int site) { runtime()->set_site(site); }
WARPSMITH_EXPORT void ws_trap() {
  runtime()->stop(warpsmith::RunReply::Result::SourceFault, "the kernel calls __trap");
}

WARPSMITH_EXPORT void ws_operate(int row, const void* const* operands, void* result) {
  runtime()->operate(warpsmith::operations()[static_cast<size_t>(row)], operands, result);
}

namespace {

void touch(const void* address, size_t size, Touch kind) {
  if (runtime() != nullptr && runtime()->in_kernel()) runtime()->access(address, size, kind);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
#define WARPSMITH_HOOKS(kind, size)                                                                 \
  WARPSMITH_EXPORT void __tsan_##kind##read##size(const void* at) { touch(at, size, Touch::Read); } \
  WARPSMITH_EXPORT void __tsan_##kind##write##size(const void* at) { touch(at, size, Touch::Write); }

WARPSMITH_HOOKS(, 1)
WARPSMITH_HOOKS(, 2)
WARPSMITH_HOOKS(, 4)
WARPSMITH_HOOKS(, 8)
WARPSMITH_HOOKS(, 16)
WARPSMITH_HOOKS(unaligned_, 2)
WARPSMITH_HOOKS(unaligned_, 4)
WARPSMITH_HOOKS(unaligned_, 8)
WARPSMITH_HOOKS(unaligned_, 16)

WARPSMITH_EXPORT void __tsan_read_range(const void* at, size_t size) { touch(at, size, Touch::Read); }
WARPSMITH_EXPORT void __tsan_write_range(const void* at, size_t size) { touch(at, size, Touch::Write); }

WARPSMITH_EXPORT void* __tsan_memcpy(void* to, const void* from, size_t size) {
  touch(from, size, Touch::Read);
  touch(to, size, Touch::Write);
  return std::memcpy(to, from, size);
}

WARPSMITH_EXPORT void* __tsan_memset(void* to, int value, size_t size) {
  touch(to, size, Touch::Write);
  return std::memset(to, value, size);
}

WARPSMITH_EXPORT void __tsan_init() {}
WARPSMITH_EXPORT void __tsan_func_entry(void* /*caller*/) {}
WARPSMITH_EXPORT void __tsan_func_exit() {}
// NOLINTEND(bugprone-reserved-identifier)
