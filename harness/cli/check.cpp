// warpsmith check
#include <fmt/format.h>

#include "generator/program/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/check/source_file.hpp"
#include "harness/check/toolkits.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/report_files.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/investigate.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  LabOptions lab;
  std::string file;
  SourceFile source;
  std::string folder;
  bool json = false;
};

/// A program or a finding, which brings its own launch. Nothing for a CUDA file.
std::optional<Case> read_stored(const Options& options) {
  const fs::path path = options.file;
  const bool finding = fs::is_directory(path);
  if (!finding && path.extension() != ".wsp" &&
      !contains(read_file(path).substr(0, 200), fmt::format("({}", kProgramTag)))
    return std::nullopt;
  const SourceFile& s = options.source;
  if (!s.input_file.empty() || !s.expect_file.empty() || !s.kernel.empty() || !s.arguments.empty() ||
      s.output_words != 0 || s.shape != Shape{}) {
    throw UsageError(options.file +
                     " brings its own launch and inputs; the options that describe them are for CUDA files");
  }
  return finding ? load_bug(path).report.subject : load_program(path);
}

int run(Options& options) {
  options.source.path = options.file;
  const std::optional<Case> stored = read_stored(options);
  Case subject = stored ? *stored : read_source(options.source);
  if (!options.folder.empty()) make_folder(options.folder);
  InterruptibleSandbox sandbox;
  const Lab lab(sandbox, options.lab);
  introduce(lab);
  const Stopwatch clock;
  auto note = [](const std::string& text) { say("note: " + text); };
  std::vector<std::string> notes;
  if (!stored) bind_kernel(lab, subject, !options.source.kernel.empty(), notes);
  std::ranges::for_each(notes, note);

  Json toolkits = Json::array();
  Json findings = Json::array();
  auto show_levels = [&](const Toolkit& toolkit, std::span<const Row> levels) {
    if (!options.json) print_rows(toolkit.label(), levels);
    toolkits.push_back({{"version", toolkit.version}, {"levels", rows_json(levels)}});
  };
  auto keep = [&](const Lab& where, Sample sample) {
    Bug bug = make_bug(std::move(sample));
    const fs::path folder = options.folder.empty() ? "" : fs::path(options.folder) / "crashes" / bug.id;
    if (!folder.empty()) {
      investigate(where, bug.report, OtherToolkits::find(where));
      save_bug(folder, bug, report_files(bug));
    }
    findings.push_back(bug_json(bug, folder));
    if (!options.json) print_bug(bug, folder);
  };
  const std::string fault = check_toolkits(lab, subject, options.lab.toolkit.empty(), {note, show_levels, keep});

  if (options.json) {
    print_json(with(result_json(lab.target().name(), 1, fault.empty() ? 0 : 1, 1 / clock.seconds(), findings),
                    {{"compiler", lab.compiler().info().name},
                     {"levels", toolkits.empty() ? Json::array() : toolkits[0]["levels"]},
                     {"toolkits", toolkits},
                     {"source_fault", fault.empty() ? Json() : Json(fault)}}));
  }
  std::fflush(stdout);
  if (!fault.empty()) throw UsageError("the source or its expected output is at fault, not the compiler: " + fault);
  if (findings.empty() && !options.json) fmt::println("No bug shows on the {} target.", lab.target().name());
  return findings.empty() ? kExitDone : kExitBug;
}

}  // namespace

void add_check(Arguments& top) {
  const auto o = std::make_shared<Options>();
  SourceFile& s = o->source;
  Arguments a = top.command(
      "check",
      "Test one kernel at every level of every toolkit, and say whether the compiler or the source is at fault",
      "  warpsmith check kernel.cu --input kernel.in --expect kernel.expect\n"
      "  warpsmith check saxpy.cu --arg i32:64 --arg f32:2.5 --arg buffer:x.txt --arg out --block 64\n"
      "  warpsmith check campaign/crashes/ID --toolkit 13.4");
  a.text("FILE", o->file, "A CUDA file, a program, or a finding's folder");
  a.text("--input", s.input_file, "The 32-bit words of `in` (default: zeros)", "FILE");
  a.text("--expect", s.expect_file, "The words that `out` must start with (default: what the first level gives)",
         "FILE");
  a.number("--output-words", s.output_words, "The size of `out` (default: that of --expect, or 64 a thread)", 1,
           1U << 24);
  a.texts(
      "--arg", s.arguments,
      "The next parameter: in, out, buffer:FILE, zeros:WORDS, struct:FILE, or a value like i32:5 (default: in, out)",
      "SPEC");
  a.texts("-I,--include", s.include_folders, "A folder with your own headers", "DIR");
  a.number("--grid", s.shape.grid, "Blocks (default: 1)", 1, 1024);
  a.number("--block", s.shape.block[0], "Threads in a block (default: 32)", 1, 1024);
  a.number("--shared-bytes", s.shared_bytes, "Dynamic shared memory (default: 0)", 0, 49152);
  a.text("--kernel", s.kernel, "The kernel's name (default: the only one, or k)", "NAME");
  a.text("--dir", o->folder, "Save findings, with blame and reproducers, under DIR/crashes", "DIR");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
