// warpsmith check
#include "generator/core/text.hpp"
#include "generator/cuda/program/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/reading_order.hpp"
#include "harness/check/binding.hpp"
#include "harness/check/launch_notes.hpp"
#include "harness/check/made_up.hpp"
#include "harness/check/own_headers.hpp"
#include "harness/check/source_file.hpp"
#include "harness/check/source_opinions.hpp"
#include "harness/check/toolkits.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/gate.hpp"
#include "harness/cli/kernels.hpp"
#include "harness/cli/output.hpp"
#include "harness/compilers/assembler.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/lab/offer.hpp"
#include "harness/report/report_files.hpp"
#include "harness/triage/investigate.hpp"
#include "harness/triage/signature.hpp"

namespace warpsmith::cli {
namespace {

struct CheckArguments {
  LabOptions lab;
  std::vector<std::string> files;
  std::vector<std::string> include_folders;
  std::vector<std::string> macros;
  std::string standard;
  SourceOptions source;
  std::string folder;
  GateFiles gate;
  bool json = false;
};

void say_note(const std::string& text) { say("note: " + text); }

/// A program or a finding, which brings its own launch. Nothing for a source file.
std::optional<Case> read_stored(CheckArguments& options) {
  const fs::path path = options.files[0];
  const bool finding = fs::is_directory(path);
  const SourceOptions& given = options.source;
  const bool describes =
      given.launch.for_kernel() || !given.launch.expect_file.empty() || !given.kernel.empty() || !given.program.empty();
  // A generated module is also a source, which the user may launch in another way.
  if (!finding && path.extension() != ".wsp" &&
      (language_of(read_file(path)) == nullptr || (describes && path.extension() == ".ptx")))
    return std::nullopt;
  if (describes || options.files.size() > 1)
    throw UsageError(path.string() +
                     " brings its own launch and inputs; the options that describe them are for CUDA files");
  if (!finding) return load_program(path);
  const Sample sample = load_bug(path).report;
  // A user's source may build with no other compiler or flags.
  if (sample.subject.from_user()) {
    if (options.lab.compiler.empty()) options.lab.compiler = sample.setup.compiler;
    if (options.lab.flags.empty()) options.lab.flags = sample.setup.flags;
  }
  return sample.subject;
}

void choose_for_ptx(LabOptions& lab, const std::string& text) {
  choose_ptxas_alone(lab);
  if (lab.arch.empty()) lab.arch = arch_for_ptx(text);
}

/// Saves a finding under a name that no other has.
fs::path save_finding(const Lab& lab, Bug& bug, const fs::path& crashes) {
  Sample& sample = bug.report;
  if (!sample.subject.user().include_folders.empty()) {
    Case alone = with_headers_inside(lab, sample.subject);
    if (alone.files() == sample.subject.files() || confirm(lab, alone, sample.failure)) {
      sample.subject = std::move(alone);
    } else {
      say_note("the bug does not show with your headers copied into the source, so the finding needs them beside it");
    }
  }
  // Its repeats are known by that.
  bug.signature = sample.signature = signature_of(lab, sample);
  investigate_any(lab, sample, OtherToolkits::find(lab));
  make_folder(crashes);
  const std::string stem = bug.id;
  for (unsigned n = 2; !fs::create_directory(crashes / bug.id); ++n) bug.id = fmt::format("{}-{}", stem, n);
  save_bug(crashes / bug.id, bug, report_files(bug));
  return crashes / bug.id;
}

/// Saves it under `folder`, unless that is empty.
KeptFinding keep_finding(const Lab& lab, Sample sample, const fs::path& folder) {
  KeptFinding kept{make_bug(std::move(sample)), {}, {}};
  if (!folder.empty()) kept.folder = save_finding(lab, kept.bug, folder / "crashes");
  for (const Opinion& opinion : kept.bug.report.opinions) {
    if (opinion.objects() && kept.bug.report.subject.from_user())
      kept.objection = fmt::format("the levels differ, but {} objects: {}", opinion.tool, opinion.detail);
  }
  reading_order(std::array{&kept.bug}, {});
  return kept;
}

int check_each_kernel(const CheckArguments& options, Gate& gate) {
  KernelsArguments all{options.lab, options.files, options.include_folders, options.source, options.json};
  std::ranges::copy(source_flags(options.macros, options.standard), std::back_inserter(all.lab.flags));
  // Only launches that the emulator has found sound get to the GPU.
  all.lab.allow_mps = true;
  if (!options.folder.empty()) make_folder(options.folder);
  return check_kernels_command(
      all, [&](const Lab& lab, Sample sample) { return keep_finding(lab, std::move(sample), options.folder); }, gate);
}

/// What the command has printed or will print.
struct CheckOutput {
  std::string target;
  std::string compiler;
  Json toolkits = Json::array();
  Json findings = Json::array();
  std::vector<GateCase> levels{};
  bool several_kernels = false;  ///< Then none of them was checked.
};

CheckResult run_check(CheckArguments& options, CheckOutput& output) {
  const std::optional<Case> stored = read_stored(options);
  Case subject = stored ? *stored : read_source(options.files, options.include_folders);
  LabOptions& chosen = options.lab;
  options.source.keep_compiler = !chosen.compiler.empty();
  options.source.keep_levels = !chosen.levels.empty();
  options.source.keep_toolkit = !chosen.toolkit.empty();
  chosen.progress = say;
  std::ranges::copy(source_flags(options.macros, options.standard), std::back_inserter(chosen.flags));
  if (!stored && subject.is_ptx()) choose_for_ptx(chosen, subject.source);
  if (!subject.is_ptx() || subject.from_user()) chosen.source = subject.format;
  chosen.for_source = subject.from_user();
  // A source is checked for faults before it runs.
  chosen.allow_mps = chosen.allow_mps || !stored;
  if (!options.folder.empty()) make_folder(options.folder);

  InterruptibleSandbox sandbox;
  const Lab first(sandbox, chosen);
  output.target = first.target().name();
  std::vector<OpenKernel> open;
  const Lab lab = !stored ? bind_source(first, subject, options.source, say_note, &open)
                          : (subject.from_user() ? first : lab_for(first, *subject.format));
  output.several_kernels = open.size() > 1;
  if (output.several_kernels) return {};
  if (stored) output.target = lab.target().name();
  output.compiler = lab.compiler().info().name;
  introduce(lab);

  std::string objection;
  auto show_levels = [&](const Toolkit& toolkit, std::span<const Row> levels) {
    if (!options.json) print_rows(toolkit.label(), levels);
    for (const auto& [name, cell] : levels) {
      using enum GateCase::Result;
      const bool only_compiles = cell.state == Cell::State::Compiles && chosen.target == kCompileTarget.name;
      const bool fails = cell.state == Cell::State::Fails;
      output.levels.push_back({toolkit.label() + " at " + name,
                               fails ? Failed : (cell.ok() || only_compiles ? Passed : Skipped),
                               Cell{cell.state, cell.kind}.text(), cell.detail});
    }
    output.toolkits.push_back({{"version", toolkit.version}, {"levels", rows_json(levels)}});
  };
  auto keep = [&](const Lab& where, Sample sample) {
    const auto [bug, folder, its_objection] = keep_finding(where, std::move(sample), options.folder);
    if (!its_objection.empty()) objection = its_objection;
    output.findings.push_back(bug_json(bug, folder));
    if (!options.json && !bug.report.caveat().empty()) fmt::println("{}", bug.report.caveat());
    if (!options.json) print_bug(bug, folder, true);
  };
  const CheckListener listener{say_note, show_levels, keep};
  std::optional<LaunchMaker::Kernel> kernel;
  auto make_launches = [&](const LaunchOptions& given) {
    return LaunchMaker(lab, subject, options.files[0], given).make(open[0]);
  };
  const MadeUpCheck made_up{[&] {
                              const Launch& own = subject.launches.at(0);
                              LaunchOptions same = options.source.launch;
                              same.grid = fmt::to_string(fmt::join(own.grid(), ","));
                              same.block = fmt::to_string(fmt::join(own.shape.block, ","));
                              return make_launches(same).has_launch();
                            },
                            [&](const Lab& where) {
                              if (!kernel) kernel = make_launches(options.source.launch);
                              return kernel->check(LevelBuilds(where, subject, levels_to_check(where, subject)));
                            }};
  CheckResult result =
      check_toolkits(lab, subject, chosen.toolkit.empty(), listener, open.empty() ? nullptr : &made_up);
  const LaunchOptions& launch = options.source.launch;
  if (result.ruling == Ruling::SourceFault && launch.output_words == 0 && contains(result.reason, "past `out`"))
    result.reason += "; if `out` is meant to be larger, give --output-words";
  if (result.ruling == Ruling::CompiledOnly && !launch.expect_file.empty())
    objection = "nothing was compared with --expect: " + result.reason;
  if (!objection.empty()) result.ruling = Ruling::Undecided, result.reason = objection;
  if (result.ruling == Ruling::NoBug && !lab.untested().empty())
    result.ruling = Ruling::Undecided, result.reason = "no bug shows in the emulator, but " + lab.untested();
  return result;
}

void print_ruling(const CheckResult& result, const CheckOutput& output) {
  print_made_up(result);
  if (result.ruling == Ruling::CompiledOnly)
    fmt::println("It compiles at every level, and nothing was compared: {}.", result.reason);
  if (result.ruling == Ruling::NoBug)
    fmt::println("{}No bug shows on the {} target.", result.caveat.empty() ? "" : result.caveat + "\n", output.target);
  if (result.ruling <= Ruling::CompilerBug && !result.witnesses.empty())
    fmt::println("These agree: {}.", fmt::join(result.witnesses, "; "));
}

int check_command(CheckArguments& options, Gate& gate) {
  // With no file before it, `--` only ends the options.
  if (options.files.empty()) std::swap(options.files, options.source.program.arguments);
  if (options.files.empty()) throw UsageError("FILE is required; see `warpsmith check --help`");
  if (are_kernel_files(options.files)) return check_each_kernel(options, gate);
  const CheckArguments as_given = options;
  const Stopwatch clock;
  CheckOutput output{options.lab.target, options.lab.compiler};
  CheckResult result;
  try {
    result = run_check(options, output);
  } catch (const MachineError& error) {
    result = {.ruling = Ruling::Undecided, .reason = error.what()};
  }
  if (output.several_kernels) return check_each_kernel(as_given, gate);
  gate = {fmt::format("{} with {}, target {}", fmt::join(options.files, " "), output.compiler, output.target),
          fmt::format("Verdict: {}. {}", kRulingNames.at(static_cast<size_t>(result.ruling)), result.caveat),
          output.levels};
  // Only the verdict blames the compiler.
  for (GateCase& level : gate.cases) {
    if (level.result == GateCase::Result::Failed && result.ruling != Ruling::CompilerBug)
      level.result = GateCase::Result::Skipped;
  }
  const bool at_fault = result.ruling == Ruling::SourceFault;
  if (options.json) {
    const Json ruling{{"caveat", text_or_null(result.caveat)},
                      {"verdict", kRulingNames.at(static_cast<size_t>(result.ruling))},
                      {"reason", text_or_null(result.reason)},
                      {"witnesses", result.witnesses}};
    print_json(with(with(with(ruling, made_up_json(result)),
                         result_json(output.target, 1, at_fault ? 1 : 0, 1 / clock.seconds(), output.findings)),
                    {{"compiler", output.compiler},
                     {"levels", output.toolkits.empty() ? Json::array() : output.toolkits[0]["levels"]},
                     {"toolkits", output.toolkits},
                     {"source_fault", text_or_null(at_fault ? result.reason : "")}}));
  } else {
    print_ruling(result, output);
  }
  std::fflush(stdout);
  if (at_fault) throw UsageError("the source or its expected output is at fault, not the compiler: " + result.reason);
  if (result.ruling == Ruling::Undecided) throw MachineError("cannot tell: " + result.reason);
  if (result.ruling == Ruling::CompiledOnly && options.lab.target != kCompileTarget.name)
    throw MachineError("nothing was run; `--target compile` accepts that");
  return result.ruling == Ruling::CompilerBug ? kExitBug : kExitDone;
}

}  // namespace

void add_check(Arguments& top) {
  const auto o = std::make_shared<CheckArguments>();
  LaunchOptions& launch = o->source.launch;
  Arguments a = top.command(
      "check",
      "Test your own program, kernel or PTX at every level, and say whether the compiler or the source is at fault",
      "  warpsmith check main.cu util.cu -I include --std c++20 --dir found\n"
      "  warpsmith check solver.cu --file mesh.txt -- mesh.txt --steps 10\n"
      "  warpsmith check kernel.cu --input kernel.in --expect kernel.expect\n"
      "  warpsmith check saxpy.cu --kernel 'saxpy<float>' --arg 64 --arg 2.5 --arg buffer:x.txt --arg out:y.txt\n"
      "  warpsmith check ~/.triton/cache --toolkit 13.4\n"
      "  warpsmith check campaign/crashes/ID --toolkit 13.4");
  a.texts("FILE", o->files, "CUDA files, .ptx files, a folder of either, a generated program, or a finding's folder",
          "");
  a.text("--input", launch.input_file, "The numbers of `in` (default: zeros)", "FILE");
  a.text("--expect", launch.expect_file,
         "The numbers that `out` must start with, or the lines that a program must print", "FILE");
  a.number("--output-words", launch.output_words, "The size of `out` (default: that of --expect, or 64 a thread)", 1,
           1U << 24);
  a.texts("--arg", launch.arguments,
          "The next parameter: in, out, out:FILE, buffer:FILE, zeros:WORDS, struct:FILE, or a value like 5 or i32:5 "
          "(default: in "
          "and out, or else made up)",
          "SPEC");
  a.texts("--file", o->source.program.files, "A file that a program reads. Its arguments come last, after `--`",
          "PATH");
  a.rest(o->source.program.arguments);
  a.texts("-I,--include", o->include_folders, "A folder with your own headers", "DIR");
  a.texts("-D,--define", o->macros, "A macro", "NAME[=VALUE]");
  a.text("--std", o->standard, "The C++ standard, as in c++20", "NAME");
  a.text("--grid", launch.grid, "Blocks, in up to three dimensions (default: 1)", "X[,Y[,Z]]");
  a.text("--block", launch.block, "Threads in a block (default: 32)", "X[,Y[,Z]]");
  a.number("--shared-bytes", launch.shared_bytes, "Dynamic shared memory (default: 0)", 0, kMostSharedBytes);
  a.text("--kernel", o->source.kernel,
         "The kernel's name as in the source, or its symbol (default: the only one, or k)", "NAME");
  a.text("--dir", o->folder, "Save findings, with blame and reproducers, under DIR/crashes", "DIR");
  o->gate.declare(a);
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run_gate(o->gate, "check", [&](Gate& gate) { return check_command(*o, gate); }); });
}

}  // namespace warpsmith::cli
