// warpsmith export
#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/dossier.hpp"
#include "harness/report/reproducer.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/support/text.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  std::string folder;
  std::string out;
  std::string format = "github";
  std::string toolkit;
  bool json = false;
};

/// An export replaces an earlier one of the same finding, and nothing else.
void check_destination(const fs::path& out, const fs::path& source, const Finding& finding) {
  if (!fs::exists(out) || (fs::is_directory(out) && fs::is_empty(out))) return;
  if (fs::equivalent(out, source)) throw UsageError("--out is the finding's own folder; choose another");
  if (!fs::exists(out / "finding.json") || load_finding(out).id != finding.id) {
    throw UsageError(out.string() +
                     " holds something other than an export of this finding; choose a new or empty folder");
  }
}

std::string archive(Sandbox& sandbox, const std::string& name, const FileSet& files) {
  const TemporaryFolder scratch;
  write_folder(scratch.path() / name, files);
  const Exit exit = sandbox.run({.arguments = tool({"tar", "--create", "--gzip", "--file=-", "--owner=0", "--group=0",
                                                    "--numeric-owner", "--", name}),
                                 .scratch = scratch.path()});
  if (!exit.ok()) throw MachineError("cannot make the archive, which needs tar and gzip: " + printable(exit.errors));
  return exit.output;
}

std::optional<Toolkit> toolkit_for(Sandbox& sandbox, const Finding& finding, const std::string& given) {
  if (!given.empty()) return choose_toolkit(sandbox, given);
  try {
    return choose_toolkit(sandbox, finding.versions.toolkit);
  } catch (const MachineError&) {
    return std::nullopt;
  }
}

int run(const Options& options) {
  Finding finding = load_finding(options.folder);
  const fs::path out = options.out;
  check_destination(out, options.folder, finding);
  if (finding.blame.stage.empty())
    say("note: this finding has no blame yet; `warpsmith blame` adds versions and workarounds to its report");
  InterruptibleSandbox sandbox;
  const std::optional<Toolkit> toolkit = toolkit_for(sandbox, finding, options.toolkit);
  const size_t shown = finding.standalone.find(kVerified);
  const std::string earlier = shown == std::string::npos ? "" : finding.standalone.substr(shown);
  finding.standalone = run_standalone(sandbox, finding, toolkit ? &*toolkit : nullptr);
  const bool verified = finding.standalone.starts_with(kVerified);
  if (!verified && !earlier.empty()) finding.standalone += "; on another run, " + earlier;

  const Tracker tracker = find_named<Tracker>(kTrackerNames, options.format).value_or(Tracker::GitHub);
  std::erase_if(finding.attachments, [](const auto& file) {
    return file.first.starts_with("samples/") || file.first.starts_with("original.");
  });
  FileSet files = dossier_files(finding, tracker);
  const std::string archive_name = finding.id + ".tar.gz";
  files[archive_name] = archive(sandbox, finding.id, files);
  make_folder(out);
  for (const auto& [name, contents] : files) write_file(out / name, contents);

  const std::string report = out / report_file(tracker);
  const std::string command = shell_command(
      std::vector<std::string>{"gh", "issue", "create", "--title", report_title(finding), "--body-file", report});
  if (options.json) {
    finding_json(finding, out)
        .add("archive", (out / archive_name).string())
        .add("report", report)
        .add("verified", verified)
        .add("standalone", finding.standalone)
        .add("command", tracker == Tracker::GitHub ? JsonObject::Value(command) : nullptr)
        .print();
    return kExitDone;
  }
  fmt::println("Report:     {}\nArchive:    {}\nReproducer: {}", report, (out / archive_name).string(),
               finding.standalone);
  if (tracker == Tracker::GitHub)
    fmt::println("Nothing was sent. To file it, run this with --repo OWNER/NAME, then attach the archive:\n  {}",
                 command);
  return kExitDone;
}

}  // namespace

void add_export(Arguments& top) {
  const auto o = std::make_shared<Options>();
  Arguments a =
      top.command("export", "Write a finding's reproducers, report and archive for a bug tracker. It sends nothing",
                  "  warpsmith export campaign/crashes/ID --out bug --format nvidia");
  a.text("FINDING", o->folder, "A finding's folder");
  a.required("--out", o->out, "A new or empty folder", "DIR");
  a.choice("--format", o->format, "The tracker that the report is for", kTrackerNames);
  a.text("--toolkit", o->toolkit, "The NVRTC to verify with (default: the finding's version)", "VERSION|PATH");
  a.json(o->json);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
