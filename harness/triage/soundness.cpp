#include "harness/triage/soundness.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "generator/core/text.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/support/errors.hpp"
#include "harness/targets/host.hpp"
#include "harness/targets/host_source.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {
namespace {

using Says = Opinion::Says;
using enum Opinion::From;

Opinion opinion_of(const Tool& tool, const Case& subject, const Outcome& outcome) {
  if (outcome.state == Outcome::State::Failed)
    return tool.says(outcome.cause == Cause::DataRace ? Says::Unpredictable : Says::Faulty, outcome.detail);
  if (outcome.state != Outcome::State::Ran)
    return tool.says(Says::CannotTell, outcome.reason(), outcome.stopped_by(Obstacle::Machine));
  const auto wrong = judge(subject.expected, {&outcome, 1}).mismatch;
  if (!wrong) return tool.says(Says::Clean, subject.expected.empty() ? "" : "gives the expected output");
  return tool.says(Says::OtherOutput, fmt::format("word {} of {} is {:#x}, not the expected {:#x}", wrong->offset / 4,
                                                  subject.launches[wrong->launch].arguments[wrong->argument].name,
                                                  wrong->actual, wrong->expected));
}

/// A fault of the front end can make all levels agree against the reference. Another front end shares none of it.
std::optional<Opinion> ask_rival(const Lab& lab, const Case& subject, Meter* meter) {
  if (lab.compiler().info().rival.empty() || !lab.can().sees_front_end) return std::nullopt;
  const std::optional<Lab> rival = lab.with_compiler(find_compiler(lab.compiler().info().rival));
  if (!rival) return std::nullopt;
  const Level& level = rival->compiler().unoptimized();
  const Cell cell = try_cell(*rival, subject, level, {.queue = Queue::Triage, .meter = meter}, 1);
  const std::string tool = rival->toolkit().label() + " at " + level.name;
  if (cell.ok()) return Opinion{Sanitizer, tool, Says::Clean, "gives the expected output"};
  return Opinion{Sanitizer, tool, Says::CannotTell, cell.text()};
}

bool shares_memory(std::string_view ptx) { return !line_with(ptx, {".shared", ".sync", "atom.", "red."}).empty(); }

/// Hiding a pair keeps the program's meaning. If the GPU then gives the expected output, it has contradicted itself.
std::optional<Opinion> ask_equal_form(const Lab& lab, const Sample& sample, Meter* meter) {
  const AnyProgram* program = sample.subject.program();
  for (const Trigger& cure : sample.signature.cures) {
    const ProgramPtr equal = program != nullptr && cure.is_pair() ? program->hide(cure).value_or(nullptr) : nullptr;
    if (!equal) continue;
    const Case variant = make_case(equal);
    if (std::ranges::equal(variant.expected, sample.subject.expected, {}, &ExpectedOutput::buffers,
                           &ExpectedOutput::buffers) &&
        try_cell(lab, variant, lab.compiler().level(sample.failure.level), quick_trial(sample.failure, meter),
                 sample.tries_to_clear())
            .ok())
      return Opinion{
          Sanitizer, "an equal form on the GPU", Says::Clean,
          "gives the expected output, which the kernel does not " + program->language().words_for(cure, program)};
  }
  return std::nullopt;
}

/// ptxas checks a module before it optimizes, so one that any of its levels or versions takes is valid.
Opinion on_refused_ptx(const Sample& sample) {
  for (const auto* table : {&sample.blame.levels, &sample.blame.toolkits}) {
    const auto taken = std::ranges::find_if(*table, [](const Row& row) { return row.cell.ok(); });
    if (taken != table->end()) return {Sanitizer, "ptxas " + taken->name, Says::Clean, "takes the source"};
  }
  return {Sanitizer, "another level or version of ptxas", Says::CannotTell, "none takes it"};
}

/// Only the compiler under test has read this C++ so far. So its refusal counts only if another compiler takes it.
Opinion on_refused_code(const Lab& lab, const Case& subject, std::span<const Opinion> host, Meter* meter) {
  if (!subject.has_libraries() && !host.empty() && host[0].says == Says::Clean)
    return {Host, "the host's C++ compiler", Says::Clean, "takes the source"};
  const std::string& name = lab.compiler().info().rival;
  const std::optional<Lab> rival = name.empty() ? std::nullopt : lab.with_compiler(find_compiler(name));
  if (!rival) return {Sanitizer, "another CUDA compiler", Says::CannotTell, "none is installed"};
  const Outcome outcome =
      rival->build(make_unit({&subject}), rival->compiler().unoptimized(), {.queue = Queue::Triage, .meter = meter})
          .outcome;
  if (outcome.state == Outcome::State::Built)
    return {Sanitizer, rival->toolkit().label(), Says::Clean, "takes the source"};
  return {Sanitizer, rival->toolkit().label(), Says::CannotTell, "does not take it either: " + outcome.detail};
}

}  // namespace

std::vector<Outcome> run_on_host(const Lab& lab, const Unit& unit, HostTarget::Mode mode, Meter* meter) {
  // To have no host compiler is a lasting limit, and no trouble.
  Obstacle obstacle = Obstacle::Unsupported;
  try {
    HostTarget host(lab.sandbox(), mode);
    obstacle = Obstacle::Machine;
    const MeteredCore core(lab.cores(), Queue::Triage, meter);
    return host.execute(
        {.unit = unit, .code = {}, .level = lab.compiler().witness(), .host_flags = lab.host_flags(*unit.cases[0])});
  } catch (const MachineError& error) {
    return {unit.cases.size(), Outcome{.detail = error.what(), .obstacle = obstacle}};
  }
}

std::vector<std::vector<Opinion>> ask_host(const Lab& lab, std::span<const Case* const> cases, bool races,
                                           Meter* meter) {
  const Unit unit = make_unit({cases.begin(), cases.end()});
  std::vector<std::vector<Opinion>> opinions(cases.size());
  auto ask = [&](const Tool& tool, HostTarget::Mode mode) {
    std::vector<Outcome> outcomes = run_on_host(lab, unit, mode, meter);
    for (size_t i = 0; i < cases.size(); ++i) opinions[i].push_back(opinion_of(tool, *cases[i], outcomes[i]));
    return outcomes;
  };
  const std::vector<Outcome> patterned = ask(kHostSanitizers, HostTarget::Mode::Sanitizers);
  if (!races) return opinions;
  const std::vector<Outcome> zeroed = ask(kHostRaces, HostTarget::Mode::Races);
  for (size_t i = 0; i < cases.size(); ++i) {
    const bool both_ran = patterned[i].state == Outcome::State::Ran && zeroed[i].state == Outcome::State::Ran;
    if (both_ran && judge({}, std::array{patterned[i], zeroed[i]}).kind)
      opinions[i][1] = {Host, "two host builds", Says::Unpredictable, kUnsetRead};
  }
  return opinions;
}

std::string_view blind_spot(SanitizerTool tool, const std::string& ptx) {
  auto has = [&](std::initializer_list<std::string_view> words) {
    return !line_with(replace_all(ptx, "mbarrier", ""), words).empty();
  };
  if (tool == SanitizerTool::Races &&
      has({"bar.arrive", "bar.cta.arrive", "barrier.arrive", "barrier.cta.arrive", "cp.async.bulk.shared"}))
    return "bar.arrive and bulk copies";
  return tool == SanitizerTool::UnsetReads && has({"cp.async.bulk.global"}) ? "bulk stores" : "";
}

std::vector<Opinion> ask_compute_sanitizer(const Lab& lab, std::span<const Case* const> cases, Meter* meter,
                                           const std::vector<SanitizerTool>& tools, const Level* at) {
  const char* name = kComputeSanitizer;
  const auto sanitizer = find_cuda_tool(name);
  if (!lab.can().sees_back_end || !sanitizer)
    return {{Sanitizer, name, Says::CannotTell, lab.can().sees_back_end ? "it is not installed" : "it needs a GPU"}};
  const Unit unit = make_unit({cases.begin(), cases.end()});
  const Level& usual = cases[0]->from_user() ? lab.compiler().unoptimized() : lab.compiler().witness();
  const Level& level = at != nullptr ? *at : usual;
  const Build build = lab.build(unit, level, {.queue = Queue::Triage, .build = {.time_share = 0.1}, .meter = meter});
  if (!build.ok()) return {{Sanitizer, name, Says::CannotTell, "there is no " + level.name + " build"}};
  constexpr std::array checks{"memcheck", "racecheck", "initcheck", "synccheck"};
  constexpr std::array meanings{"a bad memory access: ", "a data race: ", "a read of memory that is not set: ",
                                "a divergent barrier or a wrong mask: "};
  std::vector<Opinion> opinions(tools.size());
  parallel_for(tools.size(), checks.size(), [&](size_t turn) {
    const auto i = static_cast<size_t>(tools[turn]);
    Opinion& opinion = opinions[turn] = {Sanitizer, fmt::format("{} {} at {}", name, checks[i], level.name)};
    if (tools[turn] == SanitizerTool::Races) opinion.covers = Opinion::Covers::Memory;
    try {
      const MeteredCore core(lab.cores(), Queue::Triage, meter);
      const std::string report = lab.target().sanitize(
          {.unit = unit, .code = build.code, .level = level, .watchdog_seconds = 10}, *sanitizer, checks[i]);
      opinion.says = report.empty() ? Says::Clean : Says::Faulty;
      opinion.detail =
          (report.empty() ? "" : meanings[i]) +
          printable(replace_all(replace_all(report, "========= COMPUTE-SANITIZER", ""), "=========", ""), 300);
      if (const std::string_view missed = blind_spot(tools[turn], build.code.ptx); !report.empty() && !missed.empty()) {
        opinion.says = Says::CannotTell;
        opinion.detail = fmt::format("it does not follow {}, and reports {}", missed, opinion.detail);
      }
    } catch (const MachineError& error) {
      opinion.detail = error.what();
    }
  });
  return opinions;
}

Opinion on_inlining(const Lab& lab, const Case& subject, const Level& raw, Meter* meter) {
  const Trial trial{.queue = Queue::Triage, .meter = meter};
  const Level level = lab.compiler().with_plain_back_end(raw);
  const Cell after = cell_of(subject.expected, lab.emulated().run(subject, level, trial));
  Opinion opinion{Sanitizer, "the inlined PTX, emulated", Says::Clean};
  if (after.state != Cell::State::Fails)
    return after.ok() ? opinion : Opinion{Sanitizer, opinion.tool, Says::CannotTell, after.detail};
  if (!cell_of(subject.expected, lab.emulated().run(subject, level.plain(), trial)).ok())
    return {Sanitizer, opinion.tool, Says::Clean, "it also fails without inlining"};
  return {Sanitizer, opinion.tool, Says::Faulty, "it is right without inlining, and with it gives " + after.text()};
}

std::optional<Opinion> gather_opinions(const Lab& lab, Sample& sample, Meter* meter) {
  const Case& subject = sample.subject;
  if (subject.from_user()) return std::nullopt;
  const std::array cases{&subject};
  std::vector<Opinion> opinions;
  opinions.push_back({Reference, "CPU reference", Says::Clean, "checked every operation and access of every thread"});
  const std::vector<Opinion> host =
      subject.launches.empty() || subject.is_ptx() ? std::vector<Opinion>{} : ask_host(lab, cases, true, meter)[0];
  opinions.insert(opinions.end(), host.begin(), host.end());
  // A miscompiled build would make compute-sanitizer object to a source that is sound.
  for (const Level* plain : {&lab.compiler().witness(), &lab.compiler().unoptimized()}) {
    // Its tools take seconds, and have nothing to say on a module that only computes in registers.
    if (is_compile_time(sample.failure.kind) || (subject.is_ptx() && !shares_memory(subject.source)) ||
        (!sample.blame.levels.empty() && !is_ok(sample.blame.levels, plain->name)))
      continue;
    std::ranges::copy(ask_compute_sanitizer(lab, cases, meter, all_sanitizer_tools(), plain),
                      std::back_inserter(opinions));
    break;
  }
  const Level& level = lab.compiler().level(sample.failure.level);
  if (level.edits_ptx() && !subject.launches.empty()) {
    opinions.push_back(on_inlining(lab, subject, level, meter));
    sample.suspect_reference =
        sample.suspect_reference || (opinions.back().objects() && sample.failure.kind == Kind::CompilerReject);
  }
  const bool spelled = subject.program() != nullptr && subject.program()->needs_second_compiler();
  if (sample.failure.kind == Kind::CompilerReject && spelled) {
    opinions.push_back(subject.is_ptx() ? on_refused_ptx(sample) : on_refused_code(lab, subject, host, meter));
    sample.suspect_reference = sample.suspect_reference || opinions.back().says != Says::Clean;
  }

  std::optional<Opinion> rival;
  if (sample.suspect_reference && !is_compile_time(sample.failure.kind))
    rival = subject.is_ptx() ? ask_equal_form(lab, sample, meter) : ask_rival(lab, subject, meter);
  if (rival) opinions.push_back(*rival);

  sample.opinions = opinions;
  const auto objection = std::ranges::find_if(opinions, &Opinion::objects);
  const bool host_sides_with_reference = !host.empty() && host[0].says == Says::Clean && !leans_on_table(subject);
  const bool other_version_does =
      std::ranges::any_of(sample.blame.toolkits, [](const Row& row) { return row.cell.ok(); });
  if (!is_compile_time(sample.failure.kind)) {
    const bool vouched = host_sides_with_reference || other_version_does || (rival && rival->says == Says::Clean);
    sample.suspect_reference = objection != opinions.end() || (sample.suspect_reference && !vouched);
  }
  return objection == opinions.end() ? std::nullopt : std::optional(*objection);
}

}  // namespace warpsmith
