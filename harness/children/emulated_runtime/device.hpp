// The GPU that a user's program sees when its source is checked: the emulator, under the sanitizer. It takes a
// RunRequest from a file, and leaves a RunReply in another when the program ends or a kernel does wrong.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "generator/ptx/machine/sanitizer.hpp"
#include "harness/sandbox/run_protocol.hpp"
#include "harness/support/files.hpp"

namespace warpsmith::emulated {

class Gpu {
 public:
  static Gpu& only();

  void add_name(const void* host_address, const char* name);
  void* allocate(size_t size);
  /// The host gets a copy at the same address, which is brought up to date around each launch.
  void* allocate_managed(size_t size);
  /// As in 90.
  [[nodiscard]] int architecture() const { return architecture_; }
  /// Memory of the host that a kernel may use too, which the emulator cannot follow.
  void* allocate_pinned(size_t size);
  /// The address of a `__device__` or `__constant__` variable.
  char* symbol(const void* host_address);
  /// Either side may be the host's or the device's.
  void copy(void* to, const void* from, size_t size);
  void set(void* to, int value, size_t size);
  void launch(const void* kernel, std::array<u32, 3> grid, std::array<u32, 3> block, void** arguments,
              size_t shared_bytes);

 private:
  Gpu();
  /// Ends the process if `work` throws.
  void guarded(const std::function<void()>& work);
  void report(RunReply::Result result, const std::string& message, const std::string& place = "") const;
  /// The bytes, and their taint if they are the device's.
  std::pair<char*, Taint*> reach(const void* address, size_t size);
  void update_managed(bool from_host);

  std::mutex mutex_;
  fs::path folder_ = fs::current_path().parent_path();  ///< Of those two files. The program starts in a folder in it.
  RunRequest request_;
  std::optional<ptx::Image> module_;
  std::optional<ptx::Memory> memory_;
  std::optional<ptx::Sanitizer> sanitizer_;
  std::map<const void*, std::string> names_;
  unsigned allocations_ = 0;
  std::vector<std::span<char>> managed_;
  int architecture_ = 0;
  std::atomic<bool> has_pinned_ = false;
  Taint reached_host_ = 0;
};

}  // namespace warpsmith::emulated
