// warpsmith audit
#include <fmt/format.h>

#include <algorithm>

#include "harness/campaign/campaign.hpp"
#include "harness/cli/audit_ptx.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/triage/soundness.hpp"

namespace warpsmith::cli {
namespace {

struct Options {
  LabOptions lab;
  std::vector<std::string> paths;
  u64 seed = 0;
  u64 count = 0;
  std::string profile = kMixedProfile;
  bool races = false;
  bool no_host = false;
  bool ptx = false;
  std::string out;
  bool json = false;
};

std::vector<fs::path> program_files(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      files.emplace_back(path);
      continue;
    }
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".wsp") files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

/// Counts, for each tool, the programs that it found clean, objected to and could not try.
class Tallies {
 public:
  void add(const Opinion& opinion, const std::string& program) {
    const std::scoped_lock lock(mutex_);
    ++counts_[opinion.tool][opinion.objects() ? 2 : static_cast<size_t>(opinion.says)];
    if (opinion.objects()) objections_.push_back({program, opinion.tool + " " + opinion.row().result});
    if (opinion.says == Opinion::Says::CannotTell && excuses_.insert(opinion.detail).second)
      say(fmt::format("note: {}: {}", opinion.tool, opinion.detail));
  }

  int report(u64 programs, u64 invalid, bool json) const {
    std::vector<JsonObject> tools;
    std::vector<Row> rows;
    for (const auto& [tool, n] : counts_) {
      tools.push_back({{"tool", tool}, {"clean", n[0]}, {"not_run", n[1]}, {"objections", n[2]}});
      rows.push_back({tool, fmt::format("{} clean, {} objections, {} not run", n[0], n[2], n[1])});
    }
    if (json) {
      JsonObject{{"programs", programs},
                 {"invalid_programs", invalid},
                 {"tools", std::move(tools)},
                 {"objections", rows_json(objections_)}}
          .print();
    } else {
      print_rows(fmt::format("{} programs, {} invalid", programs, invalid), rows);
      print_rows("Objections", objections_);
    }
    return objections_.empty() ? kExitDone : kExitBug;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::array<u64, 3>> counts_;
  std::vector<Row> objections_;
  std::set<std::string> excuses_;
};

struct Batch {
  std::vector<Case> cases;
  std::vector<std::string> names;
};

/// compute-sanitizer judges a unit as a whole, so a unit that is not clean is split.
void sanitize(Lab& lab, std::span<const Case> cases, std::span<const std::string> names, Tallies& tallies) {
  const std::vector<Opinion> opinions = ask_compute_sanitizer(lab, pointers_to(cases));
  if (cases.size() > 1 && (opinions.size() == 1 || std::ranges::any_of(opinions, [](const Opinion& o) {
                             return o.says != Opinion::Says::Clean;
                           }))) {
    const size_t half = cases.size() / 2;
    sanitize(lab, cases.first(half), names.first(half), tallies);
    return sanitize(lab, cases.subspan(half), names.subspan(half), tallies);
  }
  for (const std::string& name : names) {
    for (const Opinion& opinion : opinions) tallies.add(opinion, name);
  }
}

/// Kernels that NVRTC cannot build at O0 are left out, so that they do not take their unit along.
void audit_on_gpu(Lab& lab, const Batch& batch, Tallies& tallies) {
  const Outcomes outcomes = lab.run(pointers_to(batch.cases), {&configuration("O0"), 1}, kCampaignTrial);
  Batch runnable;
  for (size_t i = 0; i < batch.cases.size(); ++i) {
    if (outcomes[i][0].state != Outcome::State::Ran) {
      tallies.add({"compute-sanitizer", Opinion::Says::CannotTell, "at O0: " + outcomes[i][0].detail}, batch.names[i]);
      continue;
    }
    runnable.cases.push_back(batch.cases[i]);
    runnable.names.push_back(batch.names[i]);
  }
  if (!runnable.cases.empty()) sanitize(lab, runnable.cases, runnable.names, tallies);
}

int run(const Options& options) {
  if (options.paths.empty() == (options.count == 0))
    throw UsageError("audit takes either programs and folders, or --count N");
  if (options.ptx ? options.races || options.no_host : !options.out.empty())
    throw UsageError("--out goes only with --ptx, and --races and --no-host only without it");
  const ProfileMix profiles(options.profile);
  const std::vector<fs::path> files = program_files(options.paths);
  InterruptibleSandbox sandbox;
  Lab lab(sandbox, options.lab);
  introduce(lab);
  const u64 total = options.count + files.size();
  // compute-sanitizer is slow to start, so it gets larger units.
  const u64 size = options.no_host ? 4 * u64{kDefaultBatch} : kDefaultBatch;
  std::atomic<u64> invalid = 0;
  Tallies tallies;
  PtxAudit emulated(lab, options.out, options.lab.levels.empty());
  parallel_for((total + size - 1) / size, lab.cores().count(), [&](size_t n) {
    Batch batch;
    for (u64 i = n * size; i < std::min(total, (n + 1) * size); ++i) {
      auto made =
          files.empty() ? try_case(profiles.generate(options.seed + i, platform_of(lab))) : load_program(files[i]);
      invalid += made ? 0 : 1;
      if (!made) continue;
      batch.cases.push_back(std::move(*made));
      batch.names.push_back(files.empty() ? fmt::format("seed {}", options.seed + i) : files[i].string());
    }
    if (batch.cases.empty()) return;
    if (options.ptx) return emulated.add(batch.cases, batch.names, n);
    const auto opinions =
        options.no_host ? std::vector<std::vector<Opinion>>{} : ask_host(lab, pointers_to(batch.cases), options.races);
    for (size_t i = 0; i < opinions.size(); ++i) {
      for (const Opinion& opinion : opinions[i]) tallies.add(opinion, batch.names[i]);
    }
    if (lab.gpu() != nullptr && find_cuda_tool("compute-sanitizer")) audit_on_gpu(lab, batch, tallies);
  });
  return options.ptx ? emulated.report(total, invalid, options.json) : tallies.report(total, invalid, options.json);
}

}  // namespace

void add_audit(Arguments& top) {
  const auto o = std::make_shared<Options>();
  Arguments a = top.command(
      "audit",
      "Get second opinions on whether programs are well defined: the host target, and compute-sanitizer on a GPU",
      "  warpsmith audit campaign/crashes\n  warpsmith audit --count 1000 --races\n"
      "  warpsmith audit --ptx --count 20000 --out differences");
  a.texts("PATH", o->paths, "Programs, or folders with programs under them", "");
  a.number("--count", o->count, "Audit this many generated programs instead", 1, kMaxCount);
  a.number("--seed", o->seed, "Their first seed (default: 0)", 0, kMaxSeed);
  a.profile(o->profile);
  a.flag("--races", o->races, "Also run the host's race detector");
  a.flag("--no-host", o->no_host, "Ask only compute-sanitizer");
  a.flag("--ptx", o->ptx,
         "Audit the emulator instead: compare it with the reference, and try each difference on a GPU");
  a.text("--out", o->out, "With --ptx: save the programs that differ here", "DIR");
  a.lab(o->lab);
  a.json(o->json);
  a.on_run([o] { return run(*o); });
}

}  // namespace warpsmith::cli
