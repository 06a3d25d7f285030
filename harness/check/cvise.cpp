#include "harness/check/cvise.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/check/check.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {

fs::path prepare_cvise(const Lab& lab, const Sample& sample, const fs::path& folder, const LabOptions& options) {
  fs::path work = fs::absolute(folder) / "cvise";
  std::vector<std::string> command{program_folder() / "warpsmith",
                                   "interesting",
                                   fs::absolute(folder),
                                   "kernel.cu",
                                   "--compiler",
                                   lab.toolkit().path,
                                   "--target",
                                   lab.target().name(),
                                   "--arch",
                                   lab.arch().name()};
  if (!lab.toolkit().release.empty()) command.insert(command.end(), {"--toolkit", lab.toolkit().parts.root});
  if (const auto& ptxas = lab.other_ptxas()) command.insert(command.end(), {"--ptxas", ptxas->path});
  for (const std::string& flag : options.flags) command.push_back("--flag=" + flag);
  if (!options.host_compiler.empty())
    command.insert(command.end(), {"--host-compiler", find_program(options.host_compiler).value_or("")});
  make_folder(work);
  write_file(work / "interesting.sh",
             "#!/bin/sh\n# Succeeds while the kernel.cu in the working folder is sound and shows the bug.\nexec " +
                 shell_command(command) + "\n");
  if (!fs::exists(work / "kernel.cu")) write_file(work / "kernel.cu", sample.subject.source);
  return work;
}

std::optional<Sample> reduce_with_cvise(const Lab& lab, const Sample& sample, const fs::path& cvise,
                                        const fs::path& work, double seconds) {
  const Stopwatch clock;
  const TemporaryFolder scratch;
  // C-Vise starts warpsmith, which confines what it runs by itself.
  const Exit exit = lab.sandbox().run(
      {.arguments = tool({cvise, "--n", std::to_string(lab.cores().count()), "--tidy", "./interesting.sh", "kernel.cu"},
                         Reach::Everything),
       .limits = {.seconds = seconds, .memory = size_t{64} << 30},
       .scratch = work,
       .environment = {"TMPDIR=" + scratch.path().string()}});
  if (!exit.ok() && exit.ending != Ending::TimeLimit)
    throw MachineError("C-Vise " + exit.describe() + ": " + printable(exit.errors + exit.output, 600));
  const auto smaller = still_interesting(lab, sample, read_file(work / "kernel.cu"));
  std::optional<Sample> result = smaller ? confirm(lab, *smaller, sample.failure) : std::nullopt;
  if (!result) return result;
  auto statements = [](const Case& c) { return static_cast<size_t>(std::ranges::count(c.source, ';')); };
  result->needs_unit = sample.needs_unit;
  result->reduction = {statements(sample.subject), statements(*smaller), 0, clock.seconds()};
  result->original["original.cu"] = sample.subject.source;
  return result;
}

}  // namespace warpsmith
