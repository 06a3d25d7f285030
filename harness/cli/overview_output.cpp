#include "harness/cli/overview_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "generator/core/text.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/support/duration.hpp"
#include "harness/triage/blame.hpp"

namespace warpsmith::cli {
namespace {

constexpr size_t kPlotWidth = 48;

double per_second(const Overview& o) { return o.seconds > 0 ? static_cast<double>(o.totals.programs) / o.seconds : 0; }

Json amounts_json(std::span<const Amount> amounts, const char* unit) {
  Json list = Json::array();
  for (const Amount& amount : amounts) list.push_back({{"name", amount.name}, {unit, amount.value}});
  return list;
}

std::string plot(const Overview& o, const std::function<double(const Moment& before, const Moment& now)>& value) {
  const size_t steps = o.timeline.size() - 1;
  const size_t width = std::min(steps, kPlotWidth);
  std::vector<double> values(width);
  for (size_t i = 0; i < width; ++i)
    values[i] = value(o.timeline[i * steps / width], o.timeline[(i + 1) * steps / width]);
  return fmt::format("{}  {:.0f}", spark_line(values), values.back());
}

void print_plots(const Overview& o) {
  if (o.timeline.size() < 3) return;
  auto bugs = [&](const Moment&, const Moment& now) {
    return static_cast<double>(
        std::ranges::count_if(o.bugs, [&](const MetBug& b) { return b.seconds <= now.seconds + 1e-3; }));
  };
  auto features = [](const Moment&, const Moment& now) { return static_cast<double>(now.features); };
  auto rate = [](const Moment& before, const Moment& now) {
    return static_cast<double>(now.programs - before.programs) / (now.seconds - before.seconds);
  };
  print_rows("\nOver time", std::vector<TextRow>{{"bugs", plot(o, bugs)},
                                                 {"output features", plot(o, features)},
                                                 {"programs a second", plot(o, rate)}});
}

void print_with_blame(const Bug& bug, const fs::path& folder) {
  const Sample& sample = bug.report;
  fmt::println("");
  print_bug(bug, folder / "crashes" / bug.id);
  if (!sample.blame.done()) return;
  std::vector<std::string> failing;
  for (const Row& row : sample.blame.toolkits) {
    if (sample.shows_in(row.cell)) failing.push_back(row.name);
  }
  fmt::println("  {}", printable(fmt::format("stage: {}; fails in: {}", stage_of(sample), fmt::join(failing, ", "))));
  if (!sample.blame.workarounds.empty()) fmt::println("  workaround: {}", printable(sample.blame.workarounds[0]));
}

void print_text(const Overview& o, const fs::path& folder) {
  const Totals& t = o.totals;
  fmt::println("{}", printable(fmt::format("{}: {}; {} for {}, target {}{}", o.name, o.running ? "running" : "stopped",
                                           o.label, o.arch, o.target, o.device.empty() ? "" : " (" + o.device + ")"),
                               1000));
  if (const std::string note = floats_note(o.flags); !note.empty()) fmt::println("Note: {}", note);
  fmt::println("{} in {}, {:.1f} a second ({} invalid, {} not fully tried)", counted(t.programs, "program"),
               format_duration(o.seconds), per_second(o), t.invalid, t.incomplete);
  fmt::println("{}, {} in the corpus; `status --coverage` says what was tested", counted(t.features, "output feature"),
               counted(t.corpus, "program"));
  fmt::println("{} ({} in triage, {} did not show again), {}", counted(t.failures, "failure"), t.waiting, t.dismissed,
               counted(static_cast<u64>(std::ranges::count_if(o.bugs, &Bug::is_new, &MetBug::bug)), "new bug"));
  for (const MetBug& met : o.bugs) print_with_blame(met.bug, folder);
  print_plots(o);
  double all = 1e-9;
  for (const Amount& part : o.core_seconds) all += part.value;
  std::vector<TextRow> time;
  time.reserve(o.core_seconds.size());
  for (const Amount& part : o.core_seconds)
    time.push_back({printable(part.name), fmt::format("{:3.0f}%", 100 * part.value / all)});
  print_rows("\nWhere the time went", time);
  std::vector<TextRow> unsupported;
  unsupported.reserve(o.unsupported.size());
  for (const Amount& one : o.unsupported)
    unsupported.push_back({printable(one.name), counted(static_cast<u64>(one.value), "program")});
  print_rows("\nWhat the emulator does not know", unsupported);
}

}  // namespace

Json overview_json(const Overview& o, const fs::path& folder) {
  std::vector<Bug> bugs;
  bugs.reserve(o.bugs.size());
  for (const MetBug& met : o.bugs) bugs.push_back(met.bug);
  Json sources = Json::array();
  for (const SourceTally& s : o.sources) {
    sources.push_back({{"name", s.name},
                       {"programs", s.programs},
                       {"features", s.features},
                       {"failures", s.failures},
                       {"bugs", s.bugs}});
  }
  return with(campaign_json(o.target, o.toolkit, o.totals, per_second(o), bugs, folder / "crashes"),
              {{"compiler", o.compiler},
               {"flags", o.flags},
               {"seconds", o.seconds},
               {"arch", o.arch},
               {"running", o.running},
               {"sources", std::move(sources)},
               {"time", amounts_json(o.core_seconds, "core_seconds")},
               {"unsupported", amounts_json(o.unsupported, "programs")}});
}

std::string spark_line(std::span<const double> values) {
  constexpr std::string_view kShades = "_.:-=+*#";
  const double most = std::max(std::ranges::max(values), 1e-9);
  std::string line;
  for (const double v : values) line += kShades[static_cast<size_t>(std::max(v, 0.0) / most * (kShades.size() - 1))];
  return line;
}

void print_overview(const Overview& overview, const fs::path& folder, bool json, const Json& more) {
  for (const std::string& note : overview.notes) say("note: " + printable(note));
  json ? print_json(with(overview_json(overview, folder), more)) : print_text(overview, folder);
}

}  // namespace warpsmith::cli
