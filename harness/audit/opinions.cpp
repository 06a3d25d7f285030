#include "harness/audit/opinions.hpp"

#include "harness/campaign/campaign.hpp"
#include "harness/model/message.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith {
namespace {

struct Collector {
  void add(const Opinion& opinion, const std::string& program) {
    const std::scoped_lock lock(mutex);
    OpinionAudit::Counts& counts = result.by_tool[opinion.tool];
    if (opinion.objects()) {
      ++counts.objections;
      result.objections.push_back({program, opinion.tool + " " + opinion.row().text});
    } else if (opinion.says == Opinion::Says::Clean) {
      ++counts.clean;
    } else {
      ++counts.not_run;
      if (reasons.insert(opinion.detail).second) note(opinion.tool + ": " + opinion.detail);
    }
  }

  const Announce& note;
  OpinionAudit result{};
  std::set<std::string> reasons{};
  std::mutex mutex{};
};

/// compute-sanitizer judges a unit as a whole, so a unit is split for the tools that do not find it clean. What a
/// tool says of programs that mislead it would not count for one of them either.
void sanitize(const Lab& lab, std::span<const Case> cases, std::span<const std::string> names,
              const std::vector<SanitizerTool>& tools, Collector& collector) {
  const std::vector<Opinion> opinions = ask_compute_sanitizer(lab, pointers_to(cases), nullptr, tools);
  const bool ran = opinions[0].tool != kComputeSanitizer;
  std::vector<SanitizerTool> again;
  for (size_t i = 0; i < opinions.size(); ++i) {
    const bool misled = ran && !blind_spot(tools[i], cases[0].source).empty();
    if (cases.size() > 1 && opinions[i].says != Opinion::Says::Clean && !misled) {
      again.push_back(tools[i]);
      continue;
    }
    for (const std::string& name : names) collector.add(opinions[i], name);
  }
  if (again.empty()) return;
  const size_t half = cases.size() / 2;
  sanitize(lab, cases.first(half), names.first(half), ran ? again : tools, collector);
  sanitize(lab, cases.subspan(half), names.subspan(half), ran ? again : tools, collector);
}

/// The reference does not check the types of operands. ptxas does.
std::vector<std::vector<Opinion>> ask_assembler(const Lab& lab, std::span<const Case> cases) {
  const Level& level = lab.compiler().witness();
  std::vector<std::vector<Opinion>> opinions;
  for (const auto& outcomes :
       lab.run(pointers_to(cases), {&level, 1}, {.build = kCampaignTrial.build, .run = {.enabled = false}})) {
    const Outcome& one = outcomes[0];
    const auto says = one.failed_as(Kind::CompilerReject)
                          ? Opinion::Says::Faulty
                          : (one.state == Outcome::State::Built ? Opinion::Says::Clean : Opinion::Says::CannotTell);
    opinions.push_back({{Opinion::From::Sanitizer, lab.toolkit().label() + " at " + level.name, says,
                         says == Opinion::Says::Faulty ? printable(error_line(one.log)) : one.detail}});
  }
  return opinions;
}

/// Kernels that cannot be built at the witness level are left out, so that they do not take their unit along.
void audit_on_gpu(const Lab& lab, const NamedCases& batch, Collector& collector) {
  const Level& witness = lab.compiler().witness();
  const Outcomes outcomes = lab.run(pointers_to(batch.cases), {&witness, 1}, kCampaignTrial);
  // A unit has one standard, and its programs all mislead the same tools.
  std::map<std::tuple<bool, std::string_view, std::string_view>, NamedCases> units;
  for (size_t i = 0; i < batch.cases.size(); ++i) {
    if (outcomes[i][0].state != Outcome::State::Ran) {
      collector.add({Opinion::From::Sanitizer, kComputeSanitizer, Opinion::Says::CannotTell,
                     fmt::format("at {}: {}", witness.name, outcomes[i][0].reason())},
                    batch.names[i]);
      continue;
    }
    const Case& one = batch.cases[i];
    NamedCases& runnable = units[{one.needs.cpp20, blind_spot(SanitizerTool::Races, one.source),
                                  blind_spot(SanitizerTool::UnsetReads, one.source)}];
    runnable.cases.push_back(batch.cases[i]);
    runnable.names.push_back(batch.names[i]);
  }
  for (const auto& [kind, unit] : units) sanitize(lab, unit.cases, unit.names, all_sanitizer_tools(), collector);
}

}  // namespace

OpinionAudit audit_opinions(const Lab& lab, const AuditedPrograms& programs, OpinionsWanted wanted,
                            const Announce& note) {
  Collector collector{note};
  // compute-sanitizer is slow to start, so it gets larger units.
  const u64 invalid = programs.each_batch(lab, (wanted.host ? 1 : 4) * u64{lab.compiler().info().unit_size},
                                          [&](const Lab& own, const NamedCases& batch, u64) {
                                            std::vector<std::vector<Opinion>> opinions;
                                            if (wanted.host)
                                              opinions = batch.cases[0].is_ptx()
                                                             ? ask_assembler(own, batch.cases)
                                                             : ask_host(own, pointers_to(batch.cases), wanted.races);
                                            for (size_t i = 0; i < opinions.size(); ++i) {
                                              for (const Opinion& opinion : opinions[i])
                                                collector.add(opinion, batch.names[i]);
                                            }
                                            if (own.can().sees_back_end && find_cuda_tool(kComputeSanitizer))
                                              audit_on_gpu(own, batch, collector);
                                          });
  collector.result.invalid = invalid;
  return std::move(collector.result);
}

}  // namespace warpsmith
