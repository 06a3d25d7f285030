#include "harness/children/host_runtime/runtime.hpp"

#include <sys/mman.h>
#include <sys/time.h>

#include <algorithm>
#include <csignal>

#include "harness/sandbox/capture.hpp"

// AddressSanitizer must be told of each switch of stacks. Without it these are null.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, size_t);
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, size_t*);
// NOLINTEND(bugprone-reserved-identifier)

namespace warpsmith::host {
namespace {

using Result = RunReply::Result;

constexpr size_t kFiberStack = size_t{256} << 10;
constexpr size_t kPage = 4096;
constexpr u32 kAccessesInATurn = 1000;
/// Checked code on one core is this much slower than the GPU that the watchdog is meant for.
constexpr double kSlowdown = 3;

void leaving_for(const void* stack, size_t size) {
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(nullptr, stack, size);
}

void arrived(const void** from, size_t* size) {
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(nullptr, from, size);
}

bool holds(std::span<const char> region, const char* address) {
  return std::less_equal{}(region.data(), address) && std::less{}(address, region.data() + region.size());
}

Bits read_bits(const void* from, Scalar type) {
  Bits bits = 0;
  std::memcpy(&bits, from, info(type).bytes);
  return bits;
}

/// The watchdog counts this process's own CPU time, which a busy machine does not use up.
void set_watchdog(double seconds) {
  const auto micro = static_cast<long>(seconds * 1e6);
  const itimerval timer{.it_interval = {}, .it_value = {.tv_sec = micro / 1000000, .tv_usec = micro % 1000000}};
  ::setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

Runtime*& runtime() {
  static Runtime* only = nullptr;
  return only;
}

void Runtime::stop(Result result, const std::string& message) const {
  channel_.send(RunReply{.result = result, .message = message});
  ::_exit(0);
}

void Runtime::serve(std::span<const Kernel> kernels) {
  // Packed beforehand: the handler may interrupt an allocation.
  static const std::string hang = wire::pack(RunReply{.result = Result::Hang, .message = "the kernel does not end"});
  static const int out = channel_.descriptor();
  std::signal(SIGVTALRM, [](int) { ::_exit(::write(out, hang.data(), hang.size()) < 0 ? 1 : 0); });
  if (const char* rules = std::getenv(kRulesVariable)) rules_ = static_cast<HostRules>(rules[0] - '0');
  while (auto request = channel_.receive<RunRequest>()) {
    for (KernelLaunch& job : request->launches) {
      const auto kernel = std::ranges::find_if(kernels, [&](const Kernel& k) { return job.kernel == k.name; });
      set_watchdog(std::max(request->watchdog_seconds * kSlowdown, 1.0));
      const RunReply reply = launch(*kernel, job.launch);
      set_watchdog(0);
      channel_.send(reply);
    }
  }
}

RunReply Runtime::launch(const Kernel& kernel, Launch& launch) {
  // Allocations of the exact size, so that AddressSanitizer guards both ends.
  std::vector<std::unique_ptr<void, decltype(&std::free)>> storage;
  std::vector<void*> pointers(launch.arguments.size());
  kernel_ = &kernel;
  arguments_.clear();
  buffers_.clear();
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    if (::posix_memalign(&pointers[i], 256, argument.bytes.size()) != 0)
      stop(Result::MachineFault, "there is no memory for the buffers");
    storage.emplace_back(pointers[i], std::free);
  }
  launch.point_records_at(pointers);
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    std::memcpy(pointers[i], argument.bytes.data(), argument.bytes.size());
    arguments_.push_back(argument.by_value ? pointers[i] : static_cast<void*>(&pointers[i]));
    buffers_.emplace_back(static_cast<char*>(pointers[i]), argument.by_value ? 0 : argument.bytes.size());
  }
  global_history_.clear();
  fenced_ = false;
  unwatched_ = kernel.cluster;
  const u32 together = kernel.cluster ? launch.blocks() : 1;
  std::optional<CapturedOutput> printed;
  if (compares_printed(launch)) printed.emplace();
  for (u32 block = 0; block < launch.blocks(); block += together) run_blocks(launch, block, together);
  RunReply reply;
  for (std::span<char> buffer : buffers_) reply.output.buffers.emplace_back(buffer.begin(), buffer.end());
  if (printed) reply.output.buffers.back() = printed->buffer();
  return reply;
}

void Runtime::fiber_main() {
  Runtime& self = *runtime();
  arrived(&self.scheduler_stack_, &self.scheduler_stack_size_);
  self.kernel_->call(self.arguments_.data());
  self.pause(true);
}

void Runtime::resume(Fiber& fiber) {
  current_ = &fiber;
  leaving_for(fiber.stack, kFiberStack);
  ::swapcontext(&scheduler_, &fiber.context);
  arrived(nullptr, nullptr);
  current_ = nullptr;
}

void Runtime::pause(bool for_good) {
  current_->done = for_good;
  leaving_for(scheduler_stack_, scheduler_stack_size_);
  ::swapcontext(&current_->context, &scheduler_);
  arrived(nullptr, nullptr);
}

void Runtime::start(Fiber& fiber, const Launch& launch, u32 block, u32 thread) {
  char* stack = fiber.stack;
  if (stack == nullptr) {
    void* region = ::mmap(nullptr, kPage + kFiberStack, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED) stop(Result::MachineFault, "there is no memory for the threads' stacks");
    ::mprotect(region, kPage, PROT_NONE);
    stack = static_cast<char*>(region) + kPage;
  }
  const auto [gx, gy, gz] = launch.grid();
  const auto [x, y, z] = launch.shape.block;
  fiber = {.stack = stack,
           .indices = {{thread % x, thread / x % y, thread / x / y},
                       {block % gx, block / gx % gy, block / gx / gy},
                       launch.shape.block,
                       {gx, gy, gz}},
           .actor = {.block = static_cast<u16>(block), .thread = static_cast<u16>(thread)}};
  ::getcontext(&fiber.context);
  fiber.context.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = kFiberStack};
  ::makecontext(&fiber.context, fiber_main, 0);
  // Otherwise AddressSanitizer wipes what it knows of the stack at every switch.
  fiber.context.uc_stack = {};
}

void Runtime::bring_in(u32 block) {
  if (parked_.empty() || block == resident_) return;
  char* out = parked_[resident_].data();
  const char* in = parked_[block].data();
  for (volatile char& byte : shared_) {
    *out++ = byte;
    byte = *in++;
  }
  resident_ = block;
}

bool Runtime::take_turns(std::span<Fiber> threads) {
  bring_in(threads[0].actor.block);
  bool progress = false;
  // Last to first, against the reference's order, so that a result that depends on the order differs.
  for (size_t i = threads.size(); i-- > 0;) {
    if (threads[i].done || threads[i].waits_in != nullptr) continue;
    resume(threads[i]);
    progress = true;
  }
  return meet_all(threads) || progress;
}

void Runtime::run_blocks(const Launch& launch, u32 first, u32 count) {
  const u32 size = launch.shape.block_threads();
  if (fibers_.size() < size_t{size} * count) fibers_.resize(size_t{size} * count);
  const std::span threads(fibers_.data(), size_t{size} * count);
  shared_history_.clear();
  signals_ = Signals(size * count);
  static const char* const setting = std::getenv("WARPSMITH_FILL");
  const auto fill = static_cast<char>(setting != nullptr && setting[0] == '0' ? 0 : 0xfe);
  // Not with memset, which AddressSanitizer checks: the section may have guard zones between its variables.
  for (volatile char& byte : shared_) byte = fill;
  parked_.assign(count > 1 ? count : 0, std::vector(count > 1 ? shared_.size() : 0, fill));
  resident_ = 0;
  for (u32 i = 0; i < threads.size(); ++i) start(threads[i], launch, first + (i / size), i % size);
  while (!std::ranges::all_of(threads, &Fiber::done)) {
    bool progress = false;
    for (size_t block = count; block-- > 0;) progress = take_turns(threads.subspan(block * size, size)) || progress;
    if (progress) continue;
    const bool in_warp = std::ranges::any_of(
        threads, [](const Fiber& f) { return f.waits_in != nullptr && f.waits_in->effect == Effect::Warp; });
    stop(Result::SourceFault, in_warp ? "a warp operation whose mask names a lane that does not reach it"
                                      : "a barrier under divergence: not all threads of the block reach it");
  }
}

bool Runtime::meet(std::span<Fiber> group, u32 mask, const Fiber& leader) {
  const Operation& op = *leader.waits_in;
  const bool whole = op.effect == Effect::Block;
  auto member = [&](size_t i) {
    return (whole || (mask >> i & 1) != 0) && !(rules_ == HostRules::Returns && group[i].done);
  };
  std::vector<const Bits*> operands;
  u32 present = 0;
  for (size_t i = 0; i < group.size(); ++i) {
    const Fiber& fiber = group[i];
    const bool same_place = fiber.site == leader.site || !op.ptx.empty() || (!whole && rules_ != HostRules::Strict);
    if (member(i) && (fiber.waits_in != &op || !same_place || (!whole && mask_of(op, fiber.operands) != mask)))
      return false;
    if (member(i) && !whole) present |= 1U << i;
    if (member(i) || !whole) operands.push_back(fiber.operands.data());
  }
  const bool orders_warp = op.feature == Feature::SyncWarp;
  std::optional<Bits> result;
  for (u32 i = 0; i < group.size(); ++i) {
    if (!member(i)) continue;
    if (!whole || !result || op.feature == Feature::Algorithm)
      result = op.gather({operands, present, &group[i].arrays}, i);
    if (!result && rules_ == HostRules::Strict)
      stop(Result::SourceFault, "a shuffle that reads a lane outside its mask");
    group[i].result = result.value_or(group[i].operands[1]);
    group[i].waits_in = nullptr;
    group[i].actor.block_epoch += whole ? 1 : 0;
    group[i].actor.warp_epoch += orders_warp ? 1 : 0;
  }
  return true;
}

bool Runtime::meet_all(std::span<Fiber> threads) {
  const Fiber& first_waiting =
      *std::ranges::find_if(threads.first(threads.size() - 1), [](const Fiber& f) { return f.waits_in != nullptr; });
  if (first_waiting.waits_in != nullptr && first_waiting.waits_in->effect == Effect::Block &&
      meet(threads, 0, first_waiting))
    return true;
  bool met = false;
  for (size_t i = 0; i < threads.size(); ++i) {
    if (threads[i].waits_in == nullptr || threads[i].waits_in->effect != Effect::Warp) continue;
    const size_t first = i / kWarpSize * kWarpSize;
    const u32 mask = mask_of(*threads[i].waits_in, threads[i].operands);
    if ((mask >> (i - first) & 1) == 0)
      stop(Result::SourceFault, "a warp operation whose mask leaves out its own lane");
    met = meet(threads.subspan(first, std::min<size_t>(kWarpSize, threads.size() - first)), mask, threads[i]) || met;
  }
  return met;
}

char* Runtime::array_of(const Operation& op, const void* const* operands, size_t operand) {
  char* at = *static_cast<char* const*>(operands[operand]);
  if (op.passing[operand].region != Region::Remote) return at;
  const auto rank = static_cast<u32>(read_bits(operands[op.params.size() - 1], Scalar::U32));
  return parked_.empty() || rank == resident_ ? at : &parked_.at(rank).at(static_cast<size_t>(at - shared_.data()));
}

void Runtime::synchronize(const Operation& op, const void* const* operands) {
  unwatched_ = true;
  std::vector<SyncOperand> list(op.params.size());
  for (size_t i = 0; i < list.size(); ++i) {
    if (takes_pointer(op, i)) {
      list[i].address = array_of(op, operands, i);
    } else {
      list[i].value = static_cast<u32>(read_bits(operands[i], Scalar::U32));
    }
  }
  const auto self = static_cast<u32>(current_ - fibers_.data());
  const u32 phase = signals_.begin(op, list, current_->actor.block, self);
  while (!signals_.is_over(op, list, current_->actor.block, phase)) pause(false);
}

void Runtime::operate(const Operation& op, const void* const* operands, void* result) {
  if (op.effect == Effect::Sync) return synchronize(op, operands);
  Operands values{};
  void* cell = op.effect == Effect::Atomic ? *static_cast<void* const*>(operands[0]) : nullptr;
  if (cell != nullptr) access(cell, info(op.params[0]).bytes, Touch::Atomic);
  auto element_of = [&](size_t i, u32 element, Touch touch) {
    if (op.passing[i].spread) element = (element * kWarpSize) + (current_->actor.thread % kWarpSize);
    char* at = array_of(op, operands, i) + (size_t{element} * info(op.params[i]).bytes);
    access(at, info(op.params[i]).bytes, touch);
    return at;
  };
  each_slot(op, Passing::Mode::Value, [&](size_t i, u32, size_t slot) {
    values[slot] = read_bits(i == 0 && cell != nullptr ? cell : operands[i], op.params[i]);
  });
  each_slot(op, Passing::Mode::Read, [&](size_t i, u32 element, size_t slot) {
    values[slot] = read_bits(element_of(i, element, Touch::Read), op.params[i]);
  });
  Bits bits = 0;
  if (op.effect == Effect::Pure || op.effect == Effect::Memory) {
    bits = op.eval(values, current_->arrays);
  } else if (cell != nullptr) {
    const Bits updated = op.eval(values);
    std::memcpy(cell, &updated, info(op.params[0]).bytes);
    bits = values[0];
  } else if (op.effect == Effect::Fence) {
    fenced_ = true;
  } else {
    current_->waits_in = &op;
    current_->operands = values;
    pause(false);
    bits = current_->result;
  }
  each_slot(op, Passing::Mode::Write, [&](size_t i, u32 element, size_t slot) {
    if (current_->actor.thread % kWarpSize >= op.passing[i].lanes) return;
    std::memcpy(element_of(i, element, Touch::Write), &current_->arrays[slot], info(op.params[i]).bytes);
  });
  std::memcpy(result, &bits, std::max(info(op.result).bytes, 1U));
}

void Runtime::access(const void* address, size_t size, Touch touch) {
  if (unwatched_) return;
  const auto* first = static_cast<const char*>(address);
  const bool shared = holds(shared_, first);
  // After a fence, accesses to global memory may be ordered in ways that this detector does not follow.
  const bool global =
      !fenced_ && std::ranges::any_of(buffers_, [&](std::span<char> buffer) { return holds(buffer, first); });
  for (size_t i = 0; (shared || global) && i < size; ++i) {
    History& history = (shared ? shared_history_ : global_history_)[first + i];
    const Actor& actor = current_->actor;
    if (!(touch == Touch::Read ? history.read(actor)
                               : (touch == Touch::Write ? history.write(actor) : history.atomic(actor)))) {
      stop(Result::DataRace, std::string("a data race: two threads access one location in ") +
                                 (shared ? "shared" : "global") + " memory with no barrier between them");
    }
  }
  if (++current_->accesses % kAccessesInATurn == 0) pause(false);
}

}  // namespace warpsmith::host
