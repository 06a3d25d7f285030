// Second opinions on whether a source is well defined: the host target's checks, and compute-sanitizer.
#pragma once

#include "harness/lab/lab.hpp"
#include "harness/targets/host.hpp"

namespace warpsmith {

inline constexpr const char* kUnsetRead =
    "a read of memory that is not set: the output changes with what locals and shared memory start as";

/// One outcome for each case. Trouble of the machine is an outcome too.
std::vector<Outcome> run_on_host(const Lab& lab, const Unit& unit, HostTarget::Mode mode, Meter* meter);

/// By case: what the sanitizers say, and then the race detector if `races`.
std::vector<std::vector<Opinion>> ask_host(const Lab& lab, std::span<const Case* const> cases, bool races,
                                           Meter* meter = nullptr);

inline constexpr const char* kComputeSanitizer = "compute-sanitizer";

/// memcheck, racecheck, initcheck and synccheck.
enum class SanitizerTool : u8 { Memory, Races, UnsetReads, Barriers };
inline std::vector<SanitizerTool> all_sanitizer_tools() {
  using enum SanitizerTool;
  return {Memory, Races, UnsetReads, Barriers};
}

/// What the code has that the tool misjudges, so that its report shows nothing; or nothing. racecheck reports races in
/// the ISA's own pattern of producers and consumers with `bar.arrive`, and between two bulk loads that a wait and a
/// barrier keep apart. initcheck takes what a bulk store has written as unset.
std::string_view blind_spot(SanitizerTool tool, const std::string& ptx);

/// What each tool says of the cases' build at the level, taken as a whole; or one opinion, if none can run.
/// By default that is the witness. A user's source is not optimized at all, so that no fault of it is optimized away.
std::vector<Opinion> ask_compute_sanitizer(const Lab& lab, std::span<const Case* const> cases, Meter* meter = nullptr,
                                           const std::vector<SanitizerTool>& tools = all_sanitizer_tools(),
                                           const Level* at = nullptr);

/// Whether warpsmith's own inlining has changed what the PTX means.
Opinion on_inlining(const Lab& lab, const Case& subject, const Level& raw, Meter* meter);

/// Fills in the opinions on a generated source, and settles whether the reference is suspect. Returns an objection if
/// there is one.
std::optional<Opinion> gather_opinions(const Lab& lab, Sample& sample, Meter* meter = nullptr);

}  // namespace warpsmith
