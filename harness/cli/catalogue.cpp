// warpsmith catalogue replay | table | index | refresh
#include "harness/report/catalogue.hpp"

#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/bug_index.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/bugs/title.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/gate.hpp"
#include "harness/cli/output.hpp"
#include "harness/report/report_files.hpp"
#include "harness/triage/replay.hpp"

namespace warpsmith::cli {
namespace {

struct CatalogueArguments {
  LabOptions lab;
  std::string folder;
  bool fail_on_remaining = false;
  GateFiles gate;
  bool json = false;
};

int replay_all(const CatalogueArguments& options, Gate& gate) {
  const std::vector<fs::path> folders = finding_folders(options.folder);
  if (folders.empty()) throw UsageError("there is no finding under " + options.folder);
  std::vector<Bug> bugs;
  std::ranges::transform(folders, std::back_inserter(bugs), load_bug);
  InterruptibleSandbox sandbox;
  const Lab lab(sandbox, with_common_compiler(options.lab, bugs));
  introduce(lab);
  std::vector<Replay> replays(bugs.size());
  parallel_for(bugs.size(), lab.cores().count(),
               [&](size_t i) { replays[i] = replay_as_found(lab, options.lab, bugs[i]); });

  using enum Replay::Result;
  auto count = [&](Replay::Result result) { return std::ranges::count(replays, result, &Replay::result); };
  Json list = Json::array();
  for (size_t i = 0; i < bugs.size(); ++i) {
    const auto& [result, detail, only_in_samples] = replays[i];
    const std::string_view word = kReplayNames.at(static_cast<size_t>(result));
    list.push_back(with(bug_json(bugs[i], folders[i]), {{"result", word}, {"detail", detail}}));
    const bool explain = result == FailsOtherwise || result == NotTried || only_in_samples;
    const Arch own = bugs[i].report.setup.arch;
    std::string remark = explain ? printable(detail) : "";
    if (result == Absent && own != lab.arch()) remark = "it was found with --arch " + own.name();
    const bool fails = result == Remains || result == FailsOtherwise;
    gate.cases.push_back(
        {bugs[i].id,
         fails ? GateCase::Result::Failed : (result == NotTried ? GateCase::Result::Skipped : GateCase::Result::Passed),
         std::string(word), title_of(bugs[i]), remark});
    if (!options.json) fmt::println("{:15}  {}{}", word, bugs[i].id, remark.empty() ? "" : " (" + remark + ")");
  }
  gate.subject = gate_subject(lab);
  gate.summary = fmt::format("{} remain, {} fixed, {} absent, {} fail otherwise, {} not tried", count(Remains),
                             count(Fixed), count(Absent), count(FailsOtherwise), count(NotTried));
  if (options.json) {
    print_json({{"toolkit", lab.toolkit().version},
                {"target", lab.target().name()},
                {"findings", list},
                {"absent", count(Absent)},
                {"fails_otherwise", count(FailsOtherwise)},
                {"fixed", count(Fixed)},
                {"not_tried", count(NotTried)},
                {"remains", count(Remains)}});
  } else {
    fmt::println("{} for {}: {}", lab.toolkit().label(), lab.arch().name(), gate.summary);
  }
  if (!options.fail_on_remaining) return kExitDone;
  if (count(Remains) + count(FailsOtherwise) != 0) return kExitBug;
  if (count(NotTried) != 0)
    throw MachineError("some bugs could not be tried, so they may remain; replay them on a GPU");
  return pass_gate(lab);
}

}  // namespace

void add_catalogue(Arguments& top) {
  const auto o = std::make_shared<CatalogueArguments>();
  Arguments catalogue = top.command("catalogue", "Work on a folder of exported findings",
                                    "  warpsmith catalogue replay crashes --toolkit 13.4");
  Arguments a = catalogue.command("replay", "Say which of the bugs a toolkit has fixed, and which remain",
                                  "  warpsmith toolkits add 13.4 && warpsmith catalogue replay crashes --toolkit 13.4");
  a.text("DIR", o->folder, "A folder with findings under it");
  a.flag("--fail-on-remaining", o->fail_on_remaining,
         "Exit with 1 if any of them still fails, or else 3 if any was not tried");
  o->gate.declare(a);
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run_gate(o->gate, "catalogue replay", [&](Gate& gate) { return replay_all(*o, gate); }); });

  Arguments table = catalogue.command("table", "Print the bugs as a table in Markdown",
                                      "  warpsmith catalogue table crashes > crashes/README.md");
  table.text("DIR", o->folder, "A folder with findings under it");
  table.on_run([o] {
    fmt::print("{}", catalogue_page(o->folder));
    return kExitDone;
  });

  Arguments index =
      catalogue.command("index", "Print what ranking needs of the bugs. The build takes in crashes/index.json",
                        "  warpsmith catalogue index crashes > crashes/index.json");
  index.text("DIR", o->folder, "A folder with findings under it");
  index.on_run([o] {
    fmt::print("{}", index_text(index_under(std::array{fs::path(o->folder)})));
    return kExitDone;
  });

  Arguments refresh = catalogue.command(
      "refresh", "Write each bug's report and reproducers anew, with its title from notes.toml. It runs nothing",
      "  warpsmith catalogue refresh crashes");
  refresh.text("DIR", o->folder, "A folder with findings under it");
  refresh.on_run([o] {
    for (const auto& [folder, bug] : load_catalogue(o->folder)) save_bug(folder, bug, report_files(bug));
    return kExitDone;
  });
}

}  // namespace warpsmith::cli
