#include "harness/compilers/clang_command.hpp"

#include <mutex>

#include "generator/core/text.hpp"
#include "harness/compilers/build_folder.hpp"
#include "harness/compilers/diagnosis.hpp"
#include "harness/compilers/user_flags.hpp"

namespace warpsmith {

Levels clang_levels() {
  using enum Level::Role;
  // clang gives its own level to ptxas too.
  auto effort = [](unsigned n, Level::Role role, unsigned turns) {
    const std::string flag = fmt::format("-O{}", n);
    return Level{.name = flag.substr(1),
                 .role = role,
                 .turns = turns,
                 .front_end = {flag},
                 .assembler = {flag},
                 .optimizes = {n != 0, n != 0},
                 .effort = n};
  };
  return {
      effort(0, Witness, 0),
      effort(1, Rotating, 5),
      effort(2, Rotating, 2),
      effort(3, Main, 0),
      {.name = "low-registers",
       .turns = 3,
       .front_end = {"-O3"},
       .assembler = {"-O3", "--maxrregcount=24"},
       .remark = "ptxas --maxrregcount=24"},
      {.name = "rdc",
       .turns = 2,
       .front_end = {"-O3", "-fgpu-rdc"},
       .assembler = {"-O3"},
       .route = Route::Separate,
       .remark = "two units, linked by nvJitLink"},
      {.name = "jit", .turns = 1, .front_end = {"-O3"}, .route = Route::Driver, .remark = "compiled by the driver"},
      {.name = "raw-ptx",
       .turns = 4,
       .front_end = {"-O0"},
       .assembler = {"-O3"},
       .route = Route::RawPtx,
       .remark = "inlined, then ptxas -O3",
       .optimizes = {false, true}},
  };
}

std::vector<std::string> clang_options(const BuildRequest& request) {
  const bool whole = request.product == Product::Program;
  std::vector<std::string> all{"-x", "cuda", whole ? "--cuda-include-ptx=all" : "--cuda-device-only",
                               "--cuda-gpu-arch=" + request.arch.name(), "-w"};
  std::ranges::copy(request.flags, std::back_inserter(all));
  for (const std::string& flag : request.level.front_end) {
    // The host's code is the same at every level.
    if (whole && flag.starts_with("-O")) all.emplace_back("-Xarch_device");
    all.push_back(flag);
  }
  for (const std::string& flag : whole ? request.level.assembler : std::vector<std::string>{})
    all.insert(all.end(), {"-Xcuda-ptxas", flag});
  if (request.needs.no_contraction && !sets_contraction(request.flags)) all.emplace_back("-ffp-contract=off");
  if (request.needs.cpp20 && standard_under(request.flags) == 0) all.emplace_back("-std=c++20");
  return all;
}

namespace {

constexpr size_t kMostPrecompiled = 24;
constexpr const char* kPrecompiled = "cuda.pch";

Exit run_in(const fs::path& folder, Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request,
            const std::vector<std::string>& more, bool one_stream = false) {
  std::vector<std::string> argv = clang_options(request);
  argv.insert(argv.begin(), {toolkit.path, "--driver-mode=g++", "--cuda-path=" + toolkit.parts.libdevice.string()});
  if (!toolkit.parts.cccl.empty()) argv.insert(argv.end(), {"-idirafter", toolkit.parts.cccl});
  argv.insert(argv.end(), {"-idirafter", folder, "-fno-crash-diagnostics"});
  argv.insert(argv.end(), more.begin(), more.end());
  if (one_stream) argv.insert(argv.begin(), {"sh", "-c", "exec \"$@\" 2>&1", "sh"});
  write_scratch_file(folder / kCurandHeader, "");
  return sandbox.run({.arguments = tool(argv),
                      .limits = compile_limits(request.cpu_seconds),
                      .scratch = folder,
                      .environment = {"LLVM_DISABLE_SYMBOLIZATION=1"}});
}

/// The options that replace CUDA's headers by a precompiled form, which saves four fifths of clang's start. None if
/// that cannot be made. The files last as long as the process.
std::vector<std::string> precompiled_headers(Sandbox& sandbox, const Toolkit& toolkit, BuildRequest request,
                                             double& cpu_seconds) {
  // Of what a source needs, only the standard changes the headers.
  request.needs = {.cpp20 = request.needs.cpp20};
  std::vector<std::string>& own = request.level.front_end;
  own.erase(std::ranges::find(own, "-mllvm"), own.end());
  struct Entry {
    std::once_flag made;
    TemporaryFolder folder;
  };
  static std::mutex mutex;
  static std::map<std::string, Entry> entries;
  const std::string key = fmt::format("{}\n{}\n{}", toolkit.path.string(), toolkit.parts.root.string(),
                                      shell_command(clang_options(request)));
  std::unique_lock lock(mutex);
  if (entries.size() == kMostPrecompiled && !entries.contains(key)) return {};
  Entry& entry = entries[key];
  lock.unlock();
  const fs::path& folder = entry.folder.path();
  std::call_once(entry.made, [&] {
    write_scratch_file(folder / "kernel.cu", "");
    cpu_seconds +=
        run_in(folder, sandbox, toolkit, request, {"-S", "kernel.cu", "-Xclang", "-emit-pch", "-o", kPrecompiled})
            .cpu_seconds;
  });
  // In a long night, something may clean up old temporary files.
  for (const char* file : {kPrecompiled, "kernel.cu", kCurandHeader}) {
    if (!fs::exists(folder / file)) return {};
  }
  return {"-nocudainc", "-Xclang", "-include-pch", "-Xclang", folder / kPrecompiled};
}

}  // namespace

Build link_with_clang(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) {
  const TemporaryFolder scratch;
  std::vector<std::string> words = fill_build_folder(scratch.path(), request);
  const fs::path& root = toolkit.parts.root;
  words.insert(words.end(),
               {"-B", root / "bin", "-L", root / "lib64", "-L", toolkit.parts.libdevice / "lib", "-o", kExecutable});
  if (request.runtime.empty()) words.insert(words.end(), kClangLibraries.begin(), kClangLibraries.end());
  for (const char* check : kHostChecks) {
    if (!request.runtime.empty()) words.insert(words.end(), {"-Xarch_host", check});
  }
  const Exit exit = run_in(scratch.path(), sandbox, toolkit, request, words);
  Build made{.outcome = diagnose_program(exit), .cpu_seconds = exit.cpu_seconds};
  collect(made, scratch.path() / kExecutable, made.code.cubin);
  for (size_t i = 0; made.ok() && !request.runtime.empty() && i < request.sources.size(); ++i) {
    BuildRequest one = request;
    one.sources = {request.sources[i]};
    one.product = Product::Ptx;
    one.runtime.clear();
    one.level.front_end.emplace_back("-gline-tables-only");
    made.code.ptx += run_clang(sandbox, toolkit, one).code.ptx;
  }
  return made;
}

Build run_clang(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request,
                const std::vector<std::string>& more, std::string* log) {
  Build made;
  std::vector<std::string> words = request.quick_start
                                       ? precompiled_headers(sandbox, toolkit, request, made.cpu_seconds)
                                       : std::vector<std::string>{};
  words.insert(words.end(), {"-S", "-o", kPtxFile});
  words.insert(words.end(), more.begin(), more.end());
  const TemporaryFolder scratch;
  std::ranges::copy(fill_build_folder(scratch.path(), request), std::back_inserter(words));
  // Only the start and the end of a child's standard error are kept.
  Exit exit = run_in(scratch.path(), sandbox, toolkit, request, words, log != nullptr);
  made.outcome = diagnose_program(exit);
  made.cpu_seconds += exit.cpu_seconds;
  if (request.quick_start && made.outcome.failed_as(Kind::CompilerReject)) {
    // It may be the precompiled headers that clang refuses.
    BuildRequest plain = request;
    plain.quick_start = false;
    return run_clang(sandbox, toolkit, plain, more, log);
  }
  collect(made, scratch.path() / kPtxFile, made.code.ptx);
  if (log != nullptr) *log = std::move(exit.output);
  return made;
}

}  // namespace warpsmith
