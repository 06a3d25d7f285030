#include "harness/bench/night.hpp"

#include <fmt/format.h>

#include "generator/program/text.hpp"
#include "harness/campaign/merge.hpp"
#include "harness/campaign/profiles.hpp"
#include "harness/campaign/store.hpp"
#include "harness/campaign/survey.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/report/dossier.hpp"
#include "harness/report/page.hpp"

namespace warpsmith {
namespace {

constexpr u64 kSteps = 1000;

/// The findings are unreduced programs, and so larger than real ones.
void fill(const fs::path& folder, const NightSize& size) {
  Store store(folder);
  const std::vector<Case> cases = ProfileMix().cases(0, size.bugs, {});
  std::vector<std::string> texts;
  for (const Case& one : cases) {
    Finding bug;
    bug.id = fmt::format("bug-{}", texts.size());
    bug.failure = {Kind::CompilerCrash, "O3", bug.id};
    bug.subject = one;
    save_finding(store.crashes() / bug.id, bug);
    texts.push_back(to_text(*one.program));
  }
  u64 failures = 0;
  for (u64 step = 0; step < kSteps; ++step) {
    auto each_of = [&](u64 total, const auto& visit) {
      for (u64 i = total * step / kSteps; i < total * (step + 1) / kSteps; ++i) visit(i);
    };
    Batch batch{store.claim(0, size.programs / kSteps)};
    each_of(size.features, [&](u64 i) { batch.features.push_back(static_cast<u32>(i * 40503 % kOutputFeatureSpace)); });
    each_of(size.failures, [&](u64 i) {
      batch.failures.push_back(
          {.failure = {Kind::CompilerCrash, "O3"}, .unit = {texts[i % texts.size()]}, .source = "swarm"});
    });
    each_of(size.corpus, [&](u64 i) {
      const std::string text = fmt::format("; {}\n{}", i, texts[i % texts.size()]);
      write_scratch_file(store.corpus() / batch.entries.emplace_back(corpus_name(text)), text);
    });
    store.finish(batch);
    while (const auto raw = store.take()) store.settle(raw->id, fmt::format("bug-{}", failures++ % cases.size()), 1);
  }
}

double seconds_for(const std::function<void()>& work) {
  const Stopwatch clock;
  work();
  return clock.seconds();
}

}  // namespace

MorningSeconds measure_morning(const NightSize& size) {
  const TemporaryFolder folder;
  const fs::path night = folder.path() / "night";
  fill(night, size);
  auto merge = [&] {
    merge_campaigns({&night, 1}, folder.path() / "merged");
    survey(folder.path() / "merged");
  };
  return {seconds_for([&] { survey(night); }),
          seconds_for([&] { write_file(folder.path() / "report.html", report_page(survey(night))); }),
          seconds_for(merge), seconds_for(merge)};
}

}  // namespace warpsmith
