#include "harness/triage/investigate.hpp"

#include "harness/compilers/registry.hpp"
#include "harness/feedback/suspect_lines.hpp"
#include "harness/triage/guilty_pass.hpp"
#include "harness/triage/in_ptx.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

std::string disassemble(Sandbox& sandbox, const fs::path& disassembler, const std::string& cubin) {
  const TemporaryFolder scratch;
  write_scratch_file(scratch.path() / "kernel.cubin", cubin);
  const Exit exit =
      sandbox.run({.arguments = tool({disassembler, "--print-code", "kernel.cubin"}), .scratch = scratch.path()});
  return exit.ok() ? exit.output : "";
}

/// The PTX, and the SASS of the failing and of a good level where there is a disassembler.
FileSet listings(const Lab& lab, const Sample& sample, Meter* meter) {
  const Unit unit = make_unit({&sample.subject});
  const Level& failing = lab.compiler().level(sample.failure.level);
  const Trial trial = quick_trial(sample.failure, meter);
  Trial ptx_only = trial;
  ptx_only.build.product = Product::AllPtx;
  FileSet files;
  if (!sample.subject.is_ptx()) {
    if (Build build = lab.build(unit, failing, ptx_only); build.ok()) files[kPtxFile] = std::move(build.code.ptx);
  }
  const auto disassembler = find_cuda_tool("nvdisasm");
  if (!disassembler || sample.subject.is<UserProgram>()) return files;
  auto list = [&](const char* role, const Level& level) {
    const Build build = lab.build(unit, level, trial);
    const std::string sass = build.ok() ? disassemble(lab.sandbox(), *disassembler, build.code.cubin) : "";
    if (!sass.empty()) files[fmt::format("{}-{}.sass", role, level.name)] = sass;
  };
  if (!is_compile_time(sample.failure.kind)) list("bad", failing);
  if (const Level* good = best_good_level(lab.compiler(), sample.blame)) list("good", *good);
  return files;
}

/// Compares the listing of the stage at fault with those of the builds that are right, and takes the closest.
SuspectLines find_suspect_lines(const Lab& lab, const Sample& sample, const OtherToolkits& others, Meter* meter) {
  const Blame& b = sample.blame;
  const Level& failing = lab.compiler().level(sample.failure.level);
  const bool in_ptx = b.shows_in_ptx();
  const std::string file = in_ptx ? kPtxFile : fmt::format("bad-{}.sass", failing.name);
  if (is_compile_time(sample.failure.kind) || !sample.listings.contains(file) || (!in_ptx && b.stage != Stage::BackEnd))
    return {};
  Trial trial = quick_trial(sample.failure, meter);
  if (in_ptx) trial.build.product = Product::Ptx;
  const auto disassembler = find_cuda_tool("nvdisasm");
  SuspectLines best;
  auto compare_with = [&](const Lab& where, const Level& level, const std::string& name) {
    const Build build = where.build(make_unit({&sample.subject}), level, trial);
    if (!build.ok() || (!in_ptx && !disassembler)) return;
    std::vector<std::string> lines =
        suspect_lines(sample.listings.at(file),
                      in_ptx ? build.code.ptx : disassemble(lab.sandbox(), *disassembler, build.code.cubin));
    if (!lines.empty() && (best.lines.empty() || lines.size() < best.lines.size()))
      best = {file, name, std::move(lines)};
  };
  for (const Toolkit& toolkit : others.toolkits) {
    if (toolkit.version == b.first_fixed || toolkit.version == sample.regressed_from())
      compare_with(lab.with_toolkit(toolkit), failing, toolkit.label());
  }
  for (const Level& level : lab.compiler().levels()) {
    const bool comparable = level.is_plain() && (in_ptx ? level.optimizes.front_end : level.optimizes.back_end);
    if (comparable && is_ok(b.levels, level.name)) compare_with(lab, level, shell_command(level.flags()));
  }
  return best;
}

Verification run_reproducer(Sandbox& sandbox, const Sample& sample, const Toolkit* toolkit,
                            const std::optional<Ptxas>& ptxas) {
  const Compiler& compiler = compiler_of(sample);
  if (toolkit == nullptr)
    return Verification::could_not_run(compiler.label(sample.setup.compiler_version, sample.setup.toolkit) +
                                       " is not installed here");
  if (!sample.setup.ptxas.empty() && !ptxas)
    return Verification::could_not_run("ptxas " + sample.setup.ptxas + " is not installed here");
  if (!is_compile_time(sample.failure.kind) && !abilities_of(sample.setup.target).sees_front_end)
    return Verification::unverified("the reproducer is for a GPU, and the bug was found on the " + sample.setup.target +
                                    " target");
  const TemporaryFolder scratch;
  const Reproducer reproducer = compiler.reproducer(sample, "");
  write_scratch_files(scratch.path(), reproducer.files);
  std::vector<std::string> variables = compiler.reproducer_environment(sample, *toolkit);
  variables.push_back("PTXAS=" + (ptxas ? ptxas->path : toolkit->parts.ptxas).string());
  variables.push_back("NVJITLINK_LIBRARY=" + toolkit->parts.linker.string());
  if (!find_program("c++") && environment("CXX").empty() && fs::exists(build_prefix() / "bin/g++"))
    variables.push_back("CXX=" + (build_prefix() / "bin/g++").string());
  const Exit exit = sandbox.run({.arguments = tool({"./repro.sh"}, Reach::Gpu),
                                 .limits = {.seconds = 180, .memory = size_t{8} << 30},
                                 .scratch = scratch.path(),
                                 .environment = variables});
  const std::string with = reproducer.tool == compiler.info().title
                               ? toolkit->label()
                               : reproducer.tool + " " + (ptxas ? ptxas->version : toolkit->version);
  if (exit.ending == Ending::Exited && exit.code == 1)
    return {.state = Verification::State::Verified, .shown_with = with};
  if (exit.ok()) return Verification::unverified("repro.sh did not show the bug with " + with);
  const std::string why = line_with(exit.output + exit.errors, {"cannot tell", "error while loading"});
  return Verification::could_not_run(printable(why.empty() ? "repro.sh " + exit.describe() : why));
}

}  // namespace

Verification verify(Sandbox& sandbox, const Sample& sample, const Toolkit* toolkit, const std::optional<Ptxas>& ptxas) {
  Verification now = run_reproducer(sandbox, sample, toolkit, ptxas);
  if (now.shown_with.empty()) now.shown_with = sample.verification.shown_with;
  return now;
}

void add_listings(const Lab& lab, Sample& sample, const OtherToolkits& others, Meter* meter) {
  sample.listings = listings(lab, sample, meter);
  sample.blame.suspect = find_suspect_lines(lab, sample, others, meter);
  find_guilty_pass(lab, sample, meter);
}

void investigate(const Lab& lab, Sample& sample, const OtherToolkits& others, Meter* meter) {
  if (!sample.blame.done()) sample.blame = blame(lab, sample, others, meter);
  gather_opinions(lab, sample, meter);
  add_listings(lab, sample, others, meter);
  if (sample.in_ptx && !sample.in_ptx->investigated()) {
    Sample form = *sample.in_ptx;
    investigate(lab_of_ptx_form(lab, form), form, others.back_ends(), meter);
    sample.in_ptx = form.suspect_reference ? nullptr : std::make_shared<const Sample>(std::move(form));
  }
  if (sample.emulated()) {
    sample.verification.state = Verification::State::Unverified;
    sample.verification.why_not = "the bug was found in emulated PTX; `warpsmith export` tries it on a GPU";
    return;
  }
  const MeteredCore core(lab.cores(), Queue::Triage, meter);
  sample.verification = verify(lab.sandbox(), sample, &lab.toolkit(), lab.other_ptxas());
}

}  // namespace warpsmith
