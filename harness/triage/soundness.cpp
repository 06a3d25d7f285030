#include "harness/triage/soundness.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/execute/gpu.hpp"
#include "harness/execute/host.hpp"
#include "harness/execute/host_source.hpp"
#include "harness/support/errors.hpp"
#include "harness/support/text.hpp"

namespace warpsmith {
namespace {

using Says = Opinion::Says;

Opinion opinion_of(const char* tool, const Case& subject, const Outcome& outcome) {
  if (outcome.state == Outcome::State::Failed) return {tool, Says::Faulty, outcome.detail};
  if (outcome.state != Outcome::State::Ran) return {tool, Says::CannotTell, outcome.detail};
  const auto wrong = judge(subject.expected, {&outcome, 1}).mismatch;
  if (!wrong) return {tool, Says::Clean, subject.expected.empty() ? "" : "gives the expected output"};
  return {tool, Says::OtherOutput,
          fmt::format("word {} of {} is {:#x}, not the expected {:#x}", wrong->offset / 4,
                      subject.launches[wrong->launch].arguments[wrong->argument].name, wrong->actual, wrong->expected)};
}

}  // namespace

Row Opinion::row() const {
  constexpr std::array words{"clean", "not run", "objects", "objects"};
  return {tool, words.at(static_cast<size_t>(says)) + (detail.empty() ? "" : ": " + detail)};
}

std::vector<std::vector<Opinion>> ask_host(Lab& lab, std::span<const Case* const> cases, bool races, Meter* meter) {
  const Unit unit = make_unit({cases.begin(), cases.end()});
  std::vector<std::vector<Opinion>> opinions(cases.size());
  auto ask = [&](const char* tool, HostTarget::Mode mode) {
    std::vector<Outcome> outcomes;
    try {
      const Work work(lab.cores(), {.lane = Lane::Triage, .meter = meter});
      outcomes =
          HostTarget(lab.sandbox(), mode).execute({.unit = unit, .code = "", .configuration = configuration("O0")});
    } catch (const MachineError& error) {
      outcomes.assign(cases.size(), inconclusive(error.what()));
    }
    for (size_t i = 0; i < cases.size(); ++i) opinions[i].push_back(opinion_of(tool, *cases[i], outcomes[i]));
    return outcomes;
  };
  const std::vector<Outcome> patterned = ask("host build with ASan and UBSan", HostTarget::Mode::Sanitizers);
  if (!races) return opinions;
  const std::vector<Outcome> zeroed = ask("host build with race detection", HostTarget::Mode::Races);
  for (size_t i = 0; i < cases.size(); ++i) {
    const bool both_ran = patterned[i].state == Outcome::State::Ran && zeroed[i].state == Outcome::State::Ran;
    if (both_ran && judge({}, std::array{patterned[i], zeroed[i]}).kind)
      opinions[i][1] = {"two host builds", Says::Faulty, std::string(kUnsetRead)};
  }
  return opinions;
}

std::vector<Opinion> ask_compute_sanitizer(Lab& lab, std::span<const Case* const> cases, Meter* meter) {
  const char* name = "compute-sanitizer";
  const auto sanitizer = find_cuda_tool(name);
  if (lab.gpu() == nullptr || !sanitizer)
    return {{name, Says::CannotTell, lab.gpu() == nullptr ? "it needs a GPU" : "it is not installed"}};
  const Unit unit = make_unit({cases.begin(), cases.end()});
  const Configuration& level = configuration("O0");
  const Build build = lab.build(unit, level, {.lane = Lane::Triage, .compile_share = 0.1, .meter = meter});
  if (!build.ok()) return {{name, Says::CannotTell, "there is no O0 build"}};
  constexpr std::array checks{"memcheck", "racecheck", "initcheck", "synccheck"};
  constexpr std::array meanings{"a bad memory access: ", "a data race: ", "a read of memory that is not set: ",
                                "a divergent barrier or a wrong mask: "};
  std::vector<Opinion> opinions(checks.size());
  parallel_for(checks.size(), checks.size(), [&](size_t i) {
    Opinion& opinion = opinions[i] = {fmt::format("{} {} at O0", name, checks[i])};
    try {
      const Work work(lab.cores(), {.lane = Lane::Triage, .meter = meter});
      const std::string report = lab.gpu()->sanitize(
          {.unit = unit, .code = build.cubin, .configuration = level, .watchdog_seconds = 10}, *sanitizer, checks[i]);
      opinion.says = report.empty() ? Says::Clean : Says::Faulty;
      opinion.detail =
          (report.empty() ? "" : meanings[i]) +
          printable(replace_all(replace_all(report, "========= COMPUTE-SANITIZER", ""), "=========", ""), 300);
    } catch (const MachineError& error) {
      opinion.detail = error.what();
    }
  });
  return opinions;
}

std::optional<Opinion> gather_evidence(Lab& lab, Finding& finding, Meter* meter) {
  const Case& subject = finding.subject;
  const std::array cases{&subject};
  std::vector<Opinion> opinions;
  if (subject.program || finding.needs_unit)
    opinions.push_back({"CPU reference", Says::Clean, "checked every operation and access of every thread"});
  const std::vector<Opinion> host =
      subject.launches.empty() ? std::vector<Opinion>{} : ask_host(lab, cases, true, meter)[0];
  opinions.insert(opinions.end(), host.begin(), host.end());
  // A miscompiled O0 build would make compute-sanitizer object to a source that is sound.
  const bool o0_is_sound =
      std::ranges::count(finding.blame.levels, Row{"O0", std::string(kOk)}) != 0 || finding.blame.levels.empty();
  if (!is_compile_time(finding.failure.kind) && o0_is_sound)
    std::ranges::copy(ask_compute_sanitizer(lab, cases, meter), std::back_inserter(opinions));

  finding.evidence.clear();
  for (const Opinion& opinion : opinions) finding.evidence.push_back(opinion.row());
  const auto objection = std::ranges::find_if(opinions, &Opinion::objects);
  const bool host_sides_with_reference =
      !host.empty() && host[0].says == Says::Clean && !(subject.program && leans_on_table(*subject.program));
  if (!is_compile_time(finding.failure.kind)) {
    finding.suspect_reference =
        objection != opinions.end() || (finding.suspect_reference && !host_sides_with_reference);
  }
  return objection == opinions.end() ? std::nullopt : std::optional(*objection);
}

}  // namespace warpsmith
