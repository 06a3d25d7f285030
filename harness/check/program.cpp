#include "harness/check/program.hpp"

#include "harness/compilers/refusal.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/lab/offer.hpp"
#include "harness/model/whole_program.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// Why the toolkit refuses a program with nothing in it at the level.
std::optional<std::string> refuses_empty_program(const Lab& lab, const Case& subject, const Level& level,
                                                 const Trial& trial) {
  Case empty = subject;
  empty.set_files({"__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"});
  const Trial same_way{.queue = trial.queue, .build = {.for_emulator = trial.run.enabled && lab.can().stops_at_ptx()}};
  const Outcome outcome = lab.build(make_unit({&empty}), level, same_way).outcome;
  return outcome.failed_as(Kind::CompilerReject) ? std::optional(refusal_words(outcome.log)) : std::nullopt;
}

}  // namespace

void give_inputs(UserProgram& program, const ProgramOptions& given) {
  if (given.files.size() > kMaxDataFiles) throw UsageError(fmt::format("give --file at most {} times", kMaxDataFiles));
  program.arguments = given.arguments;
  size_t bytes = 0;
  for (const std::string& path : given.files) {
    const fs::path normal = fs::path(path).lexically_normal();
    const bool keeps_path = is_data_path(normal);
    const std::string name = keeps_path ? normal : normal.filename();
    std::string contents = read_file(path, kMaxDataBytes);
    if (!is_data_path(name))
      throw UsageError(
          fmt::format("--file {:?}: a data file needs a name in ASCII, other than `{}`", path, kProgramName));
    bytes += contents.size();
    if (bytes > kMaxDataBytes)
      throw UsageError(fmt::format("the files of --file have over {} MiB in all", kMaxDataBytes >> 20));
    if (!program.data.emplace(name, std::move(contents)).second)
      throw UsageError(fmt::format("two files of --file would both be called {}", name));
    for (std::string& argument : program.arguments) {
      if (!keeps_path && (argument == path || argument.ends_with("=" + path)))
        argument.replace(argument.size() - path.size(), path.size(), name);
    }
  }
}

Build first_program_build(const Lab& lab, const Case& subject) {
  auto build = [&](bool for_emulator) {
    return lab.build(make_unit({&subject}), lab.compiler().unoptimized(),
                     {.queue = Queue::Triage, .build = {.for_emulator = for_emulator, .share_host_pass = true}});
  };
  const bool emulates = lab.can().runs_kernels && !links_libraries(lab.flags());
  if (emulates && lab.can().stops_at_ptx()) {
    Build emulated = build(true);
    return emulated.ok() ? std::move(emulated) : build(false);
  }
  std::array<Build, 2> both;
  parallel_for(emulates ? 2 : 1, 2, [&](size_t i) { both.at(i) = build(i == 1); });
  return std::move(both[0]);
}

Levels program_levels(const Lab& lab) {
  Levels levels = lab.chosen_levels();
  if (levels.empty())
    std::ranges::copy_if(lab.compiler().levels(), std::back_inserter(levels),
                         [&](const Level& level) { return !plainly_lacks(lab, level); });
  return levels;
}

std::vector<Outcome> run_program(const Lab& lab, const Case& subject, std::span<const Level> levels, bool runs,
                                 const Screening& screening, std::vector<std::string>& notes) {
  // What the emulator can hold leaves nearly all of a GPU free.
  const Trial trial{.queue = Queue::Triage,
                    .build = {.share_host_pass = true},
                    .run = {.enabled = runs, .shares_gpu = lab.can().sees_back_end && screening.emulated}};
  std::vector<Outcome> outcomes = lab.run(subject, levels, trial);
  auto is_refusal = [](const Outcome& outcome) { return outcome.failed_as(Kind::CompilerReject); };
  if (std::ranges::all_of(outcomes, is_refusal)) return outcomes;
  std::erase_if(outcomes, [&](const Outcome& outcome) {
    const auto why = is_refusal(outcome)
                         ? refuses_empty_program(lab, subject, lab.compiler().level(outcome.level), trial)
                         : std::nullopt;
    if (!why) return false;
    const std::string words =
        fmt::format("{} cannot build even an empty program at level {}", lab.toolkit().label(), outcome.level);
    if (!lab.chosen_levels().empty()) throw UsageError(fmt::format("{}: {}; leave it out of --levels", words, *why));
    notes.push_back(fmt::format("{}, so that level is left out: {}", words, *why));
    return true;
  });
  return outcomes;
}

}  // namespace warpsmith
