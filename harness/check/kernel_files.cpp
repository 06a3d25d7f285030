#include "harness/check/kernel_files.hpp"

#include <deque>

#include "generator/ptx/form/entries.hpp"
#include "harness/check/made_up.hpp"
#include "harness/check/source_file.hpp"
#include "harness/lab/offer.hpp"
#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

/// A lab takes this one by itself where there is no GPU, and it builds all older PTX.
constexpr unsigned kUsualArch = 90;

/// Runs the work, and gives what keeps it from a result as the verdict.
CheckResult or_undecided(const std::function<CheckResult()>& work) {
  try {
    return work();
  } catch (const UsageError& error) {
    return {.ruling = Ruling::Undecided, .reason = error.what()};
  } catch (const MachineError& error) {
    return {.ruling = Ruling::Undecided, .reason = error.what()};
  }
}

/// Throws UsageError.
Lab lab_for_file(const Lab& usual, const Case& source) {
  Lab lab = usual.for_source(*source.format);
  if (const auto lack = lacks(lab, source)) throw UsageError(*lack);
  if (!source.is_ptx()) return lab;
  if (const std::string arch = arch_for_ptx(source.source); !arch.empty() && !lab.has_chosen_arch())
    lab = lab.with_arch(parse_arch(arch));
  if (!lab.toolkit().builds_for(lab.arch()))
    throw UsageError(fmt::format("{} cannot build for {}", lab.toolkit().label(), lab.arch().name()));
  const std::vector<Device> gpus = usual.target().devices();
  return usual.can().stops_at_ptx() || (!gpus.empty() && !lab.arch().runs_on(gpus[0].arch)) ? lab.emulated() : lab;
}

class KernelFile {
 public:
  KernelFile(fs::path path, std::span<const Lab> labs, const KernelFileOptions& options)
      : path_(std::move(path)), labs_(labs), options_(options), builds_(labs.size()) {}

  /// Finds its kernels. A file that has none gets a verdict of its own, if something is wrong with it.
  std::vector<KernelVerdict> open() {
    const CheckResult whole = or_undecided([&] {
      source_ = read_source(std::array{path_.string()}, options_.include_folders);
      SourceOptions given = options_.source;
      given.every_kernel = true;
      bound_ = bind_source(
          lab_for_file(labs_[0], source_), source_, given, [&](const std::string& text) { note(text); }, &kernels_);
      return kernels_.empty() ? check(*bound_, source_, {}) : CheckResult{};
    });
    std::vector<KernelVerdict> verdicts;
    verdicts.reserve(kernels_.size());
    for (const OpenKernel& kernel : kernels_) verdicts.push_back({path_, kernel.name});
    left_ = kernels_.size();
    if (!kernels_.empty()) return verdicts;
    if (whole.ruling == Ruling::CompiledOnly)
      return note("it has no kernel, or only templates that nothing instantiates"), verdicts;
    verdicts.push_back({path_, "", {{whole, bound_}}});
    for (size_t i = 1; i < labs_.size(); ++i)
      verdicts[0].with.push_back({bound_ ? or_undecided([&] { return check(lab_with(i), source_, {}); }) : whole});
    return verdicts;
  }

  void check_kernel(size_t index, KernelVerdict& verdict) {
    std::optional<LaunchMaker::Kernel> kernel;
    for (size_t i = 0; i < labs_.size(); ++i) {
      KernelVerdict::WithToolkit& with = verdict.with.emplace_back();
      with.result = or_undecided([&] {
        const LevelBuilds& builds = builds_with(i);
        with.lab = builds.lab();
        if (!kernel) kernel = maker().make(kernels_[index]);
        CheckResult result = kernel->check(builds);
        if (result.ruling == Ruling::NoBug && labs_[i].can().sees_back_end && !builds.lab().can().sees_back_end)
          result.ruling = Ruling::CompiledOnly,
          result.reason = "this GPU cannot run code for " + builds.lab().arch().name();
        return result;
      });
    }
    if (--left_ == 0) builds_.clear(), maker_.reset();
  }

 private:
  void note(const std::string& text) const { options_.note(path_.string() + ": " + text); }

  /// With the compiler and the flags that the file has turned out to need.
  [[nodiscard]] Lab lab_with(size_t toolkit) const {
    const Lab own = lab_for_file(labs_[toolkit], source_);
    const std::optional<Lab> lab = &own.compiler() == &bound_->compiler() ? own : own.with_compiler(bound_->compiler());
    if (!lab || (options_.keep_version && lab->toolkit().cuda() != own.toolkit().cuda()))
      throw MachineError(fmt::format("it needs {}, which is not installed for CUDA {}", bound_->compiler().info().title,
                                     own.toolkit().version));
    return lab->with_flags(bound_->flags());
  }

  const LevelBuilds& builds_with(size_t toolkit) {
    const std::scoped_lock lock(mutex_);
    if (builds_[toolkit]) return *builds_[toolkit];
    const Lab lab = lab_with(toolkit);
    Levels levels = levels_to_check(lab, source_);
    // The driver is no part of the toolkit, and each of its builds needs a new context on the GPU.
    if (lab.chosen_levels().empty()) std::erase_if(levels, [](const Level& level) { return level.needs_driver(); });
    return builds_[toolkit].emplace(lab, source_, std::move(levels));
  }

  const LaunchMaker& maker() {
    const std::scoped_lock lock(mutex_);
    return maker_ ? *maker_ : maker_.emplace(*bound_, source_, path_, options_.source.launch);
  }

  fs::path path_;
  std::span<const Lab> labs_;
  const KernelFileOptions& options_;
  Case source_{};
  std::optional<Lab> bound_;
  std::vector<OpenKernel> kernels_;
  std::atomic<size_t> left_ = 0;
  // The first kernel that needs these makes them, and the last frees them.
  std::mutex mutex_;
  std::optional<LaunchMaker> maker_;
  std::vector<std::optional<LevelBuilds>> builds_;
};

}  // namespace

std::vector<fs::path> kernel_files(const fs::path& folder) {
  std::vector<fs::path> files;
  try {
    for (auto entry = fs::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
      const fs::path& path = entry->path();
      if (path.filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if ((is_ptx_file(path) || path.extension() == ".cu") && (entry->is_regular_file() || !entry->exists())) {
        files.push_back(path);
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(fmt::format("cannot read all of {}: {}", folder.string(), error.code().message()));
  }
  std::ranges::sort(files);
  return files;
}

std::string arch_for_ptx(std::string_view text) {
  const std::string target = ptx::entries_of(text).target;
  if (!target.starts_with("sm_") || target.size() < 4) return "";
  const bool special = std::isdigit(static_cast<unsigned char>(target.back())) == 0;
  return special || version_parts(target.substr(3))[0] > int{kUsualArch} ? target : "";
}

std::vector<KernelVerdict> check_kernel_files(std::span<const Lab> labs, std::span<const fs::path> files,
                                              const KernelFileOptions& options) {
  // More threads than cores, since some wait for the GPU.
  const unsigned threads = labs[0].cores().count() + (labs[0].cores().count() / 2);
  std::deque<KernelFile> opened;
  for (const fs::path& file : files) opened.emplace_back(file, labs, options);
  std::vector<std::vector<KernelVerdict>> by_file(files.size());
  parallel_for(files.size(), threads, [&](size_t i) { by_file[i] = opened[i].open(); });

  std::vector<std::pair<size_t, size_t>> jobs;
  for (size_t file = 0; file < files.size(); ++file) {
    for (size_t kernel = 0; kernel < by_file[file].size(); ++kernel) {
      if (by_file[file][kernel].with.empty()) jobs.emplace_back(file, kernel);
    }
  }
  std::atomic<size_t> done = 0;
  options.progress(0, jobs.size());
  parallel_for(jobs.size(), threads, [&](size_t i) {
    const auto [file, kernel] = jobs[i];
    opened[file].check_kernel(kernel, by_file[file][kernel]);
    options.progress(++done, jobs.size());
  });
  std::vector<KernelVerdict> all;
  for (std::vector<KernelVerdict>& verdicts : by_file) std::ranges::move(verdicts, std::back_inserter(all));
  return all;
}

}  // namespace warpsmith
