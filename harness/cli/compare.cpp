// warpsmith compare
#include "harness/campaign/compare.hpp"

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/title.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/gate.hpp"
#include "harness/cli/kernels.hpp"
#include "harness/cli/output.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/lab/offer.hpp"

namespace warpsmith::cli {
namespace {

struct CompareArguments {
  LabOptions lab;
  std::string folder;
  std::string from;
  std::string to;
  bool fail_on_regressed = false;
  GateFiles gate;
  bool json = false;
};

struct Compared {
  Change change;
  std::string name;
  std::string title;
  Json json;
};

/// Of a corpus, only the programs that do not simply pass are listed.
std::vector<Compared> compare_corpus(const Lab& from, const Lab& to, std::span<const fs::path> files) {
  const std::vector<Change> changes = compare_programs(from, to, files, say);
  std::vector<Compared> listed;
  for (size_t i = 0; i < files.size(); ++i) {
    if (changes[i].result != Change::Result::Absent)
      listed.push_back({changes[i],
                        printable(files[i].string(), 1000),
                        "",
                        {{"id", files[i].stem().string()}, {"path", files[i].string()}}});
  }
  return listed;
}

std::string word_for(Change::Result result) { return std::string(kChangeNames.at(static_cast<size_t>(result))); }

/// As in "regressed", or "regressed (recorded)" for one that was not tried here.
std::string word_for(const Change& change) {
  return change.recorded ? word_for(*change.recorded) + " (recorded)" : word_for(change.result);
}

GateCase gate_case(const Compared& one) {
  using enum Change::Result;
  const Change::Result result = one.change.result;
  return {one.name,
          result == Regressed
              ? GateCase::Result::Failed
              : (result == Fixed || result == Absent ? GateCase::Result::Passed : GateCase::Result::Skipped),
          word_for(one.change), one.title, one.change.detail};
}

void print_compared(const Compared& one, size_t width) {
  using enum Change::Result;
  const Change& change = one.change;
  const Change::Result shown = change.recorded.value_or(change.result);
  const Colour colour = shown == Regressed ? Colour::Red : (shown == Fixed ? Colour::Green : Colour::None);
  fmt::println("{}  {}{}{}", paint(fmt::format("{:{}}", word_for(change), width), colour), one.name,
               one.title.empty() ? "" : "  " + one.title,
               change.detail.empty()
                   ? ""
                   : fmt::format(" ({}{})", change.recorded ? "not tried: " : "", printable(change.detail, 400)));
}

int compare_command(const CompareArguments& options, Gate& gate) {
  if (!options.lab.toolkit.empty())
    throw UsageError("compare takes its toolkits from --from and --to, and no --toolkit");
  const std::vector<fs::path> folders = finding_folders(options.folder);
  LabOptions usual = options.lab;
  usual.toolkit = options.from;
  const std::vector<fs::path> sources =
      folders.empty() ? kernels_to_compare(options.folder, usual) : std::vector<fs::path>{};
  const std::vector<fs::path> files =
      folders.empty() && sources.empty() ? corpus_files(options.folder) : std::vector<fs::path>{};
  if (folders.empty() && files.empty() && sources.empty())
    throw UsageError("there is no finding and no program under " + options.folder);
  std::vector<Bug> bugs;
  std::ranges::transform(folders, std::back_inserter(bugs), load_bug);

  InterruptibleSandbox sandbox;
  const Lab from(sandbox, with_common_compiler(usual, bugs));
  const Lab to = from.with_toolkit(from.compiler().choose(sandbox, options.to));
  if (!to.toolkit().builds_for(to.arch()))
    throw UsageError(
        fmt::format("{} does not build for {}; choose another --arch", to.toolkit().label(), to.arch().name()));
  introduce(from);

  std::vector<Compared> all = compare_corpus(from, to, files);
  size_t programs = files.size();
  for (const KernelChange& one : sources.empty() ? std::vector<KernelChange>{} : compare_kernels(from, to, sources)) {
    ++programs;
    if (one.change.result != Change::Result::Absent) all.push_back({one.change, one.name, "", one.json});
  }
  all.resize(all.size() + bugs.size());
  parallel_for(bugs.size(), from.cores().count(), [&](size_t i) {
    all[i] = {compare_bug(from, to, options.lab, bugs[i]), bugs[i].id, title_of(bugs[i]),
              bug_json(bugs[i], folders[i])};
  });
  std::ranges::stable_sort(all, {}, [](const Compared& one) {
    return std::pair(one.change.recorded.value_or(one.change.result), one.change.result);
  });
  using enum Change::Result;
  auto count = [&](Change::Result result) {
    return std::ranges::count(all, result, [](const Compared& one) { return one.change.result; });
  };
  auto recorded = [&](std::optional<Change::Result> result) {
    return std::ranges::count(all, result, [](const Compared& one) { return one.change.recorded; });
  };
  const auto all_recorded = std::ssize(all) - recorded(std::nullopt);
  const std::string clean =
      bugs.empty() ? fmt::format("{} pass with both", programs - all.size()) : fmt::format("{} absent", count(Absent));
  gate.subject = fmt::format("From {} to {}", from.toolkit().label(), to.toolkit().label());
  gate.summary = fmt::format("{} regressed, {} remain, {} fixed, {}, {} not tried", count(Regressed), count(Remains),
                             count(Fixed), clean, count(NotTried));
  if (all_recorded != 0) {
    gate.summary += fmt::format(
        "\nWith the results that are recorded for {} of those not tried: {} regressed, {} remain, {} fixed, {} absent",
        all_recorded, count(Regressed) + recorded(Regressed), count(Remains) + recorded(Remains),
        count(Fixed) + recorded(Fixed), count(Absent) + recorded(Absent));
  }
  Json list = Json::array();
  for (const Compared& one : all) {
    const Change& change = one.change;
    list.push_back(with(one.json, {{"result", word_for(change.result)},
                                   {"detail", change.detail},
                                   {"recorded", change.recorded ? Json(word_for(*change.recorded)) : Json()}}));
    gate.cases.push_back(gate_case(one));
    if (!options.json) print_compared(one, all_recorded != 0 ? 20 : 9);
  }
  if (options.json) {
    print_json({{"from", from.toolkit().version},
                {"to", to.toolkit().version},
                {"compiler", from.compiler().info().name},
                {"target", from.target().name()},
                {"programs", programs},
                {"findings", list},
                {"regressed", count(Regressed)},
                {"remains", count(Remains)},
                {"fixed", count(Fixed)},
                {"absent", count(Absent)},
                {"not_tried", count(NotTried)},
                {"recorded",
                 {{"regressed", recorded(Regressed)},
                  {"remains", recorded(Remains)},
                  {"fixed", recorded(Fixed)},
                  {"absent", recorded(Absent)}}}});
  } else {
    fmt::println("{}: {}", gate.subject, gate.summary);
  }
  if (std::cmp_equal(count(NotTried), programs + bugs.size()))
    throw MachineError("nothing could be tried, so nothing was compared");
  if (!options.fail_on_regressed) return kExitDone;
  if (count(Regressed) != 0) return kExitBug;
  if (count(NotTried) != 0) throw MachineError("some could not be tried, so they may have regressed");
  return pass_gate(from);
}

}  // namespace

void add_compare(Arguments& top) {
  const auto o = std::make_shared<CompareArguments>();
  Arguments a =
      top.command("compare", "Say what an upgrade fixes and what regresses, for findings, a corpus or your own kernels",
                  "  warpsmith compare crashes --from 12.9 --to 13.4\n"
                  "  warpsmith compare ~/.triton/cache --from 13.0 --to 13.4\n"
                  "  warpsmith compare corpus --from 12.9 --to 13.4 --fail-on-regressed");
  a.text("DIR", o->folder, "A folder with findings under it, or else with programs, or else with .ptx and .cu files");
  a.required("--from", o->from, "The toolkit that you have", "VERSION|PATH");
  a.required("--to", o->to, "The one that you mean to move to", "VERSION|PATH");
  a.flag("--fail-on-regressed", o->fail_on_regressed,
         "Exit with 1 if any has regressed, or else 3 if any was not tried");
  o->gate.declare(a);
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run_gate(o->gate, "compare", [&](Gate& gate) { return compare_command(*o, gate); }); });
}

}  // namespace warpsmith::cli
