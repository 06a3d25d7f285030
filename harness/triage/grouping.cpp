#include "harness/triage/grouping.hpp"

#include <algorithm>

#include "generator/grammar/generate.hpp"
#include "harness/support/text.hpp"
#include "harness/triage/reduction.hpp"

namespace warpsmith {
namespace {

constexpr u32 kSampleSize = 400;
/// Hiding something that most programs have changes too much to prove anything.
constexpr u32 kCommonPercent = 50;
constexpr u64 kFreeRepeats = 3;
constexpr size_t kMaxTriggersTried = 48;

/// The percentage of the swarm profile's programs that have the trigger.
u32 percent_with(const std::string& trigger) {
  static const std::map<std::string, u32> counts = [] {
    std::map<std::string, u32> seen;
    for (u32 seed = 0; seed < kSampleSize; ++seed) {
      const Program program = generate(seed, Profile{}, Platform{});
      for (const Traits& triggers : {traits_of(program), flows_of(program)}) {
        for (const std::string& one : triggers) ++seen[one];
      }
    }
    return seen;
  }();
  const auto found = counts.find(trigger);
  return found == counts.end() ? 0 : 100 * found->second / kSampleSize;
}

std::optional<Case> hidden(Program program, const std::string& trigger) {
  return hide(program, trigger) ? try_case(std::move(program)) : std::nullopt;
}

/// Statements that mostly just carry a wrong value to the output. Deleting one cures many a bug that is not about it.
bool is_scaffolding(const std::string& trait) {
  return std::ranges::count(std::array<std::string_view, 5>{"branch", "break", "switch", "copy", "record-copy"},
                            trait) != 0;
}

/// Constructs that change how threads part and meet. Any change near one may cure its bug by chance.
bool bends_control(const std::string& trait) { return trait == "goto-into-loop" || trait == "recursion"; }

/// Where hiding a loop's counter is a cure, the bug lies in a loop pass. Such a pass weighs all of the code, so
/// the operations that cure it are chance too. That leaves the constructs: these, or none for any other bug.
Traits loop_constructs(const Signature& signature) {
  Traits constructs;
  if (!signature.cures.contains("add>compare") || !signature.traits.contains("loop")) return constructs;
  std::ranges::copy_if(signature.cures, std::inserter(constructs, constructs.end()), [](const std::string& cure) {
    return is_construct(cure) && !is_scaffolding(cure) && cure != "loop";
  });
  return constructs;
}

/// How little a cure says about the cause. Hiding a pair keeps the program's meaning, so a rare pair says much.
int weakness(const std::string& cure) {
  const bool common = percent_with(cure) >= kCommonPercent;
  if (is_flow(cure)) return common ? 3 : 1;
  if (bends_control(cure)) return 0;
  if (is_scaffolding(cure)) return 3;
  return common ? 4 : 2;
}

/// The trigger is the most telling cure, and the anchor its rarest trait.
void choose_trigger(Signature& signature) {
  std::optional<std::tuple<int, u32, u32>> best;
  const Traits constructs = loop_constructs(signature);
  for (const std::string& cure : constructs.empty() ? signature.cures : constructs) {
    for (const std::string& trait : split(cure, '>')) {
      const std::tuple rank(weakness(cure), percent_with(trait), percent_with(cure));
      if (best && *best <= rank) continue;
      best = rank;
      signature.anchor = trait;
      signature.triggers = {cure};
    }
  }
}

/// The intrinsic whose result the first trigger starts from; empty if there is none.
std::string source_intrinsic(const Signature& signature) {
  const std::string source = split(signature.triggers[0], '>')[0];
  return is_flow(signature.triggers[0]) && is_intrinsic(source) ? source : "";
}

/// Whether what triggers one bug cures the other. A cure further down does not explain a value that goes wrong
/// at an intrinsic which the first bug does not even have.
bool explains(const Signature& one, const Signature& other) {
  if (const std::string source = source_intrinsic(other); !source.empty() && !one.traits.contains(source)) return false;
  return std::ranges::any_of(one.triggers, [&](const std::string& trigger) {
    return other.cures.contains(trigger) && (percent_with(trigger) < kCommonPercent || one.traits == other.traits);
  });
}

/// A compiler that misjudges an intrinsic's result goes wrong in whatever uses it. A bug in which the intrinsic
/// is the user, or fails by itself, is another one.
bool same_source(const Signature& a, const Signature& b) {
  return !source_intrinsic(a).empty() && source_intrinsic(a) == source_intrinsic(b);
}

/// NVVM narrows what it can, so a pair that was written in 64 bits may reach the same bug as one in 32.
bool same_pair_in_another_width(const Signature& a, const Signature& b) {
  const std::string& one = a.triggers[0];
  const std::string& other = b.triggers[0];
  return is_flow(one) && one != other && replace_all(one, "64", "") == replace_all(other, "64", "") &&
         std::max(percent_with(one), percent_with(other)) < kCommonPercent;
}

/// Threads that part and meet wrongly may hang, fault or go on with wrong values, as their data has it.
bool shows_as(Kind kind, Kind known, const std::string& trigger) {
  return kind == known || (bends_control(trigger) && !is_compile_time(kind) && !is_compile_time(known));
}

/// Which of the cases now pass. One that could not be tried, or fails in another way, is not cured.
std::vector<bool> cured(Lab& lab, std::span<const Case> cases, const Failure& failure, unsigned tries, Meter* meter) {
  // Alone, as the failure was confirmed: other kernels in the unit could hide it too.
  std::vector<bool> result;
  for (Answer answer : try_cases(lab, cases, failure, brisk_trial(failure, meter), {.tries = tries, .alone = true}))
    result.push_back(answer == Answer::Passes);
  return result;
}

}  // namespace

Signature signature_of(Lab& lab, const Finding& finding, Meter* meter, const Company* company) {
  Signature signature;
  const Case& focus = company != nullptr ? company->cases[company->focus] : finding.subject;
  if (!focus.program) return signature;
  const Program& core = *focus.program;
  signature.traits = traits_of(core);
  const Failure unoptimized{finding.failure.kind, "O0", finding.failure.detail};
  signature.fails_unoptimized = which_fail(lab, {&finding.subject, 1}, unoptimized, brisk_trial(unoptimized, meter),
                                           {.tries = tries_for(finding)})[0];
  std::vector<std::string> triggers(signature.traits.begin(), signature.traits.end());
  std::ranges::copy(flows_of(core), std::back_inserter(triggers));
  std::ranges::stable_sort(triggers, {}, percent_with);
  std::vector<std::string> tried;
  std::vector<Case> cases;
  for (const std::string& trigger : triggers) {
    Program changed = core;
    if (cases.size() == kMaxTriggersTried || !hide(changed, trigger)) continue;
    if (auto variant = try_case(std::move(changed))) {
      tried.push_back(trigger);
      cases.push_back(company != nullptr ? company->with(company->focus, std::move(*variant)) : std::move(*variant));
    } else if (percent_with(trigger) < kCommonPercent && !is_flow(trigger)) {
      // The program is not valid without it. But reduction has tried other ways around it, and kept it.
      signature.cures.insert(trigger);
    }
  }
  const std::vector<bool> gone = cured(lab, cases, finding.failure, tries_for(finding), meter);
  for (size_t i = 0; i < tried.size(); ++i) {
    if (gone[i]) signature.cures.insert(tried[i]);
  }
  choose_trigger(signature);
  return signature;
}

bool same_bug(const Finding& a, const Finding& b) {
  if (a.failure.kind != b.failure.kind) {
    return a.signature.fails_unoptimized == b.signature.fails_unoptimized &&
           std::ranges::any_of(a.signature.triggers, [&](const std::string& trigger) {
             return shows_as(a.failure.kind, b.failure.kind, trigger) &&
                    std::ranges::count(b.signature.triggers, trigger) != 0;
           });
  }
  if (goes_by_message(a.failure.kind)) return a.failure.detail == b.failure.detail;
  if (a.signature.triggers.empty() || b.signature.triggers.empty()) {
    return a.needs_unit == b.needs_unit && a.failure.level == b.failure.level &&
           a.signature.traits == b.signature.traits &&
           (a.subject.program || a.needs_unit || a.subject.source == b.subject.source);
  }
  const Signature& x = a.signature;
  const Signature& y = b.signature;
  const bool same_loop_pass = !loop_constructs(x).empty() && loop_constructs(x) == loop_constructs(y);
  // Like triggers are weaker evidence than a cure. If only one of the bugs needs a loop, they lie in other passes.
  const bool alike =
      (same_source(x, y) || same_pair_in_another_width(x, y)) && x.cures.contains("loop") == y.cures.contains("loop");
  return x.fails_unoptimized == y.fails_unoptimized && (explains(x, y) || explains(y, x) || alike || same_loop_pass);
}

void widen(Signature& signature, const Signature& other) {
  if (signature.triggers.empty() || other.triggers.empty()) return;
  if (!explains(signature, other)) {
    if (!explains(other, signature)) {
      for (const std::string& trigger : other.triggers) {
        if (std::ranges::count(signature.triggers, trigger) == 0) signature.triggers.push_back(trigger);
      }
      return;
    }
    // Only the newcomer's trigger cures both, so the old one was incidental.
    std::tie(signature.anchor, signature.triggers, signature.traits) =
        std::tie(other.anchor, other.triggers, other.traits);
  }
  // What does not cure every member must not draw in the next one: two bugs would be joined through a third program.
  std::erase_if(signature.cures, [&](const std::string& cure) {
    return !other.cures.contains(cure) && std::ranges::count(signature.triggers, cure) == 0;
  });
}

std::optional<size_t> recognize(Lab& lab, const Case& subject, const Failure& failure, std::span<const KnownBug> bugs,
                                Meter* meter) {
  std::vector<std::pair<u32, size_t>> suspects;
  std::vector<Case> cases;
  for (size_t i = 0; i < bugs.size(); ++i) {
    const KnownBug& bug = bugs[i];
    if (goes_by_message(failure.kind) && bug.failure.kind == failure.kind && bug.failure.detail == failure.detail)
      return i;
    if (goes_by_message(failure.kind) || !subject.program) continue;
    for (const std::string& trigger : bug.signature.triggers) {
      if (!shows_as(failure.kind, bug.failure.kind, trigger)) continue;
      if (auto variant = percent_with(trigger) < kCommonPercent ? hidden(*subject.program, trigger) : std::nullopt) {
        suspects.emplace_back(percent_with(trigger), i);
        cases.push_back(std::move(*variant));
      }
    }
  }
  const std::vector<bool> gone = cured(lab, cases, failure, 1, meter);
  std::optional<std::pair<u32, size_t>> rarest;
  for (size_t i = 0; i < suspects.size(); ++i) {
    if (gone[i] && (!rarest || suspects[i] < *rarest)) rarest = suspects[i];
  }
  return rarest ? std::optional(rarest->second) : std::nullopt;
}

void steer(Program& program, std::span<const KnownBug> bugs, Random& random) {
  for (const KnownBug& bug : bugs) {
    // A hang costs several times what any other repeat does.
    const bool hang = bug.failure.kind == Kind::KernelHang || bug.failure.kind == Kind::CompilerHang;
    const u64 pressure = bug.count * (hang ? 2 : 1);
    for (const std::string& trigger : bug.signature.triggers) {
      const bool common = percent_with(trigger) >= kCommonPercent;
      // Hiding a common pair only weakens the optimizer's view. Removing every branch or add would gut the programs.
      if (common && !is_flow(trigger)) continue;
      const u64 least = common ? kCommonPercent : 1;
      const u64 exposed = std::max(100 * kFreeRepeats / std::max<u64>(pressure, 1), least);
      if (random.below(100) >= exposed) hide(program, trigger);
    }
  }
}

}  // namespace warpsmith
