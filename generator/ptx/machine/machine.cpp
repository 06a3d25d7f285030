#include "generator/ptx/machine/machine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "generator/core/printed.hpp"
#include "generator/ptx/machine/sanitizer.hpp"
#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {
namespace {

using State = Thread::State;

constexpr u32 kMaxBlockThreads = 1024;

/// Gives those that take part their results. With no lanes, that is all of a block.
void release(std::span<Thread> threads, const Meeting& meeting, Sanitizer* sanitizer) {
  auto release_one = [&](Thread& thread) {
    thread.gather(thread, thread.next[-1], meeting);
    thread.state = State::Ready;
  };
  if (sanitizer != nullptr) return sanitizer->meet(threads, meeting.lanes, release_one);
  for (Thread& thread : threads) {
    if (thread.state != State::Done && (meeting.lanes == 0 || (meeting.lanes >> thread.lane & 1) != 0))
      release_one(thread);
  }
}

/// Completes each operation at which all lanes of its mask have arrived. Lanes that have exited are not waited for.
void meet_in_warp(std::span<Thread> warp, Sanitizer* sanitizer) {
  for (const Thread& first : warp) {
    if (first.state != State::InWarpOperation) continue;
    Meeting meeting{.threads = warp};
    const bool complete = std::ranges::all_of(warp, [&](const Thread& other) {
      if ((first.party >> other.lane & 1) == 0 || other.state == State::Done) return true;
      meeting.lanes |= 1U << other.lane;
      return other.state == State::InWarpOperation && other.party == first.party && other.gather == first.gather;
    });
    if (complete) release(warp, meeting, sanitizer);
  }
}

/// Opens the barrier if all threads that have not exited are at it.
void meet_in_block(std::span<Thread> block, Sanitizer* sanitizer) {
  Meeting meeting{.threads = block};
  const Thread* last = nullptr;
  bool divergent = false;
  for (const Thread& thread : block) {
    if (thread.state == State::Done) continue;
    if (thread.state < State::AtBarrier || (last != nullptr && thread.party != last->party)) return;
    // A GPU counts whole warps at an aligned barrier, so only within a warp must it be one instruction.
    const bool same_warp = last != nullptr && last - last->lane == &thread - thread.lane;
    divergent = divergent || (same_warp && thread.state == State::AtAlignedBarrier && thread.next != last->next);
    last = &thread;
    ++meeting.arrived;
    meeting.votes += thread.offer != 0 ? 1 : 0;
  }
  if (divergent) throw Hang("the threads of a warp wait at different barriers");
  if (last != nullptr) release(block, meeting, sanitizer);
}

Output same_whoever_is_elected(Output one, const Output& other) {
  for (size_t i = 0; i < one.buffers.size(); ++i) {
    for (size_t at = 0; at < one.buffers[i].size(); ++at) {
      if (one.buffers[i][at] != other.buffers[i][at] && strict::significant(one.trace.buffers[i][at]) == 0)
        throw Fault("an output that depends on which lane is elected");
    }
  }
  return one;
}

/// Each parameter must have its argument, and each further buffer its place in a record.
bool fits(std::span<const Argument> arguments, std::span<const Declaration> parameters) {
  if (arguments.size() < parameters.size() || arguments.size() > kMaxArguments) return false;
  auto has_place = [&](const Argument& buffer) {
    return buffer.held_in && buffer.held_in->argument < parameters.size() &&
           buffer.held_in->offset + sizeof(u64) <= parameters[buffer.held_in->argument].bytes();
  };
  return std::ranges::none_of(arguments.first(parameters.size()),
                              [](const Argument& a) { return a.held_in.has_value(); }) &&
         std::ranges::all_of(arguments.subspan(parameters.size()), has_place);
}

class Machine {
 public:
  Machine(Image& image, const Launch& launch, const Code& kernel, Cluster cluster, Memory& memory, Sanitizer* sanitizer)
      : image_(image),
        launch_(launch),
        kernel_(kernel),
        memory_(memory),
        sanitizer_(sanitizer),
        cluster_(std::move(cluster)),
        threads_(size_t{cluster_.blocks} * cluster_.block_threads) {
    memory_.start_launch();
    memory_.place(kDynamicShared, Space::Shared, std::string(launch.shared_bytes, '\0'));
    for (size_t i = 0; i < launch.arguments.size(); ++i) {
      const Argument& argument = launch.arguments[i];
      const u64 address = address_of(buffer_object(i), Space::Global);
      const std::string_view pointer(reinterpret_cast<const char*>(&address), sizeof address);
      if (!argument.by_value) memory_.place(buffer_object(i), Space::Global, argument.bytes);
      if (const auto field = argument.held_in) {
        std::ranges::copy(pointer, &memory_.whole(parameter_object(field->argument)).bytes[field->offset]);
      } else {
        std::string value(argument.by_value ? argument.bytes : pointer);
        value.resize(kernel.signature.arguments[i].size, static_cast<char>(kUnset));
        memory_.place(parameter_object(i), Space::Param, value);
      }
      if (sanitizer_ != nullptr) watch(i, argument);
    }
  }

  Output run() {
    if (sanitizer_ != nullptr) sanitizer_->start_launch();
    for (u32 block = 0; block < launch_.grid[0] * launch_.grid[1] * launch_.grid[2]; block += cluster_.blocks)
      run_cluster(block);
    Output output{.buffers = {}, .guards_intact = memory_.guards_intact()};
    if (sanitizer_ != nullptr) {
      sanitizer_->end_launch();
      output.trace = sanitizer_->trace();
    }
    for (size_t i = 0; i < launch_.arguments.size(); ++i) {
      if (sanitizer_ != nullptr)
        output.trace.buffers.push_back(launch_.arguments[i].by_value ? Taints{}
                                                                     : sanitizer_->finish_buffer(buffer_object(i)));
      output.buffers.emplace_back(memory_.contents(buffer_object(i)));
    }
    return output;
  }

 private:
  void watch(size_t i, const Argument& argument) {
    if (argument.by_value) return;
    const PlaceInRecord field = argument.held_in.value_or(PlaceInRecord{static_cast<u32>(i), 0});
    Taints& taints = sanitizer_->taints(memory_.whole(parameter_object(field.argument)));
    std::fill_n(taints.begin() + field.offset, std::min(sizeof(u64), taints.size()), kTaintAddress);

    sanitizer_->name(buffer_object(i), fmt::format("`{}`", argument.name));
    if (argument.unset) sanitizer_->leave_untouched(buffer_object(i));
  }

  void start(Thread& thread, u32 index, u32 block) {
    const auto [x, y, z] = launch_.block;
    const auto [gx, gy, gz] = launch_.grid;
    const u32 own = 1U << (index % kLanes);
    thread.lane = index % kLanes;
    thread.image = &image_;
    thread.memory = &memory_;
    thread.cluster = &cluster_;
    thread.printed = launch_.printed;
    thread.timer = 0;
    // clang-format off
    thread.specials = {index % x, index / x % y, index / x / y, x, y, z,
                       block % gx, block / gx % gy, block / gx / gy, gx, gy, gz,
                       thread.lane, own, own - 1, own | (own - 1), ~(own | (own - 1)), ~(own - 1),
                       launch_.shared_bytes, kLanes,
                       thread.rank, thread.rank, 0, 0, cluster_.blocks, cluster_.blocks, 1, 1,
                       block % gx / cluster_.blocks, block / gx % gy, block / gx / gy, gx / cluster_.blocks, gy, gz};
    // clang-format on
    thread.all_slots.swap(spare_slots_);
    thread.enter(kernel_, nullptr);
  }

  void take_turn(Thread& thread, u32 index, u32 block) {
    if (thread.frames.empty()) start(thread, index, block);
    sanitizer_ != nullptr ? sanitizer_->run(thread) : thread.run(launch_.steps);
    // Most threads end in their first turn. The next one then finds their registers in the CPU's cache.
    if (thread.state == State::Done) return thread.all_slots.swap(spare_slots_);
    thread.steps += kStepsOfATurn;
    if (sanitizer_ == nullptr && thread.steps >= launch_.steps) throw Hang("the kernel does not end");
  }

  void take_turns(u32 block, bool backwards) {
    const u32 count = cluster_.block_threads;
    const auto threads = std::span(threads_).subspan(size_t{block % cluster_.blocks} * count, count);
    memory_.run_block(block % cluster_.blocks);
    for (u32 i = 0; i < count; ++i) {
      const u32 index = backwards ? count - 1 - i : i;
      if (threads[index].state == State::Ready) take_turn(threads[index], index, block);
    }
    for (u32 first = 0; first < count; first += kLanes)
      meet_in_warp(threads.subspan(first, std::min(kLanes, count - first)), sanitizer_);
    meet_in_block(threads, sanitizer_);
  }

  void run_cluster(u32 block) {
    memory_.start_blocks(cluster_.blocks);
    cluster_.barrier = {};
    cluster_.named.assign(cluster_.blocks, {});
    cluster_.warpgroups.clear();
    cluster_.spare_registers = {};
    cluster_.maps.clear();
    cluster_.phases = {};
    for (u32 index = 0; Thread& thread : threads_) {
      thread.rank = index / cluster_.block_threads;
      thread.index = index++;
      thread.state = State::Ready;
      thread.steps = 0;
      thread.carry = false;
      thread.carry_kind = Rules::Carry::None;
      thread.uniform_path = 0;
      thread.underway = {};
    }
    if (sanitizer_ != nullptr) sanitizer_->start_cluster(threads_, cluster_.blocks);
    const auto count = static_cast<u32>(threads_.size());
    // The order changes from round to round, so that an access which was moved across a barrier shows either way.
    for (bool backwards = block % 2 != 0; std::ranges::count(threads_, State::Ready, &Thread::state) != 0;
         backwards = !backwards) {
      for (u32 rank = 0; rank < cluster_.blocks; ++rank) take_turns(block + rank, backwards);
    }
    if (std::ranges::count(threads_, State::Done, &Thread::state) != count)
      throw Hang("threads wait for each other at different barriers or warp operations");
    if (!launch_.sanitizer.strict) return;
    strict::check_uniform(threads_);
    check_endings(threads_);
  }

  Image& image_;
  const Launch& launch_;
  const Code& kernel_;
  Memory& memory_;
  Sanitizer* sanitizer_;
  Cluster cluster_;
  std::vector<Thread> threads_;
  std::vector<u64> spare_slots_;
};

}  // namespace

Launch launch_for(std::string_view kernel, const warpsmith::Launch& given, u64 steps,
                  const SanitizerOptions& sanitizer) {
  Launch launch{.kernel = kernel,
                .grid = given.grid(),
                .block = given.shape.block,
                .shared_bytes = given.shared_bytes,
                .steps = steps,
                .sanitizer = sanitizer};
  for (const warpsmith::Argument& a : given.arguments)
    launch.arguments.push_back({a.bytes, a.by_value, a.name, sanitizer.enabled && a.unset, a.held_in});
  return launch;
}

Routine& kernel_named(Image& image, std::string_view name) {
  const Symbol* symbol = image.find(name);
  Routine* kernel = symbol != nullptr ? image.function_at(symbol->address) : nullptr;
  if (kernel == nullptr || !kernel->source->kernel || !kernel->source->body)
    throw Unsupported("PTX without the kernel");
  return *kernel;
}

namespace {

/// For a launch whose last argument stands for what it prints.
Output emulate_and_listen(Image& image, Launch launch) {
  std::string printed;
  launch.arguments.pop_back();
  launch.printed = &printed;
  Output output = emulate(image, launch);
  output.buffers.push_back(printed_buffer(printed));
  if (launch.sanitizer.enabled) output.trace.buffers.emplace_back(output.buffers.back().size());
  return output;
}

}  // namespace

Output emulate(Image& image, const Launch& launch) {
  if (compares_printed(launch)) return emulate_and_listen(image, launch);
  std::optional<Output> with_first_lane;
  // Only the second run knows from its start which words several threads contend for.
  for (Contention known; true;) {
    Memory memory(image.variables(), launch.sanitizer.fill);
    Sanitizer sanitizer(image, memory, launch.sanitizer, launch.steps);
    sanitizer.contention = std::move(known);
    sanitizer.watcher = launch.watcher;
    sanitizer.elects_last = with_first_lane.has_value();
    sanitizer.observations = launch.observations;
    Output output = emulate(image, launch, memory, launch.sanitizer.enabled ? &sanitizer : nullptr);
    if (!sanitizer.contention.has_grown()) {
      if (with_first_lane) return same_whoever_is_elected(std::move(*with_first_lane), output);
      if (!launch.sanitizer.strict || !sanitizer.has_elected) return output;
      with_first_lane = std::move(output);
    }
    known = std::move(sanitizer.contention);
    if (launch.printed != nullptr) launch.printed->clear();
  }
}

Output emulate(Image& image, const Launch& launch, Memory& memory, Sanitizer* sanitizer) {
  Routine& kernel = kernel_named(image, launch.kernel);
  const u128 threads = u128{launch.block[0]} * launch.block[1] * launch.block[2];
  if (threads == 0 || threads > kMaxBlockThreads)
    throw BadLaunch(fmt::format("a block has 1 to {} threads", kMaxBlockThreads));
  if (!fits(launch.arguments, kernel.source->parameters))
    throw BadLaunch(fmt::format("the kernel has {} parameters", kernel.source->parameters.size()));
  if (launch.shared_bytes > largest_object(Space::Shared)) throw BadLaunch("too much shared memory");
  for (const Argument& argument : launch.arguments) {
    if (argument.bytes.size() > largest_object(Space::Global))
      throw Unsupported(fmt::format("a buffer of over {} MiB", largest_object(Space::Global) >> 20));
  }

  if (launch.grid[0] % kernel.cluster_blocks != 0) throw BadLaunch("the grid is no multiple of the kernel's cluster");
  return Machine(image, launch, image.code_of(kernel), {kernel.cluster_blocks, static_cast<u32>(threads)}, memory,
                 sanitizer)
      .run();
}

}  // namespace warpsmith::ptx
