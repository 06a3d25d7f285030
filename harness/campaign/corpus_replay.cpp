#include "harness/campaign/corpus_replay.hpp"

#include "harness/corpus/batches.hpp"
#include "harness/lab/offer.hpp"
#include "harness/lab/self_test.hpp"
#include "harness/triage/confirm.hpp"

namespace warpsmith {

ReplayedCorpus replay_corpus(const Lab& usual, std::span<const fs::path> files, const Announce& progress) {
  self_test(usual);
  ReplayedCorpus result;
  std::mutex mutex;
  auto settle = [&](const Lab& lab, const fs::path& file, const Case& subject, std::vector<Outcome> outcomes) {
    Verdict verdict = judge(subject.expected, outcomes);
    std::optional<Sample> sample;
    const bool has_failed = verdict.kind.has_value();
    auto try_alone = [&] {
      const Failure failure = failure_of(lab.compiler(), verdict, outcomes);
      return confirm(lab, subject, failure, nullptr, quick_trial(failure, nullptr).queue);
    };
    if (has_failed) sample = try_alone();
    // Levels may have gone untried after that failure, or after a neighbour's.
    if (!sample && (has_failed || verdict.incomplete)) {
      outcomes = lab.run(subject, basic_levels(lab), {.queue = Queue::Triage});
      verdict = judge(subject.expected, outcomes);
      if (verdict.kind) sample = try_alone();
    }
    const std::scoped_lock lock(mutex);
    if (sample) {
      result.failed.push_back({file, make_bug(std::move(*sample))});
    } else if (verdict.incomplete) {
      const Outcome& spoiled = *std::ranges::find(outcomes, Outcome::State::Inconclusive, &Outcome::state);
      result.untested[file] = printable(file.string() + ": " + spoiled.reason(), 1000);
    } else if (has_failed) {
      ++result.dismissed;
    }
  };
  const auto left_out = in_batches({&usual, 1}, files, "tested", progress, [&](const LoadedBatch& batch) {
    const Lab lab = usual.for_source(*batch.format);
    Outcomes outcomes = lab.run(pointers_to(batch.cases), basic_levels(lab), kCampaignTrial);
    for (size_t i = 0; i < batch.cases.size(); ++i)
      settle(lab, files[batch.places[i]], batch.cases[i], std::move(outcomes[i]));
  });
  for (size_t i = 0; i < files.size(); ++i) {
    if (left_out[i].empty()) continue;
    result.untested[files[i]] = left_out[i];
    ++result.invalid;
  }
  std::ranges::sort(result.failed, {}, &FailedProgram::file);
  return result;
}

ReplayedCorpus replay_corpus(const Lab& lab, const GivenCorpus& given, const Announce& progress) {
  ReplayedCorpus result = replay_corpus(lab, given.files(), progress);
  for (const fs::path& file : given.uncompared()) {
    if (lab.for_source(kPtxSource).can().runs_kernels &&
        std::ranges::count(result.failed, file, &FailedProgram::file) == 0)
      result.untested.emplace(file, printable(file.string() + ": it ran, but the ISA fixes none of its output", 1000));
  }
  for (FailedProgram& one : result.failed) one.file = given.as_given(one.file);
  for (const auto& [file, why] : std::exchange(result.untested, {}))
    result.untested[given.as_given(file)] = given.as_given(why);
  const std::vector<std::string> lines = given.left_out_lines();
  for (size_t i = 0; const auto& [name, why] : given.left_out()) result.untested[name] = lines[i++];
  result.invalid += lines.size();
  return result;
}

}  // namespace warpsmith
