#include "generator/ptx/launches/trial.hpp"

#include <fmt/format.h>

#include <numeric>

#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"
#include "generator/ptx/machine/thread.hpp"

namespace warpsmith::ptx {
namespace {

constexpr size_t kFirstCapacity = size_t{128} << 10;
constexpr size_t kMostBytes = size_t{24} << 20;  ///< Of all buffers together.
constexpr u32 kFirstSharedBytes = 4096;
/// The most that any GPU gives a block.
constexpr u32 kMostSharedBytes = 227 << 10;
/// A buffer's size is a multiple of it.
constexpr size_t kGrain = 64;
constexpr u64 kStepsOfAStart = 20'000;
constexpr u64 kBytesForAStep = 16;

std::string element_of(const Field& field) {
  return field.format == kTaintBrainFloat ? "bf16"
                                          : fmt::format("{}{}", field.format != 0 ? "f" : "i", 8 * field.width);
}

}  // namespace

Trials::Trials(Image& image, const KernelFacts& facts, const LaunchHints& hints)
    : image_(image),
      facts_(facts),
      hints_(hints),
      shared_bytes_(hints.shared_bytes.value_or(facts.dynamic_shared ? kFirstSharedBytes : 0)) {}

warpsmith::Launch Trials::launch_of(const Plan& plan, std::vector<size_t>& places) const {
  warpsmith::Launch launch{.shape = {plan.grid[0], plan.block},
                           .shared_bytes = shared_bytes_,
                           .arguments = {},
                           .grid_yz = {plan.grid[1], plan.grid[2]}};
  std::vector<warpsmith::Argument>& arguments = launch.arguments;
  const std::vector<Declaration>& parameters = facts_.functions[0]->parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const ParameterHint hint = i < hints_.parameters.size() ? hints_.parameters[i] : ParameterHint{};
    const bool pointer = hint.pointer || !parameters[i].pointer.empty();
    arguments.push_back({fmt::format("arg{}", i + 1),
                         std::string(pointer ? kGrain : place_of(parameters[i]).size, '\0'), !pointer, hint.element});
  }
  for (size_t i = 0; i < facts_.fields.size(); ++i) {
    const Field& field = facts_.fields[i];
    const Plan::Choice& choice = plan.choices[i];
    const bool whole = field.bytes == parameters[field.parameter].bytes();
    if (choice.pointer && !whole)
      arguments.push_back({.name = fmt::format("arg{}_at_{}", field.parameter + 1, field.offset),
                           .bytes = {},
                           .held_in = PlaceInRecord{field.parameter, field.offset}});
    warpsmith::Argument& argument =
        arguments[places.emplace_back(choice.pointer && !whole ? arguments.size() - 1 : field.parameter)];
    if (choice.pointer) {
      argument.by_value = false;
      argument.bytes = field.read || !field.pointer ? made_up_data(field, choice.filling, i, capacities_[i])
                                                    : std::string(capacities_[i], kPoison);
    } else {
      const u64 bits = bits_of(field, choice.value);
      // A pair of halves has the value twice.
      for (u32 at = 0; at + field.width <= field.bytes; at += field.width)
        argument.bytes.replace(field.offset + at, field.width, reinterpret_cast<const char*>(&bits), field.width);
    }
    if (argument.element.empty() && (choice.pointer || field.width == argument.bytes.size()))
      argument.element = element_of(field);
  }
  return launch;
}

InstructionCoverage Trials::coverage_of(const Observations& seen) const {
  InstructionCoverage coverage;
  for (const Function* function : facts_.functions) {
    const Symbol* symbol = image_.find(function->name);
    const Routine* routine = symbol != nullptr ? image_.function_at(symbol->address) : nullptr;
    const Code* code = routine != nullptr && routine->source == function ? routine->code.get() : nullptr;
    const auto count = static_cast<size_t>(std::ranges::count_if(*function->body, &Statement::is_instruction));
    for (size_t i = 0; i < count; ++i) coverage.ran.push_back(seen.has_run(code, i));
  }
  return coverage;
}

bool Trials::grow(const Observations::Overrun& overrun, const Plan& plan, std::span<const size_t> places) {
  if (overrun.offset < 0) return false;
  const size_t wanted = std::bit_ceil(static_cast<size_t>(overrun.offset) + 1);
  if (overrun.object == kDynamicShared) {
    if (hints_.shared_bytes || overrun.offset >= kMostSharedBytes || shared_bytes_ == kMostSharedBytes) return false;
    shared_bytes_ = std::min(std::max(static_cast<u32>(wanted), 2 * shared_bytes_), kMostSharedBytes);
    return true;
  }
  for (size_t i = 0; i < places.size(); ++i) {
    if (!plan.choices[i].pointer || buffer_object(places[i]) != overrun.object) continue;
    capacities_[i] = std::max(wanted, std::min(4 * capacities_[i], kMostBytes / 4));
    return std::reduce(capacities_.begin(), capacities_.end()) <= kMostBytes;
  }
  return false;
}

bool Trials::reads_unset(Launch launch, const Output& usual) {
  auto is_unset = [](Taint taint) { return (taint & kTaintsUnset) != 0; };
  if (!is_unset(usual.trace.everywhere) &&
      std::ranges::none_of(usual.trace.buffers, [&](const Taints& all) { return std::ranges::any_of(all, is_unset); }))
    return false;
  // Compilers let lanes compute with unset values, and then throw the results away.
  launch.observations = nullptr;
  return std::ranges::any_of(std::array<u8, 2>{0x7f, 0xff}, [&](u8 fill) {
    launch.sanitizer.fill = fill;
    spent_ += usual.trace.steps;
    return emulate(image_, launch).buffers != usual.buffers;
  });
}

bool Trials::run_once(Tried& tried, u64 most_steps) {
  using enum Tried::End;
  std::vector<size_t> places;
  Observations seen;
  auto stop = [&](Tried::End end, std::string why) { tried.end = end, tried.obstacle = std::move(why); };
  warpsmith::Launch& made = tried.made.launch;
  try {
    made = launch_of(tried.plan, places);
    // A division by zero has no fixed result, so it is taken as a fault.
    Launch launch = launch_for(facts_.functions[0]->name, made, most_steps, {.enabled = true, .from_source = true});
    std::vector<size_t> used(made.arguments.size(), 1);
    launch.observations = &seen;
    launch.watcher = [&](const BufferAccess& access) {
      used.at(access.argument) = std::max<size_t>(used.at(access.argument), access.offset + access.size);
    };
    const Output output = emulate(image_, launch);
    const bool unset = reads_unset(launch, output);
    for (size_t i = 0; i < used.size(); ++i) {
      std::string& bytes = made.arguments[i].bytes;
      if (made.arguments[i].by_value) continue;
      bytes = bytes.substr(0, (used[i] + kGrain - 1) / kGrain * kGrain);
      tried.changed_bytes += std::transform_reduce(bytes.begin(), bytes.end(), output.buffers[i].begin(), size_t{0},
                                                   std::plus(), std::not_equal_to());
    }
    stop(Sound, "");
    if (tried.changed_bytes == 0) stop(NoOutput, "it changes none of its buffers");
    if (unset) stop(Fault, "a read of memory that is not set");
  } catch (const ptx::Unsupported& error) {
    const bool spent = seen.steps + (2 * kStepsOfATurn) >= most_steps;
    stop(spent ? TooLong : Unsupported, spent ? "it runs too long" : std::string("the emulator lacks ") + error.what());
  } catch (const ptx::Fault& fault) {
    stop(fault.cause == ptx::Fault::Cause::IllegalAddress ? BadAddress : Fault, fault.what());
  } catch (const KernelError& error) {
    stop(Fault, error.what());
  } catch (const BadLaunch& error) {
    stop(Fault, error.what());
  }
  spent_ += kStepsOfAStart + seen.steps + (std::reduce(capacities_.begin(), capacities_.end()) / kBytesForAStep);
  tried.made.steps = seen.steps;
  tried.made.coverage = coverage_of(seen);
  if (!tried.sound()) made = {};
  return !seen.overrun || !grow(*seen.overrun, tried.plan, places);
}

Tried Trials::run(const Plan& plan, u64 most_steps) {
  Tried tried{plan};
  capacities_.clear();
  const size_t first = std::min(kFirstCapacity, kMostBytes / 2 / (plan.choices.size() + 1) / kGrain * kGrain);
  for (const Plan::Choice& choice : plan.choices) capacities_.push_back(choice.pointer ? first : 0);
  // Each further run has more memory, of which there is only so much.
  const u64 end = spent_ + (4 * most_steps);
  while (!run_once(tried, most_steps) && spent_ < end) {
  }
  return tried;
}

}  // namespace warpsmith::ptx
