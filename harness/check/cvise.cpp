#include "harness/check/cvise.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/check/interesting.hpp"
#include "harness/compilers/build_folder.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// C-Vise's own order suits huge files and cheap tests. Here a test takes seconds, so the passes that gain most for
/// each go first. None breaks up the user's lines.
std::string cvise_passes() {
  const std::string lines = R"({"pass": "lines", "arg": "None"})";
  std::vector<std::string> main{lines};
  auto add = [&](const char* pass, const std::string& argument) {
    main.push_back(fmt::format(R"({{"pass": "{}", "arg": "{}"}})", pass, argument));
  };
  for (const char* part : {"curly-inside", "curly-only", "square", "parens-inside", "parens-to-zero", "parens"})
    add("balanced", part);
  for (const char* side : {"b", "c"}) add("ternary", side);
  for (const int tokens : {2, 3, 1, 4, 5, 6, 8, 10, 12}) add("clex", fmt::format("rm-toks-{}", tokens));
  return fmt::format(R"({{"first": [{{"pass": "comments"}}, {0}, {0}], "main": [{1}], "last": [{0}]}})", lines,
                     fmt::join(main, ", "));
}

}  // namespace

std::vector<std::string> cvise_files(const Sample& sample) { return source_names(sample.subject.files().size()); }

fs::path prepare_cvise(const Lab& lab, const Sample& sample, const fs::path& folder, const LabOptions& options) {
  fs::path work = fs::absolute(folder) / "cvise";
  std::vector<std::string> command{program_folder() / "warpsmith", "interesting", fs::absolute(folder)};
  const std::vector<std::string> names = cvise_files(sample);
  command.insert(command.end(), names.begin(), names.end());
  command.insert(command.end(),
                 {"--compiler", lab.toolkit().path, "--target", lab.target().name(), "--arch", lab.arch().name()});
  if (!lab.toolkit().release.empty()) command.insert(command.end(), {"--toolkit", lab.toolkit().parts.root});
  if (const auto& ptxas = lab.other_ptxas()) command.insert(command.end(), {"--ptxas", ptxas->path});
  for (const std::string& flag : options.flags) command.push_back("--flag=" + flag);
  if (!options.host_compiler.empty())
    command.insert(command.end(), {"--host-compiler", find_program(options.host_compiler).value_or("")});
  make_folder(work);
  write_file(work / "interesting.sh",
             "#!/bin/sh\n# Succeeds while the source in the working folder is sound and shows the bug.\nexec " +
                 shell_command(command) + "\n");
  for (size_t i = 0; i < names.size(); ++i) {
    if (!fs::exists(work / names[i])) write_file(work / names[i], sample.subject.files()[i]);
  }
  return work;
}

std::optional<Sample> reduce_with_cvise(const Lab& lab, const Sample& sample, const fs::path& cvise,
                                        const fs::path& work, double seconds) {
  const Stopwatch clock;
  const TemporaryFolder scratch;
  const std::vector<std::string> names = cvise_files(sample);
  std::vector<std::string> argv{cvise,
                                "--n",
                                std::to_string(lab.cores().count()),
                                "--tidy",
                                "--pass-group-file",
                                scratch.path() / "passes.json",
                                "./interesting.sh"};
  write_scratch_file(scratch.path() / "passes.json", cvise_passes());
  argv.insert(argv.end(), names.begin(), names.end());

  // C-Vise starts warpsmith, which confines what it runs by itself.
  const Exit exit = lab.sandbox().run({.arguments = tool(argv, Reach::Everything),
                                       .limits = {.seconds = seconds, .memory = size_t{64} << 30},
                                       .scratch = work,
                                       .environment = {"TMPDIR=" + scratch.path().string()}});
  if (!exit.ok() && exit.ending != Ending::TimeLimit)
    throw MachineError("C-Vise " + exit.describe() + ": " + printable(exit.errors + exit.output, 600));
  std::vector<std::string> files;
  files.reserve(names.size());
  for (const std::string& name : names) files.push_back(read_file(work / name));
  const auto smaller = still_interesting(lab, sample, files);
  std::optional<Sample> result = smaller ? confirm(lab, *smaller, sample.failure) : std::nullopt;
  if (!result) return result;
  auto statements = [](const Case& c) { return static_cast<size_t>(std::ranges::count(c.source, ';')); };
  result->needs_unit = sample.needs_unit;
  result->reduction = {statements(sample.subject), statements(*smaller), 0, clock.seconds()};
  if (const auto* unit = std::get_if<GeneratedUnit>(&sample.subject.origin))
    result->subject.origin = GeneratedUnit{unit->language};
  for (size_t i = 0; i < names.size(); ++i)
    result->original[i == 0 ? "original.cu" : "original-" + names[i]] = sample.subject.files()[i];
  return result;
}

}  // namespace warpsmith
