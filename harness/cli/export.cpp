// warpsmith export
#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/check/publish.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/compilers/ptxas.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/report/report_files.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/support/archive.hpp"
#include "harness/triage/investigate.hpp"

namespace warpsmith::cli {
namespace {

struct ExportArguments {
  std::string folder;
  std::string out;
  std::string format = "github";
  LabOptions lab;
  bool with_private = false;
  bool json = false;
};

/// An export replaces an earlier one of the same finding, and nothing else.
void check_destination(const fs::path& out, const fs::path& source, const Bug& bug) {
  auto is_partial = [](const fs::directory_entry& entry) {
    return entry.path().filename().string().starts_with(kPartialPrefix);
  };
  if (!fs::exists(out) || (fs::is_directory(out) && std::ranges::all_of(fs::directory_iterator(out), is_partial)))
    return;
  if (fs::equivalent(out, source)) throw UsageError("--out is the finding's own folder; choose another");
  // An export that was cut off has only some of its files.
  if (stored_id(out) != bug.id) {
    throw UsageError(out.string() +
                     " holds something other than an export of this finding; choose a new or empty folder");
  }
}

/// What the user has `given` must be there. What only the finding names need not.
template <class Choose>
auto if_installed(bool given, const Choose& choose) -> std::optional<decltype(choose())> {
  try {
    return choose();
  } catch (const MachineError&) {
    if (given) throw;
    return std::nullopt;
  }
}

Verification verify_here(Sandbox& sandbox, const Sample& sample, const LabOptions& given) {
  const LabOptions all = options_for(sample, given);
  const auto toolkit = if_installed(!given.toolkit.empty() || !given.compiler.empty(), [&] {
    const auto [compiler, version] = choose_compiler(sandbox, all.compiler, all.toolkit);
    if (compiler->info().name != sample.setup.compiler)
      throw UsageError("the finding's compiler is " + sample.setup.compiler);
    return compiler->choose(sandbox, version);
  });
  const auto ptxas = all.ptxas.empty()
                         ? std::nullopt
                         : if_installed(!given.ptxas.empty(), [&] { return choose_ptxas(sandbox, all.ptxas); });
  return verify(sandbox, sample, toolkit ? &*toolkit : nullptr, ptxas);
}

/// Throws UsageError if the bug needs private text, and the user has not allowed that.
void keep_private_text_out(Sandbox& sandbox, Sample& sample, const ExportArguments& options) {
  if (!has_users_parts(sample)) return;
  const Sample stored = sample;
  LabOptions wanted = options_for(sample, options.lab);
  if (wanted.target == kGpuTarget.name) wanted.target = kAutoTarget;
  try {
    const Lab lab(sandbox, wanted);
    sample = with_only_what_it_needs(lab, sample);
  } catch (const MachineError& error) {
    say(fmt::format("note: nothing could be cut from the finding: {}", error.what()));
  } catch (const UsageError& error) {
    say(fmt::format("note: nothing could be cut from the finding: {}", error.what()));
  }
  sample = without_unread_flags(std::move(sample));
  constexpr size_t kMostListed = 40;
  const std::vector<std::string> parts = private_parts(sample, stored);
  if (parts.empty()) return;
  say("The export has this from your own headers, folders, macros and files:");
  for (const std::string& part : std::span(parts).first(std::min(parts.size(), kMostListed)))
    say("  " + printable(part));
  if (parts.size() > kMostListed) say(fmt::format("  and {} more lines", parts.size() - kMostListed));
  if (!options.with_private)
    throw UsageError(
        "nothing was exported, since that text may be private; give --with-private to export it, or cut it down with "
        "`warpsmith reduce`");
}

/// Its reproducer faults on purpose.
void refuse_to_fault_under_mps(Sandbox& sandbox, const Sample& sample, const LabOptions& options) {
  if (!ends_executor(sample.failure.kind) || options.allow_mps) return;
  refuse_mps(*choose_target(sandbox, kAutoTarget, std::nullopt, "").target);
}

void write_export(const fs::path& out, FileSet files) {
  make_folder(out);
  // By this file a second try knows the folder. Where it is there already, it comes last, since it vouches for the
  // others.
  const std::string summary = "finding.json";
  const std::string text = files.extract(summary).mapped();
  if (!fs::exists(out / summary)) write_file(out / summary, text);
  // What is kept of the earlier files goes first.
  for (const bool kept : {true, false}) {
    for (const auto& [name, contents] : files) {
      if (fs::path(name).has_parent_path() != kept) continue;
      make_folder((out / name).parent_path());
      write_file(out / name, contents);
    }
  }
  write_file(out / summary, text);
}

int export_command(const ExportArguments& options) {
  Bug bug = load_bug(options.folder);
  Sample& sample = bug.report;
  const fs::path out = options.out;
  check_destination(out, options.folder, bug);
  if (!sample.blame.done())
    say("note: this finding has no blame yet; `warpsmith blame` adds versions and workarounds to its report");
  InterruptibleSandbox sandbox;
  refuse_to_fault_under_mps(sandbox, sample, options.lab);
  keep_private_text_out(sandbox, sample, options);
  const Verification here = verify_here(sandbox, sample, options.lab);
  const bool verified = here.state == Verification::State::Verified;
  // What this machine lacks is nothing for a vendor to read.
  if (!here.kept_from_running) {
    sample.verification = here;
  } else {
    sample.verification = here.ever_shown()
                              ? Verification{.state = Verification::State::Verified, .shown_with = here.shown_with}
                              : Verification::unverified("the reproducer could not run where it was exported");
  }
  const Tracker tracker = find_named<Tracker>(kTrackerNames, options.format).value_or(Tracker::GitHub);
  bug.samples.clear();
  sample.original.clear();
  FileSet files = bug_files(bug);
  files.merge(report_files(bug, tracker));
  const std::string archive_name = bug.id + ".tar.gz";
  const std::string archive = tar_gz(bug.id, files);
  files = sparing_edits(out, std::move(files), bug.mark);
  files[archive_name] = archive;
  write_export(out, files);
  if (files.contains(report_file(tracker) + ".new"))
    say(fmt::format("note: you have edited {0}, so it stays, and the new text is in {0}.new", report_file(tracker)));

  const std::string report = out / report_file(tracker);
  std::vector<std::string> words{"gh", "issue", "create", "--title", report_title(bug), "--body-file", report};
  const std::string repository = header_repository(sample);
  if (!repository.empty()) words.insert(words.end(), {"--repo", repository});
  const std::string command = shell_command(words);
  if (options.json) {
    print_json(with(bug_json(bug, out), {{"archive", (out / archive_name).string()},
                                         {"report", report},
                                         {"verified", verified},
                                         {"standalone", text_of(here)},
                                         {"command", tracker == Tracker::GitHub ? Json(command) : nullptr}}));
    return kExitDone;
  }
  fmt::println("Report:     {}\nArchive:    {}\nReproducer: {}", report, (out / archive_name).string(), text_of(here));
  if (tracker == Tracker::GitHub)
    fmt::println("Nothing was sent. To file it, run this{}, then attach the archive:\n  {}",
                 repository.empty() ? " with --repo OWNER/NAME" : "", command);
  return kExitDone;
}

}  // namespace

void add_export(Arguments& top) {
  const auto o = std::make_shared<ExportArguments>();
  Arguments a =
      top.command("export", "Write a finding's reproducers, report and archive for a bug tracker. It sends nothing",
                  "  warpsmith export campaign/crashes/ID --out bug --format nvidia");
  a.text("FINDING", o->folder, "A finding's folder");
  a.required("--out", o->out, "A new or empty folder", "DIR");
  a.choice("--format", o->format, "The tracker that the report is for", kTrackerNames);
  a.text("--toolkit", o->lab.toolkit, "The toolkit to verify with (default: the finding's version)", "VERSION|PATH");
  a.text("--compiler", o->lab.compiler, "The build of the finding's compiler to verify with", "PATH");
  a.text("--ptxas", o->lab.ptxas, "The ptxas to verify with, for a finding that was made with --ptxas", "VERSION|PATH");
  a.flag("--with-private", o->with_private,
         "Export it even if the bug needs text from your own headers, folders, macros or files");
  a.flag("--allow-mps", o->lab.allow_mps, "Run a reproducer that faults on a GPU that is shared through MPS");
  a.json(o->json);
  a.on_run([o] { return export_command(*o); });
}

}  // namespace warpsmith::cli
