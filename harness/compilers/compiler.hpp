// What warpsmith needs of a compiler. Nothing outside this folder spells a flag, or reads meaning from a level's name.
#pragma once

#include "harness/compilers/toolkit.hpp"
#include "harness/model/sample.hpp"

namespace warpsmith {

enum class Product : u8 {
  Cubin,  ///< With the PTX that it was made from.
  Ptx,    ///< The back end does not run.
};

struct BuildRequest {
  std::vector<std::string> sources{};  ///< Translation units.
  SourceNeeds needs{};
  Level level;
  Arch arch;
  Product product = Product::Cubin;
  bool minimal = false;  ///< The sources are generated ones, so the compiler may leave most of its headers out.
  unsigned cpu_seconds = 60;
};

struct Build {
  Outcome outcome;  ///< Built, Failed or Inconclusive.
  Compiled code{};
  double cpu_seconds = 0;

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
  /// In a process of its own.
  [[nodiscard]] virtual Build build(Sandbox& sandbox, const Toolkit& toolkit, const BuildRequest& request) const = 0;
  /// Runs only the back end, on PTX in place of the request's sources.
  [[nodiscard]] virtual Build assemble(Sandbox& sandbox, const Toolkit& toolkit, const std::string& ptx,
                                       const BuildRequest& request) const = 0;

  /// It needs no toolkit to be installed.
  [[nodiscard]] virtual Reproducer reproducer(const Sample& sample, const std::string& title) const = 0;
  /// The variables, as NAME=value, that make repro.sh use this toolkit.
  [[nodiscard]] virtual std::vector<std::string> reproducer_environment(const Sample& sample,
                                                                        const Toolkit& toolkit) const = 0;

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
