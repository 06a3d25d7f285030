#include "harness/triage/evidence.hpp"

#include "harness/compilers/registry.hpp"
#include "harness/grouping/same_bug.hpp"

namespace warpsmith {
namespace {

/// A kernel with more was not reduced to the end, so what it has may be unrelated to its bug.
constexpr size_t kMostReducedStatements = 24;

Evidence with_signature(const Sample& sample, const Signature& signature) {
  const Compiler& compiler = compiler_of(sample);
  const Blame& b = sample.blame;
  const AnyProgram* program = sample.subject.program();
  const bool reduced = program != nullptr && program->statements() <= kMostReducedStatements;
  Evidence made{.language = std::string(sample.subject.language_name()),
                .source_hash = stable_hash(fmt::to_string(fmt::join(sample.subject.files(), ""))),
                .needs_unit = sample.needs_unit,
                .failure = sample.failure,
                .setup = sample.setup,
                .optimizer = compiler.info().optimizer,
                .front_end = compiler.level(sample.failure.level).front_end,
                .emulated = sample.emulated(),
                .stage = b.stage,
                .certain = b.certain,
                .shown_again = b.shown_again,
                .header = b.header,
                .levels = b.levels,
                .toolkits = b.toolkits,
                .architectures = b.architectures,
                .regressed_in = sample.regressed_from().empty() ? "" : b.first_bad,
                .signature = signature,
                .leftovers = reduced ? program->leftovers() : Traits{},
                .explanations = sample.explanations,
                .partial_explanations = sample.partial_explanations};
  // On a busy machine, the signature's one try may have been spoiled. Blame has tried again.
  const auto row = std::ranges::find(b.levels, compiler.witness().name, &Row::name);
  if (row != b.levels.end() && row->cell.state == Cell::State::Fails && compiler.witness().optimizes.front_end)
    made.signature.fails_unoptimized = true;
  return made;
}

}  // namespace

Evidence evidence_of(const Sample& sample) { return with_signature(sample, sample.signature); }

bool same_cause(const Bug& a, const Bug& b) {
  return same_cause(with_signature(a.report, a.signature), with_signature(b.report, b.signature));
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
