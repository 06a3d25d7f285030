// warpsmith generate
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/grammar/profile.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/compilers/nvidia_flags.hpp"
#include "harness/languages/profiles.hpp"

namespace warpsmith::cli {
namespace {

struct GenerateArguments {
  std::optional<u64> seed;
  u64 count = 1;
  ProgramChoice programs;
  std::string emit = "cuda";
  std::string out;
  std::string arch;
  bool list = false;
  bool json = false;
};

int list_names() {
  std::vector<std::string> profiles{kMixedProfile};
  for (const Language* language : languages())
    std::ranges::transform(language->grammars(), std::back_inserter(profiles), &Grammar::name);
  fmt::println("profiles: {}\nfeatures: {}\noperations, by family:", fmt::join(profiles, " "),
               fmt::join(kFeatureNames, " "));
  std::map<std::string, std::set<std::string>> families;
  for (const Operation& op : operations()) families[op.family].insert(op.name);
  for (const auto& [family, names] : families) fmt::println("  {}: {}", family, fmt::join(names, " "));
  fmt::println("\nspellings:");
  for (const Spelling& s : spellings()) fmt::println("  {} ({}): {}", s.name, name_of(s.feature), s.description);
  return kExitDone;
}

std::string source_file(const Kernel& kernel, u64 seed) {
  const std::vector<std::string> options = flags_for(kernel.needs);
  const Shape& shape = kernel.launches.at(0).shape;
  return fmt::format("// seed {}: {} x ({}) threads{}{}\n{}", seed, shape.grid, fmt::join(shape.block, ", "),
                     options.empty() ? "" : "; NVRTC options ", fmt::join(options, " "), kernel.source);
}

int generate_command(const GenerateArguments& options) {
  if (options.list) return list_names();
  if (!options.seed) throw UsageError("generate needs --seed N");
  const std::vector<ProfileMix> mixes = choose_mixes(options.programs.language, options.programs.profile);
  Platform platform;
  if (!options.arch.empty()) {
    const Arch arch = parse_arch(options.arch);
    platform.arch = arch.number;
    platform.specific = arch.suffix != 0;
  }
  if (!options.out.empty()) make_folder(options.out);
  Json made = Json::array();
  u64 invalid = 0;
  for (u64 seed = *options.seed; seed < *options.seed + options.count; ++seed) {
    const ProgramPtr program = mix_for(mixes, seed).generate(seed, platform);
    if (!program) {
      say(fmt::format("seed {} is skipped: its program is not well defined", seed));
      ++invalid;
      continue;
    }
    const bool as_source = options.emit != "program";
    const SourceFormat& format = program->language().source;
    // A PTX program's text is a module as it stands.
    const std::string text =
        as_source && &format == &kCudaSource ? source_file(program->kernel(), seed) : program->text();
    const fs::path path = (fs::path(options.out) / std::to_string(seed))
                              .replace_extension(as_source ? fs::path(format.file).extension() : ".wsp");
    if (!options.out.empty()) write_file(path, text);
    if (options.json)
      made.push_back(
          {{"seed", seed}, {options.out.empty() ? "text" : "path", options.out.empty() ? text : path.string()}});
    if (!options.json && options.out.empty()) fmt::print("{}", text);
  }
  if (options.json)
    print_json({{"programs", options.count}, {"invalid_programs", invalid}, {"generated", std::move(made)}});
  return kExitDone;
}

}  // namespace

void add_generate(Arguments& top) {
  const auto o = std::make_shared<GenerateArguments>();
  Arguments a = top.command("generate", "Print the programs of some seeds",
                            "  warpsmith generate --seed 7 --profile barriers\n  warpsmith generate --seed 1 --count "
                            "100 --emit program --out programs");
  a.number("--seed", [o](u64 n) { o->seed = n; }, "The first seed", 0, kMaxSeed);
  a.number("--count", o->count, "How many seeds (default: 1)", 1, kMaxCount);
  a.programs(o->programs);
  a.choice("--emit", o->emit, "The source for a compiler, or the text form with launch and inputs",
           std::array<std::string_view, 2>{"cuda", "program"});
  a.text("--out", o->out, "Write a file for each seed into this folder", "DIR");
  a.text("--arch", o->arch, "Use only what this architecture has (default: sm_90)", "sm_NN");
  a.flag("--list", o->list, "List the profiles, features and operations instead");
  a.json(o->json);
  a.on_run([o] { return generate_command(*o); });
}

}  // namespace warpsmith::cli
