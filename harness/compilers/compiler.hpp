// What warpsmith needs of a compiler. Nothing outside this folder spells a flag, or reads meaning from a level's name.
#pragma once

#include "harness/compilers/toolkit.hpp"
#include "harness/model/sample.hpp"

namespace warpsmith {

enum class Product : u8 {
  Cubin,       ///< With the PTX that it was made from.
  Ptx,         ///< The back end does not run.
  AllPtx,      ///< The same, but a whole program is built in full: only that gives the PTX of all its files.
  LinkTimeIr,  ///< For nvJitLink. It comes in the place of the cubin.
  Program,     ///< An executable of all sources, with their host code. It too comes in the place of the cubin.
};

struct BuildRequest {
  std::vector<std::string> sources{};  ///< Translation units.
  SourceNeeds needs{};
  Level level;
  Arch arch;
  Product product = Product::Cubin;
  bool minimal = false;    ///< The sources are generated ones, so the compiler may leave most of its headers out.
  bool generated = false;  ///< They are no user's, with or without that.
  unsigned cpu_seconds = 60;
  std::vector<std::string> flags{};  ///< The user's.
  std::optional<Ptxas> ptxas{};
  bool keep_ptx = false;     ///< The PTX is wanted with the cubin, even where that takes a second build.
  bool quick_start = false;  ///< The compiler may take a shortcut to start, if that gives the same code.
  u32 device = 0;            ///< The GPU whose driver compiles.
  std::vector<fs::path> include_folders{};
  /// For a program: a library to link in the place of CUDA's runtime. The host's code then gets sanitizers.
  fs::path runtime{};
  bool leaves_room = false;  ///< For a program: other device code is to take the place of its own.
};

/// What one file of a whole program has put into the executable.
struct DeviceCode {
  std::string id;  ///< It stands in the names that are private to the file, and differs from build to build.
  std::string ptx;
  std::string image;
};

struct Build {
  Outcome outcome;  ///< Built, Failed or Inconclusive.
  Compiled code{};
  double cpu_seconds = 0;
  Stage stage = Stage::Unknown;           ///< Where it failed, if the build had steps.
  std::vector<DeviceCode> device_code{};  ///< Of a program whose files are not linked on the device. It may be unknown.
  std::string machine_code{};             ///< Of the same, without what tells only how it was built.

  [[nodiscard]] bool ok() const { return outcome.state == Outcome::State::Built; }
};

/// Files that show a bug with a CUDA toolkit and nothing of warpsmith. `repro.sh` among them exits with 1 if it shows.
struct Reproducer {
  FileSet files;
  std::string tool;  ///< The compiler that repro.sh runs, as in "nvcc".
  // For a report: a command, with a paragraph before or after it.
  std::string lead{};
  std::string command{};
  std::string remark{};
};

struct CompilerInfo {
  std::string name;       ///< As users and stored findings give it.
  std::string title;      ///< As in "NVRTC".
  std::string optimizer;  ///< As in "NVVM".
  /// The least share of the limit on CPU time that a compile gets, for a compiler that is slow to start.
  double least_time_share = 0;
  /// Another compiler with the same levels, on which blame tries each bug too.
  std::string sibling{};
  std::string rival{};            ///< One with another front end, whose results can vouch for the reference.
  unsigned unit_size = 32;        ///< The kernels in a campaign's unit. The slower the compiler starts, the more.
  double seconds_a_kernel = 0.3;  ///< What each further kernel of a unit adds to the limit on CPU time.
  bool kernels_interact = true;   ///< It optimizes a unit as a whole, so one kernel may show or hide a bug in another.
  std::vector<std::string> inexact{};  ///< As in Platform.
  std::string relocatable{};           ///< The flag with which a unit may call another's device code.
  bool takes_host_code = false;
  bool replaces_device_code = false;  ///< Compiler::with_device_code can do its work.
  bool inlines_math = false;          ///< Even unoptimized, its PTX does not show where the math library starts.
  const SourceFormat* source = &kCudaSource;
  bool holds_ptxas = false;      ///< It can assemble PTX where the toolkit has no ptxas.
  bool clusters = true;          ///< As in Platform.
  u32 generic_lambdas_from = 0;  ///< Older toolkits, as in 1300 for 13.0, take them for host code.
};

/// For a compiler whose optimizer can be stopped after any pass.
class PassControl {
 public:
  PassControl() = default;
  PassControl(const PassControl&) = delete;
  PassControl& operator=(const PassControl&) = delete;
  virtual ~PassControl() = default;

  /// The level with only its first passes.
  [[nodiscard]] virtual Level limited(Level level, unsigned passes) const = 0;
  /// The passes of a build in their order, as far as it gets.
  [[nodiscard]] virtual std::vector<std::string> passes(Sandbox& sandbox, const Toolkit& toolkit,
                                                        const BuildRequest& request) const = 0;

  struct Ir {
    std::string text;
    std::string command;  ///< Takes it, as kIrFile, through the pass and on to PTX.
  };
  /// The IR that shows a fault of the pass with this number; with zero, of one that cannot be left out.
  [[nodiscard]] virtual std::optional<Ir> ir(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request,
                                             unsigned pass) const = 0;

  /// One build of the IR as it is, and one in which libdevice does not promise that its arithmetic never wraps.
  struct LibraryTrial {
    std::string ptx;
    std::string wrapping_ptx;
    std::vector<std::string> functions;  ///< Those that make such promises.
  };
  /// Nothing if the source calls no such function.
  [[nodiscard]] virtual std::optional<LibraryTrial> try_library(Sandbox& sandbox, const Toolkit& toolkit,
                                                                const BuildRequest& request) const = 0;
};

/// A compiler in all its versions. It has no state, and is safe to use from many threads.
class Compiler {
 public:
  Compiler(CompilerInfo info, Levels levels) : info_(std::move(info)), levels_(std::move(levels)) {}
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  virtual ~Compiler() = default;

  /// `wanted` is a version, the start of one, or a path. Empty: the usual one. Throws UsageError or MachineError.
  [[nodiscard]] virtual Toolkit choose(Sandbox& sandbox, const std::string& wanted) const = 0;
  /// Every version that works, oldest first.
  [[nodiscard]] virtual std::vector<Toolkit> installed(Sandbox& sandbox) const = 0;

  /// All options of that build, as a report shows them.
  [[nodiscard]] virtual std::vector<std::string> options(const Toolkit& toolkit, const BuildRequest& request) const = 0;
  /// Of one source or a whole program, in a process of its own. compilers/pipeline.hpp makes the routes out of such
  /// builds.
  [[nodiscard]] virtual Build build(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) const = 0;
  /// Runs only the back end, on PTX in place of the request's sources.
  [[nodiscard]] virtual Build assemble(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx,
                                       const BuildRequest& request) const = 0;

  /// It needs no toolkit to be installed.
  [[nodiscard]] virtual Reproducer reproducer(const Sample& sample, const std::string& title) const = 0;
  /// The variables, as NAME=value, that make repro.sh use this toolkit.
  [[nodiscard]] virtual std::vector<std::string> reproducer_environment(const Sample& sample,
                                                                        const Toolkit& toolkit) const = 0;

  /// The program `host` with the device code that the request asks for, and no new pass over the host's code. `front`
  /// is null, or a build of it with the same front end. Nothing if it takes a build in full.
  [[nodiscard]] virtual std::optional<Build> with_device_code(Sandbox& /*sandbox*/, const Toolkit& /*toolkit*/,
                                                              const BuildRequest& /*request*/, const Build& /*host*/,
                                                              const Build* /*front*/) const {
    return std::nullopt;
  }
  /// Null if it has none.
  [[nodiscard]] virtual const PassControl* pass_control() const { return nullptr; }

  /// A level whose code traps at a signed overflow or a shift that is too wide, if it has one.
  [[nodiscard]] virtual std::optional<Level> trapping_level() const { return std::nullopt; }

  /// The level as this case is built at it.
  [[nodiscard]] Level level_for(const Case& subject, Level level) const;
  /// As Toolkit::label.
  [[nodiscard]] std::string label(const std::string& release, const std::string& cuda) const;
  [[nodiscard]] const CompilerInfo& info() const { return info_; }

  /// One is the witness, one the main level, and one optimizes nothing. Those of growing effort come first.
  [[nodiscard]] std::span<const Level> levels() const { return levels_; }

  /// Null for an unknown name.
  [[nodiscard]] const Level* find_level(std::string_view name) const;
  /// Throws UsageError for an unknown name.
  [[nodiscard]] const Level& level(std::string_view name) const;
  /// From a list such as "O0,O3".
  [[nodiscard]] Levels parse_levels(std::string_view list) const;
  [[nodiscard]] const Level& witness() const;
  [[nodiscard]] const Level& main_level() const;
  [[nodiscard]] const Level& unoptimized() const;
  /// The level's PTX, with the witness's back end. It keeps the level's name.
  [[nodiscard]] Level with_plain_back_end(Level level) const;

 private:
  CompilerInfo info_;
  Levels levels_;
};

}  // namespace warpsmith
