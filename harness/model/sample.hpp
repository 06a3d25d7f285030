// A sample: one kernel that shows a bug, with all that was found out about it.
#pragma once

#include <algorithm>

#include "harness/model/cell.hpp"
#include "harness/model/failure.hpp"
#include "harness/model/setup.hpp"
#include "harness/model/signature.hpp"
#include "harness/model/unit.hpp"

namespace warpsmith {

/// The part of the compiler that is at fault. The optimizer is the front end's last part: NVVM, or LLVM.
enum class Stage : u8 {
  Unknown,
  FrontEnd,
  Optimizer,
  FrontEndOrOptimizer,
  OptimizerOrBackEnd,
  BackEnd,
  Linker,
  Driver,
  HostPass,
  HostCompiler,
  Header  ///< A header of the toolkit, or libdevice, does something undefined for valid arguments.
};

constexpr bool comes_before_ptx(Stage stage) {
  return stage == Stage::FrontEnd || stage == Stage::Optimizer || stage == Stage::FrontEndOrOptimizer ||
         stage == Stage::Header;
}

/// Lines of a listing that a build which is right does not have.
struct SuspectLines {
  std::string file{};
  std::string right_with{};          ///< That build, for a reader.
  std::vector<std::string> lines{};  ///< Each with its number in front.
};

struct Blame {
  Stage stage = Stage::Unknown;  ///< Unknown until blame has run.
  bool certain = true;
  bool shown_again = true;  ///< False: blame could not make it fail, so no "ok" in its tables says anything.
  std::string lowest_level{};
  std::vector<Row> levels{};
  std::vector<Row> toolkits{};
  std::string first_bad{};
  std::string first_fixed{};
  std::vector<Row> architectures{};
  std::vector<Row> nvcc{};  ///< One row, or none where there is no nvcc.
  std::vector<std::string> workarounds{};
  std::string ptx{};   ///< What the PTX of the failing level computes, for a reader. Empty if it was not emulated.
  std::string pass{};  ///< The optimizer's first pass with which the bug shows, where that can be asked.
  unsigned pass_number = 0;
  std::string ir_command{};  ///< Builds the listing of the optimizer's IR with the optimizer's own tools.

  std::string header{};  ///< For Stage::Header: the file and line, or the functions of libdevice.
  bool in_libdevice = false;
  std::vector<std::string>
      samples_fail_with{};  ///< Versions that are right on this kernel, and not on the bug's others.
  SuspectLines suspect{};

  [[nodiscard]] bool done() const { return stage != Stage::Unknown; }
  [[nodiscard]] bool shows_in_ptx() const { return certain && comes_before_ptx(stage); }
};

/// What one tool says on whether a source is well defined.
struct Opinion {
  enum class From : u8 { Reference, Host, Sanitizer, Emulator };
  enum class Says : u8 {
    Clean,
    CannotTell,
    Faulty,
    Unpredictable,  ///< A race, or a read of unset memory. Either can explain any other fault.
    OtherOutput,
  };
  /// What a clean result rules out.
  enum class Covers : u8 { Nothing, Arithmetic, Memory };

  From from = From::Reference;
  std::string tool;
  Says says = Says::CannotTell;
  std::string detail{};
  bool spoiled = false;  ///< It cannot tell because of the machine, and may on another day.
  Covers covers = Covers::Nothing;

  [[nodiscard]] bool objects() const { return says != Says::Clean && says != Says::CannotTell; }
  /// As findings and JSON spell it: "clean", "not run: WHY" or "objects: WHY".
  [[nodiscard]] TextRow row() const;
};

/// A tool that can vouch for a source.
struct Tool {
  Opinion::From from;
  const char* name;
  Opinion::Covers covers;

  [[nodiscard]] Opinion says(Opinion::Says what, std::string detail = "", bool spoiled = false) const {
    return {from, name, what, std::move(detail), spoiled, covers};
  }
};
inline constexpr Tool kHostSanitizers{Opinion::From::Host, "host build with ASan and UBSan",
                                      Opinion::Covers::Arithmetic};
inline constexpr Tool kHostRaces{Opinion::From::Host, "host build with race detection", Opinion::Covers::Memory};
inline constexpr Tool kEmulatorChecks{
    Opinion::From::Emulator, "emulator with checks for races, overruns and unset reads", Opinion::Covers::Memory};
inline constexpr Tool kTrappingBuild{Opinion::From::Sanitizer, "clang's build with UBSan, emulated",
                                     Opinion::Covers::Arithmetic};
inline constexpr Tool kWrappingPtx{Opinion::From::Reference, "the rules of PTX", Opinion::Covers::Arithmetic};

/// What a user's source has not been checked for, as a sentence. Empty if the opinions vouch for it.
std::string caveat_of(std::span<const Opinion> opinions);

/// What came of running the reproducer by itself.
struct Verification {
  enum class State : u8 { NotTried, Verified, Unverified };
  State state = State::NotTried;  ///< Of the last run.
  std::string why_not{};
  std::string shown_with{};        ///< The compiler with which the last run, or an earlier one, showed the bug.
  bool kept_from_running = false;  ///< The last run says nothing of the bug, only of this machine. It is not stored.

  [[nodiscard]] bool ever_shown() const { return state == State::Verified || !shown_with.empty(); }

  static Verification unverified(std::string why) { return {State::Unverified, std::move(why)}; }
  static Verification could_not_run(std::string why) { return {State::Unverified, std::move(why), "", true}; }
};

struct Reduction {
  size_t from_statements = 0;  ///< Zero if it has not been reduced.
  size_t to_statements = 0;
  size_t candidates = 0;
  double seconds = 0;
};

inline constexpr const char* kOriginalFile = "original.wsp";
inline constexpr const char* kPtxFile = "kernel.ptx";
inline constexpr const char* kIrFile = "kernel.ll";

struct Sample {
  Failure failure;
  Case subject;
  std::vector<std::string> options;  ///< All of the failing compile.
  Setup setup;
  std::optional<Mismatch> mismatch;
  std::vector<RunOutput> actual;
  std::vector<Explanation> explanations;  ///< Of a wrong output.
  std::set<std::string> partial_explanations;
  Signature signature;
  std::string log;
  unsigned compile_limit = 30;  ///< In seconds of CPU time.
  unsigned reproduced = 0;
  unsigned tries = 0;
  bool suspect_reference = false;
  bool needs_unit = false;
  Reduction reduction;
  FileSet original;  ///< The kernel before reduction.
  /// For a bug of ptxas with another source: its PTX, reduced further. Mostly null.
  std::shared_ptr<const Sample> in_ptx;

  // What an investigation adds.
  Blame blame;
  std::vector<Opinion> opinions;
  FileSet listings;
  Verification verification;

  [[nodiscard]] bool investigated() const {
    return blame.done() && verification.state != Verification::State::NotTried;
  }
  /// It is suspect, and the machine has kept a second opinion from clearing it.
  [[nodiscard]] bool held_up() const { return suspect_reference && std::ranges::any_of(opinions, &Opinion::spoiled); }
  /// As caveat_of. A source that only has to compile needs nobody to vouch for it.
  [[nodiscard]] std::string caveat() const {
    return subject.from_user() && !is_compile_time(failure.kind) ? caveat_of(opinions) : "";
  }
  [[nodiscard]] bool flaky() const { return reproduced < tries; }
  /// The tries that it takes to show a failure as flaky as this one.
  [[nodiscard]] unsigned tries_needed() const {
    return flaky() ? std::min(3 * tries / std::max(reproduced, 1U), 12U) : 1;
  }
  /// The passes in a row after which it may be called gone.
  [[nodiscard]] unsigned tries_to_clear() const;
  /// The failure was seen in the emulator, and on no GPU.
  [[nodiscard]] bool emulated() const {
    return abilities_of(setup.target).stops_at_ptx() && !is_compile_time(failure.kind);
  }
  /// Whether a cell of its blame shows this bug. A toolkit that fails in another way has another one.
  [[nodiscard]] bool shows_in(const Cell& cell) const;
  /// The last version that is right before the first that has the bug. Empty if the oldest that was tried has it.
  [[nodiscard]] std::string regressed_from() const;
};

/// Nothing unless the case has a program.
std::vector<Explanation> explanations_of(const Case& subject, std::span<const RunOutput> actual);
std::set<std::string> partial_explanations_of(const Case& subject, std::span<const RunOutput> actual);

}  // namespace warpsmith
