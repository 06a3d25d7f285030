#include "harness/triage/evidence.hpp"

#include "harness/compilers/registry.hpp"
#include "harness/grouping/proof.hpp"

namespace warpsmith {

Evidence evidence_of(const Sample& sample) {
  const Compiler& compiler = compiler_of(sample);
  const Blame& b = sample.blame;
  Evidence made{.language = std::string(sample.subject.language_name()),
                .source_hash = stable_hash(fmt::to_string(fmt::join(sample.subject.files(), ""))),
                .failure = sample.failure,
                .optimizer = compiler.info().optimizer,
                .stage = b.certain ? b.stage : Stage::Unknown,
                .header = b.header,
                .levels = b.shown_again ? b.levels : std::vector<Row>{},
                .toolkits = b.shown_again ? b.toolkits : std::vector<Row>{},
                .signature = sample.signature,
                .explanations = sample.explanations,
                .partial_explanations = sample.partial_explanations};
  // On a busy machine, the signature's one try may have been spoiled. Blame has tried again.
  const auto row = std::ranges::find(b.levels, compiler.witness().name, &Row::name);
  if (row != b.levels.end() && row->cell.state == Cell::State::Fails && compiler.witness().optimizes.front_end)
    made.signature.fails_unoptimized = true;
  return made;
}

std::vector<Evidence> evidence_of_report(const Bug& bug) {
  std::vector<Evidence> all{evidence_of(bug.report)};
  const bool fails_unoptimized = std::exchange(all[0].signature, bug.signature).fails_unoptimized;
  all[0].signature.fails_unoptimized |= fails_unoptimized;
  if (!bug.report.in_ptx) return all;
  Evidence& form = all.emplace_back(evidence_of(*bug.report.in_ptx));
  // Until it has its own blame.
  if (form.toolkits.empty()) form.toolkits = all[0].toolkits;
  form.stage = Stage::BackEnd;
  return all;
}

bool same_cause(const Bug& a, const Bug& b) {
  if (a.report.failure.kind != b.report.failure.kind) return false;
  const std::vector<Evidence> others = evidence_of_report(b);
  return std::ranges::any_of(evidence_of_report(a), [&](const Evidence& one) {
    return std::ranges::any_of(others, [&](const Evidence& other) { return same_cause(one, other); });
  });
}

bool same_bug(const Bug& a, const Bug& b) {
  if (a.id == b.id) return same_cause(a, b);
  if (a.mark.sets_apart_from(b.id) || b.mark.sets_apart_from(a.id)) return false;
  auto repeats = [](const Bug& bug, const Bug& other) {
    return bug.mark.as == Mark::As::Duplicate && bug.mark.of == other.id;
  };
  if (repeats(a, b) || repeats(b, a)) return true;
  if (!a.mark.url.empty() && !b.mark.url.empty()) return a.mark.url == b.mark.url;
  if (a.mark.settles() && b.mark.settles() && (a.mark.as == Mark::As::NotABug) != (b.mark.as == Mark::As::NotABug))
    return false;
  return same_cause(a, b);
}

}  // namespace warpsmith
