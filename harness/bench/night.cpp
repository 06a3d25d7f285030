#include "harness/bench/night.hpp"

#include <fmt/format.h>

#include "generator/cuda/program/text.hpp"
#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/finding_folder.hpp"
#include "harness/campaign/merge.hpp"
#include "harness/campaign/read_overview.hpp"
#include "harness/campaign/store.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/report/page.hpp"
#include "harness/report/report_files.hpp"

namespace warpsmith {
namespace {

constexpr u64 kSteps = 1000;

/// The findings are unreduced programs, and so larger than real ones.
void fill(const fs::path& folder, const NightSize& size) {
  Store store(folder);
  const std::string& level = find_compiler(kDefaultCompiler).main_level().name;
  const std::vector<Case> cases = ProfileMix().cases(0, size.bugs, {});
  std::vector<std::string> texts;
  for (const Case& one : cases) {
    Bug bug;
    bug.id = fmt::format("bug-{}", texts.size());
    bug.report.failure = {Kind::CompilerCrash, level, bug.id};
    bug.report.subject = one;
    save_bug(store.crashes() / bug.id, bug, report_files(bug));
    texts.push_back(one.program()->text());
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
          {.failure = {Kind::CompilerCrash, level}, .unit = {texts[i % texts.size()]}, .source = "swarm"});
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
    read_overview(folder.path() / "merged");
  };
  return {seconds_for([&] { read_overview(night); }),
          seconds_for([&] { write_file(folder.path() / "report.html", report_page(read_overview(night))); }),
          seconds_for(merge), seconds_for(merge)};
}

}  // namespace warpsmith
