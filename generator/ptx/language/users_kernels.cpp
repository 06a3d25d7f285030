#include "generator/ptx/language/users_kernels.hpp"

#include "generator/core/text.hpp"
#include "generator/ptx/form/text.hpp"
#include "generator/ptx/language/ptx_language.hpp"
#include "generator/ptx/launches/launches.hpp"
#include "generator/ptx/program/adopt.hpp"
#include "generator/ptx/program/reference.hpp"
#include "generator/ptx/program/stored.hpp"
#include "generator/ptx/program/users_code.hpp"

namespace warpsmith::ptx {
namespace {

constexpr u64 kSearchSteps = 10'000'000;
/// Smaller buffers are not worth a run that finds out how much of them is used.
constexpr size_t kSmallBuffer = 4096;

/// Throws Unsupported for what must not run many times among other programs.
void refuse_outside_effects(const Program& program) {
  for (const auto& item : program.module.items) {
    const auto* function = std::get_if<Function>(&item);
    if (function != nullptr && !function->body && function->linkage == "extern")
      throw Unsupported(fmt::format("it calls {}, which its file does not define", function->name));
    if (function == nullptr && std::ranges::any_of(std::get<Statement>(item).declared,
                                                   [](const Declaration& d) { return !d.attribute.empty(); }))
      throw Unsupported("it has a managed variable");
  }
}

/// The module with only that kernel and what it uses.
Program kernel_alone(std::string_view text, const std::string& kernel) {
  Program program = adopt(text, kernel, {});
  std::erase_if(program.module.items, [](const auto& item) {
    const auto* function = std::get_if<Function>(&item);
    return function != nullptr && function->kernel && function->name != kKernel;
  });
  drop_debug_information(program);
  fit_for_unit(program.module);
  each_function(program.module, set_partly_written_registers);
  tidy(program);
  refuse_outside_effects(program);
  if (const size_t count = count_tested(program); count > kMostTakenInstructions)
    throw Unsupported(fmt::format("it has {} instructions, and the limit is {}", count, kMostTakenInstructions));
  return program;
}

/// As a program can store it: with a small grid in one dimension, and buffers that end where their use does.
warpsmith::Launch storable(Program program, warpsmith::Launch launch) {
  launch.grid_yz = {1, 1};
  launch.shape.grid = std::min(launch.shape.grid, kMaxBlocks);
  for (size_t i = 0; warpsmith::Argument& argument : launch.arguments) {
    if (argument.held_in) throw Unsupported("it takes a pointer in a record");
    argument.name = fmt::format("arg{}", ++i);
  }
  if (std::ranges::all_of(launch.arguments, [](const auto& a) { return a.bytes.size() <= kSmallBuffer; }))
    return launch;
  program.launches = {launch};
  std::vector<size_t> ends(launch.arguments.size(), kSmallBuffer);
  watch(program, 0,
        [&](const BufferAccess& a) { ends.at(a.argument) = std::max<size_t>(ends.at(a.argument), a.offset + a.size); });
  for (size_t i = 0; warpsmith::Argument& argument : launch.arguments) {
    if (!argument.by_value) argument.bytes.resize(std::min(argument.bytes.size(), std::bit_ceil(ends[i])));
    ++i;
  }
  return launch;
}

struct Candidate {
  TakenKernel taken;
  size_t fixed_bytes = 0;  ///< Of those that the launch changes.
  bool has_open_bytes = true;
};

Candidate try_launch(const Program& alone, const std::string& origin, const warpsmith::Launch& launch) {
  try {
    Program program = adopt(print(alone.module), std::string(kKernel), {storable(alone, launch)});
    mark_private(program, origin);
    Candidate made{{.program = ptx_language().parse(to_text(program))}};
    const Kernel kernel = made.taken.program->kernel();
    ExpectedOutput expected = kernel.expected.at(0);
    const std::vector<warpsmith::Argument>& given = kernel.launches.at(0).arguments;
    for (const OpenBytes& open : expected.open)
      expected.buffers[open.argument].replace(open.offset, open.size, given[open.argument].bytes, open.offset,
                                              open.size);
    for (size_t i = 0; i < given.size(); ++i) {
      for (size_t at = 0; at < expected.buffers[i].size(); ++at)
        made.fixed_bytes += expected.buffers[i][at] != given[i].bytes[at] ? 1 : 0;
    }
    made.has_open_bytes = !expected.open.empty();
    made.taken.compared = made.fixed_bytes != 0;
    return made;
  } catch (const std::runtime_error& error) {
    return {{.obstacle = fmt::format("the emulator cannot foretell its output: {}", error.what())}};
  }
}

}  // namespace

TakenKernel take_kernel(std::string_view text, const std::string& kernel) {
  try {
    Program pinned = kernel_alone(text, kernel);
    pin_roundings(pinned.module);
    Program exact = pinned;
    const bool approximates = replace_approximations(exact.module);
    MadeLaunches made = make_launches(pinned.module, kKernel, {.most_launches = 2, .steps = kSearchSteps});
    if (made.launches.empty()) return {.obstacle = "no launch was found for it: " + made.obstacle};
    Candidate best;
    auto consider = [&](Candidate other) {
      if (!best.taken.program || other.fixed_bytes > best.fixed_bytes) best = std::move(other);
    };
    for (const MadeLaunch& one : made.launches) {
      consider(try_launch(pinned, kernel, one.launch));
      if (approximates && best.has_open_bytes) {
        Candidate other = try_launch(exact, kernel, one.launch);
        other.taken.made_exact = true;
        consider(std::move(other));
      }
      if (best.taken.compared) break;
    }
    return best.taken;
  } catch (const std::exception& error) {
    return {.obstacle = error.what()};
  }
}

}  // namespace warpsmith::ptx
