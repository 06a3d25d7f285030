// What happened to one kernel under one configuration.
#pragma once

#include <array>

#include "harness/execute/protocol.hpp"

namespace warpsmith {

/// The kinds of finding, the gravest first.
enum class Kind : u8 {
  CompilerCrash,
  CompilerReject,
  CompilerHang,
  IllegalInstruction,
  DeviceFault,
  KernelHang,
  WrongOutput
};
inline constexpr std::array<std::string_view, 7> kKindNames{"compiler-crash",      "compiler-reject", "compiler-hang",
                                                            "illegal-instruction", "device-fault",    "kernel-hang",
                                                            "wrong-output"};

constexpr std::string_view name_of(Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }
/// Whether the compiler's message tells such bugs apart.
constexpr bool goes_by_message(Kind kind) { return kind <= Kind::CompilerReject; }
constexpr bool is_compile_time(Kind kind) { return kind <= Kind::CompilerHang; }

/// The name of the target that emulates.
inline constexpr std::string_view kPtxTarget = "ptx";

/// How the detail of an inconclusive outcome starts if the driver turned the launch down.
inline constexpr std::string_view kNotLaunched = "not launched: ";
/// How it starts if the emulator does not know an instruction. The rest names it.
inline constexpr std::string_view kUnsupported = "unsupported: ";

struct Outcome {
  enum class State : u8 {
    Inconclusive,  ///< The machine failed, or the kernel was not tried. Says nothing about the compiler.
    Built,         ///< Compiled, and not run.
    Ran,
    Failed,
  };

  std::string configuration{};
  State state = State::Inconclusive;
  Kind failure = Kind::WrongOutput;  ///< If it failed.
  /// One line that says why it failed or is inconclusive, and is the same for repeats of one failure.
  std::string detail{};
  std::string log{};
  std::vector<RunOutput> outputs{};  ///< If it ran: one for each launch.
  /// Not empty: the failure shows only with these kernels of the batch in the unit, and with none of their halves.
  std::vector<size_t> needs_unit{};
};

inline bool is_unsupported(const Outcome& outcome) {
  return outcome.state == Outcome::State::Inconclusive && outcome.detail.starts_with(kUnsupported);
}

inline Outcome failed(Kind kind, std::string detail, std::string log = "") {
  return {.state = Outcome::State::Failed, .failure = kind, .detail = std::move(detail), .log = std::move(log)};
}

inline Outcome inconclusive(std::string why, std::string log = "") {
  return {.detail = std::move(why), .log = std::move(log)};
}

}  // namespace warpsmith
