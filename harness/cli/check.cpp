// warpsmith check
#include "harness/triage/check.hpp"

#include <fmt/format.h>

#include "generator/program/text.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/dossier.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/source_file.hpp"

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
  return finding ? load_finding(path).subject : load_program(path);
}

/// Gathers the results of all toolkits.
class Session {
 public:
  Session(const Options& options, const Case& subject, const Screening& screening)
      : source_fault(screening.fault), options_(options), subject_(subject), screening_(screening) {}

  void check_with(Lab& lab) {
    const bool first = toolkits.empty();
    CheckResult result = check(lab, subject_, screening_, first);
    for (const std::string& note : result.notes) say("note: " + note);
    // What the first toolkit takes and an older one refuses may just be too new for it.
    if (first) {
      source_fault = result.source_fault;
      levels = result.levels;
    } else if (!result.source_fault.empty()) {
      say(fmt::format("note: with NVRTC {}, {}", lab.toolkit().version, result.source_fault));
    }
    if (!options_.json) print_rows("NVRTC " + lab.toolkit().version, result.levels);
    toolkits.push_back({{"version", lab.toolkit().version}, {"levels", rows_json(result.levels)}});
    // Several toolkits that fail in one kind of way have one bug, and its blame lists them all.
    const std::set<Kind> earlier = kinds_;
    for (Finding& finding : result.findings) {
      kinds_.insert(finding.failure.kind);
      if (!earlier.contains(finding.failure.kind)) keep(lab, finding);
    }
  }

  std::string source_fault;
  std::vector<Row> levels;
  std::vector<JsonObject> toolkits;
  std::vector<JsonObject> findings;

 private:
  void keep(Lab& lab, Finding& finding) {
    const fs::path folder = options_.folder.empty() ? "" : fs::path(options_.folder) / "crashes" / finding.id;
    if (!folder.empty()) {
      investigate(lab, finding, Compilers::find(lab));
      save_finding(folder, finding);
    }
    findings.push_back(finding_json(finding, folder));
    if (!options_.json) print_finding(finding, folder);
  }

  const Options& options_;
  const Case& subject_;
  const Screening& screening_;
  std::set<Kind> kinds_;
};

void check_other_toolkits(Sandbox& sandbox, LabOptions options, const std::string& done, Session& session) {
  for (const Toolkit& toolkit : installed_toolkits(sandbox)) {
    if (toolkit.version == done) continue;
    options.toolkit = toolkit.path;
    auto skip = [&](const std::exception& error) {
      say(fmt::format("note: NVRTC {} is left out: {}", toolkit.version, error.what()));
    };
    try {
      Lab lab(sandbox, options);
      session.check_with(lab);
    } catch (const UsageError& error) {
      skip(error);
    } catch (const MachineError& error) {
      skip(error);
    }
  }
}

int run(Options& options) {
  options.source.path = options.file;
  const std::optional<Case> stored = read_stored(options);
  Case subject = stored ? *stored : read_source(options.source);
  if (!options.folder.empty()) make_folder(options.folder);
  InterruptibleSandbox sandbox;
  std::optional<Lab> lab(std::in_place, sandbox, options.lab);
  introduce(*lab);
  const Stopwatch clock;
  std::vector<std::string> notes;
  if (!stored) bind_kernel(*lab, subject, !options.source.kernel.empty(), notes);
  const Screening screening = screen(*lab, subject);
  if (!screening.not_on_host.empty())
    notes.push_back("the source is not checked on the host: " + screening.not_on_host);
  for (const std::string& note : notes) say("note: " + note);

  Session session(options, subject, screening);
  if (screening.fault.empty()) session.check_with(*lab);
  const std::string target = options.lab.target = lab->target_name();
  const std::string version = lab->toolkit().version;
  lab.reset();
  const bool at_fault = !session.source_fault.empty();
  if (!at_fault && options.lab.toolkit.empty()) check_other_toolkits(sandbox, options.lab, version, session);

  if (options.json) {
    result_json(target, 1, at_fault ? 1 : 0, 1 / clock.seconds(), session.findings)
        .add("levels", rows_json(session.levels))
        .add("toolkits", session.toolkits)
        .add("source_fault", at_fault ? JsonObject::Value(session.source_fault) : nullptr)
        .print();
  }
  std::fflush(stdout);
  if (at_fault)
    throw UsageError("the source or its expected output is at fault, not the compiler: " + session.source_fault);
  if (session.findings.empty() && !options.json) fmt::println("No bug shows on the {} target.", target);
  return session.findings.empty() ? kExitDone : kExitBug;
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
