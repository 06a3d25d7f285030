// What happened to one kernel under one level.
#pragma once

#include <array>
#include <tuple>

#include "generator/core/launch.hpp"
#include "generator/core/taint.hpp"

namespace warpsmith {

/// The kinds of finding, the gravest first.
enum class Kind : u8 {
  CompilerCrash,
  CompilerReject,
  CompilerHang,
  LoadFailure,  ///< The driver refuses what the compiler has made.
  IllegalInstruction,
  DeviceFault,
  KernelHang,
  WrongOutput
};
inline constexpr std::array<std::string_view, 8> kKindNames{"compiler-crash", "compiler-reject",     "compiler-hang",
                                                            "load-failure",   "illegal-instruction", "device-fault",
                                                            "kernel-hang",    "wrong-output"};

constexpr std::string_view name_of(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }
/// On a GPU, such a failure costs a new process and context.
constexpr bool ends_executor(Kind kind) { return kind >= Kind::IllegalInstruction && kind <= Kind::KernelHang; }
/// Whether the compiler's message tells such bugs apart.
constexpr bool goes_by_message(Kind kind) { return kind == Kind::CompilerCrash || kind == Kind::CompilerReject; }
constexpr bool is_compile_time(Kind kind) { return goes_by_message(kind) || kind == Kind::CompilerHang; }

/// Whether each such failure costs a time limit or a new process.
constexpr bool is_costly(Kind kind) { return !goes_by_message(kind) && kind != Kind::WrongOutput; }

/// What a launch left in memory.
struct RunOutput {
  std::vector<std::string> buffers;  ///< One for each argument; empty for those passed by value.
  bool guards_intact = true;
  RunTrace trace{};     ///< Only from the emulator, under the sanitizer.
  int exit_status = 0;  ///< Of a whole program.
  static auto wire(auto& m) { return std::tie(m.buffers, m.guards_intact, m.trace); }
};

/// Why an outcome is inconclusive.
enum class Obstacle : u8 {
  Machine,      ///< The machine failed, or the kernel's turn never came.
  NotLaunched,  ///< It was built, and the driver turned the launch down.
  Unsupported,  ///< The target cannot run such code, as when the emulator lacks an instruction.
  Registers,    ///< The level or the flags allow fewer than one instruction of a generated program needs.
};

/// What only the emulator or the host can tell of a fault.
enum class Cause : u8 {
  Other,
  DataRace,
  Trap,
  Unexplained,  ///< The process died with no report.
};

struct Outcome {
  enum class State : u8 {
    Inconclusive,  ///< The machine failed, or the kernel was not tried. Says nothing about the compiler.
    Built,         ///< Compiled, and not run.
    Ran,
    Failed,
  };

  std::string level{};
  State state = State::Inconclusive;
  Kind failure = Kind::WrongOutput;  ///< If it failed.
  /// One line that says why it failed or is inconclusive, and is the same for repeats of one failure.
  std::string detail{};
  std::string log{};
  std::vector<RunOutput> outputs{};  ///< If it ran: one for each launch.
  /// Not empty: the failure shows only with these kernels of the batch in the unit, and with none of their halves.
  std::vector<size_t> needs_unit{};
  Obstacle obstacle = Obstacle::Machine;  ///< If it is inconclusive.
  Cause cause = Cause::Other;             ///< If it failed at run time.
  std::string place{};                    ///< Of a trap, as in "k.cu(3)".

  [[nodiscard]] bool failed_as(Kind kind) const { return state == State::Failed && failure == kind; }
  [[nodiscard]] bool stopped_by(Obstacle what) const { return state == State::Inconclusive && obstacle == what; }
  /// The detail, with the kind of obstacle in front where that is not the machine.
  [[nodiscard]] std::string reason() const {
    if (stopped_by(Obstacle::NotLaunched)) return "not launched: " + detail;
    return stopped_by(Obstacle::Unsupported) ? "unsupported: " + detail : detail;
  }
};

inline bool is_unsupported(const Outcome& outcome) { return outcome.stopped_by(Obstacle::Unsupported); }

/// What a compiler has made of a source. Either part may be missing.
struct Compiled {
  std::string ptx{};  ///< Of several units: one module after the other.
  std::string cubin{};
  unsigned cuda = 0;  ///< The version that made the cubin, as in 1300. An older driver may rightly refuse it.
};

inline Outcome failed(Kind kind, std::string detail, std::string log = "") {
  return {.state = Outcome::State::Failed, .failure = kind, .detail = std::move(detail), .log = std::move(log)};
}

inline Outcome inconclusive(std::string why, std::string log = "") {
  return {.detail = std::move(why), .log = std::move(log)};
}

}  // namespace warpsmith
