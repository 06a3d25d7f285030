#include "harness/triage/recognize.hpp"

#include "harness/compilers/diagnosis.hpp"
#include "harness/grouping/extent.hpp"
#include "harness/grouping/needs.hpp"
#include "harness/grouping/same_bug.hpp"
#include "harness/languages/languages.hpp"
#include "harness/triage/confirm.hpp"
#include "harness/triage/signature.hpp"

namespace warpsmith {
namespace {

constexpr unsigned kTriesForFlaky = 12;

/// Where an unreduced failure shows. Each cell is tried once, when it is first needed.
class Extent {
 public:
  Extent(const Lab& lab, const Case& subject, const Failure& failure, const OtherToolkits& others, Meter* meter)
      : lab_(lab),
        subject_(subject),
        own_(lab.compiler().level(failure.level)),
        others_(others),
        trial_(quick_trial(failure, meter)) {}

  /// This row tells the stage, so it may not be among those that differ. It is also the cheapest to ask.
  bool agrees_at_witness(const KnownBug& bug) {
    const Level& witness = lab_.compiler().witness();
    ask(levels_, bug.levels, witness.name, lab_, witness);
    const auto row = std::ranges::find(levels_, witness.name, &Row::name);
    return row == levels_.end() || tables_fit({&*row, 1}, bug.levels);
  }

  bool fits(const KnownBug& bug) {
    if (!agrees_at_witness(bug)) return false;
    for (const Toolkit& toolkit : others_.toolkits)
      ask(toolkits_, bug.toolkits, toolkit.version, lab_.with_toolkit(toolkit), own_);
    if (!tables_fit(toolkits_, bug.toolkits)) return false;
    for (const Level& level : lab_.compiler().levels()) {
      if (level.effort || level.front_end_sets_back_end) ask(levels_, bug.levels, level.name, lab_, level);
    }
    return tables_fit(levels_, bug.levels);
  }

 private:
  void ask(std::vector<Row>& table, std::span<const Row> known, const std::string& name, const Lab& where,
           const Level& level) const {
    if (std::ranges::count(known, name, &Row::name) != 0 && std::ranges::count(table, name, &Row::name) == 0)
      table.push_back({name, try_cell(where, subject_, level, trial_, 1)});
  }

  const Lab& lab_;
  const Case& subject_;
  const Level& own_;
  const OtherToolkits& others_;
  Trial trial_;
  std::vector<Row> levels_;
  std::vector<Row> toolkits_;
};

/// What explains an unreduced wrong result. It is worked out when it is first needed.
class Explained {
 public:
  Explained(const Lab& lab, const Case& subject, const Failure& failure, Meter* meter)
      : lab_(lab), subject_(subject), failure_(failure), meter_(meter) {}

  std::string_view name() { return firm_name(all()); }
  bool gives_values_as(std::string_view other) { return name() == other && all()[0].gives_values; }

 private:
  const std::vector<Explanation>& all() {
    if (all_) return *all_;
    const Outcome outcome = lab_.run(subject_, lab_.compiler().level(failure_.level), quick_trial(failure_, meter_));
    const MeteredCore core(lab_.cores(), Queue::Triage, meter_);
    return all_.emplace(explanations_of(subject_, outcome.outputs));
  }

  const Lab& lab_;
  const Case& subject_;
  const Failure& failure_;
  Meter* meter_;
  std::optional<std::vector<Explanation>> all_;
};

/// An optimizer brings many spellings to one form before it goes wrong, so such a bug may have no trigger that tells.
std::optional<size_t> by_explanation(std::span<const KnownBug> bugs, Explained& explained, Extent& extent) {
  for (size_t i = 0; i < bugs.size(); ++i) {
    const KnownBug& bug = bugs[i];
    const std::string_view name = firm_name(bug.explanations);
    if (bug.in_optimizer && !name.empty() && extent.agrees_at_witness(bug) && explained.gives_values_as(name) &&
        extent.fits(bug))
      return i;
  }
  return std::nullopt;
}

bool is_met_divergence(const KnownBug& bug) { return bug.count != 0 && diverges(bug.signature); }

/// Hiding a pair keeps the program's meaning. Taking a trait out may only cut the wrong value off from the output. That
/// is unlikely for a rare instruction, beside the chance that a bug which the campaign has met comes again.
bool has_specific_triggers(const KnownBug& bug) {
  return std::ranges::all_of(bug.signature.triggers, [&](const Trigger& trigger) {
    return trigger.is_pair() || about(trigger).role == Role::Divergence ||
           (bug.count != 0 && about(trigger).intrinsic && about(trigger).rare());
  });
}

}  // namespace

std::string where_it_hangs(const Lab& lab, const Case& subject, const Failure& failure, Meter* meter) {
  const Level* level = lab.compiler().find_level(failure.level);
  if (failure.kind != Kind::CompilerHang || level == nullptr) return "";
  const Outcome outcome = lab.run(subject, *level, quick_trial(failure, meter));
  return outcome.failed_as(Kind::CompilerHang) ? place_in(outcome.log) : "";
}

KnownBug known_bug(const Bug& bug) {
  const Sample& report = bug.report;
  return {.failure = report.failure,
          .signature = bug.signature,
          .count = bug.tally.count,
          .explanations = report.explanations,
          .levels = report.blame.levels,
          .toolkits = report.blame.toolkits,
          .in_optimizer = report.blame.stage == Stage::Optimizer,
          .settled = bug.is_settled(),
          .source_hash = stable_hash(report.subject.source)};
}

std::vector<size_t> likely_bugs(const Lab& lab, const Case& subject, const Failure& failure,
                                std::span<const KnownBug> bugs, Meter* meter, unsigned tries) {
  if (const std::string place = where_it_hangs(lab, subject, failure, meter); !place.empty()) {
    const auto same = std::ranges::find_if(bugs, [&](const KnownBug& bug) { return bug.signature.hangs_in(place); });
    return same == bugs.end() ? std::vector<size_t>{} : std::vector{static_cast<size_t>(same - bugs.begin())};
  }
  std::vector<std::pair<u32, size_t>> suspects;
  std::vector<Case> cases;
  for (size_t i = 0; i < bugs.size(); ++i) {
    const KnownBug& bug = bugs[i];
    // Unrelated bugs share a message or an address, so that only names the suspects.
    const bool by_message = known_by_message(failure);
    if (!subject.program() ||
        (by_message && bug.failure.detail != failure.detail && !bug.signature.has_message(failure.detail)))
      continue;
    if (by_message && bug.source_hash == stable_hash(subject.source)) return {i};
    for (const Trigger& trigger : bug.signature.triggers) {
      if (!shows_as(failure.kind, bug.failure.kind, trigger)) continue;
      if (!by_message && about(trigger).common()) continue;
      if (const ProgramPtr variant = subject.program()->hide(trigger).value_or(nullptr)) {
        suspects.emplace_back(about(trigger).percent, i);
        cases.push_back(make_case(variant));
      }
    }
  }
  const std::vector<bool> gone = cured(lab, cases, failure, tries, meter);
  std::set<std::pair<u32, size_t>> by_rarity;
  for (size_t i = 0; i < suspects.size(); ++i) {
    if (gone[i]) by_rarity.insert(suspects[i]);
  }
  std::vector<size_t> likely;
  for (const auto& [percent, bug] : by_rarity) {
    if (std::ranges::count(likely, bug) == 0) likely.push_back(bug);
  }
  return likely;
}

std::optional<size_t> recognize_flaky(const Lab& lab, const Case& subject, const Failure& failure,
                                      std::span<const KnownBug> bugs, Meter* meter) {
  for (size_t i = 0; i < bugs.size(); ++i) {
    if (is_met_divergence(bugs[i]) &&
        !likely_bugs(lab, subject, failure, bugs.subspan(i, 1), meter, kTriesForFlaky).empty())
      return i;
  }
  return std::nullopt;
}

std::optional<size_t> recognize(const Lab& lab, const Case& subject, const Failure& failure,
                                std::span<const KnownBug> bugs, const OtherToolkits& others, Meter* meter) {
  Explained explained(lab, subject, failure, meter);
  Extent extent(lab, subject, failure, others, meter);
  if (const auto same = failure.kind == Kind::WrongOutput ? by_explanation(bugs, explained, extent) : std::nullopt)
    return same;
  const std::vector<size_t> likely = likely_bugs(lab, subject, failure, bugs, meter);
  if (likely.empty()) return std::nullopt;
  if (failure.kind != Kind::WrongOutput) return likely[0];
  // Its values, levels and versions are chance.
  for (const size_t i : likely) {
    if (is_met_divergence(bugs[i])) return i;
  }
  const bool one_cure = std::ranges::all_of(
      likely, [&](size_t i) { return bugs[i].signature.triggers == bugs[likely[0]].signature.triggers; });
  const std::string_view own = explained.name();
  for (const size_t i : likely) {
    const KnownBug& bug = bugs[i];
    const std::string_view name = firm_name(bug.explanations);
    // In a program of full size, most wrong values have no explanation.
    const bool alike =
        own.empty() ? (name.empty() || bug.count != 0) && one_cure && has_specific_triggers(bug) : own == name;
    if (alike && extent.fits(bug)) return i;
  }
  return std::nullopt;
}

}  // namespace warpsmith
