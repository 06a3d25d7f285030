#include "harness/bench/year.hpp"

#include "harness/bugs/bug_files.hpp"
#include "harness/bugs/bug_index.hpp"
#include "harness/campaign/store.hpp"
#include "harness/compilers/registry.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/history/kept_corpus.hpp"
#include "harness/languages/profiles.hpp"
#include "harness/support/archive.hpp"

namespace warpsmith {
namespace {

/// So many programs are reduced. The other findings repeat them.
constexpr u64 kDistinctKernels = 25;
/// A real finding has about five.
constexpr size_t kStatementsLeft = 10;

Case reduced_case(const AnyProgram& program) {
  auto is_large_enough = [](std::span<const ProgramPtr> candidates, bool) {
    std::vector<bool> fails;
    for (const ProgramPtr& candidate : candidates) fails.push_back(candidate->statements() >= kStatementsLeft);
    return fails;
  };
  return make_case(program.reduce(is_large_enough, {.batch = 1, .thorough = false}).program);
}

std::string year_bug_id(u64 number) { return fmt::format("bug-{}", number); }

/// Without the report and the reproducers, which nothing reads back.
void write_bare_finding(const fs::path& crashes, const Bug& bug) {
  for (const auto& [name, contents] : bug_files(bug)) {
    make_folder((crashes / bug.id / name).parent_path());
    write_scratch_file(crashes / bug.id / name, contents);
  }
}

/// Each has a full-sized original, and samples.
void write_findings(const fs::path& crashes, u64 count, std::span<const Case> programs) {
  std::vector<Case> kernels(std::min<u64>({count, kDistinctKernels, programs.size()}));
  parallel_for(kernels.size(), available_cores(), [&](size_t i) { kernels[i] = reduced_case(*programs[i].program()); });
  parallel_for(count, available_cores(), [&](size_t i) {
    Bug bug;
    bug.id = year_bug_id(i);
    bug.report.failure = {Kind::CompilerCrash, find_compiler(kDefaultCompiler).main_level().name, bug.id};
    bug.report.subject = kernels[i % kernels.size()];
    bug.report.original[kOriginalFile] = programs[i % programs.size()].program()->text();
    for (u64 n = 0; n < kSamplesKept; ++n) bug.keep_sample("reduced", bug.report.subject.program()->text());
    write_bare_finding(crashes, bug);
  });
}

/// It has met the last tenth of the bugs, and was given all others as known.
void make_last_campaign(const fs::path& history, const YearSize& size) {
  const fs::path folder = night_folder(history, size.nights);
  Store store(folder);
  store.remember("compiler", kDefaultCompiler);
  for (const char* name : kSetupNames) store.remember(name, kNotGiven);
  const u64 known = size.bugs * (size.nights - 1) / size.nights;
  BugIndex index;
  for (u64 i = 0; i < size.bugs; ++i) {
    const fs::path finding = history / "crashes" / year_bug_id(i);
    Bug bug = load_bug(finding);
    bug.known = i < known;
    if (bug.known) index.push_back(indexed(bug));
    if (10 * i < 9 * size.bugs) continue;
    write_bare_finding(store.crashes(), bug);
    store.adopt(bug);
  }
  write_file(folder / kKnownIndexFile, index_text(index));
}

}  // namespace

void make_year(const fs::path& folder, const YearSize& size) {
  Ledger ledger = Ledger::for_writing(folder);
  const std::vector<Case> programs = ProfileMix().cases(0, kDistinctKernels, {});
  write_findings(folder / "crashes", size.bugs, programs);
  for (u64 i = 0; i < std::min(size.bugs, kProgramsKept); ++i) {
    const std::string text = fmt::format("{}; {}\n", programs[i % programs.size()].program()->text(), i);
    write_scratch_file(folder / "corpus" / corpus_name(text), gzip(text));
  }

  for (u64 n = 0; n < size.nights; ++n) {
    NightRecord night{.state = NightRecord::State::Done,
                      .started = 86400.0 * static_cast<double>(n + 1),
                      .build = fmt::format("{:016x}", stable_hash(std::to_string(n))),
                      .label = fmt::format("nightly {}", n),
                      .target = std::string(kGpuTarget.name)};
    ledger.save(night);
    const u64 earlier = size.bugs * n / size.nights;
    Replays replays;
    // Each bug goes and comes back at a pace of its own.
    for (u64 i = 0; i < earlier; ++i)
      replays[year_bug_id(i)].result =
          (n + i) / (20 + i % 200) % 3 == 0 ? Replay::Result::Fixed : Replay::Result::Remains;
    ledger.save_replays(night.number, replays);
    std::vector<Sighting> fresh;
    for (u64 i = earlier; i < size.bugs * (n + 1) / size.nights; ++i) fresh.push_back({year_bug_id(i), 1});
    ledger.save_sightings(night.number, fresh);
  }
  make_last_campaign(folder, size);
}

}  // namespace warpsmith
