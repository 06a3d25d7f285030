// A campaign's folder: its lock, and the tables of its database. docs/formats.md describes them.
#pragma once

#include "harness/campaign/database.hpp"
#include "harness/report/overview.hpp"

namespace warpsmith {

/// The folder that has this file is a history of campaigns.
inline constexpr const char* kHistoryFile = "history.db";

inline constexpr i64 kCampaignFormat = 3;

/// What must be the same for all that is counted in one folder.
inline constexpr std::array kSetupNames{"compiler", "compiler-version", "toolkit", "ptxas", "flags", "target", "arch"};
/// The value of a setting that the user has not given.
inline constexpr const char* kNotGiven = "none";

/// The kinds of amount that a run adds up by name.
inline constexpr const char* kCoreSeconds = "core_seconds";
inline constexpr const char* kSourcePrograms = "programs";
inline constexpr const char* kSourceFeatures = "features";
inline constexpr const char* kUnsupportedPrograms = "unsupported";

/// Makes the folder, takes its lock, and clears away half-written files. Throws UsageError if another process has it.
/// `option` is the one with which the user has chosen the folder.
FileDescriptor lock_campaign(const fs::path& folder, std::string_view option = "--dir");
bool is_running(const fs::path& folder);

/// For the holder of the lock. Makes the tables of a new campaign.
Database open_for_writing(const fs::path& folder);
/// Throws UsageError if there is no campaign that this version can read.
Database open_for_reading(const fs::path& folder);

/// False where there is no campaign, or one that was killed before it had a set-up.
bool has_begun(const fs::path& folder);

/// load_bug for a campaign that may be running, and so may replace the folder between two of its files.
Bug load_steadily(const fs::path& folder);

/// Empty if it is not set.
std::string read_setting(Database& db, const std::string& name);
/// Stores the value if the setting is new, and returns what is stored.
std::string remember_setting(Database& db, const std::string& name, const std::string& value);
Totals read_totals(Database& db);
/// Records the seeds as done, joined with the ranges that they touch.
void add_seeds(Database& db, u64 first, u64 end);

Tally read_tally(Database& db, const std::string& bug);

}  // namespace warpsmith
