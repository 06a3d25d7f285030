#include "harness/children/emulated_runtime/device.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "generator/ptx/form/entries.hpp"
#include "generator/ptx/machine/machine.hpp"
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
    const std::string packed = read_file(folder_ / kRequestFile, wire::kMaxMessageBytes);
    std::string_view message = packed;
    request_ = wire::unpack<RunRequest>(message).value();
    module_.emplace(request_.code);
    memory_.emplace(module_->variables(), request_.sanitizer.fill);
    sanitizer_.emplace(*module_, *memory_, request_.sanitizer, request_.steps());
    architecture_ = static_cast<int>(std::strtol(ptx::entries_of(request_.code).target.substr(3).c_str(), nullptr, 10));
    // A printed address then shows as one.

    if (request_.sanitizer.nudge != SanitizerOptions::Nudge::None)
      module_->add_variable(ptx::Space::Global, {"global", "b8", ""});
  });
  std::atexit([] { only().report(Result::Done, ""); });
}

void Gpu::report(Result result, const std::string& message, const std::string& place) const {
  RunReply reply{.result = result, .message = message, .place = place};
  if (sanitizer_) reply.output.trace = sanitizer_->trace();
  reply.output.trace.everywhere |= reached_host_;
  write_scratch_file(folder_ / kReplyFile, wire::pack(reply));
}

void Gpu::guarded(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  try {
    return work();
  } catch (const ptx::Fault& fault) {
    if (has_pinned_ && fault.cause == ptx::Fault::Cause::IllegalAddress) {
      report(Result::Unsupported, "a kernel that may use the host's memory");
    } else {
      report(fault.cause == ptx::Fault::Cause::Trap ? Result::Trap : Result::Fault, fault.what(), fault.place);
    }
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
    address =
        module_->add_variable(ptx::Space::Global, {.space = "global", .type = "b8", .name = "", .dimensions = {size}})
            .address;
    const ptx::Spot spot = memory_->spot(ptx::Space::Global, address, {});
    std::ranges::fill(spot.bytes, static_cast<char>(request_.sanitizer.fill));
    std::ranges::fill(sanitizer_->taints(spot), kTaintUnset);
    sanitizer_->name(spot.object, fmt::format("allocation {}", ++allocations_));
  });
  return std::bit_cast<void*>(address);
}

void* Gpu::allocate_managed(size_t size) {
  auto* address = static_cast<char*>(allocate(size));
  guarded([&] {
    const size_t before = std::bit_cast<u64>(address) % static_cast<u64>(::getpagesize());
    if (::mmap(address - before, before + size, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
      throw ptx::Unsupported("managed memory at an address that is in use");
    std::ranges::fill(managed_.emplace_back(address, size), static_cast<char>(request_.sanitizer.fill));
  });
  return address;
}

void Gpu::update_managed(bool from_host) {
  for (const std::span<char> copy : managed_) {
    const ptx::Spot spot = memory_->spot(ptx::Space::Global, std::bit_cast<u64>(copy.data()), {});
    Taints& taints = sanitizer_->taints(spot);
    for (size_t i = 0; i < copy.size(); ++i) {
      if (from_host && spot.bytes[i] != copy[i]) spot.bytes[i] = copy[i], taints[i] = 0;
      if (!from_host) copy[i] = spot.bytes[i], reached_host_ |= taints[i];
    }
  }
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

std::pair<char*, Taint*> Gpu::reach(const void* address, size_t size) {
  const auto number = std::bit_cast<u64>(address);
  const ptx::Spot spot =
      memory_->spot(number >> 32 == UINT32_MAX ? ptx::Space::Constant : ptx::Space::Global, number, {});
  if (spot.space == ptx::Space::Generic) return {static_cast<char*>(const_cast<void*>(address)), nullptr};
  if (spot.offset > spot.bytes.size() || size > spot.bytes.size() - spot.offset)
    throw ptx::Fault(fmt::format("the host copies or sets {} bytes at byte {} of device memory that has {}", size,
                                 static_cast<i64>(spot.offset), spot.bytes.size()));
  return {&spot.bytes[spot.offset], &sanitizer_->taints(spot)[spot.offset]};
}

void Gpu::copy(void* to, const void* from, size_t size) {
  if (size == 0) return;
  guarded([&] {
    update_managed(true);
    // The first call may set an object up, and so move the others.
    reach(from, size);
    const auto [target, target_taint] = reach(to, size);
    const auto [source, source_taint] = reach(from, size);
    std::memmove(target, source, size);
    for (size_t i = 0; i < size; ++i) {
      const Taint taint = source_taint != nullptr ? source_taint[i] : 0;
      if (target_taint != nullptr) target_taint[i] = taint;
      if (target_taint == nullptr) reached_host_ |= taint;
    }
    update_managed(false);
  });
}

void Gpu::set(void* to, int value, size_t size) { copy(to, std::string(size, static_cast<char>(value)).data(), size); }

void Gpu::launch(const void* kernel, std::array<u32, 3> grid, std::array<u32, 3> block, void** arguments,
                 size_t shared_bytes) {
  guarded([&] {
    ptx::Launch job{
        .kernel = names_[kernel], .grid = grid, .block = block, .shared_bytes = static_cast<u32>(shared_bytes)};
    for (const ptx::Declaration& parameter : ptx::kernel_named(*module_, job.kernel).source->parameters)
      job.arguments.push_back({{static_cast<const char*>(*arguments++), ptx::place_of(parameter).size}, true});
    std::string printed;
    job.printed = &printed;
    job.steps = request_.steps();
    update_managed(true);
    ptx::emulate(*module_, job, *memory_, request_.sanitizer.enabled ? &*sanitizer_ : nullptr);
    update_managed(false);
    std::fwrite(printed.data(), 1, printed.size(), stdout);
  });
}

}  // namespace warpsmith::emulated
