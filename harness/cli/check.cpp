// warpsmith check
#include "harness/triage/check.hpp"

#include <fmt/format.h>

#include "generator/program/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/dossier.hpp"
#include "harness/support/text.hpp"
#include "harness/support/words.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  LabOptions lab;
  std::string file;
  std::string input;
  std::string expect;
  std::string kernel;
  std::string folder;
  Shape shape;
  bool json = false;
};

std::string read_words(const std::string& path) {
  std::string bytes = parse_words(read_file(path), path);
  if (bytes.empty()) throw UsageError(path + " holds no words");
  return bytes;
}

/// A program or a finding, which brings its own launch. Nothing for a CUDA file.
std::optional<Case> read_stored(const Options& options) {
  const fs::path path = options.file;
  const bool finding = fs::is_directory(path);
  if (!finding && path.extension() != ".wsp" &&
      !contains(read_file(path).substr(0, 200), fmt::format("({}", kProgramTag)))
    return std::nullopt;
  if (!options.input.empty() || !options.expect.empty() || !options.kernel.empty() || options.shape != Shape{}) {
    throw UsageError(
        options.file +
        " brings its own launch and inputs; --input, --expect, --grid, --block and --kernel are for CUDA files");
  }
  return finding ? load_finding(path).subject : load_program(path);
}

SourceFile read_source(const Options& options) {
  SourceFile file{
      .source = read_file(options.file), .kernel = options.kernel, .shape = options.shape, .input = "", .expected = {}};
  if (file.source.starts_with("\xef\xbb\xbf")) file.source.erase(0, 3);
  if (!file.source.ends_with('\n')) file.source += '\n';
  if (!options.input.empty()) file.input = read_words(options.input);
  if (!options.expect.empty()) file.expected = read_words(options.expect);
  return file;
}

int run(const Options& options) {
  std::optional<Case> stored = read_stored(options);
  const SourceFile file = stored ? SourceFile{} : read_source(options);
  if (!options.folder.empty()) make_folder(options.folder);
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options.lab);
  introduce(lab);
  const Stopwatch clock;
  std::vector<std::string> notes;
  CheckResult result = check(lab, stored ? std::move(*stored) : case_from_source(lab, file, notes));
  const double seconds = clock.seconds();
  notes.insert(notes.end(), result.notes.begin(), result.notes.end());
  for (const std::string& note : notes) say("note: " + note);

  if (!options.json) print_rows("Levels", result.levels);
  std::vector<JsonObject> findings;
  for (Finding& finding : result.findings) {
    const fs::path folder = options.folder.empty() ? "" : fs::path(options.folder) / "crashes" / finding.id;
    if (!folder.empty()) {
      investigate(lab, finding, Compilers::find(lab));
      save_finding(folder, finding);
    }
    findings.push_back(finding_json(finding, folder));
    if (!options.json) print_finding(finding, folder);
  }
  const bool at_fault = !result.source_fault.empty();
  if (options.json) {
    result_json(lab.target_name(), 1, at_fault ? 1 : 0, 1 / seconds, std::move(findings))
        .add("levels", rows_json(result.levels))
        .add("source_fault", at_fault ? JsonObject::Value(result.source_fault) : nullptr)
        .print();
  }
  std::fflush(stdout);
  if (at_fault)
    throw UsageError("the source or its expected output is at fault, not the compiler: " + result.source_fault);
  if (result.findings.empty() && !options.json) fmt::println("No bug shows on the {} target.", lab.target_name());
  return result.findings.empty() ? kExitDone : kExitBug;
}

}  // namespace

void add_check(Arguments& top) {
  const auto o = std::make_shared<Options>();
  Arguments a =
      top.command("check", "Test one kernel at every level, and say whether the compiler or the source is at fault",
                  "  warpsmith check kernel.cu --input kernel.in --expect kernel.expect\n  warpsmith check "
                  "campaign/crashes/ID --toolkit 13.4");
  a.text("FILE", o->file,
         "A CUDA file with a kernel (const unsigned* in, unsigned* out), a program, or a finding's folder");
  a.text("--input", o->input, "The 32-bit words of `in` (default: zeros)", "FILE");
  a.text("--expect", o->expect, "The words that `out` must hold (default: what the first level gives)", "FILE");
  a.number("--grid", o->shape.grid, "Blocks (default: 1)", 1, 1024);
  a.number("--block", o->shape.block[0], "Threads in a block (default: 32)", 1, 1024);
  a.text("--kernel", o->kernel, "The kernel's name (default: the only one, or k)", "NAME");
  a.text("--dir", o->folder, "Save findings, with blame and reproducers, under DIR/crashes", "DIR");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
