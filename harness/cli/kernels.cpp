#include "harness/cli/kernels.hpp"

#include "harness/check/source_file.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/compilers/assembler.hpp"
#include "harness/compilers/user_flags.hpp"
#include "harness/corpus/corpus_files.hpp"
#include "harness/languages/languages.hpp"

namespace warpsmith::cli {
namespace {

constexpr double kSecondsBetweenLines = 5;
constexpr size_t kWidestKernel = 48;

std::string name_of_ruling(Ruling ruling) { return std::string(kRulingNames.at(static_cast<size_t>(ruling))); }

std::string share_run(u32 run, u32 all) { return all == 0 ? "-" : fmt::format("{}%", u64{100} * run / all); }

std::string extents_text(const std::array<u32, 3>& sizes) {
  return fmt::to_string(fmt::join(std::span(sizes).first(sizes[2] != 1 ? 3 : (sizes[1] != 1 ? 2 : 1)), ","));
}

std::string launch_text(const UsedLaunch& launch) {
  return fmt::format("{} data, grid {}, block {}{}: {}", launch.data, extents_text(launch.grid),
                     extents_text(launch.block),
                     launch.shared_bytes == 0 ? "" : fmt::format(", {} shared bytes", launch.shared_bytes),
                     fmt::join(launch.arguments, " "));
}

size_t judged_launches(const MadeUpUse& use) {
  return std::ranges::count_if(use.launches,
                               [](const UsedLaunch& launch) { return launch.ruling <= Ruling::CompilerBug; });
}

/// A folder with PTX alone needs no other compiler.
void choose_for_kernels(LabOptions& lab, std::span<const fs::path> files) {
  lab.for_source = true;
  if (std::ranges::all_of(files, is_ptx_file)) choose_ptxas_alone(lab);
}

std::vector<KernelVerdict> check_with_progress(std::span<const Lab> labs, std::span<const fs::path> files,
                                               KernelFileOptions options) {
  std::mutex mutex;
  Stopwatch since_line;
  options.note = [](const std::string& text) { say("note: " + printable(text, 1000)); };
  options.progress = [&](size_t done, size_t all) {
    const std::scoped_lock lock(mutex);

    if (done != 0 && since_line.seconds() < kSecondsBetweenLines) return;
    since_line = {};
    say(done == 0 ? fmt::format("{} in {}", counted(all, "kernel"), counted(files.size(), "file"))
                  : fmt::format("checked {} of {} kernels", done, all));
  };
  return check_kernel_files(labs, files, options);
}

std::string name_of_kernel(const KernelVerdict& one) {
  return printable(one.file.string() + (one.kernel.empty() ? "" : ": " + one.kernel), 1000);
}

/// Why it has not simply passed.
std::string reason_of(const CheckResult& result) {
  if (result.ruling != Ruling::CompilerBug) return result.reason;
  std::map<Kind, std::vector<std::string>> levels;
  for (const auto& [name, cell] : result.levels) {
    if (cell.state == Cell::State::Fails) levels[cell.kind].push_back(name);
  }
  std::vector<std::string> parts;
  parts.reserve(levels.size());
  for (const auto& [kind, names] : levels)
    parts.push_back(fmt::format("{} at {}", name_of(kind), fmt::join(names, ", ")));
  return fmt::to_string(fmt::join(parts, "; "));
}

Json kernel_json(const KernelVerdict& one) {
  const auto& [result, lab] = one.with[0];
  return with({{"file", one.file.string()},
               {"kernel", text_or_null(one.kernel)},
               {"verdict", name_of_ruling(result.ruling)},
               {"reason", text_or_null(reason_of(result))},
               {"caveat", text_or_null(result.caveat)},
               {"compiler", lab ? Json(lab->compiler().info().name) : Json()},
               {"version", lab ? Json(lab->toolkit().version) : Json()},
               {"levels", rows_json(result.levels)},
               {"notes", result.notes}},
              made_up_json(result));
}

void print_kernels(std::span<const KernelVerdict> all) {
  size_t width = std::string_view("kernel").size();
  for (const KernelVerdict& one : all) width = std::max(width, std::min(one.kernel.size(), kWidestKernel));
  fmt::println("{:13}  {:>4}  {:8}  {:{}}  file", "verdict", "ran", "launches", "kernel", width);
  for (const KernelVerdict& one : all) {
    const CheckResult& result = one.with[0].result;
    const MadeUpUse use = result.made_up.value_or(MadeUpUse{});
    const Colour colour = result.ruling == Ruling::NoBug
                              ? Colour::None
                              : (result.ruling == Ruling::CompilerBug ? Colour::Red : Colour::Yellow);
    const size_t judged = judged_launches(use);
    fmt::println(
        "{}  {:>4}  {:>8}  {:{}}  {}", paint(fmt::format("{:13}", name_of_ruling(result.ruling)), colour),
        share_run(use.instructions_run, use.instructions),
        judged == use.launches.size() ? fmt::to_string(judged) : fmt::format("{} of {}", judged, use.launches.size()),
        printable(one.kernel, kWidestKernel), width, printable(one.file.string(), 1000));
    const std::string remark = result.ruling == Ruling::NoBug ? use.obstacle : reason_of(result);
    if (!remark.empty()) fmt::println("    {}", printable(remark, 400));
    if (result.ruling == Ruling::CompilerBug && !use.launches.empty())
      fmt::println("    {}", printable(launch_text(use.launches.back()), 400));
  }
}

std::vector<fs::path> files_to_check(const KernelsArguments& options) {
  if (options.source.launch.has_data() || !options.source.kernel.empty())
    throw UsageError("--kernel, --arg, --input, --expect and --output-words are for one kernel; name its file alone");
  std::vector<fs::path> files;
  for (const std::string& path : options.paths) {
    if (!fs::exists(path)) throw UsageError(path + " does not exist");
    const std::vector<fs::path> found = fs::is_directory(path) ? kernel_files(path) : std::vector<fs::path>{path};
    if (found.empty()) throw UsageError("there is no .ptx file, no .cu file and no finding in " + path);
    std::ranges::copy(found, std::back_inserter(files));
  }
  shape_of(options.source.launch);
  for (const std::string& folder : options.include_folders) {
    if (!fs::is_directory(folder)) throw UsageError("--include " + folder + " is no folder");
  }
  return files;
}

/// The kernels of a file fail to compile together, which is one finding.
std::vector<KeptFinding> keep_findings(std::vector<KernelVerdict>& all, const KeepFinding& keep) {
  std::vector<KeptFinding> kept;
  std::set<std::tuple<fs::path, Kind, std::string>> of_files;
  for (KernelVerdict& one : all) {
    auto& [result, lab] = one.with[0];
    for (Sample& sample : std::exchange(result.samples, {})) {
      const Failure& failure = sample.failure;
      if (is_compile_time(failure.kind) && !of_files.emplace(one.file, failure.kind, failure.detail).second) continue;
      kept.push_back(keep(*lab, std::move(sample)));
      if (!kept.back().objection.empty()) result.ruling = Ruling::Undecided, result.reason = kept.back().objection;
    }
  }
  return kept;
}

Change change_between(const CheckResult& before, const CheckResult& after, bool only_compiles) {
  auto passes = [&](const CheckResult& r) {
    return r.ruling == Ruling::NoBug || (only_compiles && r.ruling == Ruling::CompiledOnly);
  };
  auto fails = [](const CheckResult& r) { return r.ruling == Ruling::CompilerBug; };
  // A kernel that has no launch still shows whether it compiles.
  auto has_not = [&](const CheckResult& r, const CheckResult& other) {
    return passes(r) || (r.ruling == Ruling::CompiledOnly && std::ranges::all_of(other.samples, [](const Sample& s) {
                           return is_compile_time(s.failure.kind);
                         }));
  };
  using enum Change::Result;
  if (fails(after) && (fails(before) || has_not(before, after)))
    return {fails(before) ? Remains : Regressed, reason_of(after)};
  if (fails(before) && has_not(after, before)) return {Fixed, reason_of(before)};
  if (after.ruling == Ruling::SourceFault && has_not(before, after)) return {Regressed, after.reason};
  if (passes(before) && passes(after)) return {Absent};
  return {NotTried, passes(before) || fails(before) ? after.reason : before.reason};
}

}  // namespace

Json made_up_json(const CheckResult& result) {
  if (!result.made_up) return Json::object();
  Json launches = Json::array();
  for (const UsedLaunch& launch : result.made_up->launches) {
    launches.push_back({{"grid", launch.grid},
                        {"block", launch.block},
                        {"shared_bytes", launch.shared_bytes},
                        {"arguments", launch.arguments},
                        {"data", launch.data},
                        {"instructions_run", launch.instructions_run},
                        {"verdict", name_of_ruling(launch.ruling)},
                        {"reason", text_or_null(launch.reason)}});
  }
  return {{"instructions", result.made_up->instructions},
          {"instructions_run", result.made_up->instructions_run},
          {"obstacle", text_or_null(result.made_up->obstacle)},
          {"launches", launches}};
}

void print_made_up(const CheckResult& result) {
  if (!result.made_up || result.made_up->launches.empty()) return;
  const MadeUpUse& use = *result.made_up;
  fmt::println("Made-up launches ran {} of the kernel's {}:", share_run(use.instructions_run, use.instructions),
               counted(use.instructions, "instruction"));
  for (const UsedLaunch& launch : use.launches) {
    fmt::println(
        "  {:>4}  {}{}", share_run(launch.instructions_run, use.instructions), printable(launch_text(launch), 400),
        launch.ruling == Ruling::NoBug
            ? ""
            : fmt::format(" ({})",
                          printable(launch.reason.empty() ? name_of_ruling(launch.ruling) : launch.reason, 400)));
  }
  if (!use.obstacle.empty()) fmt::println("Other launches were given up: {}.", printable(use.obstacle, 400));
}

void choose_ptxas_alone(LabOptions& lab) {
  lab.source = &kPtxSource;
  if (lab.compiler.empty()) lab.compiler = assembler().info().name;
  if (lab.toolkit.empty()) std::swap(lab.toolkit, lab.ptxas);
  lab.flags = as_ptxas_flags(lab.flags);
}

bool are_kernel_files(std::span<const std::string> paths) {
  auto is_folder = [](const fs::path& path) { return fs::is_directory(path) && !fs::exists(path / "finding.json"); };
  return std::ranges::any_of(paths, is_folder) || (paths.size() > 1 && std::ranges::all_of(paths, is_ptx_file));
}

int check_kernels_command(KernelsArguments options, const KeepFinding& keep, Gate& gate) {
  const Stopwatch clock;
  const std::vector<fs::path> files = files_to_check(options);
  options.source.keep_compiler = !options.lab.compiler.empty();
  options.source.keep_levels = !options.lab.levels.empty();
  choose_for_kernels(options.lab, files);
  InterruptibleSandbox sandbox;
  const Lab lab(sandbox, options.lab);
  introduce(lab);
  std::vector<KernelVerdict> all = check_with_progress(
      {&lab, 1}, files, {options.source, options.include_folders, !options.lab.toolkit.empty(), {}, {}});
  if (all.empty()) throw UsageError(fmt::format("there is no kernel in {}", fmt::join(options.paths, ", ")));
  const std::vector<KeptFinding> kept = keep_findings(all, keep);

  const bool only_compiles = !lab.can().runs_kernels;
  std::map<Ruling, size_t> counts;
  Json kernels = Json::array();
  for (const KernelVerdict& one : all) {
    using enum GateCase::Result;
    const CheckResult& result = one.with[0].result;
    const bool passes = result.ruling == (only_compiles ? Ruling::CompiledOnly : Ruling::NoBug);
    ++counts[result.ruling];
    kernels.push_back(kernel_json(one));
    gate.cases.push_back({name_of_kernel(one),
                          result.ruling == Ruling::CompilerBug ? Failed : (passes ? Passed : Skipped),
                          name_of_ruling(result.ruling), "", reason_of(result)});
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [ruling, count] : counts) parts.push_back(fmt::format("{} {}", count, name_of_ruling(ruling)));
  gate.subject = fmt::format("{} with {}", fmt::join(options.paths, " "), gate_subject(lab));
  gate.summary = fmt::format("{}: {}", counted(all.size(), "kernel"), fmt::join(parts, ", "));

  // The gravest of all, in the order of Ruling. A pass is the least.
  const auto gravest = counts.upper_bound(Ruling::NoBug);
  Ruling ruling = gravest == counts.end() ? Ruling::NoBug : gravest->first;
  std::string reason = ruling <= Ruling::CompilerBug ? "" : gate.summary;
  if (ruling == Ruling::NoBug && !lab.untested().empty())
    ruling = Ruling::Undecided, reason = "no bug shows in the emulator, but " + lab.untested();
  if (options.json) {
    Json findings = Json::array();
    for (const KeptFinding& one : kept) findings.push_back(bug_json(one.bug, one.folder));
    const size_t faulty = counts.contains(Ruling::SourceFault) ? counts[Ruling::SourceFault] : 0;
    print_json(with(with({{"verdict", name_of_ruling(ruling)},
                          {"reason", text_or_null(reason)},
                          {"compiler", lab.compiler().info().name}},
                         result_json(lab.target().name(), all.size(), faulty,
                                     static_cast<double>(all.size()) / clock.seconds(), findings)),
                    {{"kernels", kernels}}));
  } else {
    print_kernels(all);
    for (const KeptFinding& one : kept) print_bug(one.bug, one.folder, true);
    fmt::println("{}", gate.summary);
  }
  std::fflush(stdout);
  if (ruling == Ruling::SourceFault) throw UsageError("not every file compiles");
  if (ruling == Ruling::Undecided || (ruling == Ruling::CompiledOnly && !only_compiles))
    throw MachineError(gravest == counts.end() ? reason : "nothing failed, but not every kernel could be judged");
  return ruling == Ruling::CompilerBug ? kExitBug : kExitDone;
}

std::vector<fs::path> kernels_to_compare(const fs::path& folder, LabOptions& lab) {
  const std::vector<fs::path> all = corpus_files(folder);
  auto is_program = [](const fs::path& file) {
    return contains(file.filename().string(), ".wsp") || language_of_file(file) != nullptr;
  };
  if (all.empty() || std::ranges::any_of(all, is_program)) return {};
  std::vector<fs::path> files = kernel_files(folder);
  if (!files.empty()) choose_for_kernels(lab, files);
  return files;
}

std::vector<KernelChange> compare_kernels(const Lab& from, const Lab& to, std::span<const fs::path> files) {
  std::vector<KernelChange> changes;
  for (const KernelVerdict& one : check_with_progress(std::array{from, to}, files, {{}, {}, true, {}, {}})) {
    const CheckResult& after = one.with[1].result;
    changes.push_back(
        {change_between(one.with[0].result, after, !from.can().runs_kernels), name_of_kernel(one),
         with({{"id", name_of_kernel(one)}, {"path", one.file.string()}, {"kernel", text_or_null(one.kernel)}},
              made_up_json(after))});
  }
  return changes;
}

}  // namespace warpsmith::cli
