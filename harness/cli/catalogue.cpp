// warpsmith catalogue table | replay
#include "harness/report/catalogue.hpp"

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/replay.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  LabOptions lab;
  std::string folder;
  bool fail_on_remaining = false;
  bool json = false;
};

/// A bug is fixed only in a toolkit that is newer than one which had it.
std::string verdict_on(const Finding& finding, const Replay& replayed, const Lab& lab) {
  const std::string& first_bad = finding.blame.first_bad.empty() ? finding.versions.toolkit : finding.blame.first_bad;
  const bool fixed = replayed.result == Replay::Result::Absent && lab.arch() == finding.versions.arch &&
                     version_parts(lab.toolkit().version) > version_parts(first_bad);
  return fixed ? "fixed" : std::string(kReplayNames[static_cast<size_t>(replayed.result)]);
}

int replay_all(const Options& options) {
  const std::vector<fs::path> folders = finding_folders(options.folder);
  if (folders.empty()) throw UsageError("there is no finding under " + options.folder);
  std::vector<Finding> findings;
  std::ranges::transform(folders, std::back_inserter(findings), load_finding);
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options.lab);
  introduce(lab);
  std::vector<Replay> replays(findings.size());
  parallel_for(findings.size(), lab.cores().count(), [&](size_t i) {
    replays[i] =
        replay(lab, findings[i], {.lane = Lane::Triage, .compile_only = is_compile_time(findings[i].failure.kind)});
  });

  std::map<std::string, u64> counts{
      {"remains", 0}, {"fixed", 0}, {"absent", 0}, {"fails-otherwise", 0}, {"not-tried", 0}};
  std::vector<JsonObject> list;
  for (size_t i = 0; i < findings.size(); ++i) {
    const std::string verdict = verdict_on(findings[i], replays[i], lab);
    const std::string& detail = replays[i].detail;
    ++counts[verdict];
    list.push_back(finding_json(findings[i], folders[i]).add("result", verdict).add("detail", detail));
    const bool explain = replays[i].result > Replay::Result::Absent;
    if (!options.json)
      fmt::println("{:15}  {}{}", verdict, findings[i].id, explain ? " (" + printable(detail) + ")" : "");
  }
  const std::string summary = fmt::format(
      "NVRTC {} for sm_{}: {} remain, {} fixed, {} absent, {} fail otherwise, {} not tried", lab.toolkit().version,
      lab.arch(), counts["remains"], counts["fixed"], counts["absent"], counts["fails-otherwise"], counts["not-tried"]);
  if (options.json) {
    JsonObject json{{"toolkit", lab.toolkit().version}, {"target", lab.target_name()}, {"findings", std::move(list)}};
    for (const auto& [name, count] : counts) json.add(replace_all(name, "-", "_"), count);
    json.print();
  } else {
    fmt::println("{}", summary);
  }
  if (!options.fail_on_remaining) return kExitDone;
  if (counts["remains"] + counts["fails-otherwise"] != 0) return kExitBug;
  if (counts["not-tried"] != 0)
    throw MachineError("some bugs could not be tried, so they may remain; replay them on a GPU");
  return kExitDone;
}

}  // namespace

void add_catalogue(Arguments& top) {
  const auto o = std::make_shared<Options>();
  Arguments catalogue = top.command("catalogue", "Work on a folder of exported findings",
                                    "  warpsmith catalogue replay crashes --toolkit 13.4");
  Arguments a = catalogue.command("replay", "Say which of the bugs a toolkit has fixed, and which remain",
                                  "  warpsmith toolkits add 13.4 && warpsmith catalogue replay crashes --toolkit 13.4");
  a.text("DIR", o->folder, "A folder with findings under it");
  a.flag("--fail-on-remaining", o->fail_on_remaining,
         "Exit with 1 if any of them still fails, or else 3 if any was not tried");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return replay_all(*o); });

  Arguments table = catalogue.command("table", "Print the bugs as a table in Markdown",
                                      "  warpsmith catalogue table crashes > crashes/README.md");
  table.text("DIR", o->folder, "A folder with findings under it");
  table.on_run([o] {
    fmt::print("{}", catalogue_page(o->folder));
    return kExitDone;
  });
}

}  // namespace warpsmith::cli
