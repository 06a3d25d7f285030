// Second opinions on whether a source is well defined: the host target's checks, and compute-sanitizer.
#pragma once

#include "harness/execute/lab.hpp"
#include "harness/triage/finding.hpp"

namespace warpsmith {

inline constexpr std::string_view kUnsetRead =
    "a read of memory that is not set: the output changes with what locals and shared memory start as";

struct Opinion {
  enum class Says : u8 { Clean, CannotTell, Faulty, OtherOutput };
  std::string tool;
  Says says = Says::CannotTell;
  std::string detail{};

  [[nodiscard]] bool objects() const { return says > Says::CannotTell; }
  [[nodiscard]] Row row() const;
};

/// By case: what the sanitizers say, and then the race detector if `races`.
std::vector<std::vector<Opinion>> ask_host(Lab& lab, std::span<const Case* const> cases, bool races,
                                           Meter* meter = nullptr);

/// What memcheck, racecheck, initcheck and synccheck say of the cases' O0 build, taken as a whole.
std::vector<Opinion> ask_compute_sanitizer(Lab& lab, std::span<const Case* const> cases, Meter* meter = nullptr);

/// Fills in the finding's evidence, and settles whether the reference is suspect. Returns an objection if there is one.
std::optional<Opinion> gather_evidence(Lab& lab, Finding& finding, Meter* meter = nullptr);

}  // namespace warpsmith
