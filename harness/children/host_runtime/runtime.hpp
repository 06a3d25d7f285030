// The host target's runtime: runs a kernel's blocks one after another, or a cluster's by turns, each thread on a fiber
// of its own. It is a library that every host build links. It schedules and checks by itself, and shares with the
// reference only the operation table and the rule of what a barrier orders.
#pragma once

#include <ucontext.h>

#include <unordered_map>

#include "generator/cuda/reference/races.hpp"
#include "harness/children/host_runtime/signals.hpp"
#include "harness/sandbox/run_protocol.hpp"

namespace warpsmith::host {

/// As the prelude in host_source.cpp declares them.
struct Indices {
  std::array<u32, 3> thread, block, block_dim, grid_dim;
};
struct Kernel {
  const char* name;
  void (*call)(void**);
  bool cluster;  ///< Its grid is one.
};

enum class Touch : u8 { Read, Write, Atomic };

class Runtime {
 public:
  explicit Runtime(std::span<char> shared) : shared_(shared) {}

  /// Answers requests until the input ends.
  void serve(std::span<const Kernel> kernels);

  // These are called on a fiber.
  [[nodiscard]] bool in_kernel() const { return current_ != nullptr; }
  [[nodiscard]] const Indices& here() const { return current_->indices; }
  void set_site(int site) { current_->site = site; }
  void operate(const Operation& op, const void* const* operands, void* result);
  /// Checks an access for races, and lets other threads run now and then, since this one may be polling.
  void access(const void* address, size_t size, Touch touch);
  /// Reports, and ends the process.
  [[noreturn]] void stop(RunReply::Result result, const std::string& message) const;

 private:
  struct Fiber {
    ucontext_t context{};
    char* stack = nullptr;
    Indices indices{};
    Actor actor;
    bool done = false;
    const Operation* waits_in = nullptr;
    int site = 0;
    Operands operands{};
    Bits result = 0;
    Operands arrays{};  ///< What its collective operation writes.
    u32 accesses = 0;
  };

  RunReply launch(const Kernel& kernel, Launch& launch);
  void run_blocks(const Launch& launch, u32 first, u32 count);
  void start(Fiber& fiber, const Launch& launch, u32 block, u32 thread);
  bool take_turns(std::span<Fiber> threads);
  void bring_in(u32 block);
  /// Where the array that is an operand starts.
  char* array_of(const Operation& op, const void* const* operands, size_t operand);
  void synchronize(const Operation& op, const void* const* operands);
  void resume(Fiber& fiber);
  void pause(bool for_good);
  static void fiber_main();
  bool meet(std::span<Fiber> group, u32 mask, const Fiber& leader);
  bool meet_all(std::span<Fiber> threads);

  wire::Channel channel_;
  std::span<char> shared_;
  std::vector<Fiber> fibers_;
  Fiber* current_ = nullptr;
  ucontext_t scheduler_{};
  const void* scheduler_stack_ = nullptr;
  size_t scheduler_stack_size_ = 0;

  const Kernel* kernel_ = nullptr;
  std::vector<void*> arguments_;
  std::vector<std::span<char>> buffers_;
  std::unordered_map<const char*, History> shared_history_;
  std::unordered_map<const char*, History> global_history_;
  bool fenced_ = false;
  /// The kernel orders accesses in ways that the detector of races does not follow.
  bool unwatched_ = false;
  Signals signals_;
  /// In a cluster: each block's shared memory, but for that of `resident_`, which is in its place.
  std::vector<std::vector<char>> parked_;
  u32 resident_ = 0;
  HostRules rules_ = HostRules::Strict;
};

/// The one runtime of this process. The compiler's hooks have no other way to reach it.
Runtime*& runtime();

}  // namespace warpsmith::host
