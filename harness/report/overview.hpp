// What a campaign has done so far: all that `status` and `report` show.
#pragma once

#include "harness/model/bug.hpp"

namespace warpsmith {

struct Totals {
  u64 programs = 0;  ///< With the invalid ones.
  u64 invalid = 0;
  u64 incomplete = 0;  ///< Programs that the machine or the emulator kept from being tried in full.
  u64 failures = 0;
  u64 dismissed = 0;  ///< Failures that could not be shown again.
  u64 waiting = 0;    ///< Failures whose triage is not finished.
  u64 corpus = 0;
  u64 features = 0;  ///< Output features.
};

/// The totals at one time. Times count only while at least one run was testing.
struct Moment {
  double seconds = 0;
  u64 programs = 0;
  u64 features = 0;
};

/// Where programs came from: a profile, "mutation", "splice" or "corpus".
struct SourceTally {
  std::string name;
  u64 programs = 0;
  u64 features = 0;  ///< That its programs were the first to have.
  u64 failures = 0;
  u64 bugs = 0;  ///< That its programs were the first to show.
};

struct Amount {
  std::string name;
  double value = 0;
};

struct MetBug {
  Bug bug;
  double seconds = 0;  ///< When it first showed.
};

struct Overview {
  std::string name;  ///< Of the folder, without its path.
  std::string toolkit;
  std::string compiler = kDefaultCompiler;
  std::vector<std::string> flags;
  std::string label;  ///< The compiler with its versions and flags.
  std::string target;
  std::string arch;
  std::string device;  ///< Empty without a GPU.
  bool running = false;
  double started = 0;  ///< When its first run began, in seconds since 1970. Zero if there was none.
  double ended = 0;    ///< Likewise, when it last tested a program.
  double seconds = 0;
  Totals totals;
  std::vector<MetBug> bugs;      ///< In reading order: new ones, probable repeats, known ones, suspect ones.
  std::vector<Moment> timeline;  ///< From zero to `seconds`, in at most a few hundred steps.
  std::vector<SourceTally> sources;
  std::vector<Amount> core_seconds;  ///< By activity, the largest first.
  std::vector<Amount> unsupported;   ///< Programs, by the PTX instruction that the emulator does not know.
  std::vector<std::string> notes;    ///< What could not be read.
};

}  // namespace warpsmith
