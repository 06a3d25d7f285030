#include "harness/emulated_runtime/device.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "harness/ptx/machine.hpp"
#include "harness/support/files.hpp"

namespace warpsmith::emulated {

using Result = RunReply::Result;

Gpu& Gpu::only() {
  // Never destroyed, since the program's own destructors may still call it.
  static Gpu* const gpu = new Gpu;
  return *gpu;
}

Gpu::Gpu() {
  guarded([&] {
    const std::string packed = read_file(kRequestFile, wire::kMaxMessageBytes);
    std::string_view message = packed;
    request_ = wire::unpack<RunRequest>(message).value();
    module_.emplace(request_.code);
    memory_.emplace(module_->variables(), request_.scrutiny.fill);
    scrutiny_.emplace(*module_, *memory_, request_.scrutiny, request_.steps());
  });
  std::atexit([] { only().report(Result::Done, ""); });
}

void Gpu::report(Result result, const std::string& message) const {
  RunReply reply{.result = result, .message = message};
  if (scrutiny_) reply.output.marked = scrutiny_->marked();
  reply.output.marked.everywhere |= reached_host_;
  write_scratch_file(kReplyFile, wire::pack(reply));
}

void Gpu::guarded(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  try {
    return work();
  } catch (const ptx::KernelError& error) {
    const bool may_be_pinned = has_pinned_ && std::string_view(error.what()).starts_with(ptx::kIllegalAddress);
    may_be_pinned ? report(Result::Unsupported, "a kernel that may use the host's memory")
                  : report(Result::Fault, error.what());
  } catch (const std::exception& error) {
    report(Result::Unsupported, error.what());
  }
  ::_exit(0);
}

void Gpu::add_name(const void* host_address, const char* name) {
  guarded([&] { names_[host_address] = name; });
}

void* Gpu::allocate(size_t size) {
  u64 address = 0;
  guarded([&] {
    ptx::Lexer nothing("");
    const auto bytes = static_cast<u32>(std::min<size_t>(size, UINT32_MAX));
    address = module_->add_variable(ptx::Space::Global, {.name = {}, .type = {}, .size = bytes}, nothing).address;
    const ptx::Spot spot = memory_->spot(ptx::Space::Global, address, {});
    std::ranges::fill(spot.bytes, static_cast<char>(request_.scrutiny.fill));
    std::ranges::fill(scrutiny_->marks(spot.object), kMarkUnset);
    scrutiny_->name(spot.object, fmt::format("allocation {}", ++allocations_));
  });
  return std::bit_cast<void*>(address);
}

void* Gpu::allocate_pinned(size_t size) {
  has_pinned_ = true;
  return std::malloc(size);
}

char* Gpu::symbol(const void* host_address) {
  u64 address = 0;
  guarded([&] {
    const ptx::Symbol* found = module_->find(names_[host_address]);
    if (found == nullptr) throw ptx::Unsupported("a variable that the PTX lacks");
    // The window onto other spaces may overlap the host's own addresses, so constants get a name beyond both.
    address = found->space == ptx::Space::Global ? found->address : ~u64{0} << 32 | found->address;
  });
  return std::bit_cast<char*>(address);
}

std::pair<char*, char*> Gpu::reach(const void* address, size_t size) {
  const auto number = std::bit_cast<u64>(address);
  const ptx::Spot spot =
      memory_->spot(number >> 32 == UINT32_MAX ? ptx::Space::Constant : ptx::Space::Global, number, {});
  if (spot.space == ptx::Space::Generic) return {static_cast<char*>(const_cast<void*>(address)), nullptr};
  if (spot.offset > spot.bytes.size() || size > spot.bytes.size() - spot.offset)
    throw ptx::Fault(fmt::format("the host copies or sets {} bytes at byte {} of device memory that has {}", size,
                                 static_cast<i64>(spot.offset), spot.bytes.size()));
  return {&spot.bytes[spot.offset], &scrutiny_->marks(spot.object)[spot.offset]};
}

void Gpu::copy(void* to, const void* from, size_t size) {
  if (size == 0) return;
  guarded([&] {
    // The first call may set an object up, and so move the others.
    reach(from, size);
    const auto [target, target_marks] = reach(to, size);
    const auto [source, source_marks] = reach(from, size);
    std::memmove(target, source, size);
    for (size_t i = 0; i < size; ++i) {
      const char marks = source_marks != nullptr ? source_marks[i] : '\0';
      if (target_marks != nullptr) target_marks[i] = marks;
      if (target_marks == nullptr) reached_host_ |= static_cast<Marks>(marks);
    }
  });
}

void Gpu::set(void* to, int value, size_t size) { copy(to, std::string(size, static_cast<char>(value)).data(), size); }

void Gpu::launch(const void* kernel, std::array<u32, 3> grid, std::array<u32, 3> block, void** arguments,
                 size_t shared_bytes) {
  guarded([&] {
    ptx::Launch job{
        .kernel = names_[kernel], .grid = grid, .block = block, .shared_bytes = static_cast<u32>(shared_bytes)};
    for (const ptx::Declaration& parameter : ptx::kernel_named(*module_, job.kernel).parameters)
      job.arguments.push_back({{static_cast<const char*>(*arguments++), parameter.size.value_or(0)}, true});
    ptx::emulate(*module_, job, *memory_, &*scrutiny_);
  });
}

}  // namespace warpsmith::emulated
