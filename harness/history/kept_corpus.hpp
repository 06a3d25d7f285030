// The corpus that a history hands from night to night.
#pragma once

#include "harness/history/ledger.hpp"

namespace warpsmith {

/// Of the programs that a night has tested, at most so many are kept for their features.
inline constexpr u64 kProgramsKept = 1000;

/// Keeps the bug's reduced program, unless it would cost each night a compiler's hang.
void keep_failed_program(const fs::path& history, const std::string& id, const Bug& bug);

/// Gives a night that has not begun its corpus: the history's programs, and those of the bugs with these ids.
void hand_corpus_on(const fs::path& history, const fs::path& night, std::span<const std::string> bugs);

/// Takes the night's programs back as they are, with those whose failure it has not triaged.
void take_corpus_back(const fs::path& history, const fs::path& night);

/// The same, but of the programs that the night has tested, only those stay that its output features need.
void take_minimized_corpus(const fs::path& history, const fs::path& night, const Lab& lab, const Announce& progress);

void forget_failed_program(const fs::path& history, const std::string& id);

/// Copies the failures that still wait for triage, each with its level, architecture and unit.
void hand_failures_on(const fs::path& earlier_night, const fs::path& night);

}  // namespace warpsmith
