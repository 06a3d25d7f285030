#include "harness/libfuzzer/fuzzer.hpp"

#include <fmt/format.h>

#include "generator/core/text.hpp"
#include "harness/bugs/spelling.hpp"
#include "harness/bugs/title.hpp"
#include "harness/campaign/batch.hpp"
#include "harness/campaign/known_replay.hpp"
#include "harness/lab/offer.hpp"
#include "harness/lab/self_test.hpp"
#include "harness/report/tracker_text.hpp"
#include "harness/support/errors.hpp"
#include "harness/triage/confirm.hpp"
#include "harness/triage/pipeline.hpp"

namespace warpsmith::libfuzzer {
namespace {

constexpr unsigned kTries = 20;
/// libFuzzer stacks several calls on one input, and each fresh program throws that work away.
constexpr u32 kFreshPercent = 20;

ProgramPtr parsed(std::string_view text) {
  try {
    return parse_any_program(program_text(text, "it"));
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

void say(const std::string& line) { fmt::println(stderr, "warpsmith: {}", line); }

}  // namespace

Fuzzer::Fuzzer(const Options& options)
    : lab_(sandbox_, options.lab),
      mixes_(choose_mixes(options.language, options.profile)),
      artifact_prefix_(options.artifact_prefix) {
  lab_.refuse_mps();
  for (const ProfileMix& mix : mixes_) {
    self_test(lab_for(lab_, mix.language().source));
    if (const std::string note = note_on(lab_, mix.language().source); !note.empty()) say(note);
  }
  say(fmt::format("{} for {}, target {}", lab_.toolkit().label(), lab_.arch().name(), lab_.target().name()));
  std::ranges::for_each(lab_.notes(), say);
  for (Bug& bug : load_known(lab_, options.known, say)) {
    // A high count steers mutations well away from them.
    avoided_.push_back({known_bug(bug).evidence, 100});
    bug.known = true;
    bug.tally = {};
    bugs_.add(std::move(bug));
  }
}

const Bug* Fuzzer::known_as(const Lab& lab, const Case& subject, const Failure& failure) {
  if (avoided_.empty()) return nullptr;
  if (!others_.contains(&lab.compiler())) others_[&lab.compiler()] = OtherToolkits::find(lab);
  std::vector<KnownBug> known;
  std::ranges::transform(bugs_, std::back_inserter(known), known_bug);
  Meter spent = 0;
  const Triaged verdict = triage(
      lab, {.failure = failure, .unit = {subject.program()->text()}}, known,
      [&](const Bug& draft) { return bugs_.take_as_repeat(draft); }, others_[&lab.compiler()], spent);
  const auto* reduced = std::get_if<Bug>(&verdict);
  const auto* repeat = std::get_if<Repeat>(&verdict);
  Bug* bug = repeat != nullptr ? &bugs_[repeat->known] : (reduced != nullptr ? bugs_.match_fresh(*reduced) : nullptr);
  if (bug != nullptr && ++bug->tally.count <= kSamplesKept) {
    const std::string text = subject.program()->text();
    write_file(fmt::format("{}known-{}-{:016x}.wsp", artifact_prefix_, bug->id, stable_hash(text)), text);
  }
  return bug;
}

Fuzzer::Result Fuzzer::test(std::string_view input) {
  Case subject;
  try {
    subject = make_case(parse_any_program(program_text(input, "it")));
  } catch (const UndefinedProgram& error) {
    return {.unfit = "it is not well defined: " + printable(error.what())};
  } catch (const std::runtime_error& error) {
    return {.unfit = printable(error.what())};
  }
  const Lab lab = lab_.for_source(*subject.format);
  if (const auto lack = lacks(lab, subject)) return {.unfit = *lack};

  Observation observed = observe(lab, std::array{&subject}, all_levels(lab), kCampaignTrial);
  const Verdict verdict = judge(subject.expected, observed.outcomes[0]);
  const auto spoiled = std::ranges::find(observed.outcomes[0], Outcome::State::Inconclusive, &Outcome::state);
  spoiled_in_a_row_ = verdict.incomplete && !is_unsupported(*spoiled) && !spoiled->stopped_by(Obstacle::Registers)
                          ? spoiled_in_a_row_ + 1
                          : 0;
  if (spoiled_in_a_row_ > kTries) throw MachineError("no program can be tested: " + spoiled->reason());
  if (verdict.incomplete) return {.unfit = "it could not be tested: " + spoiled->reason()};
  if (!verdict.kind) return {.features = std::move(observed.features[0])};
  const Failure failure = failure_of(lab.compiler(), verdict, observed.outcomes[0]);
  if (const Bug* bug = known_as(lab, subject, failure)) return {.unfit = "it shows a known bug, " + bug->id};
  const std::optional<Sample> sample = confirm(lab, subject, failure);
  if (!sample) return {.unfit = "it failed once, and not again"};
  return {.bug = fmt::format("{}{}: {} ({}){}", sample->suspect_reference ? "suspect-reference " : "",
                             name_of(failure.kind), title_of(make_bug(*sample)), reliability_of(*sample),
                             sample->mismatch ? "; " + printable(symptom(*sample)) : "")};
}

std::string Fuzzer::next(std::string_view input, std::string_view other, size_t limit, u64 seed) {
  Random random(seed);
  const Platform platform = lab_.platform();
  const ProgramPtr parent = parsed(input);
  const ProgramPtr donor = parsed(other);
  for (unsigned i = 0; i < kTries; ++i) {
    const std::vector<Trigger> avoided = triggers_to_avoid(avoided_, random);
    const u64 fresh = random.next();
    const ProgramPtr child = parent && (donor || !random.percent(kFreshPercent))
                                 ? parent->mutate(donor.get(), platform, avoided, random)
                                 : mix_for(mixes_, fresh).turn_of(fresh).generate(fresh, platform, avoided);
    if (std::string text = child ? child->text() : ""; child && text.size() <= limit) return text;
  }
  return "";
}

}  // namespace warpsmith::libfuzzer
